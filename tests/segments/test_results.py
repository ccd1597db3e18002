import io
import json
import re

import numpy as np
import openpyxl
import pytest
from fastapi.testclient import TestClient

from descent_lab.config import Config
from descent_lab.data.table import Table
from descent_lab.errors import Cancelled
from descent_lab.main import create_app
from descent_lab.runs import solving
from descent_lab.solvers.kmeans.solver import KMeans, KMeansSettings
from descent_lab.store.inventory import items
from tests.segments.support import customers, rows_of, segmented, uploaded
from tests.support import Run, accepted, refused

RECORDS = customers()


def test_one_cloud_is_cut_into_stable_segments_that_are_called_cuts(client):
    run = segmented(client, np.random.default_rng(0).random((800, 2)).tolist())
    summary = run.get("segments")
    assert (summary["distinct"], len(summary["segments"])) == (False, 4)
    assert "cuts" in summary["verdict"]
    assert min(run.get("stability")["per_cluster"]) > 0.75


def test_the_summary_has_the_tables_own_figures(client):
    run = segmented(client, RECORDS)
    summary, labels = run.get("segments"), np.array(run.labels())
    columns, at = {each["recipe"]["name"]: each for each in summary["columns"]}, labels[1]
    loyal, members = (
        summary["segments"][at],
        [r for r, label in zip(RECORDS, labels, strict=True) if label == at],
    )
    median = np.median([record["Spend"] for record in members])
    assert (loyal["size"], loyal["share"]) == (len(members), len(members) / 600)
    assert columns["Spend"]["numbers"]["spreads"][at][2] == pytest.approx(median)
    assert re.search(rf"igh Spend \((median )?{median:.0f} against", loyal["sentence"])
    region = columns["Region"]["categories"]
    north = np.mean([record["Region"] == "North" for record in members])
    assert region["shares"][at][region["levels"].index("North")] == pytest.approx(north)
    assert [(labels[row["row"]], row["cells"][-1]) for row in loyal["typical"]] == [(at, "loyal")] * 3
    assert (loyal["stability_word"], summary["distinct"]) == ("highly stable", True)
    assert labels[summary["map"]["rows"]].tolist() == summary["map"]["labels"]


def test_the_evidence_for_k_outlasts_another_k_but_not_other_points(client):
    run = segmented(client, RECORDS)
    choice = run.get("segments")["choice"]
    assert [each["k"] for each in choice["tried"]] == list(range(1, 11))
    assert run.solve(k=4)["J"] == pytest.approx(choice["tried"][3]["J"])
    summary = run.get("segments")
    assert (summary["choice"], summary["distinct"]) == (choice, False)
    assert "form 3 distinct groups" in summary["verdict"]
    run.points(remove=[0])
    run.converge()
    assert run.get("segments")["choice"] is None


def test_names_go_into_every_export_until_the_next_start(client):
    run = segmented(client, RECORDS)
    assert run.names(names=["Gold", "", "=1+1"])["step"] == run.created["step"]
    written = ["Gold", "Segment 2", "'=1+1"]
    assert [row["segment"] for row in rows_of(client.get(f"{run.path}/export?what=centroids"))] == written
    assert {(int(r["cluster"]), r["segment"]) for r in rows_of(client.get(f"{run.path}/export"))} == set(
        enumerate(written)
    )
    assert Run(client, accepted(run.send("share"), 201)).get()["names"][0] == "Gold"
    assert "3 clusters" in refused(run.send("names", names=["One"]), 422)
    assert run.init()["names"] == []


def test_another_table_is_matched_by_name_and_prepared_as_before(client):
    run = segmented(client, RECORDS, k=3, columns=["Spend", "Days", "Region"])
    # One kind of customer alone has other medians and scales, which must not be used.
    later = [
        {"region": r["Region"], "Note": "x", "Days": r["Days"], "Spend": r["Spend"]} for r in RECORDS[1::3]
    ]
    answer = run.predict(dataset=uploaded(client, later))
    assert (answer["labels"], answer["notes"]) == (run.labels()[1::3], [])
    assert np.square(run.predict(points=RECORDS)["distances"]).mean() == pytest.approx(run.created["J"])
    odd = [
        later[0] | {"region": "Mars"},
        later[1] | {"Days": 9_000},
        later[2] | {"Spend": None},
        dict.fromkeys(later[0]),
    ]
    answer = run.predict(points=odd)
    notes = {note["code"]: note["message"] for note in answer["notes"]}
    assert ("'Mars'" in notes["unseen-category"], "row 2" in notes["far-rows"]) == (True, True)
    assert [label is None for label in answer["labels"]] == [False, False, False, True]
    assert run.predict(points=[later[2] | {"Spend": None}])["labels"] == answer["labels"][2:3]
    assert "'Days' and 'Region'" in refused(run.send("predict", points=[{"Spend": 1}]), 422)


def test_a_saved_run_labels_next_months_file_on_another_installation(client, tmp_path):
    run, later = segmented(client, RECORDS), customers(30, seed=1)
    run.names(names=["A", "B", "C"])
    expected, saved = run.predict(points=later)["labels"], client.get(f"{run.path}/file").content
    with TestClient(create_app(Config(data_dir=tmp_path), warm_up=False), base_url=client.base_url) as other:
        opened = Run(other, accepted(other.post("/api/runs/open", files={"file": saved}), 201))
        assert opened.get("segments") == run.get("segments")
        body = {"dataset": uploaded(other, later)}
        rows = rows_of(other.post(f"{opened.path}/predict?format=csv", json=body))
        book = other.post(f"{opened.path}/predict?format=xlsx", json=body).content
    assert [row["segment"] for row in rows] == ["ABC"[label] for label in expected]
    header, first, *_ = openpyxl.load_workbook(io.BytesIO(book)).active.values
    assert (header, first[-3]) == ((*later[0], "cluster", "segment", "distance"), expected[0])


def test_it_reports_progress_and_a_cancel_stores_nothing(client):
    answer = client.post("/api/segment", json={"points": RECORDS}, headers={"Accept": "text/event-stream"})
    assert json.loads(answer.text.rsplit("data:", 1)[1])["status"] == "converged"
    table, service, heard = (
        Table.of_numbers(np.random.default_rng(0).random((200, 2))),
        client.app.state.service,
        [],
    )
    solving.segment(
        service, KMeans, KMeansSettings(), table, None, 10, "default", lambda done, _: heard.append(done)
    )
    assert (heard == sorted(heard), heard[-1] >= 0.7) == (True, True)

    def cancel(done, doing):
        if done >= 0.7:
            raise Cancelled

    before = items(service.database)
    with pytest.raises(Cancelled):
        solving.segment(service, KMeans, KMeansSettings(), table, None, 10, "default", cancel)
    assert items(service.database) == before


@pytest.mark.parametrize(
    "points",
    [
        [[1.0], [2.0]],
        [[0, 0]] * 20 + [[5, 5]] * 20,
        [{"a": "x", "b": "u"}, {"a": "y", "b": "v"}] * 10,
        [1e300, -1e300, 0],
    ],
)
def test_odd_tables_can_be_segmented_and_described(client, points):
    run = segmented(client, points)
    assert sum(each["size"] for each in run.get("segments")["segments"]) == len(points)
    assert run.predict(points=points)["labels"] == run.labels()
    assert [client.get(f"{run.path}/report?format={form}").status_code for form in ("html", "xlsx")] == [
        200,
        200,
    ]


def test_any_clustering_run_can_be_described(client):
    run = Run.create(client, example="penguins", method="mixture")
    assert "init" in refused(client.get(f"{run.path}/segments"), 409)
    run.converge()
    assert sum(each["size"] for each in run.get("segments")["segments"]) == 342


def test_the_report_is_one_file_in_which_users_text_stays_text(client):
    records = [record | {"Class": f"<script>{record['Class']}"} for record in RECORDS]
    run = segmented(client, records, name="<img src=x>")
    run.names(names=["=A1", "B", "C"])
    page, summary = client.get(f"{run.path}/report").text, run.get("segments")
    assert all(
        text in page for text in ("=A1", summary["verdict"], *(s["sentence"] for s in summary["segments"]))
    )
    assert not any(text in page for text in ("<script", "<img", "<link", "url("))
    book = openpyxl.load_workbook(io.BytesIO(client.get(f"{run.path}/report?format=xlsx").content))
    assert [row[-2] - 1 for row in list(book["Rows"].values)[1:]] == run.labels()
    header, spend, *_ = book["Profiles"].values
    assert (header[2:], book["Profiles"]["C1"].data_type) == (("=A1", "B", "C", "All rows"), "s")
    assert spend[-1] == pytest.approx(np.median([record["Spend"] for record in RECORDS]))


def test_a_measurement_is_grouped_by_ranges_and_profiles_follow_weights(client):
    rows = [[age, age % 3] for age in range(20, 70)]
    run = segmented(client, rows, k=2, weight="y")
    found = run.get("groups", column="x")
    assert (found["values"][::4], found["totals"]) == (["20 to 29", "60 to 69"], [10] * 5)
    repeated = np.repeat(*np.transpose(rows))
    assert run.get("profiles")["deviation"] == pytest.approx([repeated.std()])
