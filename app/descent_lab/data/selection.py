"""From a table to the points that a solver sees: which columns, which rows, in what units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from descent_lab.data.table import Table
from descent_lab.data.variance import dominant_column
from descent_lab.errors import BadInput
from descent_lab.model import Floats, Ints
from descent_lab.notes import Note
from descent_lab.solvers.points import Points
from descent_lab.solvers.scaling import Scaling

Scalar = TypeVar("Scalar", bound=np.generic)

_NAMED_ROWS = 20


@dataclass(frozen=True, eq=False)
class Selection:
    points: Points
    # For each row of the table, whether it is clustered; None when all are.
    kept: NDArray[np.bool_] | None

    def notes(self, names: tuple[str, ...], units_matter: bool) -> tuple[Note, ...]:
        left_out = None if self.kept is None else _left_out(self.kept)
        dominant = dominant_column(names, self._variances) if units_matter and self.points.count else None
        return tuple(note for note in (left_out, dominant) if note)

    def per_row(self, values: NDArray[Scalar], fill: float) -> NDArray[Scalar]:
        """Spread one entry for each point over the rows of the table."""
        if self.kept is None:
            return values
        spread = np.full((len(self.kept), *values.shape[1:]), fill, values.dtype)
        spread[self.kept] = values
        return spread

    def point_of(self, row: int) -> int | None:
        if self.kept is None:
            return row
        return int(np.count_nonzero(self.kept[:row])) if self.kept[row] else None

    def rows_of(self, points: Ints) -> Ints:
        """The table's rows that these points are."""
        return points if self.kept is None else np.flatnonzero(self.kept)[points]

    @cached_property
    def _variances(self) -> Floats:
        return np.array([self.points.column(index).var() for index in range(self.points.dims)])


def choose_columns(table: Table, named: Sequence[str] | None) -> tuple[str, ...]:
    if named is None:
        defaults = tuple(column.name for column in table.columns if column.default)
        if table.rows and not defaults:
            raise BadInput("No column of this table is clustered by default; name numeric ones in `columns`.")
        return defaults
    if len(set(named)) < len(named):
        raise BadInput("`columns` names a column twice; name each once.")
    return tuple(named)


def standardizing(table: Table, names: tuple[str, ...]) -> Scaling:
    return Scaling.standardizing(_Columns(table, names, _complete_rows(table, names)))


def select(table: Table, names: tuple[str, ...], scaling: Scaling) -> Selection:
    kept = _complete_rows(table, names)
    return Selection(Points(_Columns(table, names, kept), scaling), kept)


class _Columns(Sequence[Floats]):
    """Reads one column at a time, so that the data is never in memory twice."""

    def __init__(self, table: Table, names: tuple[str, ...], kept: NDArray[np.bool_] | None) -> None:
        self._table, self._names, self._kept = table, names, kept

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, index: Any) -> Any:
        column = self._table.numbers(self._names[index])
        return column if self._kept is None else column[self._kept]


def _complete_rows(table: Table, names: tuple[str, ...]) -> NDArray[np.bool_] | None:
    kept = np.ones(table.rows, dtype=bool)
    for name in names:
        kept &= np.isfinite(table.numbers(name))
    return None if kept.all() else kept


def _left_out(kept: NDArray[np.bool_]) -> Note:
    rows = np.flatnonzero(~kept) + 1
    named = ", ".join(map(str, rows[:_NAMED_ROWS]))
    if len(rows) > _NAMED_ROWS:
        named += f" and {len(rows) - _NAMED_ROWS:,} more, whose labels are empty"
    counted = "1 row is" if len(rows) == 1 else f"{len(rows):,} rows are"
    return Note(
        "rows-left-out",
        f"{counted} left out for a missing value in a clustered column: "
        f"{'row' if len(rows) == 1 else 'rows'} {named}.",
    )
