"""Trials are read like runs, and store nothing."""

import pytest

from tests.optima.test_sweep import stored
from tests.support import Run, accepted, refused


def trial_of(run, **body):
    return accepted(run.send("trial", **body))


@pytest.mark.parametrize("method", ["kmeans", "mixture"])
def test_a_trial_goes_where_a_fork_would(client, method):
    run = Run.create(client, method=method, example="faithful", k=3)
    run.init()
    before = stored(client), run.get()
    trial = trial_of(run, settings={"k": 2}, start="random", seed=4)
    assert (stored(client), run.get()) == before
    fork = run.fork(k=2)
    first = fork.init(start="random", seed=4)["step"]
    assert (trial["J"], trial["status"]) == (fork.converge()["J"], "converged")
    path = f"/api/runs/{trial['id']}"
    for forgotten in (False, True):
        if forgotten:
            client.app.state.service._trials.take(trial["id"])
        assert client.get(f"{path}/labels?step=1").json() == fork.get("labels", step=first + 1)
        assert client.get(f"{path}/states?first=1&last=2").json()["states"][1]["iteration"] == 1
        ours, theirs = (
            client.get(f"{path}/history").json()["history"],
            fork.get("history")["history"][first - 1 :],
        )
        assert [entry["J"] for entry in ours] == [entry["J"] for entry in theirs]


def test_a_trial_cannot_be_changed_and_goes_with_its_run(client):
    run = Run.create(client, example="faithful")
    trial = trial_of(run, half_steps=1)
    path, before = f"/api/runs/{trial['id']}", stored(client)
    assert (trial["step"], trial["phase"]) == (1, "assign")
    for call in ("step", "fork", "rewind"):
        assert client.post(f"{path}/{call}", json={"step": 0} if call == "rewind" else {}).is_client_error
    assert client.delete(path).is_client_error
    assert stored(client) == before
    assert "No trial" in refused(client.get(f"/api/runs/{run.id}~nonsense"), 404)
    client.delete(f"/api/runs/{run.id}")
    refused(client.get(path), 404)
