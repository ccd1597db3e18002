"""A mixture's parameters, in clustered units."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from descent_lab.model import Floats
from descent_lab.solvers.mixture import factors as stack


@dataclass(frozen=True, slots=True)
class Metric:
    """-log(weight · density) = base + sharpness · (penalty + ‖whitener (x - mean)‖²)."""

    base: float
    sharpness: float
    penalties: Floats
    whiteners: Floats
    # The whiteners' inverses.
    units: Floats


@dataclass(frozen=True)
class Components:
    weights: Floats
    means: Floats
    factors: Floats
    # What rounding took from the means. On collinear timestamps, that alone would lift a mean off the line.
    residues: Floats

    @classmethod
    def of(cls, weights: Floats, means: Floats, factors: Floats) -> "Components":
        return cls(weights, means, factors, np.zeros_like(means))

    @cached_property
    def origins(self) -> Floats:
        return np.stack([self.means, self.residues], axis=2)

    @cached_property
    def log_peaks(self) -> Floats:
        """The log of each density at its mean."""
        logs = np.log(stack.diagonals(self.factors)).sum(axis=1)
        return np.asarray(-logs - self.means.shape[1] * math.log(math.tau) / 2)

    @cached_property
    def log_weights(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.weights)

    @cached_property
    def metric(self) -> Metric:
        units, sharpness = self.factors, 0.5
        if stack.is_diagonal(units) and (units == units.flat[0]).all():
            # Equal spheres compare plain squared distances, which no σ can round away.
            units, sharpness = np.ones_like(units), 0.5 / units.flat[0] ** 2
        heights = self.log_weights + self.log_peaks
        top = heights.max()
        return Metric(float(-top), float(sharpness), (top - heights) / sharpness, stack.inverse(units), units)

    def offsets_from(self, other: "Components") -> Floats:
        return (self.means - other.means) + (self.residues - other.residues)

    def shifted(self, shifts: Floats) -> "Components":
        shifts = shifts + self.residues
        means = self.means + shifts
        return replace(self, means=means, residues=shifts - (means - self.means))

    def toward(self, other: "Components", t: float) -> "Components":
        """Weights and means move in a line. Widths change by a steady ratio, and so stay positive."""
        change = stack.times(stack.inverse(self.factors), other.factors)
        ratios = stack.diagonals(change)[:, :, None] ** t
        if not stack.is_diagonal(change):
            ratios = stack.as_matrices(ratios) + t * np.tril(change, -1)
        weights = np.maximum(self.weights + t * (other.weights - self.weights), 0)
        moved = self.shifted(t * other.offsets_from(self))
        return replace(moved, weights=weights / weights.sum(), factors=stack.times(self.factors, ratios))

    def same_as(self, other: "Components") -> bool:
        return self is other or (
            np.array_equal(self.origins, other.origins)
            and np.array_equal(self.weights, other.weights)
            and np.array_equal(self.factors, other.factors)
        )
