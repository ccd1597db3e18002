"""How much nearer each point is to its own cluster than to the next, without an m-by-m matrix."""

from dataclasses import dataclass

import numpy as np

from descent_lab.model import Floats, Ints, Labels, Progress, no_progress
from descent_lab.solvers.kernels.compiled import TILE, compiled
from descent_lab.solvers.kernels.distances import tile_distances
from descent_lab.solvers.kernels.parallel import over_blocks
from descent_lab.solvers.points import Points
from descent_lab.solvers.sampling import representative

EXACT_ROWS = 20_000
SAMPLE_ROWS = 10_000
# Multiply-adds between two reports of progress.
_STINT = 5e8


@dataclass(frozen=True, slots=True)
class Silhouette:
    """None stands for what is not defined: all of it with one cluster, or with a cluster for each point."""

    silhouette: float | None
    per_cluster: list[float | None]
    # The size of the sample; None if every row was used.
    sample: int | None


@compiled()
def _widths(tiles: Floats, t: int, ends: Ints, widths: Floats) -> None:
    """The silhouettes of one tile. The points are sorted by cluster, and `ends` says where each stops."""
    total, scratch, point = np.empty(TILE), np.empty(TILE), np.empty(tiles.shape[1])
    own, nearest = np.full(TILE, np.nan), np.full(TILE, np.inf)
    begin = 0
    for end in ends:
        for i in range(TILE):
            total[i] = 0.0
        for other in range(begin, end):
            for column in range(len(point)):
                point[column] = tiles[other // TILE, column, other % TILE]
            tile_distances(tiles[t], point, scratch)
            for i in range(TILE):
                total[i] += np.sqrt(scratch[i])
        for i in range(TILE):
            if begin <= t * TILE + i < end:
                own[i] = total[i] / (end - begin - 1)
            else:
                nearest[i] = min(nearest[i], total[i] / (end - begin))
        begin = end
    for i in range(TILE):
        width = (nearest[i] - own[i]) / max(nearest[i], own[i])
        # 0/0: a point alone in its cluster, or one that coincides with two clusters.
        widths[t * TILE + i] = 0.0 if np.isnan(width) else width


def silhouette_widths(points: Points, labels: Labels, progress: Progress = no_progress) -> Floats:
    """Each point's (b − a) / max(a, b). There must be two clusters or more."""
    order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    tiles, ends = points.take(order).tiles, np.cumsum(sizes[sizes > 0])
    widths, work = np.empty(len(tiles) * TILE), TILE * points.count * (points.dims + 4)
    for stint in np.array_split(np.arange(len(tiles)), -(-len(tiles) // max(2, int(_STINT / work)))):

        def task(first: int, stop: int, stint: Ints = stint) -> None:
            for t in stint[first:stop]:
                _widths(tiles, t, ends, widths)

        progress(float(stint[0] / len(tiles)), "Measuring the silhouette")
        over_blocks(task, len(stint), work * len(stint))
    unsorted = np.empty(points.count)
    unsorted[order] = widths[: points.count]
    return unsorted


def silhouette(points: Points, labels: Labels, k: int, seed: int, progress: Progress) -> Silhouette:
    """Exact up to EXACT_ROWS, and past that of a sample in which every cluster has a point."""
    sizes, sample = np.bincount(labels, minlength=k), None
    if not 1 < np.count_nonzero(sizes) < points.count:
        return Silhouette(None, [None] * k, None)
    if points.count > EXACT_ROWS or points.weights is not None:
        rng = np.random.default_rng(seed)
        if len(rows := representative(points, EXACT_ROWS + 1, rng)) > EXACT_ROWS:
            rows, sample = representative(points, SAMPLE_ROWS, rng), SAMPLE_ROWS
        missed = np.setdiff1d(np.flatnonzero(sizes), labels[rows])
        rows = np.append(rows, np.array([(labels == label).argmax() for label in missed], np.int64))
        points, labels = points.take(rows), labels[rows]
    widths = silhouette_widths(points, labels, progress)
    totals, counts = np.bincount(labels, widths, k), np.bincount(labels, minlength=k)
    means = [float(total / count) if count else None for total, count in zip(totals, counts, strict=True)]
    return Silhouette(float(widths.mean()), means, sample)


def warm_up() -> None:
    silhouette_widths(Points.of(np.arange(3.0)[:, None]), np.array([0, 0, 1], np.int16))
