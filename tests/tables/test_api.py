import datetime
import io

import numpy as np
import openpyxl
import pytest

from descent_lab.data import reading
from descent_lab.data.writing import WORKBOOK, Sheet, write
from descent_lab.exports import csv_files
from tests.support import Run, accepted, refused
from tests.tables.files import PENGUINS, npy, parsed, send, workbook

MEASURES = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


def fitted(client, content, **settings):
    dataset = accepted(send(client, content), 201)
    body = {"dataset": dataset["id"], "effort": "single", "k": 2, **settings}
    return Run(client, accepted(client.post("/api/fit", json=body), 201))


def download(run, call="export", **query):
    answer = run.client.get(f"{run.path}/{call}", params=query)
    assert answer.status_code == 200, answer.text
    return parsed(answer.content)


@pytest.fixture(scope="module")
def penguins(client):
    return fitted(client, PENGUINS, k=3, columns=MEASURES, standardize=True)


def test_penguins_work_untouched(client):
    run = fitted(client, PENGUINS, k=3)
    notes = {note["code"]: note["message"] for note in run.created["notes"]}
    assert (run.created["clustered_rows"], run.created["status"]) == (342, "converged")
    assert "rows 4, 272" in notes["rows-left-out"]
    assert "body_mass_g" in notes["dominant-column"]
    rows = download(run, "labels", format="csv")
    assert [row[:-1] for row in rows] == parsed(PENGUINS)
    assert [row[-1] for row in rows] == ["cluster", *("" if x is None else str(x) for x in run.labels())]


def test_an_id_is_not_clustered(client):
    content = "id,value\n" + "".join(f"{1001 + row},{1 + row % 2 * 2}\n" for row in range(20))
    assert [note["code"] for note in accepted(send(client, content), 201)["notes"]] == ["id-column"]
    assert sorted(fitted(client, content).created["centroids"]) == [[1], [3]]


def test_a_row_with_a_blank_cell_is_left_out(client):
    run = fitted(client, "name,v\na,0\nb,1\nc,\nd,10\ne,11\n")
    assert sorted(run.created["centroids"]) == [[0.5], [10.5]]
    assert run.labels()[2] is None
    assert "row 3" in run.created["notes"][0]["message"]


def test_profiles_are_in_the_datas_own_units(penguins):
    rows = parsed(PENGUINS)[1:]
    labels = np.array([label for label in penguins.labels() if label is not None])
    points = np.array([row[2:6] for row in rows if row[2] != "NA"], float)
    means = np.array([points[labels == cluster].mean(axis=0) for cluster in range(3)])
    found = penguins.get("profiles")
    assert found["sizes"] == np.bincount(labels).tolist()
    np.testing.assert_allclose(found["centroids"], means)
    np.testing.assert_allclose([found["mean"], found["deviation"]], [points.mean(axis=0), points.std(axis=0)])
    np.testing.assert_allclose(found["scores"], (means - points.mean(axis=0)) / points.std(axis=0))
    np.testing.assert_allclose(found["explained"], means[labels].var(axis=0) / points.var(axis=0))
    header, *table = download(penguins, what="centroids")
    assert header == ["cluster", "size", *MEASURES]
    np.testing.assert_allclose(np.array(table, float), np.column_stack([range(3), found["sizes"], means]))


def test_a_constant_column_is_harmless(client):
    found = fitted(client, "c,v\n0.1,0\n0.1,1\n0.1,10\n", standardize=True).get("profiles")
    assert (found["explained"][0], [row[0] for row in found["scores"]]) == (0, [0, 0])


def test_profiles_before_an_assign(penguins):
    assert penguins.get("profiles", step=1)["sizes"] is None
    assert "init" in refused(penguins.client.get(f"{penguins.path}/profiles?step=0"), 409)


def test_a_text_column_against_the_clusters(penguins):
    found, labels = penguins.get("groups", column="sex"), penguins.labels()
    assert (found["values"], found["totals"]) == (["male", "female", None], [168, 165, 11])
    answer = penguins.client.get(f"{penguins.path}/groups?column=sex&format=binary")
    codes = np.frombuffer(answer.content, "<i2").tolist()
    assert [["male", "female", "NA"][code] for code in codes] == [row[6] for row in parsed(PENGUINS)[1:]]
    pairs = list(zip(codes, labels, strict=True))
    assert found["counts"] == [[pairs.count((code, cluster)) for cluster in range(3)] for code in range(3)]
    assert "no column" in refused(penguins.client.get(f"{penguins.path}/groups?column=nope"), 422)


def test_rare_values_share_a_group(client):
    found = fitted(client, "n,v\n" + "".join(f"n{row},{row}\n" for row in range(30))).get(
        "groups", column="n"
    )
    assert (len(found["values"]), found["others"], found["totals"][-1]) == (11, 19, 19)


def test_rows_follow_a_runs_edits(client):
    run = fitted(client, "id,v\n007,1.50\n008,2\n009,9\n")
    run.points(remove=[1], add=[[4]])
    assert [run.get("row", row=row)["cells"] for row in range(3)] == [
        ["007", "1.50"],
        ["009", "9"],
        [None, "4"],
    ]
    assert download(run)[1:] == [["007", "1.50"], ["009", "9"], ["", "4"]]
    assert "no row 3" in refused(client.get(f"{run.path}/row?row=3"), 422)
    stored = accepted(client.get(f"/api/datasets/{run.created['dataset']}/rows?first=1&count=9"))
    assert stored == {"columns": ["id", "v"], "rows": [["008", "2"], ["009", "9"]]}


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-1+cmd|' /C calc'!A0"])
def test_formulas_get_a_leading_apostrophe(cell):
    assert parsed(b"".join(write(Sheet([cell], [])))) == [[f"'{cell}"]]


@pytest.mark.parametrize(
    "cell", ["-1", "-1.5e-3", "+2", "-1.234,5", "-5%", "-$3", "-", "a=b", "007", 'a,"b"\n']
)
def test_everything_else_is_written_as_given(cell):
    assert parsed(b"".join(write(Sheet([cell], [])))) == [[cell]]


def test_the_export_guards_headers_and_keeps_the_users_own_cluster_column(client):
    run = fitted(client, ",=evil(),cluster\n1,-1.0,@a\n2,-5,b\n", k=1)
    assert download(run) == [
        ["", "'=evil()", "cluster", "cluster_2"],
        ["1", "-1.0", "'@a", "0"],
        ["2", "-5", "b", "0"],
    ]
    assert download(run, what="centroids") == [["cluster", "size", "'=evil()"], ["0", "2", "-3"]]
    assert client.get(f"{run.path}/export?bom=true").content.startswith(b"\xef\xbb\xbf,")


def test_a_mixtures_export_has_its_probabilities(client, monkeypatch):
    monkeypatch.setattr(csv_files, "BATCH_CELLS", 100)
    run = fitted(client, PENGUINS, method="mixture", columns=MEASURES[:2])
    header, *rows = download(run)
    assert header[-3:] == ["cluster", "probability_0", "probability_1"]
    assert rows[3][-3:] == ["", "", ""]
    for row in 0, 4, 200, 343:
        expected = run.get("explain", row=row)["responsibilities"]
        np.testing.assert_allclose(np.array(rows[row][-2:], float), expected, atol=1e-4)


def test_clusters_can_be_counted_from_one(penguins):
    assert [row[-1] for row in download(penguins, count_from=1)[1:]] == [
        "" if label is None else str(label + 1) for label in penguins.labels()
    ]
    assert [row[0] for row in download(penguins, what="centroids", count_from=1)[1:]] == ["1", "2", "3"]


def test_the_history_export(penguins):
    header, *rows = download(penguins, what="history")
    assert header[:4] == ["step", "iteration", "phase", "J"]
    history = penguins.get("objective")["history"]
    assert [(int(row[0]), row[2], float(row[3]) if row[3] else None) for row in rows] == [
        (step["step"], step["phase"], step["J"]) for step in history
    ]


def test_a_preview_says_how_it_read_and_stores_nothing(client):
    folder = client.app.state.config.data_dir
    before = set(folder.rglob("table.json"))
    found = accepted(send(client, "Größen\nn;v\na;1,5\nb;2\n".encode("cp1252"), "preview"))
    assert found["head"] == [["a", "1,5"], ["b", "2"]]
    read_as = [found["read_as"][key] for key in ("encoding", "delimiter", "decimal", "header_row")]
    assert read_as == ["cp1252", ";", ",", 1]
    assert set(folder.rglob("table.json")) == before


def test_a_preview_and_its_upload_read_the_file_once(client, monkeypatch):
    reads, read_table = [], reading.read_table
    monkeypatch.setattr(reading, "read_table", lambda *given: reads.append(1) or read_table(*given))
    content = workbook(data=[["a"], [1], [2]])
    for call, options, rows in ("preview", {"header_row": -1}, 3), ("preview", {}, 2), ("upload", {}, 2):
        assert send(client, content, call, **options).json()["rows"] == rows
    assert len(reads) == 2


def test_options_come_as_form_fields(client):
    found = accepted(
        send(client, "身高;b\n1.250;2\n".encode("gbk"), encoding="gbk", decimal=",", header_row="0"), 201
    )
    run = Run.create(client, dataset=found["id"], k=1)
    assert run.get("points") == {"columns": ["身高", "b"], "points": [[1250, 2]]}
    for delimiter in "\t", " ", "tab":
        assert len(accepted(send(client, "a\tb\n1\t2\n", "preview", delimiter=delimiter))["columns"]) == 2


def test_bad_uploads(client):
    assert "No column holds numbers" in refused(send(client, "a,b\nx,y\n"), 422)
    assert "decimal" in refused(send(client, "a\n1\n", decimal=";"), 422)
    assert "colour" in refused(send(client, "a\n1\n", colour="red"), 422)
    assert "file" in refused(client.post("/api/datasets/upload", data={"file": "a\n1\n"}), 422)
    assert "2,048 columns" in refused(send(client, npy(np.zeros((1, 3_000)))), 413)


def own_download(client, content, **query):
    run = fitted(client, content, k=1)
    return client.get(f"{run.path}/export", params={"dialect": "source", **query})


def test_a_semicolon_file_comes_back_with_semicolons(client):
    content = 'n;v\n"x;=1+1;";1,5\n"Big" Joe;2\n"a ""b""";1.000,5\n5" disk;0\n'
    assert own_download(client, content).text == (
        'n;v;cluster\n"x;=1+1;";1,5;0\n"""Big"" Joe";2;0\n"a ""b""";1.000,5;0\n"5"" disk";0;0\n'
    )
    assert own_download(client, "n;v\na;1,5\nb;2\n", what="centroids").text == "cluster;size;v\n0;2;1,75\n"
    assert download(fitted(client, content, k=1))[1] == ["x;=1+1;", "1,5", "0"]


def test_a_formula_behind_another_delimiter_is_guarded(client):
    found = own_download(client, "n,v\nx;=1+1;,1\nb;-5,2\nc,3\n").text
    assert found.splitlines()[1:3] == ['"x;\'=1+1;",1,0', '"b;-5",2,0']


def test_a_workbook_comes_back_as_a_workbook(client):
    day = datetime.datetime(2024, 1, 31)
    rows = [["code", "share", "seen", "note", "v"], ["007", "19%", day, "1e5", 1.5], ["8", "5%", day, "x", 2]]
    answer = own_download(client, workbook(data=[*rows, ["9", "7%", day, "y", 4]]), bom=True)
    assert "clusters.xlsx" in answer.headers["content-disposition"]
    sheet = openpyxl.load_workbook(io.BytesIO(answer.content)).active
    assert [cell.value for cell in sheet[2]] == ["007", 0.19, day, "1e5", 1.5, 0]
    assert sheet["B2"].number_format == "0%"


def test_text_is_no_formula_in_a_workbook():
    content = b"".join(write(Sheet.of({"=a": ["=1+1"]}), WORKBOOK))
    assert [cell.data_type for (cell,) in openpyxl.load_workbook(io.BytesIO(content)).active] == ["s", "s"]
