"""The labels of nearest.py, for a fraction of the work.

Centroids are ranked by ‖x‖² - 2x·c + ‖c‖² in float32, with a bound on the error that docs/maths/kmeans.md
derives. Where the bound leaves the winner in doubt, the exact rule decides.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from app.model import Floats, Ints, Labels
from app.solvers.compiled import TILE, compiled
from app.solvers.kmeans.lanes import (
    LANES,
    LINE,
    Lanes,
    Singles,
    greater,
    if_less,
    less,
    lesser,
    load,
    multiply_add,
    prefetch,
    splat,
    store,
)
from app.solvers.kmeans.nearest import tile_nearest
from app.solvers.kmeans.totals import Totals, gather, switch
from app.solvers.parallel import claim, over_blocks, together
from app.solvers.points import aligned
from app.solvers.scaling import SMALLEST_SPREAD

_GROUP = 4  # centroids ranked at once
_UNIT = 2.0**-24  # float32's rounding error
# In the screen's units the points lie within ±1. These keep squares clear of underflow and overflow.
_TINY = 1e-30
_HUGE = 1e30
_SAMPLE = 64  # rows whose median is the origin
_STRETCH = 1_000_000  # multiply-adds that a thread claims at a time


@compiled()
def _convert(tiles: Floats, origin: Floats, scale: float, panels: Singles, first: int, stop: int) -> None:
    for panel in range(first, stop):
        t, start = divmod(panel * LANES, TILE)
        for column in range(len(origin)):
            source, target, centre = tiles[t, column, start:], panels[panel, column], origin[column]
            for i in range(LANES):
                target[i] = (source[i] - centre) * scale


@compiled()
def _prepare(centroids: Floats, origin: Floats, scale: float, weights: Singles, norms: Singles) -> None:
    """Fill in -2c and ‖c‖². If float32 cannot hold them, all centroids tie, and the exact rule decides."""
    for cluster in range(len(centroids)):
        norm = 0.0
        for column in range(len(origin)):
            value = (centroids[cluster, column] - origin[column]) * scale
            weights[cluster, column] = -2 * value
            norm += value * value
        norms[cluster] = norm
        if norm > _HUGE:
            weights.fill(0)
            norms[: len(centroids)].fill(0)
            return


@compiled(inline=True)
def _enter(
    score: Lanes, cluster: int, best: Lanes, second: Lanes, label: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    label = if_less(score, best, splat(cluster), label)
    return lesser(score, best), lesser(greater(best, score), second), label


@compiled(inline=True)
def _rank(panels: Singles, panel: int, weights: Singles, norms: Singles) -> tuple[Lanes, int]:
    """A panel's labels, and a bit for each one that is in doubt."""
    dims = panels.shape[1]
    best = second = splat(np.inf)
    label = square = splat(0)
    for j in range(0, len(norms), _GROUP):
        a, b, c, d = splat(norms[j]), splat(norms[j + 1]), splat(norms[j + 2]), splat(norms[j + 3])
        for column in range(dims):
            x = load(panels, (panel * dims + column) * LANES)
            prefetch(panels, ((panel + 1) * dims + column) * LANES + j // _GROUP * LINE % LANES)
            a = multiply_add(x, splat(weights[j, column]), a)
            b = multiply_add(x, splat(weights[j + 1, column]), b)
            c = multiply_add(x, splat(weights[j + 2, column]), c)
            d = multiply_add(x, splat(weights[j + 3, column]), d)
        best, second, label = _enter(a, j, best, second, label)
        best, second, label = _enter(b, j + 1, best, second, label)
        best, second, label = _enter(c, j + 2, best, second, label)
        best, second, label = _enter(d, j + 3, best, second, label)
    for column in range(dims):
        x = load(panels, (panel * dims + column) * LANES)
        square = multiply_add(x, x, square)
    # The winner is sure if the runner-up trails by more than both scores can be off.
    error = splat(11 * (dims + 8) * _UNIT)
    margin = multiply_add(multiply_add(square, splat(2), best), error, splat(_TINY))
    return label, less(second, multiply_add(margin, splat(1), best))


@compiled()
def _exact_labels(tiles: Floats, rows: Ints, centroids: Floats) -> Labels:
    tile, labels = np.empty((tiles.shape[1], len(rows))), np.empty(len(rows), np.int16)
    for column in range(len(tile)):
        gather(tiles, rows, column, tile[column])
    tile_nearest(tile, centroids, labels, np.empty(len(rows)), np.empty(len(rows)))
    return labels


@compiled()
def _sift(
    tiles: Floats,
    panels: Singles,
    centroids: Floats,
    weights: Singles,
    norms: Singles,
    ticket: Ints,
    labels: Labels,
    grids: Floats,
    sizes: Ints,
    sums: Floats,
) -> int:
    """Relabel the stretches of panels that this thread claims, and count the switches."""
    stretch = 1 + _STRETCH // (LANES * centroids.size)
    ranked, fresh = np.empty(LANES, np.float32), np.empty(TILE, np.int16)
    moving, doubtful = np.empty(TILE, np.int64), np.empty(TILE, np.int64)
    changed = moves = doubts = panel = 0
    while True:
        if panel % stretch == 0:
            panel = claim(ticket) * stretch
        done = panel >= len(panels)
        if not done:
            start = panel * LANES
            label, unsure = _rank(panels, panel, weights, norms)
            store(ranked, 0, label)
            if start + LANES <= len(labels):
                old = load(labels, start)
                visits = unsure | less(label, old) | less(old, label)
            else:
                visits = (1 << (len(labels) - start)) - 1
            # The float64 coordinates of these points will be wanted soon: ask for each cache line once.
            lines, cell = visits, start // TILE * tiles[0].size + start % TILE
            while lines:
                lane = trailing_zeros(lines) & -8
                lines &= ~(255 << lane)
                for column in range(tiles.shape[1]):
                    prefetch(tiles, cell + column * TILE + lane)
            while visits:
                lane = trailing_zeros(visits)
                visits &= visits - 1
                moving[moves] = doubtful[doubts] = start + lane
                fresh[moves] = ranked[lane]
                doubts += unsure >> lane & 1
                moves += ~unsure >> lane & 1
            panel += 1
            done = panel == len(panels)
        if moves > (0 if done else TILE - LANES):
            changed += switch(tiles, moving[:moves], fresh, labels, grids, sizes, sums)
            moves = 0
        if doubts > (0 if done else TILE - LANES):
            rows = doubtful[:doubts]
            changed += switch(tiles, rows, _exact_labels(tiles, rows, centroids), labels, grids, sizes, sums)
            doubts = 0
        if done:
            return changed


class Screen:
    """A float32 copy of the points, centred and scaled, in panels of LANES rows."""

    def __init__(self, totals: Totals) -> None:
        self._totals = totals
        points, k = totals.points, len(totals.sizes)
        # The error grows with the distance from the origin, which outliers must therefore not drag away.
        sample = np.sort(points.rows(np.arange(_SAMPLE) * points.count // _SAMPLE), axis=0)
        self._origin = sample[_SAMPLE // 2].copy()
        self._scale = 1 / max(float((points.high - points.low).max()), SMALLEST_SPREAD)
        self._panels = aligned((-(-points.count // LANES), points.dims, LANES), np.float32)
        over_blocks(
            lambda first, stop: _convert(points.tiles, self._origin, self._scale, self._panels, first, stop),
            len(self._panels),
            4 * points.tiles.size,
        )
        # The centroids that fill up the last group never win.
        self._norms = np.full(k + -k % _GROUP, np.inf, np.float32)
        self._weights = np.zeros((len(self._norms), points.dims), np.float32)

    def relabel(self, centroids: Floats) -> int:
        """Bring the totals to the labels of these centroids, and say how many changed."""
        totals, ticket = self._totals, np.zeros(1, np.int64)
        _prepare(centroids, self._origin, self._scale, self._weights, self._norms)

        def sift() -> tuple[int, Ints, Floats]:
            sizes, sums = totals.ledger()
            changed = _sift(
                totals.points.tiles,
                self._panels,
                centroids,
                self._weights,
                self._norms,
                ticket,
                totals.labels,
                totals.grids,
                sizes,
                sums,
            )
            return changed, sizes, sums

        shares = together(sift, totals.points.count * (centroids.size + 6 * len(centroids)) / 8)
        for _, sizes, sums in shares:
            totals.enter(sizes, sums)
        return sum(share[0] for share in shares)

    @property
    def nbytes(self) -> int:
        return self._panels.nbytes + self._weights.nbytes
