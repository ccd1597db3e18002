"""Bounds on distances from 16-bit dot products, which most processors do twice as fast as float32 ones.

A vector, less a common origin, is kept as its length and as its direction in whole numbers. Rounding the
directions moves the cosine between two vectors by a known amount at most; docs/maths/kmeans.md has it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from descent_lab.model import Floats, Ints
from descent_lab.solvers.kernels.compiled import compiled
from descent_lab.solvers.kernels.parallel import over_blocks
from descent_lab.solvers.kernels.simd import (
    LANES,
    Lanes,
    Singles,
    add_pair_products,
    from_integers,
    greater,
    load,
    multiply_add,
    prefetch,
    root,
    splat,
    store,
)
from descent_lab.solvers.points import Points, aligned

# The length of a direction. Its entries fit in 16 bits, and the dot product of two in 32.
_LENGTH = 32_000.0
# Covers float32's rounding of a squared distance, as a share of the two squared lengths.
_ROUNDING = 2e-6
_SAMPLE = 101


class Quantized(NamedTuple):
    origin: Floats
    lengths: Singles
    # Each entry holds two columns' 16-bit numbers: [row, pair], or for centroids [panel, pair, lane].
    pairs: Singles


@compiled("reassoc", borrows=True)
def _quantize(rows: Singles, origin: Floats, lengths: Singles, directions: NDArray[np.int16]) -> None:
    for row in range(len(rows)):
        square = 0.0
        for column in range(len(origin)):
            square += (rows[row, column] - origin[column]) ** 2
        lengths[row] = np.sqrt(square)
        scale = _LENGTH / np.sqrt(square) if square else 0.0
        for column in range(len(origin)):
            directions[row, column] = np.int32(np.rint((rows[row, column] - origin[column]) * scale))


def _quantized(rows: Singles, origin: Floats, count: int) -> Quantized:
    """Any rows past the given ones are infinitely long."""
    lengths, directions = (
        np.full(count, np.inf, np.float32),
        np.zeros((count, len(origin) + len(origin) % 2), np.int16),
    )
    over_blocks(
        lambda first, stop: _quantize(rows[first:stop], origin, lengths[first:stop], directions[first:stop]),
        len(rows),
        rows.size,
    )
    return Quantized(origin, lengths, directions.view(np.float32))


def quantized_rows(points: Points) -> Quantized:
    # Errors grow with the distance from the origin, which outliers must therefore not drag away.
    sample = np.sort(points.rows(np.arange(_SAMPLE) * points.count // _SAMPLE), axis=0)
    return _quantized(points.cells, sample[_SAMPLE // 2].copy(), points.count)


def quantized_centroids(centroids: Singles, origin: Floats) -> Quantized:
    _, lengths, pairs = _quantized(centroids, origin, len(centroids) + -len(centroids) % LANES)
    panels = aligned((len(pairs) // LANES, pairs.shape[1], LANES), np.float32)
    panels[:] = pairs.reshape(-1, LANES, pairs.shape[1]).mT
    return Quantized(origin, lengths, panels)


@compiled(inline=True, borrows=True)
def _cosine_error(dims: int) -> float:
    return float(1.01 * np.sqrt(dims) / _LENGTH + _ROUNDING)


@compiled(inline=True, borrows=True)
def _least_distances(dots: Lanes, length: float, lengths: Lanes, error: float) -> Lanes:
    """The law of cosines, with the largest cosine that the rounding allows."""
    pull = multiply_add(from_integers(dots), splat(-2 * length / _LENGTH**2), splat(-2 * length * error))
    square = multiply_add(
        lengths, multiply_add(lengths, splat(1 - _ROUNDING), pull), splat((1 - _ROUNDING) * length * length)
    )
    return root(greater(square, splat(0)))


@compiled(borrows=True)
def lower_bounds(rows: Quantized, listed: Ints, centroids: Quantized, out: Singles) -> None:
    """Row i of `out` bounds the distances from row `listed[i]`, for i below 4. `listed[4:8]` come next."""
    pairs, error, width = rows.pairs, _cosine_error(len(rows.origin)), out.shape[1]
    p, q, r, s, count = pairs[listed[0]], pairs[listed[1]], pairs[listed[2]], pairs[listed[3]], pairs.shape[1]
    for first in range(0, width, LANES):
        a = b = c = d = splat(0)
        for pair in range(count):
            prefetch(pairs, listed[4 + (pair & 3)] * count + pair)
            others = load(centroids.pairs, first * count + pair * LANES)
            a = add_pair_products(others, splat(p[pair]), a)
            b = add_pair_products(others, splat(q[pair]), b)
            c = add_pair_products(others, splat(r[pair]), c)
            d = add_pair_products(others, splat(s[pair]), d)
        lengths = load(centroids.lengths, first)
        store(out, first, _least_distances(a, rows.lengths[listed[0]], lengths, error))
        store(out, width + first, _least_distances(b, rows.lengths[listed[1]], lengths, error))
        store(out, 2 * width + first, _least_distances(c, rows.lengths[listed[2]], lengths, error))
        store(out, 3 * width + first, _least_distances(d, rows.lengths[listed[3]], lengths, error))


@compiled(inline=True, borrows=True)
def upper_bound(lower: float, a: float, b: float, dims: int) -> float:
    """On the distance between vectors of lengths a and b, for which `lower_bounds` gave this."""
    return float(np.sqrt(lower * lower + 4 * _cosine_error(dims) * a * b + 3 * _ROUNDING * (a * a + b * b)))
