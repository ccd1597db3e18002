"""One solver file and one line in the registry are all that a new method needs on the server."""

import subprocess
import sys

from scripts.live_server import ROOT

# In a process of its own, because the schemas are built from the registry on import.
SCRIPT = """
import sys
from descent_lab.solvers.registry import METHODS
from tests.api.kmedoids import KMedoids
from tests.api.heron import Heron
METHODS.update(kmedoids=KMedoids, heron=Heron)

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
    assert "squared_distance_2" in client.get(f"{run.path}/worked").text

    heron = Run.create(client, method="heron", square=9)
    assert abs(heron.converge()["root"] - 3) < 1e-12
    table = client.get(f"{heron.path}/worked").text.splitlines()
    assert table[:3] == ["step,iteration,phase,J,root", "1,0,init,8,1", "3,1,update,16,5"], table
    assert "heron" in client.get(f"{heron.path}/worked?format=latex").text
    assert abs(heron.fork(square=16).converge()["root"] - 4) < 1e-12
    assert heron.send("share").is_success
    file = client.get(f"{heron.path}/file").content
    assert accepted(client.post("/api/runs/open", files={"file": file}), 201)["status"] == "converged"
    schema = client.get("/openapi.json").json()
    for path, calls in schema["paths"].items():
        for each in (run, heron) if "/runs/{id}/" in path and not path.endswith("events") else ():
            for call in calls:
                # The client raises what would be a 500.
                client.request(call, path.replace("{id}", each.fork().id))
    assert "KmedoidsRun" in client.get("/openapi.json").text
"""


def test_a_method_in_one_file(tmp_path):
    done = subprocess.run([sys.executable, "-c", SCRIPT, tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
