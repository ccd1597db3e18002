"""Summaries of one column. Whole weights give what repeating the rows gives."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from descent_lab.data.table import Table
from descent_lab.model import Floats, Ints


def present(values: Floats, weights: Floats | None) -> tuple[Floats, Floats | None]:
    """Without the gaps, and without rows that weigh nothing."""
    there = np.isfinite(values) if weights is None else np.isfinite(values) & (weights > 0)
    return values[there], None if weights is None else weights[there]


def quantiles(values: Floats, weights: Floats | None, shares: Sequence[float] | Floats) -> Floats:
    """Of the values present; NaN if there is none. At 0.5 it is the usual median."""
    values, weights = present(values, weights)
    if not len(values):
        return np.full(len(shares), np.nan)
    if weights is None:
        values, running = np.sort(values), np.arange(1.0, len(values) + 1)
    else:
        order = np.argsort(values)
        values, running = values[order], weights[order].cumsum()
    places = np.asarray(shares) * running[-1]
    low, high = np.searchsorted(running, places, "left"), np.searchsorted(running, places, "right")
    found: Floats = values[low] / 2 + values[np.minimum(high, len(values) - 1)] / 2
    return found


def skewness(values: Floats, weights: Floats | None = None) -> float:
    values, weights = present(values, weights)
    if not len(values) or values.min() == values.max():
        return 0.0
    offsets = values / np.abs(values).max()
    offsets -= np.average(offsets, weights=weights)
    squares = offsets * offsets
    return float(np.average(squares * offsets, weights=weights) / np.average(squares, weights=weights) ** 1.5)


@dataclass(frozen=True)
class Categories:
    # The commonest first.
    values: list[str]
    # For each row, its place in `values`; -1 for a gap.
    codes: Ints

    def recoded(self, levels: Sequence[str]) -> Ints:
        """Each row's place in `levels`: -1 for a gap, and `len(levels)` for any other value."""
        places = {level: place for place, level in enumerate(levels)}
        return np.array([*(places.get(value, len(levels)) for value in self.values), -1])[self.codes]


def categories(table: Table, name: str) -> Categories:
    """Numbers are spelled one way, so that one file's 2.0 is another's 2."""
    import polars as pl

    from descent_lab.data.reading.numbers import as_categories

    if table.column(name).numeric:
        cells = pl.Series(table.numbers(name) + 0.0, nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
    else:
        cells = as_categories(table.text(name))
    counts = cells.alias("value").drop_nulls().value_counts()
    values = counts.sort(["count", "value"], descending=[True, False])["value"]
    codes = cells.cast(pl.Enum(values)).to_physical().cast(pl.Int64).fill_null(-1)
    return Categories(values.to_list(), codes.to_numpy())
