"""How quickly, and in how much memory, a request past each limit is refused."""

from benchmarks.harness import Options, Section, ms
from scripts.live_server import serve
from scripts.stress.limits import SPARE_MEMORY, provoke


def measure(options: Options) -> list[Section]:
    with serve() as server:
        outcomes = provoke(server)
    method = (
        f"The server may allocate {SPARE_MEMORY / 1e9:g} GB more than it holds when idle. The time includes "
        "sending the request."
    )
    rows = [[each.name, each.status, ms(each.seconds), f"{each.memory / 1e6:.0f} MB"] for each in outcomes]
    print(
        Section("Each refusal", method, ["request", "status", "time", "peak memory grew by"], rows).markdown()
    )
    worst = [
        len(outcomes),
        ms(max(each.seconds for each in outcomes)),
        f"{max(each.memory for each in outcomes) / 1e6:.0f} MB",
    ]
    return [Section("Refusals", method, ["limits provoked", "slowest refusal", "most memory"], [worst])]
