"""One walk from start to finish, on all the rows or on a sample of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.kmeans.search.walk import Walk
from descent_lab.solvers.kmeans.seeding import plus_plus
from descent_lab.solvers.points import Points

# A walk's rows lie within this of 0, which leaves float32 room for their squares on both sides.
_EXTENT = 1e9
_SPACED_ROWS = 101
_MOST_WORK = 4e9
# No point goes to a mean more than twice its cluster's radius away; this is the square of that.
_FULL_SIGHT = 4.0
# From this k on, looking less far saves more than it misses, and two walks from one start soon part ways.
MANY_CLUSTERS = 30


@dataclass(frozen=True, slots=True)
class Entry:
    """Where a walk starts or ends."""

    centroids: Floats
    inertia: float = np.inf
    # The sweeps that its first start took to relax: a measure of how hard the data is.
    sweeps: int = 0


def _sight(rows: Floats) -> float:
    """The more directions the rows spread in, the more seldom a point lies straight towards another mean."""
    offsets = rows - rows.mean(axis=0)
    products = offsets @ offsets.T
    if not (squares := np.square(products).sum()):
        return _FULL_SIGHT
    directions = products.trace() ** 2 / squares
    return min(_FULL_SIGHT, round(float(1.2 + 6.5 / directions), 1))


class Course:
    """About `size` rows, k of them distinct, in a frame that no shift or scaling of the data changes."""

    def __init__(self, points: Points, k: int, size: int, rng: Generator) -> None:
        self.points, self._k = points, k
        if size < points.count:
            chosen = np.sort(rng.choice(points.count, size, replace=False))
            self.points = points.take(chosen)
            if self.points.distinct(k) < k:
                self.points = points.take(np.union1d(chosen, plus_plus(points, k, rng)))
        self._rows = self.points.rows(np.arange(self.points.count))
        spaced = self._rows[:: 1 + len(self._rows) // _SPACED_ROWS].copy()
        self._origin, self._unit = (
            np.sort(spaced, axis=0)[len(spaced) // 2],
            float((points.high - points.low).max()) / _EXTENT,
        )
        self._rows -= self._origin
        self._rows /= self._unit
        self._sight = _FULL_SIGHT if k < MANY_CLUSTERS else _sight((spaced - self._origin) / self._unit)

    def seeded(self, rng: Generator) -> Entry:
        return Entry(self.points.rows(plus_plus(self.points, self._k, rng)))

    def run(
        self, start: Entry, share: float, heat: float, rng: Generator, report: Callable[[float], None]
    ) -> Entry:
        """Anneal for a share of the budget. `report` hears of each part of that share as it is spent."""
        lloyd, budget = Lloyd(self.points, self._k), 1.0

        def relaxed(centroids: Floats, final: bool) -> tuple[Walk, int]:
            settled = lloyd.settle(centroids, 0)
            while not lloyd.totals.sizes.all():
                settled = lloyd.settle(settled.centroids, 1)
            sight = _FULL_SIGHT if final else self._sight
            walk = Walk(self._rows, self._k, sight, lambda work: report(work / budget))
            return walk, walk.start(lloyd.totals.labels, settled.inertia / self._unit / self._unit, final)

        walk, sweeps = relaxed(start.centroids, final=False)
        sweeps = start.sweeps or sweeps
        budget = self._budget(sweeps)
        best = self._placed(walk.anneal(rng, share * budget, heat))
        del walk
        best = self._placed(relaxed(best, final=True)[0].means)
        return Entry(best, lloyd.settle(best, 0).inertia, sweeps)

    def _placed(self, means: Floats) -> Floats:
        placed: Floats = means * self._unit + self._origin
        return placed

    def _budget(self, sweeps: int) -> float:
        """The work of a few plain runs of k-means, which take longer where relaxing does."""
        count, dims, k = self.points.count, self.points.dims, self._k
        each_pair = 30 + 2 * dims + sweeps * (2 + 0.2 * dims)
        return min(1.5e6 + 2e5 * k + count * (k + 15) * each_pair / (1 + k / 100), _MOST_WORK)
