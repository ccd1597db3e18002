"""Naive references, and data with local optima."""

import numpy as np

from descent_lab.model import no_progress
from descent_lab.solvers.kmeans.schema import KMeansSettings
from descent_lab.solvers.kmeans.solver import KMeans
from descent_lab.solvers.points import Points

# Three tight pairs. From TRAP, one centroid is stuck between the last two.
PAIRS = [0, 1, 10, 11, 20, 21]
TRAP = [0, 1, 15]


def squared_distances(rows, centroids):
    return np.square(rows[:, None] - centroids).sum(axis=2)


def inertia(rows, centroids):
    return squared_distances(rows, centroids).min(axis=1).sum()


def labels_of(rows, centroids):
    return squared_distances(rows, centroids).argmin(axis=1)


def searched(rows, k, seed=0, thorough=False, progress=no_progress, weights=None):
    solver = KMeans(KMeansSettings(k=k, seed=seed), Points.of(rows, weights))
    return np.array(solver.search(thorough, progress).centroids)


def grid_of_blobs(side, each, spread=0.08, seed=0):
    """The rows, and the means of the blobs."""
    centres = np.indices((side, side)).reshape(2, -1).T
    rows = centres[:, None] + np.random.default_rng(seed).normal(0, spread, (side * side, each, 2))
    return rows.reshape(-1, 2), rows.mean(axis=1)


def best_on_a_line(values, k):
    """The lowest inertia there is, by dynamic programming over the sorted values."""
    values = np.sort(values)
    count = len(values)
    cost = np.full((count + 1, count + 1), np.inf)
    for first in range(count):
        offsets = values[first:] - values[first]
        cost[first, first + 1 :] = np.cumsum(offsets**2) - np.cumsum(offsets) ** 2 / np.arange(
            1, count - first + 1
        )
    best = cost[0]
    for _ in range(k - 1):
        best = (best[:, None] + cost).min(axis=0)
    return best[-1]
