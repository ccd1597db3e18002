"""Faults of the machine: each is recovered from, or its cause is named."""

import importlib
import mimetypes
import os
import shutil
import subprocess
import sys
import threading

import apsw
import pytest

from descent_lab.api.routes import pages
from descent_lab.cli import main
from descent_lab.solvers.registry import METHODS
from descent_lab.store.database import FILE_NAME
from tests.conftest import open_client
from tests.server.test_command import complaint
from tests.support import Run, accepted, refused

DESCENT = {"method": "descent", "function": "(1-x)^2 + 100(y-x^2)^2", "rule": "adam"}


class Disk(apsw.VFS):
    """SQLite's files on a disk that holds one folder, and that can fill up or turn read-only."""

    def __init__(self, folder):
        super().__init__("test-disk", "", makedefault=True)
        self.folder, self.capacity, self.read_only = folder, float("inf"), False

    def used(self):
        return sum(file.stat().st_size for file in self.folder.rglob("*") if file.is_file())

    def xOpen(self, name, flags):
        disk = self

        class File(apsw.VFSFile):
            def xWrite(self, data, offset):
                if disk.read_only:
                    raise apsw.ReadOnlyError
                growth = offset + len(data) - self.xFileSize()
                if growth > 0 and disk.used() + growth > disk.capacity:
                    raise apsw.FullError
                super().xWrite(data, offset)

        return File("unix", name, flags)


@pytest.fixture
def disk(tmp_path):
    made = Disk(tmp_path)
    yield made
    made.unregister()


def command(folder, *arguments):
    main(["runs", "--data-dir", str(folder), *arguments])


def test_on_a_full_disk_deleting_works_by_api_and_by_command(tmp_path, disk, capsys):
    with open_client(tmp_path) as client:
        first, second, kept = (Run.create(client, **DESCENT) for _ in range(3))
        first.converge(max_iterations=300)
    disk.capacity = disk.used()
    with open_client(tmp_path) as client:
        assert "disk is full" in refused(client.post("/api/runs", json=DESCENT), 507)
        assert client.delete(first.path).status_code == 204
        assert Run(client, kept.created).step()["step"] == 1
    disk.capacity = disk.used()
    command(tmp_path, "--delete", second.id)
    assert capsys.readouterr().out == "Deleted 1.\n"


def test_a_database_that_turns_read_only_says_so_until_it_is_mended(tmp_path, disk):
    with open_client(tmp_path) as client:
        run = Run.create(client, **DESCENT)
        disk.read_only = True
        assert "read-only" in refused(run.send("step"), 503)
        assert run.get()["step"] == 0
        disk.read_only = False
        assert run.step()["step"] == 1


def test_a_damaged_database_says_so(tmp_path):
    with open_client(tmp_path) as client:
        run = Run.create(client, **DESCENT)
    sound = (tmp_path / FILE_NAME).read_bytes()
    (tmp_path / FILE_NAME).write_bytes(sound[:8192].ljust(len(sound), b"\x7f"))
    with open_client(tmp_path) as client:
        assert "damaged" in refused(client.get(run.path), 503)
        assert "damaged" in refused(client.post("/api/runs", json=DESCENT), 503)
    assert "damaged" in complaint("runs", "--data-dir", tmp_path)


@pytest.mark.parametrize("damage", [shutil.rmtree, lambda folder: os.truncate(folder / "numbers.f64", 16)])
def test_a_dataset_with_missing_bytes_says_so_and_can_be_pruned(tmp_path, capsys, damage):
    with open_client(tmp_path) as client:
        run = Run.create(client, points=[1, 2, 3, 4])
    damage(tmp_path / "datasets" / run.created["dataset"])
    with open_client(tmp_path) as client:
        assert "missing or cut short" in refused(client.post(f"{run.path}/step"), 503)
        for what in ("file", "points?format=binary", "labels?format=csv"):
            refused(client.get(f"{run.path}/{what}"), 503)
    command(tmp_path, "--older-than", "0")
    assert capsys.readouterr().out == "Deleted 1.\n"
    assert not list((tmp_path / "datasets").iterdir())


def test_a_folder_whose_row_was_lost_is_counted_and_can_be_deleted(tmp_path, capsys):
    orphan = tmp_path / "datasets" / ("a" * 24)
    orphan.mkdir(parents=True)
    (orphan / "numbers.f64").write_bytes(bytes(3_000_000))
    command(tmp_path)
    _, listed, total = capsys.readouterr().out.splitlines()
    assert (listed.split()[:2], total.split()[0]) == ([orphan.name, "dataset"], "3.1")
    command(tmp_path, "--delete", orphan.name)
    assert not orphan.exists()


def test_nothing_fails_while_a_virus_scanner_holds_the_new_files(tmp_path, monkeypatch):
    def held(*arguments, **options):
        raise PermissionError(13, "The file is being used by another process")

    with open_client(tmp_path) as client:
        for name in ("os.rename", "os.replace", "shutil.rmtree"):
            monkeypatch.setattr(name, held)
        run = Run.create(client, points=[1, 2, 3])
        accepted(client.post("/api/runs/open", files={"file": client.get(f"{run.path}/file").content}), 201)
        assert client.delete(run.path).status_code == 204
        monkeypatch.undo()
    assert (tmp_path / "datasets" / f"{run.created['dataset']}.pending").exists()


def test_scripts_are_scripts_whatever_the_windows_registry_says():
    mimetypes.add_type("text/plain", ".js")
    importlib.reload(pages)
    assert mimetypes.guess_type("main.js")[0] == "text/javascript"


def test_a_very_long_run_opens_or_is_refused_by_name_on_saving(client, monkeypatch):
    run = Run.create(client, **DESCENT)
    last = run.converge(max_iterations=5)["step"]
    monkeypatch.setattr("descent_lab.runs.saved.MAX_STEPS", last)
    file = {"file": client.get(f"{run.path}/file").content}
    assert accepted(client.post("/api/runs/open", files=file), 201)["step"] == last
    monkeypatch.setattr("descent_lab.runs.saved.MAX_STEPS", last - 1)
    assert f"at most {last - 1} steps" in refused(client.get(f"{run.path}/file"), 413)
    assert f"at most {last - 1} steps" in refused(client.post("/api/runs/open", files=file), 413)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_an_empty_file_in_the_kernel_cache_is_compiled_again(tmp_path, pattern):
    (tmp_path / "kernel.py").write_text(
        "from descent_lab.solvers.kernels.compiled import compiled\n"
        "@compiled()\ndef twice(x): return 2 * x\n"
        "print(twice(21), sum(twice.stats.cache_hits.values()))"
    )

    def answer_and_cache_hits():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, tmp_path / "kernel.py"], env=environment).split()

    answer_and_cache_hits()
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(b"")
    assert [answer_and_cache_hits(), answer_and_cache_hits()] == [[b"42", b"0"], [b"42", b"1"]]


def test_health_is_not_ok_after_a_failed_warm_up(tmp_path, monkeypatch):
    logged = threading.Event()
    monkeypatch.setattr(threading, "excepthook", lambda failure: logged.set())
    monkeypatch.setattr(METHODS["kmeans"], "warm_up", lambda: 1 / 0)
    with open_client(tmp_path) as client:
        client.app.state.warm_up.start()
        assert logged.wait(60)
        health = accepted(client.get("/api/health"), 503)
    assert (health["status"], "ZeroDivisionError" in health["detail"]) == ("failed", True)
