"""The two half-steps and their verdicts. Stored runs, previews and basins all step with these."""

import math
from enum import IntEnum
from typing import Any

import numpy as np

from descent_lab.solvers.descent.classify import PointKind, classify, endless_slope
from descent_lab.solvers.descent.jets import Jet, has_slope, principal_axes, slope_along
from descent_lab.solvers.descent.line_search import first_step_size, fit_parabola, next_step_size
from descent_lab.solvers.descent.losses import Loss
from descent_lab.solvers.descent.objective import Objective, evaluate, mini_batch
from descent_lab.solvers.descent.rules import (
    Iterate,
    Parabola,
    RuleKind,
    UpdateRule,
    adam_rms,
    has_memory,
    is_guarded,
    is_newton,
    resolution,
)
from descent_lab.solvers.kernels.compiled import compiled

# How near a stationary point a run stops. Newton's last digits come almost free.
_TOLERANCE = 1e-8
_NEWTON_TOLERANCE = 1e-12
_REGULAR = 1 - 1e-10
# A step is huge once it is this many times the first step, or the unit if that is longer.
_HUGE_STEP = 1e3
# After this many steps in a row that run on without shrinking, look whether the slope ever ends.
_LOOK_AHEAD = 32
# On separable classes a run stops after this many updates, or once its loss is under this.
_SEPARABLE_UPDATES = 100
_SEPARABLE_LOSS = 1e-3
# For a literal False, numba would compile a second copy of the kernel that takes it.
_NOT_STUCK: Any = np.False_


class Verdict(IntEnum):
    RUNNING, MINIMUM, TROUGH, MAXIMUM, SADDLE, INFLECTION, PLATEAU, JAMMED, STEP_TOO_SMALL = range(9)
    SWINGING, FALLING, CLIMBING, POLE, OVERFLOW, OUTSIDE, EDGE, NO_VERTEX, NO_SLOPE, NO_START = range(9, 19)
    SEPARABLE = 19


# The verdicts that name a point of zero slope.
STATIONARY = (Verdict.MINIMUM, Verdict.TROUGH, Verdict.MAXIMUM, Verdict.SADDLE, Verdict.INFLECTION)


@compiled(private=True)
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


@compiled(borrows=True, private=True)
def _judge(objective: Objective, rule: UpdateRule, point: Iterate, jet: Jet, stuck: bool) -> Verdict:
    """Whether the run ends here. A run that is stuck always gets a verdict."""
    smooth = has_slope(jet)
    tolerance = resolution(point, _NEWTON_TOLERANCE if is_newton(rule) else _TOLERANCE)
    left = _distance_left(jet, rule.kind != RuleKind.NEWTON) if smooth else math.inf
    coasting = has_memory(rule) and math.hypot(point.last_dx, point.last_dy) > 4 * tolerance
    stationary = left <= tolerance and not coasting
    if smooth and not stationary and not stuck:
        return Verdict.RUNNING

    # A loss is convex, so a curvature that is clearly positive spares many passes over the rows.
    if stationary and objective.data.loss != Loss.NONE and jet.hxy**2 < _REGULAR * jet.hxx * jet.hyy:
        return Verdict.MINIMUM

    rounding = resolution(point, 0.0)
    # Short steps are rounded away long before the position itself runs out of digits.
    radius = (
        128 * left if stationary else max(min(4096 * rounding, 1e-3), resolution(point, 128 * _TOLERANCE))
    )
    kind = classify(objective, point.x, point.y, jet, max(radius, 8 * rounding, 1e-12))
    if kind == PointKind.MINIMUM:
        return Verdict.MINIMUM
    if kind == PointKind.TROUGH:
        return Verdict.TROUGH
    if kind == PointKind.POLE_BELOW:
        return Verdict.POLE
    if kind == PointKind.MAXIMUM and (stationary or not smooth):
        return Verdict.MAXIMUM
    if kind == PointKind.PLATEAU and stationary:
        return Verdict.PLATEAU
    if kind == PointKind.SADDLE and stationary:
        return Verdict.SADDLE if objective.dims == 2 else Verdict.INFLECTION
    if smooth and left > 0 and not stuck:
        return Verdict.RUNNING
    if kind == PointKind.EDGE:
        return Verdict.EDGE
    if not smooth:
        return Verdict.NO_SLOPE
    return Verdict.JAMMED if is_guarded(rule) or is_newton(rule) else Verdict.STEP_TOO_SMALL


@compiled(inline=True, borrows=True, private=True)
def _unless_separable(objective: Objective, point: Iterate, jet: Jet, verdict: Verdict) -> Verdict:
    """Separable classes have no best curve, so the run ends once it has shown the curve steepening."""
    shown = verdict != Verdict.RUNNING or point.updates >= _SEPARABLE_UPDATES or jet.f < _SEPARABLE_LOSS
    return Verdict.SEPARABLE if objective.data.separable and shown else verdict


@compiled(inline=True, borrows=True, private=True)
def _seen(objective: Objective, rule: UpdateRule, point: Iterate, jet: Jet) -> tuple[Objective, Jet]:
    """The objective and its jet as the rule sees them: on the next mini-batch, if it takes those."""
    if not rule.batch_size:
        return objective, jet
    batch = mini_batch(objective, rule.batch_size, int(point.updates))
    return batch, evaluate(batch, point.x, point.y)


@compiled(borrows=True)
def approximate(objective: Objective, rule: UpdateRule, point: Iterate, jet: Jet) -> tuple[Parabola, Verdict]:
    batch, seen = _seen(objective, rule, point, jet)
    parabola = fit_parabola(batch, rule, point, seen, first_step_size(rule, point, jet))
    # Every later position was judged by the update that reached it.
    verdict = _judge(objective, rule, point, jet, _NOT_STUCK) if point.updates == 0 else Verdict.RUNNING
    if verdict == Verdict.RUNNING and rule.kind == RuleKind.NEWTON:
        finite = math.isfinite(parabola.dx + parabola.dy + seen.hxx + seen.hxy + seen.hyy)
        verdict = Verdict.RUNNING if finite else Verdict.NO_VERTEX
    return parabola, _unless_separable(objective, point, jet, verdict)


@compiled(private=True)
def _moved(rule: UpdateRule, point: Iterate, seen: Jet, parabola: Parabola, there: Jet) -> Iterate:
    x, y = point.x + parabola.dx, point.y + parabola.dy
    dx, dy = x - point.x, y - point.y
    length, before = math.hypot(dx, dy), math.hypot(point.last_dx, point.last_dy)
    streak = 0.0
    if length >= 0.999 * before > 0:
        onward = dx / length * point.last_dx + dy / length * point.last_dy > 0
        streak = max(point.streak, 0.0) + 1 if onward else min(point.streak, 0.0) - 1
    rms_x, rms_y = adam_rms(point, seen) if rule.kind == RuleKind.ADAM else (0.0, 0.0)
    return Iterate(
        x=x,
        y=y,
        start_x=point.start_x,
        start_y=point.start_y,
        last_dx=dx,
        last_dy=dy,
        mean_x=parabola.slope_x,
        mean_y=parabola.slope_y,
        rms_x=rms_x,
        rms_y=rms_y,
        step_size=next_step_size(rule, point, parabola, there),
        first_length=point.first_length or length,
        updates=point.updates + 1,
        streak=streak,
    )


@compiled(inline=True, borrows=True, private=True)
def _divergence(objective: Objective, rule: UpdateRule, moved: Iterate, rose: bool) -> Verdict:
    length = math.hypot(moved.last_dx, moved.last_dy)
    huge = length > _HUGE_STEP * max(1.0, moved.first_length)
    if huge and moved.streak <= -2 and rose:
        return Verdict.SWINGING
    # Down a slope like that of e^-x, automatic steps shrink and double by turns, and so make no streak.
    keeps_pace = objective.dims == 1 and is_guarded(rule) and length > moved.first_length / 16
    in_streak = moved.streak > 0 and (huge or moved.streak % _LOOK_AHEAD == 0)
    # A loss over data is bounded below.
    if objective.data.loss == Loss.NONE and (in_streak or (keeps_pace and moved.updates % _LOOK_AHEAD == 0)):
        sign = endless_slope(objective, moved.x, moved.y, moved.last_dx, moved.last_dy)
        if sign < 0 or (sign > 0 and rule.kind == RuleKind.NEWTON):
            return Verdict.FALLING if sign < 0 else Verdict.CLIMBING
    return Verdict.RUNNING


@compiled(borrows=True)
def update(
    objective: Objective, rule: UpdateRule, point: Iterate, jet: Jet, parabola: Parabola
) -> tuple[Iterate, Jet, Verdict]:
    """Hop to the vertex. Where f has no value there, the position stays."""
    there = evaluate(objective, point.x + parabola.dx, point.y + parabola.dy)
    moved = _moved(rule, point, _seen(objective, rule, point, jet)[1], parabola, there)
    length = math.hypot(moved.last_dx, moved.last_dy)
    if not math.isfinite(length) or math.isinf(there.f):
        return point, jet, Verdict.OVERFLOW
    if math.isnan(there.f):
        return point, jet, Verdict.OUTSIDE
    verdict = _divergence(objective, rule, moved, there.f > jet.f)
    if verdict == Verdict.RUNNING:
        at_rest = not has_memory(rule) or (point.last_dx == 0 and point.last_dy == 0)
        # The next mini-batch may move it where this one did not.
        verdict = _judge(objective, rule, moved, there, length == 0 and at_rest and not rule.batch_size)
    return moved, there, _unless_separable(objective, moved, there, verdict)
