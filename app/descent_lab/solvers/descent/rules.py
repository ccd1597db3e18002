"""The first half-step: each rule's parabola. The rules differ in nothing else."""

import math
from enum import IntEnum
from typing import NamedTuple

from descent_lab.solvers.descent.jets import EPSILON, Jet, Program, evaluate, principal_axes
from descent_lab.solvers.kernels.compiled import compiled

# The share of the fall that the slope promises which a line search insists on.
_ENOUGH = 0.25
# "Any fall at all", but not a hop to the same height on the far side of the valley.
_BARELY = 1e-4
_ADAM_DECAY = 0.999
_ADAM_LEAST_START = 0.1
# This many halvings take any float to zero.
_MAX_HALVINGS = 2_100


class Kind(IntEnum):
    GRADIENT, NEWTON, DAMPED_NEWTON, MOMENTUM, ADAM = range(5)


class Method(NamedTuple):
    """The settings as the kernels take them. A step size of zero is automatic."""

    kind: int
    step_size: float
    line_search: bool
    momentum: float


class Walker(NamedTuple):
    """All that a run remembers. The order of the fields is part of the storage format."""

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
def walker_at(x: float, y: float) -> Walker:
    return Walker(x, y, x, y, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


@compiled()
def is_newton(method: Method) -> bool:
    return method.kind == Kind.NEWTON or method.kind == Kind.DAMPED_NEWTON


@compiled()
def has_memory(method: Method) -> bool:
    return method.kind == Kind.MOMENTUM or method.kind == Kind.ADAM


@compiled()
def is_guarded(method: Method) -> bool:
    """Whether the step is halved until f falls."""
    if is_newton(method):
        return method.kind == Kind.DAMPED_NEWTON
    return method.line_search or method.step_size == 0.0


@compiled()
def resolution(walker: Walker, share: float) -> float:
    """A length too short to matter: a share of the way travelled (at most of 1), plus rounding."""
    travelled = math.hypot(walker.x - walker.start_x, walker.y - walker.start_y)
    return share * min(1.0, travelled) + 2 * EPSILON * max(abs(walker.x), abs(walker.y))


@compiled(borrows=True)
def change(program: Program, walker: Walker, here: Jet, dx: float, dy: float) -> float:
    """How much f changes over a step; NaN outside the domain."""
    there = evaluate(program, walker.x + dx, walker.y + dy)
    if not math.isfinite(there.f) or abs(there.f - here.f) > here.f_noise + there.f_noise:
        return there.f - here.f
    # Rounding hides the difference, as under a large added constant: integrate the slope instead.
    midway = evaluate(program, walker.x + dx / 2, walker.y + dy / 2)
    return ((here.gx + 4 * midway.gx + there.gx) * dx + (here.gy + 4 * midway.gy + there.gy) * dy) / 6


@compiled()
def adam_rms(walker: Walker, jet: Jet) -> tuple[float, float]:
    new = (1 - _ADAM_DECAY) / (1 - _ADAM_DECAY ** (walker.updates + 1))
    keep, add = math.sqrt(1 - new), math.sqrt(new)
    return math.hypot(keep * walker.rms_x, add * jet.gx), math.hypot(keep * walker.rms_y, add * jet.gy)


@compiled()
def _newton(jet: Jet, damped: bool, share: float, halvings: int) -> Parabola:
    """Damping turns every curvature upward. Undamped, a zero curvature leaves no finite vertex."""
    xx = xy = yy = dx = dy = 0.0
    for curvature, ux, uy in principal_axes(jet):
        slope = jet.gx * ux + jet.gy * uy
        if damped:
            usable = math.isfinite(curvature) and math.isfinite(slope / curvature)
            curvature = (abs(curvature) if usable else math.hypot(jet.gx, jet.gy)) / share
        xx, xy, yy = xx + curvature * ux * ux, xy + curvature * ux * uy, yy + curvature * uy * uy
        dx, dy = dx - slope / curvature * ux, dy - slope / curvature * uy
    if not damped:
        xx, xy, yy = jet.hxx, jet.hxy, jet.hyy
    return Parabola(jet.gx, jet.gy, xx, xy, yy, dx, dy, share, halvings)


@compiled()
def _parabola(method: Method, walker: Walker, jet: Jet, h: float, momentum: float, halvings: int) -> Parabola:
    if is_newton(method):
        return _newton(jet, method.kind == Kind.DAMPED_NEWTON, h, halvings)
    if method.kind == Kind.ADAM:
        new = (1 - momentum) / (1 - momentum ** (walker.updates + 1))
        sx, sy = (1 - new) * walker.mean_x + new * jet.gx, (1 - new) * walker.mean_y + new * jet.gy
        # No epsilon is added to the root mean square: it would have the units of f.
        rms_x, rms_y = adam_rms(walker, jet)
        dx, dy = -h * (sx / rms_x) if rms_x else 0.0, -h * (sy / rms_y) if rms_y else 0.0
        return Parabola(sx, sy, rms_x / h, 0.0, rms_y / h, dx, dy, h, halvings)
    sx, sy = jet.gx - momentum * walker.last_dx / h, jet.gy - momentum * walker.last_dy / h
    return Parabola(sx, sy, 1 / h, 0.0, 1 / h, -h * sx, -h * sy, h, halvings)


@compiled()
def _first_try(method: Method, walker: Walker, jet: Jet) -> float:
    if is_newton(method):
        return 1.0
    if method.step_size:
        return method.step_size
    if walker.step_size:
        return walker.step_size * (2.0 if method.line_search else 1.0)
    first, second = principal_axes(jet)
    steepness = math.hypot(jet.gx, jet.gy)
    h = 1 / max(abs(first[0]), abs(second[0]))
    if not 0.0 < h * steepness < math.inf:
        h = 1 / steepness if steepness else 1.0
    # Adam's step size is a length.
    return max(h * steepness, _ADAM_LEAST_START) if method.kind == Kind.ADAM else h


@compiled(borrows=True)
def fit(program: Program, method: Method, walker: Walker, jet: Jet) -> Parabola:
    """The parabola whose vertex the next update moves to; any halving of the step happens here."""
    h = _first_try(method, walker, jet)
    momentum = method.momentum if has_memory(method) else 0.0
    parabola = _parabola(method, walker, jet, h, momentum, 0)
    if not is_guarded(method):
        return parabola
    # Near an inflection the curvature suggests a huge first step, so a long one must earn its length.
    leap = walker.updates == 0 and math.hypot(parabola.dx, parabola.dy) > 1.0
    demand = _ENOUGH if leap or method.line_search or is_newton(method) else _BARELY
    halvings = 0
    while halvings < _MAX_HALVINGS:
        promised = min(0.0, jet.gx * parabola.dx + jet.gy * parabola.dy)
        if change(program, walker, jet, parabola.dx, parabola.dy) <= demand * promised:
            return parabola
        if math.hypot(parabola.dx, parabola.dy) <= resolution(walker, 1e-13):
            break
        if momentum:
            # Momentum may point uphill, where no step is short enough: drop it before halving.
            momentum = 0.0
        else:
            h, halvings = h / 2, halvings + 1
        parabola = _parabola(method, walker, jet, h, momentum, halvings)
    sx, sy, xx, xy, yy = parabola[:5]
    return Parabola(sx, sy, xx, xy, yy, 0.0, 0.0, h, max(halvings, 1))
