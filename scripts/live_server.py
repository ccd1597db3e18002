"""A real server in a process of its own, for tests, benchmarks and screenshots."""

import io
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from descent_lab.model import Floats

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Server:
    url: str
    client: httpx.Client
    process: subprocess.Popen[str]

    @property
    def pid(self) -> int:
        return self.process.pid

    def post(self, path: str, body: object = None) -> Any:
        """The answer's JSON; a refusal raises."""
        answer = self.client.post(path, json=body)
        if answer.is_error:
            raise RuntimeError(f"POST {path} answered {answer.status_code}: {answer.text}")
        return answer.json()

    def upload(self, rows: Floats) -> str:
        np.save(file := io.BytesIO(), rows)
        answer = self.client.post("/api/datasets/upload", files={"file": ("rows.npy", file)})
        return str(answer.raise_for_status().json()["id"])

    def memory(self, field: str = "VmRSS") -> int:
        """Bytes, on Linux. `VmHWM` is the peak."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return 1024 * int(re.findall(rf"{field}:\s*(\d+)", status)[0])

    def system_seconds(self) -> float:
        """The time that Linux has spent on the server's behalf, as in handing it fresh memory."""
        ticks = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[12]
        return int(ticks) / os.sysconf("SC_CLK_TCK")

    def reset_peak_memory(self) -> None:
        Path(f"/proc/{self.pid}/clear_refs").write_text("5")


@contextmanager
def serve(*flags: str, folder: Path | None = None, warm: bool = True, **popen: Any) -> Iterator[Server]:
    """A server on a free loopback port. With `warm`, its solvers are compiled."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [
            sys.executable,
            "-m",
            "descent_lab",
            "--port",
            "0",
            "--data-dir",
            str(folder or scratch),
            *flags,
        ]
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, **popen) as process:
            try:
                assert process.stdout
                url = re.findall(r"http://\S+(?=/ )", process.stdout.readline())[0]
                with httpx.Client(base_url=url, timeout=600, trust_env=False) as client:
                    _wait(client, warm)
                    yield Server(url, client, process)
            finally:
                process.terminate()


def _wait(client: httpx.Client, warm: bool) -> None:
    deadline = time.monotonic() + 900
    while not client.get("/api/health").json()["ready"] and warm:
        if time.monotonic() > deadline:
            raise TimeoutError("The server did not finish compiling.")
        time.sleep(0.1)
