"""Descent on a formula, as a solver that the driver can step."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Progress, shown_as
from descent_lab.solvers.descent import steps, walks
from descent_lab.solvers.descent.formula import read_formula
from descent_lab.solvers.descent.jets import Jet, Program, evaluate, has_slope, principal_axes
from descent_lab.solvers.descent.presets import preset_for
from descent_lab.solvers.descent.rules import Walker, walker_at
from descent_lab.solvers.descent.sentences import notes_on, overshoot, stability_limit, status_of
from descent_lab.solvers.descent.settings import DescentSettings, DescentStart
from descent_lab.solvers.driver import begin, iterate
from descent_lab.solvers.protocol import AnySolver, Move, Phase, Solver, State
from descent_lab.solvers.scaling import Scaling

Vector = Annotated[list[float], shown_as(list[float | None])]
Shape = Literal["bowl", "cap", "saddle", "flat"]

_LIKELY_STARTS = (1.0, 2.0, 0.5, -1.0, -2.0, -0.5, 0.1, 5.0, -5.0, 20.0, -20.0, 1e3, -1e3, 1e6, 0.0)


@dataclass(frozen=True, slots=True)
class DescentParams:
    """Walkers, as arrays. The parabola is not stored: it follows from the walker that it was fitted at."""

    walker: Floats
    fitted_at: Floats | None = None


class Surrogate(TypedDict):
    """The parabola q(p) = value + slope·d + d·curvature·d / 2, with d = p − center."""

    center: list[float]
    value: float
    slope: Annotated[Vector, Field(description="The gradient, tilted by the past under momentum and Adam.")]
    curvature: list[Vector]
    vertex: Vector
    shape: Annotated[Shape, Field(description="Only a bowl's vertex is a minimum.")]
    step_size: Annotated[
        float | None, Field(description="The h used; for Newton's rules, the share of a full step.")
    ]
    halvings: Annotated[int, Field(description="How often this step was halved to make f fall.")]


class DescentReport(TypedDict):
    latex: Annotated[str, Field(description="The function, for typesetting.")]
    position: list[float]
    gradient: Vector
    hessian: list[Vector]
    surrogate: Annotated[
        Surrogate | None, Field(description="Fitted by the last `approximate`; an `update` keeps it.")
    ]
    stability_limit: Annotated[
        float | None,
        Field(description="The step size past which steps grow here: 2/λmax, times 1 + β under momentum."),
    ]


class Descent(Solver[DescentSettings, DescentStart, DescentParams]):
    name = "descent"
    surrogate_phase = Phase.APPROXIMATE
    settings_type = DescentSettings
    start_type = DescentStart
    params_type = DescentParams
    report_type = DescentReport

    def __init__(self, settings: DescentSettings) -> None:
        super().__init__(settings)
        self.program = read_formula(settings.function).program()
        self.method = settings.for_kernels()

    def init(self, start: DescentStart, progress: Progress) -> Move[DescentParams]:
        walker = walker_at(*start_point(self.settings.function, self.program, start.position))
        value = self._jet(walker).f
        if not math.isfinite(value):
            raise BadInput(notes_on(steps.Verdict.NO_START, self.settings, self.program, walker)[0].message)
        return Move(DescentParams(np.array(walker)), value)

    def surrogate(self, state: State[DescentParams]) -> Move[DescentParams]:
        walker = _unpacked(state.params.walker)
        jet = self._jet(walker)
        _, verdict = steps.approximate(self.program, self.method, walker, jet)
        notes = notes_on(verdict, self.settings, self.program, walker)
        return Move(DescentParams(state.params.walker, state.params.walker), jet.f, status_of(verdict), notes)

    def update(self, state: State[DescentParams]) -> Move[DescentParams]:
        walker = _unpacked(state.params.walker)
        jet = self._jet(walker)
        parabola, _ = steps.approximate(self.program, self.method, walker, jet)
        moved, there, verdict = steps.update(self.program, self.method, walker, jet, parabola)
        notes = notes_on(verdict, self.settings, self.program, moved) or overshoot(self.settings, jet, there)
        return Move(DescentParams(np.array(moved), state.params.walker), there.f, status_of(verdict), notes)

    def resume(self, earlier: AnySolver, state: State[Any]) -> Move[DescentParams] | None:
        if not isinstance(earlier, Descent) or earlier.program.dims != self.program.dims:
            return None
        walker = _unpacked(state.params.walker)
        value = self._jet(walker).f
        fresh = DescentParams(np.array(walker_at(walker.x, walker.y)))
        return Move(fresh, value) if math.isfinite(value) else None

    def check(self, state: State[DescentParams]) -> None:
        params = state.params
        for numbers in (params.walker,) if params.fitted_at is None else (params.walker, params.fitted_at):
            shaped = isinstance(numbers, np.ndarray) and numbers.shape == (len(Walker._fields),)
            if not (
                shaped and np.isfinite(numbers[:4]).all() and math.isfinite(self._jet(_unpacked(numbers)).f)
            ):
                raise BadInput("A step of this run has no position in its function's domain; save it again.")

    @classmethod
    def report(
        cls, settings: DescentSettings, state: State[DescentParams], scaling: Scaling
    ) -> DescentReport:
        solver, fitted_at = cls(settings), state.params.fitted_at
        walker = _unpacked(state.params.walker)
        jet, dims = solver._jet(walker), solver.program.dims
        return {
            "latex": read_formula(settings.function).latex,
            "position": [walker.x, walker.y][:dims],
            "gradient": [jet.gx, jet.gy][:dims],
            "hessian": _matrix(jet.hxx, jet.hxy, jet.hyy, dims),
            "surrogate": None if fitted_at is None else solver._described(_unpacked(fitted_at)),
            "stability_limit": stability_limit(settings, jet),
        }

    @classmethod
    def history_fields(cls, state: State[DescentParams]) -> dict[str, float | None]:
        """The path. A function of x alone has y = 0."""
        walker = _unpacked(state.params.walker)
        return {"x": walker.x, "y": walker.y}

    @classmethod
    def warm_up(cls) -> None:
        solver = cls(DescentSettings(function="x^2"))
        state = begin(solver)
        for later in iterate(solver, state, 1):
            cls.report(solver.settings, later, Scaling.identity(0))
        origin = np.zeros(1)
        walks.values_on(solver.program, origin, origin)
        walks.walk(solver.program, solver.method, 1.0, 0.0, np.empty((2, 3)), 1)
        walks.walk_from_each(solver.program, solver.method, origin, origin, np.empty((2, 3)), 1)

    def _jet(self, walker: Walker) -> Jet:
        return evaluate(self.program, walker.x, walker.y)

    def _described(self, walker: Walker) -> Surrogate:
        jet, dims = self._jet(walker), self.program.dims
        parabola, _ = steps.approximate(self.program, self.method, walker, jet)
        xx, xy, yy = parabola.curvature_xx, parabola.curvature_xy, parabola.curvature_yy
        # Every other rule's parabola opens upward by construction.
        shape: Shape = _shape(jet) if self.settings.rule == "newton" else "bowl"
        return {
            "center": [walker.x, walker.y][:dims],
            "value": jet.f,
            "slope": [parabola.slope_x, parabola.slope_y][:dims],
            "curvature": _matrix(xx, xy, yy, dims),
            "vertex": [walker.x + parabola.dx, walker.y + parabola.dy][:dims],
            "shape": shape,
            "step_size": parabola.step_size,
            "halvings": parabola.halvings,
        }


def start_point(function: str, program: Program, position: list[float] | None) -> tuple[float, float]:
    """The given position, else a preset's own, else a plain one where f has a slope if there is one."""
    if position is None and (preset := preset_for(function)):
        position = preset.position
    if position is None:
        plain = product(_LIKELY_STARTS, _LIKELY_STARTS if program.dims == 2 else [0.0])
        return max(plain, key=lambda point: _promise(evaluate(program, *point)))
    if len(position) != program.dims:
        wanted = "x alone, so give the position as [x]" if program.dims == 1 else "x and y, so give [x, y]"
        raise BadInput(f"The function depends on {wanted}.")
    return float(position[0]), float(position[1]) if program.dims == 2 else 0.0


def _promise(jet: Jet) -> tuple[bool, bool]:
    return math.isfinite(jet.f), has_slope(jet) and bool(jet.gx or jet.gy)


def _unpacked(numbers: Floats) -> Walker:
    return Walker(*map(float, numbers))


def _matrix(xx: float, xy: float, yy: float, dims: int) -> list[list[float]]:
    return [[xx]] if dims == 1 else [[xx, xy], [xy, yy]]


def _shape(jet: Jet) -> Shape:
    low, high = sorted(axis[0] for axis in principal_axes(jet))
    return "bowl" if low > 0 else "cap" if high < 0 else "saddle" if low < 0 < high else "flat"
