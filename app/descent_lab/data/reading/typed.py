"""Tables from values that have types: records, a data frame's columns, and arrays."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, time
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from python_calamine import CellError

from descent_lab.data import cells
from descent_lab.data.columns import check_shape
from descent_lab.data.options import Mark
from descent_lab.data.reading.assemble import Known, assemble
from descent_lab.data.reading.records import BATCH_CHARACTERS
from descent_lab.data.reading.scan import Batch, Scan, Scanned
from descent_lab.data.table import Table
from descent_lab.errors import BadInput
from descent_lab.wording import quoted

Values = Sequence[Any] | NDArray[Any] | pl.Series
# A column's numbers in consecutive pieces, if floats hold them exactly, or else its cells.
Typed = list[NDArray[Any]] | pl.Series

_EXACT = 2**53


def table_of(data: Sequence[Mapping[str, Any]] | Mapping[str, Values], decimal: Mark | None = None) -> Table:
    """From records, or from columns by name. None and NaN are missing, as is a key that a record lacks."""
    if not isinstance(data, Mapping):
        names = dict.fromkeys(chain.from_iterable(data))
        check_shape(len(data), len(names))
        data = {name: [record.get(name) for record in data] for name in names}
    return table_of_columns(list(data.values()), list(map(str, data)), decimal)


def table_of_columns(columns: Sequence[Values], names: Sequence[str] | None, decimal: Mark | None) -> Table:
    """Columns without names are a bare array, and all are measurements."""
    return assemble(
        scan_columns(columns, names, decimal or "."), names, [], Known(plain=not names, report=False)
    )


def scan_columns(
    columns: Sequence[Values], names: Sequence[str] | None, decimal: Mark | None, keep_cells: bool = False
) -> Scan:
    """Columns of numbers are taken as they are. Only the others become text, to be scanned.

    With `keep_cells` all do, so that a row whose numbers are made missing can still be exported.
    """
    rows = len(columns[0]) if columns else 0
    check_shape(rows, len(columns))
    if any(len(column) != rows for column in columns):
        raise BadInput("The columns differ in length; give each a value or a null for every row.")
    typed = [_typed(column, names[at] if names else "") for at, column in enumerate(columns)]
    if keep_cells:
        typed = [cells.spell(each[0][None])[0] if isinstance(each, list) else each for each in typed]
    texts = [column for column in typed if isinstance(column, pl.Series)]
    scan = Scan(_batches(texts) if texts and rows else [], len(texts), decimal, None)
    scanned = iter(scan.columns)
    scan.rows = rows
    scan.columns = [next(scanned) if isinstance(column, pl.Series) else _numbers(column) for column in typed]
    return scan


def no_lists(name: str) -> BadInput:
    return BadInput(f"The column {quoted(name)} holds lists or records; give each number a column.")


def cell_text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return None if np.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, CellError):
        return value.value
    if str(value) in ("<NA>", "NaT"):
        return None
    return str(value.date() if isinstance(value, datetime) and value.time() == time() else value)


def _typed(column: Values, name: str) -> Typed:
    if isinstance(column, pl.Series):
        return _from_series(column)
    if isinstance(column, np.ndarray) and column.dtype.kind in "biufUM":
        return _from_array(column)
    kinds = set(map(type, column)) - {type(None)}
    if kinds & {list, dict}:
        raise no_lists(name)
    if kinds <= {int, float}:
        with suppress(OverflowError):
            if not (np.abs(numbers := np.array(column, np.float64)) >= _EXACT).any():
                return [numbers]
    texts = list(column) if kinds == {str} else list(map(cell_text, column))
    try:
        return pl.Series(texts, dtype=pl.String).replace("", None)
    except UnicodeError:
        raise BadInput(
            f"The column {quoted(name)} holds half of a surrogate pair; send valid Unicode."
        ) from None


def _from_series(series: pl.Series) -> Typed:
    if series.dtype.is_nested():
        raise no_lists(series.name)
    if series.dtype.is_float() or series.dtype.is_integer():
        pieces = [chunk.cast(pl.Float64).to_numpy() for chunk in series.get_chunks()]
        if not any(
            (np.abs(piece) >= (np.inf if series.dtype.is_float() else _EXACT)).any() for piece in pieces
        ):
            return pieces
    if isinstance(series.dtype, pl.Duration):
        return series.dt.to_string()
    return series.bin.encode("hex") if series.dtype == pl.Binary else series.cast(pl.String)


def _from_array(column: NDArray[Any]) -> Typed:
    if column.dtype.kind in "UM":
        return pl.Series(column.astype(str).tolist(), dtype=pl.String)
    if column.dtype.kind == "f":
        with np.errstate(over="ignore"):
            column = column if column.dtype.itemsize <= 8 else column.astype(np.float64)
        return pl.Series(column.astype(np.float64)).cast(pl.String) if np.isinf(column).any() else [column]
    if len(column) and max(int(column.max()), -int(column.min())) >= _EXACT:
        return pl.Series(column.astype(column.dtype.newbyteorder("="))).cast(pl.String)
    return [column]


def _numbers(pieces: list[NDArray[Any]]) -> Scanned:
    return Scanned(pieces, numbers=sum(len(piece) - int(np.isnan(piece).sum()) for piece in pieces))


def _batches(texts: Sequence[pl.Series]) -> Iterator[Batch]:
    sizes = sum(text.str.len_bytes().fill_null(0).to_numpy().astype(np.int64) + 1 for text in texts)
    ends = np.cumsum(sizes)
    frame = cells.frame_of(texts)
    edges = np.unique([0, *np.searchsorted(ends, np.arange(0, ends[-1], BATCH_CHARACTERS)), frame.height])
    for first, length in zip(edges.tolist(), np.diff(edges).tolist(), strict=False):
        yield Batch(frame.slice(first, length))
