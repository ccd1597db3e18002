"""The examples in the README and the docs run as they stand."""

import json
import re
import subprocess
import sys

import pytest

from scripts.live_server import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language, server):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    return [block.replace("http://127.0.0.1:8000", server) for block in found]


def test_the_readmes_curl_walk_through(server):
    (script,) = [block for block in blocks("README.md", "sh", server) if "curl" in block]
    assert len(script.splitlines()) == 5
    done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, check=True)
    last = json.loads(done.stdout[done.stdout.rindex('{"id"') :])
    assert (last["status"], last["inertia"]) == ("converged", pytest.approx(78.851441))


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/python.md"])
def test_the_python_examples(server, page, tmp_path):
    script = "\n".join(blocks(page, "python", server))
    assert script
    (tmp_path / "examples.py").write_text(script, "utf-8")
    done = subprocess.run([sys.executable, "examples.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
