"""A full class on one server, with and without one user fitting a million rows."""

import http.client
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import numpy as np

from scripts.live_server import Server

PAUSE = 0.5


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
    offsets = time.perf_counter() + 1 + np.random.default_rng(0).uniform(0, PAUSE, students)

    def study(run: str, first: float) -> None:
        stream, connection = (http.client.HTTPConnection(address, timeout=60) for _ in range(2))
        stream.request("GET", f"/api/runs/{run}/events")
        call = "init"
        for due in first + PAUSE * np.arange(steps):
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
