"""Inputs on which other tools have gone wrong, and the properties behind them."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from descent_lab.errors import BadInput, TooLarge
from descent_lab.solvers.protocol import Status
from tests.mixture.support import (
    FITTED_FORMS,
    FORMS,
    SWITCHES,
    A,
    assert_never_rises,
    blobs,
    codes,
    matrices,
    mixture,
    report,
    run,
)


@pytest.mark.parametrize("form", FITTED_FORMS)
@pytest.mark.parametrize(
    ("scale", "shift"), [(1, 0), (1e-5, 0), (1, 1.7e9), (1, 1e15), (1e-135, 0), (1e135, 0)]
)
def test_the_fit_follows_the_units(scale, shift, form):
    solver = mixture(A * scale + shift, k=2, covariance=form)
    last = run(solver)[-1]
    found = report(solver, last)
    assert (last.status, last.notes) == (Status.CONVERGED, ())
    assert_allclose(np.sort(found["centroids"].ravel() - shift) / scale, [2, 12], rtol=1e-12)
    assert_allclose(found["covariances"] / scale**2, 2 / 3, rtol=1e-12)
    assert found["log_likelihood"] / 6 + np.log(scale) == pytest.approx(-1.909353, abs=1e-6)


@pytest.mark.parametrize("form", FITTED_FORMS)
@pytest.mark.parametrize("far", [0, 1e12, -1e40])
def test_one_update_from_far_away_loses_no_digits(far, form):
    rows = np.column_stack([A, A[::-1] ** 2]) + 1.7e9
    solver = mixture(rows, k=1, covariance=form)
    found = report(solver, run(solver, 1, centroids=[[far, far]], covariances=[3])[-1])
    truth = np.cov((rows - 1.7e9).T, bias=True)
    variances = np.diag(truth).mean() if "spherical" in form else np.diag(truth)
    assert_allclose(np.diag(matrices(found["covariances"], 2)[0]), variances, rtol=1e-12)


def test_a_component_on_one_point_is_collapsed():
    solver = mixture([*range(1, 9), 20], k=2)
    last = run(solver)[-1]
    assert codes(last) == ["collapsed"]
    assert_allclose(last.params.means[report(solver, last)["collapsed"]], [[20]])


def test_a_lone_point_with_a_shared_covariance_is_not_collapsed():
    assert run(mixture([*range(1, 9), 20], k=2, covariance="tied"))[-1].notes == ()


def test_tight_clusters_far_apart_keep_their_variance():
    solver = mixture([1, 2, 3, 1e6 + 1, 1e6 + 2, 1e6 + 3], k=2)
    last = run(solver)[-1]
    assert last.notes == ()
    assert_allclose(report(solver, last)["covariances"], 2 / 3, rtol=1e-9)


def test_a_far_point_goes_to_the_nearer_component():
    solver = mixture(A, k=2)
    last = run(solver, centroids=[2, 12])[-1]
    labels, probabilities = solver.predict(last, np.array([[1000.0], [-1000]]))
    assert (labels.tolist(), probabilities.tolist()) == ([1, 0], [[0, 1], [1, 0]])


def test_a_dead_component_is_flagged():
    solver = mixture(A * 1000, k=2)
    states = run(solver, centroids=[0, 1], covariances=[1, 1])
    assert_never_rises(states)
    assert codes(states[2]) == ["empty-cluster", "collapsed"]
    assert (states[-1].status, codes(states[-1])) == (Status.CONVERGED, ["collapsed"])
    assert states[-1].notes[0].message.startswith("Component 1 has lost all its points")
    assert_allclose(report(solver, states[-1])["covariances"][1], A.var() * 1e6)


@pytest.mark.parametrize("form", FITTED_FORMS)
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-30, 0), (1e30, 0), (1, 1.7e9)])
@pytest.mark.parametrize("start", [{}, {"start": "farthest"}], ids=str)
def test_collinear_and_constant_columns_fit_at_any_scale(start, scale, shift, form):
    line = np.array([1, 2, 3.5, 4, 21, 22, 23.25])
    rows = np.column_stack([line + shift, 3 * line - 1, np.full(7, 5.0)]) * scale
    solver = mixture(rows, k=2, covariance=form)
    states = run(solver, **start)
    assert_never_rises(states)
    assert (states[-1].status, states[-1].notes) == (Status.CONVERGED, ())
    assert_allclose(np.sort(states[-1].params.means[:, 1]) / scale, [6.875, 65.25], rtol=1e-9)
    assert_array_equal(states[-1].params.means[:, 2], 5 * scale)


def test_identical_points_fit_one_component():
    last = run(mixture([[7, 7]] * 3, k=1))[-1]
    assert (last.status, last.notes, last.params.means.tolist()) == (Status.CONVERGED, (), [[7, 7]])


def test_a_start_is_floored_too():
    solver = mixture(A, k=2)
    start = run(solver, 0, centroids=[1, 13], covariances=[1e-200, 1])[0]
    assert codes(start) == ["start-adjusted"]
    assert_allclose(report(solver, start)["covariances"].ravel(), [1e-12 * A.var(), 1])


small_grids = st.integers(1, 3).flatmap(
    lambda dims: st.lists(st.lists(st.integers(-6, 6), min_size=dims, max_size=dims), min_size=2, max_size=14)
)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    rows=small_grids,
    k=st.integers(1, 4),
    form=st.sampled_from(FORMS),
    switches=st.sampled_from(SWITCHES),
    start=st.sampled_from(["kmeans", "random", "outside"]),
    scale=st.sampled_from([1, 1e-100, 0.1, 1e100]),
    shift=st.sampled_from([0, 1e9]),
)
def test_j_never_rises(rows, k, form, switches, start, scale, shift):
    rows = (np.array(rows) + shift) * scale
    solver = mixture(rows, k=k, covariance=form, **switches)
    assume(solver.points.distinct(max(k, 2)) == max(k, 2))
    outside = {"centroids": rows[0] + np.arange(k)[:, None] ** 4 * scale, "covariances": [scale**2] * k}
    states = run(solver, 25, **(outside if start == "outside" else {"start": start}))
    assert_never_rises(states)
    for state in states:
        solver.check(state)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1000),
    form=st.sampled_from(FORMS),
    switches=st.sampled_from(SWITCHES),
    scale=st.sampled_from([1e-90, 0.37, 1e90]),
    shift=st.sampled_from([0, 1e6]),
)
def test_shift_and_scale_change_no_label_and_no_verdict(seed, form, switches, scale, shift):
    rows, ends = blobs(120, 2, 3, seed, apart=4), []
    for version in (rows, (rows + shift) * scale):
        solver = mixture(version, k=3, covariance=form, **switches)
        last = run(solver, 60, centroids=version[:3])[-1]
        ends.append((solver.labels(last).tolist(), last.status, last.iteration, codes(last)))
    assert ends[0] == ends[1]


def test_what_cannot_be_held_is_refused():
    with pytest.raises(TooLarge, match="set covariance to diag"):
        mixture(np.eye(300), k=100)
    with pytest.raises(BadInput, match="standardize"):
        mixture(np.column_stack([A, A * 1e-300]), k=2)
    with pytest.raises(BadInput, match="overflows"):
        run(mixture(A * 1e100, k=2, covariance="fixed", variance=1e-300))
