"""One user's big run holds nobody else up. How long things take is left to the benchmarks."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from descent_lab.api.routing import to_json
from descent_lab.store.database import FILE_NAME, Database
from tests.conftest import open_client
from tests.server.test_privacy import calls
from tests.support import Run, accepted, refused

# Each iteration stores new centroids of 3.2 kB.
SLOW = {"example": "uniform", "n": 1_000, "k": 200, "update_rule": "gradient", "step_size": 0.01}


@pytest.fixture
def run(client):
    made = Run.create(client, **SLOW)
    made.converge(max_iterations=20)
    return made


def test_others_write_while_a_run_is_forked_or_deleted(client, run, monkeypatch):
    other = Run.create(client, method="descent", function="x^2", step_size=1e-6)
    service = client.app.state.service
    monkeypatch.setattr("descent_lab.store.bulk._BATCH_BYTES", 10_000)
    monkeypatch.setattr("descent_lab.store.bulk.let_others_write", lambda: service.rename(other.id, "mine"))
    copy = run.fork()
    assert (turns := other.get()["revision"]) > 5
    assert copy.get("history") == run.get("history")
    assert copy.get(step=7)["centroids"] == run.get(step=7)["centroids"]
    client.delete(copy.path)
    assert other.get()["revision"] == 2 * turns


def test_a_fork_that_fails_half_way_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("descent_lab.store.bulk._BATCH_BYTES", 10_000)
    with open_client(tmp_path) as client:
        run = Run.create(client, **SLOW)
        run.converge(max_iterations=40)
    room_for_half = (tmp_path / FILE_NAME).stat().st_size + 100_000
    with open_client(tmp_path, quota=room_for_half / 1e9) as client:
        refused(client.post(f"{run.path}/fork"), 507)
        with client.app.state.service.database.reading() as db:
            assert db.execute("SELECT DISTINCT run FROM steps").get == run.id


def test_states_and_shares_are_bounded_by_their_own_steps_not_by_the_newest(run, monkeypatch):
    big = len(to_json(run.get()))
    end = run.settings(k=1)
    monkeypatch.setattr("descent_lab.api.routes.reading._STATES_BYTES", 3 * big)
    assert 3 <= len(run.get("states", first=2)["states"]) <= 4
    monkeypatch.setattr("descent_lab.runs.shares._MOST_NUMBERS", 3_500)
    share = Run(run.client, accepted(run.send("share"), 201)).get()
    assert (share["step"], share["settings"]["k"]) == (3, end["settings"]["k"])


def test_a_full_history_is_refused_and_a_share_carries_on(run, monkeypatch):
    monkeypatch.setattr("descent_lab.store.runs.MAX_HISTORY_BYTES", 30_000)
    end = run.step()
    monkeypatch.setattr("descent_lab.store.runs.FREE_STEPS", end["step"])
    assert "share" in refused(run.send("step"), 413)
    assert run.get() == end
    monkeypatch.setattr("descent_lab.runs.shares._MOST_STEPS", 5)
    assert Run(run.client, accepted(run.send("share"), 201)).fork().step()["iteration"] == 21


@pytest.mark.parametrize(("method", "call"), [("POST", "init"), ("GET", "slice"), ("GET", "seeding")])
def test_seeding_and_slices_stream_their_progress(client, run, method, call):
    run.step()
    answer = client.request(method, f"{run.path}/{call}", headers={"Accept": "text/event-stream"})
    events = [line for line in answer.text.splitlines() if line.startswith("event:")]
    assert (events[0], events[-1]) == ("event: progress", "event: result")


def test_no_step_is_stored_once_the_server_is_stopping(tmp_path, monkeypatch):
    with open_client(tmp_path) as client, ThreadPoolExecutor(1) as pool:
        run = Run.create(client, example="blobs")
        run.init()
        working, stopping = threading.Event(), client.app.state.scheduler.stopping
        check_quota = Database.check_quota

        def slowly(*arguments):
            working.set()
            stopping.wait(60)
            check_quota(*arguments)

        monkeypatch.setattr(Database, "check_quota", slowly)
        answer = pool.submit(run.send, "assign")
        assert working.wait(60)
        stopping.set()
        assert "stopped" in refused(answer.result(), 429)
        assert run.get()["step"] == 1


def test_no_call_queries_the_database_on_the_event_loop(client, run, monkeypatch):
    connection, on_the_loop = Database.connection, []

    def watched(database):
        on_the_loop.append(asyncio._get_running_loop() is not None)
        return connection(database)

    monkeypatch.setattr(Database, "connection", watched)
    small = Run.create(client, dataset=run.created["dataset"], k=2)
    small.converge()
    for call in ("runs", "fit", "sweep", "segment"):
        client.post(f"/api/{call}", json={"dataset": run.created["dataset"]})
    for method, path, request in calls(client, "/api/runs/{id}"):
        if method != "delete" and not path.endswith("/events"):
            client.request(method, path.format(id=small.id), **request)
    client.get(f"/runs/{small.id}")
    assert len(on_the_loop) > 100
    assert not any(on_the_loop)
