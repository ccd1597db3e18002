"""Killing the server in mid-step, mid-upload and mid-fit, and checking what it kept."""

import contextlib
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from descent_lab.store import inventory
from descent_lab.store.database import Database
from scripts.live_server import Server, serve

_UPLOAD = np.random.default_rng(0).normal(size=(100_000, 4))


@dataclass
class Ledger:
    """What the server answered, and what turned out to be wrong afterwards."""

    states: list[dict[str, Any]] = field(default_factory=list)
    datasets: list[str] = field(default_factory=list)
    lost: int = 0
    unreadable: int = 0
    stray_files: int = 0
    interrupted_writes: int = 0


def kill_repeatedly(folder: Path, kills: int) -> Ledger:
    ledger, delays = Ledger(), random.Random(0)
    for _ in range(kills):
        with serve(folder=folder) as server, ThreadPoolExecutor(3) as pool:
            ledger.stray_files += len(list(folder.glob("datasets/*.pending")))
            jobs = [
                pool.submit(_until_killed, partial(job, server, ledger)) for job in (_step, _upload, _fit)
            ]
            time.sleep(delays.uniform(0.3, 0.8))
            server.process.kill()
            for job in jobs:
                job.result()
        ledger.interrupted_writes += len(list(folder.glob("datasets/*.pending")))
    with serve(folder=folder) as server:
        _audit(server, folder, ledger)
    return ledger


def _until_killed(job: Callable[[int], None]) -> None:
    with contextlib.suppress(httpx.TransportError):
        for turn in range(10_000):
            job(turn)


def _step(server: Server, ledger: Ledger, turn: int) -> None:
    state = server.post("/api/runs", {"example": "uniform", "n": 2_000, "k": 8, "seed": turn})
    while state["next"]:
        ledger.states.append(state)
        state = server.post(f"/api/runs/{state['id']}/step")
    ledger.states.append(state)


def _upload(server: Server, ledger: Ledger, turn: int) -> None:
    ledger.datasets.append(server.upload(_UPLOAD))


def _fit(server: Server, ledger: Ledger, turn: int) -> None:
    ledger.states.append(server.post("/api/fit", {"example": "blobs", "n": 20_000, "k": 6, "seed": turn}))


def _audit(server: Server, folder: Path, ledger: Ledger) -> None:
    for state in ledger.states:
        kept = server.client.get(f"/api/runs/{state['id']}", params={"step": state["step"]}).json()
        ledger.lost += any(kept.get(name) != state[name] for name in ("phase", "J", "centroids"))
    for dataset in ledger.datasets:
        ledger.lost += server.client.get(f"/api/datasets/{dataset}").json().get("rows") != len(_UPLOAD)
    database = Database(folder, quota=0)
    items = inventory.items(database)
    database.close()
    known = set()
    for item in items:
        run = item.id if item.kind == "run" else server.post("/api/runs", {"dataset": item.id})["id"]
        answer = server.client.post(f"/api/runs/{run}/step")
        ledger.unreadable += answer.is_error
        known.add(answer.json().get("dataset"))
    ledger.stray_files += len({entry.name for entry in (folder / "datasets").iterdir()} - known)
