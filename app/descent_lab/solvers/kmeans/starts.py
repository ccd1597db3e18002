"""The body of `init`, and the centroids that it stands for."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Input, Rows, Seed
from descent_lab.solvers.kmeans.bisecting import bisecting
from descent_lab.solvers.kmeans.seeding import farthest_first, plus_plus, random_rows
from descent_lab.solvers.points import Points

StartName = Literal["kmeans++", "random", "farthest", "bisecting"]

_PICKERS = {"kmeans++": plus_plus, "random": random_rows, "farthest": farthest_first}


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
        return bisecting(points, k, rng)
    return points.rows(_PICKERS[start](points, k, rng))


def given_centroids(points: Points, k: int, given: Rows | Floats) -> Floats:
    """Check a user's centroids, and convert them to clustered units."""
    centroids = points.scaling.to_clustered(given, "centroids")
    if len(centroids) != k:
        raise BadInput(f"k is {k}, but {len(centroids)} centroids were given; give {k}, or change k first.")
    return centroids
