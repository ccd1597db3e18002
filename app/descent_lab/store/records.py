"""A run and a step as they are stored. They need no database, so a run may live in memory alone."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from descent_lab.store.access import caller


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
    owner: str | None = None

    @property
    def frozen(self) -> bool:
        return self.revoke_key is not None

    @property
    def editable(self) -> bool:
        """Whether the caller may change it."""
        return not self.frozen and caller.get().may_use(self.owner)


@dataclass(frozen=True, slots=True)
class StoredStep:
    number: int
    summary: bytes
    body: bytes
    blobs: Mapping[str, bytes]
