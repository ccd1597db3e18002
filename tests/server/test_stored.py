"""What was stored in each format must open, whole, in every later release. Never regenerate these files."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from descent_lab.store.database import FORMAT
from tests.conftest import open_client
from tests.support import Run, accepted

SAMPLES = sorted((Path(__file__).parent.parent / "stored").iterdir())


def check(run, expected):
    state = run.get()
    assert {name: state[name] for name in expected["state"]} == expected["state"]
    assert [entry["J"] for entry in run.get("history")["history"]] == expected["history"]
    if "table" in expected:
        assert run.client.get(f"{run.path}/export").text.splitlines()[:3] == expected["table"]
        assert run.labels() == expected["labels"]
    np.testing.assert_allclose(run.fork().converge()["J"], expected["ends_at"], rtol=1e-7, atol=1e-12)


def test_the_current_format_has_a_sample():
    assert [sample.name for sample in SAMPLES] == [f"format-{number}" for number in range(1, FORMAT + 1)]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_a_stored_folder_and_a_saved_run_open_and_carry_on(sample, tmp_path):
    expected = json.loads((sample / "expected.json").read_text("utf-8"))
    shutil.copytree(sample / "folder", tmp_path / "data")
    with open_client(tmp_path / "data") as client:
        for id, facts in expected["runs"].items():
            check(Run(client, {"id": id}), facts)
        file = (sample / "run.descentlab").read_bytes()
        opened = accepted(client.post("/api/runs/open", files={"file": file}), 201)
        check(Run(client, opened), expected["runs"][expected["saved"]])
