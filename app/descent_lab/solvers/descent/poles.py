"""Whether a step would jump over a pole, such as that of x + 1/x.

f may well be lower on the far side, so no line search notices. A pole needs a divisor to vanish: bisection
finds where each one comes closest to zero along the step, and the slope of f there decides.
"""

import math

from descent_lab.solvers.descent.jets import Jet, slope_along
from descent_lab.solvers.descent.objective import Objective, evaluate
from descent_lab.solvers.descent.postfix import run_postfix
from descent_lab.solvers.kernels.compiled import compiled

# A step is searched in this many pieces, since a divisor may vanish more than once along it.
_PIECES = 4
_BISECTIONS = 50
# Next to a pole, f is at least this many times as steep as at the start. Next to the 0 of sin(x)/x it is not.
_STEEPER = 1e3

Segment = tuple[float, float, float, float]


@compiled(borrows=True, private=True)
def _divisor(objective: Objective, index: int, segment: Segment, t: float) -> tuple[float, float]:
    """A divisor's value and slope, a share t along the segment."""
    code, (x, y, dx, dy) = objective.code, segment
    first, last = code.ends[index - 1], code.ends[index]
    objective.work[0] += last - first
    jet = run_postfix(code.ops[first:last], code.numbers[first:last], code.stack, x + t * dx, y + t * dy)
    return jet.f, jet.gx * dx + jet.gy * dy


@compiled(borrows=True, private=True)
def _near_zero(objective: Objective, index: int, segment: Segment, low: float, high: float) -> float:
    """The t just before the divisor changes sign or turns back from zero; NaN if it does neither."""
    (value, slope), (end_value, end_slope) = (
        _divisor(objective, index, segment, low),
        _divisor(objective, index, segment, high),
    )
    sign = math.copysign(1.0, value)
    crosses = not sign * end_value > 0
    if not crosses and not sign * slope < 0 < sign * end_slope:
        return math.nan
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        value, slope = _divisor(objective, index, segment, middle)
        if sign * value > 0 and (crosses or sign * slope < 0):
            low = middle
        else:
            high = middle
    return low


@compiled(borrows=True, private=True)
def _blows_up(objective: Objective, here: Jet, segment: Segment, t: float) -> bool:
    """It looks from several distances: a weak pole shows only close by, where rounding may hide another."""
    x, y, dx, dy = segment
    steep = _STEEPER * math.hypot(here.gx, here.gy) * math.hypot(dx, dy)
    for halvings in range(8, _BISECTIONS, 6):
        before = t * (1 - 0.5**halvings)
        near = evaluate(objective, x + before * dx, y + before * dy)
        if math.isinf(near.f) or abs(slope_along(near, dx, dy)) > steep:
            return True
    return False


@compiled(inline=True, borrows=True, private=True)
def crosses_pole(objective: Objective, here: Jet, segment: Segment) -> bool:
    """`segment` is x, y, dx and dy, and `here` is f at its start."""
    for index in range(1, len(objective.code.ends)):
        for piece in range(_PIECES):
            t = _near_zero(objective, index, segment, piece / _PIECES, (piece + 1) / _PIECES)
            if not math.isnan(t) and _blows_up(objective, here, segment, t):
                return True
    return False
