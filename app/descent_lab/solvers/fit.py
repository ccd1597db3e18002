"""Fitting in one call: search for a start, and iterate from it until the method stops."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from descent_lab.limits import MAX_ITERATIONS
from descent_lab.model import Input, Progress, part_of
from descent_lab.solvers import driver
from descent_lab.solvers.clustering import DEGENERATE, AnyClusterSolver
from descent_lab.solvers.clustering import Effort as Effort
from descent_lab.solvers.protocol import AnySolver, State, Status

# Roughly the passes over the data that a fit takes.
EFFORT_PASSES = {"single": 100, "default": 2_000, "thorough": 20_000}
_MOST_PATH_NUMBERS = 16_000_000
# A difference in J this small is rounding, and the search keeps its numbering of the clusters.
_TIE = 1e-13


@dataclass(frozen=True, slots=True)
class Fit:
    # None is the method's default start.
    start: Input | None
    # The states from the start on: all of them, unless they are too many to hold.
    path: list[State[Any]]
    end: State[Any]
    # Whether it is the best of a search.
    by_search: bool = False

    @property
    def J(self) -> float:
        return np.inf if self.end.J is None else self.end.J

    @property
    def collapsed(self) -> bool:
        return any(note.code in DEGENERATE for note in self.end.notes)

    @property
    def comparable(self) -> bool:
        """Whether its J says how good it is."""
        return self.end.status is not Status.DIVERGED and not self.collapsed


def fit_from(
    solver: AnySolver, start: Input | None, progress: Progress, iterations: int = MAX_ITERATIONS
) -> Fit:
    path = [end := driver.begin(solver, start, progress)]
    room = _MOST_PATH_NUMBERS // (2 * end.numbers)
    for end in driver.iterate(solver, path[0], iterations):
        progress(None, f"Iteration {end.iteration:,}")
        if len(path) < room:
            path.append(end)
    return Fit(start, path, end)


def best_fit(solver: AnyClusterSolver, effort: Effort, progress: Progress) -> Fit:
    """Each effort also makes the fits of the efforts below it, so it never ends above them."""
    if effort != "single" and (quicker := solver.condensed()):
        centroids = solver.points.scaling.to_own(quicker.centroids(best_fit(quicker, effort, progress).end))
        return replace(fit_from(solver, solver.start_at(centroids), progress), by_search=True)
    efforts = list(EFFORT_PASSES)[: list(EFFORT_PASSES).index(effort) + 1 if solver.settings.k > 1 else 1]
    best, done, total = None, 0, sum(EFFORT_PASSES[each] for each in efforts)
    for each in efforts:
        report = part_of(progress, done / total, (done := done + EFFORT_PASSES[each]) / total)
        fit = fit_from(
            solver, None if each == "single" else solver.search(each == "thorough", report), report
        )
        if best is None or (not fit.comparable, fit.J - _TIE * abs(fit.J)) <= (not best.comparable, best.J):
            best = fit
    assert best is not None
    return replace(best, by_search=effort != "single")
