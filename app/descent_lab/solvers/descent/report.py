"""A descent's own fields of the State."""

import math
from typing import Annotated, Literal, NamedTuple

from pydantic import Field
from typing_extensions import TypedDict

from descent_lab.model import shown_as
from descent_lab.solvers.descent.jets import Jet, principal_axes
from descent_lab.solvers.descent.rules import Iterate, Parabola
from descent_lab.solvers.descent.sentences import stability_limit
from descent_lab.solvers.descent.settings import RuleSettings

Vector = Annotated[list[float], shown_as(list[float | None])]
Shape = Literal["bowl", "cap", "saddle", "flat"]


class FittedParabola(NamedTuple):
    """A parabola, with the point that it was fitted at and f there."""

    point: Iterate
    value: float
    parabola: Parabola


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


class Notation(TypedDict):
    latex: Annotated[str, Field(description="The function, for typesetting.")]
    variables: Annotated[list[str], Field(description="Their names, in the order of `position`.")]
    symbols: Annotated[list[str], Field(description="The variables, for typesetting.")]


class PointReport(TypedDict):
    position: list[float]
    start_position: Annotated[list[float], Field(description="Where the last start or edit left it.")]
    step_length: Annotated[float | None, Field(description="How far an `update` moved it; else null.")]
    gradient: Vector
    hessian: list[Vector]
    surrogate: Annotated[
        Surrogate | None, Field(description="Fitted by the last `approximate`; an `update` keeps it.")
    ]
    stability_limit: Annotated[
        float | None,
        Field(description="The step size past which steps grow here: 2/λmax, times 1 + β under momentum."),
    ]


class DescentReport(Notation, PointReport):
    pass


def point_report(
    settings: RuleSettings, dims: int, point: Iterate, jet: Jet, fit: FittedParabola | None
) -> PointReport:
    moved = fit is not None and point.updates > fit.point.updates
    return {
        "position": [point.x, point.y][:dims],
        "start_position": [point.start_x, point.start_y][:dims],
        "step_length": math.hypot(point.last_dx, point.last_dy) if moved else None,
        "gradient": [jet.gx, jet.gy][:dims],
        "hessian": _matrix(jet.hxx, jet.hxy, jet.hyy, dims),
        "surrogate": None if fit is None else _surrogate(settings, dims, fit),
        "stability_limit": stability_limit(settings, jet),
    }


def _surrogate(settings: RuleSettings, dims: int, fit: FittedParabola) -> Surrogate:
    point, value, parabola = fit
    curvature = parabola.curvature_xx, parabola.curvature_xy, parabola.curvature_yy
    return {
        "center": [point.x, point.y][:dims],
        "value": value,
        "slope": [parabola.slope_x, parabola.slope_y][:dims],
        "curvature": _matrix(*curvature, dims),
        "vertex": [point.x + parabola.dx, point.y + parabola.dy][:dims],
        # Every other rule's parabola opens upward by construction.
        "shape": _shape(*curvature) if settings.rule == "newton" else "bowl",
        "step_size": parabola.step_size,
        "halvings": int(parabola.halvings),
    }


def _matrix(xx: float, xy: float, yy: float, dims: int) -> list[list[float]]:
    return [[xx]] if dims == 1 else [[xx, xy], [xy, yy]]


def _shape(xx: float, xy: float, yy: float) -> Shape:
    low, high = sorted(axis[0] for axis in principal_axes(Jet(0.0, 0.0, 0.0, xx, xy, yy, 0.0, 0.0, 0.0)))
    return "bowl" if low > 0 else "cap" if high < 0 else "saddle" if low < 0 < high else "flat"
