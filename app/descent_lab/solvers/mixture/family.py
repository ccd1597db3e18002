"""The mixtures that the settings allow on these points: the form, the equal weights and the floor."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from descent_lab.errors import BadInput, TooLarge
from descent_lab.model import Floats, Ints
from descent_lab.solvers.kernels.compiled import TILE
from descent_lab.solvers.mixture import factors as stack
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.m_step import AT_FLOOR, Constraints, constrain
from descent_lab.solvers.mixture.packed import pack
from descent_lab.solvers.mixture.schema import MixtureSettings
from descent_lab.solvers.mixture.spread import Spread, observations, spread_of
from descent_lab.solvers.points import Points
from descent_lab.solvers.scaling import SMALLEST_SPREAD

# Numbers in the covariances of one step, and in the buffer that one thread whitens a tile into.
_MAX_COVARIANCE_NUMBERS = 2**22
_MAX_BUFFER = 2**24


class Family:
    def __init__(self, settings: MixtureSettings, points: Points) -> None:
        self.settings, self.points = settings, points
        k, dims = settings.k, points.dims
        self.width = dims if settings.shape == "full" else 1
        self.shape = k, dims, self.width
        if self.width > 1 and (k * dims * dims > _MAX_COVARIANCE_NUMBERS or k * dims * TILE > _MAX_BUFFER):
            most = min(_MAX_COVARIANCE_NUMBERS // dims**2, _MAX_BUFFER // (dims * TILE))
            raise TooLarge(
                f"{k} covariance matrices of {dims} columns need too much memory (the limit is {most}); "
                "lower k, cluster fewer columns, or set covariance to diag."
            )
        extents = points.high - points.low
        if settings.shape != "spherical" and ((extents > 0) & (extents < SMALLEST_SPREAD)).any():
            raise BadInput(
                f"The variance of a column vanishes, as its values lie within {SMALLEST_SPREAD:g}. "
                "Rescale the data, or set standardize to true."
            )

    @property
    def spread(self) -> Spread:
        return spread_of(self.points, self.settings.shape)

    @property
    def floors(self) -> Floats:
        """A d-by-1 array, to divide factors by."""
        return self.spread.floors[:, None]

    @cached_property
    def variance(self) -> float:
        """The fixed form's. By default half of what k equal cells of evenly spread points would have."""
        mean = float(np.square(stack.deviations(self.spread.whole.factors)).mean()) or 1.0
        return self.settings.variance or float(mean / 2 / self.settings.k ** (2 / self.points.dims))

    @cached_property
    def constraints(self) -> Constraints:
        settings, spread = self.settings, self.spread
        deviation = self.variance**0.5 if settings.fixed else 0.0
        switches = settings.shape == "spherical", settings.tied, settings.equal_weights
        return Constraints(*switches, deviation, spread.floors, spread.low, spread.high)

    @property
    def rank(self) -> int:
        return self.points.dims - self.spread.flat

    @property
    def fewest_points(self) -> int:
        """How many a component needs to have parameters of its own."""
        if self.settings.tied or self.settings.fixed or self.rank == 0:
            return 1
        return self.rank + 1 if self.width > 1 else 2

    @property
    def point_weight(self) -> float:
        """The weight that counts as one point."""
        return self.points.total_weight / observations(self.points)

    def around(self, means: Floats) -> Components:
        """Equal weights, and the data's covariance for each."""
        k = len(means)
        return Components.of(np.full(k, 1 / k), means, self._broad.repeat(k, axis=0))

    @cached_property
    def _broad(self) -> Floats:
        return self.nearest(self.spread.whole).factors

    def nearest(self, components: Components, tied: bool = False) -> Components:
        """The allowed mixture that best fits points with these weights, means and covariances."""
        factors = components.factors
        if factors.shape[2] != self.width:
            factors = stack.as_matrices(factors) if self.width > 1 else stack.deviations(factors)[:, :, None]
        mixture = pack(components.weights, components.means, components.residues, factors)
        constrain(mixture, factors.shape, self.constraints._replace(tied=True) if tied else self.constraints)
        return Components.from_packed(mixture, factors.shape)

    def constrained(self, mixture: Floats) -> Components:
        """`nearest` for a packed mixture, which it overwrites."""
        constrain(mixture, self.shape, self.constraints)
        return Components.from_packed(mixture, self.shape)

    def is_starved(self, counts: Floats) -> NDArray[np.bool_]:
        return counts < (self.fewest_points - 0.5) * self.point_weight

    def flatness(self, components: Components) -> Ints:
        """In how many directions each covariance has sunk to the floor, though the data has some width."""
        # The norm of an inverse bounds the thinnest width, which mostly spares an SVD.
        inverses = components.inverses * (self.floors.T if self.width > 1 else self.floors)
        if self.settings.fixed or np.square(inverses).sum() < AT_FLOOR**-2:
            return np.zeros(len(components.weights), np.int64)
        return self.flat_directions(components.factors)

    def flat_directions(self, factors: Floats) -> Ints:
        sunk = (stack.widths(factors / self.floors) < AT_FLOOR).sum(axis=1)
        return np.asarray(np.maximum(sunk - self.spread.flat, 0))

    def widened(self, factors: Floats) -> Floats:
        """The same covariances, but as wide as the data's whole range wherever they are at the floor."""
        ranges = np.maximum((self.spread.high - self.spread.low)[:, None] / self.floors, 1)
        if self.width == 1:
            return np.where(factors < AT_FLOOR * self.floors, ranges * self.floors, factors)
        axes, lengths, _ = np.linalg.svd(factors / self.floors)
        lengths = np.where(lengths < AT_FLOOR, np.linalg.norm(axes * ranges, axis=1), lengths)
        return stack.triangular(axes * lengths[:, None, :]) * self.floors

    def elongation(self, factors: Floats) -> float:
        """The most that a matrix is longer than wide, which magnifies rounding on its thinnest axis."""
        if self.width == 1:
            return 1.0
        widths = stack.widths(factors / self.floors)
        return float((widths[:, 0] / np.maximum(widths[:, -1], 1)).max())
