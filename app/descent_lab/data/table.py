"""A user's table: numbers to cluster, and every cell as it was given."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from descent_lab.data import storage
from descent_lab.data.columns import Column, Field, check_names, check_shape, default_names
from descent_lab.data.edits import Edit, Overlay
from descent_lab.data.options import Dialect
from descent_lab.data.storage import Block, InFolder, InMemory, Values
from descent_lab.errors import BadInput
from descent_lab.model import Floats
from descent_lab.notes import Note

if TYPE_CHECKING:
    import polars as pl

__all__ = ["Column", "Edit", "Table"]

BATCH_CELLS = 500_000


class Table:
    """Immutable, so threads can share it. Each call reads its values anew. Only cells need polars."""

    # All of it, if it was made of one array that has no gaps. It may be float32.
    array: Floats | None = None

    def __init__(
        self,
        values: Values,
        fields: Sequence[Field],
        notes: Sequence[Note] = (),
        overlay: Overlay | None = None,
        dialect: Dialect | None = None,
        picture: tuple[int, int] | None = None,
    ) -> None:
        """`picture` is the height and the width, if the stored rows are a picture's pixels."""
        self._values = values
        self._fields = {field.column.name: field for field in fields}
        self._overlay = overlay or Overlay(values.rows)
        self.rows = self._overlay.rows
        self.columns = tuple(field.column for field in fields)
        self.notes = tuple(notes)
        self.dialect = dialect or Dialect()
        self.picture = picture if self._overlay.kept == values.rows == self.rows else None

    @classmethod
    def of_numbers(cls, rows: Floats, names: Sequence[str] | None = None) -> "Table":
        """The table keeps `rows` itself, an m-by-d array that must not change afterwards."""
        if len(rows) == 0 and names is not None:
            rows = np.empty((0, len(names)))
        height, width = rows.shape
        check_shape(height, width)
        names = default_names(width) if names is None else names
        if height and not width:
            raise BadInput("The points have no coordinates; give at least one number for each.")
        if len(names) != width:
            raise BadInput(f"There are {len(names)} names for {width} columns; give one name for each.")
        check_names(names)
        complete = np.isfinite(rows).all()
        if not complete and np.isinf(rows).any():
            raise BadInput("A point is infinite; give finite numbers.")
        fields = [_number_field(name, slot) for slot, name in enumerate(names)]
        table = cls(InMemory(height, [[column] for column in rows.T]), fields)
        table.array = rows if complete else None
        return table

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """A pickle would hold an array twice: whole, and as its columns."""
        return (
            super().__reduce_ex__(protocol)
            if self.array is None
            else (Table.of_numbers, (self.array, self.names))
        )

    @classmethod
    def open(cls, folder: Path) -> "Table":
        values = InFolder(folder)
        manifest = values.manifest
        return cls(values, manifest.fields, manifest.notes, None, manifest.dialect, manifest.picture)

    @classmethod
    def check(cls, folder: Path) -> None:
        """Refuse a folder, unpacked from a user's file, unless it is safe to open."""
        values = storage.checked(folder)
        if values.cell_columns:
            from descent_lab.data import cells

            cells.check_blocks(values)

    @property
    def nbytes(self) -> int:
        """Resident memory."""
        return self._values.nbytes + self._overlay.nbytes + 500 * len(self.columns)

    @property
    def names(self) -> list[str]:
        return list(self._fields)

    @property
    def headings(self) -> list[str]:
        """The header as given, blanks and repeats included."""
        return [field.heading for field in self._fields.values()]

    def column(self, name: str) -> Column:
        return self._field(name).column

    def numbers(self, name: str) -> Floats:
        """A new array, NaN where a value is missing."""
        slot, overlay = self._numeric(name).numbers, self._overlay
        if slot is None:
            column = np.full(overlay.stored, np.nan)
        else:
            column = self._values.numbers([slot], 0, overlay.stored)[0]
        if len(overlay.removed):
            column = np.delete(column, overlay.removed)
        return np.concatenate([column, overlay.added_numbers(name)]) if overlay.added else column

    def text(self, name: str) -> "pl.Series":
        """The cells as given, null where blank."""
        from descent_lab.data import cells

        return cells.joined(name, list(self.select([name]).batches()))

    def batches(self) -> Iterator["pl.DataFrame"]:
        """Every row's cells in order, a few megabytes at a time."""
        from descent_lab.data import cells

        for first, stop in pairwise(self._edges):
            frame = cells.without(self._stored_cells(first, stop), self._overlay.removed_within(first, stop))
            if frame.height:
                yield frame
        for first in range(0, self._overlay.added, self._batch_rows):
            yield self._added_cells(first, first + self._batch_rows)

    def cells(self, first: int, stop: int) -> list[list[str | None]]:
        """The cells of those rows in a short span that the table has."""
        kept, stop = self._overlay.kept, min(stop, self.rows)
        found: list[tuple[str | None, ...]] = []
        if first < kept:
            wanted = self._overlay.stored_rows(np.arange(first, min(stop, kept)))
            for low, high in pairwise(self._edges):
                if len(here := wanted[(low <= wanted) & (wanted < high)]):
                    found += self._stored_cells(int(here[0]), int(here[-1]) + 1)[here - here[0]].rows()
        if stop > max(first, kept):
            found += self._added_cells(max(first - kept, 0), stop - kept).rows()
        return list(map(list, found))

    def row(self, index: int) -> list[str | None]:
        if not 0 <= index < self.rows:
            raise BadInput(f"There is no row {index}; the table has {self.rows:,} rows, indexed from 0.")
        return self.cells(index, index + 1)[0]

    def select(self, names: Sequence[str]) -> "Table":
        """Only these columns. The notes go too, since they may quote the others."""
        fields = [self._field(name) for name in dict.fromkeys(names)]
        return Table(self._values, fields, (), self._overlay, self.dialect, self.picture)

    def edited(self, edits: Sequence[Edit]) -> "Table":
        fields, overlay = dict(self._fields), self._overlay
        for edit in edits:
            overlay = overlay.after(edit)
            if len(edit.add):
                check_names(edit.columns)
                for name in edit.columns:
                    fields.setdefault(name, _number_field(name, None))
                    if name in self._fields:
                        self._numeric(name)
            check_shape(overlay.rows, len(fields))
        return Table(self._values, list(fields.values()), self.notes, overlay, self.dialect, self.picture)

    def save(self, folder: Path) -> None:
        """Write flat files into an existing, empty folder."""
        number_slots, cell_slots = count(), count()
        fields = [
            replace(
                field,
                numbers=next(number_slots) if field.column.numeric else None,
                cells=None if field.cells is None else next(cell_slots),
            )
            for field in self._fields.values()
        ]
        numbers = (self.numbers(column.name) for column in self.columns if column.numeric)
        blocks = self._blocks() if self._has_cells else None
        manifest = storage.Manifest(
            rows=self.rows,
            fields=tuple(fields),
            notes=self.notes,
            blocks=(),
            dialect=self.dialect,
            picture=self.picture,
        )
        storage.write(folder, manifest, numbers, blocks)

    @property
    def _has_cells(self) -> bool:
        return any(field.cells is not None for field in self._fields.values())

    @property
    def _batch_rows(self) -> int:
        return BATCH_CELLS // max(len(self.columns), 1)

    @property
    def _edges(self) -> list[int]:
        """Where the stored rows are cut into batches."""
        stored = self._overlay.stored
        return self._values.edges if self._has_cells else [*range(0, stored, self._batch_rows), stored]

    def _field(self, name: str) -> Field:
        if name not in self._fields:
            known = ", ".join(repr(column.name) for column in self.columns[:12])
            more = ", …" if len(self.columns) > 12 else ""
            raise BadInput(f"There is no column {name[:80]!r}; choose from {known or 'none'}{more}.")
        return self._fields[name]

    def _numeric(self, name: str) -> Field:
        field = self._field(name)
        if not field.column.numeric:
            raise BadInput(f"The column {name!r} does not hold numbers; choose numeric columns.")
        return field

    def _blocks(self) -> Iterator[Block]:
        slots = {name: field.cells for name, field in self._fields.items() if field.cells is not None}
        untouched = self._overlay.kept == self._overlay.stored == self.rows
        if untouched and list(slots.values()) == list(range(self._values.cell_columns)):
            return map(self._values.block, range(len(self._values.edges) - 1))
        from descent_lab.data import cells

        return map(cells.pack, self.select(list(slots)).batches())

    def _stored_cells(self, first: int, stop: int) -> "pl.DataFrame":
        """For a span of stored rows that lies within one block."""
        from descent_lab.data import cells

        values, fields = self._values, self._fields.values()
        cell_slots = [field.cells for field in fields if field.cells is not None]
        number_slots = [f.numbers for f in fields if f.cells is None and f.numbers is not None]
        given = {}
        if cell_slots:
            index = bisect_right(values.edges, first) - 1
            columns = cells.unpack(values.block(index), values.cell_columns, cell_slots)
            skip = first - values.edges[index]
            given = {slot: c.slice(skip, stop - first) for slot, c in zip(cell_slots, columns, strict=True)}
        spelled = dict(zip(number_slots, cells.spell(values.numbers(number_slots, first, stop)), strict=True))
        (blank,) = cells.spell(np.full((1, stop - first), np.nan))
        return cells.frame_of(
            [
                given[f.cells] if f.cells is not None else blank if f.numbers is None else spelled[f.numbers]
                for f in fields
            ]
        )

    def _added_cells(self, first: int, stop: int) -> "pl.DataFrame":
        from descent_lab.data import cells

        numbers = np.array([self._overlay.added_numbers(name)[first:stop] for name in self._fields])
        return cells.frame_of(
            [text.str.replace(".", self.dialect.decimal, literal=True) for text in cells.spell(numbers)]
        )


def _number_field(name: str, slot: int | None) -> Field:
    return Field(Column.of(name, numeric=True), name, numbers=slot, cells=None)
