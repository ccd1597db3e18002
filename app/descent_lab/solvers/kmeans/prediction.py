"""The labels of rows in an m-by-d array, by the ranking of screen.py with nothing kept between calls."""

import numpy as np

from descent_lab.model import Floats, Ints, Labels
from descent_lab.solvers.kernels.compiled import compiled
from descent_lab.solvers.kernels.parallel import claim, together
from descent_lab.solvers.kernels.row_major import exact_distance
from descent_lab.solvers.kernels.simd import LANES, Singles, lowest_bit, store
from descent_lab.solvers.kmeans.ranking import GROUP, RankedCentroids, place, rank
from descent_lab.solvers.points import Cells, aligned
from descent_lab.solvers.scaling import SMALLEST_SPREAD

_BLOCK = 1_024  # rows that a thread claims at a time
# A row is cut off this many of the centroids' spreads away. That far out, the ranking is always in doubt.
_FAR = 1e12
# Below this many multiply-adds, the exact rule is quicker than preparing to rank.
_WORTH_RANKING = 20_000


@compiled(borrows=True)
def _exact_labels(rows: Cells, centroids: Floats, labels: Labels) -> None:
    for row in range(len(rows)):
        labels[row], least = -1, np.inf
        for cluster in range(len(centroids)):
            square = exact_distance(rows[row], centroids[cluster])
            if square < least:
                labels[row], least = cluster, square


@compiled()
def _ranked_labels(
    rows: Cells,
    centroids: Floats,
    origin: Floats,
    scale: float,
    ranked: RankedCentroids,
    panel: Singles,
    scores: Singles,
    ticket: Ints,
    labels: Labels,
) -> None:
    k, dims = centroids.shape
    listed, winners = np.arange(k + GROUP).astype(np.uint32), np.empty(LANES, np.float32)
    while True:
        start = claim(ticket) * _BLOCK
        if start >= len(rows):
            return
        for first in range(start, min(start + _BLOCK, len(rows)), LANES):
            some, own = rows[first : first + LANES], labels[first : first + LANES]
            for column in range(dims):
                centre = origin[column]
                for lane in range(len(some)):
                    value = (rows[np.uint64(first + lane), column] - centre) * scale
                    panel[0, column, lane] = value if abs(value) < _FAR else _FAR
            label, unsure = rank(panel, 0, ranked, listed, k, scores)
            store(winners, 0, label)
            for lane in range(len(own)):
                own[lane] = np.int16(winners[lane])
            while unsure:
                lane = lowest_bit(unsure)
                unsure &= unsure - 1
                _exact_labels(some[lane : lane + 1], centroids, own[lane : lane + 1])


def nearest_labels(rows: Cells, centroids: Floats) -> Labels:
    """The label is -1 for a row with NaN or an infinity, or too far out to square."""
    (k, dims), rows = centroids.shape, rows if rows.flags.forc else np.ascontiguousarray(rows)
    labels = np.empty(len(rows), np.int16)
    if k == 1 or rows.size * k < _WORTH_RANKING:
        _exact_labels(rows, centroids, labels)
        return labels
    origin = np.sort(centroids, axis=0)[k // 2]
    scale = 1 / max(float(np.abs(centroids - origin).max()), SMALLEST_SPREAD)
    ranked, ticket = RankedCentroids.blank(k, dims), np.zeros(1, np.int64)
    place(centroids, origin, scale, ranked)

    def task() -> None:
        scratch = aligned((dims + k + GROUP, LANES), np.float32)
        scratch[:] = 0
        _ranked_labels(
            rows, centroids, origin, scale, ranked, scratch[None, :dims], scratch[dims:], ticket, labels
        )

    together(task, len(rows) * k * (dims + 6) / 6, 1 + len(rows) // _BLOCK)
    return labels
