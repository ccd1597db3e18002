"""Descent on a formula."""

import math
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from descent_lab.errors import BadInput
from descent_lab.solvers.descent import paths
from descent_lab.solvers.descent.base import DescentParams, DescentSolver, unpacked
from descent_lab.solvers.descent.formula import read_formula
from descent_lab.solvers.descent.jets import Jet, has_slope
from descent_lab.solvers.descent.objective import Objective
from descent_lab.solvers.descent.presets import preset_for
from descent_lab.solvers.descent.report import DescentReport, FittedParabola, Notation
from descent_lab.solvers.descent.rules import Iterate, iterate_at
from descent_lab.solvers.descent.settings import DescentSettings
from descent_lab.solvers.descent.window import Window
from descent_lab.solvers.driver import begin, iterate
from descent_lab.solvers.protocol import AnySolver, Move, State
from descent_lab.solvers.scaling import Scaling

_LIKELY_STARTS = (1.0, 2.0, 0.5, -1.0, -2.0, -0.5, 0.1, 5.0, -5.0, 20.0, -20.0, 1e3, -1e3, 1e6, 0.0)


class Descent(DescentSolver[DescentSettings, DescentParams]):
    name = "descent"
    title = "Descent"
    settings_type = DescentSettings
    params_type = DescentParams
    report_type = DescentReport

    def __init__(self, settings: DescentSettings) -> None:
        super().__init__(settings)
        self.formula = read_formula(settings.function)
        self.preset = preset_for(settings.function)

    @cached_property
    def objective(self) -> Objective:
        return self.formula.objective()

    @property
    def home(self) -> Window | None:
        return self.preset.window if self.preset else None

    @classmethod
    def notation(cls, settings: DescentSettings) -> Notation:
        formula = read_formula(settings.function)
        return {
            "latex": formula.latex,
            "variables": [variable.name for variable in formula.variables],
            "symbols": [variable.latex for variable in formula.variables],
        }

    def start_at(self, position: list[float] | None) -> Iterate:
        """By default a preset's own start, or else a plain one where f has a slope, if there is one."""
        names = [variable.name for variable in self.formula.variables]
        if position is None and self.preset:
            position = self.preset.position
        if position is None:
            plain = product(_LIKELY_STARTS, _LIKELY_STARTS if len(names) == 2 else [0.0])
            return max((iterate_at(*start) for start in plain), key=self._usefulness)
        if len(position) != len(names):
            wanted = f"give the position as [{', '.join(names)}]"
            raise BadInput(f"The function depends on {' and '.join(names)}, so {wanted}.")
        return iterate_at(float(position[0]), float(position[1]) if len(names) == 2 else 0.0)

    def place(self, point: Iterate) -> str:
        # A coordinate that is zero to within the tolerance reads better as 0 than as 3.2e-09.
        x, y = (f"{round(value, 7) + 0.0:.7g}" for value in (point.x, point.y))
        return f"{self.formula.variables[0].name} = {x}" if self.objective.dims == 1 else f"({x}, {y})"

    def params(self, point: Iterate, jet: Jet, fit: FittedParabola | None) -> DescentParams:
        """The jet and the parabola are not stored, since they take microseconds to work out again."""
        return DescentParams(np.array(point), None if fit is None else np.array(fit.point))

    def resume(self, earlier: AnySolver, state: State[Any]) -> Move[DescentParams] | None:
        same_shape = isinstance(earlier, Descent) and earlier.objective.dims == self.objective.dims
        return self.restart(unpacked(state.params.walker)) if same_shape else None

    @classmethod
    def report(
        cls, settings: DescentSettings, state: State[DescentParams], scaling: Scaling
    ) -> DescentReport:
        point, fitted_at = state.params.walker, state.params.fitted_at
        fitted = None if fitted_at is None else unpacked(fitted_at)
        return cls(settings).describe(settings, unpacked(point), fitted)

    @classmethod
    def history_fields(cls, state: State[DescentParams]) -> dict[str, float | None]:
        """The path, as x and y whatever the variables' names. A function of one variable has y = 0."""
        point = unpacked(state.params.walker)
        return {"x": point.x, "y": point.y}

    @property
    def panels(self) -> set[str]:
        return {"tangent" if self.objective.dims == 1 else "dial"}

    @classmethod
    def warm_up(cls) -> None:
        solver = cls(DescentSettings(function="x^2 - 1/2"))
        for later in iterate(solver, begin(solver), 1):
            cls.report(solver.settings, later, Scaling.identity(0))
        origin = np.zeros(1)
        paths.values_on(solver.objective, origin, origin)
        paths.follow_path(solver.objective, solver.rule, 1.0, 0.0, np.empty((2, 3)), 1)
        paths.paths_from_grid(solver.objective, solver.rule, origin, origin, np.empty((2, 3)), 1)

    def _usefulness(self, start: Iterate) -> tuple[bool, bool]:
        jet = self.jet(start)
        return math.isfinite(jet.f), has_slope(jet) and bool(jet.gx or jet.gy)
