"""Stacks of covariances, each held as a factor L of L Lᵀ.

A stack is k-by-d-by-d and lower triangular, or k-by-d-by-1 for the diagonals of diagonal ones. A factor
keeps the digits of a direction 10¹² times thinner in variance than another; its square does not.
"""

import numpy as np

from descent_lab.model import Floats


def is_diagonal(stack: Floats) -> bool:
    return bool(stack.shape[2] == 1)


def diagonals(stack: Floats) -> Floats:
    return stack[:, :, 0] if is_diagonal(stack) else np.diagonal(stack, axis1=1, axis2=2)


def as_matrices(stack: Floats) -> Floats:
    return stack * np.eye(stack.shape[1]) if is_diagonal(stack) else stack


def times(left: Floats, right: Floats) -> Floats:
    return left * right if is_diagonal(left) else left @ right


def apply(stack: Floats, vectors: Floats) -> Floats:
    return times(stack, vectors[:, :, None])[:, :, 0]


def solve(factors: Floats, vectors: Floats) -> Floats:
    columns = vectors[:, :, None]
    return np.asarray(columns / factors if is_diagonal(factors) else np.linalg.solve(factors, columns))[
        :, :, 0
    ]


def outer(vectors: Floats, like: Floats) -> Floats:
    column = vectors[:, :, None]
    return column * (column if is_diagonal(like) else column.mT)


def squared(factors: Floats) -> Floats:
    return factors * factors if is_diagonal(factors) else factors @ factors.mT


def deviations(factors: Floats) -> Floats:
    """The standard deviation along each column."""
    lengths: Floats = np.sqrt(np.square(factors).sum(axis=2))
    return lengths


def widths(factors: Floats) -> Floats:
    """The standard deviation along each principal axis."""
    return np.asarray(factors[:, :, 0] if is_diagonal(factors) else np.linalg.svd(factors, compute_uv=False))


def triangular(roots: Floats) -> Floats:
    """The factor of R Rᵀ, for R with d rows and at least d columns."""
    lower = np.asarray(np.linalg.qr(roots.mT, mode="r")).mT
    signs = np.where(np.diagonal(lower, axis1=1, axis2=2) < 0, -1.0, 1.0)
    return np.ascontiguousarray(lower * signs[:, None, :])


def blended(left: Floats, right: Floats) -> Floats:
    """The factors of the means of two stacks of covariances. `right` may be a stack of one."""
    side_by_side = np.concatenate(np.broadcast_arrays(left, right), axis=2) / np.sqrt(2)
    return deviations(side_by_side)[:, :, None] if is_diagonal(left) else triangular(side_by_side)


def lines(vectors: Floats, like: Floats) -> Floats:
    """The factors of covariances that have width along these vectors alone."""
    return vectors[:, :, None] * np.eye(1, like.shape[2])
