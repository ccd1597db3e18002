"""Each cluster's weight and coordinate sums, kept without rounding; the means and J follow from them.

This is reproducible summation by pre-rounding (Demmel and Nguyen, "Fast reproducible floating-point
summation", 2013). A number is cut into limbs on fixed binary grids, narrow enough that a sum of limbs is
exact in float64. Exact sums do not depend on their order. So only the points that switch need be visited,
and any history and any number of threads give the same bits.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from descent_lab.model import Floats, Ints, Labels
from descent_lab.solvers.kernels.compiled import TILE, compiled
from descent_lab.solvers.kernels.distances import assigned_distances
from descent_lab.solvers.kernels.double_double import two_product, two_sum
from descent_lab.solvers.kernels.parallel import over_blocks
from descent_lab.solvers.kernels.simd import LINE, prefetch
from descent_lab.solvers.kmeans.limbs import LIMBS, surveyed
from descent_lab.solvers.points import Cells, Points

UNASSIGNED = -1
# Inertia is a difference of 32-digit numbers. Below this share of them, too few digits would be left.
_CANCELLATION = 2.0**-40
_UNDERFLOW = 1e-250


class Changes(NamedTuple):
    """Where one thread records its switches. The labels are shared; the sizes and sums are its own.

    `sums[cluster, limb, column]` has the coarsest limb first. With weights, a last column sums those.
    """

    labels: Labels
    weights: Floats  # of length 0 if there are none
    depths: Ints  # the limbs that each column needs
    # Adding `rounders[limb, column]` and taking it away again rounds a number to that limb's grid.
    rounders: Floats
    sizes: Ints
    sums: Floats


@compiled(inline=True, borrows=True)
def gather(tiles: Floats, rows: Ints, column: int, out: Floats) -> None:
    for i in range(len(rows)):
        out[i] = tiles[np.uint64(rows[i] // TILE), column, rows[i] % TILE]


@compiled(borrows=True, private=True)
def _transfer(values: Floats, column: int, old: Labels, fresh: Labels, changes: Changes) -> None:
    """Move some rows' values in one column from their old clusters' sums to the fresh ones'."""
    rounders, sums = changes.rounders, changes.sums
    for first in range(0, changes.depths[column], LIMBS):
        for i in range(len(values)):
            value, source, target = values[i], old[i], np.uint16(fresh[i])
            for offset in range(LIMBS):
                limb = np.uint64(first + offset)
                part = (value + rounders[limb, column]) - rounders[limb, column]
                value -= part
                sums[target, limb, column] += part
                if source != UNASSIGNED:
                    sums[np.uint16(source), limb, column] -= part
            values[i] = value


@compiled()
def switch(tiles: Floats, rows: Ints, fresh: Labels, changes: Changes) -> int:
    """Give some rows fresh labels, move them to those clusters' totals, and count the real changes."""
    labels, sizes, dims = changes.labels, changes.sizes, tiles.shape[1]
    old, values = np.empty(len(rows), np.int16), np.empty(len(rows))
    changed = 0
    for i, row in enumerate(rows):
        old[i], labels[row] = labels[row], fresh[i]
        changed += old[i] != fresh[i]
        sizes[fresh[i]] += 1
        if old[i] != UNASSIGNED:
            sizes[old[i]] -= 1
    weighted = len(rows) if len(changes.weights) else 0
    weights, lost = np.empty(weighted), np.empty(weighted)
    for i in range(weighted):
        weights[i] = changes.weights[rows[i]]
    for column in range(dims):
        # Fetching a whole batch first lets the cache misses overlap.
        gather(tiles, rows, column, values)
        inexact = False
        for i in range(weighted):
            values[i], lost[i] = two_product(values[i], weights[i])
            inexact |= lost[i] != 0
        _transfer(values, column, old, fresh, changes)
        if inexact:
            _transfer(lost, column, old, fresh, changes)
    if weighted:
        _transfer(weights, dims, old, fresh, changes)
    return changed


@compiled()
def _relabel(tiles: Floats, fresh: Labels, changes: Changes) -> int:
    labels, rows, batch = changes.labels, np.empty(TILE, np.int64), np.empty(TILE, np.int16)
    changed = waiting = 0
    for row in range(len(labels)):
        rows[waiting], batch[waiting] = row, fresh[row]
        waiting += labels[row] != fresh[row]
        if waiting == TILE or row + 1 == len(labels):
            changed += switch(tiles, rows[:waiting], batch, changes)
            waiting = 0
    return changed


@compiled(borrows=True, private=True)
def _add_row(values: Floats, rounders: Floats, sums: Floats) -> None:
    for limb in range(len(sums)):
        for column in range(len(values)):
            part = (values[column] + rounders[limb, column]) - rounders[limb, column]
            values[column] -= part
            sums[limb, column] += part


@compiled()
def _relabel_rows(rows: Cells, fresh: Labels, changes: Changes, first: int, stop: int) -> None:
    """Update the sizes and sums of a range of clusters from row-major cells. The labels stay as they are."""
    dims, width, weighted = rows.shape[1], changes.sums.shape[2], len(changes.weights) > 0
    values, lost = np.zeros(width), np.zeros(width)
    old, due, count = changes.labels, np.zeros(len(rows) + 1, np.int64), 0
    for row in range(len(rows)):
        due[count] = row
        count += (fresh[row] != old[row]) & ((first <= fresh[row] < stop) | (first <= old[row] < stop))
    for at in range(count):
        row = due[at]
        for place in range(0, dims, LINE):
            prefetch(rows, due[at + 1] * dims + place)
        for cluster, sign in ((fresh[row], 1), (old[row], -1)):
            if first <= cluster < stop:
                changes.sizes[cluster] += sign
                weight = sign * (changes.weights[row] if weighted else 1.0)
                for column in range(dims):
                    values[column], lost[column] = two_product(np.float64(rows[row, column]), weight)
                if weighted:
                    values[dims] = weight
                    _add_row(lost, changes.rounders, changes.sums[cluster])
                _add_row(values, changes.rounders, changes.sums[cluster])


@compiled(borrows=True, private=True)
def _join(limbs: Floats, size: int, dims: int, high: Floats, low: Floats) -> tuple[float, float]:
    """Turn one cluster's limbs into double-doubles. Returns its weight, also as one."""
    for column in range(len(high)):
        high[column] = low[column] = 0.0
    for limb in range(len(limbs)):
        for column in range(len(high)):
            high[column], carry = two_sum(high[column], limbs[limb, column])
            low[column] += carry
    for column in range(len(high)):
        high[column], low[column] = two_sum(high[column], low[column])
    return (high[dims], low[dims]) if len(high) > dims else (float(size), 0.0)


@compiled()
def _means(sizes: Ints, sums: Floats, means: Floats) -> None:
    dims, high, low = means.shape[1], np.empty(sums.shape[2]), np.empty(sums.shape[2])
    for cluster in range(len(means)):
        mass, mass_low = _join(sums[cluster], sizes[cluster], dims, high, low)
        for column in range(dims if mass else 0):
            mean = high[column] / mass
            back, lost = two_product(mean, mass)
            rest = (high[column] - back) - lost + low[column] - mean * mass_low
            means[cluster, column] = mean + rest / mass


@compiled()
def _inertia(sizes: Ints, sums: Floats, centroids: Floats, total: float, total_low: float) -> float:
    """Σ w‖x‖², given as a double-double, plus c·(n c - 2 S) for each cluster."""
    dims, high, low = centroids.shape[1], np.empty(sums.shape[2]), np.empty(sums.shape[2])
    terms, terms_low = np.zeros(dims), np.zeros(dims)
    for cluster in range(len(centroids)):
        mass, mass_low = _join(sums[cluster], sizes[cluster], dims, high, low)
        for column in range(dims):
            value = centroids[cluster, column]
            scaled, lost = two_product(value, mass)
            factor, carry = two_sum(scaled, -2 * high[column])
            rest = value * (carry + lost + value * mass_low - 2 * low[column])
            term, lost = two_product(value, factor)
            terms[column], carry = two_sum(terms[column], term)
            terms_low[column] += carry + lost + rest
    for column in range(dims):
        total, carry = two_sum(total, terms[column])
        total_low += carry + terms_low[column]
    return total + total_low


class Totals:
    """The labels of the points, with what each of the k clusters adds up to."""

    def __init__(self, points: Points, k: int) -> None:
        self.points = points
        self._squares, depths, rounders = points.derived(surveyed)
        self.labels = np.full(points.count, UNASSIGNED, np.int16)
        self._sizes, self._sums = np.zeros(k, np.int64), np.zeros((k, *rounders.shape))
        self._shared = self.labels, points.weight_tiles.reshape(-1), depths, rounders

    @classmethod
    def of(cls, points: Points, labels: Labels, k: int) -> "Totals":
        totals = cls(points, k)
        totals.relabel(labels)
        return totals

    def relabel(self, labels: Labels) -> int:
        """Take these labels, and say how many changed."""
        cells, changes = self.points.cells, Changes(*self._shared, self._sizes, self._sums)
        if not self.points.row_major:
            return _relabel(cells, labels, changes)
        changed = int(np.count_nonzero(labels != self.labels))
        work = 8 * changed * self.points.dims
        over_blocks(partial(_relabel_rows, cells, labels, changes), len(self._sizes), work)
        self.labels[:] = labels
        return changed

    def no_changes(self) -> Changes:
        return Changes(*self._shared, np.zeros(len(self._sizes), np.int64), np.zeros(self._sums.shape))

    def apply(self, changes: Changes) -> None:
        self._sizes += changes.sizes
        self._sums += changes.sums

    @property
    def sizes(self) -> Ints:
        """The rows in each cluster."""
        return self._sizes.copy()

    @property
    def masses(self) -> Floats:
        """The total weight of each cluster. One whose mass is 0 counts as empty."""
        if self.points.weights is None:
            return self._sizes.astype(np.float64)
        return np.asarray(self._sums[:, :, -1].sum(axis=1))

    def means(self, centroids: Floats) -> Floats:
        """The clusters' means, rounded once. An empty cluster keeps its centroid."""
        means = centroids.copy()
        _means(self._sizes, self._sums, means)
        return means

    def inertia(self, centroids: Floats) -> float:
        """The weighted sum of squared distances to these centroids, with the labels frozen."""
        inertia = _inertia(self._sizes, self._sums, centroids, *self._squares)
        if inertia > max(_CANCELLATION * self._squares[0], _UNDERFLOW):
            return inertia
        return float(self.points.weighted(assigned_distances(self.points, self.labels, centroids)).sum())

    @property
    def nbytes(self) -> int:
        return self.labels.nbytes + self._sums.nbytes


def overall_mean(points: Points) -> Floats:
    return Totals.of(points, np.zeros(points.count, np.int16), 1).means(np.zeros((1, points.dims)))
