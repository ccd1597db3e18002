"""Rows that stand for a whole table, for the measures that count rows."""

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats, Ints
from descent_lab.solvers.points import Points

# Whole weights of a larger mean are amounts, such as revenue, and not counts of observations.
_LARGEST_MEAN_COUNT = 20


def representative(points: Points, most: int, rng: Generator) -> Ints:
    """At most that many rows, in order, each as often as its weight asks.

    There are no more of them than the table has observations, or chance would pass for evidence.
    """
    if points.weights is None:
        if points.count <= most:
            return np.arange(points.count)
        return np.sort(rng.choice(points.count, most, replace=False))
    observations, running = _observations(points.weights), points.weights.cumsum()
    size = min(observations, most)
    # Even steps through the running total, so that no row is drawn more often than it must be.
    places = np.arange(size) + (0.5 if observations <= most else rng.random(size))
    rows: Ints = np.searchsorted(running, places / size * running[-1])
    return rows


def _observations(weights: Floats) -> int:
    """Counts add up. Other weights are worth Kish's effective sample size."""
    if weights.mean() <= _LARGEST_MEAN_COUNT and (weights == weights.round()).all():
        return int(weights.sum())
    return round(1 / float(np.square(weights / weights.sum()).sum()))
