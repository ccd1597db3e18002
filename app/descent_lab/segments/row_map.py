"""A flat picture of the rows: their two columns, or their first two principal components."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from descent_lab.data import plotting
from descent_lab.data.selection import Selection
from descent_lab.model import Floats, Integers, Labels, Matrix, Vector
from descent_lab.segments.wording import figure
from descent_lab.solvers.points import Points
from descent_lab.solvers.sampling import representative
from descent_lab.wording import joined

_SAMPLE, _FARTHEST = 2_000, 30


@dataclass(frozen=True)
class MapAxis:
    label: str
    # The column's own values at the start, the middle and the end; none for a principal component.
    ticks: list[str]


@dataclass(frozen=True)
class RowMap:
    """A sample of the clustered rows, with those farthest from their centroids. x and y run from 0 to 1."""

    axes: list[MapAxis]
    # The share of the variance that it shows.
    shown: float
    rows: Integers
    labels: Integers
    x: Vector
    y: Vector
    centroids: Matrix


def row_map(
    selection: Selection, columns: Sequence[str], centroids: Floats, labels: Labels, distances: Floats
) -> RowMap:
    points, rng = selection.points, np.random.default_rng(0)
    farthest = np.argpartition(-distances, min(_FARTHEST, points.count) - 1)[:_FARTHEST]
    chosen = np.union1d(representative(points, _SAMPLE, rng), farthest)
    places = np.concatenate([points.rows(chosen), centroids])
    if points.dims > 2:
        plane = plotting.principal(points)
        places, shown = places @ plane.basis.T, sum(axis.explained or 0 for axis in plane.axes)
        axes = [MapAxis(_leanings(columns, loadings), []) for loadings in plane.basis]
    else:
        axes, shown = _own_axes(points, columns, places), 1.0
    if points.dims == 1:
        places = np.column_stack([places, np.append(rng.random(len(chosen)), np.full(len(centroids), 0.5))])
    places = ((places - places.min(axis=0)) / np.where(span := np.ptp(places, axis=0), span, 1)).round(4)
    x, y = places[: len(chosen)].T.copy()
    return RowMap(axes, shown, selection.rows_of(chosen), labels[chosen], x, y, places[len(chosen) :])


def _own_axes(points: Points, columns: Sequence[str], places: Floats) -> list[MapAxis]:
    ticks = points.scaling.to_own(np.linspace(places.min(axis=0), places.max(axis=0), 3))
    # Undoing a scaling leaves rounding where a column had a zero.
    ticks[np.abs(ticks) < 1e-12 * np.abs(ticks).max(axis=0)] = 0
    shifts = np.zeros(points.dims) if points.scaling.shift is None else points.scaling.shift
    return [
        MapAxis(name + " (log scale)" * bool(shift), list(map(figure, own)))
        for name, shift, own in zip(columns, shifts, ticks.T, strict=True)
    ]


def _leanings(columns: Sequence[str], loadings: Floats) -> str:
    """What grows along a principal component."""
    strongest = [
        at for at in np.argsort(-np.abs(loadings))[:2] if abs(loadings[at]) >= np.abs(loadings).max() / 2
    ]
    return joined([f"{'higher' if loadings[at] > 0 else 'lower'} {columns[at]}" for at in strongest])
