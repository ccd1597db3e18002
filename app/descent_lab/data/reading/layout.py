"""Finding the header and the first row of data among a file's first records."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from descent_lab.data.columns import check_shape
from descent_lab.data.options import NO_HEADER
from descent_lab.data.reading.numbers import is_missing, is_number
from descent_lab.errors import BadInput
from descent_lab.notes import Note
from descent_lab.wording import counted, listed, quoted

Record = Sequence[str]

HEAD_RECORDS = 300
_SAMPLE_RECORDS, _SAMPLE_COLUMNS = 30, 64
_COMMENT = re.compile(r"#+(\s|$|[A-Za-z][a-z])|% |// ")
# The line that Markdown and SQL shells draw under a header.
_RULE = re.compile(r"[:-]{3,}( +[:-]{3,})*")
_MOST_HEADER_ROWS = 3
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[°%µ²³$€£/].*|[nukcdmKMGh]?(?:m|g|s|[lL]|Hz|Pa|Wh?|V|A|N|J|B|mol|bar|cal)[23]?"
    r"|[hKCFt]|(?i:mins?|secs?|hrs?|yrs?|lbs?|ft|in|oz|mph|rpm|bpm|pp[mb]|deg.?|rad|db|usd|eur|gbp|pcs|mmhg"
    r"|(?:unit|year|month|day|hour|minute|second|gram|count|degree)s?|(?:milli|centi|kilo)\w+|met(?:er|re)s?)"
)


@dataclass(frozen=True)
class Layout:
    """`header_row` and `first` index the records. A table with no header has no `headings`."""

    width: int
    header_row: int
    headings: list[str] | None
    first: int
    notes: list[Note]
    # The header has several rows of names.
    stacked: bool = False


def filled(record: Record) -> list[str]:
    return [cell for cell in map(str.strip, record) if cell]


def is_remark(record: Record, width: int) -> bool:
    """A comment line, Excel's hint at the delimiter, or the fence around a table copied from Markdown."""
    if record[0].startswith(("```", "sep=")):
        return len(filled(record)) == 1
    if not _COMMENT.match(" ".join(record[:2])):
        return False
    # A row of data may start with such a sign too, but it has the table's width and numbers.
    numbers = [is_number(cell) for cell in record[1:] if not is_missing(cell)]
    is_data = all(numbers) if record[0] in ("#", "%", "//") else any(numbers) or not numbers
    return len(record) != width or width == 1 or not is_data


class _Head:
    """Judges the first records against the last ones, which are taken to be data."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = records
        self.rows = [index for index, record in enumerate(records) if any(map(str.strip, record))]
        if not self.rows:
            raise BadInput("The file is empty; choose one that holds a table.")
        self.sample = [records[index] for index in self.rows[len(self.rows) // 2 :][-_SAMPLE_RECORDS:]]
        self.length = Counter(map(len, self.sample)).most_common(1)[0][0]
        check_shape(0, self.length - 1)
        self.usual = median_low(len(filled(record)) for record in self.sample)
        self.numeric = [
            place for place in range(self.length)[-_SAMPLE_COLUMNS:] if self._holds_numbers(place)
        ]

    def _holds_numbers(self, place: int) -> bool:
        cells = [
            record[place] for record in self.sample if place < len(record) and not is_missing(record[place])
        ]
        return bool(cells) and 2 * sum(map(is_number, cells)) >= len(cells)

    def tally(self, row: int) -> tuple[list[str], list[str]]:
        """The numbers and the words that a record has in the columns of numbers."""
        record = self.records[row]
        cells = [record[place] for place in self.numeric if place < len(record) and record[place].strip()]
        numbers = [cell for cell in cells if is_number(cell)]
        return numbers, [cell.strip() for cell in cells if not is_number(cell) and not is_missing(cell)]

    def spans_table(self, row: int) -> bool:
        record = self.records[row]
        if is_remark(record, self.length):
            return False
        return 2 * len(filled(record)) > self.usual and len(record) >= self.length - 1

    def is_data(self, row: int) -> bool:
        numbers, words = self.tally(row)
        spans = self.spans_table(row) or (len(self.records[row]) == self.length and not words)
        return spans and len(numbers) > len(words)

    def headings(self, row: int) -> list[str]:
        cells = [cell.strip() for cell in self.records[row]]
        # NumPy writes its header as a comment.
        if cells[:1] == ["#"] and len(cells) > self.length:
            return cells[1:]
        if cells and cells[0].startswith("# ") and not cells[0].startswith("# of "):
            cells[0] = cells[0][2:]
        # R leaves out the cell above its row names.
        firsts = {record[0] for record in self.sample}
        if len(cells) == self.length - 1 and len(firsts) == len(self.sample):
            return ["", *cells] if any(filled(record[-1:]) for record in self.sample) else cells
        return cells

    def find_header(self) -> int:
        rows = self._below_preamble()
        data = next((row for row in rows if self.is_data(row) and not self._years_over_names(row)), None)
        if data is None:
            return max(rows[:_SAMPLE_RECORDS], key=lambda row: self.spans_table(row))
        above = [row for row in rows if row < data and self._could_name(row, data)]
        if not above:
            return data if self._numbers_name_columns(data) else NO_HEADER
        # A blank line parts a title from the table, but may also stand between the names and their units.
        gaps = [at for at in range(1, len(above)) if above[at] - 1 not in self.rows]
        candidates = above[max(gaps, default=0) :]
        if gaps and len(candidates) == 1 and self.is_units(above[-1], surely=True):
            return above[-2]
        return max(candidates, key=lambda row: self._merit(row, is_first=row == candidates[0]))

    def _years_over_names(self, row: int) -> bool:
        """Years pass for data, but not with a row of names below them."""
        if row + 1 == len(self.records) or not _years(self.tally(row)[0]):
            return False
        numbers, words = self.tally(row + 1)
        return len(words) > 1 and not numbers

    def _merit(self, row: int, is_first: bool) -> tuple[int, ...]:
        """Rank a row as the header: column names are distinct and fill the row, unlike groups or a title."""
        names = self.headings(row)
        distinct = len(set(filled(names[1:]))) + (len(self.records[row]) == self.length)
        return (
            not self.is_units(row, surely=True),
            distinct,
            is_first or not self.is_units(row),
            bool(names[0]),
        )

    def _could_name(self, row: int, data: int) -> bool:
        names = self.headings(row)
        if (first := self.records[row][0]).startswith(("```", "sep=")):
            return False
        if (
            first.startswith(("#", "%", "//"))
            and not self.spans_table(row)
            and (len(names) != self.length or row + 1 < data or any(name.endswith(":") for name in names))
        ):
            return False
        named = len(filled(names)) + (names[:1] == [""])
        if 2 * named <= self.usual or len(names) < self.length - 1:
            return False
        # A row of missing values is not a header, but in the first row "Na" is sodium.
        cells = [names[place] for place in self.numeric if place < len(names)]
        return not all(map(is_missing, cells)) or (row == self.rows[0] and "Na" in cells)

    def _below_preamble(self) -> list[int]:
        """Details such as "Rows, 150" can pass for data, but a blank line and a header come after them."""
        plain = [row for row in self.rows if not self.records[row][0].startswith("#")]
        # Lines such as "#version,2" are comments if a header follows them.
        if (
            plain
            and plain[0] != self.rows[0]
            and self.continues_header(plain[0])
            and not self.is_units(plain[0])
        ):
            return self.rows[self.rows.index(plain[0]) :]
        for at, (before, row) in enumerate(pairwise(self.rows[:_SAMPLE_RECORDS]), 1):
            _, words = self.tally(row)
            if len(above := [r for r in self.rows[:at] if self.is_data(r)]) > 3:
                break
            if above and row > before + 1 and len(words) == len(self.numeric) and self.spans_table(row):
                repeated = any(self.records[row] == self.records[earlier] for earlier in self.rows[:at])
                if not repeated and len(words) > 1:
                    return self.rows[at:]
        return self.rows

    def _numbers_name_columns(self, row: int) -> bool:
        """Whether a row of numbers is a header: it holds a word, the 0, 1, 2 of pandas, or years."""
        numbers, words = self.tally(row)
        if words:
            return True
        record, below = self.records[row], [self.tally(later)[0] for later in self.rows if later > row][:5]
        if record[0].strip() == "" and all(filled(later[:1]) for later in self.sample):
            return list(record[1:]) == [str(place) for place in range(len(record) - 1)]
        if len(numbers) < 2 or not below:
            return False
        if list(record) == [str(place) for place in range(len(record))]:
            return all("." in cell for later in below for cell in later)
        return _years(numbers) and numbers == sorted(set(numbers)) and not any(map(_years, below))

    def is_units(self, row: int, surely: bool = False) -> bool:
        """`surely` asks for brackets, since columns may be called m, g and s too."""
        numbers, words = self.tally(row)
        if not surely and _RULE.fullmatch(" ".join(self.records[row]).strip()):
            return True
        if not words or any(number.strip() not in ("1", "(1)") for number in numbers):
            return False
        if surely:
            return all(word[0] in "([" for word in words)
        known = sum(bool(_UNIT.fullmatch(word[:40])) and not word.startswith("#") for word in words)
        return 2 * known > len(words) + len(numbers)

    def continues_header(self, row: int) -> bool:
        """Words over most columns of numbers, or years, which pass for numbers."""
        numbers, words = self.tally(row)
        if numbers:
            below = [self.tally(later)[0] for later in self.rows if later > row][:5]
            return len(numbers) > 1 and _years(numbers) and not any(map(_years, below))
        only_words = len(words) == len(filled(self.records[row]))
        return len(words) > 1 and (only_words or 2 * len(words) > len(self.numeric))

    def group_rows(self, row: int, names: Sequence[str]) -> list[int]:
        """The rows of merged cells above a header, where its own names repeat or leave gaps."""
        above: list[int] = []
        if len(set(filled(names[1:]))) < len(names) - 1 or not names[0]:
            while row and len(above) < _MOST_HEADER_ROWS - 1 and len(filled(self.records[row - 1])) > 1:
                if len(self.records[row := row - 1]) < len(names) - 1 or is_remark(self.records[row], 0):
                    break
                above.insert(0, row)
        return above


def find_layout(records: Sequence[Record], header_row: int | None) -> Layout:
    head = _Head(records)
    row = head.find_header() if header_row is None else header_row
    if row == NO_HEADER:
        first = next((row for row in head.rows if head.spans_table(row) or head.is_data(row)), head.rows[0])
        notes = _skipped(head, first)
        if header_row is None:
            notes.append(
                Note("no-header", "The first row was read as data; set `header_row` if it names columns.")
            )
        return Layout(max(head.length, len(records[first])), NO_HEADER, None, first, notes)
    if row not in head.rows:
        raise BadInput(
            f"Row {row + 1:,} is blank or past the end; set `header_row` to the row of column names."
        )
    width = max(head.length, len(head.headings(row)))
    lower, units = list[int](), list[int]()
    for below in [later for later in head.rows[:-1] if later > row][:_MOST_HEADER_ROWS]:
        if head.is_units(below):
            units.append(below)
        # pandas gives the name of its row index a line of its own.
        elif head.continues_header(below) or (lower and filled(records[below]) == [records[below][0]]):
            lower.append(below)
        else:
            break
    names = head.headings(row)
    upper = head.group_rows(row, names + [""] * (width - len(names))) if header_row is None else []
    # Where one row names every column, the others only describe them.
    joined = [*upper, row, *lower] if upper or not _names_all(names, width) else [row]
    notes = _skipped(head, joined[0])
    for left_out in sorted({*units, *lower} - set(joined)):
        cells = listed([quoted(cell) for cell in filled(records[left_out])])
        notes.append(
            Note("units-row", f"A row under the header was read as part of it, not as data: {cells}.")
        )
    headings = _join([head.headings(each) for each in joined], width)
    return Layout(width, row, headings, max([row, *units, *lower]) + 1, notes, bool(upper or lower))


def _years(cells: Sequence[str]) -> bool:
    return all(re.fullmatch(r"(19|20)[0-9][0-9]", cell.strip()) for cell in cells)


def _names_all(names: Sequence[str], width: int) -> bool:
    return len({name for name in names[1:] if name and not is_number(name)}) == width - 1


def _join(rows: Sequence[list[str]], width: int) -> list[str]:
    """One name for each column. A merged cell has its text at the left, and covers the named columns."""
    names = [""] * width
    for row in reversed(rows):
        cells = [*row, *[""] * width][:width]
        for at in range(1, width):
            if not cells[at] and names[at] and names[at - 1]:
                cells[at] = cells[at - 1]
        names = [
            name if cell == name else f"{cell} {name}".strip()
            for cell, name in zip(cells, names, strict=True)
        ]
    return names


def _skipped(head: _Head, first: int) -> list[Note]:
    above = [filled(head.records[row]) for row in head.rows if row < first]
    if not above:
        return []
    return [
        Note(
            "title-rows",
            f"Left out {counted(len(above), 'line')} above the table, from {quoted(' '.join(above[0]))}. "
            "Set `header_row` if the table starts elsewhere.",
        )
    ]
