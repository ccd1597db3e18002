"""From scanned columns to a table: their names and roles, the rows that are not data, and the notes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import polars as pl

from descent_lab.data.columns import MAX_NAME, Column, Field, default_names
from descent_lab.data.options import Dialect, ReadAs
from descent_lab.data.reading.numbers import is_missing, is_number
from descent_lab.data.reading.roles import MEASUREMENT, Verdict, role_of_numbers, role_of_text, sparsest
from descent_lab.data.reading.scan import Scan, Scanned
from descent_lab.data.reading.totals import summary_rows
from descent_lab.data.storage import InMemory
from descent_lab.data.table import Table
from descent_lab.data.variance import dominant_column
from descent_lab.errors import BadInput
from descent_lab.model import Floats
from descent_lab.notes import Note
from descent_lab.wording import SHOWN, counted, listed, quoted

_LONGEST_FOOTER = 20
_VARIANCE_ROWS = 50_000


@dataclass(frozen=True)
class Known:
    """What a file's format says about its table, besides the cells."""

    # By the column's place.
    roles: Mapping[int, Verdict] = field(default_factory=dict)
    hidden_rows: Sequence[int] = ()
    # A bare array, all of whose columns are measurements.
    plain: bool = False
    # People laid it out, so it may have totals and a footer.
    report: bool = True
    # Its header has several rows.
    stacked: bool = False
    dialect: Dialect | None = None


@dataclass(frozen=True)
class Reading:
    table: Table
    read_as: ReadAs

    def need_numbers(self) -> None:
        if not any(column.numeric for column in self.table.columns):
            if unread := [note for note in self.table.notes if note.code == "uncomputed-formulas"]:
                raise BadInput(unread[0].message)
            first = quoted(next(filter(None, self.table.row(0)), ""))
            raise BadInput(
                f"No column holds numbers; the first cell was read as {first}. Choose a table with numbers, "
                "or set `delimiter`, `decimal`, `header_row` or `encoding` if it was misread."
            )


def assemble(scan: Scan, headings: Sequence[str] | None, notes: list[Note], known: Known) -> Table:
    rows, columns, blocks = scan.rows, scan.columns, scan.blocks
    if not rows or not columns:
        raise BadInput("The file has no rows of data; check that it is the right one, or set `header_row`.")
    values = InMemory(rows, [c.pieces for c in columns], blocks, sum(c.slot is not None for c in columns))
    # A column with no name and no value is only a delimiter at the start or the end of each line.
    kept = [at for at, c in enumerate(columns) if c.numbers or c.strays or (headings and headings[at])]
    kept = kept or list(range(len(columns)))
    given = [headings[at] for at in kept] if headings else default_names(len(kept))
    names, scanned = _unique_names(given, notes), [columns[at] for at in kept]

    def fields_of(verdicts: Iterable[Verdict]) -> list[Field]:
        return [
            Field(
                Column.of(name, found.numeric, *verdict), heading, at if found.numeric else None, found.slot
            )
            for name, heading, found, at, verdict in zip(names, given, scanned, kept, verdicts, strict=True)
        ]

    def unjudged() -> Table:
        return Table(
            values, fields_of(MEASUREMENT if found.numeric else ("text", "text") for found in scanned)
        )

    # A footer's words may have made a column of numbers look like text.
    notes += _leave_out_footer(unjudged(), scanned) if known.report else []
    draft = unjudged()
    notes += _decimal_notes(names, scanned)
    notes += _leave_out_totals(draft, scanned, known.hidden_rows) if known.report else []
    if known.plain:
        verdicts = [(column.role, column.reason) for column in draft.columns]
    else:
        verdicts = _roles(draft, bool(headings), known.stacked, [known.roles.get(at) for at in kept])
    fields = fields_of(verdicts)
    notes += _stray_notes(names, scanned) + _role_notes([given.column for given in fields], scanned)
    if len(clustered := [given.column.name for given in fields if given.column.default]) > 1:
        variances = [_variance(draft.numbers(name)) for name in clustered]
        notes += filter(None, [dominant_column(clustered, variances)])
    return Table(values, fields, notes, dialect=known.dialect)


def _unique_names(headings: Sequence[str], notes: list[Note]) -> list[str]:
    wanted = [heading.strip()[: MAX_NAME - 10] or f"column {at + 1}" for at, heading in enumerate(headings)]
    taken, renamed = set(wanted), []
    names: list[str] = []
    copies: dict[str, int] = {}
    for name in wanted:
        unique = name
        while name in copies and unique in taken:
            copies[name] += 1
            unique = f"{name}_{copies[name]}"
        if unique != name:
            renamed.append(quoted(unique))
        copies.setdefault(name, 1)
        taken.add(unique)
        names.append(unique)
    if renamed:
        notes.append(Note("duplicate-names", f"Columns that repeat a name are called {listed(renamed)}."))
    return names


def _roles(table: Table, has_header: bool, stacked: bool, known: Sequence[Verdict | None]) -> list[Verdict]:
    first_cells = cache(lambda: next(table.batches()))

    def cells(at: int) -> pl.Series:
        return first_cells().to_series(at)

    verdicts: list[Verdict] = []
    gaps, any_number = [], np.zeros(table.rows, bool)
    for at, (column, heading) in enumerate(zip(table.columns, table.headings, strict=True)):
        if column.numeric:
            numbers = table.numbers(column.name)
            judged = role_of_numbers(heading if has_header else None, at == 0, numbers, partial(cells, at))
            if stacked and at == 0 and judged == MEASUREMENT:
                # Above its row index, pandas writes the names of the header's own rows.
                judged = role_of_numbers(None, True, numbers, partial(cells, at))
            any_number |= (present := ~np.isnan(numbers))
            gaps.append(table.rows - int(np.count_nonzero(present)))
        else:
            judged = role_of_text(heading, cells(at))
            gaps.append(0)
        declared = known[at]
        verdicts.append(
            declared if declared and (judged == MEASUREMENT or declared[0] == "hidden") else judged
        )
    if MEASUREMENT not in verdicts:
        # The only numbers of a table are what its owner wants clustered, unless they are named as ids.
        verdicts = [
            MEASUREMENT if column.numeric and not (has_header and verdict[0] == "id") else verdict
            for column, verdict in zip(table.columns, verdicts, strict=True)
        ]
    places, rows = (
        [at for at, verdict in enumerate(verdicts) if verdict == MEASUREMENT],
        int(any_number.sum()),
    )
    missing, names = [gaps[at] - (table.rows - rows) for at in places], table.names
    for at in sparsest(missing, rows, lambda at: table.numbers(names[places[at]])):
        verdicts[places[at]] = "sparse", f"missing in {missing[at]:,} of {rows:,} rows"
    return verdicts


def _leave_out_totals(table: Table, columns: Sequence[Scanned], hidden: Sequence[int]) -> list[Note]:
    """Totals, averages and hidden rows stay in the table, with their numbers missing."""
    has_text = not all(column.numeric for column in columns)
    worded = {row for column in columns if column.numeric for row, _ in column.examples}
    search = partial(summary_rows, table, next(table.batches()) if has_text else None, worded)
    totals, notes = search(), []
    if hidden:
        # A total may count the hidden rows or not.
        _blank_rows(columns, hidden)
        totals = sorted({*totals, *search()})
    if totals:
        rows = [
            f"{row + 1:,}" + "".join(f" ({quoted(c)})" for c in _label(table.row(row)))
            for row in totals[:SHOWN]
        ]
        what = (
            "Row {} sums or averages others, so it is"
            if len(totals) == 1
            else "Rows {} sum or average others, so they are"
        )
        notes.append(Note("total-row", f"{what.format(listed(rows, len(totals)))} not clustered."))
    _blank_rows(columns, totals)
    return notes


def _leave_out_footer(table: Table, columns: Sequence[Scanned]) -> list[Note]:
    """The last rows that have words in one cell and nothing in the others."""
    if len(columns) < 2 or not any(column.strays for column in columns):
        return []
    tail, lines = table.cells(max(table.rows - _LONGEST_FOOTER, 1), table.rows), list[str]()
    while tail and sum(map(bool, row := tail.pop())) == 1 and _label(row):
        lines += _label(row)
        column = next(column for column, cell in zip(columns, row, strict=True) if cell)
        column.strays -= 1
        column.examples = [example for example in column.examples if example[0] < table.rows - len(lines)]
    if not lines:
        return []
    return [
        Note(
            "footer-rows",
            f"Not clustered: {counted(len(lines), 'line')} below the table, from {quoted(lines[-1])}.",
        )
    ]


def _label(row: Sequence[str | None]) -> list[str]:
    """The first cell of a row that holds a word, if any does."""
    return [cell.strip() for cell in row if cell and not is_number(cell) and not is_missing(cell)][:1]


def _blank_rows(columns: Sequence[Scanned], rows: Sequence[int]) -> None:
    for column in columns if len(rows) else ():
        column.blank(np.array(rows))


def _decimal_notes(names: Sequence[str], columns: Sequence[Scanned]) -> list[Note]:
    for name, found in zip(names, columns, strict=True):
        if found.ambiguous and found.numeric:
            mark, other = found.mark, "." if found.mark == "," else ","
            return [
                Note(
                    "ambiguous-decimal",
                    f"The numbers in {quoted(name)} can be read in two ways. Here 1{mark}250 is one and a "
                    f"quarter and 1{other}250 is over a thousand; set `decimal` to '{other}' if it is the "
                    "other way round.",
                )
            ]
    return []


def _stray_notes(names: Sequence[str], columns: Sequence[Scanned]) -> list[Note]:
    affected = [
        (name, found) for name, found in zip(names, columns, strict=True) if found.numeric and found.strays
    ]
    notes = []
    for name, found in affected[: 2 * SHOWN]:
        cells = listed([f"{quoted(text)} in row {row + 1}" for row, text in found.examples], found.strays)
        verb = "is not a number and counts" if found.strays == 1 else "are not numbers and count"
        notes.append(Note("stray-cells", f"In the column {quoted(name)}, {cells} {verb} as missing."))
    if rest := affected[2 * SHOWN :]:
        where = listed([quoted(name) for name, _ in rest])
        cells = counted(sum(found.strays for _, found in rest), "more cell")
        notes.append(Note("stray-cells", f"Not numbers either, and so missing: {cells} in {where}."))
    return notes


def _role_notes(columns: Sequence[Column], scanned: Sequence[Scanned]) -> list[Note]:
    described: dict[str, list[str]] = {}
    for column, found in zip(columns, scanned, strict=True):
        reason = column.reason
        if column.kind == "text" and found.numbers and found.examples:
            reason = f"row {found.examples[0][0] + 1} holds {quoted(found.examples[0][1])}"
        if not column.default:
            code = "text" if column.kind == "text" and column.role != "hidden" else column.role
            described.setdefault(code, []).append(f"{quoted(column.name)} ({reason})")
    return [
        Note(f"{code}-column", f"Kept for the export, but not clustered: {listed(names)}.")
        for code, names in described.items()
    ]


def _variance(numbers: Floats) -> float:
    """Of evenly spaced rows, which is enough for a hint. Past the range of a float it is infinite."""
    sample = numbers[:: len(numbers) // _VARIANCE_ROWS | 1]
    if not len(sample := sample[~np.isnan(sample)]):
        return 0
    with np.errstate(over="ignore", invalid="ignore"):
        variance = float(sample.var())
    return np.inf if np.isnan(variance) else variance
