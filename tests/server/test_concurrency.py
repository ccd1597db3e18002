"""Real servers under several clients at once."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from descent_lab.data.examples import example
from scripts.live_server import serve
from scripts.stress.classroom import teach
from tests.support import Run, accepted

STREAM = {"Accept": "text/event-stream"}
# Small steps on many points: it does not converge within any test's patience.
ENDLESS = {"example": "uniform", "n": 200_000, "k": 30, "update_rule": "gradient", "step_size": 0.01}


@pytest.fixture(scope="module")
def two_workers():
    with serve("--workers", "2") as server:
        yield server


def fresh_connections(server):
    """Each request may reach either worker."""
    return httpx.Client(base_url=server.url, timeout=300, headers={"Connection": "close"}, trust_env=False)


def events(answer):
    name = None
    for line in answer.iter_lines():
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))


def test_eight_clients_on_two_workers_lose_no_step_and_repeat_none(two_workers, client):
    settings = {"example": "uniform", "n": 20_000, "k": 40}
    alone = Run.create(client, **settings)
    alone.converge(max_iterations=40)
    with fresh_connections(two_workers) as remote, ThreadPoolExecutor(8) as pool:
        run = Run.create(remote, **settings)
        states = list(pool.map(lambda _: run.step(), range(80)))
        assert sorted(state["step"] for state in states) == list(range(1, 81))
        assert run.get("objective")["history"] == alone.get("objective", step=80)["history"]
        assert run.labels() == alone.labels(step=80)


def test_a_follower_sees_steps_made_through_any_worker(two_workers):
    with fresh_connections(two_workers) as remote:
        run = Run.create(remote, example="uniform", k=6)
        with remote.stream("GET", f"{run.path}/events") as answer:
            heard = events(answer)
            assert next(heard) == ("revision", {"revision": 0, "step": 0})
            for step in range(1, 7):
                run.step()
                assert next(heard) == ("revision", {"revision": step, "step": step})
            remote.delete(run.path)
            assert list(heard) == [("deleted", {})]


def test_a_small_class_with_open_streams_gets_no_error_beside_a_fit(two_workers):
    lesson = teach(two_workers, students=60, steps=3, heavy_rows=50_000)
    assert (len(lesson.latencies), lesson.errors) == (180, [])
    assert lesson.fits >= 1


def test_a_stream_ends_with_the_usual_answer(client):
    run = Run.create(client, example="blobs")
    with client.stream("POST", f"{run.path}/converge", headers=STREAM) as answer:
        heard = list(events(answer))
    assert {name for name, _ in heard[:-1]} == {"progress"}
    assert heard[-1] == ("result", run.get())


def test_long_work_stops_when_its_client_goes_away_and_keeps_its_steps(rest):
    run = Run.create(rest, **ENDLESS)
    with rest.stream("POST", f"{run.path}/converge", json={"max_iterations": 10_000}, headers=STREAM) as s:
        next(data for _, data in events(s) if data["doing"].startswith("Iteration"))
    streamed = run.step()["iteration"]
    assert 0 < streamed < 10_000
    with pytest.raises(httpx.ReadTimeout):
        rest.post(f"{run.path}/converge", json={"max_iterations": 10_000}, timeout=0.3)
    state = run.step()
    assert state["status"] == "running"
    assert state["iteration"] < streamed + 10_000


def test_a_full_heavy_queue_answers_429_while_light_requests_go_on(client, monkeypatch):
    release = threading.Event()
    light = Run.create(client, example="blobs")
    state = light.get()

    class Slow:
        def report(self):
            release.wait(120)
            return state

    monkeypatch.setattr("descent_lab.runs.solving.fit", lambda *arguments: Slow())
    refusals = threading.Semaphore(0)

    def fit(_):
        answer = client.post("/api/fit", json={"example": "blobs", "n": 1_000_000, "k": 16})
        if answer.status_code == 429:
            refusals.release()
        return answer

    small = example("blobs", 30, 0)
    monkeypatch.setattr("descent_lab.api.schemas.requests.example", lambda *arguments: small)
    with ThreadPoolExecutor(14) as pool:
        answers = pool.map(fit, range(14))
        try:
            assert refusals.acquire(timeout=60)
            assert refusals.acquire(timeout=60)
            assert accepted(light.send("step"))["step"] == 1
        finally:
            release.set()
        answers = sorted(answers, key=lambda answer: answer.status_code)
    assert [answer.status_code for answer in answers] == [201] * 12 + [429] * 2
    assert answers[-1].headers["Retry-After"] == "2"


def test_a_quiet_stream_is_kept_alive(client, monkeypatch):
    monkeypatch.setattr("descent_lab.api.followers._PING_SECONDS", 0)
    stream = client.app.state.followers.follow(Run.create(client, points=[1, 2, 3]).id)
    heard = [client.portal.call(stream.__anext__) for _ in range(2)]
    client.portal.call(stream.aclose)
    assert (heard[0][:15], heard[1]) == (b"event: revision", b": ping\n\n")
