"""Classifying a stationary point: the second-derivative test, or where that fails, slopes on a small ring.

Everything here reads slopes, never values, so neither scaling f nor adding a constant to it
changes an answer.
"""

import math
from enum import IntEnum

from descent_lab.solvers.descent.jets import EPSILON, Jet, principal_axes, slope_along
from descent_lab.solvers.descent.objective import Objective, evaluate
from descent_lab.solvers.kernels.compiled import compiled

_DIRECTIONS = 16
_BISECTIONS = 44
_WIDEST_RING = 0.02


class PointKind(IntEnum):
    # A trough is a minimum that is level along its floor. In one variable, a saddle is an inflection.
    MINIMUM, TROUGH, MAXIMUM, SADDLE, PLATEAU, EDGE, POLE_BELOW, POLE_ABOVE = range(8)


@compiled(borrows=True, private=True)
def _on_ring(objective: Objective, x: float, y: float, radius: float, angle: float) -> Jet:
    return evaluate(objective, x + radius * math.cos(angle), y + radius * math.sin(angle))


@compiled(borrows=True, private=True)
def _outward_at_turn(
    objective: Objective, x: float, y: float, radius: float, low: float, high: float
) -> float:
    """The outward slope where a valley or a ridge crosses the ring, between two angles.

    Fixed directions alone would miss a narrow valley that leads downhill.
    """
    a, b = _on_ring(objective, x, y, radius, low), _on_ring(objective, x, y, radius, high)
    rises_first = a.gy * math.cos(low) > a.gx * math.sin(low)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        jet = _on_ring(objective, x, y, radius, middle)
        if (jet.gy * math.cos(middle) > jet.gx * math.sin(middle)) == rises_first:
            low, a = middle, jet
        else:
            high, b = middle, jet
    # Mix the two walls' gradients so that their slopes across the valley cancel, even at a kink.
    ux, uy = math.cos(low), math.sin(low)
    across_a, across_b = abs(a.gy * ux - a.gx * uy), abs(b.gy * ux - b.gx * uy)
    share = across_b / (across_a + across_b) if across_a + across_b else 0.5
    outward = share * (a.gx * ux + a.gy * uy) + (1 - share) * (b.gx * ux + b.gy * uy)
    noise = (a.gx_noise + b.gx_noise) * abs(ux) + (a.gy_noise + b.gy_noise) * abs(uy)
    return 0.0 if abs(outward) <= noise + 8 * EPSILON * (across_a + across_b) else outward


@compiled(borrows=True, private=True)
def _ring(objective: Objective, x: float, y: float, radius: float) -> tuple[int, int, int, float]:
    """In how many directions f rises, falls and is level, and its steepest slope (NaN past an edge)."""
    directions, first = (2, 0.0) if objective.dims == 1 else (_DIRECTIONS, 0.1)
    rising = falling = probes = 0
    steepest = around = 0.0
    for direction in range(directions + objective.dims - 1):
        angle = first + 2 * math.pi * direction / directions
        ux, uy = math.cos(angle), math.sin(angle)
        jet = _on_ring(objective, x, y, radius, angle)
        if math.isnan(jet.f):
            return 0, 0, 0, math.nan
        steepest = max(steepest, math.hypot(jet.gx, jet.gy))
        outward = slope_along(jet, ux, uy)
        rising, falling, probes = rising + (outward > 0), falling + (outward < 0), probes + 1
        before, around = around, slope_along(jet, -uy, ux)
        if objective.dims == 2 and (before < 0 < around or around < 0 < before):
            outward = _outward_at_turn(objective, x, y, radius, angle - 2 * math.pi / directions, angle)
            rising, falling, probes = rising + (outward > 0), falling + (outward < 0), probes + 1
    return rising, falling, probes - rising - falling, steepest


@compiled(borrows=True, private=True)
def _curvature_holds(objective: Objective, x: float, y: float, jet: Jet, radius: float) -> bool:
    """Whether the slopes at this distance are those that the Hessian predicts."""
    for curvature, ux, uy in principal_axes(jet):
        for reach in (radius, -radius):
            slope = slope_along(evaluate(objective, x + reach * ux, y + reach * uy), ux, uy)
            if not abs(slope / (curvature * reach) - 1) < 0.1:
                return False
        if objective.dims == 1:
            break
    return True


@compiled(borrows=True, private=True)
def classify(objective: Objective, x: float, y: float, jet: Jet, radius: float) -> PointKind:
    """By the curvature where it can be trusted; else on a ring, which widens while rounding hides a slope."""
    if _curvature_holds(objective, x, y, jet, radius):
        first, second = principal_axes(jet)
        if (first[0] > 0) != (second[0] > 0):
            return PointKind.SADDLE
        return PointKind.MINIMUM if first[0] > 0 else PointKind.MAXIMUM
    rising, falling, level, steepest = _ring(objective, x, y, radius)
    if math.isnan(steepest):
        return PointKind.EDGE
    # Near a pole, f changes as much across a small ring as across a large one.
    if not level and radius < _WIDEST_RING / 16 and steepest > 12 * _ring(objective, x, y, 16 * radius)[3]:
        return PointKind.POLE_BELOW if rising else PointKind.POLE_ABOVE
    while level and not (rising and falling) and radius < _WIDEST_RING:
        radius = min(8 * radius, _WIDEST_RING)
        wider = _ring(objective, x, y, radius)
        if math.isnan(wider[3]):
            break
        rising, falling, level, _ = wider
    if rising and falling:
        return PointKind.SADDLE
    # The floor of a trough crosses the ring twice; any more level ground is a plateau.
    if level > 2 * (objective.dims - 1):
        return PointKind.PLATEAU
    return PointKind.MAXIMUM if falling else PointKind.TROUGH if level else PointKind.MINIMUM


@compiled(borrows=True, private=True)
def endless_slope(objective: Objective, x: float, y: float, dx: float, dy: float) -> int:
    """-1 if f falls all along this ray as far as numbers reach, 1 if it rises, and otherwise 0."""
    distance = math.hypot(dx, dy)
    ux, uy = dx / distance, dy / distance
    first = slope_along(evaluate(objective, x, y), ux, uy)
    sign = 1 if first > 0 else -1 if first < 0 else 0
    # Among the very smallest floats, growing by a twentieth rounds back to where it was.
    distance = max(distance, 1e-300)
    nearby = 1e6 * distance
    while sign and distance < 1e300:
        jet = evaluate(objective, x + distance * ux, y + distance * uy)
        if math.isinf(jet.f):
            break
        if math.isnan(jet.f) or sign * slope_along(jet, ux, uy) < 0:
            return 0
        distance *= 1.05 if distance < nearby else 16.0
    return sign
