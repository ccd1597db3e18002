"""Every other call, on small, usual and ten times the usual data, to see that none grows too fast."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import polars as pl

from benchmarks.harness import Options, Section, ms, seconds
from descent_lab.model import Floats
from scripts.live_server import Server, serve

Job = Callable[[], object]

_COLUMNS = 8
_K = 8
_MAIN = {
    *("upload CSV", "create a run", "export CSV", "share", "save to a file", "open the file", "web page"),
    *("fit", "fit a mixture", "sweep, k = 2 to 8", "segment", "report", "apply to another table"),
}


def measure(options: Options) -> list[Section]:
    sizes = (1_000, 10_000, 100_000) if options.quick else (1_000, 100_000, 1_000_000)
    with serve() as server:
        small, usual, large = (_medians(server, rows) for rows in sizes)
    table = [
        [
            name,
            ms(small[name][0]),
            ms(usual[name][0]),
            ms(taken),
            f"{taken / usual[name][0]:.1f}×",
            ms(system),
        ]
        for name, (taken, system) in large.items()
    ]
    header = ["call", *(f"{rows:,} rows" for rows in sizes), "growth", "system"]
    detail = (
        "Growth is the cost of ten times the rows; system is the operating system's part of the largest call."
    )
    print(Section("Every call", detail, header, table).markdown())
    method = (
        f"On overlapping blobs with {_COLUMNS} columns and a text column, k = {_K}. Each figure is the "
        "median of three first calls, on new data."
    )
    return [Section("Other calls", method, header[:4], [row[:4] for row in table if row[0] in _MAIN])]


def _medians(server: Server, rows: int) -> dict[str, Floats]:
    """For each call, its seconds in all and in the operating system."""
    times = defaultdict(list)
    for seed in range(3):
        for name, job in _jobs(server, rows, seed):
            before = server.system_seconds()
            times[name].append((seconds(job), server.system_seconds() - before))
    return {name: np.median(taken, axis=0) for name, taken in times.items()}


def _jobs(server: Server, rows: int, seed: int) -> Iterator[tuple[str, Job]]:
    """In order: each job is run before the next is set up."""
    random = np.random.default_rng(seed)
    blob = random.integers(_K, size=rows)
    data = (random.normal(size=(rows, _COLUMNS)) + random.uniform(-2, 2, (_K, _COLUMNS))[blob]).round(4)
    frame = pl.DataFrame(data).with_columns(kind=pl.Series(np.array(list("abcdefgh"))[blob]))
    frame.write_parquet(parquet := io.BytesIO())
    made: list[dict[str, str]] = []

    def send(path: str, name: str, content: bytes) -> None:
        # As a file: httpx copies what is left of plain bytes after every write to the socket.
        answer = server.client.post(path, files={"file": (name, io.BytesIO(content))})
        made.append(answer.raise_for_status().json())

    def post(path: str, **body: object) -> Job:
        return lambda: made.append(server.post(path, body))

    def get(path: str) -> Job:
        return lambda: server.client.get(path).raise_for_status()

    yield "upload parquet", partial(send, "/api/datasets/upload", "t.parquet", parquet.getvalue())
    yield "upload CSV", partial(send, "/api/datasets/upload", "t.csv", frame.write_csv().encode())
    dataset = made[-1]["id"]
    yield "create a run", post("/api/runs", dataset=dataset, k=_K)
    run = f"/api/runs/{made[-1]['id']}"
    yield "init (k-means++)", post(f"{run}/init")
    yield "first assign", post(f"{run}/assign")
    yield "slice", get(f"{run}/slice")
    yield "converge, 10 iterations", post(f"{run}/converge", max_iterations=10)
    for name, path in {
        "objective": "objective",
        "explain": "explain?row=7",
        "one row": f"row?row={rows // 2}",
        "labels, JSON": "labels",
        "labels at an earlier step": "labels?format=binary&step=2",
        "projection, two columns": "projection?format=binary",
        "projection, principal components": "projection?format=binary&pca=true",
        "profiles": "profiles",
        "cross-table": "groups?column=kind",
        "export CSV": "labels?format=csv",
    }.items():
        yield name, get(f"{run}/{path}")
    yield "predict, a tenth as many points", post(f"{run}/predict", points=data[: rows // 10].tolist())
    yield "fork", post(f"{run}/fork")
    yield "rewind", post(f"{run}/rewind", step=3)
    yield "add a point", post(f"{run}/points", add=[[0] * _COLUMNS])
    yield "assign after it", post(f"{run}/assign")
    yield "standardise", post(f"{run}/settings", standardize=True)
    yield "share", post(f"{run}/share")
    yield "save to a file", get(f"{run}/file")
    yield "open the file", partial(send, "/api/runs/open", "run", server.client.get(f"{run}/file").content)
    yield "fit", post("/api/fit", dataset=dataset, k=_K)
    yield "web page", get(f"/api/runs/{made[-1]['id']}/page")
    yield "escape", post(f"/api/runs/{made[-1]['id']}/escape")
    yield "fit a mixture", post("/api/fit", dataset=dataset, k=_K, method="mixture")
    yield "sweep, k = 2 to 8", post("/api/sweep", dataset=dataset, k_min=2, k_max=_K)
    yield "segment", post("/api/segment", dataset=dataset)
    run = f"/api/runs/{made[-1]['id']}"
    yield "report", get(f"{run}/report")
    yield "apply to another table", post(f"{run}/predict", dataset=dataset)
