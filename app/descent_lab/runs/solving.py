"""Long work on a run: converging, escaping, and fitting in one call."""

from functools import partial

from descent_lab.data.table import Table
from descent_lab.limits import MAX_ITERATIONS
from descent_lab.model import Input, Progress
from descent_lab.notes import Note
from descent_lab.runs import actions
from descent_lab.runs.optima import searched_start
from descent_lab.runs.service import RunService
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.solvers.protocol import AnySolver, Phase

# Steps are stored in batches of about this long, so that followers see them and a cancel keeps them.
_BATCH_SECONDS = 0.2

NOTHING_BETTER = Note("no-escape", "No relocation of a centroid that was tried ends at a lower J.")


def converge(
    service: RunService, run: str, iterations: int, progress: Progress, if_revision: int | None = None
) -> RunSnapshot:
    while True:
        batch = partial(actions.descend, iterations=iterations, seconds=_BATCH_SECONDS)
        snapshot, steps = service.extend(run, batch, if_revision)
        iterations -= sum(step.state.phase is Phase.UPDATE for step in steps)
        if snapshot.step.next is None or iterations <= 0:
            return snapshot
        if_revision = None
        progress(None, f"Iteration {snapshot.step.state.iteration:,}")


def settle(
    service: RunService, draft: RunSnapshot, start: Input | None, inline: Table | None, progress: Progress
) -> RunSnapshot:
    """Store a drafted run, descended from a start until it stops. If that fails, nothing stays."""
    steps = [draft.step, *actions.init(draft, start)]
    steps += actions.descend(draft.at(steps[-1]), MAX_ITERATIONS, _BATCH_SECONDS)
    snapshot = service.store(draft.run, steps, inline)
    left = MAX_ITERATIONS - snapshot.step.state.iteration
    try:
        return converge(service, snapshot.run.id, left, progress) if snapshot.step.next else snapshot
    except BaseException:
        service.delete(snapshot.run.id)
        raise


def fit(
    service: RunService,
    method: type[AnySolver],
    settings: Input,
    data: str | Table | None,
    name: str | None,
    effort: str,
    progress: Progress,
) -> RunSnapshot:
    draft = service.draft(method, settings, data, name)
    try:
        actions.need_enough_points(draft.step.setup)
        progress(None, "Starting")
        start = searched_start(draft, effort, progress)
        return settle(service, draft, start, data if isinstance(data, Table) else None, progress)
    except BaseException:
        service.cache.forget(draft.run.id)
        raise
