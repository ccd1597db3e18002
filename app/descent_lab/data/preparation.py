"""Following a recipe: the values that it learns from a table, and the columns that it makes of any table."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descent_lab.data.columns import check_shape
from descent_lab.data.statistics import categories, quantiles, skewness
from descent_lab.data.table import Table
from descent_lab.errors import BadInput
from descent_lab.model import Floats, Ints
from descent_lab.solvers.recipe import MAX_LEVELS, ColumnRecipe, Recipe
from descent_lab.solvers.scaling import logged

Mask = NDArray[np.bool_]

# Amounts are hardly ever negative.
MOST_NEGATIVE = 0.05

_QUANTILES = (np.arange(1_000) + 0.5) / 1_000
_SHIFTS_TRIED = 25


def plain(names: Sequence[str]) -> Recipe:
    """What a run without a recipe does: the numbers as they are, and no label for a row with a gap."""
    return Recipe(columns=[ColumnRecipe(name=name, use="number", gaps="leave-out") for name in names])


def completed(table: Table, recipe: Recipe, weights: Floats | None) -> Recipe:
    """With the values that it lacks learned from the table, and those that do not apply dropped."""
    left_out = sorted(set(recipe.left_out or ()))
    if left_out and left_out[-1] >= table.rows:
        raise BadInput(f"`left_out` has row {left_out[-1]}, but the table has {table.rows:,} rows, from 0.")
    if not recipe.clustered:
        raise BadInput("No column is clustered; use at least one as a number, a log or a category.")
    columns = [_completed(table, column, recipe.unit_length, weights) for column in recipe.columns]
    recipe = Recipe(columns=columns, left_out=left_out, unit_length=recipe.unit_length)
    for names in ([column.name for column in columns], recipe.features):
        check_shape(table.rows, len(names))
        name, count = Counter(names).most_common(1)[0]
        if count > 1:
            raise BadInput(f"The recipe has the column {name[:80]!r} twice; name each once.")
    return recipe


def _completed(table: Table, column: ColumnRecipe, unit_length: bool, weights: Floats | None) -> ColumnRecipe:
    table.column(column.name)
    learned: dict[str, Any] = {"shift": None, "fill": None, "levels": None}
    if column.use == "category":
        values = categories(table, column.name).values
        seen = set(values)
        learned["levels"] = [level for level in column.levels or () if level in seen] or values[:MAX_LEVELS]
    elif column.clustered:
        if column.use == "log" and unit_length:
            raise BadInput(f"Rows of length 1 cannot hold the log of {column.name!r}; use it as a number.")
        numbers = table.numbers(column.name)
        learned["fill"] = float(quantiles(numbers, weights, [0.5])[0]) if column.fill is None else column.fill
        if column.use == "log":
            learned["shift"] = column.shift or evenest_shift(numbers, weights)
    if learned["levels"] == [] or np.isnan(learned["fill"] or 0):
        raise BadInput(f"The column {column.name!r} is empty; leave it out.")
    return column.model_copy(update=learned)


def evenest_shift(values: Floats, weights: Floats | None) -> float:
    """The round c for which log(x + c) is least skewed; or for gains and losses, their usual size."""
    typical = quantiles(values, weights, _QUANTILES)
    positive = typical[typical > 0]
    if not len(positive):
        return 1.0
    if (typical < 0).mean() > MOST_NEGATIVE:
        return float(f"{np.median(np.abs(typical[typical != 0])):.0e}")
    # A shift far below the small amounts would only push the zeros away from them.
    shifts = np.geomspace(positive[len(positive) // 100] / 4, positive[-1], _SHIFTS_TRIED)
    rounded = [float(f"{shift:.0e}") for shift in shifts]
    return min(dict.fromkeys(rounded), key=lambda shift: abs(skewness(logged(typical, shift))))


def after_removing(recipe: Recipe, removed: Ints) -> Recipe:
    """With its rows numbered as they are once these sorted ones are gone."""
    rows = np.setdiff1d(np.array(recipe.left_out or (), np.int64), removed)
    return recipe.model_copy(update={"left_out": (rows - np.searchsorted(removed, rows)).tolist()})


class Features:
    """The columns that a completed recipe makes of a table. Each is read when asked for, and never kept."""

    def __init__(self, table: Table, recipe: Recipe) -> None:
        self.table, self.recipe = table, recipe
        self._sources = [
            (column, level) for column in recipe.clustered for level in range(len(column.features))
        ]
        self._codes: dict[str, NDArray[np.int8]] = {}

    def __len__(self) -> int:
        return len(self._sources)

    def own(self, index: int) -> Floats:
        """In the data's own units, with gaps filled. A category's level is 1 or 0."""
        column, level = self._sources[index]
        if column.use == "category":
            return np.where(self.codes(column) == level, 1.0, 0.0)
        return self._filled(column) / self._lengths if self.recipe.unit_length else self._filled(column)

    def curved(self, index: int) -> Floats:
        """As `Points` takes it: logged, if the recipe says so."""
        shift = self._sources[index][0].shift
        return logged(self.own(index), shift) if shift else self.own(index)

    def codes(self, column: ColumnRecipe) -> NDArray[np.int8]:
        if column.name not in self._codes:
            codes = categories(self.table, column.name).recoded(column.levels or ())
            self._codes[column.name] = codes.astype(np.int8)
        return self._codes[column.name]

    def gaps(self, column: ColumnRecipe) -> Mask:
        return self.codes(column) < 0 if column.use == "category" else ~np.isfinite(self._numbers(column))

    @cached_property
    def rows(self) -> tuple[Mask, Mask]:
        """Those that can be labelled, and those of them whose gaps let them shape the clusters."""
        something = np.full(self.table.rows, not self._sources)
        fillable, complete = np.ones((2, self.table.rows), bool)
        for column in self.recipe.clustered:
            there = ~self.gaps(column)
            something |= there
            if column.gaps == "leave-out":
                complete &= there
            if column.fill is None and column.use != "category":
                fillable &= there
        return something & fillable, something & complete

    def _numbers(self, column: ColumnRecipe) -> Floats:
        # A column that is blank in a new table is not known to hold numbers.
        if not self.table.column(column.name).numeric and not categories(self.table, column.name).values:
            return np.full(self.table.rows, np.nan)
        return self.table.numbers(column.name)

    def _filled(self, column: ColumnRecipe) -> Floats:
        numbers = self._numbers(column)
        return numbers if column.fill is None else np.where(np.isfinite(numbers), numbers, column.fill)

    @cached_property
    def _lengths(self) -> Floats:
        lengths = np.zeros(self.table.rows)
        for column in self.recipe.clustered:
            if column.use != "category":
                np.hypot(lengths, self._filled(column), out=lengths)
        return np.where(lengths > 0, lengths, 1.0)
