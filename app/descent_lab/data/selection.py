"""From a table to the points that a solver sees: which columns, which rows, in what units."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from descent_lab.data.preparation import Features, Mask, completed, plain
from descent_lab.data.table import Table
from descent_lab.data.variance import dominant_column
from descent_lab.errors import BadInput
from descent_lab.model import Floats, Ints, Labels
from descent_lab.notes import Note
from descent_lab.solvers.clustering import AnyClusterSolver, ClusterSettings
from descent_lab.solvers.points import Points
from descent_lab.solvers.protocol import State
from descent_lab.solvers.recipe import Recipe
from descent_lab.solvers.rows import RowSettingsT
from descent_lab.solvers.scaling import LARGEST, Scaling

Scalar = TypeVar("Scalar", bound=np.generic)

_NAMED_ROWS = 20


@dataclass(frozen=True)
class Layout:
    """What `select` needs besides the table."""

    # Those of the points. With a recipe, a category has one for each of its levels.
    columns: tuple[str, ...]
    recipe: Recipe | None
    weight: str | None

    @classmethod
    def of(cls, settings: object, columns: tuple[str, ...]) -> "Layout":
        if isinstance(settings, ClusterSettings):
            return cls(columns, settings.recipe, settings.weight)
        return cls(columns, None, None)

    @property
    def key(self) -> Hashable:
        return self.columns, self.weight, self.recipe and self.recipe.model_dump_json()

    @property
    def sources(self) -> list[str]:
        """The table's columns that the points are made of."""
        return [column.name for column in self.recipe.clustered] if self.recipe else list(self.columns)

    def features(self, table: Table) -> Features:
        return Features(table, self.recipe or plain(self.columns))

    def weights(self, table: Table) -> Floats | None:
        return weights_of(table, self.weight)


@dataclass(frozen=True, eq=False)
class Selection:
    points: Points
    # For each row of the table, whether it is clustered; None when all are.
    kept: Mask | None
    # The rows that are not clustered but can be labelled afterwards, and their points in clustered units.
    spare_rows: Ints
    spare: Floats

    def notes(self, names: tuple[str, ...], units_matter: bool) -> tuple[Note, ...]:
        unlabelled = np.setdiff1d([] if self.kept is None else np.flatnonzero(~self.kept), self.spare_rows)
        notes = (
            _about(unlabelled, "rows-left-out", "left out for a missing value in a clustered column"),
            _about(self.spare_rows, "labelled-afterwards", "left out of the fit and labelled afterwards"),
            dominant_column(names, self._variances) if units_matter and self.points.count else None,
        )
        return tuple(note for note in notes if note)

    def per_row(self, values: NDArray[Scalar], fill: float) -> NDArray[Scalar]:
        """Spread one entry for each point over the rows of the table."""
        if self.kept is None:
            return values
        spread = np.full((len(self.kept), *values.shape[1:]), fill, values.dtype)
        spread[self.kept] = values
        return spread

    def labels(self, solver: AnyClusterSolver, state: State[Any]) -> Labels | None:
        """One for each row of the table, with -1 where there is nothing to go on; None before an assign."""
        if (labels := solver.labels(state)) is None:
            return None
        labels = self.per_row(labels, -1)
        if len(self.spare_rows):
            labels[self.spare_rows] = solver.predict(state, self.spare)[0]
        return labels

    def point_of(self, row: int) -> int | None:
        if self.kept is None:
            return row
        return int(np.count_nonzero(self.kept[:row])) if self.kept[row] else None

    def rows_of(self, points: Ints) -> Ints:
        """The table's rows that these points are."""
        return points if self.kept is None else np.flatnonzero(self.kept)[points]

    @cached_property
    def _variances(self) -> Floats:
        """About the first point, a few tiles at a time so that wide rows stay in the processor's cache."""
        points, step = self.points, 1 + 256 // self.points.dims
        first, (sums, squares) = points.rows(np.zeros(1, np.int64)).T, np.zeros((2, points.dims))
        for tile in range(0, points.tile_count, step):
            offsets = points.columns_of_tiles(tile, tile + step) - first
            sums += offsets.sum(axis=1)
            squares += np.einsum("ij,ij->i", offsets, offsets)
        return np.maximum(squares / points.count - np.square(sums / points.count), 0)


def laid_out(table: Table, settings: RowSettingsT) -> tuple[RowSettingsT, Layout]:
    """The settings come back with their recipe completed."""
    given = Layout.of(settings, ())
    if given.recipe:
        recipe = completed(table, given.recipe, given.weights(table))
        layout = Layout(recipe.features, recipe, given.weight)
        if settings.columns is not None and set(settings.columns) != set(layout.sources):
            raise BadInput("`columns` and `recipe` name different columns to cluster; give only one of them.")
        settings = settings.model_copy(update={"recipe": recipe})
    else:
        layout = Layout(choose_columns(table, settings.columns, given.weight), None, given.weight)
    if layout.weight in layout.sources:
        raise BadInput(f"The column {layout.weight!r} holds the weights, so it cannot be clustered too.")
    return settings, layout


def choose_columns(table: Table, named: Sequence[str] | None, weight: str | None = None) -> tuple[str, ...]:
    if named is None:
        defaults = tuple(column.name for column in table.columns if column.default and column.name != weight)
        if table.rows and not defaults:
            raise BadInput("No column of this table is clustered by default; name numeric ones in `columns`.")
        return defaults
    if len(set(named)) < len(named):
        raise BadInput("`columns` names a column twice; name each once.")
    return tuple(named)


def weights_of(table: Table, name: str | None) -> Floats | None:
    """One for each row; NaN where it is missing."""
    if name is None:
        return None
    weights = table.numbers(name)
    if (weights < 0).any():
        raise BadInput(
            f"The weight in row {(weights < 0).argmax() + 1:,} is negative; {name!r} cannot weigh rows."
        )
    return weights


def scaling_of(table: Table, layout: Layout, standardize: bool) -> Scaling:
    shifts = layout.recipe.shifts if layout.recipe else None
    if not standardize:
        return replace(Scaling.identity(len(layout.columns)), shift=shifts)
    features, weights = layout.features(table), layout.weights(table)
    kept = _kept(features, weights)
    scaling = Scaling.standardizing(_Columns(features, kept), None if weights is None else weights[kept])
    for column, span in features.recipe.spans:
        if column.use == "category":
            # Its levels share one unit of variance, so that it counts as much as one number does.
            shares = scaling.centre[span]
            scaling.scale[span] = np.sqrt((shares * (1 - shares)).sum()) or 1
    return replace(scaling, shift=shifts)


def select(table: Table, layout: Layout, scaling: Scaling) -> Selection:
    weights, dims = layout.weights(table), len(layout.columns)
    if table.array is not None and not layout.recipe and list(layout.columns) == table.names[:dims]:
        points = Points(table.array[:, :dims].T, scaling, weights)
        return Selection(points, None, np.empty(0, np.int64), np.empty((0, dims)))
    features = layout.features(table)
    kept = _kept(features, weights)
    points = Points(_Columns(features, kept), scaling, None if weights is None else weights[kept])
    spare = np.flatnonzero(features.rows[0] & ~kept)
    return Selection(points, None if kept.all() else kept, spare, clustered_units(features, scaling, spare))


def clustered_units(features: Features, scaling: Scaling, rows: Ints) -> Floats:
    """Those rows, which must be ones that can be labelled."""
    found = np.empty((len(rows), len(features)))
    with np.errstate(over="ignore"):
        for index in range(len(features) if len(rows) else 0):
            found[:, index] = (features.curved(index)[rows] - scaling.centre[index]) / scaling.scale[index]
    return found.clip(-LARGEST, LARGEST, out=found)


class _Columns(Sequence[Floats]):
    """Reads one column at a time, so that the data is never in memory twice."""

    def __init__(self, features: Features, kept: Mask) -> None:
        self._features, self._kept = features, slice(None) if kept.all() else kept

    def __len__(self) -> int:
        return len(self._features)

    def __getitem__(self, index: Any) -> Any:
        return self._features.curved(index)[self._kept]


def _kept(features: Features, weights: Floats | None) -> Mask:
    kept = features.rows[1].copy() if weights is None else features.rows[1] & np.isfinite(weights)
    kept[features.recipe.left_out or []] = False
    return kept


def named_rows(rows: Ints) -> str:
    """As people count them, from 1."""
    named = ", ".join(str(int(row) + 1) for row in rows[:_NAMED_ROWS])
    more = f" and {len(rows) - _NAMED_ROWS:,} more" if len(rows) > _NAMED_ROWS else ""
    return f"{'row' if len(rows) == 1 else 'rows'} {named}{more}"


def _about(rows: Ints, code: str, what: str) -> Note | None:
    counted = "1 row is" if len(rows) == 1 else f"{len(rows):,} rows are"
    return Note(code, f"{counted} {what}: {named_rows(rows)}.") if len(rows) else None
