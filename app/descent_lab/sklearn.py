"""scikit-learn's KMeans and GaussianMixture, fitted by Descent Lab's solvers.

>>> KMeans(n_clusters=2, random_state=0).fit([[0], [1], [10], [11]]).cluster_centers_.tolist()
[[0.5], [10.5]]
"""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

try:
    from scipy.sparse import issparse
    from sklearn import cluster, mixture
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.validation import check_array, check_is_fitted, check_random_state, validate_data
except ImportError as error:
    raise ImportError("This needs scikit-learn 1.6 or later: pip install 'descent-lab[sklearn]'") from error

from descent_lab.library.guest import working
from descent_lab.model import Floats
from descent_lab.solvers import driver
from descent_lab.solvers.fit import Effort, Fit, best_fit, fit_from
from descent_lab.solvers.kernels.distances import nearest
from descent_lab.solvers.kmeans import solver as kmeans
from descent_lab.solvers.kmeans.prediction import nearest_labels
from descent_lab.solvers.kmeans.schema import KMeansSettings
from descent_lab.solvers.kmeans.starts import KMeansStart
from descent_lab.solvers.mixture.schema import MixtureSettings, MixtureStart
from descent_lab.solvers.mixture.solver import Mixture
from descent_lab.solvers.points import Points
from descent_lab.solvers.protocol import Phase, Status

__all__ = ["GaussianMixture", "KMeans"]

_FLOATS = [np.float64, np.float32]
# More restarts than this ask for the thorough search.
_USUAL_RESTARTS = 20


class KMeans(cluster.KMeans):  # type: ignore[misc]
    """scikit-learn's KMeans, with its parameters, attributes and methods.

    A search past local optima takes the place of restarts, and always converges. With `n_init=1` or an `init`
    of your own, it is Lloyd's algorithm from that one start, for up to `max_iter` iterations.
    """

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        self._validate_params()
        rows = self._rows(X, reset=True)
        with working(bool(self.verbose)) as progress:
            points = _points(rows, sample_weight, self.n_clusters, "n_clusters")
            k = _possible_k(points, self.n_clusters)
            solver = kmeans.KMeans(KMeansSettings(k=k, seed=_seed(self.random_state)), points)
            if k < self.n_clusters or (start := self._start(rows)) is None:
                found = best_fit(solver, _effort(self.n_init), progress)
            else:
                found = fit_from(solver, start, progress, self.max_iter)
            end = driver.half_step(solver, found.end) if found.end.status is Status.RUNNING else found.end
            labels = solver.labels(end)
        assert labels is not None
        self.cluster_centers_ = np.resize(solver.centroids(end), (self.n_clusters, points.dims)).astype(
            rows.dtype
        )
        self.labels_, self.inertia_, self.n_iter_ = labels.astype(np.int32), end.params.inertia, end.iteration
        self._n_features_out = self.n_clusters
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        check_is_fitted(self)
        # The kernel finds rows that are not finite, so they need no pass of their own.
        labels = nearest_labels(self._rows(X, reset=False, ensure_all_finite=False), self._centroids)
        if labels.min() < 0:
            raise ValueError(
                f"Row {labels.argmin()} of X contains NaN, infinity or a value too large to square."
            )
        return labels.astype(np.int32)

    def score(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> float:
        check_is_fitted(self)
        distances = nearest(Points.unchecked(self._rows(X, reset=False)), self._centroids)[1]
        weights = _weights(sample_weight, len(distances))
        return -float(distances.sum() if weights is None else distances @ weights)

    @property
    def _centroids(self) -> Floats:
        return np.array(self.cluster_centers_, np.float64, order="C")

    def _rows(self, X: ArrayLike, **checks: bool) -> Any:
        rows = validate_data(self, X, accept_sparse="csr", dtype=_FLOATS, **checks)
        return rows.toarray() if issparse(rows) else rows

    def _start(self, rows: Floats) -> KMeansStart | None:
        """None if it is to be searched for."""
        if isinstance(self.init, str):
            name: Any = self.init.replace("k-means", "kmeans")
            return KMeansStart(start=name) if self.n_init == 1 else None
        given = self.init
        if callable(given):
            given = given(rows, self.n_clusters, random_state=check_random_state(self.random_state))
        return KMeansStart(centroids=check_array(given, dtype=np.float64).tolist())


class GaussianMixture(mixture.GaussianMixture):  # type: ignore[misc]
    """scikit-learn's GaussianMixture, with its parameters, attributes and methods, and `sample_weight`.

    A search past local optima takes the place of `init_params` and restarts, and always converges. From
    parameters of your own or a warm start, it is plain EM under `tol` and `max_iter`.
    """

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        self._validate_params()
        rows = validate_data(self, X, dtype=_FLOATS, ensure_min_samples=2)
        with working(bool(self.verbose)) as progress:
            points = _points(rows, sample_weight, self.n_components, "n_components")
            k = _possible_k(points, self.n_components)
            settings = MixtureSettings(k=k, seed=_seed(self.random_state), covariance=self.covariance_type)
            solver = Mixture(settings, points)
            if k < self.n_components or (start := self._start(solver)) is None:
                found = best_fit(solver, _effort(self.n_init), progress)
            else:
                solver = solver.with_settings(tolerance=max(float(self.tol), 1e-300))
                found = fit_from(solver, start, progress, self.max_iter)
        self._adopt(solver, found, rows.dtype)
        return self

    def fit_predict(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Any:
        return self.fit(X, y, sample_weight).predict(X)

    def _start(self, solver: Mixture) -> MixtureStart | None:
        """None if it is to be searched for."""
        weights, means, precisions = self.weights_init, self.means_init, self.precisions_init
        if self.warm_start and hasattr(self, "converged_"):
            weights, means, precisions = self.weights_, self.means_, self.precisions_
        if weights is None and means is None and precisions is None:
            return None
        given = {
            "centroids": solver.centroids(driver.begin(solver)) if means is None else means,
            "weights": weights,
        }
        if precisions is not None:
            inverse = np.linalg.inv(precisions) if self._has_matrices else 1 / np.asarray(precisions)
            given["covariances"] = (
                [inverse] * self.n_components if self.covariance_type == "tied" else inverse
            )
        lists = {
            name: np.asarray(values, np.float64).tolist()
            for name, values in given.items()
            if values is not None
        }
        return MixtureStart.model_validate(lists)

    def _adopt(self, solver: Mixture, found: Fit, dtype: Any) -> None:
        report = solver.report(solver.settings, found.end, solver.points.scaling)
        # With too few distinct points, copies of the components share their weight.
        copies = np.resize(np.arange(solver.settings.k), self.n_components)
        covariances = report["covariances"][0 if self.covariance_type == "tied" else copies]
        if self._has_matrices:
            covariances = covariances + self.reg_covar * np.eye(solver.points.dims)
            roots = np.linalg.inv(np.linalg.cholesky(covariances)).mT
        else:
            covariances = covariances + self.reg_covar
            roots = covariances**-0.5
        weights = (report["weights"] / np.bincount(copies))[copies]
        arrays = weights, report["centroids"][copies], covariances, roots
        self._set_parameters(tuple(np.array(each, dtype) for each in arrays))
        mass, updates = solver.points.total_weight, [s for s in found.path if s.phase is Phase.UPDATE]
        self.lower_bounds_ = [state.params.log_likelihood / mass for state in updates]
        self.lower_bound_, self.n_iter_ = report["log_likelihood"] / mass, found.end.iteration
        self.converged_ = found.end.status is Status.CONVERGED
        if not self.converged_ and self.max_iter:
            warnings.warn("EM did not converge; raise max_iter or tol.", ConvergenceWarning, stacklevel=3)

    @property
    def _has_matrices(self) -> bool:
        return self.covariance_type in ("full", "tied")


def _points(rows: Floats, sample_weight: ArrayLike | None, k: int, name: str) -> Points:
    if len(rows) < k:
        raise ValueError(f"n_samples={len(rows)} should be >= {name}={k}.")
    return Points.of(rows, _weights(sample_weight, len(rows)))


def _weights(given: ArrayLike | None, rows: int) -> Floats | None:
    if given is None:
        return None
    weights: Floats = check_array(
        np.full(rows, given) if np.isscalar(given) else given,
        ensure_2d=False,
        dtype=np.float64,
        input_name="sample_weight",
    )
    if weights.shape != (rows,):
        raise ValueError(
            f"sample_weight has the shape {weights.shape}; give one weight for each of {rows} rows."
        )
    return weights


def _possible_k(points: Points, wanted: int) -> int:
    if (distinct := points.distinct(wanted)) < wanted:
        message = (
            f"Number of distinct clusters ({distinct}) found smaller than {wanted}: X has duplicate points."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return int(distinct)


def _seed(random_state: Any) -> int:
    return int(
        random_state
        if isinstance(random_state, Integral)
        else check_random_state(random_state).randint(2**31 - 1)
    )


def _effort(n_init: int | str) -> Effort:
    return "default" if isinstance(n_init, str) or n_init <= _USUAL_RESTARTS else "thorough"
