"""The bodies and answers of the calls in optima.py."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict

from descent_lab.api.schemas import requests
from descent_lab.limits import MAX_K
from descent_lab.model import Input, Integers, Matrix, Vector
from descent_lab.notes import Note
from descent_lab.solvers import fit
from descent_lab.solvers.sweep import Candidate, Sweep

_MOST_KS = 100
_MOST_STARTS_EACH = 250

K = Annotated[int, Field(ge=1, le=MAX_K)]
Effort = Annotated[fit.Effort, Field(description="As for `fit`.")]


class KRange(Input):
    k_min: K = 1
    k_max: Annotated[
        K, Field(description=f"Up to {_MOST_KS} values of k. Left out: 10, or fewer on few points.")
    ] = 10

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.k_min > self.k_max:
            raise ValueError(f"`k_min` is above `k_max`, which is {self.k_max}; lower it, or raise `k_max`")
        if len(self.ks) > _MOST_KS:
            raise ValueError(f"A sweep takes up to {_MOST_KS} values of k; bring `k_min` and `k_max` closer")
        return self

    @property
    def or_fewer(self) -> bool:
        return "k_max" not in self.model_fields_set

    @property
    def ks(self) -> range:
        return range(self.k_min, self.k_max + 1)


class NewSweep(KRange, requests.Fit):
    k: SkipJsonSchema[int] = 1

    @model_validator(mode="after")
    def _no_k(self) -> Self:
        if "k" in self.model_fields_set:
            raise ValueError("A sweep has no `k`; give `k_min` and `k_max`")
        return self


class RunSweep(KRange):
    settings: Annotated[
        requests.SettingsChange | None, Field(description="Changed for this sweep alone.")
    ] = None
    effort: Effort = "default"
    step: requests.Index | None = None


class Solving(requests.Starting):
    k: Annotated[K | None, Field(description="By default the run's own.")] = None
    effort: Effort = "default"
    searched: Annotated[bool, Field(description="Record the given start as one that a search found.")] = False


class Solve(Solving, requests.Init):
    """With any field of init, the run starts there and nothing is searched."""


class ManyStarts(Input):
    starts: Annotated[
        Annotated[list[str], Field(min_length=1, max_length=10)] | None,
        Field(description="Values of `start` that init takes; by default all."),
    ] = None
    each: Annotated[int, Field(ge=1, le=_MOST_STARTS_EACH, description="Seeds for each kind.")] = 20
    step: requests.Index | None = None


if TYPE_CHECKING:
    AnySweep = NewSweep
else:
    AnySweep = requests.per_method("Sweep", requests.CLUSTERING, NewSweep)


class _Result(TypedDict):
    k: int
    settings: Annotated[
        dict[str, Any], Field(description="What the sweep chose besides k, such as a mixture's `covariance`.")
    ]
    J: float | None
    silhouette: Annotated[
        float | None, Field(description="Null for one cluster, and for a cluster for each point.")
    ]
    bic: Annotated[float | None, Field(description="For a mixture.")]
    sound: Annotated[
        bool, Field(description="False for a fit that has collapsed or diverged; it is never suggested.")
    ]


class StoredResult(_Result):
    run: Annotated[str, Field(description="The id of this fit's run.")]


class UnstoredResult(_Result):
    start: Annotated[
        dict[str, Any], Field(description="Send these fields to `solve`, with k and the same effort.")
    ]


class _Suggestion(TypedDict):
    suggested_k: Annotated[
        int | None, Field(description="1 if the data has no distinct clusters, or null if 1 was not tried.")
    ]
    distinct: Annotated[
        bool, Field(description="Whether the points thin out between the clusters of any fit.")
    ]
    reason: str
    silhouette_sample: Annotated[
        int | None, Field(description="The rows sampled; null if silhouettes are exact.")
    ]
    notes: Sequence[Note]


class Swept(_Suggestion):
    results: list[StoredResult]


class Surveyed(_Suggestion):
    results: list[UnstoredResult]


def swept(sweep: Sweep, runs: list[str]) -> Swept:
    results = [
        StoredResult(**_result(each), run=run) for each, run in zip(sweep.candidates, runs, strict=True)
    ]
    return Swept(results=results, **_suggestion(sweep))


def surveyed(sweep: Sweep) -> Surveyed:
    def start(each: Candidate) -> dict[str, Any]:
        body: dict[str, Any] = {}
        if each.fit.start and each.fit.comparable and not each.searched:
            body = each.fit.start.model_dump(include=set(requests.Init.model_fields), exclude_unset=True)
        return (
            body | ({"searched": True} if body else {}) | ({"settings": each.chosen} if each.chosen else {})
        )

    results = [UnstoredResult(**_result(each), start=start(each)) for each in sweep.candidates]
    return Surveyed(results=results, **_suggestion(sweep))


def _result(each: Candidate) -> _Result:
    return _Result(
        k=each.k,
        settings=each.chosen,
        J=each.fit.end.J,
        silhouette=each.silhouette.silhouette,
        bic=each.bic,
        sound=each.sound,
    )


def _suggestion(sweep: Sweep) -> _Suggestion:
    return _Suggestion(
        suggested_k=sweep.suggested_k,
        distinct=sweep.distinct,
        reason=sweep.reason,
        silhouette_sample=sweep.silhouette_sample,
        notes=sweep.notes,
    )


class Seeding(TypedDict):
    seed: int
    rows: Annotated[Integers, Field(description="The table's rows in the order in which they are picked.")]
    centroids: Matrix


class Chances(TypedDict):
    chances: Vector
