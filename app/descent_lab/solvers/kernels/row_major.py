"""Kernels for rows that lie one after another, as wide float32 points and the rows of `predict` do."""

import numpy as np

from descent_lab.model import Floats
from descent_lab.solvers.kernels.compiled import compiled
from descent_lab.solvers.kernels.simd import LANES, Lanes, Singles, if_less, load, multiply_add, splat, total
from descent_lab.solvers.points import aligned

_LANE_NUMBERS = np.arange(LANES, dtype=np.float32)


@compiled(inline=True, borrows=True)
def _add_square(x: Lanes, centroids: Singles, place: int, sums: Lanes) -> Lanes:
    offset = multiply_add(load(centroids, place), splat(-1), x)
    return multiply_add(offset, offset, sums)


@compiled(inline=True, borrows=True)
def four_distances(
    rows: Singles, row: int, centroids: Singles, p: int, q: int, r: int, s: int
) -> tuple[float, float, float, float]:
    """Squared, in float32, from a row of at least LANES columns to four of `padded` centroids."""
    dims, width = rows.shape[1], centroids.shape[1]
    a = b = c = d = splat(0)
    for first in range(0, width, LANES):
        x = load(rows, row * dims + min(first, dims - LANES))
        if first + LANES > dims:
            x = if_less(load(_LANE_NUMBERS, 0), splat(width - dims), splat(0), x)
        a = _add_square(x, centroids, p * width + first, a)
        b = _add_square(x, centroids, q * width + first, b)
        c = _add_square(x, centroids, r * width + first, c)
        d = _add_square(x, centroids, s * width + first, d)
    return total(a), total(b), total(c), total(d)


def padded(centroids: Singles | Floats) -> Singles:
    """For `four_distances`, whose last vector ends where a row does; zeros stand for what it reads again."""
    k, dims = centroids.shape
    whole, gap = dims - dims % LANES, -dims % LANES
    out = aligned((k, dims + gap), np.float32)
    out[:, :whole], out[:, whole : whole + gap], out[:, whole + gap :] = (
        centroids[:, :whole],
        0,
        centroids[:, whole:],
    )
    return out


@compiled(borrows=True)
def exact_distance(row: Singles | Floats, centroid: Floats) -> float:
    """Squared, with the bits of `distances.tile_distances`."""
    square = 0.0
    for column in range(len(centroid)):
        square += (row[column] - centroid[column]) ** 2
    return square
