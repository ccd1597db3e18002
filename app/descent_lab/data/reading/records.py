"""Turning records of cells into batches, and counting what is left out on the way."""

from collections.abc import Iterable, Iterator

import polars as pl

from descent_lab.data.columns import check_shape
from descent_lab.data.reading.layout import Record
from descent_lab.data.reading.scan import Batch
from descent_lab.data.table import BATCH_CELLS
from descent_lab.notes import Note
from descent_lab.wording import counted

BATCH_CHARACTERS = 2**21


class Rows:
    """Drops blank rows. In a table of one column, a lone "" is a missing value and stays."""

    def __init__(self, width: int) -> None:
        check_shape(0, width)
        self.schema = {str(place): pl.String() for place in range(width)}
        self.width = width
        self.blank = 0
        self.remarks = 0

    def of_records(self, records: Iterable[Record]) -> Iterator[Batch]:
        """For records no longer than the table is wide."""
        flat: list[str] = []
        characters, padding = 0, [""] * self.width
        for record in records:
            joined = "".join(record)
            if not joined.strip() and not (self.width == 1 and record == [""]):
                self.blank += 1
                continue
            flat += record
            flat += padding[len(record) :]
            characters += len(joined)
            if len(flat) >= BATCH_CELLS or characters >= BATCH_CHARACTERS:
                yield self._batch(flat)
                flat, characters = [], 0
        if flat:
            yield self._batch(flat)

    def of_frame(self, frame: pl.DataFrame, csv: bytes | None) -> Iterator[Batch]:
        blank = None
        for column in frame.iter_columns():
            empty = (column.str.strip_chars() == "").fill_null(True)
            if self.width == 1:
                empty &= column.ne_missing("")
            blank = empty if blank is None else blank & empty
            if not blank.any():
                yield Batch(frame, csv)
                return
        assert blank is not None
        self.blank += int(blank.sum())
        if not blank.all():
            yield Batch(frame.filter(~blank))

    def notes(self) -> list[Note]:
        skipped = [("blank-rows", self.blank, "blank row"), ("comment-rows", self.remarks, "comment line")]
        return [Note(code, f"Left out {counted(count, what)}.") for code, count, what in skipped if count]

    def _batch(self, flat: list[str]) -> Batch:
        cells = pl.Series(flat, dtype=pl.String).replace("", None)
        columns = {name: cells.gather_every(self.width, place) for place, name in enumerate(self.schema)}
        return Batch(pl.DataFrame(columns))
