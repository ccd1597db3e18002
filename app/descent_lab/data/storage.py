"""A table's values, in memory or in its folder. The folder is part of storage format 1:

table.json   the `Manifest`
numbers.f64  little-endian float64, column after column, NaN where missing
cells.csv    the cells as given: UTF-8, commas, no header, in blocks of whole rows; absent if there are none
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np
from pydantic import BaseModel, NonNegativeInt, PositiveInt, ValidationError

from descent_lab.data.columns import Field, check_names, check_shape
from descent_lab.data.options import Dialect
from descent_lab.errors import BadInput, NotFound
from descent_lab.model import Floats
from descent_lab.notes import Note

MANIFEST, NUMBERS, CELLS = "table.json", "numbers.f64", "cells.csv"
_MAX_MANIFEST_BYTES = 32 * 2**20


class Manifest(BaseModel):
    format: Literal[1] = 1
    rows: NonNegativeInt
    fields: tuple[Field, ...]
    notes: tuple[Note, ...]
    # The rows and the bytes of each block of cells.
    blocks: tuple[tuple[PositiveInt, PositiveInt], ...]
    dialect: Dialect = Dialect()
    # The height and the width, if the rows are a picture's pixels.
    picture: tuple[PositiveInt, PositiveInt] | None = None


@dataclass(frozen=True, slots=True)
class Block:
    """Consecutive rows of cells, as CSV."""

    rows: int
    csv: bytes


class Values(ABC):
    """`edges` are the first row of each block of cells, and then the number of rows."""

    def __init__(self, rows: int, cell_columns: int, block_rows: Iterable[int]) -> None:
        self.rows = rows
        self.cell_columns = cell_columns
        self.edges = list(accumulate(block_rows, initial=0))

    @abstractmethod
    def numbers(self, slots: Sequence[int], first: int, stop: int) -> Floats:
        """A new array with one row for each slot."""

    @abstractmethod
    def block(self, index: int) -> Block: ...

    @property
    def nbytes(self) -> int:
        return 0


class InMemory(Values):
    """Each column stays in the pieces in which it was read, since joining them would double the memory."""

    def __init__(
        self,
        rows: int,
        numbers: Sequence[Sequence[Floats]],
        blocks: Sequence[Block] = (),
        cell_columns: int = 0,
    ) -> None:
        super().__init__(rows, cell_columns, (block.rows for block in blocks))
        self._numbers = numbers
        self._blocks = blocks

    def numbers(self, slots: Sequence[int], first: int, stop: int) -> Floats:
        found = np.empty((len(slots), stop - first))
        for column, slot in zip(found, slots, strict=True):
            pieces, start = [], 0
            for piece in self._numbers[slot]:
                pieces.append(piece[max(first - start, 0) : max(stop - start, 0)])
                start += len(piece)
            np.concatenate(pieces, out=column)
        return found

    def block(self, index: int) -> Block:
        return self._blocks[index]

    @property
    def nbytes(self) -> int:
        return 8 * self.rows * len(self._numbers) + sum(len(block.csv) for block in self._blocks)


class InFolder(Values):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with self._open(MANIFEST) as file:
            self.manifest = manifest = Manifest.model_validate_json(file.read(), strict=True)
        cell_columns = sum(field.cells is not None for field in manifest.fields)
        super().__init__(manifest.rows, cell_columns, (rows for rows, _ in manifest.blocks))
        self.offsets = list(accumulate((size for _, size in manifest.blocks), initial=0))

    def numbers(self, slots: Sequence[int], first: int, stop: int) -> Floats:
        found = np.empty((len(slots), stop - first), "<f8")
        with self._open(NUMBERS) as file:
            for column, slot in zip(found, slots, strict=True):
                file.seek(8 * (slot * self.rows + first))
                if file.readinto(column.data) != column.nbytes:  # type: ignore[attr-defined]
                    raise _cut_short(NUMBERS)
        return found

    def block(self, index: int) -> Block:
        rows, size = self.manifest.blocks[index]
        with self._open(CELLS) as file:
            file.seek(self.offsets[index])
            if len(csv := file.read(size)) != size:
                raise _cut_short(CELLS)
        return Block(rows, csv)

    @contextmanager
    def _open(self, name: str) -> Iterator[BinaryIO]:
        try:
            with (self._folder / name).open("rb") as file:
                yield file
        except FileNotFoundError:
            raise NotFound("This dataset has been deleted; upload it again.") from None


def _cut_short(name: str) -> BadInput:
    return BadInput(f"The stored table is damaged ({name} is cut short); upload it again.")


def write(
    folder: Path, manifest: Manifest, numbers: Iterable[Floats], blocks: Iterable[Block] | None
) -> None:
    with (folder / NUMBERS).open("wb") as file:
        for column in numbers:
            file.write(np.ascontiguousarray(column, "<f8").data)
    sizes = []
    if blocks is not None:
        with (folder / CELLS).open("wb") as file:
            sizes = [(block.rows, file.write(block.csv)) for block in blocks]
    manifest = manifest.model_copy(update={"blocks": tuple(sizes)})
    (folder / MANIFEST).write_bytes(manifest.model_dump_json().encode())


def damaged(what: str) -> BadInput:
    return BadInput(f"The saved table is damaged ({what}); save the run again.")


def checked(folder: Path) -> InFolder:
    """Open a folder from a user, checking all but the contents of its cells."""
    sizes = {path.name: path.stat().st_size for path in folder.iterdir() if path.is_file()}
    if not 0 < sizes.pop(MANIFEST, 0) <= _MAX_MANIFEST_BYTES:
        raise damaged(f"{MANIFEST} is missing or too long")
    try:
        values = InFolder(folder)
    except ValidationError:
        raise damaged(f"{MANIFEST} is not of format 1") from None
    rows, fields = values.rows, values.manifest.fields
    check_shape(rows, len(fields))
    check_names([field.column.name for field in fields])
    numbers = [field.numbers for field in fields if field.numbers is not None]
    cells = [field.cells for field in fields if field.cells is not None]
    if numbers != list(range(len(numbers))) or cells != list(range(len(cells))):
        raise damaged("its columns are out of order")
    if (rows and not fields) or not all(_consistent(field) for field in fields):
        raise damaged("a column has no values")
    expected = {NUMBERS: 8 * rows * len(numbers)} | ({CELLS: values.offsets[-1]} if cells else {})
    if sizes != expected or values.edges[-1] != (rows if cells else 0):
        raise damaged("its files do not match its shape")
    if (picture := values.manifest.picture) and picture[0] * picture[1] != rows:
        raise damaged("its picture does not match its rows")
    if any(np.isinf(values.numbers([slot], 0, rows)).any() for slot in numbers):
        raise damaged("it holds an infinite number")
    return values


def _consistent(field: Field) -> bool:
    if field.column.numeric:
        return field.numbers is not None
    return field.numbers is None and field.cells is not None and not field.column.default
