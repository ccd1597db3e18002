"""Compiled linear algebra on one covariance factor: Cholesky, Givens rotations and one-sided Jacobi.

See Golub and Van Loan, Matrix Computations. A call to LAPACK costs more than a whole small EM iteration.

A factor is d-by-d and lower triangular, or d-by-1 for a diagonal one. Either way, with
`last = min(a, width - 1)`, row a ends on the diagonal at `[a, last]`, and `[a, b]` is in column
`a - last + b`.
"""

import math

import numpy as np

from descent_lab.model import Floats
from descent_lab.solvers.kernels.compiled import compiled

# A pivot below this share of its variance is rounding.
_NO_PIVOT = 1e-15
_ORTHOGONAL = 1e-15
_MOST_JACOBI_SWEEPS = 30


@compiled("contract", "reassoc", "nsz", borrows=True, private=True)
def dot(left: Floats, right: Floats, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += left[i] * right[i]
    return total


@compiled("contract", borrows=True, private=True)
def _add_multiple(row: Floats, multiple: float, other: Floats, length: int) -> None:
    for i in range(length):
        row[i] += multiple * other[i]


@compiled("contract", borrows=True, private=True)
def _rotate(first: Floats, second: Floats, cos: float, sin: float) -> None:
    for i in range(len(first)):
        first[i], second[i] = cos * first[i] + sin * second[i], cos * second[i] - sin * first[i]


@compiled(borrows=True, private=True)
def cholesky(covariance: Floats, factor: Floats) -> None:
    """Where the covariance is singular, the factor gets a column of zeros."""
    dims, width = factor.shape
    for a in range(dims):
        last = min(a, width - 1)
        left = covariance[a, last]
        for b in range(last):
            entry = (covariance[a, b] - dot(factor[a], factor[b], b)) / factor[b, b] if factor[b, b] else 0.0
            # Rounding over a tiny pivot must not use up more variance than the column has.
            if entry * entry > left:
                entry = math.copysign(math.sqrt(max(left, 0.0)), entry)
            factor[a, b] = entry
            left -= entry * entry
        factor[a, last] = math.sqrt(left) if left > _NO_PIVOT * abs(covariance[a, last]) else 0.0


@compiled(borrows=True, private=True)
def multiply(left: Floats, right: Floats, product: Floats) -> None:
    dims, width = left.shape
    product.fill(0.0)
    for a in range(dims):
        last = min(a, width - 1)
        for b in range(last + 1):
            _add_multiple(product[a], left[a, b], right[a - last + b], b + 1)


@compiled(borrows=True, private=True)
def invert(factor: Floats, inverse: Floats) -> None:
    dims, width = factor.shape
    inverse.fill(0.0)
    for a in range(dims):
        last = min(a, width - 1)
        inverse[a, last] = reciprocal = 1 / factor[a, last]
        for b in range(last):
            _add_multiple(inverse[a], -factor[a, b] * reciprocal, inverse[b], b + 1)


@compiled(borrows=True, private=True)
def add_outer_product(upper: Floats, vector: Floats) -> None:
    """Add v vᵀ to the covariance Uᵀ U, by Givens rotations that use the vector up."""
    for a in range(len(vector)):
        if vector[a] != 0:
            length = math.hypot(upper[a, a], vector[a])
            _rotate(upper[a, a:], vector[a:], upper[a, a] / length, vector[a] / length)


@compiled(borrows=True, private=True)
def _orthogonalise(rows: Floats) -> None:
    """Rotate pairs of rows until each is a principal axis of Rᵀ R times its standard deviation."""
    dims = len(rows)
    for _ in range(_MOST_JACOBI_SWEEPS):
        rotated = False
        for a in range(dims):
            for b in range(a):
                first, second = rows[b], rows[a]
                one, other = dot(first, first, dims), dot(second, second, dims)
                if min(one, other) < _ORTHOGONAL:
                    continue
                both = dot(first, second, dims)
                if both * both > _ORTHOGONAL**2 * dims * one * other:
                    angle = math.atan2(2 * both, one - other) / 2
                    _rotate(first, second, math.cos(angle), math.sin(angle))
                    rotated = True
        if not rotated:
            return


@compiled(private=True)
def clip_widths(factor: Floats, ceiling: float) -> None:
    """Bring the standard deviation along each principal axis of a d-by-d factor to from 1 to the ceiling."""
    dims = len(factor)
    axes, upper = np.empty((dims, dims)), np.empty((dims, dims))
    for a in range(dims):
        for b in range(dims):
            axes[a, b], upper[a, b] = factor[b, a], a == b
    _orthogonalise(axes)
    inside = True
    # The result is the identity, plus what each wider axis has beyond it.
    for a in range(dims):
        variance = dot(axes[a], axes[a], dims)
        inside &= 1 <= variance <= ceiling**2
        if variance > 1:
            shrink = math.sqrt((min(variance, ceiling**2) - 1) / variance)
            for b in range(dims):
                axes[a, b] *= shrink
            add_outer_product(upper, axes[a])
    if not inside:
        for a in range(dims):
            for b in range(a + 1):
                factor[a, b] = upper[b, a]
