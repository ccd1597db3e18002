"""The shapes of the answers, for the OpenAPI schema."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from descent_lab.api.schemas.requests import any_fields_of
from descent_lab.data.projection import Axis
from descent_lab.data.table import Column, Table
from descent_lab.notes import Note
from descent_lab.solvers.clustering import Explanation, Objective
from descent_lab.solvers.protocol import Phase, Status
from descent_lab.solvers.registry import METHODS


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    ready: bool = Field(description="False while a first start compiles the solvers.")
    ready_methods: list[str]
    waiting_for: str | None
    loopback: bool = Field(description="Whether only this machine can reach the server.")


class Dataset(BaseModel):
    id: str
    rows: int
    columns: list[Column]
    notes: list[Note]


def describe(dataset: str, table: Table) -> dict[str, Any]:
    return {
        "id": dataset,
        "rows": table.rows,
        "columns": list(map(asdict, table.columns)),
        "notes": table.notes,
    }


class _Place(BaseModel):
    id: str
    name: str | None
    method: str
    dataset: str | None
    settings: dict[str, Any]
    rows: int
    clustered_rows: int = Field(description="The rows that have a number in every clustered column.")
    distinct: int = Field(description="Different points, counted no further than k.")
    columns: list[str]
    scale: list[float] | None = Field(description="What standardising divides each column by.")
    data_version: str = Field(description="Changes when the points do.")
    frozen: bool = Field(description="A shared snapshot: fork it to change it.")
    revision: int = Field(description="Only ever rises.")
    step: int = Field(description="Recorded actions; 0 when new.")
    last_step: int = Field(description="Above `step` after a rewind, until the run next moves.")
    iteration: int = Field(description="Updates since init.")
    phase: Phase = Field(description="The last action.")
    next: Phase | None = Field(description="Null once the run has stopped.")
    status: Status
    J: float | None
    notes: list[Note]


if TYPE_CHECKING:
    State = _Place
else:
    State = create_model(
        "State",
        __base__=_Place,
        __doc__="A run at one step. Each method adds its own fields, which are null before init.",
        **any_fields_of((method.report_type for method in METHODS.values()), nullable=True),
    )


class Fitted(State):
    labels: list[int | None] | None = Field(None, description="When `points` came inline.")


class States(BaseModel):
    states: list[State]


class HistoryEntry(BaseModel):
    model_config = ConfigDict(extra="allow")

    step: int
    phase: Phase
    iteration: int
    J: float | None


class History(BaseModel):
    history: list[HistoryEntry]


class ObjectiveWithHistory(Objective, History):
    J: float | None


class Points(BaseModel):
    columns: list[str]
    points: list[list[float | None]]


class Labels(BaseModel):
    labels: list[int | None]


class Prediction(BaseModel):
    labels: list[int]
    probabilities: list[list[float]] | None = Field(None, description="For a mixture.")


class Explained(Explanation):
    row: int
    point: list[float]


class Plane(BaseModel):
    """plot = basis · (point − origin), in the data's own units."""

    axes: list[Axis]
    origin: list[float]
    basis: list[list[float | None]]


class Shared(BaseModel):
    id: str = Field(description="A frozen run. Its pages are /runs/{id} and /embed/{id}.")
    key: str = Field(description="Revokes the share. It is given only once.")
    columns: list[str]
