"""Tables out: delimited text that is safe to open in a spreadsheet, or a workbook."""

import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descent_lab.data.cells import frame_of, spell
from descent_lab.data.options import Dialect
from descent_lab.data.table import Table
from descent_lab.errors import TooLarge

Columns = Mapping[str, pl.Series | NDArray[Any] | list[Any]]


class _Standard(Dialect):
    """For programs, which never split a cell at another delimiter."""


CSV, WORKBOOK = _Standard(), Dialect(workbook=True)

_SHEET_ROWS = 2**20
_FORMULA = r"\s*[=+\-@＝＋－＠]"
# A signed number in any spelling, or a dash for a missing one.
_HARMLESS = r"^\s*[+\-－＋](?:-|[$€£¥₹]?[\d.,'’\p{Zs}]*(?:[eE][+-]?[0-9]+)? ?[%$€£¥₹]?)\s*$"
# Zero-padded codes and ids of over 15 digits are left as text, since a spreadsheet would change them.
_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]{0,14})(\.[0-9]+)?(?:e[+-]?[0-9]{1,2})?)(%?)")
_DATE = re.compile(r"(?:19|2\d)\d\d-\d\d-\d\d( \d\d:\d\d:\d\d)?")


@dataclass(frozen=True)
class Sheet:
    """A header and its rows, a batch at a time. Each column is written by its type, as text or as numbers."""

    names: Sequence[str]
    frames: Iterable[pl.DataFrame]
    # The places of text columns whose numbers and dates a workbook stores as such.
    typed: Collection[int] = ()

    @classmethod
    def of(cls, columns: Columns) -> "Sheet":
        return cls(list(columns), [frame_of([_series(values) for values in columns.values()])])

    @classmethod
    def of_table(cls, table: Table, added: Columns, dialect: Dialect) -> "Sheet":
        """The user's own cells, then `added` with a value for each row. NaN and None are blank."""
        if dialect.workbook and table.rows >= _SHEET_ROWS:
            raise TooLarge(f"A workbook holds fewer than {_SHEET_ROWS:,} rows; ask for CSV.")
        extra = [_series(values) for values in added.values()]
        # A text file's numbers may be written as 1.234,5 or $12.
        respelled = {
            at: table.numbers(column.name)
            for at, column in enumerate(table.columns)
            if dialect.workbook and not table.dialect.workbook and column.kind == "number"
        }

        def frames() -> Iterator[pl.DataFrame]:
            first = 0
            for batch in table.batches():
                cells, rows = batch.get_columns(), slice(first, first := first + batch.height)
                for at, numbers in respelled.items():
                    (spelled,) = spell(numbers[None, rows])
                    cells[at] = spelled.zip_with(spelled.is_not_null(), cells[at])
                yield frame_of([*cells, *(column[rows] for column in extra)])

        typed = {at for at, column in enumerate(table.columns) if column.numeric or column.kind == "date"}
        return cls([*table.headings, *unused_names(list(added), table.headings)], frames(), typed)


def write(sheet: Sheet, dialect: Dialect = CSV) -> Iterator[bytes]:
    """A file, in pieces. `dialect.suffix` and `dialect.media_type` say which kind."""
    if dialect.workbook:
        yield workbook({"Sheet1": sheet})
        return
    yield _delimited(frame_of([pl.Series([name or None], dtype=pl.String) for name in sheet.names]), dialect)
    for frame in sheet.frames:
        yield _delimited(frame, dialect)


def workbook(sheets: Mapping[str, Sheet]) -> bytes:
    """An xlsx file with these sheets, by title. Text is never taken for a formula or a link."""
    import xlsxwriter

    book = xlsxwriter.Workbook(file := io.BytesIO(), {"constant_memory": True, "nan_inf_to_errors": True})
    codes = "0%", "0.0#%", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"
    formats, bold = [book.add_format({"num_format": code}) for code in codes], book.add_format({"bold": True})
    for title, sheet in sheets.items():
        page = book.add_worksheet(title)
        page.freeze_panes(1, 0)
        for at, name in enumerate(sheet.names):
            page.set_column(at, at, min(max(len(name) + 2, 12), 40))
            page.write_string(0, at, name, bold)
        for row, values in enumerate((row for frame in sheet.frames for row in frame.iter_rows()), 1):
            for at, value in enumerate(values):
                if isinstance(value, str):
                    _write_cell(page, row, at, value, formats if at in sheet.typed else None)
                elif value is not None:
                    page.write_number(row, at, value)
    book.close()
    return file.getvalue()


def unused_names(names: Sequence[str], users: Sequence[str]) -> list[str]:
    """Our column names give way to the user's, all with the same ending."""
    taken = {name.lower() for name in users}
    endings = (f"_{copy}" if copy > 1 else "" for copy in count(1))
    ending = next(end for end in endings if taken.isdisjoint(name.lower() + end for name in names))
    return [name + ending for name in names]


def _series(values: pl.Series | NDArray[Any] | list[Any]) -> pl.Series:
    series = pl.Series(values, strict=False)
    if series.dtype.is_float():
        return series.fill_nan(None)
    return series if series.dtype.is_integer() else series.cast(pl.String)


def _write_cell(page: Any, row: int, at: int, text: str, formats: Sequence[Any] | None) -> None:
    if formats and (number := _NUMBER.fullmatch(text)):
        percent = formats[bool(number[2])] if number[3] else None
        page.write_number(row, at, float(number[1]) / (100 if percent else 1), percent)
    elif formats and (date := _DATE.fullmatch(text)) and (moment := _moment(text)):
        page.write_datetime(row, at, moment, formats[2 + bool(date[1])])
    else:
        page.write_string(row, at, text)


def _moment(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _delimited(frame: pl.DataFrame, dialect: Dialect) -> bytes:
    columns, height = frame.get_columns(), frame.height
    if texts := [at for at, column in enumerate(columns) if column.dtype == pl.String]:
        flat = _guarded(pl.concat([columns[at] for at in texts]))
        if not isinstance(dialect, _Standard):
            # A spreadsheet of another country splits `x;=1+1` at the semicolon, whatever the quotes.
            others = ",;\t".replace(dialect.delimiter, "")
            flat = flat.str.replace_all(rf'([{others}])("?(?:[=@]|[+-][\d.]*[^\d\s.,;]))', "${1}'${2}")
        flat = _quoted(flat, dialect.delimiter)
        for index, at in enumerate(texts):
            columns[at] = flat.slice(index * height, height)
    for at, column in enumerate(columns):
        if column.dtype.is_float():
            spelled = column.cast(pl.String).str.strip_suffix(".0")
            if dialect.decimal == ",":
                spelled = _quoted(spelled.str.replace(".", ",", literal=True), dialect.delimiter)
            columns[at] = spelled
    return (
        frame_of(columns)
        .write_csv(include_header=False, separator=dialect.delimiter, quote_style="never")
        .encode()
    )


def _guarded(cells: pl.Series) -> pl.Series:
    """Text that a spreadsheet would run as a formula gets a leading '."""
    signed = np.flatnonzero(cells.str.contains(f"^{_FORMULA}").fill_null(False).to_numpy())
    # Most cells that start with a sign are plain negative numbers, which a cast finds fastest.
    suspects = signed[~np.isfinite(cells.gather(signed).cast(pl.Float64, strict=False).to_numpy())]
    formulas = suspects[~cells.gather(suspects).str.contains(_HARMLESS).to_numpy()]
    return cells.scatter(formulas, "'" + cells.gather(formulas)) if len(formulas) else cells


def _quoted(cells: pl.Series, delimiter: str) -> pl.Series:
    """Also quotes `x;=1+1` between commas, since a spreadsheet may split at both."""
    needed = cells.str.contains(rf'["\r\n\x{ord(delimiter):02x}]|[,;\t]\x27?{_FORMULA}').arg_true()
    doubled = cells.gather(needed).str.replace_all('"', '""', literal=True)
    return cells.scatter(needed, '"' + doubled + '"') if len(needed) else cells
