"""The half-steps against published values, a naive reference, scikit-learn and k-means."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp, xlogy
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from descent_lab.solvers.driver import begin, half_step, iterate
from descent_lab.solvers.kernels import elementary, parallel
from descent_lab.solvers.kmeans.schema import KMeansSettings
from descent_lab.solvers.kmeans.solver import KMeans
from descent_lab.solvers.kmeans.starts import KMeansStart
from descent_lab.solvers.protocol import Phase, Status
from tests.mixture.support import (
    AS_KMEANS,
    FORMS,
    SWITCHES,
    blobs,
    bound_by_component,
    codes,
    e_step,
    log_joint,
    m_step,
    matrices,
    mixture,
    published,
    report,
    run,
)


def test_exp_and_log_are_right_to_the_last_digits():
    xs = -np.geomspace(1e-9, 199, 2000)
    assert_allclose([elementary.exp(x) for x in xs], np.exp(xs), rtol=6e-16)
    assert [elementary.exp(x) for x in (0.0, -200.0, -np.inf)] == [1, 0, 0]
    xs = 1 + np.geomspace(1e-15, 1000, 2000)
    assert_allclose([elementary.log(x) for x in xs], np.log(xs), rtol=1e-15)


def test_the_worked_example_of_mathematics_for_machine_learning():
    solver = mixture([-3, -2.5, -1, 0, 2, 4, 5], k=3)
    start, assigned, updated = run(solver, 1, centroids=[-4, 0, 8], covariances=[1, 0.2, 3])
    assert report(solver, start)["log_likelihood"] == pytest.approx(-28.3255, abs=5e-5)
    assert report(solver, assigned)["inertia"] == pytest.approx(28.3255, abs=5e-5)
    after = report(solver, updated)
    assert after["log_likelihood"] == pytest.approx(-14.4105, abs=5e-5)
    assert_allclose(after["centroids"].ravel(), [-2.7, -0.4, 3.7], atol=0.005)
    assert_allclose(after["covariances"].ravel(), [0.14, 0.44, 1.53], atol=0.005)


@pytest.mark.parametrize("start", ["kmeans", "kmeans++", "farthest", "bisecting"])
def test_old_faithful_reaches_its_published_optimum(start):
    solver = mixture(published("faithful"), k=2)
    last = run(solver, start=start)[-1]
    found = report(solver, last)
    assert (last.status, last.notes, found["parameters"]) == (Status.CONVERGED, (), 11)
    assert found["log_likelihood"] == pytest.approx(-1130.26396, abs=1e-4)
    assert found["bic"] == pytest.approx(2322.192, abs=1e-3)


@pytest.mark.parametrize("switches", SWITCHES, ids=str)
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("dims", [1, 2, 10])
def test_each_half_step_equals_the_textbook(dims, form, switches):
    rows = blobs(1100, dims, 3)
    solver = mixture(rows, k=3, covariance=form, variance=1.7, **switches)
    start, *states = run(solver, 3, start="kmeans++")
    params = [report(solver, start)[name] for name in ("weights", "centroids", "covariances")]
    joint, labels = log_joint(rows, *params), None
    for state in states:
        found = report(solver, state)
        if state.phase is Phase.ASSIGN:
            shares, before, labels = e_step(joint, solver.settings.hard), labels, joint.argmax(axis=1)
            assert found["changed"] == (None if before is None else (before != labels).sum())
        else:
            params = m_step(rows, shares, solver.settings)
            joint = log_joint(rows, *params)
        assert_allclose(found["weights"], params[0], rtol=1e-10)
        assert_allclose(found["centroids"], params[1], atol=1e-10)
        assert_allclose(matrices(found["covariances"], dims), matrices(params[2], dims), atol=1e-10)
        assert found["log_likelihood"] == pytest.approx(logsumexp(joint, axis=1).sum(), rel=1e-11)
        parts, objective = bound_by_component(joint, shares), solver.objective(state)
        assert_allclose([state.J, *objective.per_cluster], [parts.sum(), *parts], rtol=1e-10)
        assert objective.q == pytest.approx((shares * joint).sum(), rel=1e-10)
        assert objective.entropy == pytest.approx(-xlogy(shares, shares).sum(), abs=1e-8)
        assert_array_equal(solver.labels(state), labels)
        assert_array_equal(found["sizes"], np.bincount(labels, minlength=3))
        assert_allclose(np.concatenate(list(solver.probabilities(state))), shares, atol=1e-10)


@pytest.mark.parametrize("form", ["full", "tied", "diag", "spherical"])
def test_iterations_match_scikit_learn(form):
    rows, k = blobs(3000, 5, 4, apart=1.0), 4
    unit = {"full": [np.eye(5)] * k, "tied": np.eye(5), "diag": np.ones((k, 5)), "spherical": np.ones(k)}
    start = {"weights_init": np.full(k, 1 / k), "means_init": rows[:k], "precisions_init": unit[form]}
    theirs = GaussianMixture(k, covariance_type=form, reg_covar=0, tol=0, max_iter=15, **start)
    with pytest.warns(ConvergenceWarning):
        theirs.fit(rows)
    solver = mixture(rows, k=k, covariance=form)
    last = run(solver, 15, centroids=rows[:k], covariances=np.ones(k))[-1]
    ours = report(solver, last)
    assert_allclose(ours["weights"], theirs.weights_, atol=1e-8)
    assert_allclose(ours["centroids"], theirs.means_, atol=1e-8)
    assert_allclose(ours["covariances"] - theirs.covariances_, 0, atol=1e-8)
    assert ours["bic"] == pytest.approx(theirs.bic(rows), rel=1e-10)
    assert_allclose(solver.predict(last, rows)[1], theirs.predict_proba(rows), atol=1e-8)


@pytest.mark.parametrize("variance", [None, 1e-290, 1e-3, 1e30, 1e300])
@pytest.mark.parametrize(
    ("rows", "centroids"),
    [
        (blobs(2000, 3, 5), blobs(2000, 3, 5)[:5].tolist()),
        (np.indices((9, 9)).reshape(2, -1).T * 0.1, [[0, 0], [0.2, 0.2], [0.2, 0], [0.2, 0]]),
        ([0, 1, 2], [0, 2]),
        ([0, 1, 10, 11, 20, 21], [0, 15, 500]),
        ([0, *(1.7e6 + np.array([0, 10, 20, 100, 110, 120]))], [0, 1.7e6, 1.7e6 + 120]),
    ],
    ids=["blobs", "grid", "tie", "empty", "offset"],
)
def test_with_all_three_switches_it_is_k_means_step_for_step(rows, centroids, variance):
    solver = mixture(rows, k=len(centroids), variance=variance, **AS_KMEANS)
    kmeans = KMeans(KMeansSettings(k=len(centroids)), solver.points)
    theirs = iterate(kmeans, begin(kmeans, KMeansStart(centroids=centroids)), 1000)
    for ours, their in zip(run(solver, centroids=centroids)[1:], theirs, strict=True):
        assert (ours.status, codes(ours)) == (their.status, codes(their))
        assert_array_equal(solver.centroids(ours), kmeans.centroids(their))
        assert_array_equal(solver.labels(ours), kmeans.labels(their))


def test_soft_assignment_hardens_as_sigma_shrinks():
    rows = blobs(500, 2, 3)
    entropies = []
    for variance in (10, 1, 0.1, 1e-9):
        solver = mixture(rows, k=3, covariance="fixed", variance=variance, equal_weights=True)
        entropies.append(solver.objective(run(solver, 1, centroids=rows[:3])[1]).entropy)
    assert entropies == sorted(set(entropies), reverse=True)
    assert entropies[-1] == 0


@pytest.mark.parametrize("settings", [{}, {"covariance": "diag", "hard": True}, AS_KMEANS], ids=str)
def test_a_fresh_solver_takes_the_same_step_as_a_warm_one(settings):
    rows = blobs(1500, 3, 4)
    warm = mixture(rows, k=4, **settings)
    states = run(warm, 4, start="random")
    for before, after in reversed(list(pairwise(states))):
        for solver in (mixture(rows, k=4, **settings), warm):
            again = half_step(solver, before)
            solver.check(again)
            assert (again.J, again.status) == (after.J, after.status)
            np.testing.assert_equal(report(solver, again), report(warm, after))


def test_any_number_of_threads_gives_the_same_bits(monkeypatch):
    rows, reports = blobs(40_000, 5, 4), []
    for threads in (1, 2, 7):
        monkeypatch.setattr(parallel, "threads", threads)
        solver = mixture(rows, k=4)
        reports.append(report(solver, run(solver, 3)[-1]))
    np.testing.assert_equal(reports[1:], reports[:-1])


def test_a_start_from_labels_is_one_m_step_on_those_groups():
    rows, groups = published("iris"), np.repeat([3, 1, 2], 50)
    solver = mixture(rows[20:], k=3)
    found = report(solver, run(solver, 0, labels=groups[20:])[0])
    truth = m_step(rows[20:], np.eye(3)[groups[20:] - 1], solver.settings)
    for name, value in zip(("weights", "centroids", "covariances"), truth, strict=True):
        assert_allclose(found[name], value, rtol=1e-10)


def test_unlabelled_rows_leave_the_means_where_the_groups_put_them():
    start = run(mixture([1, 2, 6, 11, 12, 16], k=2), 0, labels=[0, 0, None, 1, 1, -1])[0]
    assert (start.params.means.tolist(), start.params.weights.tolist()) == ([[1.5], [11.5]], [0.5, 0.5])
