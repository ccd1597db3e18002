"""Each dataset is a row and a folder of files, which appear and go together.

An empty file `<id>.pending` stands beside a folder whenever its row is in doubt. After a kill, the row
decides. Nothing is renamed, because on Windows that fails while a virus scanner reads the new files.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import apsw

from descent_lab.errors import NotFound, OutOfTurn, StorageFault
from descent_lab.store.access import NOBODY, caller, need_readable_table
from descent_lab.store.database import Database

_ANY_ID = "[0-9a-f]" * 24
_UNUSED = "NOT EXISTS (SELECT 1 FROM runs WHERE dataset = datasets.id)"
_INSERT = "INSERT INTO datasets (id, inline, bytes, created, owner) VALUES (?, ?, ?, ?, ?)"
# How long a table that the page has uploaded waits for its first run.
_UNCLAIMED_SECONDS = 86_400


def recorded_size(db: apsw.Connection, dataset: str) -> int:
    """Refuses a dataset that is unknown, or private to somebody else."""
    row = db.execute("SELECT bytes, owner FROM datasets WHERE id = ?", (dataset,)).get
    if row is None:
        raise NotFound(
            f"No dataset has the id {dataset[:40]!r}; it may have been deleted. Send the data again."
        )
    need_readable_table(row[1])
    return int(row[0])


class DatasetStore:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._root = database.folder / "datasets"

    def folder(self, dataset: str) -> Path:
        with self.database.connection() as db:
            recorded = recorded_size(db, dataset)
        folder = self._root / dataset
        if _size(folder) < recorded:
            with self.database.connection() as db:
                recorded_size(db, dataset)  # It may just have been deleted.
            raise StorageFault(
                f"Files of the dataset {dataset} are missing or cut short in the data folder; restore them "
                "from a backup, or send the data again."
            )
        return folder

    def size(self, dataset: str) -> int:
        with self.database.connection() as db:
            return int(db.execute("SELECT bytes FROM datasets WHERE id = ?", (dataset,)).get or 0)

    @contextmanager
    def adding(self, dataset: str, write: Callable[[Path], None], inline: bool) -> Iterator[apsw.Connection]:
        """Store the files that `write` makes, in one transaction with whatever the caller writes.

        A table that the page stores ahead of its run is private, and goes with its last run like inline data.
        """
        with self.database.connection() as db:
            self.database.check_quota(db)
        who = caller.get()
        with self.pending(dataset) as folder:
            write(folder)
            size = sum(_flush(file) for file in folder.iterdir())
            with self.database.writing() as db:
                self.database.check_quota(db, size)
                owner = None if inline else who.owner
                db.execute(_INSERT, (dataset, inline or who.in_page, size, time.time(), owner))
                yield db

    def make_private(self, dataset: str) -> None:
        """For inline data that came from a user's file."""
        with self.database.writing() as db:
            db.execute("UPDATE datasets SET owner = ? WHERE id = ?", (caller.get().owner, dataset))

    @contextmanager
    def pending(self, dataset: str) -> Iterator[Path]:
        """Its folder, which is gone afterwards, even after a kill, unless the dataset has been added."""
        try:
            self._mark(dataset)
            (self._root / dataset).mkdir(exist_ok=True)
            yield self._root / dataset
        finally:
            self._settle(dataset)

    def delete(self, dataset: str) -> None:
        def check(db: apsw.Connection) -> str:
            recorded_size(db, dataset)
            if users := db.execute("SELECT count(*) FROM runs WHERE dataset = ?", (dataset,)).get:
                raise OutOfTurn(f"The dataset is in use by {users} run(s); delete those first.")
            return dataset

        self.delete_after(check)

    def delete_after(self, change: Callable[[apsw.Connection], str | None]) -> None:
        """Make a change, and in the same transaction delete the dataset that it returns."""
        marked = set()

        def both(db: apsw.Connection) -> None:
            if dataset := change(db):
                marked.add(dataset)
                self._mark(dataset)
                db.execute("DELETE FROM datasets WHERE id = ?", (dataset,))

        try:
            self.database.freeing(both)
        finally:
            for dataset in marked:
                self._settle(dataset)

    def unused(self) -> list[tuple[str, int, float]]:
        """The id, size and creation time of each dataset that no run uses."""
        with self.database.connection() as db:
            return list(db.execute(f"SELECT id, bytes, created FROM datasets WHERE {_UNUSED}"))

    def adopt_orphans(self) -> None:
        """List the folders whose rows were lost, as in a power cut, so that they count and can be deleted."""

        def adopt(db: apsw.Connection) -> None:
            for folder in self._root.glob(_ANY_ID):
                name = folder.name
                if not _exists(db, name) and not self._marker(name).exists() and folder.is_dir():
                    db.execute(_INSERT, (name, False, _size(folder), folder.stat().st_mtime, NOBODY))

        self.database.freeing(adopt)

    def recover(self) -> None:
        """Finish or undo what a killed server left. Call it once, before any worker serves."""
        for folder in self._root.glob(f"{_ANY_ID}.partial"):  # How format 1 marked a folder.
            self._mark(folder.stem)
            folder.rename(folder.with_suffix(""))
        for marker in self._root.glob(f"{_ANY_ID}.pending"):
            self._settle(marker.stem)
        self.adopt_orphans()
        with self.database.connection() as db:
            query = f"SELECT id FROM datasets WHERE inline AND created < ? AND {_UNUSED}"
            unclaimed = db.execute(query, (time.time() - _UNCLAIMED_SECONDS,)).fetchall()
        for (dataset,) in unclaimed:
            self.delete(str(dataset))

    def _marker(self, dataset: str) -> Path:
        return self._root / f"{dataset}.pending"

    def _mark(self, dataset: str) -> None:
        self._root.mkdir(exist_ok=True)
        self._marker(dataset).touch()

    def _settle(self, dataset: str) -> None:
        with self.database.connection() as db:
            stored = _exists(db, dataset)
        # If another program holds one of the files, the marker stays, and the next start tries again.
        with suppress(OSError):
            if not stored and (self._root / dataset).exists():
                shutil.rmtree(self._root / dataset)
            self._marker(dataset).unlink()


def _exists(db: apsw.Connection, dataset: str) -> bool:
    return bool(db.execute("SELECT 1 FROM datasets WHERE id = ?", (dataset,)).get)


def _size(folder: Path) -> int:
    try:
        return sum(file.stat().st_size for file in folder.iterdir())
    except FileNotFoundError:
        return 0


def _flush(file: Path) -> int:
    with file.open("rb+") as opened:
        os.fsync(opened.fileno())
    return file.stat().st_size
