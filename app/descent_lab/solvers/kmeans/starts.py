"""The body of `init`, and the centroids that it stands for."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Input, Labels, Progress, Rows, Seed, no_progress
from descent_lab.solvers.kmeans.bisecting import bisecting
from descent_lab.solvers.kmeans.pixels import colours
from descent_lab.solvers.kmeans.seeding import farthest_first, plus_plus, random_rows
from descent_lab.solvers.kmeans.totals import UNASSIGNED, Totals
from descent_lab.solvers.points import Points

StartName = Literal["kmeans++", "random", "farthest", "bisecting"]
StartLabels = Annotated[
    Annotated[list[int | None], Field(fail_fast=True)] | None,
    Field(description="A group's number for each row, or null or -1 for none. Start at the k groups' means."),
]

_PICKERS = {"kmeans++": plus_plus, "random": random_rows, "farthest": farthest_first}


class KMeansStart(Input):
    start: Annotated[StartName | None, Field(description="How to pick them; kmeans++ by default.")] = None
    seed: Annotated[Seed | None, Field(description="By default the run's seed.")] = None
    centroids: Annotated[Rows | None, Field(description="k centroids, in the data's own units.")] = None
    labels: StartLabels = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(kind is not None for kind in (self.start, self.centroids, self.labels)) > 1:
            raise ValueError("give only one of start, centroids and labels")
        return self


def seeded_centroids(
    points: Points, k: int, start: StartName, seed: int, progress: Progress = no_progress
) -> Floats:
    rng = np.random.default_rng(seed)
    if start == "bisecting":
        return bisecting(points, k, rng, progress)
    if start == "kmeans++":
        points = points.derived(colours) or points
    return points.rows(_PICKERS[start](points, k, rng, progress))


def given_centroids(points: Points, k: int, given: Rows | Floats) -> Floats:
    """Check a user's centroids, and convert them to clustered units."""
    centroids = points.scaling.to_clustered(given, "centroids")
    if len(centroids) != k:
        raise BadInput(f"k is {k}, but {len(centroids)} centroids were given; give {k}, or change k first.")
    return centroids


def given_groups(points: Points, k: int, given: Sequence[int | None]) -> tuple[Labels, Floats]:
    """A user's groups as labels and means, in the order of their numbers, which may begin anywhere."""
    if len(given) != points.count:
        raise BadInput(f"There are {points.count:,} rows but {len(given):,} labels; give one for each row.")
    numbers = sorted({label for label in given if label is not None and label != UNASSIGNED})
    if len(numbers) != k:
        raise BadInput(f"k is {k}, but the labels name {len(numbers):,} groups; give {k}, or change k first.")
    clusters: dict[int | None, int] = {number: cluster for cluster, number in enumerate(numbers)}
    labels = np.array([clusters.get(label, UNASSIGNED) for label in given], np.int16)
    totals = Totals.of(points, labels, k)
    if not totals.masses.all():
        raise BadInput(
            f"The rows of group {numbers[totals.masses.argmin()]} all have weight 0; give it another."
        )
    return labels, totals.means(np.zeros((k, points.dims)))
