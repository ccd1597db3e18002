"""Share links: frozen runs that hold only what the picture needs."""

import secrets
from dataclasses import replace

from app.errors import BadInput, NotFound
from app.runs.lab import Lab, need_revision
from app.runs.steps import Setup, Step
from app.runs.view import View
from app.store.database import new_id
from app.store.runs import Run


def share(
    lab: Lab, original: str, step: int | None, plotted: list[str], if_revision: int | None
) -> tuple[View, list[str]]:
    """Returns the snapshot and its columns.

    Its history begins where the points last changed, so erased rows and other columns leave no trace.
    """
    earlier = lab.views(original, 0, lab.view(original, step).step.number)
    view = earlier[-1]
    need_revision(view.run, if_revision)
    setup = view.step.setup
    steps = [each.step for each in earlier]
    changes = [s.number for s in steps if (s.setup.edits, s.setup.columns) != (setup.edits, setup.columns)]
    first = max(changes, default=-1) + 1
    table, columns = None, list(dict.fromkeys([*setup.columns, *plotted]))
    if view.clusters:
        known = {column.name for column in view.table.columns}
        table = view.table.select([name for name in columns if name in known])
        columns = [name for name in columns if name not in known]
    if columns:
        raise BadInput(f"The data has no column {columns[0][:80]!r}; share only columns that it has.")
    setups = {id(step.setup): _alone(step.setup) for step in steps[first:]}
    copied = [
        Step(number, setups[id(step.setup)], step.state, step.request if number else None)
        for number, step in enumerate(steps[first:])
    ]
    run = Run(new_id(), None if table is None else new_id(), view.run.name, revoke_key=new_id())
    return lab.store(run, copied, table), [] if table is None else [column.name for column in table.columns]


def revoke(lab: Lab, run: str, key: str) -> None:
    wanted = lab.find(run).revoke_key
    if wanted is None or not secrets.compare_digest(wanted.encode(), key.encode()):
        raise NotFound("No share has this id and key; use the key that came with the link.")
    lab.delete(run, frozen_too=True)


def _alone(setup: Setup) -> Setup:
    """The same setup on a table that has its edits built in, and maybe other default columns."""
    settings = setup.settings
    if setup.columns:
        settings = settings.model_copy(update={"columns": list(setup.columns)})
    return replace(setup, settings=settings, edits=None)
