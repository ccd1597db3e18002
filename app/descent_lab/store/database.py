"""The SQLite file: its format version, its transactions and the space that it takes."""

import os
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import apsw

from descent_lab.errors import Busy, Cancelled, Refusal, StorageFull
from descent_lab.store.faults import HOW_TO_FREE, disk_full, naming_storage_faults

Result = TypeVar("Result")

# The script that makes each format from the one before.
_SCRIPTS = ("schema.sql", "migration-2.sql")
FORMAT = len(_SCRIPTS)
FILE_NAME = "descent-lab.sqlite"

_MB = 2**20
_BUSY_MS = 20_000
# Deleting writes to the log before it frees anything, so a file holds this much space back for it.
_RESERVE_MB = 8
_PRAGMAS = {
    "foreign_keys": "ON",
    # With a write-ahead log, this keeps every commit through a kill, and the file sound through a power cut.
    "synchronous": "NORMAL",
    "journal_size_limit": 5 * _MB,
    # Zeroes deleted rows in the pages that stay. `scrub` removes the pages that fall free.
    "secure_delete": "FAST",
}


class UnusableFolder(Exception):
    """The data folder cannot be served from; the text is one line for the person who started the app."""


def new_id() -> str:
    return secrets.token_hex(12)


def let_others_write() -> None:
    """Between the transactions of a long job, which would otherwise take the lock straight back."""
    time.sleep(0.001)


class Database:
    def __init__(self, folder: Path, quota: int) -> None:
        self.folder = folder
        # Set when the server is asked to stop. Nothing more is stored, as its client may get no answer.
        self.stopping = threading.Event()
        self._quota = quota
        self._reserve = folder / "reserve"
        self._idle: list[apsw.Connection] = []
        # Threads queue here, which is quicker and fairer than SQLite's sleep and retry.
        self._writer = threading.Lock()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._even_if_full(self._prepare)
        except (OSError, apsw.Error, Refusal) as error:
            self.close()
            reason = error.strerror if isinstance(error, OSError) else error.__cause__ or error
            raise UnusableFolder(
                f"Cannot use the data folder {folder} ({reason}); choose another with --data-dir."
            ) from error
        self._fill_reserve()

    @contextmanager
    def connection(self) -> Iterator[apsw.Connection]:
        """For a single query."""
        with naming_storage_faults():
            try:
                db = self._idle.pop()
            except IndexError:
                db = self._connect()
            try:
                yield db
            finally:
                self._idle.append(db)

    @contextmanager
    def reading(self) -> Iterator[apsw.Connection]:
        """One consistent snapshot. It never waits for a writer."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[apsw.Connection]:
        try:
            with self._writer, self._transaction("BEGIN IMMEDIATE") as db:
                yield db
                self._need_room_for_checkpoint(db)
                if self.stopping.is_set():
                    raise Cancelled
        except StorageFull:
            # The log still takes the space of what was refused.
            with suppress(StorageFull):
                self._empty_log()
            raise

    def freeing(self, change: Callable[[apsw.Connection], Result]) -> Result:
        """A small transaction that deletes. It works on a full disk, and while the server stops."""

        def attempt() -> Result:
            with self._writer, self._transaction("BEGIN IMMEDIATE") as db:
                return change(db)

        return self._even_if_full(attempt)

    def scrub(self) -> None:
        """Leave nothing of deleted rows in the file or its log, and give their space back to the disk."""

        def drop_free_pages(db: apsw.Connection) -> int:
            db.execute("PRAGMA incremental_vacuum(128)").fetchall()
            return int(db.pragma("freelist_count"))

        while self.freeing(drop_free_pages):
            let_others_write()
        deadline = time.monotonic() + _BUSY_MS / 1000
        while not self._even_if_full(self._empty_log) and time.monotonic() < deadline:
            time.sleep(0.02)
        self._fill_reserve()

    def used_bytes(self, db: apsw.Connection) -> int:
        query = (
            "SELECT (page_count - freelist_count) * page_size + dataset_bytes "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size, usage"
        )
        return int(db.execute(query).get)

    def check_quota(self, db: apsw.Connection, more: int = 0) -> None:
        if self.used_bytes(db) + more > self._quota:
            raise StorageFull(
                f"The data folder has reached its quota of {self._quota / 1e9:g} GB, so this request was "
                f"not stored. {HOW_TO_FREE}, or raise --quota."
            )

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _need_room_for_checkpoint(self, db: apsw.Connection) -> None:
        """A big transaction may fit in the log but not in the file too. The log could then never empty."""
        spilled, _ = db.status(apsw.SQLITE_DBSTATUS_CACHE_SPILL, True)
        if spilled:
            growth = (
                db.pragma("page_count") * db.pragma("page_size") - (self.folder / FILE_NAME).stat().st_size
            )
            if shutil.disk_usage(self.folder).free < growth + 2 * _MB:
                raise disk_full()

    def _empty_log(self) -> bool:
        """False if somebody still reads from it. Waiting for them here would hold up every writer."""
        try:
            with self._writer, self.connection() as db:
                db.set_busy_timeout(10)
                try:
                    db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
                finally:
                    db.set_busy_timeout(_BUSY_MS)
        except Busy:
            return False
        return True

    def _even_if_full(self, job: Callable[[], Result]) -> Result:
        try:
            return job()
        except StorageFull:
            self._reserve.unlink(missing_ok=True)
            return job()

    def _fill_reserve(self) -> None:
        with suppress(OSError):
            if not self._reserve.exists() or self._reserve.stat().st_size < _RESERVE_MB * _MB:
                # Zeros would take no space on a disk that compresses.
                self._reserve.write_bytes(os.urandom(_MB) * _RESERVE_MB)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[apsw.Connection]:
        with self.connection() as db:
            try:
                db.execute(begin)
                yield db
                db.execute("COMMIT")
            finally:
                if db.in_transaction:
                    db.execute("ROLLBACK")

    def _connect(self) -> apsw.Connection:
        db = apsw.Connection(str(self.folder / FILE_NAME))
        try:
            # SQLite opens a file that it may not write without complaint.
            if db.readonly("main"):
                raise apsw.ReadOnlyError("its database is read-only")
            db.set_busy_timeout(_BUSY_MS)
            for name, value in _PRAGMAS.items():
                db.execute(f"PRAGMA {name} = {value}").fetchall()
        except apsw.Error:
            db.close()
            raise
        return db

    def _prepare(self) -> None:
        with self.connection() as db:
            found = db.pragma("user_version")
            if found == 0:
                db.pragma("auto_vacuum", "INCREMENTAL")
                db.pragma("journal_mode", "WAL")
        if found > FORMAT:
            self.close()
            raise UnusableFolder(
                f"The data folder {self.folder} has format {found}, from a newer Descent Lab; this one "
                f"reads format {FORMAT}. Upgrade, or choose another folder with --data-dir."
            )
        # Taking the write lock also shows, at the start, that the folder can be written.
        with self._transaction("BEGIN IMMEDIATE") as db:
            for script in _SCRIPTS[db.pragma("user_version") :]:
                db.execute(Path(__file__).with_name(script).read_text("utf-8")).fetchall()
                db.pragma("user_version", FORMAT)
