"""How long a class waits for its steps."""

import numpy as np

from benchmarks.harness import Options, Section, ms
from scripts.live_server import serve
from scripts.stress.classroom import PAUSE, teach


def measure(options: Options) -> list[Section]:
    steps = 10 if options.quick else 40
    rows = []
    for workers, heavy_rows in [(1, 0), (1, 1_000_000), (2, 0), (2, 1_000_000)]:
        with serve("--workers", str(workers)) as server:
            lesson = teach(server, 200, steps, heavy_rows)
        times = map(ms, np.percentile(lesson.latencies, [50, 95, 100]))
        beside = f"{lesson.fits} fits of a million rows" if heavy_rows else "nothing"
        rows.append([workers, beside, f"{len(lesson.latencies):,}", len(lesson.errors), *times])
    method = (
        "200 clients on loopback each hold an event stream open and step their own 1,000-point run twice a "
        f"second, for {steps * PAUSE:.0f} s. Time counts from when a step was due. The clients share the "
        "cores with the server. The fits (k = 16, default effort) follow one another without a pause."
    )
    header = ["workers", "meanwhile", "steps", "errors", "median", "95th percentile", "slowest"]
    return [Section("A full class", method, header, rows)]
