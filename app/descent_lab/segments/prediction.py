"""Giving the rows of another table their segments."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from descent_lab.data.preparation import Features
from descent_lab.data.selection import clustered_units, named_rows
from descent_lab.data.statistics import categories
from descent_lab.data.table import Table
from descent_lab.errors import BadInput, TooLarge
from descent_lab.limits import MAX_ANSWER_NUMBERS
from descent_lab.model import Floats, Ints, Labels
from descent_lab.notes import Note
from descent_lab.segments.segmenting import Clustering
from descent_lab.solvers.kernels.distances import assigned_distances, nearest
from descent_lab.solvers.points import Points
from descent_lab.wording import SHOWN, counted, joined, listed

# A far row is this many times farther from every centroid than all but this share of the run's own rows.
_FAR, _RARE = 1.25, 0.001


@dataclass(frozen=True)
class Prediction:
    """One entry for each row: -1 and NaN where it has nothing to go on."""

    labels: Labels
    # To its segment's centroid, in clustered units.
    distances: Floats
    probabilities: Floats | None
    notes: list[Note]


def predict(clustering: Clustering, table: Table) -> Prediction:
    """Columns are matched by name, and prepared with the values that the run learned."""
    solver, k = clustering.solver, clustering.solver.settings.k
    if solver.has_probabilities and table.rows * k > MAX_ANSWER_NUMBERS:
        raise TooLarge(
            f"That would be too many probabilities; send at most {MAX_ANSWER_NUMBERS // k:,} rows."
        )
    features = _matched(clustering, table)
    rows = np.flatnonzero(features.rows[0])
    labels, distances = np.full(table.rows, -1, np.int16), np.full(table.rows, np.nan)
    chances = np.full((table.rows, k), np.nan) if solver.has_probabilities else None
    far = rows
    if len(rows):
        prepared, centroids = (
            clustered_units(features, solver.points.scaling, rows),
            solver.centroids(clustering.state),
        )
        labels[rows], found = solver.predict(clustering.state, prepared)
        if chances is not None:
            chances[rows] = found
        points = Points.unchecked(prepared)
        distances[rows] = np.sqrt(assigned_distances(points, labels[rows], centroids))
        usual = np.quantile(nearest(solver.points, centroids)[1], 1 - _RARE)
        far = rows[nearest(points, centroids)[1] > _FAR**2 * usual]
    return Prediction(labels, distances, chances, list(_notes(features, labels, far)))


def _matched(clustering: Clustering, table: Table) -> Features:
    """A name may differ in case and in the space around it."""
    recipe, exact = clustering.layout.features(table).recipe, set(table.names)
    loose = {name.strip().casefold(): name for name in table.names if name not in clustering.table.names}
    theirs = {
        c.name: c.name if c.name in exact else loose.get(c.name.strip().casefold()) for c in recipe.clustered
    }
    if missing := [repr(name) for name, match in theirs.items() if match is None]:
        raise BadInput(
            f"The table lacks the column{'s' * (len(missing) > 1)} {listed(missing)}, "
            "which the segments are made of.",
            missing=[name for name, match in theirs.items() if match is None],
        )
    columns = [column.model_copy(update={"name": theirs[column.name]}) for column in recipe.clustered]
    return Features(table, recipe.model_copy(update={"columns": columns}))


def _notes(features: Features, labels: Labels, far: Ints) -> Iterator[Note]:
    for column in features.recipe.clustered:
        if column.levels and (unseen := features.codes(column) == len(column.levels)).any():
            values = [
                repr(v[:40]) for v in categories(features.table, column.name).values if v not in column.levels
            ]
            yield Note(
                "unseen-category",
                f"In {counted(int(unseen.sum()), 'row')}, {column.name} has a value that the segments "
                f"were not made with, such as {joined(values[:SHOWN])}; it counts as no known one.",
            )
        if column.fill is not None and (filled := int((features.gaps(column) & (labels >= 0)).sum())):
            yield Note(
                "filled",
                f"{column.name} is missing in {counted(filled, 'row')}, and was filled in as before.",
            )
    if len(far):
        lie = "lies" if len(far) == 1 else "lie"
        yield Note("far-rows", f"{counted(len(far), 'row')} {lie} far from every segment: {named_rows(far)}.")
    if len(blank := np.flatnonzero(labels < 0)):
        yield Note("rows-left-out", f"Missing values leave no segment for {named_rows(blank)}.")
