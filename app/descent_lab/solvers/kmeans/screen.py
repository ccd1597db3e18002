"""The screen: a floating-point filter that gives the labels of kernels/distances.py with far less work.

Centroids are ranked in float32. Where rounding leaves the winner in doubt, the exact rule decides. Only the
points in doubt and those that switch are read in float64.
"""

import numpy as np

from descent_lab.model import Floats, Ints, Labels
from descent_lab.solvers.kernels.compiled import TILE, compiled
from descent_lab.solvers.kernels.distances import tile_nearest
from descent_lab.solvers.kernels.parallel import claim, together
from descent_lab.solvers.kernels.simd import LANES, Singles, less, load, lowest_bit, prefetch, store
from descent_lab.solvers.kmeans.panels import Order, Panels
from descent_lab.solvers.kmeans.ranking import GROUP, RankedCentroids, place, rank, shortlist
from descent_lab.solvers.kmeans.totals import UNASSIGNED, Changes, Totals, gather, switch
from descent_lab.solvers.points import aligned

# A thread claims this many points at a time, or fewer if their cells would not stay in its cache.
_CLAIM_POINTS = 8_192
_CLAIM_CELLS = 131_072


@compiled()
def _decide(tiles: Floats, rows: Ints, centroids: Floats, changes: Changes) -> int:
    """Relabel some rows by the exact rule, and count the switches."""
    changed = 0
    for first in range(0, len(rows), TILE):
        batch = rows[first : first + TILE]
        tile, fresh = np.empty((tiles.shape[1], len(batch))), np.empty(len(batch), np.int16)
        for column in range(len(tile)):
            gather(tiles, batch, column, tile[column])
        tile_nearest(tile, centroids, fresh, np.empty(len(batch)), np.empty(len(batch)))
        changed += switch(tiles, batch, fresh, changes)
    return changed


@compiled()
def _relabel(
    tiles: Floats,
    values: Singles,
    order: Order,
    balls: Singles,
    centroids: Floats,
    ranked: RankedCentroids,
    known: Labels,
    ticket: Ints,
    scores: Singles,
    changes: Changes,
) -> int:
    """Relabel the ranges of panels that this thread claims, and count the switches."""
    k, dims = centroids.shape
    claimed = max(1, min(_CLAIM_POINTS, _CLAIM_CELLS // dims) // LANES)
    listed, count = np.arange(k + GROUP).astype(np.uint32), k
    winners = np.empty(LANES, np.float32)
    room = claimed * LANES + TILE
    moving, doubtful, fresh = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int16)
    changed = doubts = 0
    first = claim(ticket) * claimed
    while first < len(values):
        moves, line = 0, -1
        for panel in range(first, min(first + claimed, len(values))):
            if len(balls):
                count = shortlist(balls, panel, ranked, scores, listed)
            label, unsure = rank(values, panel, ranked, listed, count, scores)
            store(winners, 0, label)
            old = load(known, panel * LANES)
            visits = unsure | less(label, old) | less(old, label)
            while visits:
                lane = lowest_bit(visits)
                visits &= visits - 1
                spot = panel * LANES + lane
                row = int(order[spot]) if len(order) else min(spot, len(changes.labels) - 1)
                # The point's float64 cells are wanted soon. Eight neighbours share their cache lines.
                if row // 8 != line:
                    line = row // 8
                    prefetch(changes.labels, row)
                    for column in range(dims):
                        prefetch(tiles, (row // TILE * dims + column) * TILE + row % TILE)
                if unsure >> lane & 1:
                    doubtful[doubts], known[spot] = row, UNASSIGNED
                    doubts += 1
                else:
                    moving[moves] = row
                    fresh[moves] = known[spot] = np.int16(winners[lane])
                    moves += 1
        changed += switch(tiles, moving[:moves], fresh, changes)
        first = claim(ticket) * claimed
        # The exact rule is quick only on many points at once.
        if doubts >= TILE or (doubts and first >= len(values)):
            changed += _decide(tiles, doubtful[:doubts], centroids, changes)
            doubts = 0
    return changed


class Screen:
    """Keeps totals up with the centroids. Nothing else may relabel them."""

    def __init__(self, totals: Totals) -> None:
        self._totals = totals
        self._panels = totals.points.derived(Panels)
        self._ranked = RankedCentroids.blank(len(totals.sizes), totals.points.dims)
        # The labels that the ranking was sure of, in the panels' order.
        self._known = np.full(len(self._panels.values) * LANES, UNASSIGNED, np.int16)

    def relabel(self, centroids: Floats) -> int:
        """Bring the totals to the labels of these centroids, and say how many changed."""
        totals, panels, ticket = self._totals, self._panels, np.zeros(1, np.int64)
        place(centroids, panels.origin, panels.scale, self._ranked)
        fixed = totals.points.tiles, panels.values, panels.order, panels.balls, centroids, self._ranked

        def task() -> tuple[int, Changes]:
            changes, scores = totals.no_changes(), aligned((len(centroids) + GROUP, LANES), np.float32)
            return _relabel(*fixed, self._known, ticket, scores, changes), changes

        each = 2 * GROUP if len(panels.balls) else len(centroids)
        work = totals.points.count * each * (totals.points.dims + 6) / 6
        # On many cores, the threads' own sums must not outweigh the data.
        shares = together(task, work, most=2 + totals.points.count // (6 * len(centroids)))
        for _, changes in shares:
            totals.apply(changes)
        return sum(changed for changed, _ in shares)

    @property
    def nbytes(self) -> int:
        return self._panels.nbytes + self._known.nbytes + sum(array.nbytes for array in self._ranked)
