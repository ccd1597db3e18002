"""Expectation-maximisation (Dempster, Laird and Rubin, 1977): its two half-steps on one set of points."""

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
from descent_lab.solvers.mixture.expectation import Expectation, Moments, expect, pass_work
from descent_lab.solvers.mixture.family import Family
from descent_lab.solvers.mixture.m_step import maximise
from descent_lab.solvers.mixture.schema import MixtureSettings
from descent_lab.solvers.mixture.spread import observations
from descent_lab.solvers.points import Points

# When a fit would magnify the rounding of its moments more than this, they are taken again about that fit.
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
        self.tolerance = settings.tolerance or min(max(1e-10, 1e-14 * observations(points)), 1e-8)
        self.pass_work = pass_work(points.count, *self.family.shape)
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
        return self.family.is_starved(expectation.moments.counts) & (not revivable)

    def from_partition(self, centroids: Floats) -> Components:
        """The best fit to the clusters of these centroids."""
        return self.from_labels(nearest(self.points, centroids)[0], centroids)

    def from_labels(self, labels: Labels, centroids: Floats | None = None) -> Components:
        """The best fit to these clusters. An empty one stays at its centroid, or at the data's mean."""
        means = self.family.spread.whole.means
        broad = self.family.around(means.repeat(self.settings.k, axis=0) if centroids is None else centroids)
        moments = expect(self.points, broad, True, labels=labels).moments
        fit = self._likeliest(broad, moments)
        flat = self.family.flatness(fit) > 0
        if centroids is None and flat.any():
            # Seen from the data's mean, the width of a tight cluster may have been lost to rounding.
            return self.from_labels(labels, fit.means)
        return self.revived(fit, self.family.is_starved(moments.counts) | flat)

    def revived(self, components: Components, spikes: NDArray[np.bool_]) -> Components:
        """An allowed mixture, changed so that no component is dead or a spike, since EM undoes neither."""
        if self.by_distance:
            components = Components.of(components.weights, components.means, components.factors)
        weights, factors = components.weights, components.factors
        if weights.all() and not spikes.any():
            return components
        if not weights.all():
            weights = np.maximum(weights, 1 / self.points.count)
            weights /= weights.sum()
        typical = self.family.nearest(replace(components, weights=weights), tied=True)
        if self.family.flatness(typical).any():
            typical = self.family.around(components.means)
        factors = np.where(spikes[:, None, None], typical.factors, factors)
        return self.family.nearest(replace(components, weights=weights, factors=factors))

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
        fit = before.packed.copy()
        maximise(moments.frame.packed, moments.counts, moments.table, self.family.constraints, fit)
        return self.family.constrained(fit)


def _has_cancelled(moments: Moments, fit: Components) -> bool:
    """Whether the fit lies too far from the moments' frame, or is much thinner, to trust."""
    dims = moments.centres.shape[1]
    with np.errstate(over="ignore", invalid="ignore"):
        sizes = stack.diagonals(moments.spreads) + np.square(moments.centres)
        squares = np.square(moments.stretch(fit))
        reach = squares[:, :, 0] if stack.is_diagonal(squares) else squares.sum(axis=1)
        rounded = (reach * sizes).sum(axis=1)
        if not (rounded > _MOST_MAGNIFIED * dims).any():
            return False
        return bool((rounded > _MOST_MAGNIFIED * np.maximum(dims, moments.squared_distances(fit))).any())
