"""The report as a workbook: the segments, their profiles, the labelled rows and the recipe."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from descent_lab.data.cells import frame_of
from descent_lab.data.table import Table
from descent_lab.data.writing import WORKBOOK, Columns, Sheet, workbook
from descent_lab.exports.csv_files import label_columns
from descent_lab.model import Labels
from descent_lab.segments.columns import MEDIAN
from descent_lab.segments.summary import Summary
from descent_lab.segments.wording import treatment


def report_workbook(summary: Summary, table: Table, labels: Labels) -> bytes:
    segments, columns = summary.segments, summary.columns
    names = [segment.name for segment in segments]
    overview: Columns = {
        "Cluster": list(range(1, len(names) + 1)),
        "Segment": names,
        "Rows": [segment.size for segment in segments],
        "Share (%)": [round(100 * segment.share, 1) for segment in segments],
        "Stability": [segment.stability and round(segment.stability, 2) for segment in segments],
        "Stability in words": [segment.stability_word for segment in segments],
        "What sets it apart": [segment.sentence for segment in segments],
    }
    recipe = {
        "Column": [column.recipe.name for column in columns],
        "Used as": [treatment(column.recipe, column.missing) for column in columns],
        "Why": [column.recipe.reason for column in columns],
    }
    profiles = frame_of(list(map(pl.Series, zip(*_profile_rows(summary), strict=True))))
    return workbook(
        {
            "Segments": Sheet.of(overview),
            "Profiles": Sheet(["Column", "Measure", *names, "All rows"], [profiles]),
            "Rows": Sheet.of_table(table, label_columns(labels, names, count_from=1), WORKBOOK),
            "Recipe": Sheet.of(recipe),
            "Notes": Sheet.of(
                {"Keep in mind": [summary.verdict, *(note.message for note in summary.caveats)]}
            ),
        }
    )


def _profile_rows(summary: Summary) -> Iterator[tuple[Any, ...]]:
    def figures(values: Any) -> list[float | None]:
        return [None if np.isnan(value) else float(value) for value in values]

    for column in summary.columns:
        name = column.recipe.name
        if numbers := column.numbers:
            yield name, "median", *figures([*numbers.spreads[:, MEDIAN], numbers.overall[MEDIAN]])
        elif found := column.categories:
            for level, shares, overall in zip(found.levels, found.shares.T, found.overall, strict=True):
                yield name, f"% {level}", *figures(np.round(100 * np.append(shares, overall), 1))
