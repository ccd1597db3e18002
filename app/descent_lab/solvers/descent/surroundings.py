"""What f does around a point.

Everything here reads slopes, never values, so neither scaling f nor adding a constant to it
changes an answer.
"""

import math
from enum import IntEnum

from descent_lab.solvers.descent.jets import EPSILON, Jet, Program, evaluate, principal_axes, slope_along
from descent_lab.solvers.kernels.compiled import compiled

_SPOKES = 16
_BISECTIONS = 44
_WIDEST_RING = 0.02


class Terrain(IntEnum):
    # A trough is a minimum that is level along its floor. A pit and a spike are poles.
    BOWL, TROUGH, CAP, MIXED, LEVEL, EDGE, PIT, SPIKE = range(8)


@compiled(borrows=True)
def _on_ring(program: Program, x: float, y: float, radius: float, angle: float) -> Jet:
    return evaluate(program, x + radius * math.cos(angle), y + radius * math.sin(angle))


@compiled(borrows=True)
def _outward_at_turn(program: Program, x: float, y: float, radius: float, low: float, high: float) -> float:
    """The outward slope where a valley or a ridge crosses the ring, between two angles.

    Spokes alone would miss a narrow valley that leads downhill.
    """
    a, b = _on_ring(program, x, y, radius, low), _on_ring(program, x, y, radius, high)
    rises_first = a.gy * math.cos(low) > a.gx * math.sin(low)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        jet = _on_ring(program, x, y, radius, middle)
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


@compiled(borrows=True)
def _ring(program: Program, x: float, y: float, radius: float) -> tuple[int, int, int, float]:
    """In how many directions f rises, falls and is level, and its steepest slope (NaN past an edge)."""
    spokes, first = (2, 0.0) if program.dims == 1 else (_SPOKES, 0.1)
    rising = falling = probes = 0
    steepest = around = 0.0
    for spoke in range(spokes + program.dims - 1):
        angle = first + 2 * math.pi * spoke / spokes
        ux, uy = math.cos(angle), math.sin(angle)
        jet = _on_ring(program, x, y, radius, angle)
        if math.isnan(jet.f):
            return 0, 0, 0, math.nan
        steepest = max(steepest, math.hypot(jet.gx, jet.gy))
        outward = slope_along(jet, ux, uy)
        rising, falling, probes = rising + (outward > 0), falling + (outward < 0), probes + 1
        before, around = around, slope_along(jet, -uy, ux)
        if program.dims == 2 and (before < 0 < around or around < 0 < before):
            outward = _outward_at_turn(program, x, y, radius, angle - 2 * math.pi / spokes, angle)
            rising, falling, probes = rising + (outward > 0), falling + (outward < 0), probes + 1
    return rising, falling, probes - rising - falling, steepest


@compiled(borrows=True)
def _curvature_holds(program: Program, x: float, y: float, jet: Jet, radius: float) -> bool:
    """Whether the slopes at this distance are those that the Hessian predicts."""
    for curvature, ux, uy in principal_axes(jet):
        for reach in (radius, -radius):
            slope = slope_along(evaluate(program, x + reach * ux, y + reach * uy), ux, uy)
            if not abs(slope / (curvature * reach) - 1) < 0.1:
                return False
        if program.dims == 1:
            break
    return True


@compiled(borrows=True)
def terrain(program: Program, x: float, y: float, jet: Jet, radius: float) -> Terrain:
    """By the curvature where it can be trusted; else on a ring, which widens while rounding hides a slope."""
    if _curvature_holds(program, x, y, jet, radius):
        first, second = principal_axes(jet)
        return (
            Terrain.MIXED
            if (first[0] > 0) != (second[0] > 0)
            else Terrain.BOWL
            if first[0] > 0
            else Terrain.CAP
        )
    rising, falling, level, steepest = _ring(program, x, y, radius)
    if math.isnan(steepest):
        return Terrain.EDGE
    # Near a pole, f changes as much across a small ring as across a large one.
    if not level and radius < _WIDEST_RING / 16 and steepest > 12 * _ring(program, x, y, 16 * radius)[3]:
        return Terrain.PIT if rising else Terrain.SPIKE
    while level and not (rising and falling) and radius < _WIDEST_RING:
        radius = min(8 * radius, _WIDEST_RING)
        wider = _ring(program, x, y, radius)
        if math.isnan(wider[3]):
            break
        rising, falling, level, _ = wider
    if rising and falling:
        return Terrain.MIXED
    # The floor of a trough crosses the ring twice; any more level ground is a plateau.
    if level > 2 * (program.dims - 1):
        return Terrain.LEVEL
    return Terrain.CAP if falling else Terrain.TROUGH if level else Terrain.BOWL


@compiled(borrows=True)
def endless_slope(program: Program, x: float, y: float, dx: float, dy: float) -> int:
    """-1 if f falls all along this ray as far as numbers reach, 1 if it rises, and otherwise 0."""
    distance = math.hypot(dx, dy)
    ux, uy = dx / distance, dy / distance
    first = slope_along(evaluate(program, x, y), ux, uy)
    sign = 1 if first > 0 else -1 if first < 0 else 0
    # Among the very smallest floats, growing by a twentieth rounds back to where it was.
    distance = max(distance, 1e-300)
    nearby = 1e6 * distance
    while sign and distance < 1e300:
        jet = evaluate(program, x + distance * ux, y + distance * uy)
        if math.isinf(jet.f):
            break
        if math.isnan(jet.f) or sign * slope_along(jet, ux, uy) < 0:
            return 0
        distance *= 1.05 if distance < nearby else 16.0
    return sign
