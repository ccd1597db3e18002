"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from itertools import chain, islice
from typing import Any, BinaryIO

from descent_lab.data.options import ReadAs, ReadOptions
from descent_lab.data.reading.assemble import Reading, assemble_scan
from descent_lab.data.reading.layout import HEAD_RECORDS, Record, filled, find_layout
from descent_lab.data.reading.numbers import is_number
from descent_lab.data.reading.records import Rows
from descent_lab.data.reading.scan import Scan
from descent_lab.data.reading.wording import SHOWN, check_size, listed, quoted, refusing_damage
from descent_lab.errors import BadInput, TooLarge
from descent_lab.limits import MAX_CELLS
from descent_lab.notes import Note

_EXCEL_ROWS = 2**20
# Real sheets shrink about tenfold.
_MAX_RATIO, _ANY_RATIO_BYTES = 100, 2**24


def read_xlsx(file: BinaryIO, options: ReadOptions) -> Reading:
    import openpyxl

    # It warns of each style or extension that it cannot keep, and none is needed here.
    warnings.filterwarnings("ignore", module="openpyxl")
    with refusing_damage("xlsx"):
        _check_archive(file)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        title = _choose(sheets, options.sheet)
    records = _records(sheets[title])
    head = list(islice(records, max(options.header_row or 0, 0) + HEAD_RECORDS))
    layout = find_layout(_squared(head), options.header_row)
    rows, beside = Rows(layout.width), _Beside(layout.width)
    body = beside.trimmed(chain(head[layout.first :], records), layout.first)
    scan = Scan(rows.of_records(body), layout.width, options.decimal, None)
    notes = [*layout.notes, *rows.notes(), *beside.notes()]
    if options.sheet is None and (others := [quoted(other) for other in sheets if other != title]):
        notes.insert(0, Note("sheet", f"Read the sheet {quoted(title)}; set sheet to read {listed(others)}."))
    decimal = options.decimal or scan.decimal
    read_as = ReadAs("xlsx", decimal=decimal, header_row=layout.header_row, sheet=title, sheets=tuple(sheets))
    return assemble_scan(scan, layout.headings, notes, read_as)


def _check_archive(file: BinaryIO) -> None:
    """zipfile never unpacks more than an entry declares."""
    with zipfile.ZipFile(file) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
    check_size(size)
    if size > max(_ANY_RATIO_BYTES, _MAX_RATIO * file.seek(0, 2)):
        raise TooLarge(f"The workbook unpacks to over {_MAX_RATIO} times its size; save the sheet as CSV.")


def _choose(sheets: dict[str, Any], wanted: str | None) -> str:
    """By default the first visible sheet with a table of numbers in it, not a cover page."""
    titles = list(sheets)
    if wanted is None:
        visible = [title for title in titles if sheets[title].sheet_state == "visible"] or titles
        return max(visible[:20], key=lambda title: _rows_with_numbers(sheets[title]))
    by_index = {str(index): title for index, title in enumerate(titles)}
    if wanted not in sheets and wanted not in by_index:
        raise BadInput(
            f"There is no sheet {quoted(wanted)}; choose from {listed([quoted(t) for t in titles])}."
        )
    return wanted if wanted in sheets else by_index[wanted]


def _rows_with_numbers(sheet: Any) -> int:
    """Counted up to three, so that the first real table wins."""
    found = (record for record in islice(_records(sheet), 50) if any(map(is_number, record[:64])))
    return len(list(islice(found, 3)))


def _records(sheet: Any) -> Iterator[Record]:
    """Without blank cells at their ends, or blank rows at the end of the sheet."""
    with refusing_damage("xlsx"):
        # The size that a sheet declares is often wrong.
        sheet.reset_dimensions()
        cells = blank = 0
        for row, values in enumerate(sheet.iter_rows(values_only=True)):
            if (cells := cells + len(values)) > MAX_CELLS or row >= _EXCEL_ROWS:
                raise TooLarge("The sheet spans too many cells; copy the table alone into a new sheet.")
            record = [_text(value) for value in values] if values.count(None) < len(values) else []
            while record and not record[-1]:
                record.pop()
            if record:
                yield from [()] * blank
                yield record
            blank = 0 if record else blank + 1


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def _squared(head: list[Record]) -> list[Record]:
    """All as wide as the table, which ends at the last column that a fifth of the rows reach."""
    lengths = sorted((len(record) for record in head if record), reverse=True)
    width = lengths[len(lengths) // 5] if lengths else 0
    return [record and [*record, *[""] * (width - len(record))] for record in head]


class _Beside:
    """Remarks typed to the right of the table."""

    def __init__(self, width: int) -> None:
        self.width, self.count = width, 0
        self.examples: list[str] = []

    def trimmed(self, records: Iterator[Record], first: int) -> Iterator[Record]:
        for row, record in enumerate(records, first + 1):
            if len(record) > self.width:
                extra = filled(record[self.width :])
                self.count += len(extra)
                self.examples += [
                    f"{quoted(cell)} in row {row}" for cell in extra[: SHOWN - len(self.examples)]
                ]
            yield record[: self.width]

    def notes(self) -> list[Note]:
        if not self.count:
            return []
        return [Note("outside-cells", f"Left out, beside the table: {listed(self.examples, self.count)}.")]
