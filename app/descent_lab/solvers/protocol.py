"""What every method does: build a surrogate that touches the objective, then move to its minimum."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from descent_lab.model import Input, Progress
from descent_lab.notes import Note
from descent_lab.solvers.scaling import Scaling


class Phase(StrEnum):
    NEW = "new"
    INIT = "init"
    ASSIGN = "assign"
    APPROXIMATE = "approximate"
    UPDATE = "update"
    ESCAPE = "escape"
    POINTS = "points"
    SETTINGS = "settings"


class Status(StrEnum):
    RUNNING = "running"
    CONVERGED = "converged"
    DIVERGED = "diverged"
    MAXIMUM = "maximum"
    SADDLE = "saddle"
    STATIONARY = "stationary"
    LEFT_DOMAIN = "left-domain"
    SINGULAR = "singular"


SettingsT = TypeVar("SettingsT", bound=Input)
StartT = TypeVar("StartT", bound=Input)
ParamsT = TypeVar("ParamsT")


@dataclass(frozen=True, slots=True)
class Move(Generic[ParamsT]):
    """Where one action of a solver ends."""

    params: ParamsT
    J: float | None = None
    status: Status = Status.RUNNING
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True, slots=True)
class State(Generic[ParamsT]):
    """A move and its place in the run. `phase` is the action that led here."""

    params: ParamsT
    J: float | None
    status: Status
    notes: tuple[Note, ...]
    phase: Phase
    iteration: int

    @property
    def numbers(self) -> int:
        """Roughly how many numbers it holds."""
        params: Any = self.params
        return 1 + sum(np.size(getattr(params, each.name)) for each in (fields(params) if params else ()))


class Solver(ABC, Generic[SettingsT, StartT, ParamsT]):
    """A method with its settings.

    Each action is a pure function of the settings, the data and the given state, so any solver can
    carry on from any stored state. A solver serves one thread at a time and may cache, as long as
    it checks the cache against the state it is given.
    """

    name: ClassVar[str]
    # For a handout, in LaTeX.
    title: ClassVar[str] = ""
    objective_symbol: ClassVar[str] = "J"
    step_titles: ClassVar[Mapping[Phase, str]] = {}
    surrogate_phase: ClassVar[Phase]
    settings_type: ClassVar[type[Input]]
    # The body of `init`; every field has a default.
    start_type: ClassVar[type[Input]]
    # The values that its `start` takes, the default first.
    start_names: ClassVar[tuple[str, ...]] = ("default",)
    # A frozen dataclass of float64 or int64 arrays, numbers, booleans and None. It never holds labels.
    # Its field names are part of the storage format.
    params_type: ClassVar[type]
    # The TypedDict that `report` returns. The OpenAPI schema and the page's types are made from it.
    report_type: ClassVar[type]

    def __init__(self, settings: SettingsT) -> None:
        """Raises a Refusal for settings that cannot work. It is quick: caches fill on first use."""
        self.settings = settings

    @abstractmethod
    def init(self, start: StartT, progress: Progress) -> Move[ParamsT]:
        """Set the starting parameters."""

    @abstractmethod
    def surrogate(self, state: State[ParamsT]) -> Move[ParamsT]:
        """The first half-step: `assign` or `approximate`."""

    @abstractmethod
    def update(self, state: State[ParamsT]) -> Move[ParamsT]:
        """The second half-step: move to the surrogate's minimum."""

    @abstractmethod
    def resume(self, earlier: "AnySolver", state: State[Any]) -> Move[ParamsT] | None:
        """Carry on from another solver's state after an edit; None if a new start is needed."""

    @abstractmethod
    def check(self, state: State[ParamsT]) -> None:
        """Raise BadInput unless a state read from a user's file is safe to carry on from."""

    @classmethod
    @abstractmethod
    def report(cls, settings: SettingsT, state: State[ParamsT], scaling: Scaling) -> Mapping[str, Any]:
        """The method's own fields of the State, in the data's units. Values may be arrays."""

    @classmethod
    def work(cls, settings: SettingsT, rows: int, dims: int) -> float:
        """Rough multiply-adds of one step on that much data."""
        return float(rows) * dims

    @classmethod
    def history_fields(cls, state: State[ParamsT]) -> dict[str, float | None]:
        """Numbers to chart beside J."""
        return {}

    def legend(self) -> list[str]:
        """What a handout says of the objective and the settings, as sentences in LaTeX."""
        return []

    def worked_numbers(self, state: State[ParamsT]) -> list[tuple[str, str, float | None]]:
        """A step's numbers in a worked table, each after its name and its heading in LaTeX."""
        return [(name, name.replace("_", " "), value) for name, value in self.history_fields(state).items()]

    def landscape(
        self, state: State[ParamsT], window: Mapping[str, Sequence[float]]
    ) -> tuple[Any, Any] | None:
        """If its objective can be drawn: the path ahead, and a grid of values in and around the window."""
        return None

    @property
    def panels(self) -> set[str]:
        """The lessons' panels that can show it."""
        return set()

    @classmethod
    def warm_up(cls) -> None:
        """Compile or load whatever a first step needs."""

    @classmethod
    def warm_up_later(cls) -> None:
        """Compile or load the rest, once every method can step."""

    @property
    def cached_bytes(self) -> int:
        return 0


AnySolver = Solver[Any, Any, Any]
