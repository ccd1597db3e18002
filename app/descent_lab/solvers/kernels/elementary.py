"""exp and log as straight-line arithmetic, which vectorises where a call to libm does not."""

import math

import numpy as np

from descent_lab.solvers.kernels.compiled import compiled

# Responsibilities below exp of this are 0, which keeps slow subnormal numbers out of the sums.
NEGLIGIBLE = -200.0

_LN2_HIGH = float(np.float32(math.log(2)))
_LN2_LOW = -1.904654299957768e-09
# Adding this rounds to a whole number, and leaves it in the low bits.
_ROUNDER = 1.5 * 2.0**52
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13))
_ATANH_SERIES = tuple(2 / power for power in range(19, 0, -2))


@compiled("contract")
def exp(x: float) -> float:
    """For x <= 0."""
    bounded = max(x, NEGLIGIBLE)
    rounded = bounded * (1 / math.log(2)) + _ROUNDER
    twos = rounded - _ROUNDER
    rest = bounded - twos * _LN2_HIGH - twos * _LN2_LOW
    # Estrin's scheme: short chains that the processor can overlap.
    c, square = _EXP_SERIES, rest * rest
    fourth = square * square
    low = c[1] + c[2] * rest + (c[3] + c[4] * rest) * square
    middle = c[5] + c[6] * rest + (c[7] + c[8] * rest) * square
    high = c[9] + c[10] * rest + (c[11] + c[12] * rest) * square
    series = 1 + rest * (low + fourth * (middle + fourth * high))
    power = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return series * power if x > NEGLIGIBLE else 0.0


@compiled("contract")
def log(x: float) -> float:
    """For finite x >= 1."""
    bits = np.float64(x).view(np.int64)
    twos = (bits - _ROOT_HALF_BITS) >> 52
    near_one = np.int64(bits - (twos << 52)).view(np.float64)
    ratio = (near_one - 1) / (near_one + 1)
    series = 0.0
    for coefficient in _ATANH_SERIES:
        series = series * (ratio * ratio) + coefficient
    return float(series * ratio + np.int32(twos) * math.log(2))
