"""Edits, settings, rewinding and forking."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from tests.support import Run, accepted, refused

B = [0, 2, 3, 5, 9, 10]


def essentials(state):
    return {name: state[name] for name in ("step", "phase", "status", "J", "centroids", "sizes", "rows")}


def test_an_empty_run_takes_its_columns_from_the_first_points(client):
    run = Run.create(client, points=[], k=3)
    assert "add 3 more" in refused(run.send("step"), 422)
    assert run.points(add=[[0, 0], [0, 0], [1, 1]])["columns"] == ["x", "y"]
    assert "2 distinct points" in refused(run.send("init"), 422)
    assert run.points(add=[[5, 5]])["next"] == "init"
    assert run.converge()["inertia"] == 0


def test_columns_name_inline_points_or_pick_among_them(client):
    assert Run.create(client, points=[[1, 2]], columns=["age", "pay"]).created["columns"] == ["age", "pay"]
    assert Run.create(client, points=[[1, 2]], columns=["y"]).get("points")["points"] == [[2]]
    assert Run.create(client, points=[], columns=["t"]).points(add=[4, 5])["rows"] == 2


def test_an_edit_carries_on_from_the_centroids_and_changes_this_run_alone(client):
    dataset = accepted(client.post("/api/datasets", json={"points": B}), 201)["id"]
    run, other = (Run.create(client, dataset=dataset, k=2) for _ in range(2))
    run.init(centroids=[0, 2])
    before = run.converge()
    edited = run.points(remove=[0], add=[100])
    assert (edited["next"], edited["J"], edited["centroids"]) == ("assign", None, before["centroids"])
    assert edited["data_version"] != before["data_version"]
    assert run.get("points")["points"] == [[2], [3], [5], [9], [10], [100]]
    assert run.converge()["centroids"] == [[5.8], [100]]
    assert other.get("points") == run.get("points", step=before["step"])
    assert run.points(remove=[0, 1, 2, 3, 4])["next"] == "init"


def test_settings_keep_the_centroids_unless_k_or_columns_change(client):
    run = Run.create(client, example="iris", k=3)
    before = run.converge()
    scaled = run.settings(standardize=True, k=3)
    assert (scaled["next"], scaled["J"], scaled["status"]) == ("assign", None, "running")
    assert np.array(scaled["centroids"]) == approx(np.array(before["centroids"]))
    run.assign()
    assert run.get("objective")["total"] == approx(4)
    assert run.settings(k=2)["next"] == "init"
    run.init()
    assert run.settings(columns=["petal_width"])["next"] == "init"
    assert "does not hold numbers" in refused(run.send("settings", columns=["species"]), 422)


def test_standardisation_is_fixed_at_each_init(client):
    run = Run.create(client, points=[-1, 1], k=1, standardize=True)
    run.init()
    assert run.points(add=[-7, 7])["scale"] == [1]
    assert run.converge()["J"] == 25
    assert run.init()["scale"] == [5]
    assert run.converge()["J"] == approx(1)


def test_undone_steps_stay_until_the_run_moves(client):
    run = Run.create(client, points=B, k=2)
    run.init(centroids=[0, 2])
    end = run.converge()
    back = run.rewind(step=2)
    assert (back["step"], back["last_step"], back["revision"]) == (2, end["step"], end["revision"] + 1)
    assert len(run.get("objective")["history"]) == 2
    assert essentials(run.rewind(step=end["step"])) == essentials(end)
    run.rewind(step=2)
    assert run.points(add=[4])["last_step"] == 3
    assert "0 to 3" in refused(client.get(f"{run.path}?step=4"), 422)
    assert run.rewind(step=2)["rows"] == 6


def test_a_stale_revision_is_refused(client):
    run = Run.create(client, points=B, k=2)
    run.step(if_revision=0)
    for call, body in [("step", {}), ("converge", {}), ("rewind", {"step": 0}), ("fork", {}), ("init", {})]:
        assert "revision 1" in refused(run.send(call, if_revision=0, **body), 409)
    refused(client.delete(f"{run.path}?if_revision=0"), 409)
    assert run.get()["revision"] == 1


def test_a_fork_has_the_history_and_outlives_its_parent(client):
    run = Run.create(client, points=B, k=2, name="first")
    run.points(add=[11])
    end = run.converge()
    fork, three = run.fork(step=3), run.fork(k=3, name="three")
    assert fork.get("objective")["history"] == run.get("objective")["history"][:3]
    assert (three.created["phase"], three.created["next"], three.created["name"]) == (
        "settings",
        "init",
        "three",
    )
    assert client.delete(run.path).status_code == 204
    refused(client.get(run.path), 404)
    assert essentials(fork.converge()) == essentials(end)


def test_inline_data_goes_with_its_last_run_and_other_data_stays(client):
    run = Run.create(client, points=B)
    fork, inline = run.fork(), f"/api/datasets/{run.created['dataset']}"
    client.delete(run.path)
    assert "in use" in refused(client.delete(inline), 409)
    client.delete(fork.path)
    refused(client.get(inline), 404)

    dataset = accepted(client.post("/api/datasets", json={"points": B, "columns": ["b"]}), 201)
    client.delete(Run.create(client, dataset=dataset["id"]).path)
    assert accepted(client.get(f"/api/datasets/{dataset['id']}")) == dataset
    assert client.delete(f"/api/datasets/{dataset['id']}").status_code == 204
    refused(client.post("/api/runs", json={"dataset": dataset["id"]}), 404)


def test_big_arrays_that_steps_share_survive_rewinding_and_forking(client):
    points = np.random.default_rng(0).normal(size=(400, 12))
    run = Run.create(client, points=points.tolist(), k=20)
    end = run.converge()
    run.rewind(step=3)
    fork = run.fork()
    assert essentials(run.converge()) == essentials(end)
    client.delete(run.path)
    assert essentials(fork.converge()) == essentials(end)


CALLS = st.sampled_from(
    [
        *[("step", {})] * 4,
        ("init", {"start": "random", "seed": 3}),
        ("converge", {"max_iterations": 2}),
        ("points", {"add": [[0.5, -2]], "remove": [1]}),
        ("settings", {"k": 2}),
        ("settings", {"standardize": True}),
        ("settings", {"update_rule": "stochastic", "batch_size": 5}),
    ]
)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(calls=st.lists(CALLS, min_size=1, max_size=10), data=st.data())
def test_rewinding_and_replaying_gives_the_same_states(client, calls, data):
    run = Run.create(client, example="uniform", n=40, k=4)
    states = [run.created] + [accepted(run.send(call, **body)) for call, body in calls]
    labels = run.labels()
    back = data.draw(st.integers(0, len(calls) - 1))
    run.rewind(step=states[back]["step"])
    replayed = [accepted(run.send(call, **body)) for call, body in calls[back:]]
    assert list(map(essentials, replayed)) == list(map(essentials, states[back + 1 :]))
    assert run.labels() == labels


def test_a_change_from_an_earlier_step_keeps_the_newest_points_and_every_step(client):
    run = Run.create(client, points=[0, 1, 10], k=2)
    run.init(centroids=[0, 1])
    run.converge()
    head = run.points(add=[11, 12])
    back = run.settings(from_step=1)
    assert (back["rows"], back["centroids"], back["step"]) == (5, [[0], [1]], head["step"] + 1)
    assert run.get(step=head["step"])["centroids"] == head["centroids"]
    assert run.points(from_step=1, remove=[0])["centroids"] == [[0], [1]]
    assert run.converge(from_step=0)["sizes"] in ([1, 3], [3, 1])


def test_a_refused_start_changes_neither_k_nor_the_step(client):
    run = Run.create(client, points=[0, 1, 10], k=2)
    before = run.init()
    refused(run.send("init", from_step=0, settings={"k": 3}, centroids=[[0, 0], [1, 1], [2, 2]]), 422)
    assert run.get() == before
    assert run.init(settings={"k": 3}, centroids=[0, 1, 2])["settings"]["k"] == 3


def test_the_history_names_each_start(client):
    run = Run.create(client, points=[0, 1, 10], k=2)
    run.step()
    run.init(start="random", seed=2)
    run.init(centroids=[0, 1])
    run.solve()
    starts = [entry["start"] for entry in run.get("history")["history"] if entry["phase"] == "init"]
    assert starts == ["kmeans++", "random", "given", "search"]


def test_an_export_before_any_assign_has_no_cluster_column(client):
    run = Run.create(client, points=[0, 1, 10], k=2)
    run.init()
    assert client.get(f"{run.path}/export").text.split() == ["x", "0", "1", "10"]
