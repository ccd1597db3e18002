"""The search behind `fit`: race many starts, then rearrange the winner, on a budget of work."""

import itertools
import math
from collections.abc import Iterable

import numpy as np

from descent_lab.model import Progress
from descent_lab.solvers.mixture import factors as stack
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.em import EM
from descent_lab.solvers.mixture.expectation import Expectation, work_per_point
from descent_lab.solvers.mixture.faults import Fault, faults_of, needs_reviving, stray_rows, stretched
from descent_lab.solvers.mixture.proposals import fresh_starts, rearrangements
from descent_lab.solvers.mixture.squarem import Climb

# Work is counted in multiply-adds. This is what an iteration costs on no points at all.
_OVERHEAD = 1e7
_BUDGET = 4e10
_THOROUGH = 6
# Past this, an iteration of the race sees a sample, of at least so many points for each parameter.
_SAMPLE_WORK = 2e7
_POINTS_PER_PARAMETER = 10
_SAMPLED_STRAYS = 10
_FRESH_STARTS = 24
_REARRANGEMENTS = 8
_FINAL_ADVANCES = 100
# A sliver has under this many times the fewest points possible, and this share of its host's width. It lies
# within so many standard deviations of the host's typical radius.
_FEW, _THIN, _INSIDE = 3, 0.1, 3

# Whether a component is redundant, how many rest on too few points, whether one is a slice, or a sliver.
Flaws = tuple[bool, int, bool, bool]


def best_components(em: EM, thorough: bool, progress: Progress) -> Components:
    if em.settings.k == 1:
        return em.from_partition(em.points.rows(np.zeros(1, np.int64)))
    return _Search(em, _THOROUGH if thorough else 1, progress).run()


class _Search:
    def __init__(self, em: EM, effort: int, progress: Progress) -> None:
        self.whole, self.effort, self.progress = em, effort, progress
        self.rng = np.random.default_rng(em.settings.seed)
        self.em = self._sample()
        # An advance is three iterations, and factoring the covariances costs as much as 500 points.
        self.cost = 3 * (_OVERHEAD + (self.em.points.count + 500) * self._work_per_point)
        # However large the job, it gets a small race.
        self.budget = effort * max(_BUDGET, 40 * self.cost)
        self.spent = 0.0

    def run(self) -> Components:
        entrants = int(min(self.effort * _FRESH_STARTS, self.budget / self.cost / 10))
        best = self._race(itertools.islice(fresh_starts(self.em, self.rng), entrants), "Trying starts")
        failures = 0
        while self.spent < self.budget and failures < self.effort * (1 + self.em.settings.k // 3):
            changes = rearrangements(self.em, best.at.components, self.rng)
            rival = self._race(itertools.islice(changes, _REARRANGEMENTS), "Rearranging the best fit")
            flaws, J = _rank(rival)
            better = (flaws, J + 1e-3 / self.em.points.count) < _rank(best)
            best, failures = (rival, 0) if better else (best, failures + 1)
        return self._polish(best)

    def _race(self, starts: Iterable[Components], doing: str) -> Climb:
        """Successive halving: the better half goes on, for longer. A leader that ends unsound gives way."""
        running: list[Climb] = []
        for start in starts:
            climb = Climb(self.em, self.em.expect(start))
            if all(abs(climb.at.objective - other.at.objective) > 1e-9 for other in running):
                running.append(climb)
            self._spend(doing)
        dropped: list[Climb] = []
        advances = 2
        while len(running) > 1:
            for climb in running:
                self._advance(climb, advances, doing)
            running.sort(key=_rank)
            half = len(running) // 2
            running, dropped, advances = running[:half], running[half:] + dropped, advances + 1
        finished: list[Climb] = []
        for climb in running + dropped:
            self._advance(climb, _FINAL_ADVANCES if self.spent < self.budget else advances, doing)
            finished.append(climb)
            if not any(_rank(climb)[0]) or self.spent > 2 * self.budget:
                break
        return min(finished, key=_rank)

    def _advance(self, climb: Climb, advances: int, doing: str) -> None:
        for _ in range(advances):
            if climb.settled:
                return
            climb.advance()
            self._spend(doing)

    def _spend(self, doing: str) -> None:
        self.spent += self.cost
        self.progress(0.8 * min(1, self.spent / self.budget), doing)

    def _polish(self, best: Climb) -> Components:
        """Leap most of the way on all the points, so that the recorded run has little left to do."""
        if self.em is not self.whole:
            start = self.whole.revived(best.at.components, needs_reviving(faults_of(self.em, best.at)))
            best = Climb(self.whole, self.whole.expect(start))
        for advance in range(_FINAL_ADVANCES):
            if best.settled:
                break
            best.advance()
            self.progress(0.8 + 0.2 * advance / _FINAL_ADVANCES, "Refining the best fit")
        return best.at.components

    @property
    def _work_per_point(self) -> int:
        return work_per_point(self.whole.settings.k, self.whole.points.dims, self.whole.family.width)

    def _sample(self) -> EM:
        settings, points = self.whole.settings, self.whole.points
        enough = _POINTS_PER_PARAMETER * settings.free_parameters(points.dims)
        size = int(max(_SAMPLE_WORK / self._work_per_point, enough) * math.sqrt(self.effort))
        if 2 * size > points.count:
            return self.whole
        # One stray value can wreck a fit that never saw it.
        strays = points.derived(stray_rows)[:_SAMPLED_STRAYS]
        sample = points.take(np.union1d(self.rng.choice(points.count, size, replace=False), strays))
        if sample.distinct(settings.k) < settings.k:
            return self.whole
        return EM(settings.model_copy(update={"variance": self.whole.family.variance}), sample)


def _rank(climb: Climb) -> tuple[Flaws, float]:
    """Sound fits come first, whatever their likelihood. Last come those with fewer than k real components."""
    em, at = climb.em, climb.at
    faults = faults_of(em, at)
    collapsed = faults == Fault.COLLAPSED
    redundant = Fault.COINCIDENT in faults or not at.sizes[collapsed].all()
    unsupported = int(collapsed.sum()) + stretched(em.family, at)
    return (redundant, unsupported, Fault.FLAT_SLICE in faults, _has_sliver(em, at)), at.objective


def _has_sliver(em: EM, at: Expectation) -> bool:
    """Whether a component is a few points that happen to line up inside a far wider one.

    Any cloud holds such chance maxima, and a search that looks hard enough will find them.
    """
    fit, dims = at.components, em.points.dims
    few = np.flatnonzero(at.moments.counts < _FEW * em.family.fewest_points)
    if em.family.fewest_points == 1 or not len(few):
        return False
    whiteners = stack.inverse(fit.factors)
    for index in few:
        distances = np.linalg.norm(stack.apply(whiteners, fit.means[index] - fit.means), axis=1)
        hosts = whiteners[distances < math.sqrt(dims) + _INSIDE]
        if (stack.widths(stack.times(hosts, fit.factors[[index]])) < _THIN).any():
            return True
    return False
