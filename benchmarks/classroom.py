"""A full class on one server, with and without one user fitting a million rows."""

import http.client
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import numpy as np

from benchmarks.harness import Options, Section, ms
from scripts.live_server import Server, serve

_PAUSE = 0.5


@dataclass
class Lesson:
    latencies: list[float] = field(default_factory=list)
    errors: list[int] = field(default_factory=list)
    fits: int = 0


def teach(server: Server, students: int, steps: int, heavy_rows: int = 0) -> Lesson:
    """Each student follows and steps a 1,000-point run twice a second, and starts anew when it converges."""
    new_run = {"example": "uniform", "n": 1_000, "k": 6}
    runs = [server.post("/api/runs", new_run | {"example_seed": seed})["id"] for seed in range(students)]
    heavy = server.post("/api/datasets", {"example": "blobs", "n": heavy_rows})["id"] if heavy_rows else None
    lesson, over = Lesson(), threading.Event()
    # A light client, since it shares the cores with the server.
    address = urlsplit(server.url).netloc
    offsets = time.perf_counter() + 1 + np.random.default_rng(0).uniform(0, _PAUSE, students)

    def study(run: str, first: float) -> None:
        stream, connection = (http.client.HTTPConnection(address, timeout=60) for _ in range(2))
        stream.request("GET", f"/api/runs/{run}/events")
        call = "init"
        for due in first + _PAUSE * np.arange(steps):
            time.sleep(max(0, due - time.perf_counter()))
            connection.request("POST", f"/api/runs/{run}/{call}")
            answer = connection.getresponse()
            call = "step" if json.load(answer).get("next") else "init"
            # From when it was due, so that a slow answer cannot hide the wait of the next one.
            lesson.latencies.append(time.perf_counter() - due)
            if answer.status != 200:
                lesson.errors.append(answer.status)
        stream.close()
        connection.close()

    def fit() -> None:
        while heavy and not over.is_set():
            server.post("/api/fit", {"dataset": heavy, "k": 16, "seed": lesson.fits})
            lesson.fits += 1

    with ThreadPoolExecutor(students + 1) as pool:
        fitting = pool.submit(fit)
        try:
            list(pool.map(study, runs, offsets))
        finally:
            over.set()
        fitting.result()
    return lesson


def measure(options: Options) -> list[Section]:
    steps = 10 if options.quick else 60
    rows = []
    for workers, heavy_rows in [(1, 0), (1, 1_000_000), (2, 0), (2, 1_000_000)]:
        with serve("--workers", str(workers)) as server:
            lesson = teach(server, 200, steps, heavy_rows)
        times = map(ms, np.percentile(lesson.latencies, [50, 95, 100]))
        beside = f"{lesson.fits} fits of a million rows" if heavy_rows else "nothing"
        target = "250 ms" if heavy_rows else "50 ms"
        rows.append([workers, beside, f"{len(lesson.latencies):,}", len(lesson.errors), *times, target])
    method = (
        "200 clients on loopback each hold an event stream open and step their own 1,000-point run twice a "
        f"second, for {steps * _PAUSE:.0f} s. Time counts from when a step was due. The clients share the "
        "cores with the server. The fits (k = 16, default effort) follow one another without a pause."
    )
    header = [
        "workers",
        "meanwhile",
        "steps",
        "errors",
        "median",
        "95th percentile",
        "slowest",
        "target (95th)",
    ]
    return [Section("A full class", method, header, rows)]
