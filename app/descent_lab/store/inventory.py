"""What a data folder holds, for the person who looks after it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from descent_lab.errors import BadInput, NotFound
from descent_lab.store import runs
from descent_lab.store.bulk import delete_run
from descent_lab.store.database import Database
from descent_lab.store.datasets import DatasetStore

_DAY = 86_400


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    kind: str
    changed: float
    size: int
    steps: int | None = None
    name: str | None = None


def items(database: Database) -> list[Item]:
    """Every run and share, and each dataset that none of them uses, oldest first."""
    datasets = DatasetStore(database)
    datasets.adopt_orphans()
    with database.reading() as db:
        found = [
            Item(
                run.id,
                "share" if run.frozen else "run",
                run.changed,
                runs.size(db, run.id) + datasets.size(run.dataset or ""),
                run.head,
                run.name,
            )
            for run in runs.every_run(db)
        ]
    found += [Item(dataset, "dataset", created, size) for dataset, size, created in datasets.unused()]
    return sorted(found, key=lambda item: item.changed)


def listing(database: Database) -> Iterator[str]:
    yield f"{'ID':24}  {'KIND':7}  {'CHANGED':16}  {'STEPS':>6}  {'MB':>8}  NAME"
    for item in items(database):
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(item.changed))
        steps = "" if item.steps is None else item.steps
        # repr keeps a name's control characters away from the terminal.
        name = repr(item.name) if item.name else ""
        yield f"{item.id}  {item.kind:7}  {when}  {steps:>6}  {item.size / 1e6:8.2f}  {name}".rstrip()
    with database.reading() as db:
        yield f"{database.used_bytes(db) / 1e6:,.1f} MB in {database.folder}"


def prune(database: Database, ids: list[str], older_than_days: float | None) -> list[str]:
    """Delete what is named, and what has not changed for so long. Returns the ids."""
    if older_than_days is not None and not older_than_days >= 0:
        raise BadInput("The number of days must be 0 or more.")
    if unknown := set(ids) - {item.id for item in items(database)}:
        raise NotFound(f"No run or unused dataset has the id {min(unknown)!r}; nothing was deleted.")
    before = 0 if older_than_days is None else time.time() - older_than_days * _DAY
    datasets, gone = DatasetStore(database), []
    # Runs go first, which can leave old datasets unused.
    for kinds in (("run", "share"), ("dataset",)):
        for item in items(database):
            if item.kind in kinds and (item.id in ids or item.changed < before):
                datasets.delete(item.id) if item.kind == "dataset" else delete_run(datasets, item.id)
                gone.append(item.id)
    database.scrub()
    return gone
