"""All that there is to say of a table's segments: for the workspace, the report and the library."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from descent_lab.data.preparation import plain
from descent_lab.model import Floats, Labels, Progress, no_progress, part_of
from descent_lab.notes import Note
from descent_lab.segments.columns import ColumnProfile, Profiler
from descent_lab.segments.row_map import RowMap, row_map
from descent_lab.segments.segmenting import Clustering
from descent_lab.segments.traits import described
from descent_lab.segments.wording import percent, segment_names
from descent_lab.solvers.choice import Choice, Evidence
from descent_lab.solvers.kernels.distances import assigned_distances
from descent_lab.solvers.recipe import ColumnRecipe
from descent_lab.solvers.stability import STABLE, stability, stability_word
from descent_lab.solvers.valleys import Terrain
from descent_lab.wording import counted, joined

_TYPICAL_ROWS = 3
_TINY_SHARE, _MANY_GAPS = 0.01, 0.05


@dataclass(frozen=True)
class TypicalRow:
    row: int
    # As given, for each of the summary's `columns`.
    cells: list[str | None]


@dataclass(frozen=True)
class Segment:
    name: str
    sentence: str
    size: int
    # Of the rows that have a segment, or of their weight.
    share: float
    stability: float | None
    stability_word: str
    typical: list[TypicalRow]


@dataclass(frozen=True)
class Summary:
    rows: int
    # Whether the rows thin out between segments; if not, they are cuts through one cloud.
    distinct: bool
    verdict: str
    segments: list[Segment]
    columns: list[ColumnProfile]
    map: RowMap
    choice: Choice | None
    caveats: list[Note]


def summarise(clustering: Clustering, names: Sequence[str] = (), progress: Progress = no_progress) -> Summary:
    table, layout, solver = clustering.table, clustering.layout, clustering.solver
    k, centroids, labels = solver.settings.k, solver.centroids(clustering.state), clustering.point_labels
    profiler, recipes, columns = (
        Profiler(table, clustering.labels, k, layout.weights(table)),
        _recipes(clustering),
        [],
    )
    for done, recipe in enumerate(recipes):
        progress(0.5 * done / len(recipes), "Describing the segments")
        columns.append(profiler.column(recipe))
    distances = assigned_distances(solver.points, labels, centroids)
    agreement = stability(solver, labels, part_of(progress, 0.5, 1))
    shown = table.select([recipe.name for recipe in recipes])
    segments = [
        Segment(
            name,
            described(columns, at),
            profiler.sizes[at],
            float(profiler.shares[at]),
            None if np.isnan(agreement[at]) else float(agreement[at]),
            stability_word(agreement[at]),
            [TypicalRow(row, shown.row(row)) for row in _typical(clustering, labels, distances, at)],
        )
        for at, name in enumerate(segment_names(k, names))
    ]
    return Summary(
        table.rows,
        *_verdict(clustering, labels),
        segments,
        columns,
        row_map(clustering.selection, layout.columns, centroids, labels, distances),
        clustering.choice,
        list(_caveats(clustering, segments, columns)),
    )


def _recipes(clustering: Clustering) -> list[ColumnRecipe]:
    """For every column. Those that the run does not mention are described, if that can be done."""
    own = {
        column.name: column
        for column in (clustering.layout.recipe or plain(clustering.layout.columns)).columns
    }
    return [
        own.get(column.name)
        or ColumnRecipe(
            name=column.name, use="ignore" if column.role in ("id", "text", "date") else "describe"
        )
        for column in clustering.table.columns
    ]


def _typical(clustering: Clustering, labels: Labels, distances: Floats, segment: int) -> list[int]:
    members = np.flatnonzero(labels == segment)
    if len(members) > _TYPICAL_ROWS:
        members = members[np.argpartition(distances[members], _TYPICAL_ROWS)[:_TYPICAL_ROWS]]
    rows: list[int] = clustering.selection.rows_of(members[np.argsort(distances[members])]).tolist()
    return rows


def _verdict(clustering: Clustering, labels: Labels) -> tuple[bool, str]:
    choice, settings = clustering.choice, clustering.solver.settings
    if choice and choice.k == settings.k:
        return choice.distinct, choice.reason
    if settings.k == 1:
        return False, "All the rows are in one segment."
    groups = Evidence(
        settings.k, Terrain(clustering.solver.points, settings.seed).valleys(labels, settings.k)
    ).groups
    if groups == settings.k:
        return True, f"Clear gaps lie between all these {groups} segments."
    if groups > 1:
        return (
            False,
            f"These {settings.k} segments form {groups} distinct groups; their other borders are cuts.",
        )
    return False, f"No clear gap lies between these {settings.k} segments: they are cuts, not natural groups."


def _caveats(clustering: Clustering, segments: list[Segment], columns: list[ColumnProfile]) -> Iterator[Note]:
    layout, rows = clustering.layout, sum(segment.size for segment in segments)
    # By number, so that the words stay true when a segment is renamed.
    if shaky := [str(at) for at, each in enumerate(segments, 1) if (each.stability or 0) < STABLE]:
        which = f"Segment {shaky[0]} changes" if len(shaky) == 1 else f"Segments {joined(shaky)} change"
        yield Note(
            "unstable", f"{which} when the rows are resampled, so another sample may not show the same."
        )
    for at, segment in enumerate(segments, 1):
        if segment.share < _TINY_SHARE / max(1, len(segments) / 10):
            yield Note("tiny-segment", f"Segment {at} has only {counted(segment.size, 'row')}.")
    for column in columns:
        if (
            column.recipe.fill is not None
            and column.recipe.gaps == "fill"
            and column.missing > _MANY_GAPS * rows
        ):
            share = percent(column.missing / rows)
            yield Note(
                "many-gaps", f"{column.recipe.name} is missing in {share} of the rows, which were filled in."
            )
    if layout.weight:
        yield Note("weighted", f"Shares, medians and percentages are weighted by {layout.weight}.")
    yield from clustering.selection.notes(layout.columns, clustering.solver.settings.units_matter)
    yield from clustering.state.notes
