"""EM's two half-steps on one set of points."""

from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from descent_lab.model import Floats, Labels
from descent_lab.notes import Note
from descent_lab.solvers.kernels.distances import nearest
from descent_lab.solvers.kmeans.empty import relocate_empty
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.mixture import factors as stack
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.expectation import Expectation, Moments, expect
from descent_lab.solvers.mixture.family import Family
from descent_lab.solvers.mixture.schema import MixtureSettings
from descent_lab.solvers.points import Points

# Moments are taken again, from nearer, when their rounding would be magnified more than this.
_MOST_MAGNIFIED = 1e3
_MOST_RETAKES = 4


@dataclass(frozen=True, slots=True)
class Maximum:
    """Where an M-step ends, and the moments that it came from."""

    components: Components
    moments: Moments
    notes: tuple[Note, ...] = ()


class EM:
    """Takes any components in any order of calls; the answers never depend on what came before."""

    def __init__(self, settings: MixtureSettings, points: Points) -> None:
        self.settings, self.points = settings, points
        self.family = Family(settings, points)
        # Among equal spheres of equal weight, the likeliest component is the nearest.
        equal_spheres = settings.covariance in ("fixed", "tied-spherical")
        self.by_distance = settings.hard and settings.equal_weights and equal_spheres
        # EM has converged when an iteration lowers J by less than this, which has no units. Large sets get
        # more slack, since EM can crawl along a ridge for thousands of costly passes and gain nothing real.
        self.tolerance = min(max(1e-10, 1e-14 * points.count), 1e-8)
        # The last assign's pass and the next one's.
        self._recent: deque[Expectation] = deque(maxlen=2)

    @cached_property
    def lloyd(self) -> Lloyd:
        return Lloyd(self.points, self.settings.k)

    def expect(self, components: Components) -> Expectation:
        for index, known in enumerate(self._recent):
            if known.components.same_as(components):
                self._recent.rotate(-1 if index == 0 else 0)
                return known
        found = expect(self.points, components, self.settings.hard, labels=self._nearest(components))
        self._recent.append(found)
        return found

    def objective(self, components: Components) -> float:
        """The J that an assign would give, for parameters that the run does not visit."""
        return expect(self.points, components, self.settings.hard, moments=False).objective

    def maximise(self, expectation: Expectation) -> Maximum:
        before, moments = expectation.components, expectation.moments
        best = self._likeliest(before, moments)
        for _ in range(_MOST_RETAKES):
            if not _has_cancelled(moments, best):
                break
            labels = expectation.labels if self.settings.hard else None
            moments = expect(self.points, before, self.settings.hard, labels=labels, frame=best).moments
            best = self._likeliest(before, moments)
        if self.by_distance:
            means, notes = self.lloyd.update(before.means)
            return Maximum(Components.of(best.weights, means, best.factors), moments, notes)
        # A component of weight 0 can win no point wherever it is, so it moves only once.
        staying = (moments.counts > 0) | (before.weights == 0)
        if staying.all():
            return Maximum(best, moments)
        means = best.means.copy()
        notes = relocate_empty(self.points, expectation.labels, staying.astype(np.int64), before.means, means)
        return Maximum(replace(best, means=means, residues=best.residues * staying[:, None]), moments, notes)

    def is_starved(self, expectation: Expectation) -> NDArray[np.bool_]:
        """Which components hold too few points for their parameters."""
        # With equal weights and equal covariances, a component that is empty now is moved and lives on.
        revivable = self.settings.equal_weights and (self.settings.tied or self.settings.fixed)
        return self.family.is_starved(expectation.moments.counts + revivable)

    def from_partition(self, centroids: Floats) -> Components:
        """The best fit to the clusters of these centroids."""
        return self.from_labels(centroids, nearest(self.points, centroids)[0])

    def from_labels(self, centroids: Floats, labels: Labels) -> Components:
        broad = self.family.around(centroids)
        moments = expect(self.points, broad, True, labels=labels).moments
        fit = self._likeliest(broad, moments)
        return self.revived(
            fit, self.family.is_starved(moments.counts) | (self.family.flatness(fit.factors) > 0)
        )

    def revived(self, components: Components, spikes: NDArray[np.bool_]) -> Components:
        """A start in which no component is dead or a spike, since EM never undoes either."""
        weights = components.weights
        if not weights.all():
            weights = np.maximum(weights, 1 / self.points.count)
            weights /= weights.sum()
        factors = components.factors
        if spikes.any():
            typical = stack.pooled(factors, weights)
            if self.family.flatness(typical).any():
                typical = self.family.around(components.means).factors
            factors = np.where(spikes[:, None, None], typical, factors)
        means, residues = components.means, components.residues * (not self.by_distance)
        return self.family.nearest(Components(weights, means, factors, residues))

    @property
    def nbytes(self) -> int:
        passes = sum(each.labels.nbytes + 3 * each.moments.spreads.nbytes for each in self._recent)
        return passes + (self.lloyd.nbytes if "lloyd" in vars(self) else 0)

    def _nearest(self, components: Components) -> Labels | None:
        if not self.by_distance:
            return None
        self.lloyd.assign(components.means)
        return self.lloyd.totals.labels.copy()

    def _likeliest(self, before: Components, moments: Moments) -> Components:
        units, counts = moments.frame.metric.units, moments.counts
        moved = moments.frame.shifted(stack.apply(units, moments.centres))
        # A mean lies among the points; holding it there undoes any rounding from a far start.
        means = moved.means.clip(self.points.low, self.points.high)
        factors = stack.times(units, stack.root(moments.spreads))
        residues = moved.residues * (means == moved.means)
        if not counts.all():
            empty = counts == 0
            means[empty], residues[empty] = before.means[empty], before.residues[empty]
            factors[empty] = before.factors[empty]
        return self.family.nearest(Components(counts / counts.sum(), means, factors, residues))


def _has_cancelled(moments: Moments, fit: Components) -> bool:
    """Whether the fit lies so far from the frame, or is so much thinner, that it rests on lost digits."""
    dims = moments.centres.shape[1]
    with np.errstate(over="ignore", invalid="ignore"):
        sizes = stack.diagonals(moments.spreads) + np.square(moments.centres)
        squares = np.square(moments.stretch(fit))
        reach = squares[:, :, 0] if stack.is_diagonal(squares) else squares.sum(axis=1)
        rounded = (reach * sizes).sum(axis=1)
        if not (rounded > _MOST_MAGNIFIED * dims).any():
            return False
        return bool((rounded > _MOST_MAGNIFIED * np.maximum(dims, moments.squared_distances(fit))).any())
