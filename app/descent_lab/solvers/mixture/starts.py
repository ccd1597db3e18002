"""The components that a run starts from: picked, given, or carried over from an earlier state."""

import numpy as np
from pydantic import InstanceOf

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Progress
from descent_lab.notes import Note
from descent_lab.solvers.kernels.distances import nearest
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.kmeans.starts import given_centroids, given_groups, seeded_centroids
from descent_lab.solvers.kmeans.totals import UNASSIGNED
from descent_lab.solvers.mixture import factors as stack
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.em import EM
from descent_lab.solvers.mixture.schema import Covariances, MixtureStart
from descent_lab.solvers.mixture.steps import own_covariances
from descent_lab.solvers.scaling import LARGEST

_KMEANS_ITERATIONS = 100
# Typed weights such as 0.33, 0.33, 0.33 are near enough to 1.
_WEIGHT_SLACK = 0.02
_MOST_SPELLED_OUT = 20_000


class FoundStart(MixtureStart):
    """A start that a search found, with all its digits."""

    components: InstanceOf[Components]

    @classmethod
    def spelled_out(cls, em: EM, components: Components) -> "FoundStart":
        """Unless it is huge, it also has the fields of an `init` body that leads to the same fit."""
        if components.factors.size > _MOST_SPELLED_OUT:
            return cls(components=components)
        scaling = em.points.scaling
        return cls.model_construct(
            components=components,
            centroids=scaling.to_own(components.means).tolist(),
            weights=components.weights.tolist(),
            covariances=own_covariances(em.settings, components.factors, scaling.scale).tolist(),
        )


def starting_components(
    em: EM, start: MixtureStart, progress: Progress
) -> tuple[Components, tuple[Note, ...]]:
    if isinstance(start, FoundStart):
        return start.components, ()
    k, seed = em.settings.k, em.settings.seed if start.seed is None else start.seed
    if start.centroids is not None:
        return _given(em, start, given_centroids(em.points, k, start.centroids))
    if start.labels is not None:
        return _from_groups(em, start.labels), ()
    if start.start is None or start.start == "kmeans":
        seeds = seeded_centroids(em.points, k, "kmeans++", seed, progress)
        settled = Lloyd(em.points, k).settle(seeds, _KMEANS_ITERATIONS, progress)
        return em.from_partition(settled.centroids), ()
    return em.family.around(seeded_centroids(em.points, k, start.start, seed, progress)), ()


def _from_groups(em: EM, given: list[int | None]) -> Components:
    """One M-step on a user's groups. Unlabelled rows add to the weight and width of the nearest."""
    labels, means = given_groups(em.points, em.settings.k, given)
    fit = em.from_labels(np.where(labels == UNASSIGNED, nearest(em.points, means)[0], labels), means)
    return Components.of(fit.weights, means, fit.factors)


def _given(em: EM, start: MixtureStart, means: Floats) -> tuple[Components, tuple[Note, ...]]:
    broad = em.family.around(means)
    weights = broad.weights if start.weights is None else _given_weights(start.weights, len(means))
    factors = broad.factors if start.covariances is None else _given_factors(em, start.covariances)
    allowed = em.family.nearest(Components.of(weights, means, factors))
    notes = []
    if not np.allclose(allowed.weights, weights):
        notes.append("The given weights were set aside, because equal_weights holds them all at 1/k.")
    if not _are_alike(allowed.factors, factors):
        notes.append(
            f"The given covariances were replaced by the nearest that the {em.settings.covariance} form "
            "allows on this data."
        )
    return allowed, tuple(Note("start-adjusted", message) for message in notes)


def _are_alike(first: Floats, second: Floats) -> bool:
    if first.shape != second.shape:
        first, second = stack.as_matrices(first), stack.as_matrices(second)
    return bool((np.abs(first - second) <= 1e-6 * stack.deviations(first)[:, :, None]).all())


def _given_weights(given: list[float], k: int) -> Floats:
    if len(given) != k:
        raise BadInput(f"k is {k}, but {len(given)} weights were given; give one for each component.")
    if min(given) <= 0 or abs(sum(given) - 1) > _WEIGHT_SLACK:
        raise BadInput("The weights are not shares of a whole; give positive numbers that add up to 1.")
    return np.array(given, dtype=np.float64) / sum(given)


def _given_factors(em: EM, given: Covariances) -> Floats:
    k, dims = em.settings.k, em.points.dims
    misshapen = BadInput(
        f"The covariances do not fit {k} components on {dims} columns; give for each component "
        f"a {dims}-by-{dims} matrix, {dims} variances, or one variance."
    )
    try:
        numbers = np.array(given, dtype=np.float64)
    except ValueError:
        raise misshapen from None
    if numbers.shape not in ((k,), (k, dims), (k, dims, dims)):
        raise misshapen
    if numbers.ndim < 3:
        numbers = np.broadcast_to(numbers.reshape(k, -1, 1), (k, dims, 1))
    with np.errstate(over="ignore"):
        factors = _factors_of(numbers) / em.points.scaling.scale[:, None]
    if not (np.abs(factors) <= LARGEST).all():
        raise BadInput(f"The covariances are too wide to work with; keep the variances under {LARGEST**2:g}.")
    return factors


def _factors_of(covariances: Floats) -> Floats:
    variances = stack.diagonals(covariances)
    if (variances <= 0).any():
        raise BadInput("A given variance is not positive; give variances above 0.")
    deviations = np.sqrt(variances)[:, :, None]
    if stack.is_diagonal(covariances):
        return deviations
    correlations = (covariances / deviations / deviations.mT).clip(-2, 2)
    if not np.allclose(correlations, correlations.mT, rtol=0, atol=1e-8):
        raise BadInput("A given covariance is not symmetric; make entry (i, j) equal entry (j, i).")
    try:
        return np.asarray(np.linalg.cholesky(correlations) * deviations)
    except np.linalg.LinAlgError:
        raise BadInput(
            "A given covariance is not positive definite; raise its variances, or lower the other entries."
        ) from None
