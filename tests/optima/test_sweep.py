import json

import numpy as np
import pytest

from descent_lab.errors import Cancelled, StorageFull
from descent_lab.runs import solving
from descent_lab.solvers import silhouette
from descent_lab.store.inventory import items
from tests.optima.support import PAIRS, grid_of_blobs
from tests.support import Run, accepted, refused


def swept(client, **body):
    return accepted(client.post("/api/sweep", json=body), 201)


def stored(client):
    return {item.id for item in items(client.app.state.service.database)}


def test_each_k_gets_a_converged_run_on_one_copy_of_the_data(client):
    before = stored(client)
    answer = swept(client, points=PAIRS, k_min=1, k_max=6)
    results = answer["results"]
    assert [6 * result["J"] for result in results] == pytest.approx([401.5, 101.5, 1.5, 1, 0.5, 0])
    assert [result["silhouette"] is None for result in results] == [True, False, False, False, False, True]
    assert (answer["suggested_k"], answer["silhouette_sample"]) == (3, None)
    assert "silhouette" in answer["reason"]
    states = [accepted(client.get(f"/api/runs/{result['run']}")) for result in results]
    assert [(s["settings"]["k"], s["J"], s["status"]) for s in states] == [
        (result["k"], result["J"], "converged") for result in results
    ]
    assert len({state["dataset"] for state in states}) == 1
    for result in results:
        client.delete(f"/api/runs/{result['run']}")
    assert stored(client) == before


@pytest.mark.parametrize("method", ["kmeans", "mixture"])
def test_it_suggests_the_known_number_of_clusters(client, method):
    assert swept(client, method=method, example="faithful", k_min=1, k_max=5)["suggested_k"] == 2
    points = grid_of_blobs(3, 100)[0].tolist()
    assert swept(client, method=method, points=points, k_min=7, k_max=11)["suggested_k"] == 9


@pytest.mark.parametrize("settings", [{}, {"method": "mixture", "covariance": "tied"}])
def test_J_never_rises_even_from_single_starts_and_solve_repeats_each_fit(client, settings):
    points = np.random.default_rng(3).random((150, 2)).tolist()
    run = Run.create(client, points=points, seed=1, **settings)
    before = stored(client)
    results = run.sweep(k_min=8, k_max=30, effort="single")["results"]
    assert stored(client) == before
    assert (np.diff([result["J"] for result in results]) <= 1e-12).all()
    grown = [result for result in results if result["start"]]
    for result in (results[0], grown[0], grown[-1]):
        assert run.solve(k=result["k"], effort="single", **result["start"])["J"] == pytest.approx(
            result["J"], 1e-12
        )


def test_a_collapsed_fit_is_never_suggested(client):
    answer = swept(client, method="mixture", points=[*range(1, 9), 20], k_min=1, k_max=2)
    one, two = answer["results"]
    assert two["bic"] < one["bic"]
    assert (two["sound"], answer["suggested_k"]) == (False, 1)


def test_with_no_k_max_few_points_get_fewer_k(client):
    for answer in swept(client, points=PAIRS * 3), Run.create(client, points=PAIRS * 3).sweep():
        assert [result["k"] for result in answer["results"]] == [1, 2, 3, 4, 5, 6]


def test_nothing_is_suggested_without_a_silhouette(client):
    assert swept(client, points=PAIRS, k_min=1, k_max=1)["suggested_k"] is None


def test_a_sampled_silhouette_says_so(client, monkeypatch):
    monkeypatch.setattr(silhouette, "EXACT_ROWS", 200)
    monkeypatch.setattr(silhouette, "SAMPLE_ROWS", 100)
    answer = swept(client, example="blobs", n=300, k_min=2, k_max=3)
    assert (answer["silhouette_sample"], answer["notes"][-1]["code"]) == (100, "silhouette-sampled")


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"k_max": 7}, "lower k_max to 6"),
        ({"k_min": 4, "k_max": 3}, "k_min"),
        ({"k_min": 1, "k_max": 101}, "100 values"),
        ({"k_min": 0}, "k_min"),
        ({"k_max": True}, "k_max"),
        ({"k": 2}, "no `k`"),
        ({"method": "descent"}, "method"),
        ({"points": []}, "0 distinct"),
    ],
)
def test_refusals_store_nothing(client, body, named):
    before = stored(client)
    assert named in refused(client.post("/api/sweep", json={"points": PAIRS} | body), 422)
    assert stored(client) == before


@pytest.mark.parametrize("fault", [Cancelled(), StorageFull("The disk is full.")])
def test_a_sweep_that_stops_while_storing_leaves_nothing(client, monkeypatch, fault):
    def store_fit(service, draft, *rest):
        if draft.step.setup.settings.k == 3:
            raise fault
        return real(service, draft, *rest)

    real, before = solving.store_fit, stored(client)
    monkeypatch.setattr(solving, "store_fit", store_fit)
    assert client.post("/api/sweep", json={"points": PAIRS, "k_max": 4}).is_error
    assert stored(client) == before


def test_it_streams_its_progress(client):
    body = {"example": "uniform", "k_min": 2, "k_max": 12, "effort": "thorough"}
    answer = client.post("/api/sweep", json=body, headers={"Accept": "text/event-stream"})
    *shares, result = [json.loads(line[5:]) for line in answer.text.splitlines() if line.startswith("data:")]
    done = [share["done"] or 0 for share in shares]
    assert done == sorted(done)
    assert len(result["results"]) == 11


def test_a_mixture_sweep_says_when_components_outnumber_clusters(client):
    random = np.random.default_rng(0)
    peaked = random.normal(size=1_000) * random.choice([0.2, 2], 1_000) + random.choice([0, 40], 1_000)
    answer = swept(client, method="mixture", points=peaked.tolist(), k_min=1, k_max=5)
    assert answer["suggested_k"] == 4
    assert "stand apart best at k = 2" in answer["reason"]
