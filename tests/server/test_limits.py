from scripts.live_server import serve
from scripts.stress.limits import provoke


def test_each_limit_is_refused_under_a_cap_on_memory_and_the_server_goes_on():
    with serve() as server:
        outcomes = provoke(server)
        assert len(outcomes) >= 14
        assert {outcome.status for outcome in outcomes} >= {413, 422}
        assert [outcome for outcome in outcomes if outcome.status not in (413, 422)] == []
        assert server.post("/api/fit", {"example": "iris", "k": 3})["status"] == "converged"
