"""Descent on any objective, as a solver that the driver can step."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Progress
from descent_lab.notes import Note
from descent_lab.solvers.descent import steps
from descent_lab.solvers.descent.jets import Jet
from descent_lab.solvers.descent.latex import latex
from descent_lab.solvers.descent.objective import Objective, evaluate
from descent_lab.solvers.descent.preview import DescentPreview, Grid, grid, look_ahead
from descent_lab.solvers.descent.report import DescentReport, FittedParabola, Notation, point_report
from descent_lab.solvers.descent.rules import Iterate, UpdateRule, iterate_at
from descent_lab.solvers.descent.sentences import SENTENCES, overshoot, sentence_fields, status_of
from descent_lab.solvers.descent.settings import DescentStart, RuleSettings
from descent_lab.solvers.descent.steps import Verdict
from descent_lab.solvers.descent.syntax import Node
from descent_lab.solvers.descent.window import Window
from descent_lab.solvers.protocol import Move, Phase, Solver, State
from descent_lab.solvers.scaling import Scaling

# Along each axis of a grid, by the number of variables.
_OVERVIEW_POINTS, _LANDSCAPE_POINTS = {1: 400, 2: 48}, {1: 1_200, 2: 200}


@dataclass(frozen=True, slots=True)
class DescentParams:
    """The iterate, and the one at which the last parabola was fitted, as arrays."""

    walker: Floats
    fitted_at: Floats | None = None


RuleSettingsT = TypeVar("RuleSettingsT", bound=RuleSettings)
DescentParamsT = TypeVar("DescentParamsT", bound=DescentParams)


class DescentSolver(Solver[RuleSettingsT, DescentStart, DescentParamsT]):
    """A subclass supplies the objective, and says how its points are written."""

    objective_symbol = "f"
    surrogate_phase = Phase.APPROXIMATE
    start_type = DescentStart
    # For the verdicts that this objective words in its own way.
    sentences: ClassVar[dict[Verdict, str]] = {}

    @property
    @abstractmethod
    def objective(self) -> Objective: ...

    @classmethod
    @abstractmethod
    def notation(cls, settings: RuleSettingsT) -> Notation: ...

    @abstractmethod
    def start_at(self, position: list[float] | None) -> Iterate:
        """The iterate at a position that a user gave, or at the default start."""

    @abstractmethod
    def place(self, point: Iterate) -> str:
        """The point, as a sentence names it."""

    @abstractmethod
    def params(self, point: Iterate, jet: Jet, fit: FittedParabola | None) -> DescentParamsT: ...

    @property
    def sketch(self) -> Objective:
        """The objective for pictures, which may be a cheaper one that looks the same."""
        return self.objective

    @property
    def home(self) -> Window | None:
        """The window that shows the objective best, if one is known."""
        return None

    @cached_property
    def rule(self) -> UpdateRule:
        return self.for_kernels(self.settings)

    def for_kernels(self, rule: RuleSettings) -> UpdateRule:
        return rule.for_kernels(len(self.objective.data.shuffled))

    def init(self, start: DescentStart, progress: Progress) -> Move[DescentParamsT]:
        point = self.start_at(start.position)
        if move := self.restart(point):
            return move
        raise BadInput(self.notes(Verdict.NO_START, self.settings, point)[0].message)

    def restart(self, point: Iterate) -> Move[DescentParamsT] | None:
        """From this position with no memory of earlier steps; None if f has no value there."""
        jet = self.jet(point)
        fresh = iterate_at(point.x, point.y)
        return Move(self.params(fresh, jet, None), jet.f) if math.isfinite(jet.f) else None

    def surrogate(self, state: State[DescentParamsT]) -> Move[DescentParamsT]:
        point, jet = self.current(state.params)
        parabola, verdict = steps.approximate(self.objective, self.rule, point, jet)
        params = self.params(point, jet, FittedParabola(point, jet.f, parabola))
        return Move(params, jet.f, status_of(verdict), self.notes(verdict, self.settings, point))

    def update(self, state: State[DescentParamsT]) -> Move[DescentParamsT]:
        point, jet = self.current(state.params)
        fit = self.fit_at(self.rule, point, jet)
        moved, there, verdict = steps.update(self.objective, self.rule, point, jet, fit.parabola)
        notes = self.notes(verdict, self.settings, moved) or overshoot(self.settings, jet, there)
        return Move(self.params(moved, there, fit), there.f, status_of(verdict), notes)

    def check(self, state: State[DescentParamsT]) -> None:
        params = state.params
        for numbers in (params.walker,) if params.fitted_at is None else (params.walker, params.fitted_at):
            shaped = isinstance(numbers, np.ndarray) and numbers.shape == (len(Iterate._fields),)
            if not (shaped and np.isfinite(numbers[:4]).all() and self.can_stand_at(unpacked(numbers))):
                raise BadInput("A step of this run has no position in its function's domain; save it again.")

    def legend(self) -> list[str]:
        notation, size = self.notation(self.settings), self.settings.step_size
        rule = self.settings.rule.replace("-", " ").replace("newton", "Newton").replace("adam", "Adam")
        h = latex(Node("number", 0, text=f"{size or 0:g}"))
        sized = f", with step size $h = {h}$" if size and "Newton" not in rule else ""
        return [f"$f({', '.join(notation['symbols'])}) = {notation['latex']}$", f"Rule: {rule}{sized}."]

    def worked_numbers(self, state: State[DescentParamsT]) -> list[tuple[str, str, float | None]]:
        report = self.report(self.settings, state, Scaling.identity(0))
        position, slopes = [], []
        for name, symbol, at, slope in zip(
            report["variables"], report["symbols"], report["position"], report["gradient"], strict=True
        ):
            position.append((name, f"${symbol}$", at))
            heading = rf"$\partial f / \partial {symbol}$" if self.objective.dims > 1 else "$f'$"
            slopes.append((f"df/d{name}", heading, slope))
        return [*position, *slopes, ("step_length", "Step length", report["step_length"])]

    def landscape(
        self, state: State[DescentParamsT], window: Mapping[str, Sequence[float]]
    ) -> tuple[DescentPreview, Grid]:
        dims, start = self.objective.dims, unpacked(state.params.walker)
        ahead = look_ahead(self, [self.settings], start, None, 1_000, _OVERVIEW_POINTS[dims])
        around = ahead["window"].model_copy(update=window).widened(dims)
        return ahead, grid(self, around, _LANDSCAPE_POINTS[dims])

    def can_stand_at(self, point: Iterate) -> bool:
        return math.isfinite(self.jet(point).f)

    def jet(self, point: Iterate) -> Jet:
        return evaluate(self.objective, point.x, point.y)

    def current(self, params: DescentParamsT) -> tuple[Iterate, Jet]:
        point = unpacked(params.walker)
        return point, self.jet(point)

    def fit_at(self, rule: UpdateRule, point: Iterate, jet: Jet) -> FittedParabola:
        return FittedParabola(point, jet.f, steps.approximate(self.objective, rule, point, jet)[0])

    def describe(self, rule: RuleSettings, point: Iterate, fitted_at: Iterate | None) -> DescentReport:
        """In the coordinates that are descended."""
        fit = fitted_at and self.fit_at(self.for_kernels(rule), fitted_at, self.jet(fitted_at))
        found = point_report(rule, self.objective.dims, point, self.jet(point), fit)
        return {**self.notation(self.settings), **found}

    def notes(self, verdict: Verdict, rule: RuleSettings, point: Iterate) -> tuple[Note, ...]:
        if verdict is Verdict.RUNNING:
            return ()
        sentence = self.sentences.get(verdict, SENTENCES[verdict][1])
        message = sentence.format(here=self.place(point), **sentence_fields(rule, self.objective, point))
        return (Note(verdict.name.lower().replace("_", "-"), message),)


AnyDescentSolver = DescentSolver[Any, Any]


def unpacked(numbers: Floats) -> Iterate:
    return Iterate(*map(float, numbers))
