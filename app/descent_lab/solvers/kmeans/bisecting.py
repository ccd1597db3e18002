"""Bisecting k-means (Steinbach, Karypis and Kumar, "A comparison of document clustering techniques", 2000).

It begins with one cluster, and keeps splitting the one with the most inertia by 2-means.
"""

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats, Ints, Progress
from descent_lab.solvers.kernels.distances import nearest
from descent_lab.solvers.kmeans.empty import too_close
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.kmeans.seeding import CHOOSING, plus_plus
from descent_lab.solvers.kmeans.totals import overall_mean
from descent_lab.solvers.points import Points

_ITERATIONS = 20
# A split is fitted on at most this many rows, and applied to this many at a time.
_ROWS = 20_000


def bisecting(points: Points, k: int, rng: Generator, progress: Progress) -> Floats:
    centroids = np.tile(points.derived(overall_mean), (k, 1))
    members, inertias = [points.with_weight()], np.zeros(k)
    inertias[0] = np.inf
    while (new := len(members)) < k:
        progress(new / k, CHOOSING)
        if not inertias.any():
            raise too_close(k)
        old = int(inertias.argmax())
        rows, inertias[old] = members[old], 0
        if (halves := _halves(points, rows, rng)) is None:
            continue
        centroids[[old, new]] = halves
        sides = np.empty(len(rows), bool)
        for first in range(0, len(rows), _ROWS):
            part = points.take(rows[first : first + _ROWS])
            labels, distances = nearest(part, halves)
            sides[first : first + _ROWS] = labels
            inertias[[old, new]] += np.bincount(labels, part.weighted(distances), 2)
        members[old] = rows[~sides]
        members.append(rows[sides])
    return centroids


def _halves(points: Points, rows: Ints, rng: Generator) -> Floats | None:
    """The centroids that split these rows; None if they are all one point."""
    part = points.take(np.sort(rng.choice(rows, min(len(rows), _ROWS), replace=False)))
    if part.distinct(2) < 2:
        part = points.take(rows)
    if part.distinct(2) < 2:
        return None
    return Lloyd(part, 2).settle(part.rows(plus_plus(part, 2, rng)), _ITERATIONS).centroids
