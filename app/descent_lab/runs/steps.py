"""What a timeline is made of."""

from dataclasses import dataclass, field, replace
from typing import Any

from descent_lab.data.edits import Edit
from descent_lab.data.selection import Layout
from descent_lab.model import Input
from descent_lab.notes import Note
from descent_lab.solvers.choice import Choice
from descent_lab.solvers.driver import next_phase
from descent_lab.solvers.protocol import AnySolver, Phase, State, Status
from descent_lab.solvers.rows import RowSettings
from descent_lab.solvers.scaling import Scaling

# After one of these, the run descends afresh.
BEGINNINGS = (Phase.INIT, Phase.POINTS, Phase.SETTINGS)


@dataclass(frozen=True, eq=False)
class Setup:
    """The method, its settings and the data that it works on. Consecutive steps share one."""

    method: type[AnySolver]
    settings: Input
    # The digest of the newest edit of the points; each edit names the one before it.
    edits: str | None = None
    columns: tuple[str, ...] = ()
    scaling: Scaling = field(default_factory=lambda: Scaling.identity(0))
    rows: int = 0
    clustered_rows: int = 0
    # Counted no further than `fewest_points`.
    distinct: int = 0
    notes: tuple[Note, ...] = ()
    # Why `segment` chose its k. It lasts as long as the points and the method do.
    choice: Choice | None = None
    # What the user calls the clusters. They last until the next start.
    names: tuple[str, ...] = ()

    @property
    def layout(self) -> Layout:
        return Layout.of(self.settings, self.columns)

    @property
    def standardized(self) -> bool:
        return isinstance(self.settings, RowSettings) and self.settings.standardizes

    @property
    def fewest_points(self) -> int:
        return self.settings.fewest_points if isinstance(self.settings, RowSettings) else 0

    @property
    def work(self) -> float:
        """Rough multiply-adds of one step."""
        return self.method.work(self.settings, self.rows, len(self.columns))


@dataclass(frozen=True, eq=False)
class Step:
    number: int
    setup: Setup
    state: State[Any]
    # The body of an init or settings call, or for a new run the example that it was made from, so that
    # the run can be written out as a script.
    request: dict[str, Any] | None = None
    # For an init: the name of the start, or "given", or "search".
    start: str | None = None
    # A new edit of the points, with the digest of the one before it, until the step is stored.
    edit: tuple[Edit, str | None] | None = None

    @property
    def next(self) -> Phase | None:
        return next_phase(self.setup.method, self.state)

    @property
    def from_step(self) -> int | None:
        """The earlier step that this one returns to, if it does."""
        return (self.request or {}).get("from_step")

    @property
    def summary(self) -> dict[str, Any]:
        """Its entry in the run's history."""
        state = self.state
        entry = {"step": self.number, "phase": state.phase, "iteration": state.iteration, "J": state.J}
        own = {} if state.params is None else self.setup.method.history_fields(state)
        return {**entry, **({"start": self.start} if self.start else {}), **own}

    def then(self, state: State[Any], **changes: Any) -> "Step":
        return replace(Step(self.number + 1, self.setup, state), **changes)


def unstarted(phase: Phase) -> State[Any]:
    return State(None, None, Status.RUNNING, (), phase, 0)
