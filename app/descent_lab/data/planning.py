"""Working out a recipe for a table: how to use each column, and why."""

from collections.abc import Sequence

import numpy as np

from descent_lab.data.columns import Column
from descent_lab.data.preparation import MOST_NEGATIVE, Features, Mask, completed, evenest_shift
from descent_lab.data.selection import weights_of
from descent_lab.data.statistics import present, quantiles, skewness
from descent_lab.data.table import Table
from descent_lab.errors import BadInput
from descent_lab.model import Floats
from descent_lab.solvers.recipe import ColumnRecipe, Recipe, Use
from descent_lab.solvers.scaling import logged

_SKEWED = 1.0
# Amounts take more values than a flag or a rating does.
_FEWEST_AMOUNTS = 6
# Gains and losses have long tails if 99% of them span this many times their middle half. A Gaussian has 3.8.
_LONG_TAILS = 12
# An extreme row lies this many standard deviations of the other rows from their mean, and such rows are few.
_EXTREME, _MOST_EXTREME, _EXTREME_SHARE = 10, 30, 0.01
_SAMPLE_ROWS = 50_000

_NOT_MEASURED: dict[str, tuple[Use, str]] = {
    "id": ("ignore", "Ids or codes, which measure nothing"),
    "text": ("ignore", "Free text"),
    "date": ("ignore", "Dates"),
    "hidden": ("ignore", "Hidden in the workbook"),
    "label": ("describe", "A known grouping, kept apart to compare with"),
    "category": ("describe", "Categories, shown in the profiles"),
    "year": ("describe", "The year of the record"),
}


def planned(table: Table, given: Recipe | None, named: Sequence[str] | None, weight: str | None) -> Recipe:
    """A completed recipe for every column. It keeps what is `given`, and clusters any `named` columns."""
    given, weights = given or Recipe(columns=[]), weights_of(table, weight)
    if not table.rows:
        raise BadInput("The table has no rows; there is nothing to segment.")
    chosen = {column.name: column for column in given.columns}
    if len(chosen) < len(given.columns) or len(set(named or ())) < len(named or ()):
        raise BadInput("A column is named twice; name each once.")
    order = [table.column(name) for name in dict.fromkeys([*(named or ()), *table.names, *chosen])]
    if named is None:
        named = [c.name for c in order if c.role in ("measurement", "sparse") and c.name != weight]
        named = named or [column.name for column in order if column.role == "category"]
    wanted, columns = set(named), []
    for column in order:
        advice = _advice(table, column, column.name in wanted, weight, weights, given.unit_length)
        choice = chosen.get(column.name, advice)
        if choice.use == "log" and given.unit_length:
            choice = advice
        reason = advice.reason if choice.use == advice.use else "Your choice."
        columns.append(choice.model_copy(update={"reason": reason}))
    if not chosen and not any(column.clustered for column in columns):
        raise BadInput("No column of this table has numbers or categories that differ between its rows.")
    recipe = completed(table, given.model_copy(update={"columns": columns}), weights)
    if given.left_out is None:
        return recipe.model_copy(update={"left_out": _extreme_rows(Features(table, recipe))})
    return recipe


def _advice(
    table: Table, column: Column, wanted: bool, weight: str | None, weights: Floats | None, unit_length: bool
) -> ColumnRecipe:
    use: Use
    if column.name == weight and not wanted:
        use, reason = "describe", "The rows' weights"
    elif not wanted:
        use, reason = _NOT_MEASURED.get(column.role, ("describe", "Not among the columns asked for"))
    elif not column.numeric or column.role == "category":
        use, reason = "category", "Categories, which together count as one number does"
    else:
        use, reason = _number_advice(table.numbers(column.name), weights, unit_length)
    return ColumnRecipe(name=column.name, use=use, reason=f"{reason}.")


def _number_advice(numbers: Floats, weights: Floats | None, unit_length: bool) -> tuple[Use, str]:
    values, weights = present(numbers, weights)
    if not len(values):
        return "ignore", "Empty"
    if unit_length:
        return "number", "Part of a row that is scaled to length 1"
    if values.min() == values.max():
        return "ignore", "The same in every row"
    if len(values) > _SAMPLE_ROWS:
        rows = np.random.default_rng(0).integers(len(values), size=_SAMPLE_ROWS)
        values, weights = values[rows], None if weights is None else weights[rows]
    # One slip of the keyboard is no reason to log a column.
    values = np.where(_extreme(values), np.nan, values)
    skew = skewness(values, weights)
    amounts = np.average(values < 0, weights=weights) <= MOST_NEGATIVE
    if skew > _SKEWED and amounts and len(np.unique(values)) >= _FEWEST_AMOUNTS:
        after = skewness(logged(values, evenest_shift(values, weights)), weights)
        # A log mends a long tail, but not the skew of a group that lies apart.
        if abs(after) < skew / 2:
            return "log", f"A few large values would dominate: skew {skew:.1f}, and {after:z.1f} when logged"
    least, low, high, most = quantiles(values, weights, [0.005, 0.25, 0.75, 0.995]) / 2
    if not amounts and (most - least) / _LONG_TAILS > high - low >= abs(high + low) / 4 and low < high:
        return "log", "A few large gains and losses would dominate, so the log is mirrored about 0"
    return "number", "A measurement, put on the same scale as the others"


def _extreme_rows(features: Features) -> list[int]:
    """Rows so far out that each would take a segment for itself, as a slip of the keyboard does."""
    extreme = np.zeros(features.table.rows, bool)
    for column, span in features.recipe.spans:
        if column.use != "category":
            extreme |= _extreme(features.curved(span.start))
    rows: list[int] = np.flatnonzero(extreme).tolist()
    return rows if len(rows) <= _MOST_EXTREME else []


def _extreme(values: Floats) -> Mask:
    few = int(np.clip(_EXTREME_SHARE * len(values), 1, _MOST_EXTREME))
    if len(values) >= _MOST_EXTREME:
        values = values / (np.abs(values).max() or 1)
        rest = np.sort(values)[few:-few]
        if rest[0] < rest[-1]:
            extreme: Mask = np.abs(values - rest.mean()) > _EXTREME * rest.std()
            return extreme
    return np.zeros(len(values), bool)
