"""Jets: a value with its gradient and Hessian, for second-order forward-mode automatic differentiation.

Griewank and Walther, Evaluating Derivatives (2008). A running error analysis bounds the rounding errors.
"""

import math
from typing import NamedTuple

from descent_lab.solvers.descent.operations import Partials, times
from descent_lab.solvers.kernels.compiled import compiled

EPSILON = 2.0**-52
# Below this a slope may have underflowed, so its sign means nothing.
UNDERFLOW = 1e-300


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


@compiled(private=True)
def chain(a: Jet, b: Jet, partials: Partials) -> Jet:
    """The chain rule to second order, for an operation on a and b."""
    v, da, db, daa, dab, dbb = partials
    da_x, da_y = times(daa, a.gx) + times(dab, b.gx), times(daa, a.gy) + times(dab, b.gy)
    db_x, db_y = times(dab, a.gx) + times(dbb, b.gx), times(dab, a.gy) + times(dbb, b.gy)
    da_noise = times(abs(daa), a.f_noise) + times(abs(dab), b.f_noise) + EPSILON * abs(da)
    db_noise = times(abs(dab), a.f_noise) + times(abs(dbb), b.f_noise) + EPSILON * abs(db)
    return Jet(
        v,
        times(da, a.gx) + times(db, b.gx),
        times(da, a.gy) + times(db, b.gy),
        times(da, a.hxx) + times(db, b.hxx) + times(da_x, a.gx) + times(db_x, b.gx),
        times(da, a.hxy) + times(db, b.hxy) + times(da_y, a.gx) + times(db_y, b.gx),
        times(da, a.hyy) + times(db, b.hyy) + times(da_y, a.gy) + times(db_y, b.gy),
        times(abs(da), a.f_noise) + times(abs(db), b.f_noise) + EPSILON * abs(v),
        _product_noise(da, da_noise, a.gx, a.gx_noise) + _product_noise(db, db_noise, b.gx, b.gx_noise),
        _product_noise(da, da_noise, a.gy, a.gy_noise) + _product_noise(db, db_noise, b.gy, b.gy_noise),
    )


@compiled(inline=True, borrows=True, private=True)
def chain_one(a: Jet, partials: Partials) -> Jet:
    """As `chain` where b is a constant, at less than half the cost."""
    v, da, _, daa, _, _ = partials
    da_x, da_y = times(daa, a.gx), times(daa, a.gy)
    da_noise = times(abs(daa), a.f_noise) + EPSILON * abs(da)
    return Jet(
        v,
        times(da, a.gx),
        times(da, a.gy),
        times(da, a.hxx) + times(da_x, a.gx),
        times(da, a.hxy) + times(da_y, a.gx),
        times(da, a.hyy) + times(da_y, a.gy),
        times(abs(da), a.f_noise) + EPSILON * abs(v),
        _product_noise(da, da_noise, a.gx, a.gx_noise),
        _product_noise(da, da_noise, a.gy, a.gy_noise),
    )


@compiled(inline=True, borrows=True, private=True)
def add(a: Jet, b: Jet) -> Jet:
    return Jet(
        a.f + b.f,
        a.gx + b.gx,
        a.gy + b.gy,
        a.hxx + b.hxx,
        a.hxy + b.hxy,
        a.hyy + b.hyy,
        a.f_noise + b.f_noise + EPSILON * abs(a.f + b.f),
        a.gx_noise + b.gx_noise + EPSILON * (abs(a.gx) + abs(b.gx)),
        a.gy_noise + b.gy_noise + EPSILON * (abs(a.gy) + abs(b.gy)),
    )


@compiled(private=True)
def _product_noise(a: float, a_noise: float, b: float, b_noise: float) -> float:
    """The rounding error of a times b."""
    return times(abs(a), b_noise) + times(abs(b), a_noise)


@compiled()
def has_slope(jet: Jet) -> bool:
    return math.isfinite(jet.gx) and math.isfinite(jet.gy)


@compiled(private=True)
def slope_along(jet: Jet, ux: float, uy: float) -> float:
    """The slope in a direction; zero where it is lost in rounding."""
    slope = jet.gx * ux + jet.gy * uy
    return 0.0 if abs(slope) <= times(jet.gx_noise, abs(ux)) + times(jet.gy_noise, abs(uy)) else slope


@compiled(private=True)
def curvature_along(jet: Jet, ux: float, uy: float) -> float:
    return times(jet.hxx, ux * ux) + 2 * times(jet.hxy, ux * uy) + times(jet.hyy, uy * uy)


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
