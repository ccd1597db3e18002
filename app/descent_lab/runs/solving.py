"""Long work on a run: converging, and recording fits and sweeps."""

from dataclasses import replace
from functools import partial

from descent_lab.data.table import Table
from descent_lab.limits import MAX_ITERATIONS
from descent_lab.model import Progress, part_of
from descent_lab.notes import Note
from descent_lab.runs import actions, fitting
from descent_lab.runs.service import RunService
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.segments import segmenting
from descent_lab.solvers.clustering import ClusterSettings
from descent_lab.solvers.fit import Effort, Fit
from descent_lab.solvers.protocol import AnySolver, Phase
from descent_lab.solvers.sweep import Sweep
from descent_lab.store.database import new_id

# Steps are stored in batches of about this long, so that followers see them and a cancel keeps them.
_BATCH_SECONDS = 0.2

NOTHING_BETTER = Note("no-escape", "No relocation of a centroid that was tried ends at a lower J.")


def converge(
    service: RunService,
    run: str,
    iterations: int,
    progress: Progress,
    if_revision: int | None = None,
    *first: actions.Action,
) -> RunSnapshot:
    """The actions `first` are stored with the first batch."""
    while True:
        batch = partial(actions.iterate, iterations=iterations, seconds=_BATCH_SECONDS, progress=progress)
        snapshot, steps = service.extend(run, actions.chain(*first, batch), if_revision)
        iterations -= sum(step.state.phase is Phase.UPDATE for step in steps)
        if snapshot.step.next is None or iterations <= 0:
            return snapshot
        if_revision, first = None, ()
        progress(None, f"Iteration {snapshot.step.state.iteration:,}")


def store_fit(
    service: RunService, draft: RunSnapshot, found: Fit, inline: Table | None, progress: Progress
) -> RunSnapshot:
    """Store a drafted run with all the steps of a fit. If that fails, nothing stays."""
    snapshot = service.store(
        draft.run,
        [draft.step, *actions.recorded(draft.step, found.start, found.path, found.by_search)],
        inline,
    )
    left = MAX_ITERATIONS - snapshot.step.state.iteration
    try:
        return converge(service, snapshot.run.id, left, progress) if snapshot.step.next else snapshot
    except BaseException:
        service.delete(snapshot.run.id)
        raise


def fit(
    service: RunService, draft: RunSnapshot, inline: Table | None, effort: Effort, progress: Progress
) -> RunSnapshot:
    try:
        fitted, found = fitting.fitted(draft, effort, progress)
        return store_fit(service, fitted, found, inline, progress)
    except BaseException:
        service.cache.forget(draft.run.id)
        raise


def segment(
    service: RunService,
    method: type[AnySolver],
    settings: ClusterSettings,
    data: str | Table,
    name: str | None,
    k_max: int | None,
    effort: Effort,
    progress: Progress,
) -> RunSnapshot:
    """Store a run of the table's segments. k is chosen up to `k_max`, unless that is None."""
    inline = data if isinstance(data, Table) else None
    progress(0, "Preparing the columns")
    settings = segmenting.prepared(service.table(data) if isinstance(data, str) else data, settings)
    progress(0, "Preparing the columns")
    draft = service.draft(method, settings, data, name)
    try:
        return store_fit(service, *fitting.segmented(draft, k_max, effort, progress), inline, progress)
    except BaseException:
        service.cache.forget(draft.run.id)
        raise


def store_sweep(
    service: RunService,
    draft: RunSnapshot,
    inline: Table | None,
    ks: range,
    effort: Effort,
    progress: Progress,
    or_fewer: bool,
) -> tuple[Sweep, list[str]]:
    """Store a run for each k, all on one dataset. Nothing is stored until all the fits are known."""
    stored: list[str] = []
    try:
        found = fitting.survey(draft, ks, effort, progress, or_fewer)
        saving = part_of(progress, 1, 1, "Storing the runs")
        for each in found.candidates:
            saving(None, "")
            run = replace(draft.run, id=new_id())
            one = actions.restarted(
                replace(draft, run=run, source=replace(draft.source, run=run.id)), each.settings
            )
            stored.append(store_fit(service, one, each.fit, None if stored else inline, saving).run.id)
            service.cache.forget(run.id)
        return found, stored
    except BaseException:
        for run_id in stored:
            service.delete(run_id)
        raise
    finally:
        service.cache.forget(draft.run.id)
