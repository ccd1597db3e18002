"""What a mixture run is set up with, stores and reports."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator
from typing_extensions import TypedDict

from descent_lab.model import Floats, Input, Integers, Ints, Matrix, Rows, Seed, Vector, shown_as
from descent_lab.solvers.clustering import ClusterSettings
from descent_lab.solvers.kmeans.starts import StartLabels, StartName
from descent_lab.solvers.scaling import Scaling

Form = Literal["full", "tied", "diag", "tied-diag", "spherical", "tied-spherical", "fixed", "auto"]
# What `auto` chooses from, simplest first.
FITTED_FORMS = ("tied-spherical", "spherical", "tied-diag", "diag", "tied", "full")
Covariances = list[list[list[float]]] | list[list[float]] | list[float]


class MixtureSettings(ClusterSettings):
    covariance: Annotated[
        Form,
        Field(
            description="The form of the covariances. `fixed` is `variance` times the identity. With `auto`, "
            "`fit`, `solve`, `sweep` and `segment` put the form with the lowest BIC in its place."
        ),
    ] = "full"
    variance: Annotated[
        Annotated[float, Field(ge=1e-300, le=1e300)] | None,
        Field(description="σ² of the fixed form, in clustered units; by default from the data."),
    ] = None
    equal_weights: Annotated[bool, Field(description="Hold every weight at 1/k.")] = False
    hard: Annotated[bool, Field(description="Give each point wholly to its likeliest component.")] = False
    tolerance: Annotated[
        Annotated[float, Field(gt=0, le=1)] | None,
        Field(description="Converged when an iteration lowers J by less; by default from 1e-10 to 1e-8."),
    ] = None

    @property
    def shape(self) -> str:
        """What one covariance looks like: full, diag or spherical."""
        shapes = {"tied": "full", "fixed": "spherical", "auto": "diag"}
        return shapes.get(self.covariance, self.covariance.removeprefix("tied-"))

    @property
    def tied(self) -> bool:
        return self.covariance.startswith("tied")

    @property
    def fixed(self) -> bool:
        return self.covariance == "fixed"

    @property
    def units_matter(self) -> bool:
        return super().units_matter and self.shape == "spherical"

    def rescaled(self, old: Scaling, new: Scaling) -> dict[str, Any]:
        """A set σ² keeps its share of the columns' mean variance."""
        if self.variance is None or not (len(old.scale) and len(new.scale)):
            return {}
        before, after = (math.hypot(*each.scale) / math.sqrt(len(each.scale)) for each in (old, new))
        return {"variance": min(max(self.variance * (before / after) * (before / after), 1e-300), 1e300)}

    def free_parameters(self, dims: int) -> int:
        each = {"full": dims * (dims + 1) // 2, "diag": dims, "spherical": 1}[self.shape]
        covariances = 0 if self.fixed else each if self.tied else each * self.k
        return self.k * dims + covariances + (0 if self.equal_weights else self.k - 1)

    def bic(self, dims: int, cost: float, sample_size: float) -> float:
        """Schwarz's criterion, where `cost` is minus the mean log-likelihood."""
        return self.free_parameters(dims) * math.log(sample_size) + 2 * cost * sample_size


class MixtureStart(Input):
    start: Annotated[
        Literal["kmeans"] | StartName | None,
        Field(description="From a k-means result (the default), or from one of its starts."),
    ] = None
    seed: Annotated[Seed | None, Field(description="By default the run's seed.")] = None
    centroids: Annotated[Rows | None, Field(description="k means, in the data's own units.")] = None
    labels: StartLabels = None
    weights: Annotated[
        list[float] | None, Field(description="Beside centroids: k shares of 1; by default equal.")
    ] = None
    covariances: Annotated[
        Covariances | None,
        Field(description="Beside centroids: k matrices, vectors or variances; by default the data's."),
    ] = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(kind is not None for kind in (self.start, self.centroids, self.labels)) > 1:
            raise ValueError("give only one of start, centroids and labels")
        if self.centroids is None and (self.weights is not None or self.covariances is not None):
            raise ValueError("give centroids too, since weights and covariances go beside them")
        return self


@dataclass(frozen=True, slots=True)
class MixtureParams:
    """The first four are the fields of Components. Those that default to None wait for an assign."""

    weights: Floats
    means: Floats
    factors: Floats
    residues: Floats
    count: int
    log_likelihood: float
    # The J that an assign at these parameters gives.
    objective: float
    # The Fault, if any, that an update has left each component with.
    collapsed: Ints
    assigned_weights: Floats | None = None
    assigned_means: Floats | None = None
    assigned_factors: Floats | None = None
    assigned_residues: Floats | None = None
    # How far the last update lowered `objective`.
    gain: float | None = None
    sizes: Ints | None = None
    changed: int | None = None
    # Each component's part of J, and the mean entropy of the responsibilities.
    shares: Floats | None = None
    entropy: float | None = None
    # With row weights: their total, and the sample size that they stand for.
    total_weight: float | None = None
    observations: float | None = None

    @property
    def mass(self) -> float:
        """What J is the mean over."""
        return self.total_weight or self.count

    @property
    def sample_size(self) -> float:
        return self.observations or self.count


class MixtureReport(TypedDict):
    inertia: Annotated[float | None, Field(description="m times J.")]
    centroids: Annotated[Matrix, Field(description="The components' means.")]
    sizes: Annotated[Integers | None, Field(description="The points in each cluster at the last assign.")]
    changed: Annotated[
        int | None, Field(description="The labels that this assign switched; null at the first.")
    ]
    assigned_centroids: Annotated[
        Matrix | None, Field(description="The centroids that the current labels came from.")
    ]
    weights: Vector
    covariances: Annotated[
        Floats,
        shown_as(list[Matrix] | Matrix | Vector),
        Field(
            description="For each component a matrix, a vector of variances, or one variance. With "
            "`standardize`, a sphere is a vector: in the data's own units its variances differ."
        ),
    ]
    variance: Annotated[float | None, Field(description="The fixed form's σ², in clustered units.")]
    log_likelihood: Annotated[float, Field(description="The total over all points, at these parameters.")]
    gap: Annotated[
        float | None, Field(description="How far J lies above the true objective; 0 after an assign.")
    ]
    bic: Annotated[float, Field(description="parameters · ln m − 2 · log_likelihood; lower is better.")]
    parameters: Annotated[int, Field(description="The number of free parameters.")]
    collapsed: Annotated[Integers, Field(description="The components that the `collapsed` note is about.")]
