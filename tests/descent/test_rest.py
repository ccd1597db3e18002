import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.conftest import open_client
from tests.descent.walking import ROSENBROCK, RULES
from tests.support import Run, accepted, refused

HIMMELBLAU = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2"


def preview(client, call="", **body):
    return accepted(client.post(f"/api/preview{call}", json=body))


def test_a_run_takes_half_steps(client):
    run = Run.create(client, method="descent", function="x^2", step_size=0.25)
    state = run.init(position=[2])
    assert (state["J"], state["gradient"], state["hessian"], state["surrogate"]) == (4, [4], [[2]], None)
    assert "approximate" in refused(run.send("update"), 409)
    assert run.approximate()["surrogate"]["vertex"] == [1]
    assert run.update()["position"] == [1]
    assert run.converge()["status"] == "converged"


def test_a_saved_run_carries_on_with_its_momentum(client):
    run = Run.create(client, method="descent", function=ROSENBROCK, rule="adam")
    run.converge(max_iterations=5)
    saved = client.get(f"{run.path}/file").content
    opened = Run(client, accepted(client.post("/api/runs/open", files={"file": ("run", saved)}), 201))
    assert opened.converge(max_iterations=5)["position"] == run.converge(max_iterations=5)["position"]


def test_settings_carry_on_from_the_position_where_they_can(client):
    run = Run.create(client, method="descent", function="x - ln x", rule="newton")
    run.init(position=[3])
    assert run.converge()["status"] == "left-domain"
    assert run.settings(rule="damped-newton")["position"] == [3]
    assert run.converge()["position"] == pytest.approx([1])
    assert run.settings(function="ln(-x)")["next"] == "init"
    run.init()
    assert run.settings(function="xy")["next"] == "init"


@pytest.mark.parametrize("path", ["/api/runs", "/api/preview", "/api/preview/basins"])
def test_a_bad_formula_is_refused_with_its_place(client, path):
    answer = client.post(path, json={"method": "descent", "function": "x^2 + foo"})
    assert "'foo' at character 7" in refused(answer, 422)
    assert answer.json()["position"] == 6


@pytest.mark.parametrize(
    "rest",
    [
        '"position": [NaN]',
        '"step_size": 1e999',
        '"step_size": 0',
        '"position": [1]',
        '"window": {"x": [1, 1], "y": [0, 1]}',
        '"window": {"x": [0, 1]}',
        '"resolution": 100000',
        '"max_iterations": true',
    ],
)
def test_a_bad_preview_is_refused(client, rest):
    refused(client.post("/api/preview", content=f'{{"function": "xy", {rest}}}'), 422)


@pytest.mark.parametrize("rule", RULES)
def test_a_preview_is_the_path_of_a_stored_run(client, rule):
    chosen = {"function": HIMMELBLAU, "rule": rule}
    run = Run.create(client, method="descent", **chosen)
    run.init(position=[-1, 0.5])
    fitted = run.approximate()
    end = run.converge()
    updates = [entry for entry in run.get("history")["history"] if entry["phase"] in ("init", "update")]
    seen = preview(client, **chosen, position=[-1, 0.5], resolution=0)
    assert seen["path"]["positions"] == [[entry["x"], entry["y"]] for entry in updates]
    assert seen["path"]["J"] == [entry["J"] for entry in updates]
    assert [seen["path"][key] for key in ("status", "notes")] == [end["status"], end["notes"]]
    assert seen["start"].items() <= fitted.items()


def test_the_grid_holds_f_and_null_outside_the_domain(client):
    grid = preview(client, function="y + sqrt x", window={"x": [-4, 4], "y": [0, 20]}, resolution=3)["grid"]
    assert grid == {
        "x": [-4, 0, 4],
        "y": [0, 10, 20],
        "values": [[None, 0, 2], [None, 10, 12], [None, 20, 22]],
    }


def test_a_function_alone_gets_a_window_around_its_path(client):
    seen = preview(client, function="(x - 40)^2 + y^2")
    assert seen["window"]["x"][0] < 1 < 40 < seen["window"]["x"][1]
    assert np.shape(seen["grid"]["values"]) == (200, 200)


def test_a_start_dragged_out_of_the_domain_still_gets_its_picture(client):
    seen = preview(client, function="ln x", position=[-1])
    assert (seen["path"]["status"], seen["path"]["J"], seen["start"]) == ("left-domain", [None], None)
    assert seen["grid"]["values"][0][-1] is not None


def test_rivals_race_from_one_start_towards_a_known_target(client):
    seen = preview(client, function=ROSENBROCK, position=[-1.2, 1], rivals=[{"rule": "newton"}])
    slow, (fast,) = seen["path"], seen["rivals"]
    assert (slow["status"], slow["iterations"], slow["notes"][0]["code"]) == ("running", 1000, "unfinished")
    assert (fast["status"], fast["positions"][0]) == ("converged", [-1.2, 1])
    assert [*slow["target"], *fast["target"]] == pytest.approx([1, 1, 1, 1], abs=1e-12)


def test_a_costly_path_stops_at_its_budget(client):
    body = {"function": "x^2 + 1e6y^2" + "+0x" * 160, "step_size": 1e100, "line_search": True}
    path = preview(client, **body, max_iterations=10_000, resolution=0)["path"]
    assert path["iterations"] < 1000
    assert "stored run" in path["notes"][0]["message"]


def test_basins_find_himmelblaus_four_minima(client):
    window = {"x": [-5, 5], "y": [-5, 5]}
    found = preview(client, "/basins", function=HIMMELBLAU, step_size=0.005, window=window, resolution=21)
    published = [[-3.779310, -3.283186], [-2.805118, 3.131312], [3, 2], [3.584428, -1.848126]]
    np.testing.assert_allclose([end["position"] for end in found["ends"]], published, atol=1e-5)
    assert np.bincount(np.ravel(found["cells"])).tolist() == [end["starts"] for end in found["ends"]]
    assert [found["cells"][j][i] for j, i in [(3, 3), (17, 3), (17, 17), (3, 17)]] == [0, 1, 2, 3]


def test_a_slow_start_counts_for_the_minimum_that_it_is_heading_for(client):
    looking = {"function": ROSENBROCK, "resolution": 6}
    [end] = preview(client, "/basins", **looking)["ends"]
    assert (end["position"], end["starts"]) == (pytest.approx([1, 1]), 36)
    assert end["slow_starts"] > 30
    # This step size bounces for ever.
    [end] = preview(client, "/basins", function="x^2", step_size=1, resolution=6)["ends"]
    assert end["status"] == "running"


def test_the_variables_names_reach_the_sentences_and_the_table_of_steps(client):
    run = Run.create(client, method="descent", function="f(w, b) = w^2 + 2b^2", step_size=0.25)
    assert "[w, b]" in refused(run.send("init", position=[1]), 422)
    run.init(position=[6, 4])
    assert run.converge(max_iterations=1)["variables"] == ["w", "b"]
    start, hop = csv.DictReader(
        client.get(f"{run.path}/worked?format=csv").text.lstrip("\ufeff").splitlines()
    )
    assert [start["df/db"], start["step_length"], hop["w"], hop["step_length"]] == ["16", "", "3", "5"]
    assert "θ = 3" in preview(client, function="(θ - 3)^2")["path"]["notes"][0]["message"]


def test_basins_tell_failures_apart(client):
    found = preview(
        client, "/basins", function="x - ln x", rule="newton", window={"x": [-0.5, 2.5]}, resolution=4
    )
    assert [found["ends"][end]["status"] for end in found["cells"][0]] == [
        *("left-domain", "converged", "converged", "left-domain")
    ]


def test_previews_store_nothing(tmp_path):
    def stored():
        return {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}

    with open_client(tmp_path) as client:
        before = stored()
        preview(client, function=HIMMELBLAU)
        preview(client, "/basins", function=HIMMELBLAU, resolution=4)
        assert stored() == before


TERMS = st.recursive(
    st.sampled_from(["x", "y", "1e300x", "1e-300y", "(x - 1)"]),
    lambda term: st.builds(
        str.format,
        st.sampled_from(
            [
                "({}+{})",
                "({}*{})",
                "({}/{})",
                "({}^{})",
                "ln({})",
                "exp({})",
                "sqrt({})",
                "abs({})",
                "tan({})",
            ]
        ),
        term,
        term,
    ),
    max_leaves=5,
)
STEPS = [{}, {"line_search": "exact"}, *({"step_size": size} for size in (1e-300, 0.1, 1e300))]
EXTREMES = st.sampled_from([0.0, 1.0, -2.5, 5e-324, 1e-200, 1e150, -1.7e308])


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(TERMS, st.sampled_from(RULES), st.sampled_from(STEPS), EXTREMES, EXTREMES)
def test_any_function_from_any_start_gets_a_verdict_with_a_sentence(client, term, rule, step, x, y):
    body = {"function": f"f(x, y) = {term}", "rule": rule}
    answer = client.post("/api/preview", json={**body, **step, "position": [x, y], "resolution": 3})
    path = accepted(answer)["path"]
    assert len(path["notes"]) == 1
    assert np.isfinite(np.array(path["positions"], float)).all()
