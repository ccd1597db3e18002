"""Choosing k: the best fit for each k of a range, and a suggestion."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from descent_lab.data.table import Table
from descent_lab.errors import BadInput, OutOfTurn
from descent_lab.model import Input, Progress
from descent_lab.notes import Note
from descent_lab.runs import solving
from descent_lab.runs.optima import end_of, has_collapsed, part_of, restarted, searched_start
from descent_lab.runs.service import RunService
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.steps import Step
from descent_lab.solvers.kernels.distances import nearest
from descent_lab.solvers.protocol import Status
from descent_lab.solvers.silhouette import EXACT_ROWS, Silhouette, silhouette
from descent_lab.store.database import new_id

# A common rule of thumb: up to the first silhouette there is no real structure, and past the second there is.
_WEAK, _CLEAR = 0.25, 0.5
# The search's share of the time for one k.
_SEARCHING = 0.6


@dataclass(frozen=True, slots=True)
class Fit:
    k: int
    J: float | None
    bic: float | None
    sound: bool
    silhouette: Silhouette
    # The unstarted step, and the start that leads from it to this fit.
    origin: Step
    start: Input | None
    # Whether the start came from the fit for k − 1, and not from the search.
    grown: bool


def fits(snapshot: RunSnapshot, ks: range, effort: str, progress: Progress) -> list[Fit]:
    """Stores nothing."""
    try:
        restarted(snapshot, ks[-1])
    except BadInput as refusal:
        if not (distinct := refusal.fields.get("distinct")):
            raise
        raise BadInput(
            f"The data has {distinct} distinct point{'' if distinct == 1 else 's'}, too few for "
            f"k_max = {ks[-1]}; lower k_max to {distinct}.",
            distinct=distinct,
        ) from None
    found: list[Fit] = []
    smaller: RunSnapshot | None = None
    for index, k in enumerate(ks):
        share = part_of(progress, index / len(ks), (index + 1) / len(ks), f"Fitting k = {k}")
        fit, end = _fit(restarted(snapshot, k), smaller, effort, share)
        found.append(fit)
        smaller = end if _is_comparable(end) else None
    return found


def _fit(
    fresh: RunSnapshot, smaller: RunSnapshot | None, effort: str, progress: Progress
) -> tuple[Fit, RunSnapshot]:
    start = searched = searched_start(fresh, effort, part_of(progress, 0, _SEARCHING, ""))
    end = end_of(fresh, start, progress)
    if smaller and _cost(end) > _cost(smaller):
        for rival_start in _grown_starts(smaller):
            rival = end_of(fresh, rival_start, progress)
            if _is_comparable(rival) and _cost(rival) < _cost(end):
                start, end = rival_start, rival
    width, report = silhouette_of(end, part_of(progress, _SEARCHING, 1, "")), end.report()
    k, grown = report["settings"]["k"], start is not searched
    return Fit(k, report["J"], report.get("bic"), _is_sound(end), width, fresh.step, start, grown), end


def silhouette_of(snapshot: RunSnapshot, progress: Progress) -> Silhouette:
    with snapshot.cluster_solver() as solver:
        labels = solver.labels(snapshot.step.state)
    if labels is None:
        raise OutOfTurn("The points have no clusters at this step; call assign first.")
    return silhouette(solver.points, labels, solver.settings.k, solver.settings.seed, progress)


def _grown_starts(smaller: RunSnapshot) -> Iterator[Input]:
    """Starts with one more cluster, of which one is no worse than the smaller fit."""
    report, start_type = smaller.report(), smaller.step.setup.method.start_type
    with smaller.cluster_solver() as solver:
        distances = nearest(solver.points, solver.centroids(smaller.step.state).copy())[1]
        point = solver.points.scaling.to_own(solver.points.rows(np.array([distances.argmax()])))
    yield start_type.model_validate({"centroids": np.concatenate([report["centroids"], point]).tolist()})
    if "weights" in report and all(note.code != "covariance-out-of-range" for note in report["notes"]):
        # Two halves of the heaviest component make the very same density.
        heaviest = report["weights"].argmax()
        twice = np.append(np.arange(len(report["weights"])), heaviest)
        body = {name: report[name][twice] for name in ("centroids", "covariances", "weights")}
        body["weights"][twice == heaviest] /= 2
        yield start_type.model_validate({name: values.tolist() for name, values in body.items()})


def _cost(end: RunSnapshot) -> float:
    return np.inf if end.step.state.J is None else end.step.state.J


def _is_comparable(end: RunSnapshot) -> bool:
    """Whether its J means anything."""
    state = end.step.state
    return state.status is not Status.DIVERGED and not has_collapsed(state)


def _is_sound(end: RunSnapshot) -> bool:
    return _is_comparable(end) and all(note.code != "coincident" for note in end.step.state.notes)


def summary(found: list[Fit], extras: list[dict[str, Any]]) -> dict[str, Any]:
    """The answer of a sweep. `extras` has more fields for each result."""
    suggested, reason = _suggestion(found)
    sample = next((fit.silhouette.sample for fit in found if fit.silhouette.sample), None)
    notes = list(found[0].origin.setup.notes)
    if sample:
        message = f"Past {EXACT_ROWS:,} rows, silhouettes are those of a seeded sample of {sample:,} rows."
        notes.append(Note("silhouette-sampled", message))
    return {
        "results": [
            {
                "k": f.k,
                **extra,
                "J": f.J,
                "silhouette": f.silhouette.silhouette,
                "bic": f.bic,
                "sound": f.sound,
            }
            for f, extra in zip(found, extras, strict=True)
        ],
        "suggested_k": suggested,
        "reason": reason,
        "silhouette_sample": sample,
        "notes": notes,
    }


def _suggestion(found: list[Fit]) -> tuple[int | None, str]:
    sound = [fit for fit in found if fit.sound]
    if not sound:
        return (
            None,
            "No fit is sound, as the notes of each run explain; try smaller values of k, or other settings.",
        )
    widths = {fit.k: width for fit in sound if (width := fit.silhouette.silhouette) is not None}
    clearest = max(widths, key=widths.__getitem__, default=None)
    if bics := {fit.k: fit.bic for fit in sound if fit.bic is not None}:
        k = min(bics, key=bics.__getitem__)
        reason = f"k = {k} has the lowest BIC, which weighs the likelihood against the number of parameters."
        if len(sound) < len(found):
            reason += " Fits with collapsed, sliced or coinciding components are left out."
        if clearest and clearest < k and widths[clearest] > _CLEAR:
            reason += (
                f" The clusters stand apart best at k = {clearest}; further components may only refine "
                "their shapes."
            )
    elif clearest is None:
        return None, "A silhouette needs at least 2 clusters, and more points than clusters; try other k."
    else:
        k = clearest
        reason = f"k = {k} has the highest silhouette, {widths[k]:.2f}: " + (
            "its clusters stand apart best."
            if widths[k] > _WEAK
            else "so low that the data may have no distinct clusters."
        )
    if len(found) > 1 and k == found[-1].k:
        reason += " It is the largest k tried, so a larger one may do better."
    return k, reason


def sweep(
    service: RunService, draft: RunSnapshot, inline: Table | None, ks: range, effort: str, progress: Progress
) -> dict[str, Any]:
    """Store a run for each k, all on one dataset. Nothing is stored until all the fits are known."""
    stored: list[str] = []
    try:
        found = fits(draft, ks, effort, progress)
        saving = part_of(progress, 1, 1, "Storing the runs")
        for fit in found:
            saving(None, "")
            run = replace(draft.run, id=new_id())
            one = replace(draft, run=run, step=fit.origin, source=replace(draft.source, run=run.id))
            stored.append(solving.settle(service, one, fit.start, None if stored else inline, saving).run.id)
            service.cache.forget(run.id)
        return summary(found, [{"run": run} for run in stored])
    except BaseException:
        for run_id in stored:
            service.delete(run_id)
        raise
    finally:
        service.cache.forget(draft.run.id)


def survey(snapshot: RunSnapshot, ks: range, effort: str, progress: Progress) -> dict[str, Any]:
    """A sweep over a run's own data, which stores nothing."""
    found = fits(snapshot, ks, effort, progress)
    starts = [fit.start.model_dump(exclude_unset=True) if fit.start and fit.grown else {} for fit in found]
    return summary(found, [{"start": start} for start in starts])
