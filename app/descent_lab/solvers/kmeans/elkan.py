"""Elkan's algorithm ("Using the triangle inequality to accelerate k-means", 2003), for wide float32 rows.

Each row keeps a lower bound on its distance to every centroid, and an upper bound on that to its own. A
bound loosens by as far as its centroid moves. Where many of a row's bounds overlap, all are renewed at once
in 16 bits. The few that are left are measured in float32, and the exact rule decides the closest calls.
"""

from typing import NamedTuple

import numpy as np

from descent_lab.model import Floats, Ints, Labels
from descent_lab.solvers.kernels import simd
from descent_lab.solvers.kernels.compiled import compiled
from descent_lab.solvers.kernels.parallel import claim, together
from descent_lab.solvers.kernels.row_major import exact_distance, four_distances, padded
from descent_lab.solvers.kernels.simd import LANES, LINE, Singles, load, multiply_add, splat
from descent_lab.solvers.kmeans.quantized import (
    Quantized,
    lower_bounds,
    quantized_centroids,
    quantized_rows,
    upper_bound,
)
from descent_lab.solvers.points import LARGEST_SINGLE, Points, aligned

_BLOCK = 256  # rows that a thread claims at a time
_UNIT = 2.0**-24  # float32's rounding error
_UNDERFLOW = 1e-17  # the most that a distance loses when float32 squares vanish
# Measuring one distance costs about as much as renewing this many bounds; fetching the row, three times that.
_RENEWALS = LANES // 4


class _Bounds(NamedTuple):
    """Distances are to the centroids rounded to float32. Bounds are offset, so that none needs updating."""

    labels: Labels
    lower: Singles  # [row, cluster], plus what that centroid had travelled; infinite for the row's own
    upper: Floats  # [row], less what its centroid had travelled
    travelled: Singles  # at least the length of each centroid's whole path


@compiled("reassoc", borrows=True)
def _follow(centroids: Floats, rounded: Singles, travelled: Singles) -> float:
    """Take new centroids. Returns the farthest that rounding to float32 has moved one of them."""
    farthest = 0.0
    for cluster in range(len(centroids)):
        lost = moved = 0.0
        for column in range(centroids.shape[1]):
            value = centroids[cluster, column]
            single = np.float32(min(max(value, -LARGEST_SINGLE), LARGEST_SINGLE))
            lost += (value - single) ** 2
            moved += (np.float64(single) - rounded[cluster, column]) ** 2
            rounded[cluster, column] = single
        if moved:
            travelled[cluster] = (travelled[cluster] + np.sqrt(moved)) * (1 + 2 * _UNIT) + _UNDERFLOW
        farthest = max(farthest, lost)
    return float(np.sqrt(farthest))


@compiled(inline=True, borrows=True)
def _overlaps(bounds: _Bounds, row: int, first: int, slack: float) -> int:
    """A bit for each of LANES centroids that may be as near to the row as its own."""
    reach = bounds.upper[row] + bounds.travelled[bounds.labels[row]] * (1 + _UNIT) + slack
    limit = multiply_add(load(bounds.travelled, first), splat(1 + 8 * _UNIT), splat(reach * (1 + 8 * _UNIT)))
    return simd.less(load(bounds.lower, row * bounds.lower.shape[1] + first), limit)


@compiled(inline=True, borrows=True)
def _set_own(bounds: _Bounds, row: int, own: int, upper: float) -> None:
    bounds.labels[row], bounds.lower[row, own] = own, np.inf
    bounds.upper[row] = upper - bounds.travelled[own]


@compiled(borrows=True, private=True)
def _renew(rows: Quantized, listed: Ints, centroids: Quantized, bounds: _Bounds, found: Singles) -> None:
    """All the bounds of the first four listed rows."""
    width = found.shape[1]
    lower_bounds(rows, listed, centroids, found)
    for at in range(4):
        row, nearest = listed[at], splat(np.inf)
        for first in range(0, width, LANES):
            lower = load(found, at * width + first)
            nearest = simd.lesser(lower, nearest)
            simd.store(
                bounds.lower,
                row * width + first,
                multiply_add(load(bounds.travelled, first), splat(1), lower),
            )
        least, own = simd.least(nearest), 0
        for first in range(0, width, LANES):
            lane = simd.lowest_bit(~simd.less(splat(least), load(found, at * width + first)))
            own = first + lane if lane < LANES else own
        lengths = np.float64(rows.lengths[row]), np.float64(centroids.lengths[own])
        _set_own(bounds, row, own, upper_bound(np.float64(least), lengths[0], lengths[1], len(rows.origin)))


@compiled(borrows=True, private=True)
def _measure(
    rows: Singles,
    row: int,
    centroids: Floats,
    singles: Singles,
    bounds: _Bounds,
    slack: float,
    listed: Ints,
    found: Singles,
) -> None:
    """Label a row by its distances to the centroids whose bounds overlap, if any do."""
    listed[0], count, error = bounds.labels[row], 1, (rows.shape[1] + 16) * _UNIT
    for first in range(0, bounds.lower.shape[1], LANES):
        close = _overlaps(bounds, row, first, slack)
        while close:
            listed[count] = first + simd.lowest_bit(close)
            close &= close - 1
            count += 1
    if count == 1:
        return
    listed[count] = listed[count + 1] = listed[count + 2] = listed[0]
    for at in range(0, count, 4):
        a, b, c, d = four_distances(
            rows, row, singles, listed[at], listed[at + 1], listed[at + 2], listed[at + 3]
        )
        found[at], found[at + 1], found[at + 2], found[at + 3] = (
            np.sqrt(a),
            np.sqrt(b),
            np.sqrt(c),
            np.sqrt(d),
        )
    best, least, second = 0, np.float32(np.inf), np.float32(np.inf)
    for at in range(count):
        cluster = np.uint64(listed[at])
        bounds.lower[row, cluster] = found[at] * (1 - error) + bounds.travelled[cluster]
        second = min(second, max(least, found[at]))
        best, least = at if found[at] < least else best, min(least, found[at])
    limit, lowest = least * (1 + 2 * error) + slack, np.inf
    for at in range(count if second <= limit else 0):
        if found[at] <= limit:
            square = exact_distance(rows[row], centroids[listed[at]])
            if square < lowest or (square == lowest and listed[at] < listed[best]):
                best, lowest = at, square
    _set_own(bounds, row, listed[best], found[best] * (1 + error))


@compiled()
def _relabel(
    rows: Singles,
    short_rows: Quantized,
    centroids: Floats,
    singles: Singles,
    short_centroids: Quantized,
    bounds: _Bounds,
    slack: float,
    ticket: Ints,
) -> None:
    dims, width = rows.shape[1], bounds.lower.shape[1]
    listed, found = np.empty(width + 4, np.int64), np.empty(4 * width, np.float32)
    stale, due = np.zeros(_BLOCK + 8, np.int64), np.zeros(_BLOCK + 1, np.int64)
    while True:
        start = claim(ticket) * _BLOCK
        if start >= len(rows):
            return
        stales = dues = 0
        for row in range(start, min(start + _BLOCK, len(rows))):
            overlaps = 0
            for first in range(0, width, LANES):
                overlaps += simd.count_bits(_overlaps(bounds, row, first, slack))
            stale[stales] = due[dues] = row
            many = (overlaps + 3) * _RENEWALS >= width
            stales += (overlaps > 0) & many
            dues += (overlaps > 0) & (not many)
        for at in range(stales, stales + 7):
            stale[at] = stale[max(stales - 1, 0)]
        for at in range(0, stales, 4):
            _renew(short_rows, stale[at:], short_centroids, bounds, found.reshape(4, width))
            for row in stale[at : min(at + 4, stales)]:
                _measure(rows, row, centroids, singles, bounds, slack, listed, found)
        for at in range(dues):
            for place in range(0, dims, LINE):
                simd.prefetch(rows, due[at + 1] * dims + place)
            _measure(rows, due[at], centroids, singles, bounds, slack, listed, found)


class Elkan:
    def __init__(self, points: Points, k: int) -> None:
        self._rows, self._short_rows, width = points.cells, points.derived(quantized_rows), k + -k % LANES
        self._rounded = np.zeros((k, points.dims), np.float32)
        self._bounds = _Bounds(
            labels=np.zeros(points.count, np.int16),
            lower=aligned((points.count, width), np.float32),
            upper=np.full(points.count, np.inf),
            travelled=np.zeros(width, np.float32),
        )
        self._bounds.lower[:] = np.array([0 if 0 < j < k else np.inf for j in range(width)], np.float32)

    def labels(self, centroids: Floats) -> Labels:
        """The array is overwritten by the next call."""
        rows, bounds, ticket = self._rows, self._bounds, np.zeros(1, np.int64)
        slack = 2.5 * (_follow(centroids, self._rounded, bounds.travelled) + _UNDERFLOW)
        forms = centroids, padded(self._rounded), quantized_centroids(self._rounded, self._short_rows.origin)
        together(
            lambda: _relabel(rows, self._short_rows, *forms, bounds, slack, ticket), rows.size, len(rows)
        )
        return bounds.labels

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (*self._bounds, *self._short_rows, self._rounded))
