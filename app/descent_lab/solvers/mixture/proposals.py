"""The starts that a search tries: k-means partitions, random ones, and split-and-merge moves."""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Ints
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.kmeans.seeding import plus_plus, random_rows
from descent_lab.solvers.mixture import factors as stack
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.em import EM
from descent_lab.solvers.points import Points
from descent_lab.solvers.scaling import Scaling

_LLOYD_ITERATIONS = 20


def fresh_starts(em: EM, rng: Generator, count: int) -> Iterator[Components]:
    """Partitions of the points in their own, standardised and sphered units, and overlapping starts.

    Only `count` of them are wanted, so no more views than that are made.
    """
    k, points = em.settings.k, em.points
    views = [Lloyd(view, k) for view in itertools.islice(_views(em), count)]
    for turn in itertools.count():
        for lloyd in views:
            # k-means results soon repeat themselves; the cells of random points vary more.
            pick, iterations = (plus_plus, _LLOYD_ITERATIONS) if turn % 2 == 0 else (random_rows, 1)
            try:
                lloyd.settle(lloyd.points.rows(pick(lloyd.points, k, rng)), iterations)
            except BadInput:
                continue  # Points that differ only in their last digits may coincide in this view.
            yield em.from_labels(lloyd.totals.labels)
        yield em.family.around(points.rows(random_rows(points, k, rng)))


def _views(em: EM) -> Iterator[Points]:
    points, spread = em.points, em.family.spread
    yield points
    if em.settings.shape == "spherical" or points.dims == 1:
        return
    offsets, units = points.rows(np.arange(points.count)) - spread.whole.means, Scaling.identity(points.dims)
    yield Points(list((offsets / spread.scales).T), units, points.weights, checked=False)
    if em.settings.shape == "full":
        sphering = em.family.around(spread.whole.means).inverses[0]
        yield Points(list(sphering @ offsets.T), units, points.weights, checked=False)


def split_and_merge(em: EM, fit: Components, rng: Generator) -> Iterator[Components]:
    """Take a component that others overlap, and use it to split another, or at a random point."""
    k, spare = len(fit.weights), np.log(_overlaps(fit) + 1e-3 / len(fit.weights))
    need = _need(fit)
    for turn in itertools.count():
        taken = int(np.argmax(spare + rng.gumbel(size=k)))
        helped = int(np.argmax(np.where(np.arange(k) == taken, -np.inf, need) + rng.gumbel(size=k)))
        yield _split(em, fit, np.arange(k), taken, helped, turn % 3 == 2, rng)


def splits(em: EM, smaller: Components, rng: Generator) -> Iterator[Components]:
    """Starts from a fit with one component fewer."""
    added, need = len(smaller.weights), _need(smaller)
    for turn in itertools.count():
        helped = int(np.argmax(need + rng.gumbel(size=added)))
        yield _split(em, smaller, np.append(np.arange(added), helped), added, helped, turn % 3 == 2, rng)


def twins(smaller: Components) -> Components:
    """The very same density with one component more: the heaviest, in two halves."""
    heaviest = smaller.weights.argmax()
    kept = np.append(np.arange(len(smaller.weights)), heaviest)
    weights = smaller.weights[kept] / (1 + (kept == heaviest))
    return Components(weights, smaller.means[kept], smaller.factors[kept], smaller.residues[kept])


def merges(em: EM, larger: Components) -> Iterator[Components]:
    """Starts from a fit with one component more, leaving out those that would be missed least."""
    for taken in np.argsort(larger.weights * (1.1 - _overlaps(larger))):
        kept = np.delete(np.arange(len(larger.weights)), taken)
        yield _allowed(em, larger.weights[kept], larger.means[kept], larger.factors[kept])


def _split(
    em: EM, fit: Components, kept: Ints, spare: int, helped: int, at_random: bool, rng: Generator
) -> Components:
    """Of these components, the spare one takes half of another, or starts small at a random point."""
    weights, means, factors = fit.weights[kept], fit.means[kept], fit.factors[kept]
    if at_random:
        weights[spare], factors[spare] = 0.5 / len(kept), factors[helped] / 2
        means[spare] = em.points.rows(rng.integers(em.points.count, size=1))
    else:
        direction = rng.normal(size=(1, em.points.dims))
        step = stack.apply(factors[[helped]], direction / np.linalg.norm(direction))[0] * 0.8
        means[spare], means[helped] = means[helped] + step, means[helped] - step
        weights[[spare, helped]], factors[[spare, helped]] = weights[helped] / 2, factors[helped] * 0.8
    return _allowed(em, weights, means.clip(em.points.low, em.points.high), factors)


def _allowed(em: EM, weights: Floats, means: Floats, factors: Floats) -> Components:
    weights = np.maximum(weights, 1 / em.points.count)
    return em.family.nearest(Components.of(weights / weights.sum(), means, factors))


def _need(fit: Components) -> Floats:
    """The log odds of splitting each component, which grow with its weight and its variance."""
    return np.asarray(2 * np.log(fit.weights + 1e-300) - 4 * fit.log_peaks / fit.means.shape[1])


def _overlaps(fit: Components) -> Floats:
    """For each component, how much of its mean's density the others give, from 0 to 1."""
    metric, overlaps = fit.metric, np.empty(len(fit.weights))
    with np.errstate(over="ignore", invalid="ignore"):
        for index, mean in enumerate(fit.means):
            costs = np.square(stack.apply(metric.whiteners, mean - fit.means)).sum(axis=1) + metric.penalties
            own, costs[index] = costs[index], np.inf
            overlaps[index] = (costs.min() - own) * metric.sharpness
    return np.asarray((1 + np.nan_to_num(overlaps).clip(0, 1e9)) ** -2)
