"""A mixture packed into one vector, which is how kernels take it, copy it and extrapolate it."""

import math
from typing import NamedTuple

import numpy as np

from descent_lab.model import Floats
from descent_lab.solvers.kernels.compiled import compiled
from descent_lab.solvers.mixture.triangular import invert

# k, d, and the width of a covariance factor: d, or 1 if it is diagonal.
Shape = tuple[int, int, int]


class Unpacked(NamedTuple):
    """Views of a packed mixture. The first three are its parameters, and `derive` fills in the rest, so that

    -log(weight · density) = base + sharpness · (penalty + ‖whitener (x - mean)‖²).
    """

    weights: Floats
    # k-by-d-by-2: each coordinate of a mean, and what rounding took from it.
    origins: Floats
    factors: Floats
    whiteners: Floats
    # The whiteners' inverses.
    units: Floats
    penalties: Floats
    base: float
    sharpness: float


def unpack(mixture: Floats, shape: Shape) -> Unpacked:
    k, dims, width = shape
    size, factors = k * dims * width, k + 2 * k * dims
    return Unpacked(
        mixture[:k],
        mixture[k:factors].reshape((k, dims, 2)),
        mixture[factors : factors + size].reshape(shape),
        mixture[factors + size : factors + 2 * size].reshape(shape),
        mixture[factors + 2 * size : factors + 3 * size].reshape(shape),
        mixture[-k - 2 : -2],
        mixture[-2],
        mixture[-1],
    )


views = compiled(private=True)(unpack)


def pack(weights: Floats, means: Floats, residues: Floats, factors: Floats) -> Floats:
    """Only the parameters are filled in."""
    mixture = np.empty(2 * weights.size + 2 * means.size + 3 * factors.size + 2)
    parts = unpack(mixture, factors.shape)
    parts.weights[:], parts.factors[:] = weights, factors
    parts.origins[:, :, 0], parts.origins[:, :, 1] = means, residues
    return mixture


@compiled()
def derive(mixture: Floats, shape: Shape) -> None:
    k, dims, width = shape
    weights, _, factors, whiteners, units, penalties, _, _ = views(mixture, shape)
    # Equal spheres compare plain squared distances, which no σ can round away.
    equal_spheres, top = width == 1, -math.inf
    for c in range(k):
        height = math.log(weights[c]) - dims * math.log(math.tau) / 2
        for a in range(dims):
            height -= math.log(factors[c, a, min(a, width - 1)])
            equal_spheres &= factors[c, a, 0] == factors[0, 0, 0]
        penalties[c], top = height, max(top, height)
    sharpness = 0.5 / factors[0, 0, 0] ** 2 if equal_spheres else 0.5
    for c in range(k):
        penalties[c] = (top - penalties[c]) / sharpness
        for a in range(dims):
            for b in range(width):
                units[c, a, b] = 1.0 if equal_spheres else factors[c, a, b]
        invert(units[c], whiteners[c])
    mixture[-2], mixture[-1] = -top, sharpness
