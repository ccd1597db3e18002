"""A stack machine that evaluates a formula in postfix order, on jets.

A huge or tiny exponential is held as a jet times e^scale, as in the log-sum-exp trick. So ln(1 + e^x) and
e^x/(1 + e^x) have their values and derivatives at x = 1000, where e^x alone overflows.
"""

import math

from descent_lab.model import Floats, Ints
from descent_lab.solvers.descent.jets import EPSILON, UNDERFLOW, Jet, add, chain, chain_one
from descent_lab.solvers.descent.operations import Op, Partials, binary, times, unary
from descent_lab.solvers.kernels.compiled import compiled

# A row of the stack holds a jet and its scale.
STACK_WIDTH = len(Jet._fields) + 1
# An exponential beyond this, or under its reciprocal, gets a scale. Its sixth power is still a float.
_HUGE = 1e50


@compiled(private=True)
def _scaled(jet: Jet, scale: float) -> Jet:
    """The jet times e^scale, in two halves because the factor may overflow where the product does not."""
    if scale == 0.0:
        return jet
    half = math.exp(scale / 2)
    for _ in range(2):
        f, gx, gy, hxx, hxy, hyy, f_noise, gx_noise, gy_noise = jet
        jet = Jet(
            times(half, f),
            times(half, gx),
            times(half, gy),
            times(half, hxx),
            times(half, hxy),
            times(half, hyy),
            times(half, f_noise),
            times(half, gx_noise),
            times(half, gy_noise),
        )
    return jet


@compiled(private=True)
def _aligned(op: int, a: Jet, a_scale: float, b: Jet, b_scale: float) -> tuple[Jet, Jet, float]:
    """Operands that the operation can take as they are, and the scale of its result."""
    if op == Op.SUM:
        scale = max(a_scale, b_scale)
        return _scaled(a, a_scale - scale), _scaled(b, b_scale - scale), scale
    if op in (Op.PRODUCT, Op.NEGATE, Op.ABS, Op.LN, Op.LOG2, Op.LOG10):
        return a, b, a_scale + b_scale
    if op == Op.DIVIDE:
        return a, b, a_scale - b_scale
    if op in (Op.SQRT, Op.CBRT):
        return a, b, a_scale / (2 if op == Op.SQRT else 3)
    if op >= Op.FIXED_POWER:
        return a, b, a_scale * b.f
    return _scaled(a, a_scale), _scaled(b, b_scale), 0.0


@compiled(private=True)
def _exponential(op: int, a: float, b: float) -> tuple[Partials, float]:
    """The partials of a huge or tiny exponential over e^scale, and that scale."""
    if op == Op.EXP:
        return (1.0, 1.0, 0.0, 1.0, 0.0, 0.0), a
    if op == Op.POWER:
        log = math.log(a)
        return (1.0, b / a, log, b * (b - 1) / a / a, (1 + b * log) / a, log * log), b * log
    odd = math.copysign(0.5, a)
    v, slope = (odd, 0.5) if op == Op.SINH else (0.5, odd)
    return (v, slope, 0.0, v, 0.0, 0.0), abs(a)


@compiled(inline=True, borrows=True, private=True)
def _apply(op: int, a: Jet, a_scale: float, b: Jet, b_scale: float) -> tuple[Jet, float]:
    scale = 0.0
    if a_scale != 0.0 or b_scale != 0.0:
        a, b, scale = _aligned(op, a, a_scale, b, b_scale)
    if op == Op.SUM:
        return add(a, b), scale
    if op < Op.SUM:
        v, slope, bend = unary(op, a.f)
        if scale != 0.0 and Op.LN <= op <= Op.LOG10:
            v, scale = v + scale * unary(op, math.e)[0], 0.0
        partials = (v, slope, 0.0, bend, 0.0, 0.0)
    else:
        partials = binary(op, a.f, b.f)
    size = abs(partials[0])
    if size > _HUGE or size < 1 / _HUGE:
        grows = op == Op.EXP or (op == Op.POWER and a.f > 0) or (op in (Op.SINH, Op.COSH) and size > 1)
        if grows and math.isfinite(a.f + b.f):
            partials, scale = _exponential(op, a.f, b.f)
    return chain(a, b, partials) if Op.SUM < op <= Op.POWER else chain_one(a, partials), scale


@compiled(borrows=True)
def run_postfix(ops: Ints, numbers: Floats, stack: Floats, x: float, y: float) -> Jet:
    """f is NaN outside the domain, and infinite where it overflows."""
    top = zero = Jet(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    height, scale = 0, 0.0
    for index in range(len(ops)):
        op = ops[index]
        if op <= Op.Y:
            for field in range(len(top)):
                stack[height, field] = top[field]
            stack[height, len(top)] = scale
            height += 1
            is_x, is_y = 1.0 * (op == Op.X), 1.0 * (op == Op.Y)
            v = x if is_x else y if is_y else numbers[index]
            top, scale = Jet(v, is_x, is_y, 0.0, 0.0, 0.0, (is_x + is_y) * EPSILON * abs(v), 0.0, 0.0), 0.0
            continue
        a, a_scale, b, b_scale = top, scale, zero, 0.0
        if op >= Op.SUM:
            height -= 1
            s = stack[height]
            a, a_scale = Jet(s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8]), s[9]
            b, b_scale = top, scale
        top, scale = _apply(op, a, a_scale, b, b_scale)
        if math.isnan(top.f):
            nan = math.nan
            overflowed = math.inf in (abs(_scaled(a, a_scale).f), abs(_scaled(b, b_scale).f))
            return Jet(math.inf if overflowed else nan, nan, nan, nan, nan, nan, nan, nan, nan)
    f, gx, gy, hxx, hxy, hyy, f_noise, gx_noise, gy_noise = _scaled(top, scale)
    return Jet(f, gx, gy, hxx, hxy, hyy, f_noise, gx_noise + UNDERFLOW, gy_noise + UNDERFLOW)
