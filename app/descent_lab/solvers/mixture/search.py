"""The search behind `fit`: multi-start EM, then split-and-merge EM (Ueda and others, 2000).

Starts compete by successive halving (Jamieson and Talwalkar, 2016), on a budget of work.
"""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from descent_lab.model import Progress, part_of
from descent_lab.solvers.kernels.distances import nearest
from descent_lab.solvers.kernels.parallel import over_blocks
from descent_lab.solvers.mixture.candidate import SOUND, Candidate, is_large
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.em import EM
from descent_lab.solvers.mixture.expectation import work_per_point
from descent_lab.solvers.mixture.faults import faults_of, needs_reviving, stray_rows
from descent_lab.solvers.mixture.proposals import fresh_starts, split_and_merge
from descent_lab.solvers.mixture.spread import observations, without_weightless


@dataclass(frozen=True, slots=True)
class Budget:
    fresh_starts: int
    # Scales the number of rounds of split-and-merge that may fail in a row.
    patience: int
    # In multiply-adds: for the whole search, and for one pass, past which the search sees a sample.
    work: float
    pass_work: float


QUICK = Budget(fresh_starts=2, patience=0, work=4e9, pass_work=2e6)
DEFAULT = Budget(fresh_starts=24, patience=1, work=4e10, pass_work=1e7)
THOROUGH = Budget(fresh_starts=144, patience=6, work=2.4e11, pass_work=5e7)

_POINTS_PER_PARAMETER, _SMALLEST_SAMPLE = 10, 4_000
_SAMPLED_OUTLIERS = 16
_MOVES = 8
# Passes in the first round of a race, and at most for its winner.
_FIRST_PASSES, _FINAL_PASSES = 6, 600
# A race stops when an iteration gains less than this in J, or less than this in log-likelihood.
_ROUGH_TOLERANCE, _ROUGH_GAIN = 1e-6, 1e-3
# Fits whose log-likelihoods are this close count as the same.
_SAME_FIT = 1e-2


class Search:
    def __init__(self, em: EM, budget: Budget, progress: Progress) -> None:
        self.whole, self.budget, self.progress = em, budget, progress
        self.rng = np.random.default_rng(em.settings.seed)
        self.em = self._sample()
        # However large the job, it gets a small race.
        self.passes = budget.work / min(self.em.pass_work, DEFAULT.work / 120)
        self.spent = 0
        self.size = observations(self.em.points)

    def run(self, known: Iterable[Components] = ()) -> Candidate:
        """The best fit to all the points that fresh starts and these lead to, roughly converged."""
        k = self.em.settings.k
        if k == 1:
            return self._on_all_points(self.whole.family.around(self.whole.family.spread.whole.means))
        entrants = int(min(self.budget.fresh_starts, 1 + self.passes / 30))
        fresh = itertools.islice(fresh_starts(self.em, self.rng, entrants), entrants)
        best, failures = self._race(itertools.chain(known, fresh), None), 0
        while self.spent < self.passes and failures < self.budget.patience * (1 + k // 3):
            rival = self._race(
                itertools.islice(split_and_merge(self.em, best.components, self.rng), _MOVES), best
            )
            best, failures = rival, (failures + 1) * (rival is best)
        if self.em is self.whole:
            return best
        spikes = needs_reviving(faults_of(self.em, self.em.expect(best.components)))
        return self._on_all_points(self.whole.revived(self.whole.family.nearest(best.components), spikes))

    def _race(self, starts: Iterable[Components], holder: Candidate | None) -> Candidate:
        """The better half goes on, for longer. The leader has to end sound, and beat the holder."""
        running = []
        for start in starts:
            running.append(Candidate(self.em, start))
            self.spent += 1
            self._report()
        dropped: list[Candidate] = []
        passes = _FIRST_PASSES
        while len(running) > 1:
            self._advance(running, passes)
            running, losers = _better_half(running)
            dropped, passes = losers + dropped, passes + 3
        best = holder
        for candidate in running + dropped:
            self._advance([candidate], _FINAL_PASSES if self.spent < self.passes else passes)
            J = candidate.objective + _SAME_FIT / self.size
            if best and best.flaws == SOUND and best.objective <= J:
                break
            if best is None or (candidate.flaws, J) < best.rank:
                best = candidate
            if candidate.flaws == SOUND or self.spent > 2 * self.passes:
                break
        assert best is not None
        return best

    def _advance(self, candidates: list[Candidate], passes: int) -> None:
        def advance(first: int, stop: int) -> None:
            # Only the caller's thread reports.
            pulse = (lambda: None) if first else self._report
            for candidate in candidates[first:stop]:
                candidate.advance(passes, rough_tolerance(self.em), pulse)

        before = sum(candidate.passes for candidate in candidates)
        work = 0 if is_large(self.em) else len(candidates) * passes * self.em.pass_work / 4
        over_blocks(advance, len(candidates), work)
        self.spent += sum(candidate.passes for candidate in candidates) - before

    def _report(self) -> None:
        self.progress(min(1, self.spent / self.passes), "Trying starts")

    def _on_all_points(self, start: Components) -> Candidate:
        candidate = Candidate(self.whole, start)
        candidate.advance(_FINAL_PASSES, rough_tolerance(self.whole), self._report)
        return candidate

    def _sample(self) -> EM:
        """The rows that the search sees. It has the outliers, since one can wreck a fit that never saw it."""
        settings, family = self.whole.settings, self.whole.family
        points = without_weightless(self.whole.points)
        enough = max(_POINTS_PER_PARAMETER * settings.free_parameters(points.dims), _SMALLEST_SAMPLE)
        size = int(max(self.budget.pass_work / work_per_point(*family.shape), enough))
        if 2 * size <= points.count and settings.k > 1:
            distances = nearest(points, family.spread.whole.means)[1]
            farthest = distances.argpartition(-_SAMPLED_OUTLIERS)[-_SAMPLED_OUTLIERS:]
            outliers = np.union1d(farthest, points.derived(stray_rows)[:_SAMPLED_OUTLIERS])
            if points.weights is None:
                sample = points.take(np.union1d(self.rng.choice(points.count, size, replace=False), outliers))
            else:
                drawn = self.rng.choice(points.count, size, p=points.weights / points.total_weight)
                rows, copies = np.unique(np.concatenate([drawn, outliers]), return_counts=True)
                sample = points.take(rows, copies.astype(np.float64))
            points = sample if sample.distinct(settings.k) == settings.k else points
        if points is self.whole.points:
            return self.whole
        return EM(settings.model_copy(update={"variance": family.variance}), points)


def best_components(em: EM, budget: Budget, progress: Progress) -> Components:
    best = Search(em, budget, part_of(progress, 0, 0.8, "Trying starts")).run()
    return refine(best, em.tolerance, progress)


def rough_tolerance(em: EM) -> float:
    return max(_ROUGH_TOLERANCE, _ROUGH_GAIN / observations(em.points), em.tolerance)


def refine(candidate: Candidate, tolerance: float, progress: Progress) -> Components:
    """Accelerated EM goes most of the way, so that the recorded run has little left to do."""
    candidate.advance(_FINAL_PASSES, tolerance / 2, lambda: progress(None, "Refining the best fit"))
    return candidate.components


def _better_half(candidates: list[Candidate]) -> tuple[list[Candidate], list[Candidate]]:
    """The winners and the losers, each best first. Copies of one fit count once."""
    winners: list[Candidate] = []
    flawed: list[Candidate] = []
    losers: list[Candidate] = []
    half, last = len(candidates) // 2, -np.inf
    for candidate in sorted(candidates, key=lambda each: each.objective):
        if candidate.objective - last > 1e-9:
            group = losers if len(winners) == half else winners if candidate.looks_sound else flawed
            group.append(candidate)
        last = candidate.objective
    ranked = winners + losers + sorted(flawed, key=lambda each: each.rank)
    return ranked[:half], ranked[half:]
