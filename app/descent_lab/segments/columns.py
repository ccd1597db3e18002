"""How each column of the table runs across the segments, in its own units."""

from dataclasses import dataclass

import numpy as np

from descent_lab.data.statistics import categories, present, quantiles
from descent_lab.data.table import Table
from descent_lab.model import Floats, Integers, Ints, Labels, Matrix, Vector
from descent_lab.solvers.recipe import ColumnRecipe
from descent_lab.solvers.scaling import logged

SPREAD = (0.1, 0.25, 0.5, 0.75, 0.9)
MEDIAN = SPREAD.index(0.5)
OTHER = "(other)"

_BINS = 20
_MOST_LEVELS = 8


@dataclass(frozen=True)
class NumberProfile:
    """A spread is the 10th, 25th, 50th, 75th and 90th percentile. A rank is a share of all the rows."""

    low: float
    high: float
    # Of even bins from `low` to `high`, and of the logs if those are clustered.
    histogram: Integers
    logged_histogram: Integers | None
    overall: Vector
    spreads: Matrix
    # For each segment, the ranks of its spread.
    ranks: Matrix
    # For each segment, from -1 to 1: how far its median lies below or above that of all the rows.
    leans: Vector


@dataclass(frozen=True)
class CategoryProfile:
    """Shares of the rows that have a value. The commonest level is first."""

    levels: list[str]
    overall: Vector
    shares: Matrix


@dataclass(frozen=True)
class ColumnProfile:
    """It has `numbers` or `categories`, unless it is ignored or empty."""

    recipe: ColumnRecipe
    numeric: bool
    missing: int
    # From 0 to 1: how much it differs between the segments.
    contrast: float
    numbers: NumberProfile | None = None
    categories: CategoryProfile | None = None


class Profiler:
    def __init__(self, table: Table, labels: Labels, k: int, weights: Floats | None) -> None:
        self._table, self._labels, self._k = table, labels, k
        # Rows in no segment are in no figure.
        self._weights = None if weights is None else np.nan_to_num(weights) * (labels >= 0)
        order = np.argsort(labels, kind="stable")
        self._members: list[Ints] = np.split(order, np.searchsorted(labels[order], np.arange(k)))[1:]
        masses = np.bincount(labels + 1, self._weights, k + 1)[1:]
        self.sizes = [len(rows) for rows in self._members]
        self.shares: Floats = masses / masses.sum()

    def column(self, recipe: ColumnRecipe) -> ColumnProfile:
        column = self._table.column(recipe.name)
        if recipe.use == "ignore":
            return ColumnProfile(recipe, column.numeric, 0, 0)
        grouping = recipe.use == "category" or (column.role in ("category", "label") and not recipe.clustered)
        if column.numeric and not grouping:
            values = np.where(self._labels >= 0, self._table.numbers(recipe.name), np.nan)
            there = present(values, self._weights)[0]
            # The median of a flag says little.
            if len(there) and (recipe.use == "log" or ((there > there.min()) & (there < there.max())).any()):
                return self._numbers(recipe, values)
        return self._categories(recipe, column.numeric)

    def _of(self, rows: Ints) -> Floats | None:
        return None if self._weights is None else self._weights[rows]

    def _numbers(self, recipe: ColumnRecipe, values: Floats) -> ColumnProfile:
        spreads = np.array([quantiles(values[rows], self._of(rows), SPREAD) for rows in self._members])
        ladder = quantiles(values, self._weights, np.linspace(0, 1, 201))
        overall = ladder[np.multiply(SPREAD, 200).round().astype(int)]
        # The middle of a run of ties.
        ranks = (np.searchsorted(ladder, spreads, "left") + np.searchsorted(ladder, spreads, "right")) / 402
        ranks[np.isnan(spreads)] = np.nan
        leans = np.nan_to_num(2 * ranks[:, MEDIAN] - 1) * (spreads[:, MEDIAN] != overall[MEDIAN])
        there = values[np.isfinite(values)]
        numbers = NumberProfile(
            float(there.min()),
            float(there.max()),
            _histogram(there),
            _histogram(logged(there, recipe.shift)) if recipe.shift else None,
            overall,
            spreads,
            ranks,
            leans,
        )
        contrast = min(1.0, 2 * float(self.shares @ np.abs(leans)))
        return ColumnProfile(recipe, True, sum(self.sizes) - len(there), contrast, numbers=numbers)

    def _categories(self, recipe: ColumnRecipe, numeric: bool) -> ColumnProfile:
        found = categories(self._table, recipe.name)
        levels = (
            found.values if len(found.values) <= _MOST_LEVELS else [*found.values[: _MOST_LEVELS - 1], OTHER]
        )
        rows = np.flatnonzero((found.codes >= 0) & (self._labels >= 0))
        missing = sum(self.sizes) - len(rows)
        cells = self._labels[rows].astype(np.intp) * len(levels) + np.minimum(
            found.codes[rows], len(levels) - 1
        )
        counts = np.bincount(cells, self._of(rows), self._k * len(levels)).reshape(self._k, len(levels))
        if not counts.any():
            return ColumnProfile(recipe, numeric, missing, 0)
        with np.errstate(invalid="ignore"):
            overall, shares = counts.sum(axis=0) / counts.sum(), counts / counts.sum(axis=1, keepdims=True)
        contrast = min(1.0, float(np.nansum(self.shares[:, None] * np.abs(shares - overall))))
        return ColumnProfile(
            recipe, numeric, missing, contrast, categories=CategoryProfile(levels, overall, shares)
        )


def _histogram(values: Floats) -> Ints:
    # Halved, so that the widest range does not overflow.
    low, high = values.min() / 2, values.max() / 2
    bins = ((values / 2 - low) / (high - low or 1) * _BINS).astype(np.intp)
    return np.bincount(np.minimum(bins, _BINS - 1), minlength=_BINS)
