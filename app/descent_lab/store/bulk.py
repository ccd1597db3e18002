"""Copying and erasing whole runs, in many short transactions so that other writers get their turn."""

from collections.abc import Sequence
from functools import partial

import apsw

from descent_lab.store import runs
from descent_lab.store.database import Database, let_others_write
from descent_lab.store.datasets import DatasetStore
from descent_lab.store.records import Run, StoredStep

_BATCH_BYTES = 2**20


def copy_run(datasets: DatasetStore, source: Run, last: int, copy: Run, more: Sequence[StoredStep]) -> None:
    """Store `copy` with the source's steps up to `last`, and then `more`. Nobody sees it half made."""
    database = datasets.database
    try:
        for first, stop in _batches(database, source.id, last):
            if first:
                let_others_write()
            with database.writing() as db:
                if runs.find(db, source.id).revision != source.revision:
                    raise runs.Moved
                if first == 0:
                    runs.insert(db, copy)
                runs.copy_steps(db, source.id, copy.id, first, stop)
                if stop > last:
                    runs.add_steps(db, copy.id, more)
                db.execute("UPDATE runs SET hidden = ? WHERE id = ?", (stop <= last, copy.id))
                database.check_quota(db)
    except BaseException:
        _erase(datasets, copy.id)
        raise


def delete_run(datasets: DatasetStore, run: str, revision: int | None = None) -> None:
    """With its inline data, unless another run uses that. Call `Database.scrub` afterwards."""

    def hide(db: apsw.Connection) -> str | None:
        found = runs.need_owner(runs.find(db, run))
        if revision not in (None, found.revision):
            raise runs.Moved
        return runs.hide(db, run)

    datasets.delete_after(hide)
    _erase_steps(datasets.database, run)


def recover(datasets: DatasetStore) -> None:
    """Finish or undo what a killed server left. Call it once, before any worker serves."""
    datasets.recover()
    with datasets.database.connection() as db:
        hidden = db.execute("SELECT id FROM runs WHERE hidden").fetchall()
    for (run,) in hidden:
        _erase(datasets, str(run))
    datasets.database.scrub()


def _erase(datasets: DatasetStore, run: str) -> None:
    datasets.delete_after(partial(runs.hide, run=run))
    _erase_steps(datasets.database, run)


def _erase_steps(database: Database, run: str) -> None:
    for first, _ in reversed(_batches(database, run)[1:]):
        database.freeing(partial(runs.drop_steps_after, run=run, step=first - 1))
        let_others_write()
    database.freeing(lambda db: db.execute("DELETE FROM runs WHERE id = ?", (run,)))


def _batches(database: Database, run: str, last: int = 2**53) -> list[tuple[int, int]]:
    """The first step of each batch, and the one after its last."""
    with database.connection() as db:
        sizes = runs.step_sizes(db, run, last)
    firsts, held = [0], 0
    for step, size in enumerate(sizes):
        if held >= _BATCH_BYTES:
            firsts.append(step)
            held = 0
        held += size
    return list(zip(firsts, [*firsts[1:], last + 1], strict=True))
