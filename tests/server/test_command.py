"""The descent-lab command."""

import signal
import socket
import subprocess
import time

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
