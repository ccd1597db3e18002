"""One solver file and one line in the registry are all that a new method needs on the server."""

import subprocess
import sys

from scripts.live_server import ROOT

# In a process of its own, because the schemas are built from the registry on import.
SCRIPT = """
import sys
from descent_lab.solvers.registry import METHODS
from tests.api.kmedoids import KMedoids
METHODS[KMedoids.name] = KMedoids

from tests.conftest import open_client
from tests.support import Run, accepted

with open_client(sys.argv[1]) as client:
    settings = {"method": "kmedoids", "points": [0, 1, 5, 20, 21, 25], "k": 2}
    run = Run.create(client, **settings)
    run.init(centroids=[0, 5])
    end = run.converge()
    assert (end["status"], end["centroids"], end["J"]) == ("converged", [[1], [21]], 34 / 6), end
    assert run.labels() == [0, 0, 0, 1, 1, 1]
    assert run.predict(points=[12])["labels"] == [1]
    assert run.get("explain", row=2)["squared_distances"] == [16, 256]
    assert run.fork(method="kmeans").converge()["centroids"] == [[2], [22]]
    assert accepted(client.post("/api/fit", json=settings), 201)["J"] == end["J"]
    file = client.get(f"{run.path}/file").content
    assert accepted(client.post("/api/runs/open", files={"file": file}), 201)["J"] == end["J"]
    sweep = {"method": "kmedoids", "points": settings["points"], "k_min": 2, "k_max": 3}
    assert accepted(client.post("/api/sweep", json=sweep), 201)["suggested_k"] == 2
    for what in ("labels?format=csv", "export?what=centroids", "profiles", "snippet", "objective"):
        assert client.get(f"{run.path}/{what}").is_success, what
    assert "KmedoidsRun" in client.get("/openapi.json").text
"""


def test_k_medoids_in_one_file(tmp_path):
    done = subprocess.run([sys.executable, "-c", SCRIPT, tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
