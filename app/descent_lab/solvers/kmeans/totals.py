"""Each cluster's size and coordinate sums, kept without any rounding; the means and J follow from them.

A coordinate is cut into limbs on fixed binary grids, narrow enough that a sum of limbs is exact in float64.
Exact sums do not depend on their order. So only the points that switch need be visited, and any history
and any number of threads give the same bits.
"""

import math
from typing import NamedTuple

import numpy as np

from descent_lab.model import Floats, Ints, Labels
from descent_lab.solvers.kernels.compiled import TILE, compiled
from descent_lab.solvers.kernels.distances import assigned_distances
from descent_lab.solvers.kernels.double_double import two_product, two_sum
from descent_lab.solvers.kernels.parallel import over_blocks
from descent_lab.solvers.points import Points

UNASSIGNED = -1
_LIMBS = 3  # cut at once; enough for most data
_SURVEY_BLOCK = 64  # tiles
# Inertia is a difference of 32-digit numbers. Below this share of them, too few digits would be left.
_CANCELLATION = 2.0**-40
_UNDERFLOW = 1e-250


class Grids(NamedTuple):
    """Column j has the limbs from `starts[j]` to `starts[j + 1]`, coarsest first."""

    starts: Ints
    # Adding one and taking it away again rounds a number to that limb's grid.
    rounders: Floats


class Ledger(NamedTuple):
    """Where one thread books its switches. The labels are shared; the sizes and sums are its own."""

    labels: Labels
    grids: Grids
    sizes: Ints
    sums: Floats


@compiled()
def _survey(tiles: Floats, count: int, squares: Floats, smallest: Floats, first: int, stop: int) -> None:
    """For each block: the sum of its squares as a pair, and the smallest size in each column but 0."""
    for block in range(first, stop):
        high, low = np.zeros(TILE), np.zeros(TILE)
        for t in range(block * _SURVEY_BLOCK, min((block + 1) * _SURVEY_BLOCK, len(tiles))):
            for column in range(tiles.shape[1]):
                values = tiles[t, column]
                for i in range(min(TILE, count - t * TILE)):
                    square, lost = two_product(values[i], values[i])
                    high[i], carry = two_sum(high[i], square)
                    low[i] += carry + lost
                least = smallest[block, column]
                smaller = 0
                for i in range(TILE):
                    smaller += (abs(values[i]) < least) & (values[i] != 0)
                for i in range(TILE if smaller else 0):
                    if 0 < abs(values[i]) < smallest[block, column]:
                        smallest[block, column] = abs(values[i])
        for i in range(TILE):
            squares[block, 0], carry = two_sum(squares[block, 0], high[i])
            squares[block, 1] += carry + low[i]


@compiled(inline=True, borrows=True)
def gather(tiles: Floats, rows: Ints, column: int, out: Floats) -> None:
    for i in range(len(rows)):
        out[i] = tiles[np.uint64(rows[i] // TILE), column, rows[i] % TILE]


@compiled()
def switch(tiles: Floats, rows: Ints, fresh: Labels, ledger: Ledger) -> int:
    """Give some rows fresh labels, move them to those clusters' totals, and count the real changes."""
    labels, (starts, rounders), sizes, sums = ledger
    old, rest = np.empty(len(rows), np.int16), np.empty(len(rows))
    changed = 0
    for i, row in enumerate(rows):
        old[i], labels[row] = labels[row], fresh[i]
        changed += old[i] != fresh[i]
        sizes[fresh[i]] += 1
        if old[i] != UNASSIGNED:
            sizes[old[i]] -= 1
    for column in range(tiles.shape[1]):
        # Fetching a whole batch first lets the cache misses overlap.
        gather(tiles, rows, column, rest)
        for first in range(starts[column], starts[column + 1], _LIMBS):
            for i in range(len(rows)):
                value, source, target = rest[i], old[i], np.uint16(fresh[i])
                for offset in range(_LIMBS):
                    limb = np.uint64(first + offset)
                    part = (value + rounders[limb]) - rounders[limb]
                    value -= part
                    sums[target, limb] += part
                    if source != UNASSIGNED:
                        sums[np.uint16(source), limb] -= part
                rest[i] = value
    return changed


@compiled()
def _relabel(tiles: Floats, fresh: Labels, ledger: Ledger) -> int:
    labels, rows = ledger.labels, np.empty(TILE, np.int64)
    changed = waiting = 0
    for row in range(len(labels)):
        rows[waiting] = row
        waiting += labels[row] != fresh[row]
        if waiting == TILE or row + 1 == len(labels):
            batch = rows[:waiting]
            changed += switch(tiles, batch, fresh[batch], ledger)
            waiting = 0
    return changed


@compiled(inline=True, borrows=True)
def _joined(sums: Floats, starts: Ints, cluster: int, column: int) -> tuple[float, float]:
    """A sum of coordinates as a pair, from its limbs."""
    high = low = 0.0
    for limb in range(starts[column], starts[column + 1]):
        high, carry = two_sum(high, sums[cluster, np.uint64(limb)])
        low += carry
    return two_sum(high, low)


@compiled()
def _means(sizes: Ints, sums: Floats, starts: Ints, means: Floats) -> None:
    for cluster in range(len(means)):
        size = float(sizes[cluster])
        for column in range(means.shape[1] if size else 0):
            high, low = _joined(sums, starts, cluster, column)
            mean = high / size
            back, lost = two_product(mean, size)
            means[cluster, column] = mean + ((high - back) - lost + low) / size


@compiled()
def _inertia(sizes: Ints, sums: Floats, starts: Ints, centroids: Floats, high: float, low: float) -> float:
    """Σ‖x‖², given as a pair, plus c·(n c - 2 S) for each cluster."""
    for cluster in range(len(centroids)):
        for column in range(centroids.shape[1]):
            value = centroids[cluster, column]
            sum_high, sum_low = _joined(sums, starts, cluster, column)
            scaled, lost = two_product(value, float(sizes[cluster]))
            factor, carry = two_sum(scaled, -2 * sum_high)
            rest = value * (carry + lost - 2 * sum_low)
            term, lost = two_product(value, factor)
            high, carry = two_sum(high, term)
            low += carry + lost + rest
    return high + low


class Totals:
    """The labels of the points, with what each of the k clusters adds up to."""

    def __init__(self, points: Points, k: int) -> None:
        self.points = points
        self._squares, self._grids = points.derived(_surveyed)
        self.labels = np.full(points.count, UNASSIGNED, np.int16)
        self._sizes = np.zeros(k, np.int64)
        self._sums = np.zeros((k, len(self._grids.rounders)))

    @classmethod
    def of(cls, points: Points, labels: Labels, k: int) -> "Totals":
        totals = cls(points, k)
        totals.relabel(labels)
        return totals

    def relabel(self, labels: Labels) -> int:
        """Take these labels, and say how many changed."""
        return _relabel(self.points.tiles, labels, Ledger(self.labels, self._grids, self._sizes, self._sums))

    def ledger(self) -> Ledger:
        return Ledger(
            self.labels, self._grids, np.zeros(len(self._sizes), np.int64), np.zeros(self._sums.shape)
        )

    def enter(self, ledger: Ledger) -> None:
        self._sizes += ledger.sizes
        self._sums += ledger.sums

    @property
    def sizes(self) -> Ints:
        return self._sizes.copy()

    def means(self, centroids: Floats) -> Floats:
        """The clusters' means, rounded once. An empty cluster keeps its centroid."""
        means = centroids.copy()
        _means(self._sizes, self._sums, self._grids.starts, means)
        return means

    def inertia(self, centroids: Floats) -> float:
        """The sum of squared distances to these centroids, with the labels frozen."""
        inertia = _inertia(self._sizes, self._sums, self._grids.starts, centroids, *self._squares)
        if inertia > max(_CANCELLATION * self._squares[0], _UNDERFLOW):
            return inertia
        return float(assigned_distances(self.points, self.labels, centroids).sum())

    @property
    def nbytes(self) -> int:
        return self.labels.nbytes + self._sums.nbytes


def overall_mean(points: Points) -> Floats:
    return Totals.of(points, np.zeros(points.count, np.int16), 1).means(np.zeros((1, points.dims)))


def _surveyed(points: Points) -> tuple[tuple[float, float], Grids]:
    """Σ‖x‖² as a pair, and the grids."""
    blocks = -(-len(points.tiles) // _SURVEY_BLOCK)
    largest = np.maximum(-points.low, points.high)
    squares, smallest = np.zeros((blocks, 2)), np.tile(largest, (blocks, 1))
    over_blocks(
        lambda first, stop: _survey(points.tiles, points.count, squares, smallest, first, stop),
        blocks,
        8 * points.tiles.size,
    )
    rounded = math.fsum(squares.flat)
    return (rounded, math.fsum([*squares.flat, -rounded])), _grids(
        points.count, smallest.min(axis=0), largest
    )


def _grids(count: int, smallest: Floats, largest: Floats) -> Grids:
    """Limbs that span every bit of each column, and leave room to add up `count` of them."""
    width = min(50, 52 - count.bit_length())
    top, bottom = np.frexp(largest)[1], np.frexp(smallest)[1] - 53
    limbs = _LIMBS * -((bottom - top) // (width * _LIMBS))
    starts = np.concatenate([[0], np.cumsum(limbs)])
    depths = 1 + np.arange(starts[-1]) - np.repeat(starts[:-1], limbs)
    with np.errstate(under="ignore"):
        return Grids(starts, np.ldexp(1.5, 52 + np.repeat(top, limbs) - width * depths))
