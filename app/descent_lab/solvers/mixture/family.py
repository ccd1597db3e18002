"""The mixtures that the settings allow on these points: the form, the equal weights and the floor."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from descent_lab.errors import BadInput, TooLarge
from descent_lab.model import Floats, Ints
from descent_lab.solvers.kernels.compiled import TILE
from descent_lab.solvers.mixture import factors as stack
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.expectation import expect
from descent_lab.solvers.mixture.schema import MixtureSettings
from descent_lab.solvers.points import Points
from descent_lab.solvers.scaling import SMALLEST_SPREAD

# The floor is the least standard deviation along any axis. For each column it is this share of the column's
# own, or less where that would blur a tight cluster: this share of the narrowest run of distinct values.
_FLOOR, _FLOOR_IN_RUNS = 1e-6, 1e-3
# It is not lowered past this share of the largest value, where rounding would pass for width. A matrix mixes
# the columns, and so needs more digits to spare.
_LAST_DIGIT, _LAST_MIXED_DIGIT = 1e-15, 1e-13
# The rest are in floors. No update comes near the ceiling; it keeps the squares of a given start in range.
_CEILING = 1e16
_AT_FLOOR = 1.05
# The data counts as flat a little above the floor, since its components may be thinner than it is.
_NEARLY_FLAT = 30
# Numbers in the covariances of one step, and in the buffer that one thread whitens a tile into.
_MAX_COVARIANCE_NUMBERS = 2**22
_MAX_BUFFER = 2**24


class Family:
    def __init__(self, settings: MixtureSettings, points: Points) -> None:
        self.settings, self.points = settings, points
        k, dims = settings.k, points.dims
        self.width = dims if settings.shape == "full" else 1
        if self.width > 1 and (k * dims * dims > _MAX_COVARIANCE_NUMBERS or k * dims * TILE > _MAX_BUFFER):
            most = min(_MAX_COVARIANCE_NUMBERS // dims**2, _MAX_BUFFER // (dims * TILE))
            raise TooLarge(
                f"{k} covariance matrices of {dims} columns need too much memory (the limit is {most}); "
                "lower k, cluster fewer columns, or set covariance to diag."
            )
        self._extents = points.high - points.low
        if settings.shape != "spherical" and ((self._extents > 0) & (self._extents < SMALLEST_SPREAD)).any():
            raise BadInput(
                f"The variance of a column vanishes, as its values lie within {SMALLEST_SPREAD:g}. "
                "Rescale the data, or set standardize to true."
            )

    @cached_property
    def _whole(self) -> Components:
        """The points' own mean and covariance."""
        sizes = np.where(self._extents >= SMALLEST_SPREAD, self._extents, 1.0)[None, :, None]
        first = self.points.rows(np.zeros(1, np.int64))
        frame = Components.of(np.ones(1), first, stack.as_matrices(sizes) if self.width > 1 else sizes)
        rough = expect(self.points, frame, hard=False).moments
        frame = frame.shifted(stack.apply(frame.metric.units, rough.centres))
        return replace(frame, factors=self._spread_in(frame))

    @cached_property
    def _data(self) -> Floats:
        """The factor of that covariance. Sums of squares lose a very thin direction, so it is taken again."""
        factors = self._whole.factors
        if self.width == 1 or stack.widths(factors / self.scales).min() > _NEARLY_FLAT * _FLOOR:
            return factors
        thicker = stack.clipped(factors / self.scales, _FLOOR, np.inf) * self.scales
        return self._spread_in(replace(self._whole, factors=thicker))

    @cached_property
    def scales(self) -> Floats:
        """A d-by-1 array of the columns' standard deviations. A sphere has one width, so one scale."""
        deviations = stack.deviations(self._whole.factors).T * (self._extents > 0)[:, None]
        if self.settings.shape == "spherical":
            deviations = np.full_like(deviations, deviations.max())
        return np.where(deviations > 0, deviations, 1.0)

    @cached_property
    def floors(self) -> Floats:
        """A d-by-1 array. With each column in these units, no standard deviation goes below 1."""
        digit = _LAST_MIXED_DIGIT if self.width > 1 else _LAST_DIGIT
        least = np.maximum(digit * _magnitudes(self.points) * (self._extents > 0), _FLOOR * SMALLEST_SPREAD)
        wanted = _FLOOR_IN_RUNS * self.points.derived(_narrowest_runs)
        if self.settings.shape == "spherical":
            least, wanted = least.max(keepdims=True), wanted.min(keepdims=True)
        return np.asarray(np.minimum(np.maximum(wanted, least)[:, None], _FLOOR * self.scales))

    @cached_property
    def variance(self) -> float:
        """The fixed form's. By default half of what k equal cells of evenly spread points would have."""
        spread = float(np.square(stack.deviations(self._data)).mean()) or 1.0
        return self.settings.variance or float(spread / 2 / self.settings.k ** (2 / self.points.dims))

    @cached_property
    def _flat(self) -> int:
        """The directions in which constant or collinear columns leave all the points no width."""
        return int((stack.widths(self._shaped(self._data) / self.floors) < _NEARLY_FLAT).sum())

    @property
    def rank(self) -> int:
        return self.points.dims - self._flat

    @property
    def fewest_points(self) -> int:
        """How many a component needs to have parameters of its own."""
        if self.settings.tied or self.settings.fixed or self.rank == 0:
            return 1
        return self.rank + 1 if self.width > 1 else 2

    def around(self, means: Floats) -> Components:
        """Equal weights, and the data's covariance for each."""
        k = len(means)
        return self.nearest(Components.of(np.full(k, 1 / k), means, self._data.repeat(k, axis=0)))

    def nearest(self, components: Components) -> Components:
        """The allowed mixture that best fits points with these weights, means and covariances."""
        k, weights = len(components.weights), components.weights
        if self.settings.fixed:
            factors = np.full((k, self.points.dims, 1), np.sqrt(self.variance))
        else:
            factors = self._shaped(components.factors)
            if self.settings.tied:
                factors = stack.pooled(factors, weights)
            factors = stack.clipped(factors / self.floors, 1, _CEILING) * self.floors
            factors = factors.repeat(k // len(factors), axis=0)
        weights = np.full(k, 1 / k) if self.settings.equal_weights else weights
        return replace(components, weights=weights, factors=factors)

    def is_starved(self, counts: Floats) -> NDArray[np.bool_]:
        return counts < self.fewest_points - 0.5

    def flatness(self, factors: Floats) -> Ints:
        """In how many directions each covariance has sunk to the floor, though the data has some width."""
        if self.settings.fixed:
            return np.zeros(len(factors), np.int64)
        sunk = (stack.widths(factors / self.floors) < _AT_FLOOR).sum(axis=1)
        return np.asarray(np.maximum(sunk - self._flat, 0))

    def widened(self, factors: Floats) -> Floats:
        """The same covariances, but as wide as the data's whole range wherever they are at the floor."""
        ranges = np.maximum(self._extents[:, None] / self.floors, 1)
        if self.width == 1:
            return np.where(factors < _AT_FLOOR * self.floors, ranges * self.floors, factors)
        axes, lengths, _ = np.linalg.svd(factors / self.floors)
        lengths = np.where(lengths < _AT_FLOOR, np.linalg.norm(axes * ranges, axis=1), lengths)
        return stack.triangular(axes * lengths[:, None, :]) * self.floors

    def elongation(self, factors: Floats) -> float:
        """The most that a matrix is longer than wide, which magnifies rounding on its thinnest axis."""
        if self.width == 1:
            return 1.0
        widths = stack.widths(factors / self.floors)
        return float((widths[:, 0] / np.maximum(widths[:, -1], 1)).max())

    def _spread_in(self, frame: Components) -> Floats:
        return stack.times(frame.metric.units, stack.root(expect(self.points, frame, False).moments.spreads))

    def _shaped(self, factors: Floats) -> Floats:
        if self.width > 1:
            return stack.as_matrices(factors)
        if self.settings.shape == "diag":
            return stack.deviations(factors)[:, :, None]
        radii = np.sqrt(np.square(stack.deviations(factors)).mean(axis=1))
        return np.asarray(radii[:, None, None] * np.ones((self.points.dims, 1)))


def _magnitudes(points: Points) -> Floats:
    return np.maximum(-points.low, points.high)


def _narrowest_runs(points: Points) -> Floats:
    """For each column of n distinct values, the least span of ∛n of them that is more than rounding."""
    runs = np.empty(points.dims)
    for index, magnitude in enumerate(_magnitudes(points)):
        values = np.unique(points.column(index))
        steps = max(1, math.ceil(math.cbrt(len(values))) - 1)
        spans = values[steps:] - values[:-steps]
        runs[index] = spans.min(where=spans > _LAST_DIGIT * magnitude, initial=np.inf)
    return runs
