"""The table of the steps, against values worked out by hand."""

import codecs
import csv
import io
import math
import re

import pytest

from descent_lab.exports.worked import table, tex
from tests.support import Run, accepted, refused

SIX = [0, 2, 3, 5, 9, 10]
HOSTILE = [r"\input{x}$&%#_^~", "身高", "=1+1", "[5pt]--^^5c", "step", "a\nb\u202e" + "!" * 30]


def fetch(run, **query):
    answer = run.client.get(f"{run.path}/worked", params=query)
    assert answer.status_code == 200, answer.text
    return answer.content.decode()


def lines(run, **query):
    return list(csv.DictReader(io.StringIO(fetch(run, **query))))


def column(found, name, step):
    return [float(line[name]) for line in found if line["step"] == str(step)]


def started(client, start, **settings):
    run = Run.create(client, **settings)
    run.init(**start)
    return run


@pytest.fixture
def six(client):
    run = started(client, {"centroids": [[0], [2]]}, points=SIX, k=2)
    run.converge()
    return run


@pytest.fixture
def hostile(client):
    points = [[row * row + at for at in range(len(HOSTILE))] for row in range(4)]
    dataset = accepted(client.post("/api/datasets", json={"points": points, "columns": HOSTILE}), 201)
    run = started(client, {}, dataset=dataset["id"], k=2, name=r"\end{document} 100%")
    run.converge()
    return run


def test_small_data_is_worked_through_point_by_point(six):
    found = lines(six)
    assert column(found, "x", 1) == [0, 2]
    assert column(found, "x", 2) == SIX
    assert column(found, "squared_distance_1", 2) == [0, 4, 9, 25, 81, 100]
    assert column(found, "squared_distance_2", 2) == [4, 0, 1, 9, 49, 64]
    assert column(found, "cluster", 2) == [1, 2, 2, 2, 2, 2]
    assert column(found, "J", 2) == [123 / 6] * 6
    assert (column(found, "x", 3), column(found, "size", 3)) == ([0, 5.8], [1, 5])
    assert column(found, "J", 3) == pytest.approx([50.8 / 6] * 2)
    assert column(found, "cluster", 4) == [1, 1, 2, 2, 2, 2]
    assert float(found[-1]["J"]) == pytest.approx(56 / 18)


def test_the_document_has_the_same_numbers(six):
    source = fetch(six, format="latex")
    assert r"5 & $9$ & $81$ & $49$ & 2 \\" in source
    assert r"\textbf{Update}\quad $J = 8.46667$" in source
    assert r"2 & $5.8$ & 5 \\" in source
    assert "After 3 iterations the run has converged." in source


def test_it_runs_from_the_last_edit_up_to_the_step_asked_for(six):
    assert {line["step"] for line in lines(six, step=3)} == {"1", "2", "3"}
    edited = six.points(remove=[0])["step"]
    six.assign()
    found = lines(six)
    assert {int(line["step"]) for line in found} == {edited, edited + 1}
    assert column(found, "x", edited + 1) == SIX[1:]


def test_rows_keep_their_numbers_when_one_is_left_out(client):
    file = {"file": ("gaps.csv", b"a,b\n0.1,1\n,2\n0.7,3\n9,4\n")}
    dataset = accepted(client.post("/api/datasets/upload", files=file), 201)["id"]
    run = started(client, {}, dataset=dataset, columns=["a", "b"], k=2, standardize=True)
    run.assign()
    assert column(lines(run), "row", 2) == [1, 3, 4]
    assert column(lines(run), "a", 2) == [0.1, 0.7, 9]
    assert "divided by its standard deviation" in fetch(run, format="latex")


def test_a_mixture_has_responsibilities_weights_and_variances(client):
    start = {"centroids": [[0], [2]], "covariances": [1, 1]}
    run = started(client, start, method="mixture", points=[0, 1, 2], k=2, covariance="spherical")
    run.converge(max_iterations=1)
    near = 1 / (1 + math.exp(-2))
    found = lines(run)
    assert column(found, "responsibility_1", 2) == pytest.approx([near, 0.5, 1 - near])
    assert column(found, "weight", 3) == pytest.approx([0.5, 0.5])
    assert column(found, "x", 3)[0] == pytest.approx((0.5 + 2 * (1 - near)) / 1.5)
    assert column(found, "variance", 1) == pytest.approx([1, 1])
    assert "$0.8808$ & $0.1192$" in fetch(run, format="latex")
    assert all(rf"\textbf{{{title}}}" in fetch(run, format="latex") for title in ("E-step", "M-step"))


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "tied-diag", "spherical", "fixed"])
def test_every_form_of_covariance_is_set_out(client, covariance):
    run = started(client, {}, method="mixture", example="blobs", n=12, k=2, covariance=covariance)
    own = run.get()["covariances"][0]
    wanted = own if isinstance(own, float) else own[1] if isinstance(own[1], float) else own[1][1]
    first = lines(run)[0]
    assert float(first.get("covariance_2_2") or first["variance"]) == wanted
    assert ("covariance_1_2" in first) == (covariance in ("full", "tied"))


def test_larger_data_has_centroids_and_j_only(client):
    run = started(client, {}, example="iris", k=3)
    last = run.converge()
    found = lines(run)
    assert list(found[0]) == ["step", "iteration", "phase", "J", "cluster", *last["columns"]]
    assert column(found, "petal_length", last["step"] - 1) == [at[2] for at in last["centroids"]]
    assert column(found, "J", last["step"]) == [last["J"]]
    assert r"petal\_length" in fetch(run, format="latex")


def test_descent_has_position_value_and_gradient(client):
    run = started(client, {"position": [4, 1]}, method="descent", function="x^2 + 3y^2", step_size=0.25)
    run.converge(max_iterations=2)
    found = [
        [float(line[name]) for name in ("iteration", "x", "y", "f", "df/dx", "df/dy")] for line in lines(run)
    ]
    assert found == [[0, 4, 1, 19, 8, 6], [1, 2, -0.5, 4.75, 4, -3], [2, 1, 0.25, 1.1875, 2, 1.5]]
    assert "$h = 0.25$" in fetch(run, format="latex")


def test_a_diverged_run_is_still_a_table(client):
    run = started(client, {"position": [2]}, method="descent", function="x^4", step_size=1e100)
    assert run.converge()["status"] == "diverged"
    assert not re.search(r"\b(inf|nan|None)\b", fetch(run) + fetch(run, format="latex"))


def test_a_long_run_keeps_its_opening_and_its_end(client, monkeypatch):
    monkeypatch.setattr(table, "MOST_STEPS", 10)
    run = started(client, {"position": [1]}, method="descent", function="x^2", step_size=0.001)
    last = run.converge(max_iterations=30)
    found = lines(run)
    assert [line["step"] for line in found] == ["1", "3", "5", "7", "", "61"]
    assert found[4]["phase"] == "steps 9 to 59 are left out"
    assert float(found[-1]["f"]) == last["J"]
    assert "The 51 steps in between are left out." in fetch(run, format="latex")


def test_refusals(client, six, monkeypatch):
    assert "call init first" in refused(client.get(f"{six.path}/worked?step=0"), 409)
    refused(client.get(f"{six.path}/worked?format=pdf"), 422)
    monkeypatch.setattr(table, "MOST_CELLS", 10)
    assert "export the centroids" in refused(client.get(f"{six.path}/worked"), 413)


def test_names_stay_text_in_csv(hostile):
    header = list(lines(hostile)[0])
    assert header[:2] == ["step_2", "iteration_2"]
    assert header[6:12] == [name.replace("=", "'=") for name in HOSTILE]
    assert fetch(hostile, bom=True).encode().startswith(codecs.BOM_UTF8)


def test_names_stay_text_in_latex(hostile):
    source = fetch(hostile, format="latex")
    assert r"\textbackslash{}input\{x\}\$\&\%\#\_\textasciicircum{}\textasciitilde{}" in source
    assert r"\section*{\textbackslash{}end\{document\} 100\%}" in source
    assert "$x_{6}$ is ``a b !!!" in source
    assert r"\wide{身}{8EAB}" in source
    assert source.count(r"\end{document}") == 1
    assert not any(piece in source for piece in (r"\input", "^^", "[5pt]", "\u202e"))


def test_timestamps_keep_the_digits_that_differ(client):
    run = started(client, {"centroids": [[1.7e9], [1.7e9 + 9]]}, points=[1.7e9 + at for at in (0, 1, 9)], k=2)
    run.converge()
    assert "$1700000000.5$" in fetch(run, format="latex")


@pytest.mark.parametrize(
    ("value", "typeset"),
    [(-0.0, "0"), (1234567.8, "1234568"), (2.5e-7, r"2.5 \times 10^{-7}"), (1e300, r"1 \times 10^{300}")],
)
def test_numbers(value, typeset):
    assert tex.number(value) == typeset
