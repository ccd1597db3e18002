"""One pass over the points: the E-step, and the sums that the M-step needs."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Ints, Labels
from descent_lab.solvers.kernels.compiled import TILE
from descent_lab.solvers.kernels.parallel import over_blocks, together
from descent_lab.solvers.mixture import e_step
from descent_lab.solvers.mixture import factors as stack
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.densities import paint
from descent_lab.solvers.mixture.packed import Shape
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
    # Each component's covariance, with its mean as one more column.
    table: Floats

    @property
    def centres(self) -> Floats:
        return self.table[:, :, -1]

    @property
    def spreads(self) -> Floats:
        return self.table[:, :, :-1]

    def scatter(self, about: Components) -> Floats:
        """The second moments about these means, in the frame's units."""
        offsets = self.centres
        if about is not self.frame:
            offsets = offsets - stack.apply(self.frame.metric.whiteners, about.offsets_from(self.frame))
        return self.spreads + stack.outer(offsets, self.spreads)

    def stretch(self, components: Components) -> Floats:
        """From the frame's units to standard deviations of these components."""
        return stack.times(components.inverses, self.frame.metric.units)

    def squared_distances(self, components: Components) -> Floats:
        """The mean squared Mahalanobis distance from each component to its points."""
        stretch = self.stretch(components)
        return np.asarray((stack.times(stretch, self.scatter(components)) * stretch).sum(axis=(1, 2)))


@dataclass(frozen=True, slots=True)
class Expectation:
    components: Components
    labels: Labels
    sizes: Ints
    total_weight: float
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
        return (costs - self.entropies) / self.total_weight


def plan_pass(
    points: Points,
    shape: Shape,
    sharing: int,
    wanted: int = e_step.OWN_FRAME,
    labels: Labels | None = None,
    shares: Floats | None = None,
) -> e_step.Pass:
    (k, dims, width), tiles = shape, len(points.tiles)
    blocks = max(1, min(-(-tiles // 4), _MOST_BLOCKS, max(2, _MOST_SUMS // (k * dims * width))))
    return e_step.Pass(
        tiles=points.tiles,
        weights=points.weight_tiles,
        rows=points.count,
        total_weight=points.total_weight,
        edges=np.array([block * tiles // blocks for block in range(blocks + 1)]),
        sharing=sharing,
        wanted=wanted,
        ticket=np.zeros(1, np.int64),
        labels=np.empty(points.count, np.int16) if labels is None else labels,
        shares=np.empty((0, k, TILE)) if shares is None else shares,
        totals=np.empty((blocks, 2)),
        counts=np.empty((blocks, k)),
        entropies=np.empty((blocks, k)),
        sizes=np.empty((blocks, k), np.int64),
        moments=np.empty((blocks, k, dims, width + 1)),
    )


def run_pass(job: e_step.Pass, mixture: Floats, frame: Floats) -> None:
    blocks, k, dims, columns = job.moments.shape
    work = job.rows * work_per_point(k, dims, columns - 1)
    together(lambda: e_step.add_up_blocks(job, mixture, frame), work, blocks)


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
    sharing = e_step.GIVEN if labels is not None else e_step.HARD if hard else e_step.SOFT
    wanted = e_step.OTHER_FRAME if frame else e_step.OWN_FRAME if moments else e_step.NO_MOMENTS
    job, frame = (
        plan_pass(points, components.factors.shape, sharing, wanted, labels, shares),
        frame or components,
    )
    run_pass(job, components.packed, frame.packed)
    soft_cost, hard_cost = e_step.finish_pass(job, components.packed)
    if math.isinf(hard_cost):
        raise BadInput(
            "Some points lie so many standard deviations from every component that the log-likelihood "
            "overflows; use larger variances, or means nearer to the points."
        )
    return Expectation(
        components,
        job.labels,
        job.sizes[0].copy(),
        points.total_weight,
        -soft_cost,
        (hard_cost if hard else soft_cost) / (points.total_weight or 1),
        job.entropies[0],
        Moments(frame, job.counts[0], job.moments[0].copy()),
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
    metric, palette = components.metric, np.array(colours, np.float64, order="C")
    painted = np.empty((len(points.tiles), TILE, 3), np.uint8)

    def run(first: int, stop: int) -> None:
        tiles, out = points.tiles[first:stop], painted[first:stop]
        paint(tiles, metric.origins, metric.whiteners, metric.penalties, metric.sharpness, palette, out)

    over_blocks(run, len(points.tiles), points.count * work_per_point(*components.factors.shape))
    return painted.reshape(-1, 3)[: points.count]


def pass_work(rows: int, k: int, dims: int, width: int) -> float:
    """Roughly, the multiply-adds in an iteration: the pass, its padding, and factoring the covariances."""
    return float((rows + TILE + 4 * width) * work_per_point(k, dims, width))


def work_per_point(k: int, dims: int, width: int) -> int:
    """Roughly, the multiply-adds in a pass, for each point."""
    return k * (30 + dims * (width + 6))
