"""Choosing the step size: Armijo's backtracking (1966), and exact line search by safeguarded Newton steps.

See Nocedal and Wright, Numerical Optimization (2006), chapter 3. The automatic step backtracks too, and
doubles again where the curvature leaves room.
"""

import math

from descent_lab.solvers.descent.classify import endless_slope
from descent_lab.solvers.descent.jets import EPSILON, Jet, curvature_along, principal_axes, slope_along
from descent_lab.solvers.descent.objective import Objective, evaluate
from descent_lab.solvers.descent.poles import crosses_pole
from descent_lab.solvers.descent.rules import (
    Iterate,
    Parabola,
    RuleKind,
    Search,
    UpdateRule,
    has_memory,
    is_guarded,
    is_newton,
    parabola_for,
    resolution,
)
from descent_lab.solvers.kernels.compiled import compiled

# Armijo's constant: the share of the fall promised by the slope that a step must achieve.
_ARMIJO = 0.25
# For the automatic step: any fall at all, but not a hop to the same height across the valley.
_LENIENT_ARMIJO = 1e-4
_ADAM_LEAST_START = 0.1
# The automatic step doubles if the minimum is still this many steps ahead. It halves if the minimum is nearly
# half a step behind, where the steps would bounce across it.
_DOUBLE_PAST = 2.0
_HALVE_PAST = -0.47
_LARGEST_STEP_SIZE = 1e300
# With mini-batches, the automatic step size is h / sqrt(1 + updates / this), so that the noise dies down.
_DECAY_UPDATES = 10
# This many halvings take any float to zero.
_MAX_HALVINGS = 2_100
_MAX_EXACT_TRIALS = 300
# After this many doublings, an exact search looks whether the slope ever ends.
_LOOK_AHEAD = 4


@compiled(private=True)
def first_step_size(rule: UpdateRule, point: Iterate, jet: Jet) -> float:
    """The h, or the share of a Newton step, that the search starts from."""
    if is_newton(rule):
        return 1.0
    if rule.step_size:
        return rule.step_size
    if point.step_size:
        return point.step_size * (1.0 if rule.search == Search.NONE else 2.0)
    first, second = principal_axes(jet)
    steepness = math.hypot(jet.gx, jet.gy)
    h = 1 / max(abs(first[0]), abs(second[0]))
    if not 0.0 < h * steepness < math.inf:
        h = 1 / steepness if steepness else 1.0
    # Adam's step size is a length.
    return max(h * steepness, _ADAM_LEAST_START) if rule.kind == RuleKind.ADAM else h


@compiled(private=True)
def next_step_size(rule: UpdateRule, point: Iterate, parabola: Parabola, there: Jet) -> float:
    """The automatic step size adapts to where f's minimum lies along the step just made."""
    h = parabola.step_size
    if is_newton(rule) or rule.step_size or rule.search != Search.NONE:
        return h
    if rule.batch_size:
        return h * math.sqrt(1 - 1 / (point.updates + 1 + _DECAY_UPDATES))
    length = math.hypot(parabola.dx, parabola.dy)
    ux, uy = parabola.dx / length, parabola.dy / length
    steps_ahead = -slope_along(there, ux, uy) / abs(curvature_along(there, ux, uy)) / length
    if steps_ahead > _DOUBLE_PAST and parabola.halvings == 0 and h < _LARGEST_STEP_SIZE:
        return 2 * h
    return h / 2 if steps_ahead < _HALVE_PAST and rule.kind == RuleKind.GRADIENT else h


@compiled(inline=True, borrows=True, private=True)
def _change(objective: Objective, point: Iterate, here: Jet, dx: float, dy: float) -> float:
    """How much f changes over a step; NaN outside the domain."""
    there = evaluate(objective, point.x + dx, point.y + dy)
    if not math.isfinite(there.f) or abs(there.f - here.f) > here.f_noise + there.f_noise:
        return there.f - here.f
    # Rounding hides the difference, as under a large added constant: integrate the slope by Simpson's rule.
    midway = evaluate(objective, point.x + dx / 2, point.y + dy / 2)
    return ((here.gx + 4 * midway.gx + there.gx) * dx + (here.gy + 4 * midway.gy + there.gy) * dy) / 6


@compiled(inline=True, borrows=True, private=True)
def _backtrack(objective: Objective, rule: UpdateRule, point: Iterate, jet: Jet, first: Parabola) -> Parabola:
    parabola, h, halvings = first, first.step_size, 0
    momentum = rule.momentum if has_memory(rule) else 0.0
    # Near an inflection the curvature suggests a huge first step, so a long one gets the strict test.
    long_first = point.updates == 0 and math.hypot(first.dx, first.dy) > 1.0
    armijo = _ARMIJO if long_first or rule.search != Search.NONE or is_newton(rule) else _LENIENT_ARMIJO
    while halvings < _MAX_HALVINGS:
        dx, dy = parabola.dx, parabola.dy
        falls = _change(objective, point, jet, dx, dy) <= armijo * min(0.0, jet.gx * dx + jet.gy * dy)
        if falls and not crosses_pole(objective, jet, (point.x, point.y, dx, dy)):
            return parabola
        if math.hypot(dx, dy) <= resolution(point, 1e-13):
            break
        if momentum:
            # Momentum may point uphill, where no step is short enough: drop it before halving.
            momentum = 0.0
        else:
            h, halvings = h / 2, halvings + 1
        parabola = parabola_for(rule, point, jet, h, momentum, halvings)
    sx, sy, xx, xy, yy = parabola[:5]
    return Parabola(sx, sy, xx, xy, yy, 0.0, 0.0, h, max(halvings, 1))


@compiled(borrows=True, private=True)
def _line_minimum(objective: Objective, point: Iterate, here: Jet, dx: float, dy: float) -> float:
    """The t at which f stops falling along t times a step that leads downhill; 0 if there is none."""
    low, high, at_low = 0.0, math.inf, here
    t = -slope_along(here, dx, dy) / curvature_along(here, dx, dy)
    t = t if 0.0 < t < math.inf else 1.0
    moved = math.inf
    for trial in range(_MAX_EXACT_TRIALS):
        jet = evaluate(objective, point.x + t * dx, point.y + t * dy)
        slope = slope_along(jet, dx, dy)
        too_far = not jet.f <= at_low.f + at_low.f_noise + jet.f_noise or math.isinf(jet.f)
        too_far = too_far or crosses_pole(objective, here, (point.x, point.y, t * dx, t * dy))
        if slope == 0 and not too_far:
            return t
        if too_far or slope > 0:
            high = t
        else:
            low, at_low = t, jet
        if math.isinf(high):
            if trial == _LOOK_AHEAD and endless_slope(objective, point.x, point.y, t * dx, t * dy) < 0:
                return 0.0
            t *= 2
            continue
        if high - low <= 4 * EPSILON * high:
            break
        # Newton's step is taken only while it stays in the bracket and converges faster than bisection.
        newton = t - slope / curvature_along(jet, dx, dy)
        after = newton if low < newton < high and abs(newton - t) < moved / 2 else (low + high) / 2
        t, moved = after, abs(after - t)
    return low if math.isfinite(high) else 0.0


@compiled(inline=True, borrows=True, private=True)
def fit_parabola(objective: Objective, rule: UpdateRule, point: Iterate, jet: Jet, h: float) -> Parabola:
    """The parabola whose vertex the next update moves to. Any line search happens here, starting from h."""
    parabola = parabola_for(rule, point, jet, h, rule.momentum if has_memory(rule) else 0.0, 0)
    if not is_guarded(rule):
        return parabola
    if rule.search == Search.EXACT and not is_newton(rule):
        downhill = jet.gx * parabola.dx + jet.gy * parabola.dy < 0
        sx, sy, xx, xy, yy, dx, dy, _, _ = parabola if downhill else parabola_for(rule, point, jet, h, 0.0, 0)
        t = _line_minimum(objective, point, jet, dx, dy) if slope_along(jet, dx, dy) < 0 else 0.0
        if t:
            return Parabola(sx, sy, xx / t, xy / t, yy / t, t * dx, t * dy, t * h, 0)
    return _backtrack(objective, rule, point, jet, parabola)
