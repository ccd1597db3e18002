"""The update rules, each as a parabola whose vertex is its next position. They differ in nothing else.

Gradient descent (Cauchy, 1847), heavy-ball momentum (Polyak, 1964), Adam (Kingma and Ba, 2015), Newton's
method, and Newton's with the Hessian's eigenvalues made positive (Nocedal and Wright, 2006, section 3.4).
"""

import math
from enum import IntEnum
from typing import NamedTuple

from descent_lab.solvers.descent.jets import EPSILON, Jet, principal_axes
from descent_lab.solvers.kernels.compiled import compiled

_ADAM_DECAY = 0.999


class RuleKind(IntEnum):
    GRADIENT, NEWTON, DAMPED_NEWTON, MOMENTUM, ADAM = range(5)


class Search(IntEnum):
    NONE, BACKTRACKING, EXACT = range(3)


class UpdateRule(NamedTuple):
    """The settings as the kernels take them. Zero means an automatic step size, or a batch of all rows."""

    kind: int
    step_size: float
    search: int
    momentum: float
    batch_size: int


class Iterate(NamedTuple):
    """A position, with all that the rule remembers. The fields' order is part of the storage format."""

    x: float
    y: float
    start_x: float
    start_y: float
    last_dx: float
    last_dy: float
    # Adam's running mean and root mean square of the gradient, corrected for their bias.
    mean_x: float
    mean_y: float
    rms_x: float
    rms_y: float
    # The h from which the next automatic step starts.
    step_size: float
    first_length: float
    updates: float
    # Steps in a row that did not shrink: positive if they kept their direction, negative if they swung.
    streak: float


class Parabola(NamedTuple):
    """q(d) = f + slope·d + d·curvature·d / 2, whose vertex is at d = (dx, dy)."""

    slope_x: float
    slope_y: float
    curvature_xx: float
    curvature_xy: float
    curvature_yy: float
    dx: float
    dy: float
    # h, or for Newton's rules the share of the full step.
    step_size: float
    halvings: int


@compiled()
def iterate_at(x: float, y: float) -> Iterate:
    return Iterate(x, y, x, y, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


@compiled(private=True)
def is_newton(rule: UpdateRule) -> bool:
    return rule.kind == RuleKind.NEWTON or rule.kind == RuleKind.DAMPED_NEWTON


@compiled(private=True)
def has_memory(rule: UpdateRule) -> bool:
    return rule.kind == RuleKind.MOMENTUM or rule.kind == RuleKind.ADAM


@compiled(private=True)
def is_guarded(rule: UpdateRule) -> bool:
    """Whether a line search makes sure that f falls."""
    if is_newton(rule):
        return rule.kind == RuleKind.DAMPED_NEWTON
    return rule.search != Search.NONE or rule.step_size == 0.0


@compiled()
def largest_stable_step(rule: UpdateRule, jet: Jet) -> float:
    """The h past which steps grow here: 2/λmax, times 1 + β under momentum. NaN where there is none."""
    first, second = principal_axes(jet)
    largest = max(first[0], second[0])
    if is_newton(rule) or rule.kind == RuleKind.ADAM or not 0 < largest < math.inf:
        return math.nan
    return 2 * (1 + (rule.momentum if rule.kind == RuleKind.MOMENTUM else 0.0)) / largest


@compiled(private=True)
def resolution(point: Iterate, share: float) -> float:
    """A length too short to matter: a share of the way travelled (at most of 1), plus rounding."""
    travelled = math.hypot(point.x - point.start_x, point.y - point.start_y)
    return share * min(1.0, travelled) + 2 * EPSILON * max(abs(point.x), abs(point.y))


@compiled(private=True)
def adam_rms(point: Iterate, jet: Jet) -> tuple[float, float]:
    new = (1 - _ADAM_DECAY) / (1 - _ADAM_DECAY ** (point.updates + 1))
    keep, add = math.sqrt(1 - new), math.sqrt(new)
    return math.hypot(keep * point.rms_x, add * jet.gx), math.hypot(keep * point.rms_y, add * jet.gy)


@compiled(private=True)
def _newton(point: Iterate, jet: Jet, damped: bool, share: float, halvings: int) -> Parabola:
    """Damping turns every curvature upward. Undamped, a zero curvature leaves no finite vertex."""
    xx = xy = yy = dx = dy = 0.0
    # Where f is straight, each damped step is twice the last, and at least 1.
    stand_in = math.hypot(jet.gx, jet.gy) / max(1.0, 2 * math.hypot(point.last_dx, point.last_dy))
    for curvature, ux, uy in principal_axes(jet):
        slope = jet.gx * ux + jet.gy * uy
        if damped:
            usable = math.isfinite(curvature) and math.isfinite(slope / curvature)
            curvature = (abs(curvature) if usable else stand_in) / share
        xx, xy, yy = xx + curvature * ux * ux, xy + curvature * ux * uy, yy + curvature * uy * uy
        dx, dy = dx - slope / curvature * ux, dy - slope / curvature * uy
    if not damped:
        xx, xy, yy = jet.hxx, jet.hxy, jet.hyy
    return Parabola(jet.gx, jet.gy, xx, xy, yy, dx, dy, share, halvings)


@compiled(private=True)
def parabola_for(
    rule: UpdateRule, point: Iterate, jet: Jet, h: float, momentum: float, halvings: int
) -> Parabola:
    if is_newton(rule):
        return _newton(point, jet, rule.kind == RuleKind.DAMPED_NEWTON, h, halvings)
    if rule.kind == RuleKind.ADAM:
        new = (1 - momentum) / (1 - momentum ** (point.updates + 1))
        sx, sy = (1 - new) * point.mean_x + new * jet.gx, (1 - new) * point.mean_y + new * jet.gy
        # No epsilon is added to the root mean square: it would have the units of f.
        rms_x, rms_y = adam_rms(point, jet)
        dx, dy = -h * (sx / rms_x) if rms_x else 0.0, -h * (sy / rms_y) if rms_y else 0.0
        return Parabola(sx, sy, rms_x / h, 0.0, rms_y / h, dx, dy, h, halvings)
    sx, sy = jet.gx - momentum * point.last_dx / h, jet.gy - momentum * point.last_dy / h
    return Parabola(sx, sy, 1 / h, 0.0, 1 / h, -h * sx, -h * sy, h, halvings)
