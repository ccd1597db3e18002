"""Squared distances, and the rule that defines a label: the nearest centroid, a tie to the lowest index.

Every kernel here subtracts first and adds the columns in order with no fused multiply, so a distance has
the same bits wherever it is computed.
"""

import numpy as np

from descent_lab.model import Floats, Labels
from descent_lab.solvers.kernels.compiled import TILE, compiled
from descent_lab.solvers.kernels.parallel import over_blocks
from descent_lab.solvers.kernels.simd import prefetch
from descent_lab.solvers.points import CACHE_LINE, Cells, Points

_AT_ONCE = 4  # columns added in one sweep over a tile
_LINE = CACHE_LINE // 8


@compiled()
def tile_at(cells: Cells, t: int) -> Floats:
    """Tile t of `Points.cells`; a copy if they are row-major."""
    if cells.ndim == 3:
        return np.asarray(cells[t])
    rows, tile = cells[t * TILE : (t + 1) * TILE], np.zeros((cells.shape[1], TILE))
    for first in range(0, len(rows), _LINE):
        for column in range(len(tile)):
            for i in range(first, min(first + _LINE, len(rows))):
                tile[column, i] = rows[i, column]
    return tile


@compiled(inline=True, borrows=True)
def _start_sum(tile: Floats, centroid: Floats, stop: int, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = (tile[0, i] - centroid[0]) ** 2
    for column in range(1, stop):
        value = centroid[column]
        for i in range(len(out)):
            out[i] += (tile[column, i] - value) ** 2


@compiled(inline=True, borrows=True)
def _add_sweep(tile: Floats, centroid: Floats, column: int, out: Floats) -> None:
    p, q, r, s = tile[column], tile[column + 1], tile[column + 2], tile[column + 3]
    a, b, c, d = centroid[column], centroid[column + 1], centroid[column + 2], centroid[column + 3]
    for i in range(len(out)):
        out[i] = out[i] + (p[i] - a) ** 2 + (q[i] - b) ** 2 + (r[i] - c) ** 2 + (s[i] - d) ** 2


@compiled(borrows=True)
def tile_distances(tile: Floats, centroid: Floats, out: Floats) -> None:
    """Fill `out` with the squared distances of the tile's first `len(out)` points."""
    singly = 1 + (len(centroid) - 1) % _AT_ONCE
    _start_sum(tile, centroid, singly, out)
    for column in range(singly, len(centroid), _AT_ONCE):
        _add_sweep(tile, centroid, column, out)


@compiled(borrows=True)
def distances_to_each(tiles: Floats, t: int, centroids: Floats, out: Floats) -> None:
    """`tile_distances` of tile t for a few centroids, which all use a column while it is in the cache."""
    tile, dims = tiles[t], tiles.shape[1]
    singly, lines = 1 + (dims - 1) % _AT_ONCE, -(-TILE // (len(centroids) * _LINE))
    for stop in range(singly, dims + 1, _AT_ONCE):
        share = min(stop, _AT_ONCE) * lines * _LINE
        for index in range(len(centroids)):
            # Fetching later columns a little at a time hides the wait for memory behind the arithmetic.
            ahead = (t * dims + stop + _AT_ONCE) * TILE + index * share
            for place in range(ahead, ahead + share, _LINE):
                prefetch(tiles, place)
            if stop == singly:
                _start_sum(tile, centroids[index], singly, out[index])
            else:
                _add_sweep(tile, centroids[index], stop - _AT_ONCE, out[index])


@compiled(borrows=True)
def tile_nearest(tile: Floats, centroids: Floats, labels: Labels, best: Floats, scratch: Floats) -> None:
    """Fill `labels` and the squared distances `best`; they and `scratch` have one length."""
    for i in range(len(best)):
        labels[i], best[i] = 0, np.inf
    for cluster in range(len(centroids)):
        tile_distances(tile, centroids[cluster], scratch)
        for i in range(len(best)):
            closer = scratch[i] < best[i]
            labels[i] = np.int16(cluster) if closer else labels[i]
            best[i] = scratch[i] if closer else best[i]


@compiled()
def _nearest(cells: Cells, centroids: Floats, labels: Labels, best: Floats, first: int, stop: int) -> None:
    scratch = np.empty(TILE)
    for t in range(first, stop):
        span = slice(t * TILE, (t + 1) * TILE)
        tile_nearest(tile_at(cells, t), centroids, labels[span], best[span], scratch[: len(best[span])])


@compiled()
def _assigned(cells: Cells, centroids: Floats, labels: Labels, out: Floats, first: int, stop: int) -> None:
    for t in range(first, stop):
        own, distances = labels[t * TILE : (t + 1) * TILE], out[t * TILE : (t + 1) * TILE]
        tile = tile_at(cells, t)
        for column in range(len(tile)):
            for i in range(len(own)):
                offset = tile[column, i] - centroids[np.uint16(own[i]), column]
                distances[i] += offset * offset


def nearest(points: Points, centroids: Floats) -> tuple[Labels, Floats]:
    """Each point's label, and its squared distance to that centroid."""
    labels, best = np.empty(points.count, np.int16), np.empty(points.count)
    over_blocks(
        lambda first, stop: _nearest(points.cells, centroids, labels, best, first, stop),
        points.tile_count,
        points.count * centroids.size,
    )
    return labels, best


def assigned_distances(points: Points, labels: Labels, centroids: Floats) -> Floats:
    """Each point's squared distance to the centroid that its label names."""
    out = np.zeros(points.count)
    over_blocks(
        lambda first, stop: _assigned(points.cells, centroids, labels, out, first, stop),
        points.tile_count,
        4 * points.cells.size,
    )
    return out


def squared_distances(row: Floats, centroids: Floats) -> Floats:
    """From one point to each centroid."""
    out = np.empty(len(centroids))
    tile_distances(np.ascontiguousarray(centroids.T), row, out)
    return out
