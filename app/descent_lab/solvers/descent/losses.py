"""The mean loss of a line over rows of data: least squares, and the cross-entropy of logistic regression."""

import math
from enum import IntEnum

from descent_lab.model import Floats
from descent_lab.solvers.descent.jets import EPSILON, UNDERFLOW, Jet
from descent_lab.solvers.kernels.compiled import compiled


class Loss(IntEnum):
    NONE, SQUARES, LOGISTIC = range(3)


@compiled(inline=True, borrows=True, private=True)
def _row_loss(loss: int, z: float, y: float) -> tuple[float, float, float]:
    """The loss of predicting z for y, and its first two derivatives by z."""
    if loss == Loss.SQUARES:
        return (z - y) ** 2 / 2, z - y, 1.0
    # ln(1 + e^wrong), in a form that neither overflows nor rounds a tiny loss to zero.
    sign = 1 - 2 * y
    wrong, small = sign * z, math.exp(-abs(z))
    share = 1 / (1 + small)
    chance_wrong = share if wrong > 0 else small * share
    return max(wrong, 0.0) + math.log1p(small), sign * chance_wrong, small * share * share


@compiled(borrows=True, private=True)
def mean_loss(loss: int, rows: Floats, intercept: float, slope: float) -> Jet:
    """Each row is x, y and a weight. For the logistic loss, y is 0 or 1."""
    f = ga = gb = haa = hab = hbb = f_noise = ga_noise = gb_noise = total = 0.0
    # The rounding errors of a long sum grow like a random walk.
    summing = math.sqrt(len(rows))
    for index in range(len(rows)):
        x, y, weight = rows[index, 0], rows[index, 1], rows[index, 2]
        value, first, second = _row_loss(loss, intercept + slope * x, y)
        value, first, second = weight * value, weight * first, weight * second
        f, ga, gb, total = f + value, ga + first, gb + first * x, total + weight
        haa, hab, hbb = haa + second, hab + second * x, hbb + second * x * x
        z_size = 2 * (abs(intercept) + abs(slope * x))
        noise = second * z_size + summing * abs(first)
        f_noise += abs(first) * z_size + summing * value
        ga_noise, gb_noise = ga_noise + noise, gb_noise + noise * abs(x)
    unit = EPSILON / total
    return Jet(
        math.inf if math.isnan(f) else f / total,
        ga / total,
        gb / total,
        haa / total,
        hab / total,
        hbb / total,
        unit * f_noise,
        unit * ga_noise + UNDERFLOW,
        unit * gb_noise + UNDERFLOW,
    )
