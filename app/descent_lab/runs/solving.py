"""Long work on a run: converging, escaping, and fitting in one call."""

from functools import partial

from descent_lab.data.table import Table
from descent_lab.limits import MAX_ITERATIONS
from descent_lab.model import Input, Progress
from descent_lab.notes import Note
from descent_lab.runs import actions
from descent_lab.runs.lab import Lab
from descent_lab.runs.optima import searched_start
from descent_lab.runs.view import View
from descent_lab.solvers.protocol import AnySolver, Phase

# Steps are stored in batches of about this long, so that followers see them and a cancel keeps them.
_BATCH_SECONDS = 0.2

NOTHING_BETTER = Note("no-escape", "No relocation of a centroid that was tried ends at a lower J.")


def converge(lab: Lab, run: str, iterations: int, progress: Progress, if_revision: int | None = None) -> View:
    while True:
        batch = partial(actions.descend, iterations=iterations, seconds=_BATCH_SECONDS)
        view, steps = lab.extend(run, batch, if_revision)
        iterations -= sum(step.state.phase is Phase.UPDATE for step in steps)
        if view.step.next is None or iterations <= 0:
            return view
        if_revision = None
        progress(None, f"Iteration {view.step.state.iteration:,}")


def settle(lab: Lab, draft: View, start: Input | None, inline: Table | None, progress: Progress) -> View:
    """Store a drafted run, descended from a start until it stops. If that fails, nothing stays."""
    steps = [draft.step, *actions.init(draft, start)]
    steps += actions.descend(draft.at(steps[-1]), MAX_ITERATIONS, _BATCH_SECONDS)
    view = lab.store(draft.run, steps, inline)
    left = MAX_ITERATIONS - view.step.state.iteration
    try:
        return converge(lab, view.run.id, left, progress) if view.step.next else view
    except BaseException:
        lab.delete(view.run.id)
        raise


def fit(
    lab: Lab,
    method: type[AnySolver],
    settings: Input,
    data: str | Table | None,
    name: str | None,
    effort: str,
    progress: Progress,
) -> View:
    draft = lab.draft(method, settings, data, name)
    try:
        actions.need_enough_points(draft.step.setup)
        progress(None, "Starting")
        start = searched_start(draft, effort, progress)
        return settle(lab, draft, start, data if isinstance(data, Table) else None, progress)
    except BaseException:
        lab.workbench.forget(draft.run.id)
        raise
