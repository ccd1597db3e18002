"""What is in memory is bounded, and dropping any of it changes no answer."""

from descent_lab.runs import solver_cache
from descent_lab.runs.cache import Cache
from tests.conftest import open_client
from tests.support import Run

MB = 10**6


def test_what_was_used_longest_ago_goes_first_and_the_biggest_is_free():
    cache = Cache(25 * MB)
    cache.put("huge", "huge", 900 * MB)
    for key in "ab":
        cache.put(key, key, 10 * MB)
    cache.get("huge")
    cache.get("a")
    cache.put("c", "c", 10 * MB)
    assert [cache.get(key) for key in ("huge", "a", "b", "c")] == ["huge", "a", None, "c"]


def test_runs_that_evict_each_other_step_as_they_do_with_room_for_all(client, tmp_path, monkeypatch):
    def interleaved(client):
        runs = [Run.create(client, example="iris", method=method) for method in ("kmeans", "mixture")]
        for run in runs:
            run.points(remove=[0])
        return [(run.step()["J"], run.labels()) for _ in range(8) for run in runs]

    monkeypatch.setattr(solver_cache, "_SOLVER_BYTES", 0)
    monkeypatch.setattr(solver_cache, "_TABLE_BYTES", 0)
    with open_client(tmp_path) as cramped:
        assert interleaved(cramped) == interleaved(client)
        assert len(cramped.app.state.service.cache._solvers._entries) == 1
