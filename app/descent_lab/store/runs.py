"""The rows of runs and of their steps. What a step holds is opaque here."""

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace

import apsw

from descent_lab.errors import NotFound, OutOfTurn
from descent_lab.store.datasets import unknown_dataset


class Moved(OutOfTurn):
    """Someone else changed the run between our reading and our writing."""

    def __init__(self) -> None:
        super().__init__("The run changed while this request was served; send it again.")


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    dataset: str | None
    name: str | None = None
    revoke_key: str | None = None
    revision: int = 0
    head: int = 0
    last: int = 0
    work: float = 0
    changed: float = field(default_factory=time.time)

    @property
    def frozen(self) -> bool:
        return self.revoke_key is not None


@dataclass(frozen=True, slots=True)
class StoredStep:
    number: int
    summary: bytes
    body: bytes
    blobs: Mapping[str, bytes]


def find(db: apsw.Connection, run: str) -> Run:
    row = db.execute("SELECT * FROM runs WHERE id = ?", (run,)).get
    if row is None:
        raise NotFound(f"No run has the id {run[:40]!r}; it may have been deleted. Create a new one.")
    return Run(*row)


def heads(db: apsw.Connection, runs: Iterable[str]) -> dict[str, tuple[int, int]]:
    """The revision and step of those runs that exist."""
    # As one row, because each row costs a handover of the GIL.
    found = db.execute(
        "SELECT json_group_array(json_array(id, revision, head)) FROM runs "
        "WHERE id IN (SELECT value FROM json_each(?))",
        (json.dumps(list(runs)),),
    ).get
    return {run: (revision, head) for run, revision, head in json.loads(found)}


def every_run(db: apsw.Connection) -> list[Run]:
    return [Run(*row) for row in db.execute("SELECT * FROM runs ORDER BY changed")]


def size(db: apsw.Connection, run: str) -> int:
    return int(
        db.execute(
            "SELECT (SELECT total(length(summary) + length(body)) FROM steps WHERE run = ?1)"
            " + (SELECT total(length(content)) FROM blobs WHERE run = ?1)",
            (run,),
        ).get
    )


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
    try:
        db.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(run))
    except apsw.ConstraintError:
        raise unknown_dataset(run.dataset or "") from None


def change(db: apsw.Connection, before: Run, after: Run, revisions: int = 1) -> Run:
    """Write `after`, provided that the run is still as it was read."""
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
        "INSERT INTO steps VALUES (?, ?, ?, ?)", [(run, s.number, s.summary, s.body) for s in steps]
    )
    first_uses = {key: (run, key, s.number, blob) for s in reversed(steps) for key, blob in s.blobs.items()}
    db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?, ?)", first_uses.values())


def copy_steps(db: apsw.Connection, source: str, target: str, last: int) -> None:
    for table, columns in (("steps", "step, summary, body"), ("blobs", "digest, step, content")):
        query = f"INSERT INTO {table} SELECT ?, {columns} FROM {table} WHERE run = ? AND step <= ?"
        db.execute(query, (target, source, last))


def delete(db: apsw.Connection, run: Run) -> str | None:
    """Returns the inline dataset that nothing uses any more, if there is one."""
    db.execute("DELETE FROM runs WHERE id = ?", (run.id,))
    orphan: str | None = db.execute(
        "SELECT id FROM datasets WHERE id = ?1 AND inline "
        "AND NOT EXISTS (SELECT 1 FROM runs WHERE dataset = ?1)",
        (run.dataset,),
    ).get
    return orphan
