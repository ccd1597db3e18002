"""The descent-lab command."""

import os
import resource
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from descent_lab.cli import main
from descent_lab.config import Config
from scripts.live_server import ROOT, serve
from tests.conftest import open_client
from tests.server.test_concurrency import ENDLESS, STREAM
from tests.support import Run, accepted


def complaint(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main([str(argument) for argument in arguments])
    assert "\n" not in stopped.value.code
    return stopped.value.code


def test_a_busy_port_gets_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in complaint("--port", taken.getsockname()[1], "--data-dir", tmp_path)


def test_an_unusable_data_folder_gets_one_line(tmp_path):
    (tmp_path / "file").write_text("not a folder")
    assert "--data-dir" in complaint("--port", 0, "--data-dir", tmp_path / "file" / "data")
    (tmp_path / "descent-lab.sqlite").write_text("not a database, though long enough to have a header")
    assert "not a database" in complaint("--port", 0, "--data-dir", tmp_path)


def test_flags_win_over_variables_and_both_are_checked(monkeypatch):
    monkeypatch.setenv("DESCENT_LAB_WORKERS", "many")
    assert "--workers cannot be 'many'" in complaint()
    assert "--allow-origin cannot be 'example.edu'" in complaint(
        "--workers", 1, "--allow-origin", "example.edu"
    )


def test_every_flag_is_documented():
    manual = (ROOT / "docs" / "serving.md").read_text("utf-8")
    assert [name for name in Config.model_fields if f"`--{name.replace('_', '-')}" not in manual] == []


@pytest.mark.parametrize("workers", ["1", "2"])
def test_ctrl_c_stops_it_cleanly_with_streams_open(workers):
    with serve("--workers", workers, stderr=subprocess.PIPE) as server:
        run = Run.create(server.client, **ENDLESS)
        with (
            server.client.stream("GET", f"{run.path}/events"),
            server.client.stream(
                "POST", f"{run.path}/converge", json={"max_iterations": 10_000}, headers=STREAM
            ),
        ):
            server.process.send_signal(signal.SIGINT)
            # A stream that held it up would be cut off after the grace period, with a message.
            assert server.process.communicate(timeout=60) == ("", "")
        assert server.process.returncode == 0


def test_runs_lists_and_prunes_only_what_is_asked(tmp_path, capsys, monkeypatch):
    def command(*arguments):
        main(["runs", "--data-dir", str(tmp_path), *arguments])
        return capsys.readouterr().out

    with open_client(tmp_path) as client:
        old = Run.create(client, points=[1, 2, 3]).id
        unused = accepted(client.post("/api/datasets", json={"points": [1]}), 201)["id"]
        later = time.time() + 10 * 86_400
        monkeypatch.setattr(time, "time", lambda: later)
        kept, named = (Run.create(client, points=[1, 2, 3], name="a\x1b[2Jb") for _ in range(2))
        kept.step()
        named.step()
    listing = command()
    assert all(id in listing for id in (old, unused, kept.id, named.id))
    assert "\x1b" not in listing
    assert "nothing was deleted" in complaint("runs", "--data-dir", tmp_path, "--delete", named.id, "nothing")
    assert command("--older-than", "5") == "Deleted 2.\n"
    assert command("--delete", named.id) == "Deleted 1.\n"
    assert [line.split()[0] for line in command().splitlines()[1:-1]] == [kept.id]
    assert len(list((tmp_path / "datasets").iterdir())) == 1


def test_runs_copes_with_a_narrow_encoding_and_a_closed_pipe(tmp_path):
    with open_client(tmp_path) as client:
        Run.create(client, points=[1, 2, 3], name="θ")
    command = [sys.executable, "-m", "descent_lab", "runs", "--data-dir", tmp_path]
    narrow = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert (narrow.returncode, narrow.stderr, rb"\u03b8" in narrow.stdout) == (0, b"", True)
    reader, writer = os.pipe()
    os.close(reader)
    closed = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (closed.returncode, closed.stderr) == (0, b"")


def test_a_class_is_served_under_the_open_file_limit_of_macos():
    def as_on_macos():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    with serve(warm=False, preexec_fn=as_on_macos) as server, ExitStack() as students:
        address = server.client.base_url.host, server.client.base_url.port
        for _ in range(400):
            student = students.enter_context(socket.create_connection(address, timeout=60))
            student.sendall(b"GET /api/health HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert student.recv(12) == b"HTTP/1.1 200"
