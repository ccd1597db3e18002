"""What a k-means run is set up with, stores and reports."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from descent_lab.limits import MAX_ROWS
from descent_lab.model import Floats, Integers, Ints, Matrix, Vector
from descent_lab.solvers.clustering import ClusterSettings

BATCH_SHOWN = 2_000


class KMeansSettings(ClusterSettings):
    update_rule: Annotated[
        Literal["mean", "gradient", "stochastic"],
        Field(description="Jump to the means, or take a gradient step on J or on a mini-batch's J."),
    ] = "mean"
    step_size: Annotated[
        Annotated[float, Field(gt=0, le=1e100)] | None,
        Field(description="h for the gradient and stochastic rules; by default 1 over J's top curvature."),
    ] = None
    batch_size: Annotated[
        Annotated[int, Field(ge=1, le=MAX_ROWS)] | None,
        Field(description="For the stochastic rule; by default a third of the points, at most 100 k."),
    ] = None


@dataclass(frozen=True, slots=True)
class KMeansParams:
    """`assigned`, `sizes` and `inertia` are None until the first assign."""

    centroids: Floats
    assigned: Floats | None = None
    sizes: Ints | None = None
    inertia: float | None = None
    changed: int | None = None
    # The gradient step that follows this assign, or that this update took.
    step_size: float | None = None
    # The gradient steps so far that overshot and did not lower J.
    overshoots: int = 0
    # Each cluster's total weight, if the rows have weights.
    masses: Floats | None = None
    # The first rows of a mini-batch that was drawn by weight. Any other follows from the seed alone.
    batch: Ints | None = None


class KMeansReport(TypedDict):
    inertia: Annotated[
        float | None, Field(description="The sum of squared distances, each times any weight.")
    ]
    centroids: Matrix
    sizes: Annotated[Integers | None, Field(description="The points in each cluster at the last assign.")]
    masses: Annotated[
        Vector | None, Field(description="Each cluster's total weight; null if the rows have no weights.")
    ]
    changed: Annotated[
        int | None, Field(description="The labels that this assign switched; null at the first.")
    ]
    assigned_centroids: Annotated[
        Matrix | None, Field(description="The centroids that the current labels came from.")
    ]
    step_size: Annotated[
        float | None,
        Field(description="The gradient step that follows this assign, or that this update took."),
    ]
    batch_size: Annotated[int | None, Field(description="The points in a mini-batch of the stochastic rule.")]
    batch: Annotated[
        Integers | None,
        Field(description=f"Up to {BATCH_SHOWN:,} of that batch's points, counted among those clustered."),
    ]
