"""Gradient descent on J: μ ← μ - h (2 n/m)(μ - mean), over all the points or a mini-batch.

See Bottou and Bengio, "Convergence properties of the k-means algorithms" (1995). With weights, n and m are
total weights.
"""

import numpy as np

from descent_lab.model import Floats, Ints
from descent_lab.notes import Note
from descent_lab.solvers.kernels.distances import squared_distances
from descent_lab.solvers.kmeans.schema import KMeansSettings
from descent_lab.solvers.kmeans.totals import Totals
from descent_lab.solvers.points import Points

# A run stops once the mean update would remove no more than this share of J.
_TOLERANCE = {"gradient": 1e-12, "stochastic": 1e-3}
# The stochastic step has halved after this many updates.
_HALVING = 5
_MOST_OVERSHOOTS = 12
_FAR = 1e6  # widths of the data
_ROUNDING = 1024  # units in the last place


def batch_size(settings: KMeansSettings, count: int) -> int:
    return min(count, settings.batch_size or min(-(-count // 3), 100 * settings.k))


def batch(settings: KMeansSettings, count: int, iteration: int, weights: Floats | None = None) -> Ints:
    """The mini-batch of the update that follows this many updates. A heavy row may be in it many times."""
    rng = np.random.default_rng([settings.seed, iteration])
    chances = None if weights is None else weights / weights.sum()
    return rng.choice(count, batch_size(settings, count), replace=weights is not None, p=chances)


def step_size(settings: KMeansSettings, totals: Totals, iteration: int) -> float:
    """By default the longest step that takes no centroid past its mean."""
    largest_share = totals.masses.max() / totals.points.total_weight
    if settings.update_rule == "gradient":
        return settings.step_size or float(0.5 / largest_share)
    labels = totals.labels[batch(settings, totals.points.count, iteration, totals.points.weights)]
    largest_share = max(largest_share, np.bincount(labels).max() / len(labels))
    return (settings.step_size or float(0.5 / largest_share)) / (1 + iteration / _HALVING)


def stepped(settings: KMeansSettings, totals: Totals, centroids: Floats, iteration: int) -> Floats:
    step = step_size(settings, totals, iteration)
    if settings.update_rule == "stochastic":
        rows = np.sort(batch(settings, totals.points.count, iteration, totals.points.weights))
        totals = Totals.of(totals.points.take(rows, np.ones(len(rows))), totals.labels[rows], settings.k)
    curvatures = 2 * totals.masses[:, None] / totals.points.total_weight
    return centroids - step * curvatures * (centroids - totals.means(centroids))


def has_settled(settings: KMeansSettings, totals: Totals, before: Floats, centroids: Floats) -> bool:
    """Whether the centroids are as good as at their clusters' means, in any units."""
    means = totals.means(centroids)
    offsets = np.abs(centroids - means)
    if (centroids == before).all() and (offsets <= _ROUNDING * np.spacing(np.abs(means))).all():
        return True
    # Clusters with no spread of their own are measured against the gaps between them.
    scale = totals.inertia(means) or min(
        (squared_distances(means[j], means[:j]).min() for j in range(1, len(means))), default=0.0
    )
    return bool(totals.masses @ (offsets**2).sum(axis=1) <= _TOLERANCE[settings.update_rule] * scale)


def stable_limit(masses: Floats) -> float:
    """2 over J's largest curvature: a longer step leaves a centroid farther from its mean than before."""
    return float(masses.sum() / masses.max())


def has_diverged(points: Points, centroids: Floats, overshoots: int) -> bool:
    """For a step that did not lower J."""
    outside = np.maximum(points.low - centroids, centroids - points.high).max()
    return overshoots >= _MOST_OVERSHOOTS or bool(outside > _FAR * (points.high - points.low).max() > 0)


def diverged_note(step: float, masses: Floats) -> Note:
    limit = stable_limit(masses)
    return Note(
        "diverged",
        f"Steps of size {step:.3g} throw centroids past their means, so J grows. With these clusters the "
        f"step size must be under {limit:.3g}; try 0.5, which never overshoots, or leave it unset.",
    )
