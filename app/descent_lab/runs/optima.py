"""Descending from a chosen start without recording it, and solving a run in place."""

from dataclasses import replace
from typing import Any

from descent_lab.limits import MAX_ITERATIONS
from descent_lab.model import Input, Progress
from descent_lab.runs import actions
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.steps import Step, unstarted
from descent_lab.solvers import driver
from descent_lab.solvers.clustering import DEGENERATE
from descent_lab.solvers.protocol import Phase, State

# Roughly the passes over the data that a fit takes.
EFFORT_PASSES = {"single": 100, "default": 2_000, "thorough": 20_000}


def restarted(snapshot: RunSnapshot, k: int | None = None) -> RunSnapshot:
    """The run's data and settings as an init would see them, perhaps with another k. Nothing is stored."""
    snapshot.need_rows()
    old = snapshot.step.setup
    settings = old.settings if k is None else old.settings.model_copy(update={"k": k})
    setup = snapshot.cache.set_up(snapshot.source, old.method, settings, old.edits, keep=None)
    actions.need_enough_points(setup)
    return snapshot.at(Step(0, setup, unstarted(Phase.NEW)))


def searched_start(snapshot: RunSnapshot, effort: str, progress: Progress) -> Input | None:
    if effort == "single":
        return None
    with snapshot.cluster_solver(started=False) as solver:
        start: Input | None = solver.search(effort == "thorough", progress)
        return start


def end_of(snapshot: RunSnapshot, start: Input | None, progress: Progress) -> RunSnapshot:
    """Where a restarted run stops from this start."""
    with snapshot.solver() as solver:
        last: State[Any] = driver.begin(solver, start)
        for state in driver.iterate(solver, last, MAX_ITERATIONS):
            progress(None, f"Iteration {state.iteration:,}")
            last = state
    return snapshot.at(replace(snapshot.step, state=last))


def has_collapsed(state: State[Any]) -> bool:
    return any(note.code in DEGENERATE for note in state.notes)


def part_of(progress: Progress, first: float, last: float, doing: str) -> Progress:
    """Reports for the stretch of a job from one share of it to another. They never go back."""
    reached = 0.0

    def report(done: float | None, _: str) -> None:
        nonlocal reached
        reached = max(reached, done or 0)
        progress(first + (last - first) * reached, doing)

    return report


def solve(
    snapshot: RunSnapshot, k: int | None, effort: str, start: dict[str, Any], progress: Progress
) -> list[Step]:
    """A change of k if one is due, and an init: from the body `start`, or if that is empty from a search."""
    fresh = restarted(snapshot, k)
    setup = fresh.step.setup
    chosen = (
        setup.method.start_type.model_validate(start) if start else searched_start(fresh, effort, progress)
    )
    steps = (
        [] if setup.settings == snapshot.step.setup.settings else actions.change_settings(snapshot, {"k": k})
    )
    return steps + actions.init(snapshot.at(steps[-1]) if steps else snapshot, chosen)
