"""Double-double arithmetic.

See Dekker, "A floating-point technique for extending the available precision" (1971).
These error-free transformations return their rounding error too, so a pair of floats holds about 32 digits.
"""

from typing import Any

from numba import float64
from numba.extending import intrinsic

from descent_lab.solvers.kernels.compiled import compiled


def _define_fma(context: Any, a: Any, b: Any, c: Any) -> Any:
    return float64(float64, float64, float64), lambda context, builder, signature, args: builder.fma(*args)


_fma = intrinsic(_define_fma)


@compiled()
def two_sum(a: float, b: float) -> tuple[float, float]:
    """Knuth's TwoSum: the rounded sum, and what the rounding lost."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@compiled()
def two_product(a: float, b: float) -> tuple[float, float]:
    """The rounded product, and what the rounding lost."""
    product = a * b
    return product, _fma(a, b, -product)
