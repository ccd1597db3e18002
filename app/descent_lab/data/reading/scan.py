"""One pass over a table's cells, keeping them as given and reading each as a number if it is one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from descent_lab.data import cells
from descent_lab.data.columns import check_shape
from descent_lab.data.options import Mark
from descent_lab.data.reading.numbers import SIGNS, mark_evidence, parse
from descent_lab.data.reading.refusals import check_size
from descent_lab.data.storage import Block
from descent_lab.model import Floats, Ints
from descent_lab.wording import SHOWN

_HEAD_CELLS = 5_000


@dataclass(frozen=True)
class Batch:
    """Rows of cells, with the bytes that they came from if those are fit to store as they are."""

    frame: pl.DataFrame
    csv: bytes | None = None


@dataclass
class Scanned:
    """What a pass found in one column."""

    pieces: list[Floats] = field(default_factory=list)
    numbers: int = 0
    strays: int = 0
    # The row and the text of the first few strays.
    examples: list[tuple[int, str]] = field(default_factory=list)
    # All its marked numbers are like 1.250, and nothing in the file settles what that means.
    ambiguous: bool = False
    slot: int | None = None
    mark: Mark = "."

    @property
    def numeric(self) -> bool:
        return self.numbers > self.strays and self.strays <= max(1, self.numbers // 4)

    def blank(self, rows: Ints) -> None:
        """Make these rows' numbers missing. A word in one of them is no longer a stray."""
        first = 0
        for at, piece in enumerate(self.pieces):
            if len(here := rows[(first <= rows) & (rows < first + len(piece))]):
                self.pieces[at] = piece.astype(np.float64)
                self.pieces[at][here - first] = np.nan
            first += len(piece)
        if self.numeric:
            kept = [example for example in self.examples if example[0] not in rows]
            self.strays, self.examples = self.strays - len(self.examples) + len(kept), kept


class Scan:
    """The decimal marks are chosen on the first rows, and chosen again on all rows if any doubt is left."""

    def __init__(
        self, batches: Iterable[Batch], width: int, decimal: Mark | None, delimiter: str | None
    ) -> None:
        """Cells that had no `delimiter` come from a typed format, whose own numbers have a point."""
        self.width, self.rows = width, 0
        self.blocks: list[Block] = []
        self.columns = [Scanned(slot=slot) for slot in range(width)]
        self._delimiter = delimiter
        self._evidence = np.zeros((width, SIGNS), np.int64)
        self._comma = np.full(width, decimal == ",")
        self._given = decimal
        open_to_choice = decimal is None or (decimal == "," and delimiter is None)
        size = 0
        for batch in batches:
            frame = batch.frame
            check_shape(self.rows + frame.height, width)
            if not self.blocks and open_to_choice:
                self._choose_marks([frame.head(max(_HEAD_CELLS // width, 5))])
            self.blocks.append(Block(frame.height, batch.csv) if batch.csv else cells.pack(frame))
            # Quotes and UTF-8 can make the stored cells longer than the file that held them.
            check_size((size := size + len(self.blocks[-1].csv)) // 2)
            self._parse(frame)
        if open_to_choice:
            self._settle_marks()

    @property
    def decimal(self) -> Mark:
        marks = [column.mark for column in self.columns if column.numeric]
        return "," if 2 * marks.count(",") > len(marks) else "."

    def _frames(self, only_marked: bool = False) -> Iterator[pl.DataFrame]:
        for block in self.blocks:
            # A comma within a stored cell is always in quotes.
            if not only_marked or b"." in block.csv or b'"' in block.csv:
                yield pl.DataFrame(cells.unpack(block, self.width, range(self.width)))

    def _parse(self, frame: pl.DataFrame) -> None:
        height, given = frame.height, frame.get_columns()
        short_cells = len(self.blocks[0].csv) < 4 * self.blocks[0].rows * self.width
        for slots in np.flatnonzero(~self._comma), np.flatnonzero(self._comma):
            if not len(slots):
                continue
            flat = pl.concat([given[slot] for slot in slots])
            mark: Mark = "," if self._comma[slots[0]] else "."
            parsed = parse(flat, mark, typed=self._delimiter is None)
            numbers = parsed.numbers.reshape(len(slots), height)
            counts = height - np.isnan(numbers).sum(axis=1)
            numbers = _compact(numbers) if short_cells else numbers
            edges = np.searchsorted(parsed.strays, np.arange(len(slots) + 1) * height).tolist()
            for index, slot in enumerate(slots):
                column, first, stop = self.columns[slot], edges[index], edges[index + 1]
                column.mark = mark
                column.pieces.append(numbers[index])
                column.numbers += int(counts[index])
                column.strays += stop - first
                for at in parsed.strays[first : min(stop, first + SHOWN - len(column.examples))].tolist():
                    column.examples.append((self.rows + at % height, flat[at]))
        self.rows += height

    def _choose_marks(self, frames: Iterable[pl.DataFrame]) -> None:
        """A column follows its own cells; where they fit either mark, it follows the rest of the file."""
        self._evidence = sum((self._count_evidence(frame) for frame in frames), np.zeros_like(self._evidence))
        point, comma, like_decimal, like_grouped, whole = self._evidence.T
        if self._delimiter == ";" and not point.any():
            # Between semicolons, 1.310 in a column with 980 has a thousands point.
            comma += like_decimal * (whole > 0) * (like_grouped == 0)
        if point.sum() != comma.sum():
            usual = comma.sum() > point.sum()
        else:
            usual = self._delimiter == ";" and like_grouped.any()
        self._comma = np.where(point == comma, usual, comma > point) | (self._given == ",")
        if self._delimiter is None:
            self._comma &= comma + like_grouped > 0

    def _count_evidence(self, frame: pl.DataFrame) -> Ints:
        places, shows = mark_evidence(pl.concat(frame.get_columns()), self._delimiter == ";")
        return np.bincount(places // frame.height * SIGNS + shows, minlength=SIGNS * self.width).reshape(
            -1, SIGNS
        )

    def _settle_marks(self) -> None:
        strays = pl.Series([text for column in self.columns for _, text in column.examples], dtype=pl.String)
        if self._evidence[:, :2].any() and not len(mark_evidence(strays)[0]) and not self._in_doubt().any():
            return
        chosen = self._comma
        self._choose_marks(self._frames(only_marked=True))
        if (chosen != self._comma).any():
            self.rows, self.columns = 0, [Scanned(slot=slot) for slot in range(self.width)]
            for frame in self._frames():
                self._parse(frame)
        for slot in np.flatnonzero(self._in_doubt()):
            self.columns[slot].ambiguous = True

    def _in_doubt(self) -> Ints:
        point, comma, like_decimal, like_grouped, _ = self._evidence.T
        # Among comma-separated cells, a quoted "1,2" is too weak a sign: it may be a list.
        settled = point.any() != comma.any() and not (comma.any() and self._delimiter == ",")
        either_way = like_grouped if self._delimiter is None else like_decimal + like_grouped
        doubt: Ints = either_way * (point == comma) * (not settled and not self._given)
        return doubt


def _compact(numbers: Floats) -> Floats:
    """Use float16 where it is exact: as float64, single digits take four times the memory of their text."""
    with np.errstate(over="ignore"):
        narrow: Any = numbers.astype(np.float16)
    return narrow if np.array_equal(narrow, numbers, equal_nan=True) else numbers
