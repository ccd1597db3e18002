"""Lloyd's algorithm as a textbook has it, and short ways to drive the real solver."""

import numpy as np

from descent_lab.solvers.driver import begin, iterate
from descent_lab.solvers.kmeans.schema import KMeansSettings
from descent_lab.solvers.kmeans.solver import KMeans
from descent_lab.solvers.kmeans.starts import KMeansStart
from descent_lab.solvers.points import Points


def table(rows):
    rows = np.asarray(rows, dtype=float)
    return rows.reshape(len(rows), -1)


def distances(rows, centroids):
    return sum((rows[:, None, j] - centroids[None, :, j]) ** 2 for j in range(rows.shape[1]))


def assign(rows, centroids):
    return distances(rows, centroids).argmin(axis=1)


def means(rows, labels, k):
    return np.array([rows[labels == cluster].mean(axis=0) for cluster in range(k)])


def objective(rows, labels, centroids):
    return ((rows - centroids[labels]) ** 2).sum(axis=1).mean()


def blobs(count, dims, k, seed=0):
    rng = np.random.default_rng(seed)
    return 2 * rng.normal(size=(k, dims))[rng.integers(k, size=count)] + rng.normal(size=(count, dims))


def solver_for(rows, k, **settings):
    return KMeans(KMeansSettings(k=k, **settings), Points.of(table(rows)))


def run(rows, centroids, iterations=1000, **settings):
    """The solver, and every state from the first assign on."""
    solver = solver_for(rows, len(centroids), **settings)
    start = begin(solver, KMeansStart(centroids=table(centroids).tolist()))
    return solver, list(iterate(solver, start, iterations))


def bits(state):
    params = state.params
    arrays = (params.centroids.tobytes(), params.assigned.tobytes(), params.sizes.tobytes())
    return (*arrays, params.inertia, params.changed, params.step_size, state.J, state.status, state.notes)
