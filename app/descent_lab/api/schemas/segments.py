"""The bodies and answers of the calls in segments.py."""

from typing import TYPE_CHECKING, Annotated, Any, NotRequired, Self

from pydantic import Field, model_validator
from typing_extensions import TypedDict

from descent_lab.api.json_body import BulkTable
from descent_lab.api.schemas import requests
from descent_lab.model import Input, Matrix, Vector, shown_as
from descent_lab.notes import Note
from descent_lab.segments.segmenting import K_MAX


class NewSegments(requests.Fit):
    """Without `k`, it is chosen. Without `standardize`, columns are put on one scale."""

    k_max: Annotated[int, Field(ge=1, le=100, description="The largest k to try.")] = K_MAX

    @model_validator(mode="after")
    def _one_k(self) -> Self:
        if {"k", "k_max"} <= self.model_fields_set:
            raise ValueError("Give `k`, or `k_max` to have it chosen, but not both")
        return self

    def given_settings(self) -> Any:
        """Only those that were sent count as set, since `segment` chooses the others."""
        kind = self.solver_type.settings_type
        return kind(
            **{name: getattr(self, name) for name in self.model_fields_set & kind.model_fields.keys()}
        )


if TYPE_CHECKING:
    AnySegments = NewSegments
else:
    AnySegments = requests.per_method("Segments", requests.CLUSTERING, NewSegments)


class ClusterNames(requests.Write):
    names: Annotated[
        list[Annotated[str, Field(max_length=100)]], Field(description='One for each cluster; "" for none.')
    ]


class Predict(Input):
    points: Annotated[
        BulkTable | None, Field(description="Records, or lists in the order of the clustered columns.")
    ] = None
    dataset: Annotated[str | None, Field(description="The id of a stored dataset.")] = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.points is None) == (self.dataset is None):
            raise ValueError("Give either `points` or `dataset`")
        return self


class Predicted(TypedDict):
    labels: Annotated[object, shown_as(list[int | None]), Field(description="Null with nothing to go on.")]
    distances: Annotated[Vector, Field(description="To the cluster's centroid, in clustered units.")]
    probabilities: NotRequired[Annotated[Matrix, Field(description="For a mixture.")]]
    names: list[str]
    sizes: Annotated[list[int], Field(description="The rows that each cluster got.")]
    notes: list[Note]


class Stability(TypedDict):
    per_cluster: Annotated[
        Vector, Field(description="Mean Jaccard agreement; null if it cannot be measured.")
    ]
    words: list[str]
    resamples: int
