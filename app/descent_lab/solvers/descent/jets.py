"""A formula's value, gradient and Hessian in one pass, by forward-mode automatic differentiation."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from descent_lab.model import Floats, Ints
from descent_lab.solvers.kernels.compiled import compiled

EPSILON = 2.0**-52
# Below this a slope may have underflowed, so its sign means nothing.
_FAINTEST = 1e-300


class Op(IntEnum):
    """Those that take no value come first, then those that take one, then those that take two."""

    NUMBER, X, Y = range(3)
    NEGATE, SQRT, CBRT, ABS, EXP, LN, LOG2, LOG10 = range(3, 11)
    SIN, COS, TAN, ASIN, ACOS, ATAN, SINH, COSH, TANH = range(11, 20)
    SUM, PRODUCT, DIVIDE, POWER, FIXED_POWER, MIN, MAX = range(20, 27)


class Program(NamedTuple):
    """A formula in postfix order, with the scratch space of one thread."""

    ops: Ints
    numbers: Floats
    dims: int
    stack: Floats
    # One number: the operations done so far, by which long jobs keep to a budget.
    work: Ints


class Jet(NamedTuple):
    """f and its derivatives at a point, with bounds on their rounding errors."""

    f: float
    gx: float
    gy: float
    hxx: float
    hxy: float
    hyy: float
    f_noise: float
    gx_noise: float
    gy_noise: float


@compiled()
def _times(a: float, b: float) -> float:
    """Zero wins over infinity: the infinite slope of sqrt(x) at 0 must not spoil the slope in y."""
    return 0.0 if a == 0.0 or b == 0.0 else a * b


@compiled()
def _unary(op: int, a: float) -> tuple[float, float, float]:
    """The value and its first two derivatives."""
    if op == Op.NEGATE:
        return -a, -1.0, 0.0
    if op == Op.ABS:
        return abs(a), 0.0 if a == 0.0 else math.copysign(1.0, a), 0.0
    if op == Op.EXP:
        v = math.exp(a)
        return v, v, v
    if op in (Op.SQRT, Op.CBRT):
        v, p = (math.sqrt(a), 1 / 2) if op == Op.SQRT else (float(np.cbrt(a)), 1 / 3)
        slope = p / (abs(v) if op == Op.SQRT else v * v)
        return v, slope, (p - 1) * slope / a
    if op in (Op.LN, Op.LOG2, Op.LOG10):
        unit = 1.0 if op == Op.LN else math.log(2.0 if op == Op.LOG2 else 10.0)
        return math.log(a) / unit if a > 0.0 else math.nan, 1 / (a * unit), -1 / (a * a * unit)
    if op == Op.SIN:
        return math.sin(a), math.cos(a), -math.sin(a)
    if op == Op.COS:
        return math.cos(a), -math.sin(a), -math.cos(a)
    if op == Op.TAN:
        v = math.tan(a)
        return v, 1 + v * v, 2 * v * (1 + v * v)
    if op in (Op.ASIN, Op.ACOS):
        slope = 1 / math.sqrt((1 - a) * (1 + a))
        return (math.asin(a), slope, a * slope**3) if op == Op.ASIN else (math.acos(a), -slope, -a * slope**3)
    if op == Op.ATAN:
        slope = 1 / (1 + a * a)
        return math.atan(a), slope, -2 * a * slope * slope
    if op == Op.SINH:
        return math.sinh(a), math.cosh(a), math.sinh(a)
    if op == Op.COSH:
        return math.cosh(a), math.sinh(a), math.cosh(a)
    v, slope = math.tanh(a), 1 / math.cosh(a) ** 2
    return v, slope, -2 * v * slope


@compiled()
def _power(a: float, b: float) -> float:
    # Small whole powers are by far the commonest, and multiplying is ten times as fast.
    return float(a ** int(b) if 0.0 <= b <= 8.0 and b == int(b) else a**b)


@compiled()
def _binary(op: int, a: float, b: float) -> tuple[float, float, float, float, float, float]:
    """The value, then its derivatives by a, b, aa, ab and bb."""
    if op == Op.SUM:
        return a + b, 1.0, 1.0, 0.0, 0.0, 0.0
    if op == Op.PRODUCT:
        return a * b, b, a, 0.0, 1.0, 0.0
    if op == Op.DIVIDE:
        v = a / b if b != 0.0 else math.nan
        return v, 1 / b, -v / b, 0.0, -1 / b / b, 2 * v / b / b
    if op in (Op.MIN, Op.MAX):
        share = 0.5 if a == b else 1.0 if (a < b) == (op == Op.MIN) else 0.0
        return a if share else b, share, 1 - share, 0.0, 0.0, 0.0
    v = math.nan if a == 0.0 and b < 0.0 else _power(a, b)
    lower = _power(a, b - 1)
    by_a, by_aa = _times(b, lower), _times(b * (b - 1), _power(a, b - 2))
    if op == Op.FIXED_POWER:
        return v, by_a, 0.0, by_aa, 0.0, 0.0
    log = math.log(a)
    return (
        v if a >= 0.0 else math.nan,
        by_a,
        _times(v, log),
        by_aa,
        _times(lower, 1 + b * log),
        _times(v, log**2),
    )


@compiled()
def _chain(a: Jet, b: Jet, rule: tuple[float, float, float, float, float, float]) -> Jet:
    """The chain rule to second order, for an operation on a and b."""
    v, da, db, daa, dab, dbb = rule
    da_x, da_y = _times(daa, a.gx) + _times(dab, b.gx), _times(daa, a.gy) + _times(dab, b.gy)
    db_x, db_y = _times(dab, a.gx) + _times(dbb, b.gx), _times(dab, a.gy) + _times(dbb, b.gy)
    da_noise = _times(abs(daa), a.f_noise) + _times(abs(dab), b.f_noise) + EPSILON * abs(da)
    db_noise = _times(abs(dab), a.f_noise) + _times(abs(dbb), b.f_noise) + EPSILON * abs(db)
    return Jet(
        v,
        _times(da, a.gx) + _times(db, b.gx),
        _times(da, a.gy) + _times(db, b.gy),
        _times(da, a.hxx) + _times(db, b.hxx) + _times(da_x, a.gx) + _times(db_x, b.gx),
        _times(da, a.hxy) + _times(db, b.hxy) + _times(da_y, a.gx) + _times(db_y, b.gx),
        _times(da, a.hyy) + _times(db, b.hyy) + _times(da_y, a.gy) + _times(db_y, b.gy),
        _times(abs(da), a.f_noise) + _times(abs(db), b.f_noise) + EPSILON * abs(v),
        _spread(da, da_noise, a.gx, a.gx_noise) + _spread(db, db_noise, b.gx, b.gx_noise),
        _spread(da, da_noise, a.gy, a.gy_noise) + _spread(db, db_noise, b.gy, b.gy_noise),
    )


@compiled()
def _spread(a: float, a_noise: float, b: float, b_noise: float) -> float:
    """The rounding error of a times b."""
    return _times(abs(a), b_noise) + _times(abs(b), a_noise)


@compiled(borrows=True)
def evaluate(program: Program, x: float, y: float) -> Jet:
    """f is NaN outside the domain, and infinite where it overflows.

    A function of x alone reports hyy = hxx, so that code for two variables serves it unchanged.
    """
    ops, stack = program.ops, program.stack
    program.work[0] += len(ops)
    top = zero = Jet(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    height = 0
    for index in range(len(ops)):
        op = ops[index]
        if op <= Op.Y:
            for field in range(len(top)):
                stack[height, field] = top[field]
            height += 1
            is_x, is_y = 1.0 * (op == Op.X), 1.0 * (op == Op.Y)
            v = x if is_x else y if is_y else program.numbers[index]
            top = Jet(v, is_x, is_y, 0.0, 0.0, 0.0, (is_x + is_y) * EPSILON * abs(v), 0.0, 0.0)
            continue
        if op < Op.SUM:
            a, b = top, zero
            v, slope, bend = _unary(op, a.f)
            rule = (v, slope, 0.0, bend, 0.0, 0.0)
        else:
            height -= 1
            s = stack[height]
            a, b = Jet(s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8]), top
            rule = _binary(op, a.f, b.f)
        if math.isnan(rule[0]):
            nan = math.nan
            return Jet(
                math.inf if math.inf in (abs(a.f), abs(b.f)) else nan, nan, nan, nan, nan, nan, nan, nan, nan
            )
        top = _chain(a, b, rule)
    f, gx, gy, hxx, hxy, hyy, f_noise, gx_noise, gy_noise = top
    hyy = hxx if program.dims == 1 else hyy
    return Jet(f, gx, gy, hxx, hxy, hyy, f_noise, gx_noise + _FAINTEST, gy_noise + _FAINTEST)


@compiled()
def has_slope(jet: Jet) -> bool:
    return math.isfinite(jet.gx) and math.isfinite(jet.gy)


@compiled()
def slope_along(jet: Jet, ux: float, uy: float) -> float:
    """The slope in a direction; zero where it is lost in rounding."""
    slope = jet.gx * ux + jet.gy * uy
    return 0.0 if abs(slope) <= _times(jet.gx_noise, abs(ux)) + _times(jet.gy_noise, abs(uy)) else slope


@compiled()
def principal_axes(jet: Jet) -> tuple[tuple[float, float, float], tuple[float, float, float]]:
    """The Hessian's two eigenvalues, each with its unit vector. One lost in rounding is zero."""
    tangent = 0.0
    if jet.hxy != 0.0:
        ratio = (jet.hyy - jet.hxx) / (2 * jet.hxy)
        tangent = math.copysign(1.0, ratio) / (abs(ratio) + math.hypot(1.0, ratio))
    cos = 1 / math.hypot(1.0, tangent)
    shift = tangent * jet.hxy
    first, second, noise = jet.hxx - shift, jet.hyy + shift, 8 * EPSILON * abs(shift)
    return (
        (0.0 if abs(first) <= noise else first, cos, -tangent * cos),
        (0.0 if abs(second) <= noise else second, tangent * cos, cos),
    )
