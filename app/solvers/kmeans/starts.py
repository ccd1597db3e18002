"""The body of `init`, and the centroids that it stands for."""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from app.errors import BadInput
from app.model import Floats, Input, Ints, Rows, Seed
from app.solvers.kmeans.empty import too_close
from app.solvers.kmeans.lloyd import Lloyd
from app.solvers.kmeans.nearest import assigned_distances
from app.solvers.kmeans.seeding import farthest_first, plus_plus, random_rows
from app.solvers.points import Points

StartName = Literal["kmeans++", "random", "farthest", "bisecting"]

_PICKERS = {"kmeans++": plus_plus, "random": random_rows, "farthest": farthest_first}
_SPLIT_ITERATIONS = 20


class KMeansStart(Input):
    start: Annotated[StartName | None, Field(description="How to pick them; kmeans++ by default.")] = None
    seed: Annotated[Seed | None, Field(description="By default the run's seed.")] = None
    centroids: Annotated[Rows | None, Field(description="k centroids, in the data's own units.")] = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.start is not None and self.centroids is not None:
            raise ValueError("give either start or centroids, not both")
        return self


def seeded_centroids(points: Points, k: int, start: StartName, seed: int) -> Floats:
    rng = np.random.default_rng(seed)
    if start == "bisecting":
        return _bisecting(points, k, rng)
    return points.rows(_PICKERS[start](points, k, rng))


def given_centroids(points: Points, k: int, given: Rows | Floats) -> Floats:
    """Check a user's centroids, and convert them to clustered units."""
    centroids = points.scaling.to_clustered(given, "centroids")
    if len(centroids) != k:
        raise BadInput(f"k is {k}, but {len(centroids)} centroids were given; give {k}, or change k first.")
    return centroids


def _bisecting(points: Points, k: int, rng: Generator) -> Floats:
    """Start from one cluster, and keep splitting the one with the most inertia by 2-means."""
    centroids = np.zeros((k, points.dims))
    if k == 1:
        return Lloyd(points, 1).update(centroids)[0]
    members: dict[int, Ints] = {0: np.arange(points.count)}
    inertias = np.zeros(k)
    for new in range(1, k):
        old = int(inertias.argmax())
        if new > 1 and inertias[old] == 0:
            raise too_close(k)
        rows = members[old]
        part = points.take(rows) if new > 1 else points
        lloyd = Lloyd(part, 2)
        halves = lloyd.settle(part.rows(plus_plus(part, 2, rng)), _SPLIT_ITERATIONS).centroids
        labels = lloyd.totals.labels
        centroids[[old, new]] = halves = lloyd.totals.means(halves)
        inertias[[old, new]] = np.bincount(labels, assigned_distances(part, labels, halves), 2)
        members[old], members[new] = rows[labels == 0], rows[labels == 1]
    return centroids
