"""Starts that pick k distinct rows. Each function gives the rows' indices in the order of picking.

k-means++ is from Arthur and Vassilvitskii, "k-means++: the advantages of careful seeding" (2007), and
farthest-first from Gonzalez, "Clustering to minimize the maximum intercluster distance" (1985).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats, Ints, Progress, no_progress
from descent_lab.solvers.kernels.compiled import TILE, compiled
from descent_lab.solvers.kernels.distances import distances_to_each, nearest
from descent_lab.solvers.kernels.parallel import claim, together
from descent_lab.solvers.kernels.row_major import four_distances, padded
from descent_lab.solvers.kernels.simd import LINE, prefetch
from descent_lab.solvers.kmeans.empty import too_close
from descent_lab.solvers.kmeans.panels import SORTED_COLUMNS, Panels
from descent_lab.solvers.points import Cells, Points, aligned

CHOOSING = "Choosing a start"
_BLOCK_CELLS = 32_768
# From these rows and this k on, sorting rows of a few columns into compact tiles pays.
_BOXED_ROWS, _BOXED_K = 30_000, 40


class _Boxes(NamedTuple):
    """For each tile: its corners by column, its largest squared distance from the picks, and its inertia."""

    low: Floats
    high: Floats
    reach: Floats
    inertia: Floats


@compiled("reassoc", borrows=True)
def _sum_of_minima(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] if a[i] < b[i] else b[i]
    return total


@compiled(borrows=True)
def _lower(closest: Floats, distances: Floats) -> None:
    for i in range(TILE):
        closest[i] = distances[i] if distances[i] < closest[i] else closest[i]


@compiled(borrows=True)
def _costs(cells: Cells, weights: Floats, t: int, centroids: Cells, out: Floats) -> None:
    """The weighted squared distances from tile t to a few rows. Float32 rows are measured in float32."""
    if cells.ndim == 3:
        distances_to_each(cells, t, centroids, out)
    else:
        dims, last = cells.shape[1], len(centroids) - 1
        for i in range(TILE):
            row = min(t * TILE + i, len(cells) - 1)
            for place in range(0, dims, LINE):
                prefetch(cells, (row + 2) * dims + place)
            for p in range(0, last + 1, 4):
                q, r, s = min(p + 1, last), min(p + 2, last), min(p + 3, last)
                out[p, i], out[q, i], out[r, i], out[s, i] = four_distances(cells, row, centroids, p, q, r, s)
    for index in range(len(centroids) if len(weights) else 0):
        for i in range(TILE):
            out[index, i] *= weights[t, i]


@compiled(borrows=True)
def _try_candidates(
    cells: Cells, weights: Floats, rows: Cells, closest: Floats, left: Floats, scratch: Floats, ticket: Ints
) -> None:
    """`rows` are the last pick, which `closest` has yet to take in, and then the candidates.

    `closest` has each point's weighted squared distance from the picks. `left[c, t]` is the inertia that
    candidate c leaves in tile t.
    """
    block = 1 + _BLOCK_CELLS // (cells.shape[1] * TILE)
    while True:
        first = claim(ticket) * block
        if first >= len(closest):
            return
        for t in range(first, min(first + block, len(closest))):
            _costs(cells, weights, t, rows, scratch)
            _lower(closest[t], scratch[0])
            for candidate in range(len(left)):
                left[candidate, t] = _sum_of_minima(scratch[1 + candidate], closest[t])


@compiled("reassoc", "nnan", "nsz")
def _try_nearby(
    tiles: Floats, weights: Floats, rows: Floats, closest: Floats, left: Floats, boxes: _Boxes
) -> None:
    """`_try_candidates`, passing over each tile whose box is too far from a row for it to matter."""
    gaps, scratch = np.empty(len(tiles)), np.empty((1, TILE))
    for index in range(len(rows)):
        gaps[:] = 0
        for column in range(tiles.shape[1]):
            value = rows[index, column]
            for t in range(len(tiles)):
                gaps[t] += max(boxes.low[column, t] - value, value - boxes.high[column, t], 0.0) ** 2
        for t in range(len(tiles)):
            inertia = boxes.inertia[t]
            if gaps[t] < boxes.reach[t]:
                _costs(tiles, weights, t, rows[index : index + 1], scratch)
                inertia = _sum_of_minima(scratch[0], closest[t])
                if index == 0:
                    _lower(closest[t], scratch[0])
                    reach = 0.0
                    for i in range(TILE):
                        reach = max(
                            reach,
                            closest[t, i] / max(weights[t, i], 1e-300) if len(weights) else closest[t, i],
                        )
                    boxes.inertia[t], boxes.reach[t] = inertia, reach
            if index:
                left[index - 1, t] = inertia


@compiled()
def _locate(weights: Floats, share: float) -> tuple[int, float]:
    """The entry in which this share of the total weight is passed, and how far through the entry that is."""
    total = 0.0
    for weight in weights:
        total += weight
    rest, last = share * total, 0
    for index in range(len(weights)):
        if weights[index] > 0:
            if rest < weights[index]:
                return index, rest / weights[index]
            rest, last = rest - weights[index], index
    return last, 1.0


@compiled()
def _draw(
    cells: Cells, weights: Floats, pick: Floats, closest: Floats, by_tile: Floats, shares: Floats, rows: Ints
) -> None:
    """Draw rows in proportion to their weighted squared distances: first a tile, then a row in it."""
    scratch = np.empty((1, TILE))
    for index in range(len(shares)):
        t, share = _locate(by_tile, shares[index])
        _costs(cells, weights, t, pick, scratch)
        _lower(closest[t], scratch[0])
        rows[index] = t * TILE + _locate(closest[t], share)[0]


def plus_plus(points: Points, k: int, rng: Generator, progress: Progress = no_progress) -> Ints:
    """Greedy k-means++: of a few rows drawn by squared distance, keep the one that lowers J most."""
    if points.dims > SORTED_COLUMNS or points.count < _BOXED_ROWS or k < _BOXED_K:
        return _plus_plus(points, k, rng, progress, None)
    order = points.derived(Panels).order[: points.count].astype(np.int64)
    points = points.take(order)
    low, high = points.tiles.min(axis=2).T.copy(), points.tiles.max(axis=2).T.copy()
    boxes = _Boxes(low, high, np.full(points.tile_count, np.finfo(float).max), np.zeros(points.tile_count))
    return order[_plus_plus(points, k, rng, progress, boxes)]


def _plus_plus(points: Points, k: int, rng: Generator, progress: Progress, boxes: _Boxes | None) -> Ints:
    trials = 2 + int(math.log(k))
    closest = aligned((points.tile_count, TILE), np.float64)
    closest.fill(np.finfo(float).max)
    closest.reshape(-1)[points.count :] = 0
    picks = np.empty(k, np.int64)
    drawn = np.array([_any_row(points, rng)])
    pick = _measurable(points, drawn)
    for index in range(k):
        progress(index / k, CHOOSING)
        candidates = _measurable(points, drawn)
        left = _inertia_left(points, pick, candidates, closest, boxes)
        best = left.sum(axis=1).argmin()
        picks[index], pick = drawn[best], candidates[best : best + 1]
        if index + 1 < k:
            if not left[best].any():
                raise too_close(k)
            drawn = np.empty(trials, np.int64)
            _draw(points.cells, points.weight_tiles, pick, closest, left[best], rng.random(trials), drawn)
    return picks


def _measurable(points: Points, indices: Ints) -> Cells:
    """These rows in the form that `_costs` takes."""
    return padded(points.cells[indices]) if points.row_major else points.rows(indices)


def _any_row(points: Points, rng: Generator) -> int:
    """Drawn by weight. Whole weights use the same random number as repeated rows would."""
    if (weights := points.weights) is None:
        return int(rng.integers(points.count))
    ends = weights.cumsum()
    whole = ends[-1] < 2**53 and (weights == np.rint(weights)).all()
    place = rng.integers(int(ends[-1])) if whole else rng.random() * ends[-1]
    return int(np.searchsorted(ends, place, side="right"))


def _inertia_left(
    points: Points, pick: Floats, candidates: Floats, closest: Floats, boxes: _Boxes | None
) -> Floats:
    left, ticket = np.empty((len(candidates), points.tile_count)), np.zeros(1, np.int64)
    rows = aligned((1 + len(candidates), pick.shape[1]), pick.dtype.type)
    rows[:1], rows[1:] = pick, candidates
    if boxes:
        _try_nearby(points.tiles, points.weight_tiles, rows, closest, left, boxes)
        return left
    together(
        lambda: _try_candidates(
            points.cells,
            points.weight_tiles,
            rows,
            closest,
            left,
            aligned((len(rows), TILE), np.float64),
            ticket,
        ),
        points.count * candidates.size,
        points.tile_count,
    )
    return left


def farthest_first(points: Points, k: int, rng: Generator, progress: Progress = no_progress) -> Ints:
    """A random row, then always the row farthest from those picked."""
    picks = np.full(k, _any_row(points, rng))
    closest = np.zeros(points.count)
    closest[points.with_weight()] = np.inf
    for index in range(1, k):
        progress(index / k, CHOOSING)
        np.minimum(closest, nearest(points, points.rows(picks[index - 1 : index]))[1], out=closest)
        picks[index] = closest.argmax()
        if closest[picks[index]] == 0:
            raise too_close(k)
    return picks


def random_rows(points: Points, k: int, rng: Generator, progress: Progress = no_progress) -> Ints:
    """Rows drawn by weight, passing over copies of those already picked."""
    picks = np.empty(0, np.int64)
    unlike = points.with_weight()
    while len(unlike):
        progress(len(picks) / k, CHOOSING)
        chances = None if points.weights is None else points.weights[unlike] / points.weights[unlike].sum()
        drawn = np.concatenate([picks, rng.choice(unlike, min(2 * k, len(unlike)), replace=False, p=chances)])
        firsts = np.unique(points.rows(drawn), axis=0, return_index=True)[1]
        picks = drawn[np.sort(firsts)[:k]]
        if len(picks) == k:
            return picks
        unlike = np.flatnonzero(points.weighted(nearest(points, points.rows(picks))[1]))
    raise too_close(k)
