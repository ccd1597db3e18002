"""Share links: frozen runs that hold only what the picture needs."""

import secrets
from dataclasses import replace

import orjson

from descent_lab.errors import NotFound
from descent_lab.limits import MAX_ITERATIONS
from descent_lab.model import Input
from descent_lab.runs import actions
from descent_lab.runs.lab import Lab, need_revision
from descent_lab.runs.steps import Step
from descent_lab.runs.view import View
from descent_lab.solvers import driver
from descent_lab.solvers.protocol import Phase
from descent_lab.store.database import new_id
from descent_lab.store.runs import Moved, Run

# A longer history loses its oldest steps.
_MOST_NUMBERS = 4_000_000
_MOST_STEPS = 20_000


def share(
    lab: Lab, original: str, step: int | None, plotted: list[str], if_revision: int | None
) -> tuple[View, list[str]]:
    """Returns the snapshot and its columns.

    Centroids and standardisation can give away erased rows and other columns. So the history is only that
    of a start made on the data as it is now.
    """
    view = lab.view(original, step)
    need_revision(view.run, if_revision)
    setup = view.step.setup
    table = view.table.select([*setup.columns, *plotted]) if view.clusters else None
    run = Run(new_id(), None if table is None else new_id(), view.run.name, revoke_key=new_id())
    first = _first_clean_step(lab, view)
    if first is None:
        steps = _begun_anew(view, lab.draft(setup.method, _pinned(view.step), table))
    else:
        steps = _history(lab, view, first)
    return lab.store(run, steps, table), [] if table is None else table.names


def _first_clean_step(lab: Lab, view: View) -> int | None:
    """None if the run has not started again since its data last changed."""
    run, first = view.run.id, None
    for entry in map(orjson.loads, reversed(lab.history(run, view.step.number))):
        number, phase = entry["step"], entry["phase"]
        if phase == Phase.INIT:
            first = number
        elif phase == Phase.POINTS or (
            phase == Phase.SETTINGS
            and lab.view(run, number - 1).step.setup.columns != view.step.setup.columns
        ):
            return first
    return 0


def _history(lab: Lab, view: View, first: int) -> list[Step]:
    last = view.step.number
    most = min(_MOST_STEPS, _MOST_NUMBERS // view.step.numbers)
    earlier = lab.views(view.run.id, max(first, last - most), last)
    if not earlier or earlier[0].run.revision != view.run.revision:
        raise Moved
    steps = [each.step for each in earlier]
    setups = {id(s.setup): replace(s.setup, settings=_pinned(s), edits=None) for s in steps}
    return [Step(n, setups[id(s.setup)], s.state, s.request if n else None) for n, s in enumerate(steps)]


def _begun_anew(view: View, draft: View) -> list[Step]:
    """From the centroids on show, and as far on as they were: assigned, or converged."""
    shown = view.step.state
    if shown.params is None:
        return [draft.step]
    with view.solver() as earlier, draft.solver() as solver:
        move = solver.resume(earlier, shown)
    if move is None:
        return [draft.step]
    start = draft.at(replace(draft.step, state=driver.placed(move, Phase.INIT, 0)))
    if view.step.next is None:
        return [start.step, *actions.descend(start, MAX_ITERATIONS, seconds=5)]
    return [start.step, *(() if shown.J is None else actions.half_step(start))]


def _pinned(step: Step) -> Input:
    """Its settings with the columns named, since the shared table may have other default ones."""
    columns = list(step.setup.columns)
    return step.setup.settings.model_copy(update={"columns": columns} if columns else {})


def revoke(lab: Lab, run: str, key: str) -> None:
    wanted = lab.find(run).revoke_key
    if wanted is None or not secrets.compare_digest(wanted.encode(), key.encode()):
        raise NotFound("No share has this id and key; use the key that came with the link.")
    lab.delete(run, frozen_too=True)
