"""Rows that stand for a whole table, for the measures that count rows."""

import numpy as np
from numpy.random import Generator

from descent_lab.model import Ints
from descent_lab.solvers.points import Points


def representative(points: Points, most: int, rng: Generator) -> Ints:
    """At most that many rows, in order, each as often as its weight asks.

    Whole weights are counts of rows. Others are worth Kish's effective sample size.
    """
    weights = points.weights
    if weights is None:
        everything = points.count <= most
        return (
            np.arange(points.count) if everything else np.sort(rng.choice(points.count, most, replace=False))
        )
    shares = weights / points.total_weight
    worth = points.total_weight if (weights == weights.round()).all() else 1 / np.square(shares).sum()
    size = round(min(worth, most))
    # Even steps through the running total, so that no row is drawn more often than it must be.
    places = np.arange(size) + (0.5 if worth <= most else rng.random(size))
    running = shares.cumsum()
    rows: Ints = np.searchsorted(running, places / size * running[-1])
    return rows
