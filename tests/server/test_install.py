"""Installed outside the checkout, the library fits, and the command serves the page and runs the main job."""

import re
import shutil
import subprocess
import sys

import httpx
import pytest

from scripts.live_server import ROOT
from tests.support import Run


def call(*command, cwd=None):
    done = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a fresh clone would have it."""
    copy = tmp_path_factory.mktemp("repository")
    for name in call("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    call("git", "init", cwd=copy)
    call("git", "add", ".", cwd=copy)
    call("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Copy", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    call(sys.executable, "-m", "venv", folder)
    return folder / "bin"


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_serves_the_page_and_clusters(
    route, repository, environment, tmp_path, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    source = f"git+{repository.as_uri()}"
    if route == "wheel":
        call(sys.executable, "-m", "build", "--outdir", tmp_path, repository)
        (source,) = tmp_path.glob("*.whl")
    call(environment / "pip", "uninstall", "--yes", "descent-lab")
    call(environment / "pip", "install", source)
    (tmp_path / "app.py").write_text("raise SystemExit('a file of the user must not shadow the package')")
    fit = "import descent_lab; print(descent_lab.fit([0, 1, 10, 11], 2).inertia, descent_lab.__file__)"
    inertia, file = call(environment / "python", "-c", fit, cwd=tmp_path).split(maxsplit=1)
    assert (inertia, file.startswith(str(environment.parent))) == ("1.0", True)
    command = [environment / "descent-lab", "--port", "0", "--data-dir", "data"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://\S+", process.stdout.readline())[0]
            with httpx.Client(base_url=url, timeout=600, trust_env=False) as client:
                files = re.findall(r'(?:src|href)="(/static/[^"]+)"', client.get("/").text)
                assert "/static/main.js" in files
                for path in [*files, "/docs", "/static/third-party-licences.txt"]:
                    assert client.get(path).status_code == 200
                run = Run.create(client, example="iris", k=3)
                run.init(centroids=run.get("points")["points"][::50])
                assert run.converge()["inertia"] == pytest.approx(78.851441)
        finally:
            process.terminate()
