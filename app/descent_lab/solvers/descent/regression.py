"""Descent on data: a line by least squares, or a curve by logistic regression.

With `batch_size` it is stochastic gradient descent (Robbins and Monro, 1951), on rows that are shuffled once.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Ints, Seed
from descent_lab.solvers.descent import line_data
from descent_lab.solvers.descent.base import DescentParams, DescentSolver, unpacked
from descent_lab.solvers.descent.jets import Jet
from descent_lab.solvers.descent.losses import Loss
from descent_lab.solvers.descent.objective import Objective, batch_rows, data_objective
from descent_lab.solvers.descent.report import (
    DescentReport,
    FittedParabola,
    Notation,
    PointReport,
    point_report,
)
from descent_lab.solvers.descent.rules import Iterate, Parabola, UpdateRule, iterate_at
from descent_lab.solvers.descent.settings import RuleSettings
from descent_lab.solvers.descent.steps import Verdict
from descent_lab.solvers.points import Points
from descent_lab.solvers.protocol import AnySolver, Move, State
from descent_lab.solvers.rows import RowSettings, RowSolver
from descent_lab.solvers.scaling import Scaling

_LARGEST_BATCH_SHOWN = 64
# Rough multiply-adds for each row in one step.
_WORK_PER_ROW = 200
_LATEX = {
    "squares": r"\frac{1}{2m} \sum_i \left(a + b x_i - y_i\right)^2",
    "logistic": r"\frac{1}{m} \sum_i \left[\ln\left(1 + e^{a + b x_i}\right) - y_i (a + b x_i)\right]",
}


class BatchedRule(RuleSettings):
    batch_size: Annotated[
        Annotated[int, Field(ge=1, le=2**31)] | None,
        Field(description="The rows that each step looks at. Left out, all of them."),
    ] = None

    def for_kernels(self, rows: int = 0) -> UpdateRule:
        size = self.batch_size or rows
        return super().for_kernels()._replace(batch_size=size if size < rows else 0)


class RegressionSettings(BatchedRule, RowSettings):
    loss: Annotated[
        Literal["squares", "logistic"],
        Field(description="Half the mean squared error of a line, or the mean cross-entropy of a curve."),
    ] = "squares"
    standardize: Annotated[bool, Field(description="Descend with x at mean 0 and variance 1.")] = False
    seed: Seed = 0

    @property
    def fewest_points(self) -> int:
        return 1


@dataclass(frozen=True, slots=True)
class RegressionParams(DescentParams):
    """With all that a report needs, so that reading a step makes no pass over the rows."""

    jet: Floats = field(kw_only=True)
    # f at `fitted_at`, then the parabola there.
    fitted: Floats | None = field(kw_only=True)
    batch: Floats | None = field(kw_only=True)
    x_mean: float = field(kw_only=True)
    x_scale: float = field(kw_only=True)


class RegressionReport(DescentReport):
    standardized: Annotated[
        PointReport | None,
        Field(description="Under `standardize`, the same for the line a + b (x − x_mean) / x_scale."),
    ]
    x_mean: float
    x_scale: float
    batch: Annotated[
        list[list[float]] | None,
        Field(description=f"The points of the surrogate's mini-batch, if at most {_LARGEST_BATCH_SHOWN}."),
    ]


class Regression(
    DescentSolver[RegressionSettings, RegressionParams], RowSolver[RegressionSettings, Any, RegressionParams]
):
    name = "regression"
    title = "Descent on data"
    settings_type = RegressionSettings
    params_type = RegressionParams
    report_type = RegressionReport
    sentences: ClassVar[dict[Verdict, str]] = {
        Verdict.MINIMUM: "The best fit has {here}. The loss is convex, so no other start ends lower.",
        Verdict.TROUGH: "Many lines fit equally well, since x hardly varies. Add a point with another x.",
        Verdict.NO_VERTEX: "These rows leave the loss without curvature in some direction, so Newton's "
        "parabola has no vertex. Try damped Newton, or more rows.",
    }

    def __init__(self, settings: RegressionSettings, points: Points) -> None:
        RowSolver.__init__(self, settings, points)
        if points.count and points.dims != 2:
            raise BadInput(f"A line is fitted to two columns, not {points.dims}; name x and y in `columns`.")
        if points.count and settings.loss == "logistic":
            line_data.check_classes(points.column(1))

    @cached_property
    def objective(self) -> Objective:
        x, y = self.points.column(0), self.points.column(1)
        mean, scale = self._x_scaling
        return data_objective(
            line_data.prepared(Loss[self.settings.loss.upper()], (x - mean) / scale, y, self._order)
        )

    @cached_property
    def sketch(self) -> Objective:
        return data_objective(line_data.summarized(self.objective.data))

    @classmethod
    def notation(cls, settings: RegressionSettings) -> Notation:
        return {"latex": _LATEX[settings.loss], "variables": ["intercept", "slope"], "symbols": ["a", "b"]}

    def start_at(self, position: list[float] | None) -> Iterate:
        if position is not None and len(position) != 2:
            raise BadInput("A line has two numbers, so give the position as [intercept, slope].")
        intercept, slope = position or (0.0, 0.0)
        mean, scale = self._x_scaling
        return iterate_at(intercept + slope * mean, slope * scale)

    def place(self, point: Iterate) -> str:
        intercept, slope = _to_own(*self._x_scaling) @ point[:2] + 0.0
        return f"intercept {intercept:.6g} and slope {slope:.6g}"

    def params(self, point: Iterate, jet: Jet, fit: FittedParabola | None) -> RegressionParams:
        batch = None
        if fit and 0 < self.rule.batch_size <= _LARGEST_BATCH_SHOWN:
            first, last = batch_rows(self.points.count, self.rule.batch_size, int(fit.point.updates))
            batch = self.points.rows(self._order[first:last])
        return RegressionParams(
            np.array(point),
            None if fit is None else np.array(fit.point),
            jet=np.array(jet),
            fitted=None if fit is None else np.array([fit.value, *fit.parabola]),
            batch=batch,
            x_mean=self._x_scaling[0],
            x_scale=self._x_scaling[1],
        )

    def current(self, params: RegressionParams) -> tuple[Iterate, Jet]:
        return unpacked(params.walker), Jet(*params.jet.tolist())

    def resume(self, earlier: AnySolver, state: State[Any]) -> Move[RegressionParams] | None:
        """The line carries on, in the data's own units, unless it would now mean something else."""
        assert isinstance(earlier, Regression)
        before, now = earlier.settings, self.settings
        if not self.points.count or (before.loss, before.columns) != (now.loss, now.columns):
            return None
        return self.restart(self.start_at(_line(state.params).tolist()))

    def check(self, state: State[RegressionParams]) -> None:
        params, fitted = state.params, state.params.fitted_at is not None
        sound = (
            self.points.count
            and np.shape(params.jet) == (len(Jet._fields),)
            and (not fitted or np.shape(params.fitted) == (1 + len(Parabola._fields),))  # type: ignore[arg-type]
            and (params.batch is None or np.shape(params.batch)[1:] == (2,))
            and np.allclose((params.x_mean, params.x_scale), self._x_scaling, rtol=1e-9, atol=0)
        )
        if not sound:
            raise BadInput("A step of this run does not fit its data; save it again.")
        super().check(state)

    def can_stand_at(self, point: Iterate) -> bool:
        return 0 <= point.updates < 2**53

    @classmethod
    def report(
        cls, settings: RegressionSettings, state: State[RegressionParams], scaling: Scaling
    ) -> RegressionReport:
        params, fit = state.params, None
        if params.fitted_at is not None and params.fitted is not None:
            value, *parabola = params.fitted.tolist()
            fit = FittedParabola(unpacked(params.fitted_at), value, Parabola(*parabola))
        found = point_report(settings, 2, unpacked(params.walker), Jet(*params.jet.tolist()), fit)
        own = _in_own_units(found, params.x_mean, params.x_scale) if settings.standardize else found
        return {
            **cls.notation(settings),
            **own,
            "standardized": found if settings.standardize else None,
            "x_mean": params.x_mean,
            "x_scale": params.x_scale,
            "batch": None if params.batch is None else params.batch.tolist(),
        }

    @classmethod
    def history_fields(cls, state: State[RegressionParams]) -> dict[str, float | None]:
        return dict(zip(("intercept", "slope"), _line(state.params).tolist(), strict=True))

    @classmethod
    def work(cls, settings: RegressionSettings, rows: int, dims: int) -> float:
        return _WORK_PER_ROW * rows

    @property
    def cached_bytes(self) -> int:
        # Three numbers for each row, and its place in the order.
        return 32 * self.points.count

    @cached_property
    def _x_scaling(self) -> tuple[float, float]:
        if not self.settings.standardize:
            return 0.0, 1.0
        scaling = Scaling.standardizing([self.points.column(0)])
        return float(scaling.centre[0]), float(scaling.scale[0])

    @cached_property
    def _order(self) -> Ints:
        return np.random.default_rng(self.settings.seed).permutation(self.points.count)


def _to_own(x_mean: float, x_scale: float) -> Floats:
    """The matrix that turns the intercept and slope for a standardised x into those for x itself."""
    return np.array([[1, -x_mean / x_scale], [0, 1 / x_scale]])


def _line(params: RegressionParams) -> Floats:
    return _to_own(params.x_mean, params.x_scale) @ params.walker[:2]


@np.errstate(all="ignore")
def _in_own_units(found: PointReport, x_mean: float, x_scale: float) -> PointReport:
    """By the chain rule, slopes and curvatures change with the transpose of the inverse."""
    to_own, back = _to_own(x_mean, x_scale), np.array([[1, x_mean], [0, x_scale]])
    own = found.copy()
    own["position"] = (to_own @ found["position"]).tolist()
    own["start_position"] = (to_own @ found["start_position"]).tolist()
    own["gradient"] = (found["gradient"] @ back).tolist()
    own["hessian"] = (back.T @ found["hessian"] @ back).tolist()
    if fitted := found["surrogate"]:
        center = to_own @ fitted["center"]
        own["surrogate"] = {
            **fitted,
            "center": center.tolist(),
            "vertex": (to_own @ fitted["vertex"]).tolist(),
            "slope": (fitted["slope"] @ back).tolist(),
            "curvature": (back.T @ fitted["curvature"] @ back).tolist(),
        }
        if found["step_length"] is not None:
            own["step_length"] = float(np.hypot(*(own["position"] - center)))
    return own
