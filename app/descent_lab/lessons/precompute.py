"""Playing a lesson's run through before the reader does, so that the text can quote it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np

from descent_lab.data.table import Table
from descent_lab.errors import NotFound, Refusal
from descent_lab.model import Floats, Input, Labels
from descent_lab.runs import actions
from descent_lab.runs.codec import digest_of
from descent_lab.runs.service import RunService
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.solvers.clustering import Objective
from descent_lab.solvers.protocol import AnySolver, Phase
from descent_lab.store.database import new_id

# The State of the REST API.
Report = dict[str, Any]


@dataclass(frozen=True)
class Script:
    method: type[AnySolver]
    settings: Input
    data: str | Table | None
    name: str | None
    start: Input
    iterations: int

    def seeded(self, seed: int) -> "Script":
        return replace(self, start=self.start.model_copy(update={"seed": seed}))


class Played:
    """A run from start to end, in memory. Its public names are what a template can use."""

    def __init__(self, snapshots: Sequence[RunSnapshot]) -> None:
        self._snapshots = snapshots

    @cached_property
    def steps(self) -> list[Report]:
        """Indexed by step: 0 is the new run, 1 its start, 2 the first surrogate, 3 the first update."""
        return [snapshot.report() for snapshot in self._snapshots]

    @property
    def start(self) -> Report:
        return self.steps[1]

    @property
    def end(self) -> Report:
        return self._snapshots[-1].report()

    @property
    def updates(self) -> list[Report]:
        return [step for step in self.steps if step["phase"] is Phase.UPDATE]

    @property
    def rises(self) -> list[Report]:
        """The steps at which J went up."""
        known = [step for step in self.steps if step["J"] is not None]
        return [after for before, after in pairwise(known) if after["J"] > before["J"]]

    @cached_property
    def points(self) -> Floats:
        return np.column_stack(list(self._snapshots[-1].columns()))

    @cached_property
    def labels(self) -> Labels:
        """At the end."""
        return self._snapshots[-1].labels()

    @property
    def panels(self) -> set[str]:
        with self._snapshots[0].solver() as solver:
            return solver.panels

    def objective(self, step: int) -> Objective:
        return self._snapshots[step].objective()

    def explain(self, step: int, row: int) -> dict[str, Any]:
        return self._snapshots[step].explain(row)

    def variance_within(self, labels: Labels) -> float:
        """The k-means J of any grouping of the points, with a centroid at each group's mean."""
        groups = [self.points[labels == label] for label in np.unique(labels)]
        return float(sum(len(group) * group.var(axis=0).sum() for group in groups)) / len(labels)

    def differs_from(self, labels: Labels) -> int:
        """How many points are outside the cluster that holds most of their group in `labels`."""
        groups = [self.labels[labels == label] for label in np.unique(labels)]
        return sum(len(group) - int(np.bincount(group).max()) for group in groups)


def _play(service: RunService, script: Script) -> list[RunSnapshot]:
    draft = service.draft(script.method, script.settings, script.data, script.name)
    [start] = actions.init(draft, script.start)
    steps = [draft.step, start, *actions.iterate(draft.at(start), script.iterations, seconds=inf)]
    return [draft.at(step) for step in steps]


def ending(service: RunService, script: Script) -> Report:
    """Where a run ends. Nothing is stored."""
    last = _play(service, script)[-1]
    service.cache.forget(last.run.id)
    return last.report()


@contextmanager
def staged(service: RunService, script: Script, key: str) -> Iterator[tuple[str, Played]]:
    """A run and the id of its stored twin. That is frozen, so one serves every reader.

    The id comes from the set-up and the outcome, so an edited lesson or a changed solver gets a new twin.
    """
    snapshots = _play(service, script)
    draft, steps = snapshots[0].run, [snapshot.step for snapshot in snapshots]
    run = "lesson-" + digest_of(repr((key, [step.state.J for step in steps])).encode())[:24]
    try:
        if not _is_stored(service, run):
            inline = script.data if isinstance(script.data, Table) else None
            # Only a lesson typesets the maths in a name.
            name = draft.name and draft.name.replace("$", "")
            service.store(replace(draft, id=run, name=name, revoke_key=new_id()), steps, inline)
    except Refusal:
        # Another worker may have stored it meanwhile.
        if not _is_stored(service, run):
            raise
    try:
        yield run, Played(snapshots)
    finally:
        service.cache.forget(draft.id)


def _is_stored(service: RunService, run: str) -> bool:
    try:
        service.find(run)
    except NotFound:
        return False
    return True
