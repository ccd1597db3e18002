"""Tight, flat and coinciding components: each gets its true value, or a note that says why not."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.mixture.support import (
    FITTED_FORMS,
    assert_never_rises,
    codes,
    fit,
    matrices,
    mixture,
    published,
    report,
    run,
)
from tests.support import accepted

FAR_APART = [1, 2, 3, 10_000_001, 10_000_002, 10_000_003]
TIMESTAMPS = [0, *(1.7e12 + offset for offset in (0, 10, 20, 100, 110, 120))]


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def beside_a_flag(centres, flags):
    """A hundred rows for each centre."""
    return np.column_stack([np.repeat(centres, 100) + noise(100 * len(centres)), np.repeat(flags, 100)])


def in_order(solver, state):
    found = report(solver, state)
    order = np.argsort(found["centroids"][:, 0])
    return found["centroids"][order], matrices(found["covariances"], solver.points.dims)[order]


@pytest.mark.parametrize("form", FITTED_FORMS)
def test_clusters_ten_million_widths_apart(form):
    solver, last = fit(FAR_APART, k=2, covariance=form)
    means, covariances = in_order(solver, last)
    assert last.notes == ()
    assert_allclose(means.ravel(), [2, 10_000_002], rtol=1e-14)
    assert_allclose(covariances, 2 / 3, rtol=1e-9)


@pytest.mark.parametrize("dims", [1, 3])
@pytest.mark.parametrize(("far", "width"), [(2e6, 1), (1e11, 1), (10, 1e-8)])
def test_a_tight_cluster_gets_its_true_covariance(far, width, dims):
    groups = [noise(100, dims), far + width * noise(100, dims, seed=1)]
    solver, last = fit(np.concatenate(groups), k=2)
    assert last.notes == ()
    for group, covariance in zip(groups, in_order(solver, last)[1], strict=True):
        assert_allclose(covariance, np.cov((group - group[0]).T, bias=True), rtol=1e-8)


@pytest.mark.parametrize(("k", "variances"), [(2, [7700 / 3]), (3, [200 / 3] * 2)])
@pytest.mark.parametrize("seed", range(3))
def test_timestamps_beside_a_zero(seed, k, variances):
    solver, last = fit(TIMESTAMPS, k=k, seed=seed)
    assert_allclose(in_order(solver, last)[1].ravel()[1:], variances, rtol=1e-6)
    assert last.params.means[report(solver, last)["collapsed"]].tolist() == [[0]]


@pytest.mark.parametrize(("count", "dims"), [(100, 1), (100, 2), (300_000, 2)])
def test_a_sentinel_collapses_its_own_component_alone(count, dims):
    groups = [noise(count, dims), 20 + noise(count, dims, seed=1)]
    solver, last = fit(np.concatenate([*groups, np.full((1, dims), 99_999_999)]), k=3)
    assert last.params.means[report(solver, last)["collapsed"], 0].tolist() == [99_999_999]
    for group, covariance in zip(groups, in_order(solver, last)[1][:2], strict=True):
        assert_allclose(covariance, np.cov(group.T, bias=True), rtol=1e-8)


@pytest.mark.parametrize("form", ["full", "tied", "diag", "tied-diag"])
@pytest.mark.parametrize("seed", range(2))
def test_clusters_that_a_flag_agrees_with(seed, form):
    solver, last = fit(beside_a_flag([0, 10], [0, 1]), k=2, covariance=form, seed=seed)
    assert codes(last) == ["flat-group"]
    assert_allclose(in_order(solver, last)[0], [[0, 0], [10, 1]], atol=0.2)


def test_a_flag_that_cuts_across_the_clusters_does_not_win():
    solver, last = fit(beside_a_flag([0, 0, 10, 10], [0, 1, 0, 1]), k=2)
    assert last.notes == ()
    assert_allclose(in_order(solver, last)[0], [[0, 0.5], [10, 0.5]], atol=0.2)


def test_flowers_that_share_a_rounded_width_are_a_slice():
    rows = published("iris")
    start = {"centroids": [[5, 3.4, 1.4, 0.2], [5, 3.4, 1.5, 0.3], [6.3, 2.9, 4.9, 1.7]]}
    sliced = run(mixture(rows, k=3), covariances=[[0.1, 0.1, 0.1, 1e-6], [0.1] * 4, [1] * 4], **start)[-1]
    assert (codes(sliced), sliced.params.sizes[0]) == (["flat-slice"], 29)
    assert sliced.params.log_likelihood > fit(rows, k=3)[1].params.log_likelihood


@pytest.mark.parametrize("form", FITTED_FORMS)
@pytest.mark.parametrize("values", [[0, 1], [0, 1, 5]], ids=str)
def test_repeated_values_are_found_and_flagged(values, form):
    solver, last = fit(np.repeat(values, 20), k=len(values), covariance=form)
    assert codes(last) == ["collapsed"]
    assert_allclose(in_order(solver, last)[0].ravel(), values, atol=1e-12)


def test_copies_are_noted_unless_they_split_the_points():
    wide = {"k": 2, "covariance": "fixed", "variance": 1e6, "equal_weights": True}
    assert codes(fit(noise(50, 2), **wide)[1]) == ["coincident"]
    assert codes(fit(noise(50, 2), hard=True, **wide)[1]) == []
    assert codes(run(mixture(FAR_APART, k=2), centroids=[5e6, 5e6 + 1])[-1]) == ["coincident"]


def test_one_mean_with_two_widths_is_no_copy():
    half = np.concatenate([noise(200), 5 * noise(200, seed=1)])
    assert run(mixture([*half, *-half], k=2), centroids=[0, 0], covariances=[1, 9])[-1].notes == ()


@pytest.mark.parametrize("form", ["full", "tied", "diag"])
@pytest.mark.parametrize("far", [1e4, 1e7, 1e11])
@pytest.mark.parametrize("k", [1, 2, 3])
@pytest.mark.parametrize("start", ["kmeans", "random"])
def test_collinear_columns_with_a_lowered_floor(start, k, far, form):
    line = np.concatenate([noise(60), far + noise(60, seed=1)])
    solver = mixture(np.column_stack([line, 3 * line - 1, np.full(120, 5.0)]), k=k, covariance=form)
    states = run(solver, 40, start=start)
    assert_never_rises(states)
    solver.check(states[-1])
    if k < 3 and start == "kmeans":
        assert states[-1].notes == ()
        variances = line.reshape(k, -1).var(axis=1)
        truth = variances.mean() if form == "tied" else variances
        assert_allclose(in_order(solver, states[-1])[1][:, 0, 0], truth, rtol=1e-3)


@pytest.mark.parametrize("points", [FAR_APART, beside_a_flag([0, 10], [0, 1]).tolist()], ids=["far", "flag"])
def test_a_sweep_suggests_the_two_clusters(client, points):
    body = {"method": "mixture", "points": points, "k_min": 1, "k_max": 3}
    assert accepted(client.post("/api/sweep", json=body), 201)["suggested_k"] == 2


def test_a_sweep_does_not_count_copies_as_sound(client):
    body = {"method": "mixture", "covariance": "fixed", "variance": 1e6, "points": [1, 2, 3], "k_min": 1}
    answer = accepted(client.post("/api/sweep", json=body | {"k_max": 2}), 201)
    assert [result["sound"] for result in answer["results"]] == [True, False]
