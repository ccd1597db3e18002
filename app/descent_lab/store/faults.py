"""Faults of the disk and of the database file, as refusals that name the cause."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

import apsw

from descent_lab.errors import Busy, Refusal, StorageFault, StorageFull

HOW_TO_FREE = "Delete runs that you no longer need (`descent-lab runs --help` shows how)"


def disk_full() -> StorageFull:
    return StorageFull(
        f"The disk is full or cannot be written, so this request was not stored. {HOW_TO_FREE}, or free "
        "some space; everything stored before is intact."
    )


@contextmanager
def naming_storage_faults() -> Iterator[None]:
    try:
        yield
    except (apsw.Error, OSError) as error:
        if refusal := _refusal(error):
            raise refusal from error
        raise


def _refusal(error: Exception) -> Refusal | None:
    code = error.errno if isinstance(error, OSError) else None
    if isinstance(error, apsw.FullError | apsw.IOError) or code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return disk_full()
    if isinstance(error, apsw.BusyError):
        return Busy("Another program holds the data folder's database; try again shortly.")
    if code in (errno.EMFILE, errno.ENFILE):
        return Busy("The server has too many files open; try again shortly, or raise its `ulimit -n`.")
    if isinstance(error, apsw.CorruptError | apsw.NotADBError):
        return StorageFault(
            "The data folder's database is damaged. Stop the server, and restore the folder from a backup "
            "or choose another with --data-dir."
        )
    if isinstance(error, apsw.ReadOnlyError | apsw.CantOpenError | PermissionError) or code == errno.EROFS:
        return StorageFault(
            "The data folder is read-only or cannot be opened; let the server's user read and write it."
        )
    return None
