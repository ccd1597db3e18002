"""Rows removed from a table and added to it, kept apart from the stored rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Ints


@dataclass(frozen=True)
class Edit:
    """Removals come first. Added rows give `columns`, and are missing in all others."""

    remove: Ints
    add: Floats
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Overlay:
    """Any number of edits folded into one: the stored rows but `removed`, and then the added rows."""

    stored: int
    removed: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    added: int = 0
    added_columns: Mapping[str, Floats] = field(default_factory=dict)

    @property
    def kept(self) -> int:
        return self.stored - len(self.removed)

    @property
    def rows(self) -> int:
        return self.kept + self.added

    @property
    def nbytes(self) -> int:
        return self.removed.nbytes + 8 * self.added * len(self.added_columns)

    def stored_rows(self, rows: Ints) -> Ints:
        """Where kept rows are stored."""
        kept_before = self.removed - np.arange(len(self.removed))
        return rows + np.searchsorted(kept_before, rows, side="right")

    def removed_within(self, first: int, stop: int) -> Ints:
        """The removed rows of a stored span, counted from its start."""
        low, high = np.searchsorted(self.removed, [first, stop])
        return self.removed[low:high] - first

    def added_numbers(self, name: str) -> Floats:
        return self.added_columns[name] if name in self.added_columns else np.full(self.added, np.nan)

    def after(self, edit: Edit) -> "Overlay":
        self._check(edit)
        remove = np.unique(edit.remove).astype(np.int64)
        stored, added = remove[remove < self.kept], remove[remove >= self.kept] - self.kept
        removed = self.removed
        if len(stored):
            stored = self.stored_rows(stored)
            removed = np.insert(removed, np.searchsorted(removed, stored), stored)
        new = dict(zip(edit.columns, edit.add.T, strict=True)) if len(edit.add) else {}
        missing = np.full(len(edit.add), np.nan)
        columns = {
            name: np.concatenate([np.delete(self.added_numbers(name), added), new.get(name, missing)])
            for name in {**self.added_columns, **new}
        }
        return Overlay(self.stored, removed, self.added - len(added) + len(edit.add), columns)

    def _check(self, edit: Edit) -> None:
        outside = edit.remove[(edit.remove < 0) | (edit.remove >= self.rows)]
        if len(outside):
            raise BadInput(
                f"There is no row with index {outside[0]}; the table has {self.rows:,} rows, indexed from 0."
            )
        if len(edit.add) and (edit.add.shape[1:] != (len(edit.columns),) or not edit.columns):
            raise BadInput(f"Give {len(edit.columns) or 'some'} numbers for each added point.")
        if np.isinf(edit.add).any():
            raise BadInput("An added point is infinite; give finite numbers.")
