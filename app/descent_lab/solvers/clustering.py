"""What the methods that cluster rows have in common."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from descent_lab.errors import OutOfTurn
from descent_lab.limits import MAX_K
from descent_lab.model import Floats, Labels, Progress, Seed, no_progress
from descent_lab.solvers.kernels.distances import nearest
from descent_lab.solvers.protocol import AnySolver, Move, ParamsT, Phase, StartT, State
from descent_lab.solvers.recipe import Recipe
from descent_lab.solvers.rows import RowSettings, RowSolver

# The codes of the notes that mark a fit whose objective is no measure of its worth.
DEGENERATE = frozenset({"collapsed", "flat-slice"})

Effort = Literal["single", "default", "thorough"]


class ClusterSettings(RowSettings):
    k: Annotated[int, Field(ge=1, le=MAX_K, description="The number of clusters.")] = 3
    seed: Seed = 0
    standardize: Annotated[bool, Field(description="Give each column mean 0 and variance 1.")] = False
    weight: Annotated[
        str | None, Field(description="The column that holds row weights. It is not clustered.")
    ] = None
    recipe: Annotated[
        Recipe | None, Field(description="How each column is prepared; `segment` works one out.")
    ] = None

    @property
    def standardizes(self) -> bool:
        return self.standardize

    @property
    def units_matter(self) -> bool:
        return not self.standardize

    @property
    def fewest_points(self) -> int:
        return self.k


class Objective(BaseModel):
    """J taken apart. What does not apply is null."""

    inertia: float | None = None
    within: float | None = None
    between: float | None = None
    total: float | None = None
    per_cluster: list[float | None] | None = None
    q: float | None = None
    entropy: float | None = None


class Explanation(BaseModel):
    """One point's assignment worked out, with one entry for each cluster."""

    label: int | None = Field(description="The point's cluster at this step.")
    nearest: int = Field(description="The cluster that an assign at these parameters gives it.")
    squared_distances: list[float | None] = Field(description="To each centroid, in clustered units.")
    weights: list[float] | None = None
    log_densities: list[float | None] | None = None
    responsibilities: list[float] | None = None


class Slice(BaseModel):
    """Along the line of the next update: t = 0 is here, and t = 1 is where the update lands."""

    t: list[float]
    objective: list[float | None]
    surrogate: list[float | None]
    minimum: float = Field(description="The t at which the surrogate is lowest.")


ClusterSettingsT = TypeVar("ClusterSettingsT", bound=ClusterSettings)


class ClusterSolver(RowSolver[ClusterSettingsT, StartT, ParamsT]):
    """A method over rows. Its `start_type` has `start`, `seed` and `centroids`."""

    surrogate_phase = Phase.ASSIGN
    # For a report, as in "fitted a Gaussian mixture".
    in_words: ClassVar[str] = ""
    # Whether `predict` gives -1 for a row that is not finite or too far out, so that no check need go first.
    screens_rows: ClassVar[bool] = False

    @classmethod
    def work(cls, settings: ClusterSettingsT, rows: int, dims: int) -> float:
        return float(rows) * dims * (settings.k + 8)

    @abstractmethod
    def centroids(self, state: State[ParamsT]) -> Floats:
        """In clustered units."""

    @abstractmethod
    def labels(self, state: State[ParamsT]) -> Labels | None:
        """What the last assign gave each point, as an array that the caller owns; None before it."""

    @abstractmethod
    def objective(self, state: State[ParamsT]) -> Objective: ...

    @abstractmethod
    def explain(self, state: State[ParamsT], index: int) -> Explanation: ...

    @abstractmethod
    def predict(self, state: State[ParamsT], rows: Floats) -> tuple[Labels, Floats | None]:
        """Labels, and probabilities if the method has them, for rows in clustered units."""

    def probabilities(self, state: State[ParamsT]) -> Iterator[Floats] | None:
        """The last assign's responsibilities in consecutive batches of rows, if the method has them."""
        return None

    @property
    def has_probabilities(self) -> bool:
        return type(self).probabilities is not ClusterSolver.probabilities

    def blend(self, state: State[ParamsT], colours: Floats) -> NDArray[np.uint8] | None:
        """Each point's mix of the clusters' k-by-3 colours, by the last assign; None before it."""
        labels = self.labels(state)
        return None if labels is None else colours.astype(np.uint8)[labels]

    def slice(self, state: State[ParamsT], progress: Progress) -> Slice:
        """For a state whose last action was an assign."""
        raise OutOfTurn(f"The method {self.name} has no slice view.")

    def escape(self, state: State[ParamsT], progress: Progress) -> Move[ParamsT] | None:
        """A jump from a converged state after which the run settles lower; None if none is found."""
        raise OutOfTurn("Only a converged k-means run with the mean update can escape.")

    def condensed(self) -> "AnyClusterSolver | None":
        """A solver on fewer, weighted rows in clustered units that takes the very same steps."""
        return None

    def search(self, thorough: bool, progress: Progress) -> StartT | None:
        """The best start found on a fixed budget of work; None for the default start."""
        return None

    def bic(self, state: State[ParamsT]) -> float | None:
        """The Bayesian information criterion, if the method has a likelihood."""
        return None

    def grown_starts(self, state: State[ParamsT]) -> Iterator[StartT]:
        """Starts for k + 1 clusters, of which one ends no higher than this fit."""
        centroids = self.centroids(state)
        farthest = self.points.rows(nearest(self.points, centroids.copy())[1].argmax(axis=0, keepdims=True))
        yield self.start_at(self.points.scaling.to_own(np.concatenate([centroids, farthest])))

    def resolved(self, effort: Effort, progress: Progress) -> Self:
        """A solver for `best_fit`: the settings that are left to a search have their best values."""
        return self

    def for_sweep(self, ks: range, progress: Progress) -> Self:
        """A solver whose other settings mean the same for every k, so that the fits can be compared."""
        return self

    def sweep_starts(
        self, ks: range, effort: Effort, progress: Progress
    ) -> Iterator[tuple[Self, StartT]] | None:
        """A solver and its best start for each k in turn, if the method can beat a search for each."""
        return None

    def start_at(self, centroids: Floats) -> StartT:
        """For centroids in the data's own units."""
        start_type: Any = self.start_type
        start: StartT = start_type.model_construct(centroids=centroids.tolist())
        return start

    def resume(self, earlier: AnySolver, state: State[Any]) -> Move[ParamsT] | None:
        assert isinstance(earlier, ClusterSolver)
        centroids = earlier.points.scaling.to_own(earlier.centroids(state))
        return self.init(self.start_at(centroids), no_progress)


AnyClusterSolver = ClusterSolver[Any, Any, Any]


def without_false_rise(value: float, before: float | None, relative: float, absolute: float = 0.0) -> float:
    """A rise in the last digits is rounding. A real one is left for all to see."""
    if before is not None and before < value <= before + relative * abs(before) + absolute:
        return before
    return value


def is_array(value: object, kind: type, shape: tuple[int, ...], low: float, high: float) -> bool:
    """Whether a value read from a user's file is such an array, with all its numbers within the bounds."""
    fits = isinstance(value, np.ndarray) and value.dtype == kind and value.shape == shape
    return fits and bool(((np.asarray(value) >= low) & (np.asarray(value) <= high)).all())
