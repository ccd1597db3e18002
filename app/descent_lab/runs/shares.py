"""Share links: frozen runs that hold the step on show, and only what its picture and its chart need."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from descent_lab.data.table import Table
from descent_lab.errors import NotFound
from descent_lab.runs.codec import removes_rows
from descent_lab.runs.service import RunService, need_revision
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.solver_cache import Source
from descent_lab.runs.steps import Setup, Step
from descent_lab.solvers.protocol import Phase
from descent_lab.store.database import new_id
from descent_lab.store.records import Run
from descent_lab.store.runs import Moved

# A longer history loses its oldest steps.
_MOST_NUMBERS = 4_000_000
_MOST_STEPS = 20_000


@dataclass(frozen=True)
class Excerpt:
    """A frozen run that is not stored. Its steps count from 0, and the last is the one on show."""

    snapshots: list[RunSnapshot]
    table: Table | None


def excerpt(service: RunService, shown: RunSnapshot, plotted: Sequence[str] = ()) -> Excerpt:
    """What others may see of a step: its history since the data changed, and the columns that it uses."""
    layout = shown.step.setup.layout
    columns = [*layout.sources, *filter(None, [layout.weight]), *plotted]
    table = shown.table.select(columns) if shown.has_rows else None
    steps = _since_data_changed(service, shown)
    steps = _renumbered(_without_erased_rows(service, shown, steps))
    last = steps[-1].number
    dataset = None if table is None else new_id()
    run = Run(new_id(), dataset, shown.run.name, revoke_key=new_id(), revision=last, head=last, last=last)
    source = Source(run.id, dataset, lambda: shown.table.select(columns), shown.source.fetch)
    return Excerpt([RunSnapshot(run, step, source, shown.cache) for step in steps], table)


def share(
    service: RunService, original: str, step: int | None, plotted: list[str], if_revision: int | None
) -> tuple[Run, list[str]]:
    """Returns the stored share and its columns."""
    shown = service.snapshot(original, step)
    need_revision(shown.run, if_revision)
    held = excerpt(service, shown, plotted)
    stored = service.store(held.snapshots[0].run, [each.step for each in held.snapshots], held.table)
    return stored.run, [] if held.table is None else held.table.names


def revoke(service: RunService, run: str, key: str) -> None:
    wanted = service.find(run).revoke_key
    if wanted is None or not secrets.compare_digest(wanted.encode(), key.encode()):
        raise NotFound("No share has this id and key; use the key that came with the link.")
    service.delete(run, frozen_too=True)


def _since_data_changed(service: RunService, shown: RunSnapshot) -> list[Step]:
    setup, last = shown.step.setup, shown.step.number
    steps, numbers = [shown.step], shown.step.state.numbers
    for earlier in service.walk(shown.run.id, max(0, last - _MOST_STEPS), last - 1, backwards=True):
        if earlier.run.revision != shown.run.revision:
            raise Moved
        step = earlier.step
        numbers += step.state.numbers
        if numbers > _MOST_NUMBERS or (step.setup.edits, step.setup.layout) != (setup.edits, setup.layout):
            break
        steps.append(step)
    return steps[::-1]


def _without_erased_rows(service: RunService, shown: RunSnapshot, steps: list[Step]) -> list[Step]:
    """A centroid that outlives an erasure may stand on the erased row, until an update has replaced it."""
    if not shown.clusters or not _erased_since_start(service, shown, steps[0]):
        return steps
    first = 0
    for index, step in enumerate(steps):
        carried = step.state.phase is Phase.POINTS or step.from_step is not None
        if carried and step.state.params is not None:
            first = max(first, _first_safe(shown, steps, index))
    return steps[first:]


def _erased_since_start(service: RunService, shown: RunSnapshot, first: Step) -> bool:
    """Whether rows went after the last start before `first`; or ever, if settings may have gone back."""
    run, at_start = shown.run.id, None
    for entry in reversed(service.entries(run, shown.step.number)):
        if entry["phase"] == Phase.SETTINGS:
            break
        if entry["phase"] == Phase.INIT and entry["step"] <= first.number:
            at_start = service.snapshot(run, entry["step"]).step.setup.edits
            break
    return removes_rows(first.setup.edits, at_start, shown.source.fetch)


def _first_safe(shown: RunSnapshot, steps: list[Step], carried: int) -> int:
    """The index from which no centroid stands on an erased row; 0 if none does, or one on show may."""
    for index in range(carried + 1, len(steps)):
        if steps[index].state.phase is Phase.INIT:
            return index
        # An update still holds the centroids that it came from, so only the step after it is clear.
        if steps[index - 1].state.phase is Phase.UPDATE:
            update = shown.at(steps[index - 1])
            labels = update.labels()
            # Any other centroid is a mean of several rows.
            on_rows = steps[carried].state.iteration == 0 or len(np.unique(labels[labels >= 0])) < update.k
            return index if on_rows else 0
    return 0


def _renumbered(steps: list[Step]) -> list[Step]:
    setups = {id(step.setup): _pinned(step.setup) for step in steps}
    first = steps[0].number
    return [
        Step(step.number - first, setups[id(step.setup)], step.state, _request(step, first), step.start)
        for step in steps
    ]


def _request(step: Step, first: int) -> dict[str, Any] | None:
    if step.request is None or step.number == first:
        return None
    if step.from_step is not None:
        return {"from_step": max(0, step.from_step - first)}
    # A recipe names the columns that stay private too.
    return {name: value for name, value in step.request.items() if name != "recipe"}


def _pinned(setup: Setup) -> Setup:
    """For the shared table, which has all the edits made and may have other default columns."""
    if recipe := setup.layout.recipe:
        named: dict[str, object] = {"recipe": recipe.model_copy(update={"columns": recipe.clustered})}
    else:
        named = {"columns": list(setup.columns)} if setup.columns else {}
    return replace(setup, settings=setup.settings.model_copy(update=named), edits=None)
