"""The main job over REST, against worked examples."""

import io

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from sklearn.cluster import KMeans

from tests.support import Run, accepted, refused

B = [0, 2, 3, 5, 9, 10]
EIGHT = [[2, 10], [2, 5], [8, 4], [5, 8], [7, 5], [6, 4], [1, 2], [4, 9]]


def test_the_textbook_exercise(client):
    run = Run.create(client, points=EIGHT, k=3)
    run.init(centroids=[[2, 10], [5, 8], [1, 2]])
    assert run.converge(max_iterations=1)["centroids"] == [[2, 10], [6, 6], [1.5, 3.5]]
    end = run.converge()
    assert np.array(end["centroids"]) == approx(np.array([[11 / 3, 9], [7, 13 / 3], [1.5, 3.5]]))
    assert (end["status"], end["next"]) == ("converged", None)


def test_iris_ends_at_the_published_inertia_with_lloyds_labels(client):
    dataset = accepted(client.post("/api/datasets", json={"example": "iris"}), 201)
    run = Run.create(client, dataset=dataset["id"], k=3)
    points = np.array(run.get("points")["points"])
    start = points[[0, 50, 100]]
    run.init(centroids=start.tolist())
    assert run.converge()["inertia"] == approx(78.851441, abs=1e-6)
    assert run.labels() == KMeans(3, init=start, n_init=1, tol=0).fit(points).labels_.tolist()


def test_each_half_step_reports_its_own_labels_centroids_and_j(client):
    run = Run.create(client, points=B, k=2)
    assert (run.created["phase"], run.created["step"], run.created["next"]) == ("new", 0, "init")
    assert run.created["centroids"] is None
    started = run.init(centroids=[0, 2])
    assert (started["J"], started["inertia"], run.labels()) == (None, None, [None] * 6)
    assert (run.assign()["inertia"], run.labels()) == (123, [0, 1, 1, 1, 1, 1])
    updated = run.update()
    expected = {"revision": 3, "step": 3, "iteration": 1, "phase": "update", "next": "assign"}
    expected |= {"status": "running", "centroids": [[0], [5.8]], "sizes": [1, 5], "rows": 6, "columns": ["x"]}
    assert {name: updated[name] for name in expected} == expected
    assert (updated["inertia"], run.labels()) == (approx(50.8), [0, 1, 1, 1, 1, 1])
    assert (run.assign()["inertia"], run.labels()) == (approx(40.36), [0, 0, 1, 1, 1, 1])
    assert run.converge()["J"] == approx(56 / 3 / 6)
    assert run.labels(step=2) == [0, 1, 1, 1, 1, 1]
    assert run.get(step=3)["centroids"] == [[0], [5.8]]


def test_objective_splits_the_variance_and_foretells_the_update(client):
    run = Run.create(client, points=EIGHT, k=3)
    run.init(centroids=[[2, 10], [5, 8], [1, 2]])
    run.assign()
    parts = run.get("objective")
    assert parts["total"] == approx(np.var(EIGHT, axis=0).sum())
    assert parts["within"] + parts["between"] == approx(parts["total"])
    assert sum(parts["per_cluster"]) == approx(parts["J"])
    assert run.update()["J"] == approx(parts["within"])
    history = run.get("objective")["history"]
    assert [(entry["step"], entry["phase"]) for entry in history] == [
        (1, "init"),
        (2, "assign"),
        (3, "update"),
    ]
    assert [entry["J"] for entry in history] == [None, parts["J"], approx(parts["within"])]


def test_a_half_step_out_of_turn_is_refused(client):
    run = Run.create(client, points=B, k=2)
    assert "init" in refused(run.send("assign"), 409)
    refused(run.send("predict", points=[1]), 409)
    run.init()
    assert "assign" in refused(run.send("update"), 409)
    refused(run.send("approximate"), 409)
    refused(run.send("escape"), 409)
    assert run.get()["revision"] == 1


def test_a_stopped_run_answers_the_same_state_again(client):
    run = Run.create(client, points=B, k=2)
    end = run.converge()
    for call in ("assign", "approximate", "update", "step", "converge"):
        assert accepted(run.send(call)) == end


def test_explain_and_predict(client):
    run = Run.create(client, points=EIGHT, k=3)
    run.init(centroids=[[2, 10], [5, 8], [1, 2]])
    run.assign()
    explained = run.get("explain", row=1)
    assert (explained["point"], explained["squared_distances"], explained["label"]) == (
        [2, 5],
        [25, 18, 10],
        2,
    )
    assert run.predict(points=[[2, 11], [9, 9]])["labels"] == [0, 1]
    assert "2 columns" in refused(run.send("predict", points=[[1, 2, 3]]), 422)
    assert "below 8" in refused(client.get(f"{run.path}/explain?row=8"), 422)


def test_standardised_centroids_go_in_and_out_in_the_datas_units(client):
    points = np.array([[1000, 0], [3000, 0.1], [1000, 5], [3000, 5.1]])
    run = Run.create(client, points=points.tolist(), k=2, standardize=True)
    assert np.array(run.init(centroids=[[2000, 1], [2000, 4]])["centroids"]) == approx(
        np.array([[2000, 1], [2000, 4]])
    )
    end = run.converge()
    assert np.array(end["centroids"]) == approx(np.array([[2000, 0.05], [2000, 5.05]]))
    assert end["J"] == approx(1 + 0.05**2 / points[:, 1].var())
    assert run.predict(points=[[9000, 4]])["labels"] == [1]


def test_rows_with_a_missing_value_keep_their_place_in_every_format(client):
    run = Run.create(client, example="penguins", k=3, standardize=True)
    end = run.converge()
    assert (end["rows"], end["clustered_rows"], sum(end["sizes"])) == (344, 342, 342)
    assert "rows 4, 272" in {note["code"]: note["message"] for note in end["notes"]}["rows-left-out"]
    labels = run.labels()
    assert [row for row, label in enumerate(labels) if label is None] == [3, 271]
    numbers = [-1 if label is None else label for label in labels]
    assert np.load(io.BytesIO(client.get(f"{run.path}/labels?format=npy").content)).tolist() == numbers
    assert np.frombuffer(client.get(f"{run.path}/labels?format=binary").content, "<i2").tolist() == numbers
    binary = np.frombuffer(client.get(f"{run.path}/points?format=binary").content, "<f8").reshape(4, 344)
    np.testing.assert_array_equal(binary.T, np.array(run.get("points")["points"], dtype=float))
    colours = client.get(f"{run.path}/blend?palette=010203,040506,070809").content
    assert colours[12:15] == bytes(range(1 + 3 * labels[4], 4 + 3 * labels[4]))
    assert run.get("explain", row=4)["point"] == approx([36.7, 19.3, 193, 3450])
    assert "Row 4" in refused(client.get(f"{run.path}/explain?row=3"), 422)


@pytest.mark.parametrize(("standardize", "explained"), [(False, [0.9246, 0.0531]), (True, [0.7296, 0.2285])])
def test_principal_components_of_iris_explain_the_published_shares(client, standardize, explained):
    run = Run.create(client, example="iris", standardize=standardize)
    plane = run.get("projection", pca=True)
    assert [axis["explained"] for axis in plane["axes"]] == approx(explained, abs=1e-4)
    plotted = np.frombuffer(client.get(f"{run.path}/projection?pca=true&format=binary").content).reshape(
        2, -1
    )
    points = np.array(run.get("points")["points"])
    assert plotted == approx(np.array(plane["basis"]) @ (points - plane["origin"]).T)


def test_projection_onto_named_columns(client):
    run = Run.create(client, points=[[1, 2, 3], [4, 5, 6]], k=1)
    assert [axis["label"] for axis in run.get("projection", y="x1")["axes"]] == ["x2", "x1"]
    plotted = client.get(f"{run.path}/projection?x=x3&y=x1&format=binary").content
    assert np.frombuffer(plotted).tolist() == [3, 6, 1, 4]
    assert "'z'" in refused(client.get(f"{run.path}/projection?x=z"), 422)


def test_fit_answers_a_converged_run_with_labels(client):
    fitted = accepted(client.post("/api/fit", json={"points": B, "k": 2, "effort": "single"}), 201)
    assert (fitted["status"], fitted["inertia"]) == ("converged", approx(13.5, abs=5.2))
    assert fitted["labels"] == Run(client, fitted).labels()


def test_every_example_is_seeded_and_sized(client):
    for entry in accepted(client.get("/api/examples"))["datasets"]:
        size = {"n": 57} if entry["resizable"] else {}
        first, again, other = (
            Run.create(client, example=entry["name"], example_seed=seed, **size).get("points")["points"]
            for seed in (1, 1, 2)
        )
        assert first == again
        assert len(first) == size.get("n", entry["rows"])
        assert (first != other) == entry["resizable"] == (entry["credit"] is None)
