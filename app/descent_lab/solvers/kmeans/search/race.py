"""The search behind `fit`: walks from several starts, of which the better ones walk on.

The number of walks is fixed and each has its own random numbers, so the number of threads changes nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats, Ints, Labels, Progress
from descent_lab.solvers.kernels.parallel import over_blocks
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.kmeans.search.course import MANY_CLUSTERS, Course, Entry
from descent_lab.solvers.kmeans.search.jumps import take_sure_jumps
from descent_lab.solvers.points import Points


@dataclass(frozen=True, slots=True)
class _Round:
    walks: int
    # Each walk's share of the budget, and its first temperature.
    share: float
    heat: float


_DEFAULT = (_Round(2, 0.65, 0.07), _Round(2, 0.35, 0.03))
_THOROUGH = (_Round(8, 1.5, 0.1), _Round(4, 3, 0.07), _Round(2, 4, 0.03))

# All rounds but the last see a sample of this many rows, and of at least so many for each cluster.
_EARLY_ROWS, _EARLY_ROWS_EACH = 40_000, 400
# The last round sees at least this many rows or cells, and the rows that it wants for each cluster.
_LATE_ROWS, _LATE_CELLS, _LATE_ROWS_EACH = 60_000, 1_000_000, 4_000
# But no walk holds more than this, except to have so many rows for each cluster.
_MOST_ROWS, _MOST_CELLS, _FEWEST_ROWS_EACH = 500_000, 8_000_000, 20
_SAME = 1 + 1e-9


def best_centroids(points: Points, k: int, seed: int, thorough: bool, progress: Progress) -> Floats:
    """The best found on a budget of work, numbered as their clusters first appear in the rows."""
    if k == 1:
        return Lloyd(points, 1).update(np.zeros((1, points.dims)))[0]
    rng = np.random.default_rng(seed)
    best, saw_all = _race(points, k, _THOROUGH if thorough else _DEFAULT, rng, progress)
    return _numbered(points, best if saw_all else take_sure_jumps(points, best, rng, progress))


def _race(
    points: Points, k: int, rounds: tuple[_Round, ...], rng: Generator, progress: Progress
) -> tuple[Floats, bool]:
    """The winner's centroids, and whether it walked on all the rows."""
    wanted = max(_LATE_ROWS, _LATE_CELLS // points.dims, _LATE_ROWS_EACH * k)
    late = max(min(wanted, _MOST_ROWS, _MOST_CELLS // points.dims), _FEWEST_ROWS_EACH * k)
    early = max(_EARLY_ROWS, _EARLY_ROWS_EACH * k)
    whole = Course(points, k, late, rng)
    sample = Course(points, k, early, rng) if 2 * early < whole.points.count else whole
    planned, done = sum(each.walks * each.share for each in rounds), 0.0

    def report(share: float) -> None:
        nonlocal done
        done += share
        progress(min(1, done / planned), "Moving centroids to better places")

    leaders = []
    for _ in range(rounds[0].walks // (1 if k < MANY_CLUSTERS else 2)):
        progress(0, "Choosing starts")
        leaders.append(sample.seeded(rng))
    for each in rounds:
        course = whole if each is rounds[-1] else sample
        ends = _run_round(course, each, leaders, rng, report)
        leaders = ends[: max(1, each.walks // 4)]
        if course is whole and ends[-1].inertia <= ends[0].inertia * _SAME:
            break
    return leaders[0].centroids, whole.points is points


def _run_round(
    course: Course, plan: _Round, starts: list[Entry], rng: Generator, report: Callable[[float], None]
) -> list[Entry]:
    """The best end comes first. A tie goes to the earlier walk, and not to rounding."""
    rngs, ends = rng.spawn(plan.walks), [starts[index % len(starts)] for index in range(plan.walks)]

    def task(first: int, stop: int) -> None:
        for index in range(first, stop):
            ends[index] = course.run(ends[index], plan.share, plan.heat, rngs[index], report)

    over_blocks(task, plan.walks, np.inf)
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
