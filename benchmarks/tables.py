"""From a file to a stored table and its clusters, against pandas and scikit-learn."""

import io
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas
import polars as pl
from sklearn.cluster import KMeans

from benchmarks.harness import Options, Section, ms, race
from descent_lab.data.writing import Sheet, workbook
from scripts.live_server import Server, serve

COLUMNS, K = 12, 5
# Blobs this close overlap a little, so neither side is done after one update.
SPREAD = 1.5


def write_table(path: Path, rows: int) -> Path:
    random = np.random.default_rng(0)
    centres = random.normal(0, SPREAD, (K, COLUMNS))
    points = centres[random.integers(K, size=rows)] + random.normal(size=(rows, COLUMNS))
    pl.DataFrame(points, schema=[f"c{index}" for index in range(COLUMNS)]).write_csv(path, float_precision=6)
    return path


def ours(server: Server, path: Path, effort: str) -> Any:
    with path.open("rb") as file:
        dataset = server.client.post("/api/datasets/upload", files={"file": file}).raise_for_status().json()
    state = server.post("/api/fit", {"dataset": dataset["id"], "k": K, "effort": effort})
    assert state["status"] == "converged"
    return state["inertia"]


def peer(path: Path) -> Any:
    return KMeans(K, n_init=10, random_state=0).fit(pandas.read_csv(path)).inertia_


def memory_growth(path: Path, tiny: Path) -> int:
    """On a new server, after a tiny table has loaded the code."""
    with serve() as server:
        ours(server, tiny, "default")
        server.reset_peak_memory()
        before = server.memory()
        ours(server, path, "default")
        return server.memory("VmHWM") - before


def measure(options: Options) -> list[Section]:
    return [csv_to_clusters(options), other_formats(options)]


def csv_to_clusters(options: Options) -> Section:
    rounds = 1 if options.quick else 5
    sizes = (20_000, 200_000) if options.quick else (200_000, 2_000_000)
    with tempfile.TemporaryDirectory() as scratch:
        tiny, *paths = (write_table(Path(scratch, f"{rows}.csv"), rows) for rows in (100, *sizes))
        with serve() as server:
            inertias = [ours(server, paths[0], "default"), peer(paths[0])]
            jobs = {
                f"{name} {size}": job
                for size, path in enumerate(paths)
                for name, job in [
                    ("default", partial(ours, server, path, "default")),
                    ("single", partial(ours, server, path, "single")),
                    ("peer", partial(peer, path)),
                ]
            }
            times = race(jobs, rounds)
        assert inertias[0] <= inertias[1] * (1 + 1e-4), inertias
        rows = [
            [
                f"{sizes[size]:,} × {COLUMNS}",
                f"{path.stat().st_size / 1e6:.0f} MB",
                *(ms(times[f"{name} {size}"]) for name in ("single", "default", "peer")),
                f"{times[f'peer {size}'] / times[f'default {size}']:.1f}×",
                f"{memory_growth(path, tiny) / path.stat().st_size:.1f}× the file",
            ]
            for size, path in enumerate(paths)
        ]
    method = (
        f"A CSV of {K} overlapping blobs is uploaded over HTTP, stored, and fitted to convergence with "
        f"k={K}. The peer is pandas `read_csv` and scikit-learn `KMeans(n_init=10)`, in-process; on the "
        f"smaller file our inertia is {inertias[0] / inertias[1]:.6f} times theirs. Medians of {rounds} "
        f"alternating rounds. Ten times the rows take {times['default 1'] / times['default 0']:.1f} times as "
        "long. Memory is the growth of a server's peak resident size, after one tiny table."
    )
    header = ["table", "file", "effort single", "effort default", "peer", "default against peer", "memory"]
    return Section("From a CSV file to clusters", method, header, rows)


def send(server: Server, file: bytes, *calls: str) -> None:
    for call in calls:
        server.client.post(f"/api/datasets/{call}", files={"file": file}).raise_for_status()


def other_formats(options: Options) -> Section:
    rounds, rows = (1, 10_000) if options.quick else (5, 100_000)
    numbers = np.random.default_rng(0).normal(50, 20, (12, rows)).round(3)
    columns = {"shop": np.char.add("shop ", (np.arange(rows) % 500).astype(str))}
    columns |= {f"c{index}": column for index, column in enumerate(numbers)}
    book = workbook({"data": Sheet.of(columns)})
    pl.DataFrame(columns).head(1_000).write_parquet(parquet := io.BytesIO())
    with serve() as server:
        jobs = {
            f"{name} {len(calls)}": partial(send, server, file, *calls)
            for name, file in [("book", book), ("parquet", parquet.getvalue())]
            for calls in [("upload",), ("preview", "upload")]
        }
        times = race(
            {**jobs, "pandas": lambda: pandas.read_excel(io.BytesIO(book), engine="calamine")}, rounds
        )
    table = [
        [f"xlsx, {rows:,} × 13", ms(times["book 1"]), ms(times["book 2"]), ms(times["pandas"])],
        ["parquet, 1,000 × 13", ms(times["parquet 1"]), ms(times["parquet 2"]), ""],
    ]
    method = (
        "The file is sent over HTTP, read and stored. The peer, pandas `read_excel` with calamine, only "
        f"reads it, in-process. Medians of {rounds} alternating rounds."
    )
    return Section("Workbooks and parquet", method, ["file", "upload", "preview, then upload", "peer"], table)
