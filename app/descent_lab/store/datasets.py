"""Each dataset is a row and a folder of files, which appear and go together.

A folder is named `<id>.partial` whenever its row is in doubt. After a kill, the row decides.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import apsw

from descent_lab.errors import NotFound, OutOfTurn
from descent_lab.store.database import Database

_PARTIAL = ".partial"


def unknown_dataset(dataset: str) -> NotFound:
    return NotFound(f"No dataset has the id {dataset[:40]!r}; it may have been deleted. Send the data again.")


class DatasetStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._root = database.folder / "datasets"
        self._root.mkdir(exist_ok=True)

    def folder(self, dataset: str) -> Path:
        with self._database.reading() as db:
            if not _exists(db, dataset):
                raise unknown_dataset(dataset)
        return self._root / dataset

    def size(self, dataset: str) -> int:
        with self._database.reading() as db:
            return int(db.execute("SELECT bytes FROM datasets WHERE id = ?", (dataset,)).get or 0)

    @contextmanager
    def adding(self, dataset: str, write: Callable[[Path], None], inline: bool) -> Iterator[apsw.Connection]:
        """Store the files that `write` makes, in one transaction with whatever the caller writes."""
        with self._database.reading() as db:
            self._database.check_quota(db)
        with self.scratch(dataset) as partial:
            write(partial)
            size = sum(_flush(file) for file in partial.iterdir())
            with self._database.writing() as db:
                self._database.check_quota(db, size)
                db.execute("INSERT INTO datasets VALUES (?, ?, ?, ?)", (dataset, inline, size, time.time()))
                yield db

    @contextmanager
    def scratch(self, name: str) -> Iterator[Path]:
        """A folder that is gone afterwards, even after a kill, unless it has become a dataset."""
        partial = self._root / f"{name}{_PARTIAL}"
        try:
            partial.mkdir()
            yield partial
        finally:
            self._settle(partial)

    @contextmanager
    def deleting(self) -> Iterator[tuple[apsw.Connection, Callable[[str], None]]]:
        """A transaction, and a function that deletes a dataset in it."""
        doomed: list[Path] = []
        try:
            with self._database.writing() as db:

                def delete(dataset: str) -> None:
                    db.execute("DELETE FROM datasets WHERE id = ?", (dataset,))
                    doomed.append((self._root / dataset).rename(self._root / f"{dataset}{_PARTIAL}"))

                yield db, delete
        finally:
            for partial in doomed:
                self._settle(partial)

    def delete(self, dataset: str) -> None:
        with self.deleting() as (db, delete):
            if not _exists(db, dataset):
                raise unknown_dataset(dataset)
            if users := db.execute("SELECT count(*) FROM runs WHERE dataset = ?", (dataset,)).get:
                raise OutOfTurn(f"The dataset is in use by {users} run(s); delete those first.")
            delete(dataset)

    def unused(self) -> list[tuple[str, int, float]]:
        """The id, size and creation time of each dataset that no run uses."""
        with self._database.reading() as db:
            return list(
                db.execute(
                    "SELECT id, bytes, created FROM datasets "
                    "WHERE NOT EXISTS (SELECT 1 FROM runs WHERE dataset = datasets.id) ORDER BY created"
                )
            )

    def recover(self) -> None:
        """Finish or undo what a killed server left. Call it once, before any worker serves."""
        for partial in self._root.glob("[0-9a-f]" * 24 + _PARTIAL):
            self._settle(partial)

    def _settle(self, partial: Path) -> None:
        with self._database.reading() as db:
            stored = _exists(db, partial.stem)
        if stored:
            partial.rename(partial.with_suffix(""))
        else:
            shutil.rmtree(partial, ignore_errors=True)


def _exists(db: apsw.Connection, dataset: str) -> bool:
    return bool(db.execute("SELECT 1 FROM datasets WHERE id = ?", (dataset,)).get)


def _flush(file: Path) -> int:
    with file.open("rb+") as opened:
        os.fsync(opened.fileno())
    return file.stat().st_size
