"""The J-means move (Hansen and Mladenović, "J-means: a new local search heuristic", 2001), for `escape`.

One centroid jumps onto a data point. Jumps are priced exactly, and the cheapest are tried with Lloyd's
algorithm.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats, Labels, Progress
from descent_lab.notes import Note
from descent_lab.solvers.kernels.compiled import TILE, compiled
from descent_lab.solvers.kernels.distances import nearest, tile_at, tile_distances
from descent_lab.solvers.kernels.parallel import over_blocks
from descent_lab.solvers.kmeans.lloyd import Lloyd, Settled
from descent_lab.solvers.points import Cells, Points

# Work is counted in multiply-adds. Within it: the fewest and the most landing places, and jumps tried.
_WORK = 2e9
_LANDINGS = (32, 256)
_TRIES = (8, 150)
# The best of this many is taken; after them, the first that helps.
_COMPARED = 8
_BLOCKS = 8
_LOWER = 1 - 1e-9
_ITERATIONS = 300


@dataclass(frozen=True, slots=True)
class Jump:
    centroids: Floats
    mover: int
    # The cluster in which it lands.
    host: int
    # The change in inertia after the next assign.
    price: float

    @property
    def note(self) -> Note:
        where = "elsewhere in its own cluster" if self.host == self.mover else f"into cluster {self.host + 1}"
        return Note("escape", f"Centroid {self.mover + 1} jumped {where}, where it is of more use.")


@compiled()
def _price(
    cells: Cells,
    weights: Floats,
    centroids: Floats,
    labels: Labels,
    own: Floats,
    landings: Floats,
    prices: Floats,
    block: int,
) -> None:
    """prices[c, k] is what a centroid at landing c changes; prices[c, j] what then losing centroid j adds."""
    second, scratch, k = np.empty(TILE), np.empty(TILE), len(centroids)
    tiles = -(-len(labels) // TILE)
    for t in range(tiles * block // _BLOCKS, tiles * (block + 1) // _BLOCKS):
        tile = tile_at(cells, t)
        label, first = labels[t * TILE : (t + 1) * TILE], own[t * TILE : (t + 1) * TILE]
        for i in range(TILE):
            second[i] = np.inf
        for cluster in range(k):
            tile_distances(tile, centroids[cluster], scratch)
            for i in range(len(label)):
                second[i] = scratch[i] if (label[i] != cluster) & (scratch[i] < second[i]) else second[i]
        for landing in range(len(landings)):
            tile_distances(tile, landings[landing], scratch)
            change = 0.0
            for i in range(len(label)):
                kept = min(first[i], scratch[i])
                weight = weights[t, i] if len(weights) else 1.0
                change += (kept - first[i]) * weight
                prices[landing, np.uint16(label[i])] += (min(second[i], scratch[i]) - kept) * weight
            prices[landing, k] += change


def _jumps(points: Points, centroids: Floats, rng: Generator) -> Iterator[Jump]:
    """Cheapest first, but each mover and host are paired once before any pair comes again."""
    k, (labels, own) = len(centroids), nearest(points, centroids)
    costs = points.weighted(own)
    if k == 1 or not costs.any():
        return
    draws = int(np.clip(_WORK / 4 / (points.count * (points.dims + 8)), *_LANDINGS))
    rows = np.union1d(rng.choice(points.count, draws, p=costs / costs.sum()), costs.argmax())
    landings, parts = points.rows(rows), np.zeros((_BLOCKS, len(rows), k + 1))

    def task(first: int, stop: int) -> None:
        for block in range(first, stop):
            _price(points.cells, points.weight_tiles, centroids, labels, own, landings, parts[block], block)

    over_blocks(task, _BLOCKS, points.cells.size * (k + len(rows)))
    total = parts.sum(axis=0)
    prices = (total[:, :k] + total[:, k:]).reshape(-1)
    order = np.argsort(prices, kind="stable")
    places, movers = np.divmod(order, k)
    hosts = labels[rows[places]]
    # A jump within its own cluster looks cheap, but mostly slides back.
    late = np.ones(len(order), np.bool_)
    late[np.unique(movers * k + hosts, return_index=True)[1]] = False
    late |= (movers == hosts) & (prices[order] >= 0)
    for index in np.argsort(late, kind="stable"):
        moved = centroids.copy()
        moved[movers[index]] = landings[places[index]]
        yield Jump(moved, int(movers[index]), int(hosts[index]), float(prices[order[index]]))


def _settled(lloyd: Lloyd, centroids: Floats, progress: Progress, done: float | None) -> Settled:
    return lloyd.settle(centroids, _ITERATIONS, lambda *_: progress(done, "Trying new places for a centroid"))


def escape_jump(lloyd: Lloyd, centroids: Floats, rng: Generator, progress: Progress) -> Jump | None:
    """A jump after which assign and update settle lower than they do from these centroids."""
    points, best = lloyd.points, None
    tries = int(np.clip(_WORK / (points.count * len(centroids) * (points.dims + 4)), *_TRIES))
    lowest = _settled(lloyd, centroids, progress, 0).inertia
    for tried, jump in enumerate(_jumps(points, centroids, rng)):
        if tried == tries or (best and tried >= _COMPARED):
            break
        inertia = _settled(lloyd, jump.centroids, progress, tried / tries).inertia
        if inertia < lowest * _LOWER:
            best, lowest = jump, inertia
    return best
