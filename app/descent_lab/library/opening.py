"""Taking a result to the page: as its file, or straight into a server."""

import atexit
import json
import re
import secrets
import subprocess
import sys
import tempfile
import webbrowser
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from descent_lab.library.guest import is_interactive
from descent_lab.runs import saved
from descent_lab.runs.service import RunService
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.steps import Step
from descent_lab.store.database import new_id
from descent_lab.store.records import Run

# A process of its own leaves this one's settings alone. It stops when this one ends and so closes its input.
_PRIVATE_SERVER = """
import signal, sys, tempfile, threading
from descent_lab.cli import main

threading.Thread(target=lambda: (sys.stdin.read(), signal.raise_signal(signal.SIGINT)), daemon=True).start()
with tempfile.TemporaryDirectory(prefix="descent-lab-", ignore_cleanup_errors=True) as folder:
    main(["--host", "127.0.0.1", "--port", "0", "--data-dir", folder])
"""


def save(snapshot: RunSnapshot, history: list[Step], path: Path) -> None:
    """Through a data folder, so that it is the very file that a server writes."""
    table = snapshot.table if snapshot.has_rows else None
    with tempfile.TemporaryDirectory() as folder:
        service = RunService(Path(folder), quota=sys.maxsize)
        with closing(service.database):
            run = Run(new_id(), None if table is None else new_id())
            service.store(run, history[: snapshot.step.number + 1], table)
            chunks = saved.save(service, run.id)
            with path.expanduser().open("wb") as file:
                file.writelines(chunks)


def show(
    snapshot: RunSnapshot, history: list[Step], server: str | None, browser: bool, block: bool | None
) -> str:
    with tempfile.TemporaryDirectory() as folder:
        save(snapshot, history, file := Path(folder, "run.descentlab"))
        content = file.read_bytes()
    base = (server or _private_server()[1]).rstrip("/")
    address = f"{base}/runs/{_upload(base, content, direct=server is None)}"
    if browser:
        webbrowser.open(address)
    if server is None and (not is_interactive() if block is None else block):
        print(f"The run is at {address}. Press Ctrl-C to go on.", file=sys.stderr)
        with suppress(KeyboardInterrupt):
            _private_server()[0].wait()
    return address


@cache
def _private_server() -> tuple["subprocess.Popen[str]", str]:
    # In a session of its own, or an interrupt meant for this process would stop it too.
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _PRIVATE_SERVER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    atexit.register(_stop, process)
    if not (process.stdout and (address := re.search(r"http://\S+", process.stdout.readline()))):
        raise RuntimeError("The server did not start; run descent-lab to see why.")
    return process, address[0]


def _stop(process: "subprocess.Popen[str]") -> None:
    # A forked child of ours may still hold its input open.
    with suppress(subprocess.TimeoutExpired):
        process.communicate(timeout=5)


def _upload(base: str, content: bytes, direct: bool) -> str:
    boundary = secrets.token_hex()
    head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="run.descentlab"\r\n\r\n'
    body = b"".join([head.encode(), content, f"\r\n--{boundary}--\r\n".encode()])
    request = Request(
        f"{base}/api/runs/open", body, {"Content-Type": f"multipart/form-data; boundary={boundary}"}
    )
    try:
        with build_opener(ProxyHandler({} if direct else None)).open(request) as answer:
            return str(json.load(answer)["id"])
    except HTTPError as error:
        raise RuntimeError(
            f"The server refused the run: {error.read(500).decode(errors='replace')}"
        ) from None
