"""Stability under the bootstrap (Hennig 2007, "Cluster-wise assessment of cluster stability")."""

import numpy as np
from numpy.random import Generator

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Labels, Progress, part_of
from descent_lab.solvers.clustering import AnyClusterSolver
from descent_lab.solvers.driver import iterate
from descent_lab.solvers.fit import best_fit, fit_from
from descent_lab.solvers.sampling import representative

RESAMPLES = 20
STABLE = 0.75
_WORDS = ((0.85, "highly stable"), (STABLE, "stable"), (0.6, "doubtful"), (0, "unstable"))

_MOST_ROWS, _MOST_CELLS = 10_000, 2_000_000
# A few plain starts find the best fit up to this k. Past it they would blame the data for their own misses.
_STARTS, _FEW_CLUSTERS = 3, 8
# Each start takes the first so many iterations, and only the best takes the rest.
_FIRST_ITERATIONS, _LATER_ITERATIONS = 3, 20


def stability(
    solver: AnyClusterSolver, labels: Labels, progress: Progress, resamples: int = RESAMPLES
) -> Floats:
    """Each cluster's mean Jaccard agreement with the most similar cluster of a fresh fit to a resample.

    NaN for a cluster that no resample has.
    """
    points, k, rng = solver.points, solver.settings.k, np.random.default_rng(solver.settings.seed)
    population = representative(points, max(min(_MOST_ROWS, _MOST_CELLS // points.dims), 20 * k), rng)
    total, seen = np.zeros((2, k))
    for done in range(resamples):
        share = part_of(progress, done / resamples, (done + 1) / resamples, "Checking stability")
        rows, draws = np.unique(rng.choice(population, len(population)), return_counts=True)
        resample = type(solver)(solver.settings, points.take(rows, draws.astype(np.float64)))
        if (fresh := _refit(resample, rng, share)) is not None:
            shared = np.bincount(labels[rows].astype(np.intp) * k + fresh, minlength=k * k).reshape(k, k)
            sizes = shared.sum(axis=1)
            total += (shared / np.maximum(sizes[:, None] + shared.sum(axis=0) - shared, 1)).max(axis=1)
            seen += sizes > 0
    return np.where(seen > 0, total / np.maximum(seen, 1), np.nan)


def stability_word(agreement: float) -> str:
    return next((word for least, word in _WORDS if agreement >= least), "unknown")


def _refit(solver: AnyClusterSolver, rng: Generator, progress: Progress) -> Labels | None:
    """None for a resample with too few different rows."""
    k, seeds = solver.settings.k, rng.integers(2**32, size=_STARTS).tolist()
    if solver.points.distinct(k) < k:
        return None
    try:
        if k > _FEW_CLUSTERS:
            solver = solver.with_settings(seed=seeds[0])
            fits = [best_fit(solver, "default", progress)]
        else:
            starts = (solver.start_type.model_validate({"seed": seed}) for seed in seeds)
            fits = [fit_from(solver, start, progress, _FIRST_ITERATIONS) for start in starts]
        best = min(fits, key=lambda fit: (not fit.comparable, fit.J)).end
        *_, end = best, *iterate(solver, best, _LATER_ITERATIONS)
    except BadInput:
        return None
    return solver.labels(end)
