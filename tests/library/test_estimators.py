"""Changing the import line is enough."""

import numpy as np
import pytest
from scipy import sparse
from sklearn import cluster, mixture
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks as checks

from descent_lab.sklearn import GaussianMixture, KMeans

IRIS = load_iris().data
FORMS = ["full", "tied", "diag", "spherical"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("estimator", [KMeans(), GaussianMixture()], ids=repr)
def test_check_estimator(estimator):
    results = checks.check_estimator(estimator, on_fail=None, on_skip=None)
    failed = {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"}
    # scikit-learn expects these of its own KMeans: its starts are random.
    assert {name: why for name, why in failed.items() if "sample_weight_equivalence" not in name} == {}
    assert {each["check_name"] for each in results if each["status"] == "skipped"} <= {
        "check_array_api_input"
    }
    assert len(results) > 40


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize(
    "check",
    [
        checks.check_dataframe_column_names_consistency,
        checks.check_transformer_get_feature_names_out,
        checks.check_transformer_get_feature_names_out_pandas,
        checks.check_set_output_transform,
        checks.check_set_output_transform_pandas,
        checks.check_global_output_transform_pandas,
        checks.check_set_output_transform_polars,
    ],
)
def test_column_names_and_set_output(check):
    check("KMeans", KMeans())
    checks.check_dataframe_column_names_consistency("GaussianMixture", GaussianMixture())


@pytest.mark.parametrize("max_iter", [1, 300])
def test_from_a_given_start_k_means_is_scikit_learns(max_iter):
    settings = {"n_clusters": 3, "init": IRIS[[0, 60, 70]], "max_iter": max_iter, "tol": 0}
    weights = np.linspace(0, 2, 150)
    ours, theirs = (kind(**settings).fit(IRIS, sample_weight=weights) for kind in (KMeans, cluster.KMeans))
    for name in "cluster_centers_", "labels_", "inertia_":
        assert getattr(ours, name) == pytest.approx(getattr(theirs, name)), name
    for name in "predict", "transform", "score":
        assert getattr(ours, name)(IRIS + 1) == pytest.approx(getattr(theirs, name)(IRIS + 1)), name


@pytest.mark.parametrize("form", FORMS)
def test_a_mixture_is_at_an_optimum_of_scikit_learns_em_and_no_worse(form):
    ours = GaussianMixture(3, covariance_type=form, random_state=0).fit(IRIS)
    assert ours.bic(IRIS) <= mixture.GaussianMixture(3, covariance_type=form, random_state=0).fit(IRIS).bic(
        IRIS
    )
    start = {"weights_init": ours.weights_, "means_init": ours.means_, "precisions_init": ours.precisions_}
    for kind in mixture.GaussianMixture, GaussianMixture:
        again = kind(3, covariance_type=form, **start).fit(IRIS)
        for name in "weights_", "means_", "covariances_", "precisions_cholesky_", "lower_bound_":
            assert getattr(ours, name) == pytest.approx(getattr(again, name), rel=1e-3, abs=1e-4), name


def test_a_warm_start_carries_on():
    model = GaussianMixture(3, means_init=IRIS[[0, 60, 70]], max_iter=2, tol=0, warm_start=True)
    with pytest.warns(ConvergenceWarning):
        bounds = [*model.fit(IRIS).lower_bounds_, *model.fit(IRIS).lower_bounds_]
    assert (np.diff(bounds) > 0).tolist() == [True] * 3


def test_a_grid_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), GaussianMixture(random_state=0))
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(pipeline, {"gaussianmixture__n_components": [1, 2]}, cv=folds).fit(IRIS)
    assert np.bincount(search.predict(IRIS)).tolist() in ([50, 100], [100, 50])


def test_sparse_rows_and_repeated_rows():
    assert KMeans(3).fit(sparse.csr_array(IRIS)).inertia_ == pytest.approx(78.851441)
    with pytest.warns(ConvergenceWarning, match="distinct"):
        assert KMeans(3).fit([[0], [0], [1]]).cluster_centers_.shape == (3, 1)
