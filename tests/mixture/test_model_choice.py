"""Choosing k and the covariance form, and the units of a fixed σ."""

import csv
import io

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_wine

from tests.mixture.support import blobs, published
from tests.support import Run, accepted, refused

FAITHFUL = {"method": "mixture", "example": "faithful"}


def swept(client, **body):
    answer = accepted(client.post("/api/sweep", json={"method": "mixture", "k_max": 9, **body}), 201)
    return answer["results"], answer["results"][answer["suggested_k"] - 1]


@pytest.mark.parametrize("effort", ["single", "default"])
def test_old_faithful_is_tied_with_three_components_as_in_mclust(client, effort):
    results, best = swept(client, covariance="auto", effort=effort, **FAITHFUL)
    assert (best["k"], best["settings"]) == (3, {"covariance": "tied"})
    assert best["bic"] == pytest.approx(2314.3, abs=0.05)
    for result in results:
        state = accepted(client.get(f"/api/runs/{result['run']}"))
        assert (state["status"], state["bic"]) == ("converged", pytest.approx(result["bic"]))
        assert state["settings"]["covariance"] == result["settings"]["covariance"]


@pytest.mark.parametrize(("k", "form"), [(2, "full"), (3, "tied")])
@pytest.mark.parametrize("call", ["fit", "segment"])
def test_one_k_gets_its_best_form(client, call, k, form):
    state = client.post(f"/api/{call}", json={**FAITHFUL, "k": k, "covariance": "auto"}).json()
    assert (state["settings"]["covariance"], state["status"]) == (form, "converged")


def test_a_run_leaves_auto_to_solve(client):
    run = Run.create(client, covariance="auto", k=3, **FAITHFUL)
    assert "call solve, or name a form" in refused(run.send("init"), 422)
    assert run.solve()["settings"]["covariance"] == "tied"


def test_auto_passes_over_forms_that_are_too_large(client, monkeypatch):
    monkeypatch.setattr("descent_lab.solvers.mixture.family._MAX_COVARIANCE_NUMBERS", 1)
    assert swept(client, covariance="auto", k_max=3, **FAITHFUL)[1]["settings"] == {"covariance": "tied-diag"}


@pytest.mark.parametrize("rows", [published("faithful"), blobs(900, 2, 3)], ids=["few", "many"])
def test_solve_takes_up_each_fit_of_a_runs_sweep(client, rows):
    run = Run.create(client, method="mixture", points=rows.tolist(), standardize=True)
    for result in run.sweep(k_max=6, settings={"covariance": "auto"})["results"]:
        state = run.solve(k=result["k"], **result["start"])
        assert state["bic"] == pytest.approx(result["bic"], abs=0.01)
    starts = [entry["start"] for entry in run.get("history")["history"] if entry["phase"] == "init"]
    assert starts == ["search"] * 6


@pytest.mark.parametrize("seed", range(3))
def test_the_suggested_k_gets_the_whole_search(client, seed):
    body = {"method": "mixture", "points": load_wine().data.tolist(), "seed": seed}
    best = swept(client, **body)[1]
    assert best["bic"] <= client.post("/api/fit", json={**body, "k": best["k"]}).json()["bic"] + 1e-6


@pytest.mark.parametrize("effort", ["single", "default"])
def test_the_fixed_form_has_one_sigma_for_every_k(client, effort):
    results, best = swept(client, covariance="fixed", k_max=10, effort=effort, **FAITHFUL)
    assert best["k"] == 2
    assert len({client.get(f"/api/runs/{result['run']}").json()["variance"] for result in results}) == 1


def test_that_sigma_is_the_clusters_own_unless_one_is_set(client):
    rng = np.random.default_rng(0)
    rows = np.repeat(np.indices((3, 2)).reshape(2, -1).T * 30.0, 100, axis=0) + 3 * rng.normal(size=(600, 2))
    best = swept(client, covariance="fixed", points=rows.tolist())[1]
    assert (best["k"], best["settings"]["variance"]) == (6, pytest.approx(9, rel=0.15))
    best = swept(client, covariance="fixed", variance=4, points=rows.tolist())[1]
    assert client.get(f"/api/runs/{best['run']}").json()["variance"] == 4


def test_standardising_carries_a_set_sigma_into_the_new_units(client):
    run = Run.create(client, method="mixture", points=[0, 10, 20, 70], k=2, covariance="fixed", variance=29)
    before = run.init()
    after = run.settings(standardize=True)
    assert after["variance"] == pytest.approx(29 / 725)
    assert_allclose(after["covariances"], before["covariances"])
    assert run.settings(standardize=False)["variance"] == pytest.approx(29)
    assert run.settings(standardize=True, variance=2)["variance"] == 2


@pytest.mark.parametrize(
    ("form", "widths"),
    [
        ("spherical", {"sd": 2.5**0.5}),
        ("diag", {"sd(x)": 1, "sd(y)": 2}),
        ("full", {"sd(x)": 1, "sd(y)": 2, "cov(x, x)": 1, "cov(x, y)": 1, "cov(y, y)": 4}),
    ],
)
def test_the_centroid_export_has_the_fitted_widths(client, form, widths):
    points = [[1, 2]] * 3 + [[-1, -2]] * 3 + [[1, -2], [-1, 2]]
    run = Run.create(client, method="mixture", points=points, k=1, covariance=form)
    run.converge()
    (row,) = csv.DictReader(io.StringIO(client.get(f"/api/runs/{run.id}/export?what=centroids").text))
    assert {name: float(row[name]) for name in list(row)[5:]} == pytest.approx(widths)


@pytest.mark.parametrize("seed", range(3))
def test_j_falls_with_k_although_most_searches_are_short(client, seed):
    results = swept(client, seed=seed, **FAITHFUL)[0]
    assert (np.diff([result["J"] for result in results]) < 1e-9).all()
