"""The rows of runs and of their steps. What a step holds is opaque here."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace

import apsw

from descent_lab.errors import Forbidden, NotFound, OutOfTurn, TooLarge
from descent_lab.limits import FREE_STEPS, MAX_HISTORY_BYTES, MAX_STEPS
from descent_lab.store.access import caller, need_readable_table
from descent_lab.store.datasets import recorded_size
from descent_lab.store.records import Run, StoredStep

_USUAL_STEP_BYTES = 500


class Moved(OutOfTurn):
    """Someone else changed the run between our reading and our writing."""

    def __init__(self) -> None:
        super().__init__("The run changed while this request was served; send it again.")


_COLUMNS = ", ".join(Run.__slots__)


def find(db: apsw.Connection, run: str) -> Run:
    """Refuses a run that is unknown, or whose table is private to somebody else."""
    row = db.execute(
        f"SELECT (SELECT owner FROM datasets WHERE id = dataset), {_COLUMNS} FROM runs "
        "WHERE id = ? AND NOT hidden",
        (run,),
    ).get
    if row is None:
        raise NotFound(f"No run has the id {run[:40]!r}; it may have been deleted. Create a new one.")
    need_readable_table(row[0])
    return Run(*row[1:])


def need_owner(run: Run) -> Run:
    if not caller.get().may_use(run.owner):
        raise Forbidden("Only the browser that made this run can change it; fork it for your own copy.")
    return run


def heads(db: apsw.Connection, runs: Iterable[str]) -> dict[str, tuple[int, int]]:
    """The revision and step of those runs that exist."""
    # As one row, because each row costs a handover of the GIL.
    found = db.execute(
        "SELECT json_group_array(json_array(id, revision, head)) FROM runs "
        "WHERE id IN (SELECT value FROM json_each(?)) AND NOT hidden",
        (json.dumps(list(runs)),),
    ).get
    return {run: (revision, head) for run, revision, head in json.loads(found)}


def every_run(db: apsw.Connection) -> list[Run]:
    return [Run(*row) for row in db.execute(f"SELECT {_COLUMNS} FROM runs WHERE NOT hidden ORDER BY changed")]


def size(db: apsw.Connection, run: str) -> int:
    query = "SELECT total(length(summary) + length(body)) FROM steps WHERE run = ?"
    return int(db.execute(query, (run,)).get) + _blob_bytes(db, run)


def rough_size(db: apsw.Connection, run: Run) -> int:
    """Quicker than `size`, as it reads no step."""
    return _USUAL_STEP_BYTES * run.last + _blob_bytes(db, run.id)


def _blob_bytes(db: apsw.Connection, run: str) -> int:
    return int(db.execute("SELECT total(length(content)) FROM blobs WHERE run = ?", (run,)).get)


def step_sizes(db: apsw.Connection, run: str, last: int) -> list[int]:
    """The bytes that each step up to `last` adds to the run."""
    found = db.execute(
        "SELECT json_group_array(length(summary) + length(body) + "
        "(SELECT ifnull(sum(length(content)), 0) FROM blobs WHERE run = ?1 AND step = steps.step) "
        "ORDER BY step) FROM steps WHERE run = ?1 AND step <= ?2",
        (run, last),
    ).get
    return list(json.loads(found))


def bodies(db: apsw.Connection, run: str, first: int, last: int) -> list[tuple[int, bytes]]:
    query = "SELECT step, body FROM steps WHERE run = ? AND step BETWEEN ? AND ? ORDER BY step"
    return list(db.execute(query, (run, first, last)))


def summaries(db: apsw.Connection, run: str, last: int) -> list[bytes]:
    query = "SELECT summary FROM steps WHERE run = ? AND step BETWEEN 1 AND ? ORDER BY step"
    return [summary for (summary,) in db.execute(query, (run, last))]


def digests(db: apsw.Connection, run: str) -> list[str]:
    return [digest for (digest,) in db.execute("SELECT digest FROM blobs WHERE run = ?", (run,))]


def blob(db: apsw.Connection, run: str, digest: str) -> bytes:
    content: bytes | None = db.execute(
        "SELECT content FROM blobs WHERE run = ? AND digest = ?", (run, digest)
    ).get
    if content is None:
        raise Moved
    return content


def insert(db: apsw.Connection, run: Run) -> None:
    if run.dataset is not None:
        recorded_size(db, run.dataset)
    values = ", ".join(f":{name}" for name in Run.__slots__)
    owner = None if run.frozen else caller.get().owner
    query = f"INSERT INTO runs ({_COLUMNS}) VALUES ({values}) ON CONFLICT DO NOTHING"
    db.execute(query, asdict(run) | {"owner": owner})
    if not db.changes():
        # Two workers may store the same lesson's run at once.
        raise Moved


def change(db: apsw.Connection, before: Run, after: Run, revisions: int = 1) -> Run:
    """Write `after`, provided that the run is still as it was read."""
    need_owner(before)
    after = replace(after, revision=before.revision + revisions, changed=time.time())
    db.execute(
        "UPDATE runs SET name = :name, revision = :revision, head = :head, last = :last, work = :work, "
        "changed = :changed WHERE id = :id AND revision = :before",
        {name: getattr(after, name) for name in Run.__slots__} | {"before": before.revision},
    )
    if not db.changes():
        raise Moved
    return after


def drop_steps_after(db: apsw.Connection, run: str, step: int) -> None:
    db.execute("DELETE FROM steps WHERE run = ? AND step > ?", (run, step))
    db.execute("DELETE FROM blobs WHERE run = ? AND step > ?", (run, step))


def add_steps(db: apsw.Connection, run: str, steps: Sequence[StoredStep]) -> None:
    db.executemany(
        "REPLACE INTO steps VALUES (?, ?, ?, ?)", [(run, s.number, s.summary, s.body) for s in steps]
    )
    first_uses = {key: (run, key, s.number, blob) for s in reversed(steps) for key, blob in s.blobs.items()}
    db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?, ?)", first_uses.values())
    if steps:
        _check_length(db, run, steps[-1].number)


def _check_length(db: apsw.Connection, run: str, last: int) -> None:
    if last > MAX_STEPS or (last > FREE_STEPS and _blob_bytes(db, run) > MAX_HISTORY_BYTES):
        raise TooLarge(
            f"The run's history is full: it holds {MAX_STEPS:,} steps at most, and past {FREE_STEPS:,} steps "
            f"{MAX_HISTORY_BYTES // 2**20} MB. To carry on, share it and change the share, which keeps only "
            "the newest steps."
        )


def copy_steps(db: apsw.Connection, source: str, target: str, first: int, stop: int) -> None:
    for table, columns in (("steps", "step, summary, body"), ("blobs", "digest, step, content")):
        query = f"INSERT INTO {table} SELECT ?, {columns} FROM {table} WHERE run = ? AND step BETWEEN ? AND ?"
        db.execute(query, (target, source, first, stop - 1))


def hide(db: apsw.Connection, run: str) -> str | None:
    """The first part of deleting it. Returns the inline dataset that nothing uses any more, if any."""
    dataset = db.execute("SELECT dataset FROM runs WHERE id = ?", (run,)).get
    db.execute("UPDATE runs SET hidden = 1, dataset = NULL WHERE id = ?", (run,))
    orphan: str | None = db.execute(
        "SELECT id FROM datasets WHERE id = ?1 AND inline "
        "AND NOT EXISTS (SELECT 1 FROM runs WHERE dataset = ?1)",
        (dataset,),
    ).get
    return orphan
