"""Share links: frozen runs that hold only what the picture needs."""

import secrets
from dataclasses import replace

import orjson

from descent_lab.errors import NotFound
from descent_lab.limits import MAX_ITERATIONS
from descent_lab.model import Input
from descent_lab.runs import actions
from descent_lab.runs.service import RunService, need_revision
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.steps import Step
from descent_lab.solvers import driver
from descent_lab.solvers.protocol import Phase
from descent_lab.store.database import new_id
from descent_lab.store.runs import Moved, Run

# A longer history loses its oldest steps.
_MOST_NUMBERS = 4_000_000
_MOST_STEPS = 20_000


def share(
    service: RunService, original: str, step: int | None, plotted: list[str], if_revision: int | None
) -> tuple[RunSnapshot, list[str]]:
    """Returns the snapshot and its columns.

    Centroids and standardisation can give away erased rows and other columns. So the history is only that
    of a start made on the data as it is now.
    """
    snapshot = service.snapshot(original, step)
    need_revision(snapshot.run, if_revision)
    setup = snapshot.step.setup
    needed = [*setup.layout.sources, *filter(None, [setup.layout.weight]), *plotted]
    table = snapshot.table.select(needed) if snapshot.clusters else None
    run = Run(new_id(), None if table is None else new_id(), snapshot.run.name, revoke_key=new_id())
    first = _first_clean_step(service, snapshot)
    if first is None:
        steps = _begun_anew(snapshot, service.draft(setup.method, _pinned(snapshot.step), table))
    else:
        steps = _history(service, snapshot, first)
    return service.store(run, steps, table), [] if table is None else table.names


def _first_clean_step(service: RunService, snapshot: RunSnapshot) -> int | None:
    """None if the run has not started again since its data last changed."""
    run, first = snapshot.run.id, None
    for entry in map(orjson.loads, reversed(service.history(run, snapshot.step.number))):
        number, phase = entry["step"], entry["phase"]
        if phase == Phase.INIT:
            first = number
        elif phase == Phase.POINTS or (
            phase == Phase.SETTINGS
            and service.snapshot(run, number - 1).step.setup.layout != snapshot.step.setup.layout
        ):
            return first
    return 0


def _history(service: RunService, snapshot: RunSnapshot, first: int) -> list[Step]:
    last = snapshot.step.number
    most = min(_MOST_STEPS, _MOST_NUMBERS // snapshot.step.numbers)
    earlier = service.snapshots(snapshot.run.id, max(first, last - most), last)
    if not earlier or earlier[0].run.revision != snapshot.run.revision:
        raise Moved
    steps = [each.step for each in earlier]
    setups = {id(s.setup): replace(s.setup, settings=_pinned(s), edits=None) for s in steps}
    return [Step(n, setups[id(s.setup)], s.state, s.request if n else None) for n, s in enumerate(steps)]


def _begun_anew(snapshot: RunSnapshot, draft: RunSnapshot) -> list[Step]:
    """From the centroids on show, and as far on as they were: assigned, or converged."""
    shown = snapshot.step.state
    if shown.params is None:
        return [draft.step]
    with snapshot.solver() as earlier, draft.solver() as solver:
        move = solver.resume(earlier, shown)
    if move is None:
        return [draft.step]
    start = draft.at(replace(draft.step, state=driver.placed(move, Phase.INIT, 0)))
    if snapshot.step.next is None:
        return [start.step, *actions.descend(start, MAX_ITERATIONS, seconds=5)]
    return [start.step, *(() if shown.J is None else actions.half_step(start))]


def _pinned(step: Step) -> Input:
    """Its settings with the columns named, since the shared table may have other default ones."""
    columns = list(step.setup.columns)
    if recipe := step.setup.layout.recipe:
        clustered = recipe.model_copy(update={"columns": recipe.clustered})
        return step.setup.settings.model_copy(update={"recipe": clustered})
    return step.setup.settings.model_copy(update={"columns": columns} if columns else {})


def revoke(service: RunService, run: str, key: str) -> None:
    wanted = service.find(run).revoke_key
    if wanted is None or not secrets.compare_digest(wanted.encode(), key.encode()):
        raise NotFound("No share has this id and key; use the key that came with the link.")
    service.delete(run, frozen_too=True)
