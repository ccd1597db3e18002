"""`fit`, `solve` and `escape` over REST."""

import numpy as np
import pytest

from descent_lab.solvers.fit import EFFORT_PASSES
from descent_lab.solvers.registry import METHODS
from tests.optima.support import PAIRS, TRAP, grid_of_blobs, inertia
from tests.support import Run, accepted, refused

# The best known inertias, as published for Fisher's version of the data.
IRIS = {
    2: 152.348,
    3: 78.8514,
    4: 57.2285,
    5: 46.4462,
    6: 39.0400,
    7: 34.2982,
    8: 29.9889,
    9: 27.7861,
    10: 25.8341,
}


def fit(client, **body):
    return accepted(client.post("/api/fit", json=body), 201)


@pytest.mark.parametrize("k", IRIS)
def test_fit_reaches_the_best_known_inertia_on_iris(client, k):
    assert fit(client, example="iris", k=k)["inertia"] == pytest.approx(IRIS[k], rel=1e-5)


@pytest.mark.parametrize("standardize", [False, True])
def test_the_result_is_a_fixed_point_and_a_seed_repeats_it(client, standardize):
    body = {"points": (np.random.default_rng(0).random((800, 2)) * [1, 5]).tolist(), "k": 30}
    state, again = (fit(client, **body, standardize=standardize, seed=4) for _ in range(2))
    assert state["status"] == "converged"
    assert (state["centroids"], state["labels"]) == (again["centroids"], again["labels"])
    run = Run(client, state)
    run.init(centroids=state["centroids"])
    run.assign()
    assert run.labels() == state["labels"]
    assert np.allclose(run.update()["centroids"], state["centroids"], rtol=1e-12)


def test_timestamps(client):
    points = [1.7e9 + offset for offset in (0, 1, 2, 10, 11, 12)]
    state = fit(client, points=points, k=2)
    run = Run(client, state)
    assert state["inertia"] == 4
    assert state["labels"] == run.predict(points=points)["labels"] == [0, 0, 0, 1, 1, 1]
    assert run.get("silhouette")["silhouette"] == pytest.approx(0.865657, abs=1e-6)


@pytest.mark.parametrize(
    ("points", "k", "best"),
    [
        ([0, *(1.7e12 + offset for offset in (0, 10, 20, 100, 110, 120))], 3, 400),
        ([0, 2, 3, 5, 9, 10, 100_000], 3, 13.5),
        ([4] * 8 + [6, 9], 3, 0),
        (list(range(2000)), 1, 666_666_500),
        ([5], 1, 0),
    ],
)
def test_fit_on_awkward_columns(client, points, k, best):
    assert fit(client, points=points, k=k)["inertia"] == pytest.approx(best)


def test_a_mixture_fit_does_not_follow_the_units(client):
    points = [[x, y] for x in range(0, 10_000, 1000) for y in (0, 0.1, 5, 5.1)]
    labels = fit(client, method="mixture", points=points, k=2)["labels"]
    assert [label == labels[0] for label in labels] == [y < 1 for _, y in points]


def test_escape_leaves_a_local_optimum_and_then_finds_nothing_better(client):
    run = Run.create(client, points=PAIRS, k=3)
    run.init(centroids=TRAP)
    refused(run.send("escape"), 409)
    trapped = run.converge()
    freed = run.escape()
    assert (trapped["inertia"], freed["inertia"], freed["status"]) == (101, 1.5, "converged")
    jump = run.get(step=trapped["step"] + 1)
    assert (jump["phase"], jump["notes"][0]["code"]) == ("escape", "escape")
    assert np.count_nonzero(np.subtract(jump["centroids"], trapped["centroids"])) == 1
    stuck = run.escape()
    assert (stuck["step"], stuck["notes"][0]["code"]) == (freed["step"], "no-escape")


def test_repeated_escapes_mend_a_bad_start(client):
    rows, means = grid_of_blobs(5, 20)
    run = Run.create(client, points=rows.tolist(), k=25)
    run.init(centroids=rows[:25].tolist())
    inertias = [run.converge()["inertia"]]
    while not (state := run.escape())["notes"]:
        inertias.append(state["inertia"])
    assert len(inertias) > 2
    assert (np.diff(inertias) < 0).all()
    assert inertias[-1] == pytest.approx(inertia(rows, means))


@pytest.mark.parametrize(("points", "k"), [([1, 2, 3], 1), ([1, 2, 3], 3), ([7], 1)])
def test_escape_with_nowhere_to_go(client, points, k):
    run = Run.create(client, points=points, k=k)
    run.converge()
    assert run.escape()["notes"][0]["code"] == "no-escape"


def test_solve_searches_the_edited_points_of_a_run(client):
    run = Run.create(client, points=PAIRS[:4], k=3, standardize=True)
    run.init()
    run.points(add=PAIRS[4:])
    solved = run.solve()
    assert (solved["id"], solved["status"]) == (run.id, "converged")
    assert np.ravel(solved["centroids"]) == pytest.approx([0.5, 10.5, 20.5])
    assert run.solve(k=6, effort="thorough")["inertia"] == 0


def test_a_refused_solve_changes_nothing(client):
    run = Run.create(client, points=PAIRS, k=3)
    assert "6 distinct" in refused(run.send("solve", k=7), 422)
    refused(run.send("solve", k=2, centroids=TRAP), 422)
    refused(run.send("solve", position=[1]), 422)
    assert run.get() == run.created
    refused(Run.create(client, method="descent", function="x^2").send("solve"), 409)


@pytest.mark.parametrize("scale", [1e-130, 1e130])
def test_the_ends_of_the_range_of_numbers(client, scale):
    run = Run.create(client, points=[scale * value for value in PAIRS], k=3)
    run.init(centroids=[scale * value for value in TRAP])
    run.converge()
    assert run.escape()["inertia"] / scale**2 == pytest.approx(1.5)
    assert run.solve()["inertia"] / scale**2 == pytest.approx(1.5)
    assert run.sweep(k_max=5)["suggested_k"] == 3


@pytest.mark.parametrize("rule", ["gradient", "stochastic"])
def test_the_other_update_rules_start_from_the_search_too(client, rule):
    assert fit(client, points=PAIRS, k=3, update_rule=rule)["sizes"] == [2, 2, 2]


@pytest.mark.parametrize("method", ["kmeans", "mixture"])
def test_more_effort_never_ends_higher_even_if_the_search_goes_astray(client, monkeypatch, method):
    def astray(solver, thorough, progress):
        return solver.start_at(np.array([[-1.0], [1], [15]]))

    monkeypatch.setattr(METHODS[method], "search", astray)
    points = (np.repeat([0, 10, 20], 20) + np.random.default_rng(0).normal(size=60)).tolist()
    single, *others = (
        fit(client, method=method, points=points, k=3, effort=effort) for effort in EFFORT_PASSES
    )
    assert max(state["J"] for state in others) <= single["J"] * (1 + 1e-12)
