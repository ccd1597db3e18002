"""The mixtures that the settings allow on these points: the form, the equal weights and the floor."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from app.errors import BadInput, TooLarge
from app.model import Floats
from app.solvers.compiled import TILE
from app.solvers.mixture import factors as stack
from app.solvers.mixture.components import Components
from app.solvers.mixture.expectation import expect
from app.solvers.mixture.schema import MixtureSettings
from app.solvers.points import Points
from app.solvers.scaling import SMALLEST_SPREAD

# The least standard deviation along any axis, with each column in its own standard deviations.
FLOOR = 1e-6
# No update comes near this. It keeps the squares of a given start in range.
_CEILING = 1e10
# The data counts as flat a little above the floor, since its components may be thinner than it is.
_NEARLY_FLAT = 30 * FLOOR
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
    def _data(self) -> Floats:
        """The factor of the points' own covariance."""
        sizes = np.where(self._extents >= SMALLEST_SPREAD, self._extents, 1.0)[None, :, None]
        first = self.points.rows(np.zeros(1, np.int64))
        frame = Components.of(np.ones(1), first, stack.as_matrices(sizes) if self.width > 1 else sizes)
        rough = expect(self.points, frame, hard=False).moments
        frame = frame.shifted(stack.apply(frame.metric.units, rough.centres))
        return stack.times(frame.metric.units, stack.root(expect(self.points, frame, False).moments.spreads))

    @cached_property
    def scales(self) -> Floats:
        """A d-by-1 array of the columns' standard deviations. A sphere has one width, so one scale."""
        deviations = stack.deviations(self._data).T * (self._extents > 0)[:, None]
        if self.settings.shape == "spherical":
            deviations = np.full_like(deviations, deviations.max())
        return np.where(deviations > 0, deviations, 1.0)

    @cached_property
    def variance(self) -> float:
        """The fixed form's. By default half of what k equal cells of evenly spread points would have."""
        spread = float(np.square(stack.deviations(self._data)).mean()) or 1.0
        return self.settings.variance or float(spread / 2 / self.settings.k ** (2 / self.points.dims))

    @cached_property
    def _flat(self) -> int:
        """The directions in which constant or collinear columns leave all the points no width."""
        return int((stack.widths(self._shaped(self._data) / self.scales) < _NEARLY_FLAT).sum())

    @property
    def fewest_points(self) -> int:
        """How many a component needs to have parameters of its own."""
        rank = self.points.dims - self._flat
        if self.settings.tied or self.settings.fixed or rank == 0:
            return 1
        return rank + 1 if self.width > 1 else 2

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
            factors = stack.clipped(factors / self.scales, FLOOR, _CEILING) * self.scales
            factors = factors.repeat(k // len(factors), axis=0)
        weights = np.full(k, 1 / k) if self.settings.equal_weights else weights
        return replace(components, weights=weights, factors=factors)

    def collapsed(self, components: Components, counts: Floats) -> NDArray[np.bool_]:
        """Which components hold too few points, or are flat."""
        return (counts < self.fewest_points - 0.5) | self.is_flat(components.factors)

    def is_flat(self, factors: Floats) -> NDArray[np.bool_]:
        """Which covariances have sunk to the floor in a direction in which the data has some width."""
        if self.settings.fixed:
            return np.zeros(len(factors), np.bool_)
        return np.asarray((stack.widths(factors / self.scales) < FLOOR * 1.001).sum(axis=1) > self._flat)

    def _shaped(self, factors: Floats) -> Floats:
        if self.width > 1:
            return stack.as_matrices(factors)
        if self.settings.shape == "diag":
            return stack.deviations(factors)[:, :, None]
        radii = np.sqrt(np.square(stack.deviations(factors)).mean(axis=1))
        return np.asarray(radii[:, None, None] * np.ones((self.points.dims, 1)))
