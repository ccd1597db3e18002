"""The rule for a cluster that has lost all its points."""

import numpy as np

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Ints, Labels
from descent_lab.notes import Note
from descent_lab.solvers.kernels.distances import assigned_distances, nearest
from descent_lab.solvers.points import Points


def relocate_empty(
    points: Points, labels: Labels, masses: Floats | Ints, assigned: Floats, moved: Floats
) -> tuple[Note, ...]:
    """Put each empty cluster's row of `moved` on the point farthest from its `assigned` centroid.

    A point that already has a centroid on it, or has no weight, is passed over. So each relocated centroid
    wins some weight at the next assign.
    """
    if masses.all():
        return ()
    empty = np.flatnonzero(masses == 0)
    distances = assigned_distances(points, labels, assigned)
    if points.weights is not None:
        distances[points.weights == 0] = -1
    placed = moved[masses > 0]
    for cluster in empty:
        distances[nearest(points, placed)[1] == 0] = -1
        worst = distances.argmax()
        if distances[worst] < 0:
            raise too_close(len(moved))
        moved[cluster] = placed = points.rows(np.array([worst]))
    if len(empty) == 1:
        message = "A cluster had no points, so its centroid moved onto the worst-served point."
    else:
        message = (
            f"{len(empty)} clusters had no points, so their centroids moved onto the worst-served points."
        )
    return (Note("empty-cluster", message),)


def too_close(k: int) -> BadInput:
    return BadInput(
        f"Fewer than {k} points lie far enough apart for their squared distances to tell them apart; "
        "lower k, or rescale the data."
    )
