"""EM's M-step (Dempster, Laird and Rubin, 1977), for the covariance forms of Celeux and Govaert (1995)."""

import math
from typing import NamedTuple

import numpy as np

from descent_lab.model import Floats
from descent_lab.solvers.kernels.compiled import compiled
from descent_lab.solvers.mixture.packed import Shape, views
from descent_lab.solvers.mixture.triangular import (
    add_outer_product,
    cholesky,
    clip_widths,
    dot,
    invert,
    multiply,
)

# These are standard deviations, in floors. Below the first, a width counts as sunk to the floor.
AT_FLOOR = 1.05
# No update comes near the ceiling; it keeps the squares of a given start in range.
_CEILING = 1e16


class Constraints(NamedTuple):
    spherical: bool
    tied: bool
    equal_weights: bool
    # σ of the fixed form, or else 0.
    deviation: float
    # For each column: the least standard deviation, and the range of its values.
    floors: Floats
    low: Floats
    high: Floats


@compiled()
def maximise(frame: Floats, counts: Floats, moments: Floats, rules: Constraints, mixture: Floats) -> None:
    """Give the mixture the weights, means and covariances of moments that were taken in this frame.

    A component with no points keeps its mean and covariance. `constrain` completes the step.
    """
    k, dims, width = shape = moments.shape[0], moments.shape[1], moments.shape[2] - 1
    seen, fit = views(frame, shape), views(mixture, shape)
    root, total = np.empty((dims, width)), 0.0
    root.fill(0.0)
    for c in range(k):
        total += counts[c]
    for c in range(k):
        fit.weights[c] = counts[c] / total
        if counts[c] == 0:
            continue
        for a in range(dims):
            last, shift = min(a, width - 1), 0.0
            for b in range(last + 1):
                shift += seen.units[c, a, b] * moments[c, a - last + b, width]
            shift += seen.origins[c, a, 1]
            mean = seen.origins[c, a, 0] + shift
            # A mean lies among the points; holding it there undoes any rounding from a far start.
            fit.origins[c, a, 0] = held = min(max(mean, rules.low[a]), rules.high[a])
            fit.origins[c, a, 1] = shift - (mean - seen.origins[c, a, 0]) if held == mean else 0.0
        cholesky(moments[c], root)
        multiply(seen.units[c], root, fit.factors[c])


@compiled(private=True)
def _pool(factors: Floats, weights: Floats) -> None:
    """The first factor becomes that of the weighted mean of the covariances."""
    k, dims, width = factors.shape
    upper, column = np.empty((width, dims)), np.empty(dims)
    upper.fill(0.0)
    for c in range(k):
        for b in range(width):
            for a in range(dims):
                column[a] = math.sqrt(weights[c]) * factors[c, a, b]
                if width == 1:
                    upper[0, a] = math.hypot(upper[0, a], column[a])
            if width > 1:
                add_outer_product(upper, column)
    for a in range(dims):
        for b in range(min(a + 1, width)):
            factors[0, a, b] = upper[b, a]


@compiled(private=True)
def _apply_floor(factor: Floats, floors: Floats) -> bool:
    """Clip the eigenvalues, which is the exact M-step above a floor. Says whether any may be at the floor."""
    dims, width = factor.shape
    scaled, inverse = np.empty((dims, width)), np.empty((dims, width))
    for a in range(dims):
        for b in range(width):
            scaled[a, b] = min(max(factor[a, b] / floors[a], -(_CEILING**2)), _CEILING**2)
    # The Frobenius norms of a matrix and its inverse bound its singular values, at a fraction of their cost.
    invert(scaled, inverse)
    widest = thinnest = 0.0
    for a in range(dims):
        widest += dot(scaled[a], scaled[a], width)
        thinnest += dot(inverse[a], inverse[a], width)
    if widest < _CEILING**2 and thinnest < AT_FLOOR**-2:
        return False
    if width > 1:
        clip_widths(scaled, _CEILING)
    for a in range(dims):
        for b in range(width):
            factor[a, b] = floors[a] * (scaled[a, b] if width > 1 else min(max(scaled[a, b], 1.0), _CEILING))
    return True


@compiled()
def constrain(mixture: Floats, shape: Shape, rules: Constraints) -> bool:
    """Make it the allowed mixture that best fits points with these weights, means and covariances.

    Says whether any covariance may be at the floor.
    """
    k, dims, width = shape
    fit, floored = views(mixture, shape), False
    factors = fit.factors
    if rules.tied:
        _pool(factors, fit.weights)
    for c in range(k):
        if rules.equal_weights:
            fit.weights[c] = 1 / k
        if rules.tied and c > 0:
            for a in range(dims):
                for b in range(width):
                    factors[c, a, b] = factors[0, a, b]
            continue
        if rules.spherical:
            variance = 0.0
            for a in range(dims):
                variance += factors[c, a, 0] ** 2 / dims
            factors[c].fill(rules.deviation or math.sqrt(variance))
        if not rules.deviation:
            floored |= _apply_floor(factors[c], rules.floors)
    return floored
