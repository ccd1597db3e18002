"""A request past each limit, sent to a server whose memory is capped. Linux only."""

import io
import resource
import time
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from scripts.live_server import Server

SPARE_MEMORY = 1_000_000_000


@dataclass(frozen=True)
class Outcome:
    name: str
    status: int
    seconds: float
    memory: int


def provoke(server: Server) -> list[Outcome]:
    cap = server.memory("VmData") + SPARE_MEMORY
    resource.prlimit(server.pid, resource.RLIMIT_DATA, (cap, cap))
    outcomes = []
    for name, path, request in _requests(server):
        server.reset_peak_memory()
        before, began = server.memory(), time.perf_counter()
        status = server.client.post(path, timeout=120, **request).status_code
        outcomes.append(
            Outcome(name, status, time.perf_counter() - began, max(0, server.memory("VmHWM") - before))
        )
    return outcomes


def _requests(server: Server) -> Iterator[tuple[str, str, dict[str, Any]]]:
    upload, runs = "/api/datasets/upload", "/api/runs"
    run = server.post(runs, {"example": "blobs"})["id"]
    wide = server.upload(np.random.default_rng(0).normal(size=(50, 2_000)))
    yield "5,000,001 rows of CSV", upload, _file("t.csv", b"1,2\n" * 5_000_001)
    yield "5,100,000 rows of JSON", runs, {"content": b'{"points":[' + b"[1]," * 5_099_999 + b"[1]]}"}
    yield "2,049 columns", upload, _file("t.csv", (b"1," * 2_048 + b"1\n") * 10)
    yield "an npy that claims a billion rows", upload, _file("t.npy", _npy_header((10**9, 8)))
    yield "a parquet file that unpacks to 105 million cells", upload, _file("t.parquet", _parquet_bomb())
    yield "an xlsx that unpacks to 600 MB", upload, _file("t.xlsx", _zip_bomb("xl/worksheets/sheet1.xml"))
    yield "a saved run that unpacks to 600 MB", f"{runs}/open", _file("run", _zip_bomb("steps.jsonl"))
    yield "k = 1,001", runs, {"json": {"example": "blobs", "k": 1_001}}
    yield "10,001 iterations", f"{runs}/{run}/converge", {"json": {"max_iterations": 10_001}}
    yield (
        "a sweep over k = 1 to 1,000",
        "/api/sweep",
        {"json": {"example": "blobs", "k_min": 1, "k_max": 1_000}},
    )
    yield (
        "40 full covariances of 2,000 columns",
        runs,
        {"json": {"dataset": wide, "method": "mixture", "k": 40}},
    )
    yield "a formula 200 brackets deep", "/api/preview", {"json": {"function": "(" * 200 + "x" + ")" * 200}}
    yield "a formula of a million characters", "/api/preview", {"json": {"function": "x+" * 500_000 + "x"}}
    yield "values near 1e308, not standardised", runs, {"json": {"points": [1e308, -1e308]}}


def _file(name: str, content: bytes) -> dict[str, Any]:
    return {"files": {"file": (name, io.BytesIO(content))}}


def _npy_header(shape: tuple[int, int]) -> bytes:
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


def _parquet_bomb() -> bytes:
    zeros = np.zeros(5_000_000, np.int8)
    pl.DataFrame({f"c{index}": zeros for index in range(21)}).write_parquet(file := io.BytesIO())
    return file.getvalue()


def _zip_bomb(entry: str) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
        with archive.open(entry, "w") as packed:
            for _ in range(600):
                packed.write(bytes(2**20))
    return file.getvalue()
