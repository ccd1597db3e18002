"""Fewer, weighted rows that stand for all the points during a search.

This is a coreset by sensitivity sampling (Bachem, Lucic and Krause, "Practical coreset constructions for
machine learning", 2017). Unlike a uniform sample, it keeps the rare far rows that can dominate J.
"""

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats
from descent_lab.solvers.kernels.distances import nearest
from descent_lab.solvers.points import Points


class Sampler:
    """`seeds` are k distinct rows that serve all the points fairly well, as k-means++ picks them."""

    def __init__(self, points: Points, seeds: Floats) -> None:
        self._points = points
        labels, distances = nearest(points, seeds)
        masses = np.bincount(labels, points.weights, len(seeds))
        # Half by weight; a quarter evenly between the seeds' clusters; a quarter by squared distance.
        by_cluster = 0.5 / points.total_weight + 0.25 / len(seeds) / masses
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
