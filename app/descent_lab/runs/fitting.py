"""Fits, sweeps and segments of a run's data. Nothing is stored here."""

from dataclasses import replace
from typing import Any

from descent_lab.errors import BadInput
from descent_lab.model import Progress, part_of
from descent_lab.runs import actions
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.steps import Step
from descent_lab.segments import segmenting
from descent_lab.solvers.fit import Effort, Fit, best_fit
from descent_lab.solvers.sweep import Sweep, sweep
from descent_lab.wording import counted


def fitted(new: RunSnapshot, effort: Effort, progress: Progress) -> tuple[RunSnapshot, Fit]:
    """A run with no start again, now with any settings that it left to the search, and its best fit."""
    with actions.restarted(new).cluster_solver(started=False) as solver:
        best = solver.resolved(effort, part_of(progress, 0, 0))
        found, setup = best_fit(best, effort, progress), replace(new.step.setup, settings=best.settings)
    return new.at(replace(new.step, setup=setup)), found


def solve(
    snapshot: RunSnapshot,
    k: int | None,
    effort: Effort,
    start: dict[str, Any],
    searched: bool,
    progress: Progress,
) -> list[Step]:
    """A change of k if one is due, and a new start: the body `start`, or if that is empty the best found."""
    steps = [] if k in (None, snapshot.k) else actions.change_settings(snapshot, {"k": k})
    fresh = actions.restarted(snapshot.at(steps[0]) if steps else snapshot)
    if start:
        (begun,) = actions.init(fresh, fresh.step.setup.method.start_type.model_validate(start), progress)
        return [*steps, replace(begun, start="search") if searched else begun]
    (best, found), given = fitted(fresh, effort, progress), fresh.step.setup.settings
    if changes := {name: value for name, value in best.step.setup.settings if value != getattr(given, name)}:
        steps += actions.change_settings(fresh, changes)
        fresh = actions.restarted(fresh.at(steps[-1]))
    return steps + actions.recorded(fresh.step, found.start, found.path, found.by_search)


def survey(snapshot: RunSnapshot, ks: range, effort: Effort, progress: Progress, or_fewer: bool) -> Sweep:
    """A sweep over a run's data, which stores nothing. With `or_fewer`, it stops where the points do."""
    snapshot.need_clusters()
    try:
        fresh = actions.restarted(snapshot, snapshot.step.setup.settings.model_copy(update={"k": ks[-1]}))
    except BadInput as refusal:
        distinct = refusal.fields.get("distinct")
        if not (distinct and isinstance(distinct, int)):
            raise
        if or_fewer and distinct in ks:
            return survey(snapshot, range(ks[0], distinct + 1), effort, progress, False)
        raise BadInput(
            f"The data has {counted(distinct, 'distinct point')}, too few for "
            f"k_max = {ks[-1]}; lower k_max to {distinct}.",
            distinct=distinct,
        ) from None
    with fresh.cluster_solver(started=False) as solver:
        found = sweep(solver, ks, effort, progress)
    return replace(found, notes=fresh.step.setup.notes + found.notes)


def segmented(
    new: RunSnapshot, k_max: int | None, effort: Effort, progress: Progress
) -> tuple[RunSnapshot, Fit]:
    """A new run with prepared columns again, now with its k chosen up to `k_max` unless that is None."""
    with new.cluster_solver(started=False) as solver:
        best, found, choice = segmenting.fitted(solver, k_max, effort, progress)
    setup = replace(new.step.setup, settings=best.settings, distinct=best.settings.k, choice=choice)
    return new.at(replace(new.step, setup=setup)), found
