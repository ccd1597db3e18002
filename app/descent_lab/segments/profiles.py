"""What the clusters are like, in the user's own units and words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field

from descent_lab.data.table import Table
from descent_lab.model import Floats, Ints, Labels
from descent_lab.solvers.points import Points

MOST_GROUPS = 12


class Profiles(BaseModel):
    """Matrices have a row for each cluster and an entry for each clustered column."""

    columns: list[str]
    sizes: list[int] | None = Field(description="Null before an assign.")
    centroids: list[list[float | None]] = Field(description="In the data's own units.")
    mean: list[float] = Field(description="Of each column, over the clustered rows.")
    deviation: list[float] = Field(description="Of each column; if logged, half the span of ± 1 in the logs.")
    scores: list[list[float | None]] = Field(
        description="(centroid − mean) / deviation; 0 if that is constant."
    )
    explained: list[float] | None = Field(
        description="The share of each column's variance that lies between the clusters."
    )


class Groups(BaseModel):
    """The rows, grouped by what they hold in one column."""

    column: str
    values: list[str | None] = Field(
        description="The commonest first, or ranges of a measurement; null is a gap."
    )
    others: int = Field(description="How many rarer values are lumped into one more, last group.")
    totals: list[int] = Field(description="The rows in each group.")
    counts: list[list[int]] = Field(description="For each group, its rows in each cluster.")


def profiles(points: Points, columns: Sequence[str], centroids: Floats, labels: Labels | None) -> Profiles:
    """The centroids are in clustered units."""
    k, scaling = len(centroids), points.scaling
    members = None if labels is None else labels.astype(np.intp)
    sizes = np.zeros(k, np.intp) if members is None else np.bincount(members, minlength=k)
    masses = sizes if members is None else np.bincount(members, points.weights, k)
    mean, variance, between = np.zeros((3, points.dims))
    for index in range(points.dims):
        # About the first point, so that timestamps lose no digits and a constant column is exactly 0.
        column = points.column(index)
        offsets = column - column[0]
        mean[index] = column[0] + (centre := np.average(offsets, weights=points.weights))
        offsets -= centre
        variance[index] = np.average(np.square(offsets), weights=points.weights)
        if members is not None:
            sums = np.bincount(members, points.weighted(offsets), k).astype(np.float64)
            between[index] = _ratio(sums, masses) @ sums / points.total_weight
    spread = np.sqrt(variance)
    deviation = spread * scaling.scale
    if scaling.shift is not None:
        span = scaling.to_own(mean + spread) - scaling.to_own(mean - spread)
        deviation = np.where(scaling.shift, span / 2, deviation)
    return Profiles.model_construct(
        columns=list(columns),
        sizes=None if members is None else sizes.tolist(),
        centroids=scaling.to_own(centroids).tolist(),
        mean=scaling.to_own(mean).tolist(),
        deviation=deviation.tolist(),
        scores=_ratio(centroids - mean, spread).tolist(),
        explained=None if members is None else np.minimum(_ratio(between, variance), 1).tolist(),
    )


def _ratio(above: Floats, below: Floats | Ints) -> Floats:
    with np.errstate(over="ignore"):
        return np.divide(above, below, out=np.zeros_like(above), where=below > 0)


@dataclass(frozen=True)
class Coded:
    """`codes` index `values`, and the one after the last stands for all `others`."""

    values: list[str | None]
    others: int
    codes: Labels


def coded(table: Table, column: str) -> Coded:
    from descent_lab.data.reading.numbers import as_categories

    if table.column(column).role in ("measurement", "sparse") and (found := _ranges(table.numbers(column))):
        return found
    cells = as_categories(table.text(column)).alias("value")
    ranked = cells.value_counts().sort(["count", "value"], descending=[True, False], nulls_last=True)["value"]
    shown = ranked.head(MOST_GROUPS if len(ranked) <= MOST_GROUPS else MOST_GROUPS - 1).to_list()
    codes = np.full(len(cells), len(shown), np.int16)
    for code, value in enumerate(shown):
        codes[cells.eq_missing(value).to_numpy()] = code
    return Coded(shown, len(ranked) - len(shown), codes)


def _ranges(numbers: Floats) -> Coded | None:
    """Fifths of the rows, for a column with too many values to list."""
    gaps = np.isnan(numbers)
    if len(distinct := np.unique(numbers[~gaps])) <= MOST_GROUPS:
        return None
    ends = np.unique(np.quantile(numbers[~gaps], np.arange(1, 6) / 5, method="lower"))
    starts = distinct[np.append(0, np.searchsorted(distinct, ends[:-1]) + 1)]
    values: list[str | None] = [
        f"{a:.10g}" if a == b else f"{a:.10g} to {b:.10g}" for a, b in zip(starts, ends, strict=True)
    ]
    return Coded(values + [None] * bool(gaps.any()), 0, np.searchsorted(ends, numbers).astype(np.int16))


def groups(table: Table, column: str, labels: Labels, k: int) -> Groups:
    found = coded(table, column)
    count = len(found.values) + bool(found.others)
    # Rows in no cluster have the label -1, and so fall in a first column of their own.
    cells = found.codes.astype(np.intp) * (k + 1) + labels + 1
    counts = np.bincount(cells, minlength=count * (k + 1)).reshape(count, k + 1)
    totals = counts.sum(axis=1).tolist()
    return Groups(
        column=column, values=found.values, others=found.others, totals=totals, counts=counts[:, 1:].tolist()
    )
