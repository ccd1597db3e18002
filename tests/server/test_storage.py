"""What is stored stays: through kills, restarts, a full disk and a full quota."""

import resource
from contextlib import closing

import apsw
import numpy as np
import pytest

from descent_lab.store import bulk
from descent_lab.store.database import FILE_NAME, FORMAT, Database, UnusableFolder
from descent_lab.store.datasets import DatasetStore
from scripts.live_server import serve
from scripts.stress.kills import kill_repeatedly
from tests.conftest import open_client
from tests.support import Run, accepted, refused


def test_kills_lose_nothing_that_was_answered(tmp_path):
    ledger = kill_repeatedly(tmp_path, kills=3)
    assert ledger.states
    assert (ledger.lost, ledger.unreadable, ledger.stray_files) == (0, 0, 0)


@pytest.mark.parametrize(
    "settings",
    [
        {"example": "uniform", "n": 5_000, "k": 7, "standardize": True},
        {"example": "uniform", "k": 4, "update_rule": "stochastic"},
        {"example": "faithful", "k": 3, "method": "mixture"},
        {"method": "descent", "function": "(1-x)^2 + 100(y-x^2)^2", "rule": "adam"},
    ],
)
def test_restarting_between_steps_changes_nothing(tmp_path, client, settings):
    straight = Run.create(client, **settings)
    straight.converge(max_iterations=4)
    with open_client(tmp_path) as first:
        created = Run.create(first, **settings).created
    for _ in range(9):
        with open_client(tmp_path) as restarted:
            run = Run(restarted, created)
            state, history = run.step(), run.get("history")
    assert history == straight.get("history")
    assert state | {"id": None, "dataset": None, "data_version": None} == straight.get() | {
        "id": None,
        "dataset": None,
        "data_version": None,
    }


def test_recovery_finishes_what_a_kill_left_and_touches_nothing_else(tmp_path):
    with open_client(tmp_path) as client:
        added, older, half_erased = (Run.create(client, points=[1, 2, 3]) for _ in range(3))
    datasets = tmp_path / "datasets"
    kept = [datasets / run.created["dataset"] for run in (added, older)]
    kept[0].with_suffix(".pending").touch()
    kept[1].rename(kept[1].with_suffix(".partial"))
    for name in ("0" * 24 + ".partial", "1" * 24, "thesis.partial"):
        (datasets / name).mkdir()
    (datasets / ("1" * 24 + ".pending")).touch()
    with closing(Database(tmp_path, quota=1)) as database:
        database.freeing(lambda db: db.execute("UPDATE runs SET hidden = 1 WHERE id = ?", (half_erased.id,)))
        bulk.recover(DatasetStore(database))
        with database.reading() as db:
            assert set(db.execute("SELECT DISTINCT run FROM steps").get) == {added.id, older.id}
    assert set(datasets.iterdir()) == {*kept, datasets / "thesis.partial"}


def test_a_disk_that_takes_no_more_gives_a_clear_error_and_loses_nothing(tmp_path, server):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    with open_client(tmp_path) as client:
        big = Run.create(client, example="blobs", n=10**5)
    with serve(folder=tmp_path, preexec_fn=small_files) as limited:
        client = limited.client
        refused(client.get(f"{big.path}/file"), 507)
        run = Run.create(client, example="blobs")
        assert "disk is full" in refused(
            client.post("/api/datasets", json={"example": "blobs", "n": 10**5}), 507
        )
        refused(client.post("/api/datasets/upload", files={"file": ("big.csv", b"1,2\n" * 10**6)}), 507)
        answers = [run.send("init", seed=seed) for seed in range(200)]
        assert "disk is full" in refused(next(answer for answer in answers if answer.is_error), 507)
        last = [answer.json() for answer in answers if answer.is_success][-1]
        assert run.get() == last
    assert len(list((tmp_path / "datasets").iterdir())) == 2
    with open_client(tmp_path) as client:
        assert Run(client, last).step()["step"] == last["step"] + 1


def test_the_quota_refuses_new_data_and_says_how_to_prune(tmp_path):
    points = np.random.default_rng(0).normal(size=(20_000, 2)).tolist()
    with open_client(tmp_path, quota=0.0006) as client:
        first = Run.create(client, points=points)
        assert "descent-lab runs" in refused(client.post("/api/runs", json={"points": points}), 507)
        assert first.get("points")["points"] == points
        client.delete(first.path)
        accepted(client.post("/api/runs", json={"points": points}), 201)


def test_a_folder_from_a_newer_format_is_refused_untouched(tmp_path):
    Database(tmp_path, quota=1).close()
    newer = apsw.Connection(str(tmp_path / FILE_NAME))
    newer.pragma("user_version", FORMAT + 1)
    newer.close()
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(UnusableFolder, match=f"format {FORMAT + 1}, from a newer"):
        Database(tmp_path, quota=1)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before
