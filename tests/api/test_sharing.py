"""Share links and saved runs."""

import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from descent_lab.api.routing import to_json
from descent_lab.runs.shares import excerpt
from tests.conftest import open_client
from tests.support import Run, accepted, refused


def shared(run, **body):
    link = accepted(run.send("share", **body), 201)
    return link, Run(run.client, link)


def test_a_share_is_frozen_and_outlives_the_original(client):
    run = Run.create(client, example="blobs", k=4)
    end = run.converge()
    link, snapshot = shared(run, step=3)
    client.delete(run.path)
    state = snapshot.get()
    assert (state["frozen"], state["step"]) == (True, 3)
    for secret in (run.id, end["dataset"], link["key"]):
        assert secret not in json.dumps(state)
        assert secret.encode() not in client.get(f"{snapshot.path}/file").content
    for call, body in [("step", {}), ("converge", {}), ("rewind", {"step": 0}), ("points", {"remove": [0]})]:
        assert "fork" in refused(snapshot.send(call, **body), 409)
    refused(client.delete(snapshot.path), 409)
    refused(client.patch(snapshot.path, json={"name": "mine"}), 409)
    refused(client.delete(f"/api/datasets/{state['dataset']}"), 409)
    assert snapshot.fork().converge()["centroids"] == end["centroids"]
    assert snapshot.get() == state


def test_a_share_holds_no_other_column_and_no_erased_row(client):
    run = Run.create(client, example="penguins", k=2)
    run.converge()
    run.settings(columns=["bill_length_mm", "year"])
    run.points(remove=[0])
    end = run.converge()
    link, snapshot = shared(run, columns=["species"])
    assert link["columns"] == ["bill_length_mm", "year", "species"]
    content = zipfile.ZipFile(io.BytesIO(client.get(f"{snapshot.path}/file").content))
    everything = b"".join(map(content.read, content.namelist()))
    assert b"Adelie" in everything
    assert b"Torgersen" not in everything
    assert b"body_mass" not in everything
    assert {state["rows"] for state in snapshot.get("states")["states"]} == {343}
    assert (snapshot.get()["centroids"], snapshot.labels()) == (end["centroids"], run.labels())
    assert "'nothing'" in refused(run.send("share", columns=["nothing"]), 422)


@pytest.mark.parametrize("method", ["kmeans", "mixture"])
@pytest.mark.parametrize("restart", [False, True])
def test_an_erased_outlier_leaves_no_trace_in_centroids_or_scale(client, method, restart):
    kept = [1, 2, 3, 10, 11, 12]
    run = Run.create(client, points=[*kept, 987654.25], k=2, standardize=True, method=method)
    run.converge()
    run.points(remove=[6])
    run.converge()
    if restart:
        run.init()
        run.converge()
    snapshot = shared(run)[1]
    assert snapshot.get()["status"] == "converged"
    for state in snapshot.get("states")["states"]:
        assert state["scale"] == pytest.approx([np.std(kept)])
        assert np.max(state["centroids"]) <= 12
    copy = snapshot.fork()
    assert copy.init()["centroids"] == run.init()["centroids"]
    assert copy.converge()["J"] == run.converge()["J"]


def on_show(state):
    own = ("id", "dataset", "data_version", "settings", "frozen", "editable", "revision", "step", "last_step")
    return {name: value for name, value in state.items() if name not in own}


@pytest.mark.parametrize("method", ["kmeans", "mixture"])
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("edit", [{"add": [[3, 70]]}, {"remove": [5]}])
def test_a_share_is_the_step_on_show_with_its_history_since_the_data_changed(
    client, method, standardize, edit
):
    run = Run.create(client, example="faithful", k=3, method=method, standardize=standardize)
    run.converge(max_iterations=1)
    states = [run.points(**edit), *(run.step() for _ in range(4))]
    for shown, state in enumerate(states):
        snapshot = shared(run, step=state["step"])[1]
        assert list(map(on_show, snapshot.get("states")["states"])) == list(map(on_show, states[: shown + 1]))
        assert snapshot.labels() == run.labels(step=state["step"])
    copy = Run(client, accepted(opened(client, client.get(f"{snapshot.path}/file").content), 201))
    assert on_show(copy.converge()) == on_show(run.converge())


def test_rows_erased_before_the_start_cost_no_history(client):
    run = Run.create(client, example="faithful", k=3)
    run.points(remove=[0])
    run.init()
    edited = run.points(add=[[3, 70]])["step"]
    end = run.converge()["step"]
    assert shared(run)[1].get()["step"] == end - edited


def test_an_outlier_of_any_size_can_be_erased(client):
    run = Run.create(client, points=[1, 2, 3, 1e300], k=2, standardize=True)
    run.converge()
    assert run.points(remove=[3])["next"] == "init"


def test_an_excerpt_is_the_share_with_nothing_stored(client):
    run = Run.create(client, example="penguins", k=2)
    run.points(remove=[0])
    run.converge()
    service = client.app.state.service
    last = excerpt(service, service.snapshot(run.id), ["species"]).snapshots[-1]
    assert on_show(json.loads(to_json(last.report()))) == on_show(run.get())
    assert last.labels()[:2].tolist() == run.labels()[:2]
    assert last.table.names == [*run.get()["columns"], "species"]
    refused(client.get(f"/api/runs/{last.run.id}"), 404)


def test_a_share_of_a_huge_history_keeps_its_newest_steps(client, monkeypatch):
    monkeypatch.setattr("descent_lab.runs.shares._MOST_STEPS", 3)
    run = Run.create(client, example="uniform", k=6)
    end = run.converge()
    state = shared(run)[1].get()
    assert (state["step"], state["J"], state["status"]) == (3, end["J"], "converged")


def test_only_its_key_revokes_a_share(client):
    run = Run.create(client, points=[1, 2, 3])
    link, snapshot = shared(run)
    copy = snapshot.fork()
    refused(client.delete(f"/api/shares/{link['id']}", params={"key": "é"}), 404)
    refused(client.delete(f"/api/shares/{run.id}", params={"key": ""}), 404)
    assert client.delete(f"/api/shares/{link['id']}", params={"key": link["key"]}).status_code == 204
    refused(client.get(snapshot.path), 404)
    assert client.get(f"/runs/{snapshot.id}").status_code == 404
    assert copy.converge()["status"] == "converged"


def whole(run):
    private = ("id", "dataset", "data_version", "revision")
    states = [{k: v for k, v in state.items() if k not in private} for state in run.get("states")["states"]]
    table = run.client.get(f"{run.path}/labels?format=csv").text
    return states, run.get()["step"], table


def opened(client, content):
    return client.post("/api/runs/open", files={"file": ("run.descentlab", content)})


@pytest.fixture(scope="module")
def saved(client):
    run = Run.create(client, example="penguins", k=3, standardize=True, name="Pingüinos")
    run.converge(max_iterations=1)
    run.points(add=[[40, 18, 190, 4000]], remove=[0])
    run.settings(k=40)
    run.converge(max_iterations=1)
    run.settings(method="mixture", covariance="diag")
    run.rewind(step=run.converge(max_iterations=2)["step"] - 1)
    return run, client.get(f"{run.path}/file").content


def test_a_saved_run_opens_whole_on_another_installation(saved, tmp_path):
    run, content = saved
    with open_client(tmp_path) as other:
        copy = Run(other, accepted(opened(other, content), 201))
        assert whole(copy) == whole(run)
        assert copy.step()["J"] == run.get(step=run.get()["step"] + 1)["J"]
    assert not list(tmp_path.glob("datasets/*.pending"))


def repacked(content, change):
    source, file = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    entries = {name: source.read(name) for name in source.namelist()}
    change(entries)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return file.getvalue()


def test_files_that_are_no_saved_run_are_refused(client, saved):
    assert "not a saved run" in refused(opened(client, b"x,y\n1,2\n"), 422)
    assert "damaged" in refused(opened(client, saved[1][:-100]), 422)
    newer = repacked(saved[1], lambda entries: entries.update({"run.json": b'{"format": 99}'}))
    assert "newer" in refused(opened(client, newer), 422)
    bomb = repacked(saved[1], lambda entries: entries.update({"steps.jsonl": bytes(513 * 2**20)}))
    assert "512 MB" in refused(opened(client, bomb), 413)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


ODD_VALUES = st.sampled_from(
    [None, True, -1, 0, 1, 2.5, 10**30, float("nan"), "", "i", "assign", "\ud800", [], [1], [2, 6], {}]
)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(data=st.data(), value=ODD_VALUES)
def test_a_tampered_file_is_refused_or_opens_into_a_run_that_works(client, saved, data, value):
    def tamper(entries):
        documents = [name for name, content in entries.items() if content.startswith(b'{"')]
        name = data.draw(st.just("steps.jsonl") | st.sampled_from(documents))
        lines = [json.loads(line) for line in entries[name].splitlines()]
        holder, key = data.draw(st.sampled_from(list(places(lines))))
        holder[key] = value
        entries[name] = "\n".join(map(json.dumps, lines)).encode()

    answer = opened(client, repacked(saved[1], tamper))
    assert answer.status_code in (201, 413, 422)
    if answer.status_code == 201:
        run = Run(client, answer.json())
        for step in range(answer.json()["last_step"] + 1):
            assert client.get(f"{run.path}/objective?step={step}").status_code < 500
            assert run.fork(step=step).send("step").status_code < 500
