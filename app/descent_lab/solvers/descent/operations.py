"""The operations of a formula, each with its first and second derivatives."""

import math
from enum import IntEnum

import numpy as np

from descent_lab.solvers.kernels.compiled import compiled

# An operation's value, then its derivatives by a, b, aa, ab and bb.
Partials = tuple[float, float, float, float, float, float]


class Op(IntEnum):
    """Those that take no value come first, then those that take one, then those that take two."""

    NUMBER, X, Y = range(3)
    NEGATE, SQRT, CBRT, ABS, EXP, LN, LOG2, LOG10 = range(3, 11)
    SIN, COS, TAN, ASIN, ACOS, ATAN, SINH, COSH, TANH = range(11, 20)
    SUM, PRODUCT, DIVIDE, MIN, MAX, POWER = range(20, 26)
    # Powers with a constant exponent. Those of p/q with an odd q are odd or even functions, as p is.
    FIXED_POWER, ODD_POWER, EVEN_POWER = range(26, 29)


@compiled(private=True)
def times(a: float, b: float) -> float:
    """Zero wins over infinity: the infinite slope of sqrt(x) at 0 must not spoil the slope in y."""
    return 0.0 if a == 0.0 or b == 0.0 else a * b


@compiled(private=True)
def unary(op: int, a: float) -> tuple[float, float, float]:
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
        return math.atan(a), slope, times(-2 * a, slope * slope)
    if op == Op.SINH:
        return math.sinh(a), math.cosh(a), math.sinh(a)
    if op == Op.COSH:
        return math.cosh(a), math.sinh(a), math.cosh(a)
    v, slope = math.tanh(a), 1 / math.cosh(a) ** 2
    return v, slope, -2 * v * slope


@compiled(private=True)
def _power(a: float, b: float) -> float:
    # Small whole powers are by far the commonest, and multiplying is ten times as fast.
    return float(a ** int(b) if 0.0 <= b <= 8.0 and b == int(b) else a**b)


@compiled(private=True)
def binary(op: int, a: float, b: float) -> Partials:
    """For all but a sum, which needs no chain rule."""
    if op == Op.PRODUCT:
        return a * b, b, a, 0.0, 1.0, 0.0
    if op == Op.DIVIDE:
        v = a / b if b != 0.0 else math.nan
        return v, 1 / b, -v / b, 0.0, -1 / b / b, 2 * v / b / b
    if op in (Op.MIN, Op.MAX):
        share = 0.5 if a == b else 1.0 if (a < b) == (op == Op.MIN) else 0.0
        return a if share else b, share, 1 - share, 0.0, 0.0, 0.0
    mirrored = a < 0.0 and op > Op.FIXED_POWER
    a = -a if mirrored else a
    v = math.nan if a == 0.0 and b < 0.0 else _power(a, b)
    lower = _power(a, b - 1)
    by_a, by_aa = times(b, lower), times(b * (b - 1), _power(a, b - 2))
    if mirrored:
        sign = -1.0 if op == Op.ODD_POWER else 1.0
        return sign * v, -sign * by_a, 0.0, sign * by_aa, 0.0, 0.0
    if op != Op.POWER:
        return v, by_a, 0.0, by_aa, 0.0, 0.0
    log = math.log(a)
    return (
        v if a >= 0.0 else math.nan,
        by_a,
        times(v, log),
        by_aa,
        times(lower, 1 + b * log),
        times(v, log**2),
    )
