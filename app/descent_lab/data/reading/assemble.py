"""Naming the columns, telling their kinds apart, and saying what the user should know."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from descent_lab.data.columns import MAX_NAME, Column, Field, default_names
from descent_lab.data.options import ReadAs
from descent_lab.data.reading.scan import Scan, Scanned
from descent_lab.data.reading.wording import SHOWN, counted, listed, quoted
from descent_lab.data.storage import Block, InMemory
from descent_lab.data.table import Table
from descent_lab.data.variance import dominant_column
from descent_lab.errors import BadInput
from descent_lab.model import Floats
from descent_lab.notes import Note

_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[ -]\w{3,9}\.?[ -]\d{2,4}"
    r"|\w{3,9}\.? \d\d?,? \d{4}|\d{4}年\d\d?月\d\d?日)([T ,]+\d\d?:\d\d.*)?|\d\d?:\d\d(:\d\d.*)?"
)
_TOTAL = re.compile(r"(?i)(grand )?totals?:?|sum(me)?:?|gesamt:?|合计|总计|合計")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_]+")


@dataclass(frozen=True)
class Reading:
    table: Table
    read_as: ReadAs

    def need_numbers(self) -> None:
        if not any(column.numeric for column in self.table.columns):
            first = quoted(next(filter(None, self.table.row(0)), ""))
            raise BadInput(
                f"No column holds numbers; the first cell was read as {first}. Choose a table with numbers, "
                "or set delimiter, decimal, header_row or encoding if it was misread."
            )


def assemble_scan(scan: Scan, headings: Sequence[str] | None, notes: list[Note], read_as: ReadAs) -> Reading:
    if any(doubts := [column.ambiguous and column.numeric for column in scan.columns]):
        slot = doubts.index(True)
        where = (
            f"the column {quoted(headings[slot])}" if headings and headings[slot] else f"column {slot + 1}"
        )
        mark, other = (",", ".") if scan.mark(slot) == "," else (".", ",")
        notes.append(
            Note(
                "ambiguous-decimal",
                f"The numbers in {where} can be read in two ways. Here 1{mark}250 is one and a quarter and "
                f"1{other}250 is over a thousand; set decimal to '{other}' if it is the other way round.",
            )
        )
    return Reading(assemble(scan.rows, scan.columns, scan.blocks, headings, notes), read_as)


def assemble(
    rows: int,
    columns: Sequence[Scanned],
    blocks: Sequence[Block],
    headings: Sequence[str] | None,
    notes: list[Note],
) -> Table:
    if not rows or not columns:
        raise BadInput("The file has no rows of data; check that it is the right one, or set header_row.")
    values = InMemory(rows, [c.pieces for c in columns], blocks, sum(c.slot is not None for c in columns))
    # A column with no name and no value is only a delimiter at the start or the end of each line.
    kept = [at for at, c in enumerate(columns) if c.numbers or c.strays or (headings and headings[at])]
    kept = kept or list(range(len(columns)))
    given = [headings[at] for at in kept] if headings else default_names(len(kept))
    names, scanned = _unique_names(given, notes), [columns[at] for at in kept]
    fields = [
        Field(_column(name, found), heading, at if found.numeric else None, found.slot)
        for name, heading, found, at in zip(names, given, scanned, kept, strict=True)
    ]
    draft = Table(values, fields)
    notes += _leave_out_total(draft, scanned)
    fields = [replace(field, column=_set_aside(draft, field)) for field in fields]
    notes += _stray_notes(names, scanned) + _kind_notes([field.column for field in fields], scanned)
    if len(clustered := [field.column.name for field in fields if field.column.default]) > 1:
        variances = [_variance(draft.numbers(name)) for name in clustered]
        notes += filter(None, [dominant_column(clustered, variances)])
    return Table(values, fields, notes)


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


def _column(name: str, found: Scanned) -> Column:
    if found.numeric:
        return Column(name, numeric=True, default=True, kind="number")
    dates = sum(bool(_DATE.fullmatch(text.strip()[:80])) for _, text in found.examples)
    return Column(
        name, numeric=False, default=False, kind="date" if 2 * dates > len(found.examples) else "text"
    )


def _set_aside(table: Table, field: Field) -> Column:
    """Ids, and dates written as numbers, are not measurements."""
    column, words = field.column, [word.lower() for word in _WORD.findall(field.heading)]
    says_id = not field.heading.strip() or words in (["index"], ["unnamed", "0"]) or "id" in words
    if not (says_id or "index" in words or words[-1:] == ["date"]):
        return column
    numbers = table.numbers(column.name) if column.numeric else np.empty(0)
    numbers = numbers[~np.isnan(numbers)]
    whole = bool((numbers == np.round(numbers)).all())
    if not says_id and "index" not in words:
        return replace(column, default=False, kind="date") if column.numeric and whole else column
    # A "refractive index" is a measurement; a "row index" is not.
    if not (says_id or whole):
        return column
    if not (column.numeric and len(np.unique(numbers)) == len(numbers)):
        # Long ids may differ only beyond a float's precision.
        cells = table.text(column.name).drop_nulls()
        if not 0 < cells.n_unique() == len(cells):
            return column
    return replace(column, default=False, kind="id")


def _leave_out_total(table: Table, columns: Sequence[Scanned]) -> list[Note]:
    """A last row that sums the others stays in the table, with its numbers missing."""
    if table.rows < 3 or not any(column.strays for column in columns):
        return []
    last = table.row(table.rows - 1)
    label = next((cell.strip() for cell in last if cell and cell.strip()), "")
    if not _TOTAL.fullmatch(label):
        return []
    numeric = [column.name for column in table.columns if column.numeric]
    with np.errstate(all="ignore"):
        if not any(np.isclose(np.nansum(n[:-1]), n[-1], rtol=0.01) for n in map(table.numbers, numeric)):
            return []
    for column in columns:
        column.pieces[-1] = np.append(column.pieces[-1][:-1], np.nan)
    return [
        Note("total-row", f"Row {table.rows:,}, {quoted(label)}, sums the others, so it is not clustered.")
    ]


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


def _kind_notes(columns: Sequence[Column], scanned: Sequence[Scanned]) -> list[Note]:
    def described(column: Column, found: Scanned) -> str:
        if column.kind == "text" and found.numbers and found.examples:
            row, text = found.examples[0]
            return f"{quoted(column.name)} (row {row + 1} holds {quoted(text)})"
        return quoted(column.name) + ("" if found.numbers or found.strays else " (empty)")

    notes = []
    for kind in "id", "date", "text":
        if names := [described(*pair) for pair in zip(columns, scanned, strict=True) if pair[0].kind == kind]:
            what = (
                f"{kind} column {names[0]} is" if len(names) == 1 else f"{kind} columns {listed(names)} are"
            )
            notes.append(Note(f"{kind}-column", f"The {what} kept for the export, but not clustered."))
    return notes


def _variance(numbers: Floats) -> float:
    """It works in place, since a column may be large. Past the range of a float it is infinite."""
    missing = np.isnan(numbers)
    with np.errstate(over="ignore", invalid="ignore"):
        numbers -= numbers[missing.argmin()]
        numbers[missing] = 0
        count = max(len(numbers) - int(missing.sum()), 1)
        variance = float(np.einsum("i,i", numbers, numbers) / count - (numbers.sum() / count) ** 2)
    return np.inf if np.isnan(variance) else max(variance, 0)
