"""The starts that a search tries: fresh ones of several kinds, and changes to its best fit."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Labels
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.kmeans.seeding import plus_plus, random_rows
from descent_lab.solvers.kmeans.totals import Totals
from descent_lab.solvers.mixture import factors as stack
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.em import EM
from descent_lab.solvers.points import Points

_LLOYD_ITERATIONS = 20


def fresh_starts(em: EM, rng: Generator) -> Iterator[Components]:
    """Partitions of the points in their own, standardised and sphered units, and overlapping starts."""
    k, points = em.settings.k, em.points
    views = [Lloyd(view, k) for view in _views(em)]
    for turn in itertools.count():
        for lloyd in views:
            # k-means results soon repeat themselves; the cells of random points vary more.
            pick, iterations = (plus_plus, _LLOYD_ITERATIONS) if turn % 2 == 0 else (random_rows, 1)
            try:
                lloyd.settle(lloyd.points.rows(pick(lloyd.points, k, rng)), iterations)
            except BadInput:
                continue  # Points that differ only in their last digits may coincide in this view.
            yield _fitted(em, lloyd.totals.labels)
        yield em.family.around(points.rows(random_rows(points, k, rng)))


def _views(em: EM) -> Iterator[Points]:
    yield em.points
    if em.settings.shape == "spherical" or em.points.dims == 1:
        return
    rows = em.points.rows(np.arange(em.points.count))
    offsets, spread = rows - rows[0], em.family.around(rows[:1]).factors
    yield Points.unchecked(offsets / em.family.scales.T)
    if not stack.is_diagonal(spread):
        yield Points.unchecked(offsets @ stack.inverse(spread)[0].T)


def _fitted(em: EM, labels: Labels) -> Components:
    k = em.settings.k
    means = Totals.of(em.points, labels, k).means(np.tile(em.points.low, (k, 1)))
    return em.from_labels(means, labels)


def rearrangements(em: EM, fit: Components, rng: Generator) -> Iterator[Components]:
    """Take a component from where others cover for it, and use it to split another, or at a random point."""
    k = em.settings.k
    spare = _overlaps(fit)
    sizes = fit.weights * np.exp((fit.log_peaks.min() - fit.log_peaks) * 2 / em.points.dims)
    for turn in itertools.count():
        taken = int(np.argmax(np.log(spare + 1e-3 / k) + rng.gumbel(size=k)))
        need = np.where(np.arange(k) == taken, -np.inf, 2 * np.log(sizes + 1e-300))
        helped = int(np.argmax(need + rng.gumbel(size=k)))
        weights, means, factors = fit.weights.copy(), fit.means.copy(), fit.factors.copy()
        if turn % 3 == 2:
            weights[taken], factors[taken] = 0.5 / k, factors[helped] / 2
            means[taken] = em.points.rows(rng.integers(em.points.count, size=1))
        else:
            direction = rng.normal(size=(1, em.points.dims))
            step = stack.apply(factors[[helped]], direction / np.linalg.norm(direction))[0] * 0.8
            means[taken], means[helped] = means[helped] + step, means[helped] - step
            weights[[taken, helped]], factors[[taken, helped]] = weights[helped] / 2, factors[helped] * 0.8
        changed = Components.of(weights, means.clip(em.points.low, em.points.high), factors)
        yield em.revived(replace(changed, weights=weights / weights.sum()), np.zeros(k, np.bool_))


def _overlaps(fit: Components) -> Floats:
    """For each component, how much of its mean's density the others give, from 0 to 1."""
    metric, overlaps = fit.metric, np.empty(len(fit.weights))
    for index, mean in enumerate(fit.means):
        with np.errstate(over="ignore", invalid="ignore"):
            costs = np.square(stack.apply(metric.whiteners, mean - fit.means)).sum(axis=1) + metric.penalties
            gap = (np.delete(costs, index).min() - costs[index]) * metric.sharpness
        overlaps[index] = (1 + np.nan_to_num(gap).clip(0, 1e9)) ** -2
    return overlaps
