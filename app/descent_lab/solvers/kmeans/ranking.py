"""Finding the nearest centroids of a panel of points in float32, with bounds on the rounding error.

docs/maths/kmeans.md derives the bounds.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from descent_lab.model import Floats
from descent_lab.solvers.kernels.compiled import compiled
from descent_lab.solvers.kernels.simd import (
    LANES,
    LINE,
    Lanes,
    Singles,
    greater,
    if_less,
    least,
    less,
    lesser,
    load,
    lowest_bit,
    multiply_add,
    prefetch,
    root,
    splat,
    store,
)

Listed = NDArray[np.uint32]

GROUP = 4  # centroids ranked at once
_UNIT = 2.0**-24  # float32's rounding error
# The points lie within ±1. These keep squares clear of underflow and overflow.
_TINY = 1e-30
_HUGE = 1e30


class RankedCentroids(NamedTuple):
    """The centroids in the panels' units. Those past the k-th are padding, and never win."""

    weights: Singles  # -2c
    norms: Singles  # ‖c‖²
    columns: Singles  # c, transposed

    @classmethod
    def blank(cls, k: int, dims: int) -> "RankedCentroids":
        return cls(
            np.zeros((k + GROUP, dims), np.float32),
            np.full(k + GROUP, np.inf, np.float32),
            np.full((dims, k + -k % LANES), np.inf, np.float32),
        )


@compiled()
def place(centroids: Floats, origin: Floats, scale: float, ranked: RankedCentroids) -> None:
    """If float32 cannot hold one centroid, all go to the origin: they tie, and the exact rule decides."""
    for factor in (scale, 0.0):
        largest = 0.0
        for cluster in range(len(centroids)):
            norm = 0.0
            for column in range(len(origin)):
                value = (centroids[cluster, column] - origin[column]) * factor
                ranked.weights[cluster, column], ranked.columns[column, cluster] = -2 * value, value
                norm += value * value
            ranked.norms[cluster] = norm
            largest = max(largest, norm)
        if largest <= _HUGE:
            return


@compiled(inline=True, borrows=True)
def shortlist(balls: Singles, panel: int, ranked: RankedCentroids, squares: Singles, listed: Listed) -> int:
    """List the centroids that can be nearest to some point of a panel, pad the list, and count them."""
    dims, width = ranked.columns.shape
    nearest = splat(np.inf)
    for first in range(0, width, LANES):
        square = splat(0)
        for column in range(dims):
            offset = multiply_add(
                load(ranked.columns, column * width + first), splat(-1), splat(balls[panel, column])
            )
            square = multiply_add(offset, offset, square)
        store(squares, first, square)
        nearest = lesser(square, nearest)
    limit = splat((np.sqrt(least(nearest)) * (1 + 1e-5) + balls[panel, dims]) ** 2)
    count = 0
    for first in range(0, width, LANES):
        close = less(load(squares, first), limit)
        while close:
            listed[count] = first + lowest_bit(close)
            close &= close - 1
            count += 1
    for spare in range(GROUP):
        listed[count + spare] = len(ranked.norms) - 1
    return count


@compiled(inline=True, borrows=True)
def _keep_best_two(
    score: Lanes, cluster: int, best: Lanes, second: Lanes, label: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    label = if_less(score, best, splat(cluster), label)
    return lesser(score, best), lesser(greater(best, score), second), label


@compiled(inline=True, borrows=True)
def _subtracting_first(values: Singles, panel: int, weights: Singles) -> Lanes:
    square = splat(0)
    for column in range(len(weights)):
        x = load(values, (panel * len(weights) + column) * LANES)
        offset = multiply_add(splat(weights[column]), splat(0.5), x)
        square = multiply_add(offset, offset, square)
    return square


@compiled(inline=True, borrows=True)
def rank(
    values: Singles, panel: int, ranked: RankedCentroids, listed: Listed, count: int, scores: Singles
) -> tuple[Lanes, int]:
    """A panel's labels among the listed centroids, by ‖c‖² - 2x·c, and a bit for each one in doubt."""
    if count == 1:
        return splat(listed[0]), 0
    dims, weights, norms = values.shape[1], ranked.weights, ranked.norms
    best = second = splat(np.inf)
    label = square = splat(0)
    for at in range(0, count, GROUP):
        p, q, r, s = listed[at], listed[at + 1], listed[at + 2], listed[at + 3]
        a, b, c, d = splat(norms[p]), splat(norms[q]), splat(norms[r]), splat(norms[s])
        for column in range(dims):
            x = load(values, (panel * dims + column) * LANES)
            prefetch(values, ((panel + 1) * dims + column) * LANES + at // GROUP * LINE % LANES)
            a = multiply_add(x, splat(weights[p, column]), a)
            b = multiply_add(x, splat(weights[q, column]), b)
            c = multiply_add(x, splat(weights[r, column]), c)
            d = multiply_add(x, splat(weights[s, column]), d)
        best, second, label = _keep_best_two(a, p, best, second, label)
        best, second, label = _keep_best_two(b, q, best, second, label)
        best, second, label = _keep_best_two(c, r, best, second, label)
        best, second, label = _keep_best_two(d, s, best, second, label)
        store(scores, at * LANES, a)
        store(scores, (at + 1) * LANES, b)
        store(scores, (at + 2) * LANES, c)
        store(scores, (at + 3) * LANES, d)
    for column in range(dims):
        x = load(values, (panel * dims + column) * LANES)
        square = multiply_add(x, x, square)
    # The runner-up must trail by more than both scores can be off: error · (2.6 ‖x‖² + 12.4 ‖x - c‖²).
    error = (dims + 8) * _UNIT
    margin = multiply_add(square, splat(15 * error), multiply_add(best, splat(12.4 * error), splat(_TINY)))
    limit = multiply_add(margin, splat(1), best)
    unsure = less(second, limit)
    if not unsure:
        return label, 0

    # That error grows with ‖x‖², which hurts tight clusters far from the origin. Subtracting first is
    # slower but closer, so it gets a try, on the centroids that can still win a point in doubt.
    least_direct = second_direct = splat(np.inf)
    label_direct = label
    for at in range(count):
        if less(load(scores, at * LANES), limit) & unsure:
            distance = _subtracting_first(values, panel, weights[listed[at]])
            least_direct, second_direct, label_direct = _keep_best_two(
                distance, listed[at], least_direct, second_direct, label_direct
            )
    reach = multiply_add(root(square), splat(4.5 * _UNIT), splat(np.sqrt(_TINY)))
    reach = multiply_add(root(least_direct), splat(1 + 1.1 * error), reach)
    return if_less(second, limit, label_direct, label), unsure & less(root(second_direct), reach)
