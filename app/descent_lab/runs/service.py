"""Creating, reading, extending and deleting the runs and datasets of one data folder."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import apsw
import orjson

from descent_lab.data.table import Table
from descent_lab.errors import BadInput, OutOfTurn
from descent_lab.model import Input
from descent_lab.runs.actions import Action
from descent_lab.runs.codec import Encoder, decode_step
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.solver_cache import SolverCache, Source
from descent_lab.runs.steps import Step, unstarted
from descent_lab.solvers.protocol import AnySolver, Phase
from descent_lab.store import runs
from descent_lab.store.bulk import copy_run, delete_run
from descent_lab.store.database import Database, new_id
from descent_lab.store.datasets import DatasetStore
from descent_lab.store.records import Run
from descent_lab.store.runs import Moved


class Savable(Protocol):
    def save(self, folder: Path) -> None: ...


class RunService:
    """Safe to share between threads and processes: work is done outside any transaction, and is written
    only if the run has not moved meanwhile."""

    def __init__(self, folder: Path, quota: int) -> None:
        self.database = Database(folder, quota)
        self.datasets = DatasetStore(self.database)
        self.cache = SolverCache()

    def add_dataset(self, table: Table) -> str:
        dataset = new_id()
        with self.datasets.adding(dataset, table.save, inline=False):
            return dataset

    def table(self, dataset: str) -> Table:
        return Table.open(self.datasets.folder(dataset))

    def draft(
        self, method: type[AnySolver], settings: Input, data: str | Table | None, name: str | None = None
    ) -> RunSnapshot:
        """A new run that is not stored. `data` is the id of a dataset, or a table that comes inline."""
        run = Run(new_id(), new_id() if isinstance(data, Table) else data, name)
        source = self._source(run)
        if isinstance(data, Table):
            source = replace(source, open_table=lambda: data)
        elif data is not None:
            self.datasets.folder(data)
        setup = self.cache.set_up(source, method, settings, None, keep=None)
        return RunSnapshot(run, Step(0, setup, unstarted(Phase.NEW)), source, self.cache)

    def store(
        self, run: Run, steps: Sequence[Step], inline: Savable | None, head: int | None = None
    ) -> RunSnapshot:
        """Store a new run with all its steps, and its data if that is inline, or else nothing."""
        last = steps[-1].number
        step = steps[last if head is None else head]
        run = replace(run, revision=last, head=step.number, last=last, work=step.setup.work)
        stored = list(map(Encoder(), steps))
        if inline is None or run.dataset is None:
            transaction = self.database.writing()
        else:
            transaction = self.datasets.adding(run.dataset, inline.save, inline=True)
        with transaction as db:
            runs.insert(db, run)
            runs.add_steps(db, run.id, stored)
            self.database.check_quota(db)
        if inline is not None:
            self.cache.forget_table(run.dataset)
        return self._snapshot(run, step)

    def find(self, run: str) -> Run:
        with self.database.connection() as db:
            return runs.find(db, run)

    def heads(self, followed: Iterable[str]) -> dict[str, tuple[int, int]]:
        with self.database.connection() as db:
            return runs.heads(db, followed)

    def snapshot(self, run: str, step: int | None = None) -> RunSnapshot:
        with self.database.reading() as db:
            found = runs.find(db, run)
            return self._snapshot(found, _step(db, found, step))

    def walk(self, run: str, first: int, last: int, backwards: bool = False) -> Iterator[RunSnapshot]:
        """The steps that the run has in that range, one at a time so that a reader can stop early."""
        with self.database.reading() as db:
            found, fetch = runs.find(db, run), partial(runs.blob, db, run)
            for number, body in runs.bodies(db, run, first, last)[:: -1 if backwards else 1]:
                yield self._snapshot(found, decode_step(number, body, fetch))

    def history_bytes(self, run: str) -> int:
        with self.database.connection() as db:
            return runs.rough_size(db, runs.find(db, run))

    def history(self, run: str, last: int) -> list[bytes]:
        """One JSON object for each step."""
        with self.database.reading() as db:
            return runs.summaries(db, run, last)

    def entries(self, run: str, last: int) -> list[dict[str, Any]]:
        """The history, parsed."""
        return list(map(orjson.loads, self.history(run, last)))

    def extend(
        self, run: str, action: Action, if_revision: int | None = None
    ) -> tuple[RunSnapshot, list[Step]]:
        """Add an action's steps after the head. Returns the new head and those steps."""
        while True:
            snapshot = self.snapshot(run)
            _writable(snapshot.run, if_revision)
            try:
                steps = action(snapshot)
                return (self._append(snapshot.run, steps) if steps else snapshot), steps
            except Moved:
                continue

    def rewind(self, run: str, step: int, if_revision: int | None = None) -> RunSnapshot:
        with self.database.writing() as db:
            found = _writable(runs.find(db, run), if_revision)
            target = _step(db, found, step)
            return self._snapshot(
                runs.change(db, found, replace(found, head=step, work=target.setup.work)), target
            )

    def rename(self, run: str, name: str | None, if_revision: int | None = None) -> RunSnapshot:
        with self.database.writing() as db:
            found = _writable(runs.find(db, run), if_revision)
            runs.change(db, found, replace(found, name=name))
        return self.snapshot(run)

    def name_clusters(self, run: str, names: Sequence[str], if_revision: int | None) -> RunSnapshot:
        """It adds no step: the current one takes the names, and hands them on until the next start."""
        while True:
            snapshot = self.snapshot(run)
            _writable(snapshot.run, if_revision)
            if len(names) != snapshot.k:
                raise BadInput(f'The run has {snapshot.k} clusters; give a name or "" for each.')
            step = replace(snapshot.step, setup=replace(snapshot.step.setup, names=tuple(names)))
            with suppress(Moved), self.database.writing() as db:
                after = runs.change(db, snapshot.run, snapshot.run)
                runs.add_steps(db, run, [Encoder()(step)])
                self.database.check_quota(db)
                return self._snapshot(after, step)

    def fork(
        self, source: str, step: int | None, action: Action | None, name: str | None, if_revision: int | None
    ) -> RunSnapshot:
        """A new run with the history up to a step, and then the action's steps."""
        while True:
            snapshot = self.snapshot(source, step)
            need_revision(snapshot.run, if_revision)
            try:
                return self._fork(snapshot, action, name)
            except Moved:
                continue

    def delete(self, run: str, if_revision: int | None = None, frozen_too: bool = False) -> None:
        if not frozen_too:
            _writable(self.find(run), if_revision)
        delete_run(self.datasets, run, if_revision)
        self.cache.forget(run)
        self.database.scrub()

    def _fork(self, snapshot: RunSnapshot, action: Action | None, name: str | None) -> RunSnapshot:
        run = Run(new_id(), snapshot.run.dataset, name or snapshot.run.name)
        steps = action(replace(snapshot, source=replace(snapshot.source, run=run.id))) if action else []
        head = steps[-1] if steps else snapshot.step
        run = replace(run, revision=head.number, head=head.number, last=head.number, work=head.setup.work)
        copy_run(self.datasets, snapshot.run, snapshot.step.number, run, list(map(Encoder(), steps)))
        return self._snapshot(run, head)

    def _append(self, run: Run, steps: list[Step]) -> RunSnapshot:
        stored, head = list(map(Encoder(), steps)), steps[-1]
        after = replace(run, head=head.number, last=head.number, work=head.setup.work)
        with self.database.writing() as db:
            after = runs.change(db, run, after, len(steps))
            if run.last > run.head:
                runs.drop_steps_after(db, run.id, run.head)
            runs.add_steps(db, run.id, stored)
            self.database.check_quota(db)
        return self._snapshot(after, head)

    def _snapshot(self, run: Run, step: Step) -> RunSnapshot:
        return RunSnapshot(run, step, self._source(run), self.cache)

    def _source(self, run: Run) -> Source:
        def fetch(digest: str) -> bytes:
            with self.database.reading() as db:
                return runs.blob(db, run.id, digest)

        return Source(run.id, run.dataset, lambda: self.table(run.dataset or ""), fetch)


def _step(db: apsw.Connection, run: Run, step: int | None) -> Step:
    number = existing_step(run, step)
    return decode_step(*runs.bodies(db, run.id, number, number)[0], partial(runs.blob, db, run.id))


def existing_step(run: Run, step: int | None) -> int:
    if step is not None and step > run.last:
        raise BadInput(f"The run has no step {step}; ask for one from 0 to {run.last}.")
    return run.head if step is None else step


def need_revision(run: Run, if_revision: int | None) -> Run:
    if if_revision is not None and if_revision != run.revision:
        raise OutOfTurn(
            f"The run is at revision {run.revision}, not {if_revision}; read it again before writing.",
            revision=run.revision,
        )
    return run


def _writable(run: Run, if_revision: int | None) -> Run:
    if run.frozen:
        raise OutOfTurn("This is a shared snapshot, which nobody can change; fork it for your own copy.")
    return need_revision(runs.need_owner(run), if_revision)
