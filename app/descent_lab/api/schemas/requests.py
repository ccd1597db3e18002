"""Request bodies. Those that depend on the method are put together from the registry."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, Union

import numpy as np
from pydantic import BaseModel, Discriminator, Field, Tag, create_model, model_validator

from descent_lab.api.json_body import BulkRows, BulkTable, Records
from descent_lab.data.columns import default_names
from descent_lab.data.examples import DEFAULT_ROWS, EXAMPLES, example
from descent_lab.data.table import Table
from descent_lab.errors import BadInput
from descent_lab.limits import MAX_ITERATIONS, MAX_ROWS
from descent_lab.model import Floats, Input, Seed
from descent_lab.runs import actions
from descent_lab.runs.service import RunService
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.steps import Step
from descent_lab.solvers.clustering import ClusterSettings, ClusterSolver
from descent_lab.solvers.fit import Effort
from descent_lab.solvers.protocol import AnySolver
from descent_lab.solvers.registry import METHODS
from descent_lab.solvers.rows import RowSettings, RowSolver

_DEFAULT_METHOD = next(iter(METHODS))
CLUSTERING = [method for method in METHODS.values() if issubclass(method, ClusterSolver)]

if TYPE_CHECKING:
    ExampleName = str
    MethodName = str
else:
    ExampleName, MethodName = Literal[*EXAMPLES], Literal[*METHODS]

Name = Annotated[str, Field(max_length=200, description="A name for people.")]
Index = Annotated[int, Field(ge=0, le=2**53)]
RowCount = Annotated[int, Field(ge=1, le=MAX_ROWS, description="The rows of a resizable example.")]


class NewDataset(Input):
    points: BulkTable | None = None
    columns: Annotated[list[str] | None, Field(description="Names for the columns of `points`.")] = None
    example: ExampleName | None = None
    n: RowCount | None = None
    seed: Seed = 0

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.points is None) == (self.example is None):
            raise ValueError("Give either `points` or `example`")
        if (self.columns if self.example else self.n) is not None:
            raise ValueError("`columns` goes with `points`, and `n` with `example`; leave the other out")
        return self

    @property
    def cells(self) -> int:
        return math.prod(_shape(self.points, self.n))

    def table(self) -> Table:
        if self.example:
            return example(self.example, self.n, self.seed)
        assert self.points is not None
        return table_of_points(self.points, self.columns)


def table_of_points(points: Floats | Records, names: list[str] | None) -> Table:
    if not isinstance(points, list):
        return Table.of_numbers(points, names)
    if names is not None:
        raise BadInput("Records name their own columns; leave `columns` out.")
    # Not at the top, since a start should not wait for polars.
    from descent_lab.data.reading.typed import table_of

    return table_of(points)


def _shape(points: Floats | Records | None, example_rows: int | None) -> tuple[int, ...]:
    if isinstance(points, list):
        return len(points), len(points[0])
    return (example_rows or DEFAULT_ROWS, 2) if points is None else points.shape


class NewRun(Input):
    """The fields that go with a method's own settings."""

    method: str
    name: Name | None = None

    @property
    def solver_type(self) -> type[AnySolver]:
        return METHODS[self.method]

    def settings(self, **changes: object) -> Input:
        kind = self.solver_type.settings_type
        return kind.model_validate({name: getattr(self, name) for name in kind.model_fields} | changes)

    def data(self) -> str | Table | None:
        return None

    def draft(self, service: RunService) -> tuple[RunSnapshot, Table | None]:
        """The run, not yet stored, and its data if that came inline."""
        data = self.data()
        draft = service.draft(self.solver_type, self.settings(), data, self.name)
        origin = self.model_dump(include={"example", "n", "example_seed"}, exclude_defaults=True)
        step = replace(draft.step, request=origin if "example" in origin else None)
        return draft.at(step), data if isinstance(data, Table) else None

    def work(self, service: RunService) -> float:
        """Rough multiply-adds of one step."""
        return 0


class NewOnRows(NewRun, RowSettings):
    dataset: Annotated[str | None, Field(description="The id of a stored dataset.")] = None
    points: BulkTable | None = None
    example: ExampleName | None = None
    n: RowCount | None = None
    example_seed: Seed = 0

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.dataset, self.points, self.example)) != 1:
            raise ValueError("Give the data as exactly one of `dataset`, `points` and `example`")
        if self.n and not self.example:
            raise ValueError("`n` sizes an `example`; leave it out")
        return self

    def data(self) -> str | Table | None:
        if self.points is None:
            return example(self.example, self.n, self.example_seed) if self.example else self.dataset
        if isinstance(self.points, list):
            return table_of_points(self.points, None)
        # `columns` picks among x, y or x1, x2, …; other words, one for each column, name the columns.
        width = self.points.shape[1]
        picks = set(self.columns or ()) <= set(default_names(width))
        names = None if picks or width not in (0, len(self.columns or ())) else self.columns
        return Table.of_numbers(self.points, names)

    def work(self, service: RunService) -> float:
        rows, dims = _shape(self.points, self.n)
        if self.dataset:
            table = service.table(self.dataset)
            rows, dims = table.rows, sum(column.default for column in table.columns)
        return self.solver_type.work(self.settings(), rows, len(self.columns) if self.columns else dims)


class Fit(NewOnRows, ClusterSettings):
    effort: Annotated[
        Effort, Field(description="`single` descends from one start; the others search past local optima.")
    ] = "default"


def per_method(title: str, methods: Iterable[type[AnySolver]], base: type[NewOnRows]) -> Any:
    """A body that is one method's settings, with `base`'s fields, chosen by its `method`."""
    members = []
    for method in methods:
        tag: Any = Literal[method.name]
        model = create_model(
            f"{method.name.title()}{title}",
            __base__=(base if issubclass(method, RowSolver) else NewRun, method.settings_type),
            __doc__=method.settings_type.__doc__,
            method=(tag, method.name if method.name == _DEFAULT_METHOD else ...),
        )
        members.append((method.name, Annotated[model, Tag(f"method:{method.name}")]))
    chooser = Discriminator(
        lambda body: f"method:{body.get('method', _DEFAULT_METHOD)}" if isinstance(body, dict) else None,
        custom_error_type="method",
        custom_error_message=f"Send a JSON object whose `method` is one of {', '.join(dict(members))}",
    )
    kinds = tuple(member for _, member in members)
    return Annotated[Union[kinds], chooser] if len(kinds) > 1 else kinds[0]  # noqa: UP007


def any_fields_of(models: Iterable[type[BaseModel]]) -> dict[str, Any]:
    """The fields of all the models, each optional, for `create_model`."""
    kinds: dict[str, list[Any]] = {}
    descriptions: dict[str, dict[str, None]] = {}
    for model in models:
        for name, field in model.model_fields.items():
            kinds.setdefault(name, []).append(field.rebuild_annotation())
            descriptions.setdefault(name, {})[field.description or ""] = None
    return {
        name: (
            Union[tuple(kind for index, kind in enumerate(found) if kind not in found[:index])],  # noqa: UP007
            Field(default_factory=lambda: None, description=" ".join(descriptions[name]).strip() or None),
        )
        for name, found in kinds.items()
    }


class Write(Input):
    if_revision: Annotated[
        Index | None, Field(description="Refuse with 409 unless the run is at this revision.")
    ] = None

    def fields_not_in(self, base: type[BaseModel]) -> dict[str, Any]:
        """The fields that were sent and that `base` does not have."""
        return {name: getattr(self, name) for name in sorted(self.model_fields_set - set(base.model_fields))}


class Advance(Write):
    from_step: Annotated[
        Index | None,
        Field(
            description="First record a return to this step's settings and parameters, on the newest points."
        ),
    ] = None

    def preludes(self, service: RunService) -> list[actions.Action]:
        """What the body asks for before the call's own action."""

        def back(head: RunSnapshot) -> list[Step]:
            return actions.return_to(head, service.snapshot(head.run.id, self.from_step).step)

        return [] if self.from_step is None else [back]


if TYPE_CHECKING:
    SettingsChange = Input
else:
    _settings = any_fields_of(method.settings_type for method in METHODS.values())
    _settings["method"] = (MethodName, Field(default_factory=lambda: None))
    SettingsChange = create_model("SettingsChange", __base__=Input, **_settings)


class Starting(Advance):
    settings: Annotated[
        SettingsChange | None, Field(description="Changed first, unless the start is refused.")
    ] = None

    def preludes(self, service: RunService) -> list[actions.Action]:
        changes = self.settings and self.settings.model_dump(exclude_unset=True)
        return super().preludes(service) + (
            [partial(actions.change_settings, changes=changes)] if changes else []
        )


class Converge(Advance):
    max_iterations: Annotated[int, Field(ge=1, le=MAX_ITERATIONS)] = 1_000


class EditPoints(Advance):
    add: BulkRows = Field(default_factory=lambda: np.empty((0, 0)))
    remove: Annotated[list[Index], Field(fail_fast=True, description="Row indices, counted from 0.")] = Field(
        default_factory=list
    )


class Rewind(Write):
    step: Index


class Rename(Write):
    name: Name | None


class Branch(Write):
    step: Annotated[Index | None, Field(description="By default the current one.")] = None
    name: Name | None = None


class Share(Write):
    step: Index | None = None
    columns: Annotated[
        list[str], Field(description="Plotted columns to hold besides the clustered ones.")
    ] = Field(default_factory=list)


if TYPE_CHECKING:
    Init = Starting
    ChangeSettings = Advance
    Fork = Branch
    AnyNewRun = NewRun
    AnyFit = Fit
else:
    Init = create_model("Init", __base__=Starting, **any_fields_of(m.start_type for m in METHODS.values()))
    ChangeSettings = create_model("ChangeSettings", __base__=Advance, **_settings)
    Fork = create_model("Fork", __base__=Branch, **_settings)
    AnyNewRun = per_method("Run", METHODS.values(), NewOnRows)
    AnyFit = per_method("Fit", CLUSTERING, Fit)
