"""A mixture's parameters, in clustered units."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from descent_lab.model import Floats
from descent_lab.solvers.mixture import factors as stack
from descent_lab.solvers.mixture.packed import Shape, Unpacked, derive, pack, unpack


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

    @classmethod
    def from_packed(cls, mixture: Floats, shape: Shape) -> "Components":
        weights, origins, factors = unpack(mixture, shape)[:3]
        return cls(weights.copy(), origins[:, :, 0].copy(), factors.copy(), origins[:, :, 1].copy())

    @cached_property
    def packed(self) -> Floats:
        mixture = pack(self.weights, self.means, self.residues, self.factors)
        derive(mixture, self.factors.shape)
        return mixture

    @cached_property
    def metric(self) -> Unpacked:
        return unpack(self.packed, self.factors.shape)

    @cached_property
    def inverses(self) -> Floats:
        """Of the factors: they turn offsets from a mean into standard deviations."""
        return self.metric.whiteners * math.sqrt(2 * self.metric.sharpness)

    @cached_property
    def log_peaks(self) -> Floats:
        """The log of each density at its mean."""
        logs = np.log(stack.diagonals(self.factors)).sum(axis=1)
        return np.asarray(-logs - self.means.shape[1] * math.log(math.tau) / 2)

    @cached_property
    def log_weights(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.weights)

    def offsets_from(self, other: "Components") -> Floats:
        return (self.means - other.means) + (self.residues - other.residues)

    def shifted(self, shifts: Floats) -> "Components":
        shifts = shifts + self.residues
        means = self.means + shifts
        return replace(self, means=means, residues=shifts - (means - self.means))

    def toward(self, other: "Components", t: float) -> "Components":
        """Weights and means move in a line. Widths change by a steady ratio, and so stay positive."""
        change = stack.times(self.inverses, other.factors)
        ratios = stack.diagonals(change)[:, :, None] ** t
        if not stack.is_diagonal(change):
            ratios = stack.as_matrices(ratios) + t * np.tril(change, -1)
        weights = np.maximum(self.weights + t * (other.weights - self.weights), 0)
        moved = self.shifted(t * other.offsets_from(self))
        return replace(moved, weights=weights / weights.sum(), factors=stack.times(self.factors, ratios))

    def same_as(self, other: "Components") -> bool:
        pairs = zip(
            (self.means, self.weights, self.factors, self.residues),
            (other.means, other.weights, other.factors, other.residues),
            strict=True,
        )
        return all(own is theirs or own.tobytes() == theirs.tobytes() for own, theirs in pairs)
