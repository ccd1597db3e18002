"""One pass over the points: the E-step, and the sums that the M-step needs."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Ints, Labels
from descent_lab.solvers.kernels.compiled import TILE
from descent_lab.solvers.kernels.parallel import over_blocks, together
from descent_lab.solvers.mixture import factors as stack
from descent_lab.solvers.mixture import kernels
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.points import Points

_MOST_BLOCKS = 64
_MOST_SUMS = 2**21


@dataclass(frozen=True, slots=True)
class Moments:
    """Each component's weighted points, seen from `frame`: about its means, whitened by its metric.

    A thin direction has as many digits there as a wide one, and no offset of the data costs any.
    """

    frame: Components
    counts: Floats
    centres: Floats
    spreads: Floats

    def scatter(self, about: Components) -> Floats:
        """The second moments about these means, in the frame's units."""
        offsets = self.centres - stack.apply(self.frame.metric.whiteners, about.offsets_from(self.frame))
        return self.spreads + stack.outer(offsets, self.spreads)

    def stretch(self, components: Components) -> Floats:
        """From the frame's units to standard deviations of these components."""
        metric = components.metric
        return stack.times(metric.whiteners, self.frame.metric.units) * math.sqrt(2 * metric.sharpness)

    def squared_distances(self, components: Components) -> Floats:
        """The mean squared Mahalanobis distance from each component to its points."""
        stretch = self.stretch(components)
        return np.asarray((stack.times(stretch, self.scatter(components)) * stretch).sum(axis=(1, 2)))


@dataclass(frozen=True, slots=True)
class Expectation:
    components: Components
    labels: Labels
    sizes: Ints
    log_likelihood: float
    # J after this assign.
    objective: float
    entropies: Floats
    moments: Moments

    def shares(self, components: Components, moments: Moments) -> Floats:
        """Each component's part of J at other parameters, with the responsibilities frozen."""
        with np.errstate(over="ignore", invalid="ignore"):
            each = moments.squared_distances(components) / 2 - components.log_weights - components.log_peaks
            costs = np.where(moments.counts > 0, moments.counts * each, 0)
        return (costs - self.entropies) / len(self.labels)


def expect(
    points: Points,
    components: Components,
    hard: bool,
    *,
    labels: Labels | None = None,
    frame: Components | None = None,
    moments: bool = True,
    shares: Floats | None = None,
) -> Expectation:
    """`labels` overrule the components' own choice; `shares` gets the responsibilities, tile by tile."""
    metric, viewed = components.metric, frame or components
    k, dims, width = components.factors.shape
    tiles = len(points.tiles)
    blocks = min(-(-tiles // 4), _MOST_BLOCKS, max(2, _MOST_SUMS // components.factors.size))
    edges = np.arange(blocks + 1) * tiles // max(blocks, 1)
    totals, tallies = np.zeros((blocks, 2)), np.zeros((blocks, k, 2))
    sizes, sums = np.zeros((blocks, k), np.int64), np.zeros((blocks, k, dims, width + 1))
    sharing = kernels.GIVEN if labels is not None else kernels.HARD if hard else kernels.SOFT
    wanted = kernels.OTHER_FRAME if frame else kernels.OWN_FRAME if moments else kernels.NO_MOMENTS
    won = np.empty(points.count, np.int16) if labels is None else labels
    kept = np.empty((0, k, TILE)) if shares is None else shares
    sweep = partial(
        kernels.sweep,
        points.tiles,
        points.count,
        edges,
        np.zeros(1, np.int64),
        components.origins,
        metric.whiteners,
        metric.penalties,
        metric.sharpness,
        sharing,
        wanted,
        viewed.origins,
        viewed.metric.whiteners,
        won,
        kept,
        totals,
        tallies,
        sizes,
        sums,
    )
    together(sweep, points.count * work_per_point(k, dims, width), blocks)
    with np.errstate(over="ignore", invalid="ignore"):
        (costs, log_odds), tally, total = totals.sum(axis=0), tallies.sum(axis=0), sums.sum(axis=0)
        winners_cost = float(points.count * metric.base + metric.sharpness * costs)
    if not (math.isfinite(2 * winners_cost) and np.isfinite(total).all()):
        raise BadInput(
            "Some points lie so many standard deviations from every component that the log-likelihood "
            "overflows; use larger variances, or means nearer to the points."
        )
    log_likelihood = float(log_odds) - winners_cost
    return Expectation(
        components,
        won,
        sizes.sum(axis=0),
        log_likelihood,
        (winners_cost if hard else -log_likelihood) / max(points.count, 1),
        tally[:, kernels.ENTROPY],
        _moments(viewed, tally[:, kernels.COUNT], total),
    )


def responsibilities(
    points: Points, components: Components, hard: bool, labels: Labels | None = None
) -> tuple[Labels, Floats]:
    """The labels, and an m-by-k array; give it a batch of points, not all of them."""
    k = len(components.weights)
    shares = np.empty((len(points.tiles), k, TILE))
    labels = expect(points, components, hard, labels=labels, moments=False, shares=shares).labels
    return labels, np.ascontiguousarray(shares.mT).reshape(-1, k)[: points.count]


def blended(points: Points, components: Components, colours: Floats) -> NDArray[np.uint8]:
    """Each point's mix of the components' k-by-3 colours."""
    metric, origins, palette = components.metric, components.origins, np.array(colours, np.float64, order="C")
    painted = np.empty((len(points.tiles), TILE, 3), np.uint8)

    def run(first: int, stop: int) -> None:
        tiles, out = points.tiles[first:stop], painted[first:stop]
        kernels.paint(tiles, origins, metric.whiteners, metric.penalties, metric.sharpness, palette, out)

    over_blocks(run, len(points.tiles), points.count * work_per_point(*components.factors.shape))
    return painted.reshape(-1, 3)[: points.count]


def work_per_point(k: int, dims: int, width: int) -> int:
    """Roughly, the multiply-adds in a pass."""
    return k * (30 + dims * (width + 6))


def _moments(frame: Components, counts: Floats, sums: Floats) -> Moments:
    means = sums / np.where(counts > 0, counts, 1)[:, None, None]
    centres, squares = means[:, :, -1], means[:, :, :-1]
    if not stack.is_diagonal(squares):
        squares = squares + squares.mT * (1 - np.eye(squares.shape[1]))
    return Moments(frame, counts, centres, squares - stack.outer(centres, squares))
