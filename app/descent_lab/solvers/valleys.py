"""Whether clusters are distinct: a test for a valley in the density between each two neighbours.

The rows in a tube around the line through two centroids are projected on that line. A tube is convex, so a
log-concave cloud has no valley along it, however it was cut (Prékopa's theorem). Counts in windows are
compared by the signed root of the binomial likelihood ratio.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats, Ints, Labels
from descent_lab.solvers.kernels.compiled import compiled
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
    sums = np.column_stack([np.bincount(labels, column, k) for column in rows.T])
    centroids = sums / sizes.clip(1)[:, None]
    norms = np.square(centroids).sum(axis=1)
    distances = -2 * centroids @ rows.T
    distances += np.square(rows).sum(axis=1)
    distances += norms[:, None]
    near = _runners_up(distances, labels, sizes) > _NEIGHBOURLY * sizes[:, None]
    pairs = np.argwhere(np.triu(near | near.T, 1))
    between = norms + norms[:, None] - 2 * centroids @ centroids.T
    edges, counts = np.zeros((2, len(pairs), 2, len(_PEAKS), len(_CUTS) + 2))
    for index, (a, b) in enumerate(pairs):
        if between[a, b] > 0:
            _count_windows(distances, between, labels, a, b, edges[index], counts[index])
    return Valleys(sizes, pairs, _deepest(edges, counts))


@compiled()
def _runners_up(distances: Floats, labels: Labels, sizes: Ints) -> Ints:
    """For each cluster, how many of its rows have each other cluster as their next nearest."""
    k, count = distances.shape
    least, second, votes = np.full(count, np.inf), np.zeros(count, np.int64), np.zeros((k, k), np.int64)
    for cluster in range(k):
        for row in range(count if sizes[cluster] else 0):
            closer = (distances[cluster, row] < least[row]) & (labels[row] != cluster)
            least[row] = distances[cluster, row] if closer else least[row]
            second[row] = cluster if closer else second[row]
    for row in range(count):
        votes[labels[row], second[row]] += least[row] < np.inf
    return votes


@compiled()
def _count_windows(
    distances: Floats, between: Floats, labels: Labels, a: int, b: int, edges: Floats, counts: Floats
) -> None:
    """Lay out the windows' edges on the line from a at 0 to b at 1, and count the rows before each.

    They are counted in the whole tube, and in the part of it that faces the border between a and b. In many
    columns, only that part is free of other clusters.
    """
    along, across, unit = np.empty(len(labels)), np.empty(len(labels)), 1 / between[a, b]
    for row in range(len(labels)):
        along[row] = (distances[a, row] - distances[b, row]) * unit / 2 + 0.5
        across[row] = max(distances[a, row] * unit - along[row] ** 2, 0)
    size_a, spread_a, radius_a = _extent(along, across, labels, a)
    size_b, spread_b, radius_b = _extent(along, across, labels, b)
    for peak in range(len(_PEAKS)):
        near, far = min(max(spread_a * _PEAKS[peak], 1e-3), 0.4), min(max(spread_b * _PEAKS[peak], 1e-3), 0.4)
        edges[:, peak, 0], edges[:, peak, -1] = -near, 1 + far
        for cut in range(len(_CUTS)):
            edges[:, peak, 1 + cut] = near + _CUTS[cut] * (1 - far - near)
    for row in range(len(labels)):
        if across[row] <= max(radius_a, radius_b) + 1e-9 and -1 < along[row] < 2:
            # A row is placed as if it had no part in its centroid. In many columns, that part digs a valley.
            part = (labels[row] == a) / max(size_a - 1, 1) - (labels[row] == b) / max(size_b - 1, 1)
            place = along[row] + _PULL * across[row] * part
            for region in range(1 + _faces_border(distances[:, row], between, a, b, 0.5 - along[row])):
                for peak in range(len(_PEAKS)):
                    for edge in range(edges.shape[2]):
                        counts[region, peak, edge] += place < edges[region, peak, edge]


@compiled(private=True)
def _faces_border(distances: Floats, between: Floats, a: int, b: int, slide: float) -> bool:
    """Whether a row that slides along the line to the middle is nearer there to a and b than to the rest."""
    for other in range(len(distances)):
        turn = between[b, other] - between[a, other] - between[a, b]
        if other != a and other != b and distances[other] + slide * turn < distances[a]:
            return False
    return True


@compiled(private=True)
def _extent(along: Floats, across: Floats, labels: Labels, cluster: int) -> tuple[int, float, float]:
    """A cluster's size, its deviation along the line, and the squared radius of a tube for most of it."""
    size, first, second, width, width_squares = 0, 0.0, 0.0, 0.0, 0.0
    for row in range(len(labels)):
        if labels[row] == cluster:
            size += 1
            first, second = first + along[row], second + along[row] ** 2
            width, width_squares = width + across[row], width_squares + across[row] ** 2
    spread = np.sqrt(max(second / size - (first / size) ** 2, 0))
    return size, spread, width / size + 1.5 * np.sqrt(max(width_squares / size - (width / size) ** 2, 0))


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
    deepest: Floats = scores.min(axis=-2).max(axis=(1, 2, 3), initial=-np.inf)
    return deepest


def warm_up() -> None:
    _valleys(np.arange(3.0)[:, None], np.array([0, 0, 1], np.int16), 2)
