"""A row of weight w counts as w copies of it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.mixture.support import FORMS, blobs, codes, fit, mixture, published, report, run

FIELDS = ("centroids", "weights", "covariances", "log_likelihood", "bic", "inertia", "gap")


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("dims", [2, 5])
def test_whole_weights_equal_repeated_rows(dims, form, hard):
    rows, copies = blobs(1300, dims, 3), np.random.default_rng(0).integers(0, 4, 1300)
    weighted = mixture(rows, copies.astype(float), k=3, covariance=form, hard=hard)
    repeated = mixture(rows.repeat(copies, axis=0), k=3, covariance=form, hard=hard)
    steps = (run(solver, 4, centroids=rows[:3])[1:] for solver in (weighted, repeated))
    for ours, theirs in zip(*steps, strict=True):
        weighted.check(ours)
        assert_allclose(ours.J, theirs.J, rtol=1e-11)
        for name in FIELDS:
            assert_allclose(report(weighted, ours)[name], report(repeated, theirs)[name], 1e-9, 1e-11)
        for name, value in weighted.objective(ours).model_dump(exclude_none=True).items():
            assert_allclose(value, getattr(repeated.objective(theirs), name), rtol=1e-9)


def test_a_frequency_table_gives_the_published_fit():
    values, copies = np.unique(published("faithful")[:, 1], return_counts=True)
    found = report(*fit(values, weights=copies.astype(float), k=2, covariance="tied"))
    assert found["log_likelihood"] == pytest.approx(-1034.002, abs=1e-3)
    assert found["bic"] == pytest.approx(2 * 1034.002 + 4 * np.log(272), abs=2e-3)


def test_shares_of_one_give_the_fit_and_bic_of_the_rows():
    rows = published("faithful")
    solver, last = fit(rows, weights=np.full(272, 1 / 272), k=2)
    assert codes(last) == []
    assert report(solver, last)["bic"] == pytest.approx(2322.192, abs=1e-3)


@pytest.mark.parametrize("form", ["full", "spherical", "fixed"])
def test_a_far_row_of_weight_zero_changes_nothing_and_gets_a_label(form):
    rows = published("faithful")
    solver, last = fit([[1e12, -1e9], *rows], weights=np.r_[0.0, np.ones(272)], k=2, covariance=form)
    assert (codes(last), len(solver.labels(last))) == ([], 273)
    assert pytest.approx(fit(rows, k=2, covariance=form)[1].J, abs=1e-8) == last.J


def test_a_sample_is_drawn_by_weight():
    rng = np.random.default_rng(0)
    heavy = np.repeat([[20.0, 0], [20, 8]], 40, axis=0) + rng.normal(size=(80, 2))
    rows, weights = np.r_[rng.normal(size=(200_000, 2)), heavy], np.r_[np.ones(200_000), np.full(80, 2500)]
    assert_allclose(np.sort(fit(rows, weights=weights, k=3)[1].params.weights), [0.25, 0.25, 0.5])
