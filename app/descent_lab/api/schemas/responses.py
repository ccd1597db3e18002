"""The shapes of the answers. The routes build them, and the OpenAPI schema is made from them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_type_hints

from orjson import Fragment
from pydantic import BaseModel, ConfigDict, Field, create_model
from pydantic.fields import FieldInfo
from typing_extensions import TypeAliasType, TypedDict

from descent_lab.api.schemas.requests import CLUSTERING
from descent_lab.model import Matrix, shown_as
from descent_lab.runs.snapshot import RunFields
from descent_lab.solvers.clustering import Objective
from descent_lab.solvers.protocol import AnySolver, Phase
from descent_lab.solvers.registry import METHODS


class Health(TypedDict):
    status: Literal["ok", "failed"]
    detail: Annotated[str | None, Field(description="Why it failed.")]
    version: str
    ready: Annotated[bool, Field(description="False while a first start compiles the solvers.")]
    ready_methods: list[str]
    waiting_for: str | None
    loopback: Annotated[bool, Field(description="Whether only this machine can reach the server.")]


def _state_of(method: type[AnySolver], title: str, **more: Any) -> Any:
    # An answer has every setting, although a request may leave out those with a default.
    settings = create_model(
        method.settings_type.__name__,
        __base__=method.settings_type,
        __cls_kwargs__={"json_schema_serialization_defaults_required": True},
    )
    shared = get_type_hints(RunFields, include_extras=True)
    shared |= {"method": Literal[method.name], "settings": settings}
    own = get_type_hints(method.report_type, include_extras=True)
    return create_model(
        f"{method.name.title()}{title}",
        __doc__="A run at one step. The method's own fields are null before init.",
        **shared,
        **{name: _or_null(hint) for name, hint in own.items()},
        **more,
    )


def _or_null(hint: Any) -> Any:
    field = FieldInfo.from_annotation(hint)
    return field.rebuild_annotation() | None, Field(description=field.description)


def _by_method(title: str, methods: Iterable[type[AnySolver]], **more: Any) -> Any:
    members = tuple(_state_of(method, title, **more) for method in methods)
    return TypeAliasType(title, Annotated[Union[members], Field(discriminator="method")])  # noqa: UP007


if TYPE_CHECKING:
    RunState = dict[str, Any]
    FitState = dict[str, Any]
else:
    RunState = _by_method("RunState", METHODS.values())
    _labels = list[int | None], Field(default_factory=list, description="When `points` came inline.")
    FitState = _by_method("FitState", CLUSTERING, labels=_labels)


class States(TypedDict):
    states: Annotated[list[Fragment], shown_as(list[RunState])]


class HistoryEntry(BaseModel):
    model_config = ConfigDict(extra="allow")

    step: int
    phase: Phase
    iteration: int
    J: float | None
    start: str | None = Field(None, description="For an init: the kind of start, `given` or `search`.")


# The entries are stored as JSON, and sent as they are.
_Entries = Annotated[Fragment, shown_as(list[HistoryEntry])]


class History(TypedDict):
    history: _Entries


class ObjectiveWithHistory(Objective):
    history: _Entries
    J: float | None


class Points(TypedDict):
    columns: Sequence[str]
    points: Matrix


class Labels(TypedDict):
    labels: Annotated[Fragment, shown_as(list[int | None])]


class Shared(TypedDict):
    id: Annotated[str, Field(description="A frozen run. Its pages are /runs/{id} and /embed/{id}.")]
    key: Annotated[str, Field(description="Revokes the share. It is given only once.")]
    columns: list[str]
