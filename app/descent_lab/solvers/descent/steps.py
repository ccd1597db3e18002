"""The two half-steps and their verdicts. Stored runs, previews and basins all walk with these."""

import math
from enum import IntEnum

from descent_lab.solvers.descent.jets import Jet, Program, evaluate, has_slope, principal_axes, slope_along
from descent_lab.solvers.descent.rules import (
    Kind,
    Method,
    Parabola,
    Walker,
    adam_rms,
    fit,
    has_memory,
    is_guarded,
    is_newton,
    resolution,
)
from descent_lab.solvers.descent.surroundings import Terrain, endless_slope, terrain
from descent_lab.solvers.kernels.compiled import compiled

# How near a stationary point a run stops. Newton's last digits come almost free.
_TOLERANCE = 1e-8
_NEWTON_TOLERANCE = 1e-12
# A step is wild once it is this many times the first step, or the unit if that is longer.
_WILD = 1e3
# After this many steps in a row that run on without shrinking, look whether the slope ever ends.
_LOOK_AHEAD = 32


class Verdict(IntEnum):
    RUNNING, MINIMUM, TROUGH, MAXIMUM, SADDLE, INFLECTION, PLATEAU, JAMMED, STEP_TOO_SMALL = range(9)
    SWINGING, FALLING, CLIMBING, POLE, OVERFLOW, OUTSIDE, EDGE, NO_VERTEX, NO_SLOPE, NO_START = range(9, 19)


# The verdicts that name a point of zero slope.
STATIONARY = (Verdict.MINIMUM, Verdict.TROUGH, Verdict.MAXIMUM, Verdict.SADDLE, Verdict.INFLECTION)


@compiled()
def _distance_left(jet: Jet, repelled: bool) -> float:
    """To the stationary point that the curvature predicts; infinite if the rule will be pushed off it."""
    distance = 0.0
    for curvature, ux, uy in principal_axes(jet):
        slope = slope_along(jet, ux, uy)
        if slope:
            if not math.isfinite(curvature) or (repelled and curvature < 0):
                return math.inf
            distance = math.hypot(distance, slope / curvature)
    return distance


@compiled(borrows=True)
def _judge(program: Program, method: Method, walker: Walker, jet: Jet, stuck: bool) -> Verdict:
    """Whether the run ends here. A walker that is stuck always gets a verdict."""
    smooth = has_slope(jet)
    tolerance = resolution(walker, _NEWTON_TOLERANCE if is_newton(method) else _TOLERANCE)
    left = _distance_left(jet, method.kind != Kind.NEWTON) if smooth else math.inf
    coasting = has_memory(method) and math.hypot(walker.last_dx, walker.last_dy) > 4 * tolerance
    stationary = left <= tolerance and not coasting
    if smooth and not stationary and not stuck:
        return Verdict.RUNNING

    rounding = resolution(walker, 0.0)
    # Short steps are rounded away long before the position itself runs out of digits.
    radius = (
        128 * left if stationary else max(min(4096 * rounding, 1e-3), resolution(walker, 128 * _TOLERANCE))
    )
    around = terrain(program, walker.x, walker.y, jet, max(radius, 8 * rounding, 1e-12))
    if around == Terrain.BOWL:
        return Verdict.MINIMUM
    if around == Terrain.TROUGH:
        return Verdict.TROUGH
    if around == Terrain.PIT:
        return Verdict.POLE
    if around == Terrain.CAP and (stationary or not smooth):
        return Verdict.MAXIMUM
    if around == Terrain.LEVEL and stationary:
        return Verdict.PLATEAU
    if around == Terrain.MIXED and stationary:
        return Verdict.SADDLE if program.dims == 2 else Verdict.INFLECTION
    if smooth and left > 0 and not stuck:
        return Verdict.RUNNING
    if around == Terrain.EDGE:
        return Verdict.EDGE
    if not smooth:
        return Verdict.NO_SLOPE
    return Verdict.JAMMED if is_guarded(method) or is_newton(method) else Verdict.STEP_TOO_SMALL


@compiled(borrows=True)
def approximate(program: Program, method: Method, walker: Walker, jet: Jet) -> tuple[Parabola, Verdict]:
    parabola = fit(program, method, walker, jet)
    # Every later position was judged by the update that reached it.
    verdict = _judge(program, method, walker, jet, False) if walker.updates == 0 else Verdict.RUNNING
    if verdict == Verdict.RUNNING and method.kind == Kind.NEWTON:
        finite = math.isfinite(parabola.dx + parabola.dy + jet.hxx + jet.hxy + jet.hyy)
        verdict = Verdict.RUNNING if finite else Verdict.NO_VERTEX
    return parabola, verdict


@compiled()
def _moved(method: Method, walker: Walker, jet: Jet, parabola: Parabola) -> Walker:
    x, y = walker.x + parabola.dx, walker.y + parabola.dy
    dx, dy = x - walker.x, y - walker.y
    length, before = math.hypot(dx, dy), math.hypot(walker.last_dx, walker.last_dy)
    streak = 0.0
    if length >= 0.999 * before > 0:
        onward = dx / length * walker.last_dx + dy / length * walker.last_dy > 0
        streak = max(walker.streak, 0.0) + 1 if onward else min(walker.streak, 0.0) - 1
    rms_x, rms_y = adam_rms(walker, jet) if method.kind == Kind.ADAM else (0.0, 0.0)
    return Walker(
        x=x,
        y=y,
        start_x=walker.start_x,
        start_y=walker.start_y,
        last_dx=dx,
        last_dy=dy,
        mean_x=parabola.slope_x,
        mean_y=parabola.slope_y,
        rms_x=rms_x,
        rms_y=rms_y,
        step_size=parabola.step_size,
        first_length=walker.first_length or length,
        updates=walker.updates + 1,
        streak=streak,
    )


@compiled(borrows=True)
def update(
    program: Program, method: Method, walker: Walker, jet: Jet, parabola: Parabola
) -> tuple[Walker, Jet, Verdict]:
    """Hop to the vertex. Where f has no value there, the walker stays."""
    moved = _moved(method, walker, jet, parabola)
    there = evaluate(program, moved.x, moved.y)
    length = math.hypot(moved.last_dx, moved.last_dy)
    if not math.isfinite(length) or math.isinf(there.f):
        return walker, jet, Verdict.OVERFLOW
    if math.isnan(there.f):
        return walker, jet, Verdict.OUTSIDE
    wild = length > _WILD * max(1.0, moved.first_length)
    if wild and moved.streak <= -2 and there.f > jet.f:
        return moved, there, Verdict.SWINGING
    if moved.streak > 0 and (wild or moved.streak % _LOOK_AHEAD == 0):
        sign = endless_slope(program, moved.x, moved.y, moved.last_dx, moved.last_dy)
        if sign < 0 or (sign > 0 and method.kind == Kind.NEWTON):
            return moved, there, Verdict.FALLING if sign < 0 else Verdict.CLIMBING
    stuck = length == 0 and (not has_memory(method) or (walker.last_dx == 0 and walker.last_dy == 0))
    return moved, there, _judge(program, method, moved, there, stuck)
