"""Smaller problems that stand for all the points during a search: fewer rows, or fewer columns.

`Sampler` makes a coreset by sensitivity sampling (Bachem, Lucic and Krause, "Practical coreset constructions
for machine learning", 2017). Unlike a uniform sample, it keeps the rare far rows that can dominate J.
`merged` is grid quantisation, and `principal_axes` is randomised PCA (Halko, Martinsson and Tropp, 2011).
"""

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats
from descent_lab.solvers.kernels.compiled import TILE
from descent_lab.solvers.kernels.distances import assigned_distances
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.points import Points

_CELL_BITS = 15  # for each column of a grid
_MOST_AXES, _SPARE_AXES, _AXES_ROWS = 50, 20, 2_000
# Shares of the variance along the k-th axis, or the 16th if k is larger: an axis under the first is left out,
# and one over the second must not be.
_FAINT, _STRONG, _REFERENCE_AXIS = 0.1, 0.4, 16
_BATCH_CELLS = 262_144


class Sampler:
    """`seeds` are k distinct rows that serve all the points fairly well, as k-means++ picks them."""

    def __init__(self, lloyd: Lloyd, seeds: Floats) -> None:
        self._points = points = lloyd.points
        lloyd.assign(seeds)
        labels = lloyd.totals.labels
        distances = assigned_distances(points, labels, seeds)
        # Half by weight; a quarter evenly between the seeds' clusters; a quarter by squared distance.
        by_cluster = 0.5 / points.total_weight + 0.25 / len(seeds) / lloyd.totals.masses
        distances *= 0.25 / (points.weighted(distances).sum() or 1)
        self._shares = points.weighted(by_cluster[labels] + distances)
        self._seeds = np.flatnonzero((distances == 0) & (self._shares > 0))
        self._seeds = self._seeds[np.unique(labels[self._seeds], return_index=True)[1]]

    def sample(self, size: int, rng: Generator) -> Points:
        """About `size` rows with the seeds among them, each weighted by 1 over its chance to be drawn."""
        chances = np.minimum(size * self._shares, 1)
        chances[self._seeds] = 1
        rows = np.flatnonzero(rng.random(len(chances)) < chances)
        weights = self._points.weights
        return self._points.take(rows, (1 if weights is None else weights[rows]) / chances[rows])


def merged(points: Points, width: float) -> Points | None:
    """The mean of each cell of a grid, with its rows' weight. None if the cells are too many to number."""
    if points.dims * _CELL_BITS > 63 or (points.high - points.low).max() >= width * 2**_CELL_BITS:
        return None
    columns, keys = [points.column(index) for index in range(points.dims)], np.zeros(points.count, np.int64)
    for column, low in zip(columns, points.low, strict=True):
        keys = keys << _CELL_BITS | ((column - low) / width).astype(np.int64)
    cells = np.unique(keys, return_inverse=True)[1]
    masses = np.bincount(cells, points.weights).astype(np.float64)
    sums = np.array(
        [
            np.bincount(cells, points.weighted(column - low))
            for column, low in zip(columns, points.low, strict=True)
        ]
    )
    filled = masses > 0
    return Points.unchecked((sums[:, filled] / masses[filled]).T + points.low, masses[filled])


def principal_axes(sampler: Sampler, k: int, rng: Generator) -> Floats | None:
    """The directions along which k clusters can part. None if there are too many."""
    sample = sampler.sample(_AXES_ROWS, rng)
    assert sample.weights is not None
    rows, shares = sample.rows(np.arange(sample.count)), sample.weights / sample.total_weight
    rows = (rows - shares @ rows) * np.sqrt(shares)[:, None]
    rows /= np.abs(rows).max()
    basis = rng.normal(size=(sample.dims, _MOST_AXES + _SPARE_AXES))
    for _ in range(2):
        basis = np.linalg.qr(rows.T @ (rows @ basis)).Q
    variances, turn = np.linalg.eigh((rows @ basis).T @ (rows @ basis))
    reference = variances[-min(k, _REFERENCE_AXIS)]
    if variances[_SPARE_AXES - 1] > _STRONG * reference or reference <= 0:
        return None
    return np.asarray(basis @ turn[:, max(_SPARE_AXES, np.searchsorted(variances, _FAINT * reference)) :]).T


def projected(points: Points, axes: Floats) -> Points:
    step = 1 + _BATCH_CELLS // (points.dims * TILE)
    columns = [axes @ points.columns_of_tiles(t, t + step) for t in range(0, points.tile_count, step)]
    return Points.unchecked(np.hstack(columns).T, points.weights)
