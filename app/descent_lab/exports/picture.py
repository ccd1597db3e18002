"""A picture repainted in a run's colours."""

import numpy as np

from descent_lab.data.pictures import CHANNELS, painted_png, size_of
from descent_lab.data.table import Table
from descent_lab.errors import BadInput
from descent_lab.model import Labels
from descent_lab.runs.snapshot import RunSnapshot

# A mixture answers k probabilities with each label.
_BATCH_NUMBERS = 2**22


def repainted(snapshot: RunSnapshot, other: Table | None = None) -> bytes:
    """The run's own picture, or another, as a PNG."""
    columns, table = snapshot.step.setup.columns, other or snapshot.table
    size = size_of(table)
    if sorted(columns) != sorted(CHANNELS):
        raise BadInput("The run has no palette; cluster the columns red, green and blue.")
    snapshot.need_clusters(started=True)
    centroids = np.asarray(snapshot.report()["centroids"])
    labels = None if other else snapshot.labels()
    if labels is None or labels.max() < 0:
        labels = _nearest(snapshot, table)
    return painted_png(size, labels, centroids[:, [columns.index(name) for name in CHANNELS]])


def _nearest(snapshot: RunSnapshot, table: Table) -> Labels:
    pixels = np.column_stack([table.numbers(name) for name in snapshot.step.setup.columns])
    labels, opaque = np.full(table.rows, -1, np.int16), np.flatnonzero(~np.isnan(pixels[:, 0]))
    with snapshot.cluster_solver() as solver:
        for rows in np.array_split(opaque, 1 + len(opaque) * solver.settings.k // _BATCH_NUMBERS):
            points = solver.points.scaling.to_clustered(pixels[rows], "pixels")
            labels[rows] = solver.predict(snapshot.step.state, points)[0]
    return labels
