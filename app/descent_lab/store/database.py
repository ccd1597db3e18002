"""The SQLite file: its format version, its transactions and the storage quota."""

import errno
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import apsw

from descent_lab.errors import Busy, StorageFull

FORMAT = 1
FILE_NAME = "descent-lab.sqlite"
_PRUNE = "Delete runs that you no longer need (`descent-lab runs --help` shows how)"


class UnusableFolder(Exception):
    """The data folder cannot be served from; the text is one line for the person who started the app."""


def new_id() -> str:
    return secrets.token_hex(12)


@contextmanager
def refusing_a_full_disk() -> Iterator[None]:
    try:
        yield
    except (apsw.FullError, apsw.IOError, OSError) as error:
        code = error.errno if isinstance(error, OSError) else errno.ENOSPC
        if code not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise StorageFull(
            f"The disk is full or cannot be written, so this request was not stored. {_PRUNE}, or free "
            "some space; everything stored before is intact."
        ) from error


class Database:
    def __init__(self, folder: Path, quota: int) -> None:
        self.folder = folder
        self._quota = quota
        self._idle: list[apsw.Connection] = []
        # Threads queue here, which is quicker and fairer than SQLite's sleep and retry.
        self._writer = threading.Lock()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._prepare()
        except (OSError, apsw.Error, StorageFull) as error:
            self.close()
            reason = error.strerror if isinstance(error, OSError) else error.__cause__ or error
            raise UnusableFolder(
                f"Cannot use the data folder {folder} ({reason}); choose another with --data-dir."
            ) from error

    @contextmanager
    def connection(self) -> Iterator[apsw.Connection]:
        """For a single query."""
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
            with self._writer, refusing_a_full_disk(), self._transaction("BEGIN IMMEDIATE") as db:
                yield db
        except apsw.BusyError as error:
            raise Busy("Another program holds the data folder's database; try again shortly.") from error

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
                f"not stored. {_PRUNE}, or raise --quota."
            )

    def shrink(self) -> None:
        """Give the space of deleted runs back to the disk."""
        with self.writing() as db:
            db.execute("PRAGMA incremental_vacuum").fetchall()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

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
        db.set_busy_timeout(20_000)
        # With a write-ahead log, NORMAL keeps every commit through a kill, and the file sound through
        # a power cut.
        db.execute(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 33554432"
        ).fetchall()
        return db

    def _prepare(self) -> None:
        db = self._connect()
        self._idle.append(db)
        found = db.pragma("user_version")
        if found > FORMAT:
            self.close()
            raise UnusableFolder(
                f"The data folder {self.folder} has format {found}, from a newer Descent Lab; this one "
                f"reads format {FORMAT}. Upgrade, or choose another folder with --data-dir."
            )
        if found == 0:
            db.pragma("auto_vacuum", "INCREMENTAL")
            db.pragma("journal_mode", "WAL")
        # Taking the write lock also shows, at the start, that the folder can be written.
        with self.writing() as db:
            if db.pragma("user_version") == 0:
                db.execute(Path(__file__).with_name("schema.sql").read_text("utf-8")).fetchall()
                db.pragma("user_version", FORMAT)
