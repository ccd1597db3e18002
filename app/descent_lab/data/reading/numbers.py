"""The ways in which people write a number, and a missing one."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descent_lab.data.options import Mark
from descent_lab.model import Floats, Ints

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "nat", "null", "#null!", "none", "nil"}
    | {"missing", "\\n", "-", "--", "---", "–", "—", "?", ".", "..", "...", "…", ":"}
)

_LOOKALIKES = dict(
    zip("０１２３４５６７８９．，－＋％−–’\xa0\u202f\u2009", "0123456789.,-+%--'   ", strict=True)
)
_TO_ASCII = str.maketrans(_LOOKALIKES)
_CURRENCY = r"(?:US|[ACR])?\$|[€£¥￥₹₩₽₺円元]|USD|EUR|GBP|CHF|JPY|CNY|INR|[kK]r\.?|zł|Kč"
_SYMBOL = rf" *(?:{_CURRENCY}|%$) *"
_ACCOUNTING = r"^\(([0-9.,' ]+?) ?%?\)$|^([0-9.,' ]+)-$"
# A dash is 0 in the accounting format, which shows by its currency sign or its three spaces.
_ZERO = rf"^ *(?:(?:{_CURRENCY}) *-|- *(?:{_CURRENCY})) *$|^ ?-   $"
# Statistical offices mark a value as provisional, estimated and so on: 2 p, 9.5 be, 7 (e), 3*.
_FLAG = r"(?: [bcdefnprsuz]{1,3}| ?\([a-zA-Z]\)| ?\*{1,3})$"
# The number of things that a cell can show about the decimal mark.
SIGNS = 5


def _number(mark: str, group: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{group} '][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    if mark == ",":
        grouped = grouped.partition("|")[0]
    return rf"^[+-]?(?:(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?$"


_NUMBER: dict[Mark, str] = {".": _number(".", ","), ",": _number(",", ".")}
_ANY_NUMBER = re.compile("|".join(_NUMBER.values()))
_DECORATED = re.compile(f"{_SYMBOL}|[(]|%?[)]|-$")
_WORDY, _DRESSED = r"[A-DF-Za-df-z:/]", f"[0-9].*(?:{_CURRENCY}|{_FLAG})|^\\(?-?(?:{_CURRENCY})"


def is_number(cell: str) -> bool:
    """Under either decimal mark. For the few cells of a file's head."""
    if _ANY_NUMBER.match(cell):
        return True
    bare = re.sub(_FLAG, "", cell[:100].strip().translate(_TO_ASCII))
    return bool(_ANY_NUMBER.match(_DECORATED.sub("", bare)) or re.match(_ZERO, cell[:100]))


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING or cell.startswith(": ")


@dataclass(frozen=True)
class Parsed:
    """`strays` are the positions of cells that are neither a finite number nor missing."""

    numbers: Floats
    strays: Ints


def parse(cells: pl.Series, mark: Mark, typed: bool) -> Parsed:
    """Cast the plain numbers first, and give only the rest to the slower patterns.

    Among `typed` cells, such as a workbook's, the real numbers have a point whatever the `mark` of the text.
    """
    plain = cells if mark == "." else _swap_marks(cells)
    cast = plain.cast(pl.Float64, strict=False)
    numbers = cast.to_numpy(writable=True)
    if cast.null_count() == cells.null_count() and not cast.is_infinite().any():
        return Parsed(numbers, np.empty(0, np.int64))
    left = np.flatnonzero(~np.isfinite(numbers) & cells.is_not_null().to_numpy())
    numbers[left] = np.nan
    rest = cells.gather(left)
    numbers[left[(zero := rest.str.contains(_ZERO)).to_numpy()]] = 0
    rest = rest.str.strip_chars()
    filled = ~(zero | rest.str.to_lowercase().is_in(list(MISSING)) | rest.str.starts_with(": "))
    left, rest = left[filled.to_numpy()], rest.filter(filled)
    possible = ~rest.str.contains(_WORDY) | rest.str.contains(_DRESSED)
    if possible.any():
        numbers[left[possible.to_numpy()]] = _parse_dressed(rest.filter(possible), mark)
    left = left[np.isnan(numbers[left])]
    if typed and mark == ",":
        retried = parse(cells.gather(left), ".", typed)
        numbers[left], left = retried.numbers, left[retried.strays]
    return Parsed(numbers, left)


def _swap_marks(cells: pl.Series) -> pl.Series:
    return cells.str.replace(".", "_", literal=True).str.replace(",", ".", literal=True)


def _undress(cells: pl.Series) -> pl.Series:
    bare = cells.str.replace_many(_LOOKALIKES).str.strip_chars().str.replace(_FLAG, "")
    return bare.str.replace(_SYMBOL, "").str.replace(_ACCOUNTING, "-${1}${2}")


def _parse_dressed(cells: pl.Series, mark: Mark) -> Floats:
    bare = _undress(cells)
    plain = bare.str.replace_many({" ": "", "'": "", ".": "", ",": "", mark: "."})
    numbers = plain.cast(pl.Float64, strict=False).to_numpy()
    return np.where(bare.str.contains(_NUMBER[mark]).to_numpy() & np.isfinite(numbers), numbers, np.nan)


def mark_evidence(cells: pl.Series, with_whole: bool = False) -> tuple[Ints, NDArray[np.int8]]:
    """The cells that are numbers with a point or a comma in them, and what each shows.

    0: only a decimal point fits; 1: only a decimal comma fits; 2: it is like 1.250; 3: it is like 1,250;
    4, on request: it is a whole number like 980.
    """
    marked = cells.str.contains("[.,]|^ *[1-9][0-9]{1,2} *$" if with_whole else "[.,]").fill_null(False)
    bare = _undress(cells.filter(marked))
    point, comma = (bare.str.contains(_NUMBER[mark]).to_numpy() for mark in _NUMBER)
    has_point, has_comma = (bare.str.contains(mark, literal=True).to_numpy() for mark in _NUMBER)
    shows = np.where(point & comma, np.where(has_point | has_comma, 2 + has_comma, 4), comma).astype(np.int8)
    # 192.168.100.200 is more often an address than a number.
    counts = (point | comma) & ~bare.str.contains(r"^(?:[0-9]+\.){3}[0-9]+$").to_numpy()
    return np.flatnonzero(marked.to_numpy())[counts], shows[counts]


def as_categories(cells: pl.Series) -> pl.Series:
    """Trim and normalise the cells, and make missing values null. "None" stays, as a possible category."""
    tidy = cells.str.strip_chars().str.normalize("NFC")
    return tidy.set(tidy.is_in(["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null"]).fill_null(False), None)
