"""Whether clusters are distinct: a test for a valley in the density between each two neighbours.

The rows in a tube around the line through two centroids are projected on that line. A tube is convex, so a
log-concave cloud has no valley along it, however it was cut (Prékopa's theorem). Counts in windows are
compared by the signed root of the binomial likelihood ratio.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats, Ints, Labels
from descent_lab.solvers.points import Points
from descent_lab.solvers.sampling import representative

_MOST_ROWS, _MOST_CELLS = 10_000, 4_000_000
# Two clusters are neighbours if one is the runner-up for this share of the other's rows.
_NEIGHBOURLY = 0.05
# The half-widths of the window at a centroid, in its cluster's standard deviations along the line.
_PEAKS = np.array([0.6, 1.2])
# The stretch between the two peak windows is cut at these places, and any two cuts bound a valley window.
_CUTS = np.linspace(0, 1, 9)
_FROM, _TO = np.triu_indices(len(_CUTS), 2)
# A valley must be this much thinner than its peaks, so that ripples do not count in a large sample.
_THINNER = 0.9
# A row pulls its own centroid, which then wins more rows on that side; together, so many times its own pull.
_PULL = 1.5


@dataclass(frozen=True, slots=True)
class Valleys:
    sizes: Ints
    # Neighbouring clusters, and the z-score of the valley between each pair.
    pairs: Ints
    scores: Floats

    @property
    def strays(self) -> Ints:
        """The clusters that are only a few outliers."""
        even = self.sizes.sum() / len(self.sizes)
        return np.flatnonzero(self.sizes < np.clip(even / 20, np.clip(even / 3, 2, 6), 30))

    def groups(self, score: float) -> int:
        """The groups left when neighbours with no valley of this score are joined, not counting strays."""
        group = np.arange(len(self.sizes))
        for a, b in self.pairs[self.scores < score]:
            group[group == group[b]] = group[a]
        return len(np.unique(np.delete(group, self.strays)))


class Terrain:
    """A sample of the points, in which to look for the valleys of any labelling."""

    def __init__(self, points: Points, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._chosen = representative(points, min(_MOST_ROWS, _MOST_CELLS // points.dims), rng)
        # On this scale no square overflows or vanishes.
        rows = (points.rows(self._chosen) - points.low) / ((points.high - points.low).max() or 1)
        self._rows = _unrounded(rows - np.median(rows, axis=0), rng)

    def valleys(self, labels: Labels, k: int) -> Valleys:
        return _valleys(self._rows, labels[self._chosen], k)


def _unrounded(rows: Floats, rng: Generator) -> Floats:
    """Spread tied values out in place, or the gaps between whole numbers would pass for valleys."""
    for column in rows.T:
        values, which, ties = np.unique(column, return_inverse=True, return_counts=True)
        if 1 < len(values) < len(column):
            gaps = np.diff(values)
            below, above = np.append(gaps[0], gaps), np.append(gaps, gaps[-1])
            below, above = np.minimum([below, above], 2 * np.minimum(below, above)) * (ties > 1) / 2
            column += rng.uniform(-below[which], above[which])
    return rows


def _valleys(rows: Floats, labels: Labels, k: int) -> Valleys:
    sizes = np.bincount(labels, minlength=k)
    members = [np.flatnonzero(labels == cluster) for cluster in range(k)]
    centroids = np.array([rows[own].sum(axis=0) / max(len(own), 1) for own in members])
    distances = (
        np.square(rows).sum(axis=1) - 2 * centroids @ rows.T + np.square(centroids).sum(axis=1)[:, None]
    )
    pairs = _neighbours(distances, labels, sizes)
    lengths = np.linalg.norm(centroids[pairs[:, 0]] - centroids[pairs[:, 1]], axis=1)
    edges, counts = np.zeros((2, len(pairs), len(_PEAKS), len(_CUTS) + 2))
    for index, (a, b) in enumerate(pairs):
        if lengths[index]:
            along, spreads = _along(distances[a], distances[b], lengths[index] ** 2, members[a], members[b])
            near, far = np.clip(spreads[:, None] * _PEAKS, 1e-3, 0.4)[:, :, None]
            edges[index] = np.hstack([-near, near + _CUTS * (1 - far - near), 1 + far])
            counts[index] = np.searchsorted(along, edges[index])
    return Valleys(sizes, pairs, _deepest(edges, counts))


def _neighbours(distances: Floats, labels: Labels, sizes: Ints) -> Ints:
    k = len(sizes)
    others = np.where((np.arange(k)[:, None] == labels) | (sizes == 0)[:, None], np.inf, distances)
    votes = np.bincount(labels.astype(np.intp) * k + others.argmin(axis=0), minlength=k * k).reshape(k, k)
    near = votes > _NEIGHBOURLY * sizes[:, None]
    return np.argwhere(np.triu(near | near.T, 1))


def _along(
    to_a: Floats, to_b: Floats, squared_length: float, in_a: Ints, in_b: Ints
) -> tuple[Floats, Floats]:
    """The sorted places of the tube's rows, with a at 0 and b at 1; and the two clusters' spreads."""
    along = (to_a - to_b) / (2 * squared_length) + 0.5
    across = np.maximum(to_a / squared_length - along**2, 0)
    spreads = np.array([along[in_a].std(), along[in_b].std()])
    # Each row is placed as if it had no part in its centroid. In many columns, that part alone digs a valley.
    along[in_a] += _PULL * across[in_a] / max(len(in_a) - 1, 1)
    along[in_b] -= _PULL * across[in_b] / max(len(in_b) - 1, 1)
    radius = max(across[own].mean() + 1.5 * across[own].std() for own in (in_a, in_b))
    return np.sort(along[across <= radius + 1e-9]), spreads


def _deepest(edges: Floats, counts: Floats) -> Floats:
    """For each pair, the best score of a valley window against the lower of its two peaks."""
    width, count = (each[..., 1 + _TO] - each[..., 1 + _FROM] for each in (edges, counts))
    peak_widths, peak_counts = (np.diff(each)[..., [0, -1], None] for each in (edges, counts))
    width, count = _THINNER * width[..., None, :], count[..., None, :]
    with np.errstate(divide="ignore", invalid="ignore"):
        expected = (count + peak_counts) * width / (width + peak_widths)
        ratio = np.nan_to_num(count * np.log(count / expected))
        ratio += np.nan_to_num(peak_counts * np.log(peak_counts / (count + peak_counts - expected)))
    scores = np.nan_to_num(np.sign(expected - count)) * np.sqrt(2 * np.abs(ratio))
    deepest: Floats = scores.min(axis=2).max(axis=(1, 2), initial=-np.inf)
    return deepest
