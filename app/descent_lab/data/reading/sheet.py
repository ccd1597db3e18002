"""Workbooks: xlsx, xlsb, xls and ods."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import python_calamine as calamine

from descent_lab.data.columns import check_shape
from descent_lab.data.options import ReadAs, ReadOptions
from descent_lab.data.reading.archives import WorkbookKind
from descent_lab.data.reading.assemble import Known, Reading, assemble
from descent_lab.data.reading.layout import HEAD_RECORDS, Record, filled, find_layout
from descent_lab.data.reading.looks import PERCENT, Looks, looks_of
from descent_lab.data.reading.numbers import is_number
from descent_lab.data.reading.typed import cell_text, scan_columns
from descent_lab.errors import BadInput, TooLarge
from descent_lab.notes import Note
from descent_lab.wording import SHOWN, counted, listed, quoted

# A sheet's values from A1, with None for an empty cell.
Grid = list[list[Any]]

_SHEET_ROWS = 2**20
_ABOUT_THE_DATA = re.compile(r"(?i)code.?book|dictionary|read.?me|meta.?data|^(variables|notes|legend|info)$")


def read_workbook(path: Path, options: ReadOptions, kind: WorkbookKind, streaming: bool = False) -> Reading:
    """`streaming` reads an xlsx sheet row by row, which is slow but takes no memory for empty cells."""
    try:
        book = calamine.CalamineWorkbook.from_path(path)
    except calamine.PasswordError:
        raise BadInput("This workbook has a password; save a copy without one.") from None

    @cache
    def grid(title: str) -> Grid:
        if streaming:
            return _streamed(path, title)
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        return sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)

    sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
    titles = [each.name for each in sheets]
    visible = [each.name for each in sheets if each.visible == calamine.SheetVisibleEnum.Visible]
    title = _data_sheet(visible or titles, grid) if options.sheet is None else _named(titles, options.sheet)
    with book, ThreadPoolExecutor(1) as pool:
        looking = pool.submit(looks_of, path, kind, title)
        rows, looks = grid(title), looking.result()
    notes = _show_as_formatted(rows, looks)
    if options.sheet is None and (others := [quoted(other) for other in titles if other != title]):
        notes.insert(
            0, Note("sheet", f"Read the sheet {quoted(title)}; set `sheet` to read {listed(others)}.")
        )
    return _read_grid(rows, looks, options, notes, ReadAs(kind, sheet=title, sheets=tuple(titles)))


def _read_grid(rows: Grid, looks: Looks, options: ReadOptions, notes: list[Note], read_as: ReadAs) -> Reading:
    layout = find_layout(_head(rows, max(options.header_row or 0, 0) + HEAD_RECORDS), options.header_row)
    width = layout.width
    inside = [row[:width] for row in rows]
    body = [at for at, row in enumerate(inside) if at >= layout.first and (any(row) or 0 in row)]
    check_shape(len(body), width)
    notes += layout.notes + _outside(rows, layout.first, width)
    if body and (blank := body[-1] + 1 - layout.first - len(body)):
        notes.append(Note("blank-rows", f"Left out {counted(blank, 'blank row')}."))
    columns = [column[:-1] for column in zip_longest(*(inside[at] for at in body), [None] * width)]
    unseen = {row for span in looks.hidden_rows for row in span[: len(rows)]}
    if hidden := [index for index, at in enumerate(body) if at in unseen]:
        where = listed([f"{body[index] + 1:,}" for index in hidden[:SHOWN]], len(hidden))
        notes.append(
            Note("hidden-rows", f"Kept, but not clustered, since the sheet hides them: rows {where}.")
        )
    known = Known(
        {at: ("hidden", "hidden in the sheet") for span in looks.hidden_columns for at in span[:width]},
        hidden,
        stacked=layout.stacked,
        dialect=read_as.dialect,
    )
    # Rows that are left out must keep their cells for the export, which takes longer.
    for keep_cells in bool(hidden), True:
        scan = scan_columns(columns, layout.headings, options.decimal, keep_cells)
        table = assemble(scan, layout.headings, list(notes), known)
        if keep_cells or all(note.code != "total-row" for note in table.notes):
            break
    read_as.decimal, read_as.header_row = options.decimal or scan.decimal, layout.header_row
    return Reading(table, read_as)


def _named(titles: Sequence[str], wanted: str) -> str:
    by_index = {str(index): title for index, title in enumerate(titles)}
    if wanted not in titles and wanted not in by_index:
        raise BadInput(
            f"There is no sheet {quoted(wanted)}; choose from {listed([quoted(t) for t in titles])}."
        )
    return wanted if wanted in titles else by_index[wanted]


def _data_sheet(titles: Sequence[str], grid: Callable[[str], Grid]) -> str:
    """Not a cover or a codebook: the first clear table of numbers, or else the sheet with the most."""
    titles = [title for title in titles if not _ABOUT_THE_DATA.search(title)][:20] or titles
    if len(titles) == 1:
        return titles[0]
    counts = {}
    for title in titles:
        head = [filled(record[:64]) for record in _head(grid(title), HEAD_RECORDS)]
        numbers = [sum(map(is_number, record)) for record in head]
        counts[title], rows = sum(numbers), sum(map(bool, numbers))
        if rows >= HEAD_RECORDS // 2 or (rows >= 3 and 2 * counts[title] > sum(map(len, head))):
            break
    return max(counts, key=lambda title: counts[title])


def _streamed(path: Path, title: str) -> Grid:
    import openpyxl

    book = openpyxl.load_workbook(path, read_only=True, data_only=True, keep_links=False)
    sheet: Any = book[title]
    # The size that a sheet declares would pad every row.
    sheet.reset_dimensions()
    rows = list(map(list, islice(sheet.iter_rows(values_only=True), _SHEET_ROWS + 1)))
    book.close()
    if len(rows) > _SHEET_ROWS:
        raise TooLarge("The sheet spans too many cells; copy the table alone into a new sheet.")
    return rows


def _show_as_formatted(rows: Grid, looks: Looks) -> list[Note]:
    """0.19 shown as 19% becomes that text, and so does 123 shown as 00123."""

    def value(row: int, column: int) -> Any:
        return rows[row][column] if row < len(rows) and column < len(rows[row]) else None

    for (row, column), shown in looks.formats.items():
        if type(number := value(row, column)) in (int, float):
            if shown == PERCENT:
                rows[row][column] = f"{number * 100:.15g}%"
            elif number % 1 == 0:
                rows[row][column] = str(int(number)).zfill(len(shown))
    for row, column in looks.uncomputed:
        if value(row, column) is not None:
            rows[row][column] = None
    if not looks.uncomputed:
        return []
    from openpyxl.utils import get_column_letter

    cells = [f"{get_column_letter(column + 1)}{row + 1}" for row, column in looks.uncomputed[:SHOWN]]
    return [
        Note(
            "uncomputed-formulas",
            "These formulas have no computed value, and count as missing: "
            f"{listed(cells, len(looks.uncomputed))}. Open the workbook in a spreadsheet and save it again.",
        )
    ]


def _head(rows: Grid, count: int) -> list[Record]:
    """The first rows as text. The table ends at the last column that a fifth of them reach."""
    head = [[cell_text(value) or "" for value in row] for row in rows[:count]]
    lengths = [max((at + 1 for at, cell in enumerate(record) if cell), default=0) for record in head]
    reached = sorted(filter(None, lengths), reverse=True)
    width = reached[len(reached) // 5] if reached else 0
    return [
        [*record[:length], *[""] * (width - length)] if length else []
        for record, length in zip(head, lengths, strict=True)
    ]


def _outside(rows: Grid, first: int, width: int) -> list[Note]:
    """Remarks typed to the right of the table."""
    found = [
        (number, text)
        for number, row in enumerate(rows[first:], first + 1)
        if len(row) > width and row[width:].count(None) < len(row) - width
        for text in filled([cell_text(value) or "" for value in row[width:]])
    ]
    cells = [f"{quoted(text)} in row {number}" for number, text in found[:SHOWN]]
    return (
        [Note("outside-cells", f"Left out, beside the table: {listed(cells, len(found))}.")] if found else []
    )
