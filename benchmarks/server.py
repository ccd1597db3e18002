"""The server's own costs: a half-step, starting up, and memory."""

import os
import statistics
import tempfile
import time
from functools import partial

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from benchmarks.harness import Options, Section, ms
from scripts.chromium import launch
from scripts.live_server import Server, serve

_USABLE = "() => document.querySelector('[data-testid=plot][data-step]')"
_WAITING = "() => /compiling/i.test(document.body.innerText)"


def measure(options: Options) -> list[Section]:
    with serve() as server:
        early, late = _half_steps(server)
    with sync_playwright() as playwright, launch(playwright) as browser:
        warm = statistics.median(_start(browser, _USABLE)[0] for _ in range(5))
        with tempfile.TemporaryDirectory() as empty:
            cold, compiled = _start(browser, _WAITING, NUMBA_CACHE_DIR=empty)
    rows = 500_000 if options.quick else 5_000_000
    table = [
        ["a half-step on 1,000 points, steps 2 to 100", ms(early)],
        ["the same, steps 2,000 to 2,100", ms(late)],
        ["from the command to a usable page", f"{warm:.2f} s"],
        ["first start: to a page that says what it waits for", f"{cold:.2f} s"],
        ["first start: until k-means is compiled; until all is", compiled],
        *_memory(rows),
    ]
    method = (
        "Times are medians over REST, storage included, as an httpx client or Chromium sees them. Memory is "
        "the server's peak resident size from upload to 20 iterations, labels and objective, k = 16."
    )
    return [Section("The server", method, ["what", "measured"], table)]


def _half_steps(server: Server) -> tuple[float, float]:
    run = server.post("/api/runs", {"example": "uniform", "n": 1_000, "k": 8})["id"]
    times: list[float] = []
    state = {"next": None}
    while len(times) < 2_100:
        began = time.perf_counter()
        state = server.post(f"/api/runs/{run}/{'step' if state['next'] else 'init'}")
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:100]), statistics.median(times[2_000:])


def _start(browser: Browser, sign: str, **variables: str) -> tuple[float, str]:
    """Seconds until the page shows that sign, and until the solvers are ready."""
    with browser.new_page() as page:
        began = time.perf_counter()
        with serve(warm=False, env=os.environ | variables) as server:
            page.goto(server.url)
            page.wait_for_function(sign)
            shown = time.perf_counter() - began
            page.close()
            ready = []
            for field in ("ready_methods", "ready"):
                while not server.client.get("/api/health").json()[field]:
                    time.sleep(0.2)
                ready.append(f"{time.perf_counter() - began:.0f} s")
    return shown, "; ".join(ready)


def _memory(rows: int) -> list[list[str]]:
    random = np.random.default_rng(0)
    data = random.normal(size=(rows, 8)) + random.uniform(-3, 3, (16, 8))[random.integers(16, size=rows)]
    table = []
    for method in ("kmeans", "mixture"):
        with serve() as server:
            idle = server.memory()
            work = partial(_work, server, server.upload(data), method)
            work()
            peak = server.memory("VmHWM")
            measured = f"{(peak - idle) / data.nbytes:.2f}× the data, above {idle / 1e6:.0f} MB when idle"
            table.append([f"memory of a {method} run on {rows:,} × 8", measured])
            if method == "kmeans":
                for _ in range(5):
                    work()
                growth = (server.memory("VmHWM") - idle) / data.nbytes
                table.append(["after six such runs", f"{growth:.2f}×"])
    return table


def _work(server: Server, dataset: str, method: str) -> None:
    run = server.post("/api/runs", {"dataset": dataset, "method": method, "k": 16})["id"]
    server.post(f"/api/runs/{run}/converge", {"max_iterations": 20})
    for what in ("labels?format=binary", "objective"):
        server.client.get(f"/api/runs/{run}/{what}").raise_for_status()
