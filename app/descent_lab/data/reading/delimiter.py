"""Splitting lines into cells, and finding the character that does it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from descent_lab.data.options import WHITESPACE, ReadOptions
from descent_lab.data.reading.numbers import is_missing, is_number
from descent_lab.errors import BadInput

if TYPE_CHECKING:
    from _csv import Reader

_CANDIDATES = ("\t", ";", "|", ",", WHITESPACE)
_NAMED = {
    "tab": "\t",
    "\\t": "\t",
    "space": WHITESPACE,
    "whitespace": WHITESPACE,
    "comma": ",",
    "semicolon": ";",
}
_SAMPLE_LINES, _SAMPLE_CELLS = 30, 40


@dataclass(frozen=True)
class Splitter:
    delimiter: str
    # A space follows each delimiter, and is no part of the cell.
    padded: bool = False
    # Lines such as 1,5 were split in two, though each may be one number.
    doubtful: bool = False
    # Tabs are doubled to line the columns up, so two in a row leave no empty cell.
    aligned: bool = False

    def reader(self, lines: Iterable[str], strict: bool = False) -> "Reader":
        if self.delimiter == WHITESPACE:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        elif self.aligned:
            lines = (re.sub("\t\t+", "\t", line) for line in lines)
        skip = self.padded or self.delimiter == WHITESPACE
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=skip, strict=strict)

    def keeping_quotes(self, line: str, record: list[str]) -> list[str]:
        """In a cell such as `"Big" Joe` the quotes are text, but the reader took them away."""
        given = line.rstrip("\r\n").split(self.delimiter)
        if len(given) != len(record):
            return record
        return [
            raw if re.fullmatch(r'"[^"]+"\s*[^"\s].*', raw) else cell
            for raw, cell in zip(given, record, strict=True)
        ]


def find_splitter(lines: Sequence[str], options: ReadOptions) -> Splitter:
    """`lines` are the first of the file."""
    lines = [line for line in lines if line.strip(" \t\r\n,;")]
    doubtful = False
    if options.delimiter is not None:
        delimiter = _checked(_NAMED.get(options.delimiter.lower(), options.delimiter))
    elif lines and lines[0].lower().startswith("sep=") and len(lines[0].rstrip("\r\n")) == 5:
        delimiter = _checked(lines[0][4])
    else:
        delimiter, doubtful = _guess(lines, options)
    return Splitter(
        delimiter, _pads(lines[-_SAMPLE_LINES:], delimiter), doubtful, delimiter == "\t" and _aligns(lines)
    )


def _aligns(lines: Sequence[str]) -> bool:
    """Whether the rows have the same number of values, and only their empty cells differ."""
    records = _split(lines[-_SAMPLE_LINES:], "\t")
    return len({len(record) for record in records}) > 1 == len({sum(map(bool, record)) for record in records})


def _pads(sample: Sequence[str], delimiter: str) -> bool:
    rests = [cell for record in _split(sample, delimiter) for cell in record[1:] if cell]
    return bool(rests) and 10 * sum(cell[0] == " " for cell in rests) >= 9 * len(rests)


def _checked(delimiter: str) -> str:
    if len(delimiter) != 1 or delimiter.isalnum() or delimiter in '"\r\n\0' or not delimiter.isascii():
        raise BadInput("The delimiter must be one punctuation mark such as , or ; or the word tab or space.")
    return delimiter


def _split(lines: Sequence[str], delimiter: str, aligned: bool = False) -> list[list[str]]:
    try:
        return list(Splitter(delimiter, aligned=aligned).reader(lines))
    except csv.Error:
        return []


def _guess(lines: Sequence[str], options: ReadOptions) -> tuple[str, bool]:
    records = {each: _split(lines, each, each == "\t" and _aligns(lines)) for each in _CANDIDATES}
    scores = {
        delimiter: _score(split) / (_blank_penalty(lines) if delimiter == WHITESPACE else 1)
        for delimiter, split in records.items()
    }
    best = max(scores, key=lambda delimiter: scores[delimiter])
    body = [line.strip() for line in lines[1:][-_SAMPLE_LINES:]]
    if 10 * sum(is_number(line) or is_missing(line) for line in body) < 9 * len(body) or not body:
        return (best if scores[best] else ","), False
    # Each line reads as one number too: 1,5 or 1 250.
    widths = Counter(map(len, records[best]))
    top = records[best][0] if records[best] else []
    headless = any(map(is_number, top)) and all(is_number(cell) or is_missing(cell) for cell in top)
    named_in_two = any(len(record) > 1 and not any(map(is_number, record)) for record in records[best])
    if scores[best] and best != options.decimal and (named_in_two or (headless and len(widths) == 1)):
        return best, headless and is_number(lines[0].strip())
    return ("\t" if any("," in line for line in lines) else ","), False


def _blank_penalty(lines: Sequence[str]) -> float:
    """Blanks are the last resort, all the more where a quote opens right after another delimiter."""
    return 100 if any(re.search(r'\S[,;|]"', line) for line in lines[-_SAMPLE_LINES:]) else 1.5


def _score(records: list[list[str]]) -> float:
    """High when the records have one width, the first included, and the cells come out as whole numbers."""
    sample = records[len(records) // 2 :][-_SAMPLE_LINES:]
    if not sample:
        return 0
    width, count = Counter(map(len, sample)).most_common(1)[0]
    if width < 2:
        return 0
    digits = sum(len(cell) for record in sample for cell in record[-_SAMPLE_CELLS:] if is_number(cell))
    return (count / len(sample)) ** 2 * (digits + 1) / len(sample) * (4 if len(records[0]) == width else 1)
