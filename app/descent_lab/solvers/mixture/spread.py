"""The data as a whole: its covariance, its rank, and the floor on a component's widths."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from descent_lab.model import Floats
from descent_lab.solvers.mixture import factors as stack
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.expectation import expect
from descent_lab.solvers.mixture.m_step import Constraints, constrain, maximise
from descent_lab.solvers.mixture.packed import pack
from descent_lab.solvers.points import Points
from descent_lab.solvers.scaling import SMALLEST_SPREAD

# The floor is the least standard deviation along any axis. For each column it is this share of the column's
# own, or less where that would blur a tight cluster: this share of the narrowest run of distinct values.
_FLOOR, _FLOOR_IN_RUNS = 1e-6, 1e-3
# It is not lowered past this share of the largest value, where rounding would pass for width. A matrix mixes
# the columns, and so needs more digits to spare.
_LAST_DIGIT, _LAST_MIXED_DIGIT = 1e-15, 1e-13
# The data counts as flat up to this many floors, since its components may be thinner than it is.
_NEARLY_FLAT = 30


@dataclass(frozen=True, slots=True)
class Spread:
    """Rows of weight 0 have no part in it."""

    low: Floats
    high: Floats
    # The data's mean and covariance, as one component.
    whole: Components
    # The columns' standard deviations. A sphere has one width, so one scale.
    scales: Floats
    # With each column in these units, no standard deviation goes below 1.
    floors: Floats
    # The number of directions in which constant or collinear columns leave the data no width.
    flat: int


def spread_of(points: Points, shape: str) -> Spread:
    return points.derived(_MEASURES[shape])


def observations(points: Points) -> float:
    """The sample size. Weights count copies of rows, unless they average under 1 and so are shares."""
    return points.total_weight if points.weights is None else points.derived(_weighted_observations)


def without_weightless(points: Points) -> Points:
    weights = points.weights
    return points if weights is None or weights.all() else points.take(points.with_weight())


def _weighted_observations(points: Points) -> float:
    return max(points.total_weight, float(np.count_nonzero(points.weight_tiles)))


def _measure(points: Points, shape: str) -> Spread:
    points = without_weightless(points)
    extents, full = points.high - points.low, shape == "full" and points.dims > 1
    sizes = np.where(extents >= SMALLEST_SPREAD, extents, 1.0)[None, :, None]
    first = points.rows(np.zeros(1, np.int64))
    frame = Components.of(np.ones(1), first, stack.as_matrices(sizes) if full else sizes)
    # The first pass finds the mean, and the second takes the covariance about it.
    whole = _refitted(points, replace(_refitted(points, frame), factors=frame.factors))
    deviations = stack.deviations(whole.factors)[0] * (extents > 0)
    least = (_LAST_MIXED_DIGIT if full else _LAST_DIGIT) * _magnitudes(points) * (extents > 0)
    wanted = _FLOOR_IN_RUNS * points.derived(_narrowest_runs)
    if shape == "spherical":
        deviations, least, wanted = np.full_like(deviations, deviations.max()), least.max(), wanted.min()
    scales = np.where(deviations > 0, deviations, 1.0)
    floors = np.minimum(np.maximum(np.maximum(wanted, least), _FLOOR * SMALLEST_SPREAD), _FLOOR * scales)
    if full and stack.widths(whole.factors / scales[:, None]).min() <= _NEARLY_FLAT * _FLOOR:
        # Sums of squares lose a very thin direction, so it is measured again in a frame nearly as thin.
        thin = pack(whole.weights, whole.means, whole.residues, whole.factors)
        constrain(thin, whole.factors.shape, _unconstrained(points, _FLOOR * scales))
        whole = _refitted(points, Components.from_packed(thin, whole.factors.shape))
    widths = stack.widths(whole.factors / floors[:, None])
    if shape == "spherical":
        widths[:] = np.sqrt(np.square(widths).mean())
    return Spread(points.low, points.high, whole, scales, floors, int((widths < _NEARLY_FLAT).sum()))


_MEASURES = {shape: partial(_measure, shape=shape) for shape in ("full", "diag", "spherical")}


def _unconstrained(points: Points, floors: Floats) -> Constraints:
    return Constraints(False, False, False, 0.0, floors, points.low, points.high)


def _refitted(points: Points, frame: Components) -> Components:
    moments, fit = expect(points, frame, hard=False).moments, frame.packed.copy()
    maximise(frame.packed, moments.counts, moments.table, _unconstrained(points, np.zeros(points.dims)), fit)
    return Components.from_packed(fit, frame.factors.shape)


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
