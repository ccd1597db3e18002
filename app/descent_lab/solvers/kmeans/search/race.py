"""The search behind `fit`: a race of annealing chains from several starts, by successive halving.

After each round, the best quarter of the chains start the next. The number of chains is fixed and each has
its own random numbers, so the number of threads changes nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats, Ints, Labels, Progress
from descent_lab.solvers.kernels.parallel import over_blocks
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.kmeans.search.summary import Sampler
from descent_lab.solvers.kmeans.search.trial import MANY_CLUSTERS, Candidate, Trials
from descent_lab.solvers.kmeans.seeding import CHOOSING, plus_plus
from descent_lab.solvers.points import Points


@dataclass(frozen=True, slots=True)
class _Round:
    chains: int
    # Each chain's share of the budget, and its first temperature.
    share: float
    temperature: float


_DEFAULT = (_Round(2, 0.65, 0.07), _Round(2, 0.35, 0.03))
_THOROUGH = (_Round(8, 1.5, 0.1), _Round(4, 3, 0.07), _Round(2, 4, 0.03))

# All rounds but the last see a sample of this many rows, and of at least so many for each cluster.
_EARLY_ROWS, _EARLY_ROWS_EACH = 40_000, 400
# The last round sees at least this many rows or cells, and the rows that it wants for each cluster.
_LATE_ROWS, _LATE_CELLS, _LATE_ROWS_EACH = 60_000, 1_000_000, 4_000
# But no chain holds more than this, except to have so many rows for each cluster.
_MOST_ROWS, _MOST_CELLS, _FEWEST_ROWS_EACH = 500_000, 8_000_000, 20
_SAME = 1 + 1e-9


def best_centroids(
    points: Points, k: int, seed: int, thorough: bool, progress: Progress, seeds: Floats | None = None
) -> Floats:
    """The best found on a budget of work, numbered as their clusters first appear in the rows.

    `seeds` are the k-means++ start of this seed, if the caller has it already.
    """
    if k == 1:
        return Lloyd(points, 1).update(np.zeros((1, points.dims)))[0]

    def seeded(points: Points, rng: Generator) -> Floats:
        return points.rows(plus_plus(points, k, rng, lambda *_: progress(0, CHOOSING)))

    rounds, rng = _THOROUGH if thorough else _DEFAULT, np.random.default_rng([seed, k])
    seeds = seeded(points, np.random.default_rng(seed)) if seeds is None else seeds
    early, late = _trials(points, seeds, rng)
    planned, done = sum(each.chains * each.share for each in rounds), 0.0

    def report(share: float) -> None:
        nonlocal done
        done += share
        progress(min(1, done / planned), "Moving centroids to better places")

    starts = rounds[0].chains // (1 if k < MANY_CLUSTERS else 2)
    leaders = [Candidate(seeds), *(Candidate(seeded(early.points, rng)) for _ in range(1, starts))]
    for each in rounds:
        trials = late if each is rounds[-1] else early
        ends = _run_round(trials, each, leaders, rng, report)
        leaders = ends[: max(1, each.chains // 4)]
        if trials is late and ends[-1].inertia <= ends[0].inertia * _SAME:
            break
    return _numbered(points, leaders[0].centroids)


def _trials(points: Points, seeds: Floats, rng: Generator) -> tuple[Trials, Trials]:
    """For the early rounds, and for the last."""
    k, rows = len(seeds), points.with_weight()
    wanted = max(_LATE_ROWS, _LATE_CELLS // points.dims, _LATE_ROWS_EACH * k)
    late = max(min(wanted, _MOST_ROWS, _MOST_CELLS // points.dims), _FEWEST_ROWS_EACH * k)
    early = max(_EARLY_ROWS, _EARLY_ROWS_EACH * k)
    sampler = Sampler(points, seeds) if len(rows) > min(late, 2 * early) else None
    if sampler and len(rows) > late:
        last = Trials(sampler.sample(late, rng), k)
    else:
        last = Trials(points if len(rows) == points.count else points.take(rows), k)
    return Trials(sampler.sample(early, rng), k) if sampler and 2 * early < last.points.count else last, last


def _run_round(
    trials: Trials, plan: _Round, starts: list[Candidate], rng: Generator, report: Callable[[float], None]
) -> list[Candidate]:
    """The best end comes first. A tie goes to the earlier chain, and not to rounding."""
    rngs, ends = rng.spawn(plan.chains), [starts[index % len(starts)] for index in range(plan.chains)]

    def task(first: int, stop: int) -> None:
        for index in range(first, stop):
            ends[index] = trials.run(ends[index], plan.share, plan.temperature, rngs[index], report)

    over_blocks(task, plan.chains, np.inf)
    tied = min(end.inertia for end in ends) * _SAME
    return sorted(ends, key=lambda end: max(end.inertia, tied))


def _numbered(points: Points, centroids: Floats) -> Floats:
    lloyd = Lloyd(points, len(centroids))
    lloyd.assign(centroids)
    return centroids[np.argsort(first_rows(lloyd.totals.labels, len(centroids)), kind="stable")]


def first_rows(labels: Labels, k: int) -> Ints:
    """The row in which each cluster first appears."""
    rows = np.full(k, len(labels))
    np.minimum.at(rows, labels, np.arange(len(labels)))
    return rows
