"""Bad input gets a sentence that names the cause, and changes nothing."""

import numpy as np
import pytest

from descent_lab.api import routing
from tests.support import Run, accepted, refused

B = [0, 2, 3, 5, 9, 10]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b'{"points": [1, NaN]}', "NaN"),
        (b'{"points": [1, 1e999]}', "finite"),
        (b'{"points": [1, -Infinity]}', "finite"),
        (b'{"points": [1], "name": "\xff"}', "UTF-8"),
        (b'{"points": [1], "name": "\\ud800"}', "JSON"),
        (b"[" * 5000, "JSON"),
        (b"", "body"),
        (b"[1]", "JSON object"),
        (b'{"points": [1], "k": true}', "`k`"),
        (b'{"points": [1], "k": 0}', "`k`"),
        (b'{"points": [1], "k": 1001}', "1000"),
        (b'{"points": [1], "k": "2"}', "`k`"),
        (b'{"points": [1], "seed": -1}', "`seed`"),
        (b'{"points": [1], "clusters": 2}', "`clusters`"),
        (b'{"points": [[1, 2], [3, "4"]]}', "`points[1][1]`"),
        (b'{"points": [{"x": 1}, 3]}', "`points[0]`"),
        (b'{"points": [{"x": [1]}]}', "'x'"),
        (b'{"points": [[1], 2]}', "`points[1]`"),
        (b'{"points": [1], "step_size": 1e200}', "1e+100"),
        (b'{"points": [[1, true]]}', "`points[0][1]`"),
        (b'{"points": [[1, 2], [3]]}', "Point 2"),
        (b'{"points": [[]]}', "no coordinates"),
        (b'{"points": [1], "method": "magic"}', "`method`"),
        (b'{"points": [1], "method": []}', "`method`"),
        (b'{"k": 2}', "`dataset`"),
        (b'{"points": [1], "example": "iris"}', "exactly one"),
        (b'{"example": "iris", "columns": ["petal"]}', "'petal'"),
        (b'{"example": "iris", "columns": ["petal_width", "petal_width"]}', "twice"),
        (b'{"example": "iris", "n": 10}', "150 rows"),
        (b'{"example": "blobs", "n": 5000001}', "5000000"),
        (b'{"points": [1e308, -1e308]}', "standardize"),
        (b'{"points": [1e-308, 3e-308]}', "standardize"),
    ],
)
def test_a_bad_run_is_refused(client, body, named):
    assert named in refused(client.post("/api/runs", content=body), 422)


@pytest.mark.parametrize(
    ("call", "body", "named"),
    [
        ("init", {"centroids": [[1]]}, "2"),
        ("init", {"centroids": [[1, 2], [3, 4]]}, "1 column"),
        ("init", {"centroids": [1e308, 0]}, "too far"),
        ("init", {"start": "best"}, "`start`"),
        ("init", {"position": [1]}, "`position`"),
        ("step", {"times": 2}, "`times`"),
        ("converge", {"max_iterations": 10_001}, "10000"),
        ("points", {"remove": [6]}, "6"),
        ("points", {"remove": [-1]}, "`remove[0]`"),
        ("points", {"add": [[1, 2]]}, "1 column"),
        ("points", {"add": [1e300]}, "overflow"),
        ("settings", {"k": None}, "`k`"),
        ("settings", {"covariance": "full"}, "`covariance`"),
        ("settings", {"columns": ["y"]}, "'y'"),
        ("rewind", {"step": 9}, "0 to 1"),
        ("rewind", {}, "body"),
        ("fork", {"step": 10**30}, "`step`"),
        ("fork", {"k": 0}, "`k`"),
    ],
)
def test_a_bad_call_changes_nothing(client, call, body, named):
    run = Run.create(client, points=B, k=2)
    before = run.init()
    assert named in refused(run.send(call, **body), 422)
    assert run.get() == before


@pytest.mark.parametrize("scale", [1e307, 1e-308])
def test_extreme_values_cluster_rightly_once_standardised(client, scale):
    run = Run.create(
        client, points=[value * scale for value in (-13, -12, -11, 11, 12, 13)], k=2, standardize=True
    )
    centroids = np.sort(np.ravel(run.converge()["centroids"]))
    assert centroids / scale == pytest.approx([-12, 12])


def test_too_few_points_blames_missing_values_where_they_are_the_cause(client):
    table = b"a,b\n1,\n2,\n3,\n,4\n,5\n,6\n"
    dataset = accepted(client.post("/api/datasets/upload", files={"file": ("t.csv", table)}), 201)["id"]
    body = {"dataset": dataset, "k": 2, "columns": ["a", "b"]}
    assert "missing values" in refused(client.post("/api/fit", json=body), 422)


@pytest.mark.parametrize("first", [b"1,n/a", b"1,", b",2", b"NA,2"])
def test_a_gap_in_the_first_row_of_a_file_with_no_header_changes_no_column(client, first):
    file = ("t.csv", first + b"\n3,4\n5,6\n7,8\n")
    dataset = accepted(client.post("/api/datasets/upload", files={"file": file}), 201)
    assert (dataset["rows"], [column["name"] for column in dataset["columns"]]) == (4, ["x", "y"])


def test_unknown_ids_paths_and_query_parameters(client):
    assert "No run" in refused(client.post("/api/runs/nothing/step"), 404)
    assert "No dataset" in refused(client.get("/api/datasets/nothing"), 404)
    assert "/docs" in refused(client.get("/api/nothing"), 404)
    assert "'stpe'" in refused(client.get(f"{Run.create(client, points=B).path}?stpe=0"), 422)


def test_no_call_lists_runs_or_datasets(client):
    refused(client.get("/api/runs"), 405)
    refused(client.get("/api/datasets"), 405)


def test_curls_default_content_type_is_read_as_json(client):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert (
        accepted(client.post("/api/runs", content=b'{"points": [1, 2]}', headers=headers), 201)["rows"] == 2
    )


def test_bodies_past_the_limit_are_refused_with_or_without_a_length(client, monkeypatch):
    too_long = {"Content-Length": str(2**30)}
    assert "256 MB" in refused(client.post("/api/runs", content=b"{}", headers=too_long), 413)
    assert "512 MB" in refused(client.post("/api/runs/open", content=b"", headers=too_long), 413)
    monkeypatch.setattr(routing, "MAX_JSON_BYTES", 2**20)
    refused(client.post("/api/runs", content=iter([b" " * 2**20] * 2)), 413)


def test_too_many_rows_or_columns_are_refused(client):
    rows = b'{"points": [' + b"[1]," * 5_100_000 + b"[1]]}"
    assert "5,000,000" in refused(client.post("/api/datasets", content=rows), 413)
    assert "2,048" in refused(client.post("/api/datasets", json={"points": [[0] * 2049]}), 413)


def test_a_prediction_of_too_many_probabilities_is_refused(client):
    run = Run.create(client, method="mixture", points=list(range(1_000)), k=1_000, covariance="fixed")
    run.init(start="random")
    assert run.predict(points=[])["probabilities"] == []
    assert "20,000 rows" in refused(run.send("predict", points=[0] * 20_001), 413)
