from benchmarks.limits import provoke
from scripts.live_server import serve


def test_each_limit_is_refused_under_a_cap_on_memory_and_the_server_goes_on():
    with serve() as server:
        assert [outcome for outcome in provoke(server) if outcome.status not in (413, 422)] == []
        assert server.post("/api/fit", {"example": "iris", "k": 3})["status"] == "converged"
