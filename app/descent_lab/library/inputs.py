"""From what Python users have, such as arrays, frames and NumPy's integers, to tables and settings."""

import os
import sys
from collections.abc import Iterable, Mapping, Sized
from pathlib import Path
from typing import Any

import numpy as np

from descent_lab.data.columns import default_names
from descent_lab.data.options import ReadOptions
from descent_lab.data.table import Table
from descent_lab.errors import BadInput
from descent_lab.model import Floats, Input
from descent_lab.solvers.protocol import AnySolver

# An array or a list of rows; a pandas or polars frame, a dict of columns or a list of records; or a path.
Data = Any

_WEIGHT = "weight"


def plain(value: Any) -> Any:
    """As JSON would have it, since the settings are as strict here as they are over REST."""
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    if isinstance(value, dict):
        return {name: plain(each) for name, each in value.items()}
    return [plain(each) for each in value] if isinstance(value, list | tuple | range) else value


def settings_and_start(method: type[AnySolver], given: Mapping[str, Any]) -> tuple[Input, Input | None]:
    """Both are given as keywords, and None leaves one out."""
    settings, start = method.settings_type.model_fields, method.start_type.model_fields
    if unknown := given.keys() - {*settings, *start}:
        known = ", ".join(sorted({*settings, *start}))
        raise BadInput(f"The method {method.name} has no setting `{min(unknown)}`; it takes {known}.")
    values = {name: plain(value) for name, value in given.items() if value is not None}
    of_start = {name: values.pop(name) for name in values.keys() - settings}
    return method.settings_type(**values), method.start_type(**of_start) if of_start else None


def has_names(data: Data) -> bool:
    """Whether it is a table with named columns, and not bare numbers."""
    records = isinstance(data, list) and bool(data) and isinstance(data[0], Mapping)
    return records or isinstance(data, str | os.PathLike | Mapping) or hasattr(type(data), "columns")


def numbers_of(data: Data, what: str = "data") -> Floats:
    """An m-by-d array of float64, or of float32 if it came so. A flat one is one column."""
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data):
        raise BadInput(f"The {what} must be dense; convert a sparse matrix with .toarray().")
    try:
        rows = np.ma.filled(data.astype(float), np.nan) if np.ma.isMaskedArray(data) else np.asarray(data)
        if rows.dtype not in (np.float64, np.float32):
            rows = rows.astype(np.float64, casting="unsafe" if rows.dtype == object else "same_kind")
    except (TypeError, ValueError):
        raise BadInput(
            f"The {what} must be real numbers, as many in each row; for text, give a frame."
        ) from None
    if rows.ndim not in (1, 2):
        raise BadInput(
            f"The {what} must have 1 or 2 dimensions, not {rows.ndim}; give one row for each point."
        )
    return rows[:, None] if rows.ndim == 1 else rows


def need_finite(rows: Floats, what: str = "data") -> None:
    if not np.isfinite(rows).all():
        row, column = np.argwhere(~np.isfinite(rows))[0]
        fault = "NaN, a missing value" if np.isnan(rows[row, column]) else "infinite"
        raise BadInput(f"In the {what}, entry [{row}, {column}] is {fault}; drop or fill such rows first.")


def table_of(data: Data, settings: dict[str, Any], complete: bool = True) -> Table:
    """A copy of the data. Weights given as numbers become a column, and `settings` is changed to name it.

    If `complete`, bare numbers may have no gaps. A table with names always may, as in a file.
    """
    weight = settings.get("weight")
    weights = None if weight is None or isinstance(weight, str) else numbers_of(weight, "weights")
    if isinstance(data, str | os.PathLike):
        if weights is not None:
            raise BadInput("For a file, `weight` must name one of its columns.")
        return _read(Path(data))
    if has_names(data):
        names, columns = _columns(data)
        if not (columns and all(isinstance(column, Sized) for column in columns) and len(columns[0])):
            raise BadInput("The table has no rows; give columns of values, or one record in a list.")
        height = len(columns[0])
    else:
        rows = numbers_of(data)
        # As over REST, `columns` picks among x, y or x1, x2, …, and other words name the columns.
        names, named, height = list(default_names(rows.shape[1])), plain(settings.get("columns")), len(rows)
        if (
            isinstance(named, list)
            and len(named) == len(names)
            and all(isinstance(name, str) for name in named)
            and not set(named) <= set(names)
        ):
            names = named
    if isinstance(picked := plain(settings.get("columns")), list):
        settings["columns"] = [_name_of(each, names) for each in picked]
    if weights is not None:
        if weights.shape != (height, 1):
            raise BadInput(f"There are {weights.size:,} weights for {height:,} rows; give one for each row.")
        need_finite(weights, "weights")
        settings["weight"] = next(
            name for name in (_WEIGHT + "_" * n for n in range(99)) if name not in names
        )
        names.append(settings["weight"])
    if not has_names(data):
        # The solvers read float64 by columns, and wide float32 by rows.
        copy = np.array(rows, order="C" if rows.dtype == np.float32 else "F")
        table = Table.of_numbers(copy if weights is None else np.hstack([copy, weights]), names)
        if complete and table.array is None:
            need_finite(rows)
        return table
    from descent_lab.data.reading.typed import table_of_columns

    return table_of_columns(columns if weights is None else [*columns, weights[:, 0].copy()], names, None)


def _name_of(column: object, names: list[str]) -> object:
    """A whole number is a frame's label for a column, or else a place."""
    if type(column) is not int:
        return column
    return names[column] if str(column) not in names and 0 <= column < len(names) else str(column)


def _columns(data: Data) -> tuple[list[str], list[Any]]:
    # Not at the top, since arrays need no polars.
    import polars as pl

    named: Iterable[tuple[Any, Any]]
    if isinstance(data, list):
        named = ((name, [row.get(name) for row in data]) for name in {key: 0 for row in data for key in row})
    elif hasattr(data, "items"):
        named = (
            (name, np.array(values) if hasattr(values, "__array__") else values)
            for name, values in data.items()
        )
    else:
        named = (data.collect() if isinstance(data, pl.LazyFrame) else pl.DataFrame(data)).to_dict().items()
    pairs = list(named)
    return [str(name) for name, _ in pairs], [values for _, values in pairs]


def _read(path: Path) -> Table:
    from descent_lab.data.reading import read_table

    with path.expanduser().open("rb") as file:
        return read_table(file, path.name, ReadOptions()).table
