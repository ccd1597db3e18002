"""The library gives what the server gives, from whatever a Python user has."""

import doctest
import pickle

import httpx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_iris

import descent_lab
from descent_lab import sklearn
from descent_lab.library import functions
from tests.support import Run, accepted

IRIS = load_iris().data
NAMES = ["a", "b", "c", "d"]
COLUMNS = dict(zip(NAMES, IRIS.T, strict=True))


@pytest.mark.parametrize("module", [descent_lab, functions, sklearn])
def test_the_docstrings_examples(module):
    result = doctest.testmod(module)
    assert (result.failed, result.attempted > 0) == (0, True)


@pytest.mark.parametrize(
    "settings",
    [{}, {"effort": "single", "seed": 3}, {"standardize": True}, {"method": "mixture", "covariance": "tied"}],
)
def test_fit_is_the_servers_to_the_bit(client, settings):
    theirs = accepted(client.post("/api/fit", json={"points": IRIS.tolist(), "k": 4, **settings}), 201)
    ours = descent_lab.fit(IRIS, np.int64(4), **settings)
    for field in "J", "inertia", "centroids", "labels", "sizes", "iteration", "status", "settings", "step":
        assert np.asarray(getattr(ours, field)).tolist() == theirs[field], field
    assert (
        ours.predict(IRIS[::7] + 0.3).tolist()
        == Run(client, theirs).predict(points=(IRIS[::7] + 0.3).tolist())["labels"]
    )


def test_sweep_segment_steps_and_minimize_are_the_servers_too(client):
    body = {"points": IRIS.tolist()}
    theirs, ours = accepted(client.post("/api/sweep", json=body), 201), descent_lab.sweep(IRIS)
    assert [fit.J for fit in ours.fits.values()] == [result["J"] for result in theirs["results"]]
    assert (ours.best.k, ours.reason) == (theirs["suggested_k"], theirs["reason"])
    assert accepted(client.post("/api/segment", json=body), 201)["J"] == descent_lab.segment(IRIS).J
    run = Run.create(client, **body)
    run.init(start="random")
    for state in descent_lab.steps(IRIS, start="random"):
        assert (run.step()["J"], run.labels()) == (state.J, state.labels.tolist())
    assert state.status == "converged"
    newton = descent_lab.minimize("x^2 - 2ln(x)", 3, rule="newton")
    assert newton.path[:2, 0] == pytest.approx([3, 0.6])


@pytest.mark.parametrize(
    "data",
    [
        IRIS.tolist(),
        np.asfortranarray(IRIS),
        pd.DataFrame(IRIS),
        pd.DataFrame(COLUMNS).convert_dtypes().assign(kind="flower"),
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        COLUMNS,
        pd.DataFrame(COLUMNS).to_dict("records"),
    ],
    ids=type,
)
def test_any_kind_of_table_gives_the_published_inertia(data):
    result = descent_lab.fit(data, 3)
    assert result.inertia == pytest.approx(78.851441)
    assert result.predict(data).tolist() == result.labels.tolist()


def test_a_frames_columns_are_matched_by_name():
    result = descent_lab.fit(pd.DataFrame(COLUMNS), 3, method="mixture", columns=["c", "a"])
    shuffled = pl.DataFrame(COLUMNS).select("d", "a", "c")
    assert result.predict_proba(shuffled) == pytest.approx(result.predict_proba(IRIS[:, [2, 0]]))
    with pytest.raises(ValueError, match="'c'"):
        result.predict(shuffled.drop("c"))


def test_what_a_frame_loses_is_said():
    frame = pd.DataFrame({"customer_id": range(1, 151), **COLUMNS})
    frame.loc[4, "b"] = None
    with pytest.warns(UserWarning, match="left out") as said:
        result = descent_lab.fit(frame, 3)
    assert ("row 5" in str(said[0].message), "customer_id" in str(said[1].message)) == (True, True)
    assert (result.columns, result.labels[4], result.sizes.sum()) == (NAMES, -1, 149)


def test_whole_weights_are_repeated_rows():
    weights = np.arange(150) % 3 + 1
    repeated = descent_lab.fit(np.repeat(IRIS, weights, axis=0), 3).J
    for data, weight in (IRIS, weights), (COLUMNS, weights), (COLUMNS | {"w": weights}, "w"):
        assert pytest.approx(repeated) == descent_lab.fit(data, 3, weight=weight).J


@pytest.mark.parametrize(
    ("data", "settings", "named"),
    [
        ([[1, 2], [3, np.nan]], {"k": 1}, r"\[1, 1\] is NaN"),
        ([1, np.inf], {"k": 1}, "infinite"),
        (np.ma.array([1, 2, 3], mask=[0, 1, 0]), {}, "missing"),
        ([[1, 2], [3]], {}, "as many in each row"),
        ([["a", "b"]], {}, "real numbers"),
        ([1j, 2], {}, "real numbers"),
        (np.zeros((2, 2, 2)), {}, "not 3"),
        ([], {}, "0 distinct"),
        (pd.DataFrame(), {}, "no rows"),
        ({"a": 1}, {}, "no rows"),
        ([1, 1, 2], {}, "too few for k = 3"),
        (IRIS, {"k": 0}, "`k`"),
        (IRIS, {"k": 2.5}, "`k`"),
        (IRIS, {"k": True}, "`k`"),
        (IRIS, {"n_init": 3}, "no setting `n_init`"),
        (IRIS, {"method": "descent"}, "kmeans, mixture"),
        (IRIS, {"effort": "some"}, "`effort`"),
        (IRIS, {"weight": [1, 2]}, "2 weights for 150 rows"),
        (IRIS, {"centroids": IRIS[:2]}, "2 centroids"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(data, settings, named):
    for function in descent_lab.fit, descent_lab.steps:
        with pytest.raises(ValueError, match=named):
            function(data, **settings)


def test_bad_rows_to_predict_and_bad_formulas_are_value_errors_too():
    result = descent_lab.fit(IRIS, 3)
    for rows, named in ([[1, 2, np.nan, 4]], "NaN"), ([[1, 2]], "4 columns"), ([[1e200] * 4], "too far"):
        with pytest.raises(ValueError, match=named):
            result.predict(rows)
    with pytest.raises(ValueError, match=r"\)|bracket"):
        descent_lab.minimize("(x")


def test_predict_warns_of_a_row_far_from_every_segment():
    with pytest.warns(UserWarning, match="far from every segment: row 2"):
        descent_lab.segment(COLUMNS, k=3).predict({name: [x[0], 99] for name, x in COLUMNS.items()})


def test_a_result_is_safe_from_later_changes_to_the_data():
    rows = IRIS.copy()
    result = descent_lab.fit(rows, 3)
    rows[:] = result.centroids[:] = 0
    assert pickle.loads(pickle.dumps(result)).labels.tolist() == descent_lab.fit(IRIS, 3).labels.tolist()


@pytest.fixture(params=["kmeans", "mixture", "segments", "descent"])
def result(request, tmp_path):
    if request.param == "descent":
        return descent_lab.minimize("x^2 + 3y^2", [1, 2])
    if request.param == "segments":
        pd.DataFrame(COLUMNS).assign(kind=["p", "q", "r"] * 50).to_csv(tmp_path / "table.csv", index=False)
        return descent_lab.segment(tmp_path / "table.csv")
    return descent_lab.fit(IRIS, 3, method=request.param)


def test_a_result_pickles_and_saves_to_the_file_that_the_page_opens(client, result, tmp_path):
    pickle.loads(pickle.dumps(result)).save(file := tmp_path / "run.descentlab")
    opened = Run(client, accepted(client.post("/api/runs/open", files={"file": file.read_bytes()}), 201))
    history = [entry["J"] for entry in opened.get("history")["history"]]
    assert history[1:] == [each.J for each in result.steps[1:]]
    assert opened.created["status"] == result.status == "converged"


def test_one_call_opens_it_in_the_page(server, monkeypatch):
    monkeypatch.setattr("webbrowser.open", (opened := []).append)
    result = descent_lab.fit(IRIS, 3)
    assert [result.open(server), result.open(block=False)] == opened
    for address in opened:
        assert httpx.get(address, trust_env=False, timeout=60).is_success
        assert httpx.get(address.replace("/runs/", "/api/runs/"), trust_env=False).json()["J"] == result.J


def test_columns_may_go_by_place():
    by_place = descent_lab.fit(IRIS, 3, columns=[2, 0])
    assert by_place.centroids.tolist() == descent_lab.fit(IRIS[:, [2, 0]], 3).centroids.tolist()
    assert by_place.predict(pd.DataFrame(COLUMNS)[["c", "a"]]).tolist() == by_place.labels.tolist()
    segments = descent_lab.segment(IRIS)
    assert segments.predict(IRIS).tolist() == segments.labels.tolist()
    with pytest.raises(ValueError, match="5 columns"):
        segments.predict(np.ones((1, 5)))


@pytest.mark.parametrize("method", ["kmeans", "mixture"])
def test_float32_gives_what_the_same_numbers_give_in_float64(method):
    rows = (
        np.random.default_rng(0).normal(np.arange(16_000)[:, None] % 2, size=(16_000, 64)).astype(np.float32)
    )
    settings = {"method": method, "effort": "single"} | (
        {"covariance": "diag"} if method == "mixture" else {}
    )
    single, double = (descent_lab.fit(each, 2, **settings) for each in (rows, rows.astype(float)))
    assert (single.J, single.labels.tolist()) == (double.J, double.labels.tolist())
    assert single.predict(rows).tolist() == single.labels.tolist()


def test_segments_have_the_servers_report(client, tmp_path):
    ours = descent_lab.segment(IRIS)
    theirs = Run(
        client, accepted(client.post("/api/segment", json={"points": IRIS.tolist(), "name": "Iris"}), 201)
    )
    ours.save_report(tmp_path / "Iris.html")
    assert (tmp_path / "Iris.html").read_text("utf-8") == client.get(f"{theirs.path}/report").text
    ours.save_report(tmp_path / "Iris.xlsx")
    assert len(pd.read_excel(tmp_path / "Iris.xlsx", sheet_name=None, engine="openpyxl")) > 1
