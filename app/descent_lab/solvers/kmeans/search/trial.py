"""One annealing chain from start to finish, in a frame that no shift or scaling of the data changes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.kmeans.search.annealing import Chain
from descent_lab.solvers.points import Points

# A chain's rows lie within this of 0, which leaves float32 room for their squares on both sides.
_EXTENT = 1e9
# No weight is less than this share of the largest, so that a cluster's running mass never cancels to 0.
_LIGHTEST = 1e-9
_SPACED_ROWS = 101
_MOST_WORK = 4e9
# No point goes to a mean more than twice its cluster's radius away; this is the square of that.
_FULL_REACH = 4.0
# From this k on, a shorter reach saves more than it misses, and two chains from one start soon differ.
MANY_CLUSTERS = 30


@dataclass(frozen=True, slots=True)
class Round:
    chains: int
    # Each chain's share of the budget, and its first temperature.
    share: float
    temperature: float
    # Whether a chain ends with Hartigan's method at full reach, until no point moves.
    polished: bool = True


@dataclass(frozen=True, slots=True)
class Candidate:
    """Where a chain starts or ends."""

    centroids: Floats
    inertia: float = np.inf
    # The passes that Hartigan's method took from its first start: a measure of how hard the data is.
    passes: int = 0


def _reach_factor(rows: Floats) -> float:
    """The more directions the rows spread in, the more seldom a point lies straight towards another mean."""
    offsets = rows - rows.mean(axis=0)
    products = offsets @ offsets.T
    if not (squares := np.square(products).sum()):
        return _FULL_REACH
    directions = products.trace() ** 2 / squares
    return min(_FULL_REACH, round(float(1.2 + 6.5 / directions), 1))


class Trials:
    """Runs chains on points that all have some weight. Threads may share it."""

    def __init__(self, points: Points, k: int) -> None:
        self.points, self._k = points, k
        self._rows = points.rows(np.arange(points.count))
        spaced = self._rows[:: 1 + points.count // _SPACED_ROWS].copy()
        self._origin = np.sort(spaced, axis=0)[len(spaced) // 2]
        self._unit = float((points.high - points.low).max()) / _EXTENT
        self._rows -= self._origin
        self._rows /= self._unit
        self._heaviest = 1.0 if points.weights is None else float(points.weights.max())
        self._weights = (
            1.0 if points.weights is None else np.maximum(points.weights / self._heaviest, _LIGHTEST)
        )
        self._reach = (
            _FULL_REACH if k < MANY_CLUSTERS else _reach_factor((spaced - self._origin) / self._unit)
        )

    def run(
        self,
        start: Candidate,
        plan: Round,
        rng: Generator,
        report: Callable[[float], None],
    ) -> Candidate:
        """Anneal for a share of the budget. `report` is given each part of that share as it is spent."""
        lloyd, budget = Lloyd(self.points, self._k), 1.0

        def started(centroids: Floats, final: bool) -> tuple[Chain, int]:
            settled = lloyd.settle(centroids, 0)
            while not lloyd.totals.sizes.all():
                settled = lloyd.settle(settled.centroids, 1)
            reach = _FULL_REACH if final else self._reach
            chain = Chain(self._rows, self._weights, self._k, reach, lambda work: report(work / budget))
            inertia = settled.inertia / self._heaviest / self._unit / self._unit
            return chain, chain.start(lloyd.totals.labels, inertia, final)

        chain, passes = started(start.centroids, final=False)
        passes = start.passes or passes
        budget = self._budget(passes)
        best = self._placed(chain.anneal(rng, plan.share * budget, plan.temperature))
        del chain
        if plan.polished:
            best = self._placed(started(best, final=True)[0].means)
        return Candidate(best, lloyd.settle(best, 0).inertia, passes)

    def work(self, share: float) -> float:
        """The least that a chain does with this share of the budget."""
        return share * self._budget(0)

    def _placed(self, means: Floats) -> Floats:
        placed: Floats = means * self._unit + self._origin
        return placed

    def _budget(self, passes: int) -> float:
        """The work of a few plain runs of k-means, which take longer where Hartigan's method does."""
        count, dims, k = self.points.count, self.points.dims, self._k
        each_pair = 30 + 2 * dims + passes * (2 + 0.2 * dims)
        # A floor, which is lower for the tiniest tables because they have few optima.
        least = 1.3e5 * (k - 1) + min(1.6e6 + 7e4 * k, 0.045 * k * (count * dims) ** 2)
        return min(least + count * (k + 15) * each_pair / (1 + k / 100), _MOST_WORK)
