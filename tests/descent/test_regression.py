"""Descent on data, against NumPy and SciPy."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from tests.descent.walking import RULES
from tests.support import Run, accepted, refused


def cloud(rows, loss="squares", centre=2.0):
    random = np.random.default_rng(rows)
    x = random.normal(centre, 1.2, rows)
    z = 0.5 + 1.5 * (x - centre)
    y = z + random.normal(size=rows) if loss == "squares" else 1.0 * (random.random(rows) < expit(z))
    return np.column_stack([x, y])


def mean_loss(line, points, loss):
    z, y = line[0] + line[1] * points[:, 0], points[:, 1]
    return np.mean((z - y) ** 2 / 2 if loss == "squares" else np.logaddexp(0, z) - y * z)


def gradient(line, points, loss):
    x, y = np.transpose(points)
    z = line[0] + line[1] * x
    errors = (z if loss == "squares" else expit(z)) - y
    return np.array([errors.mean(), (errors * x).mean()])


def fitting(client, points, **settings):
    run = Run.create(client, method="regression", points=np.asarray(points).tolist(), **settings)
    run.init()
    return run


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(("rows", "centre"), [(2, 2), (12, 2), (12, 2000), (5000, -30)])
def test_newton_lands_on_the_least_squares_line_in_one_step(client, rows, centre, standardize):
    points = cloud(rows, centre=centre)
    run = fitting(client, points, rule="newton", standardize=standardize)
    line = np.polyfit(*points.T, 1)[::-1]
    state = run.converge(max_iterations=1)
    assert state["position"] == pytest.approx(line, rel=1e-7)
    assert state["J"] == pytest.approx(mean_loss(line, points, "squares"), abs=1e-12)
    end = run.converge()
    assert (end["status"], end["iteration"] <= (2 if centre == 2000 else 1)) == ("converged", True)


@pytest.mark.parametrize("loss", ["squares", "logistic"])
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("rows", [30, 400])
def test_every_rule_ends_at_the_best_fit(client, loss, rule, rows):
    points = cloud(rows, loss)
    best = minimize(mean_loss, [0, 0], (points, loss), jac=gradient, tol=1e-12).x
    state = fitting(client, points, loss=loss, rule=rule, standardize=True).converge()
    assert (state["status"], state["position"]) == ("converged", pytest.approx(best, abs=1e-6))


@pytest.mark.parametrize("loss", ["squares", "logistic"])
@pytest.mark.parametrize("batch_size", [None, 1, 4, 99])
def test_a_step_follows_the_gradient_of_its_batch_and_an_epoch_visits_each_row(client, loss, batch_size):
    points = cloud(10, loss)
    run = fitting(client, points, loss=loss, step_size=0.1, batch_size=batch_size)
    line, seen = np.zeros(2), []
    while len(seen) < len(points):
        state = run.converge(max_iterations=1)
        batch = state["batch"] or points.tolist()
        assert len(batch) == min(batch_size or 10, 10 - len(seen))
        line, seen = line - 0.1 * gradient(line, batch, loss), seen + batch
        assert state["position"] == pytest.approx(line)
        assert state["J"] == pytest.approx(mean_loss(line, points, loss))
    assert sorted(seen) == sorted(points.tolist())


@pytest.mark.parametrize("loss", ["squares", "logistic"])
@pytest.mark.parametrize("batch_size", [1, 8])
def test_the_automatic_step_shrinks_so_that_mini_batches_settle(client, loss, batch_size):
    points = cloud(40, loss)
    least = minimize(mean_loss, [0, 0], (points, loss)).fun
    state = fitting(client, points, loss=loss, batch_size=batch_size, standardize=True).converge()
    assert least < state["J"] < 1.03 * least


def test_standardising_rounds_the_valley_and_the_line_stays_in_the_datas_units(client):
    points = cloud(20, centre=50)
    run = fitting(client, points, step_size=1e-4)
    plain = run.converge(max_iterations=3)
    state = run.settings(standardize=True, step_size=1)
    for field in "position", "gradient", "hessian", "J":
        np.testing.assert_allclose(state[field], plain[field], rtol=1e-9)
    assert np.linalg.cond(state["hessian"]) > 1e6
    np.testing.assert_allclose(state["standardized"]["hessian"], np.eye(2), atol=1e-12)
    assert run.converge(max_iterations=1)["position"] == pytest.approx(np.polyfit(*points.T, 1)[::-1])


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    "points", [[[1, 0], [2, 0], [3, 1], [4, 1]], [[1, 1], [2, 1], [2, 0], [4, 0]], [[1, 1], [2, 1]]]
)
def test_separable_classes_have_no_minimum(client, rule, points):
    state = fitting(client, points, loss="logistic", rule=rule).converge()
    assert (state["status"], state["notes"][0]["code"]) == ("diverged", "separable")
    assert "no minimum" in state["notes"][0]["message"]


def test_a_point_on_the_wrong_side_gives_a_minimum(client):
    run = fitting(client, [[1, 2], [2, 2], [3, 7], [4, 7]], loss="logistic", rule="damped-newton")
    run.converge(max_iterations=2)
    line = run.get()["position"]
    assert run.points(add=[[1.5, 7]])["position"] == line
    assert run.converge()["status"] == "converged"


def test_a_student_takes_the_step_in_the_coordinates_that_are_descended(client):
    points = np.array([[0, 1], [4, 5]])
    run = fitting(client, points, standardize=True, step_size=0.5)
    hop = -0.5 * gradient([0, 0], [[-1, 1], [1, 5]], "squares")
    assert accepted(run.send("check", position=hop.tolist()))["correct"]


def test_what_cannot_be_fitted_is_refused(client):
    def create(**body):
        return client.post("/api/runs", json={"method": "regression", **body})

    assert "two columns" in refused(create(example="iris"), 422)
    assert "two values" in refused(create(example="faithful", loss="logistic"), 422)
    empty = Run(client, accepted(create(points=[]), 201))
    refused(empty.send("init"), 422)
    refused(empty.send("preview", resolution=0), 409)
    empty.points(add=[[1, 1]])
    assert "[intercept, slope]" in refused(empty.send("init", position=[1]), 422)
    assert empty.converge()["notes"][0]["code"] == "trough"
    empty.points(remove=[0])
    assert empty.get()["next"] == "init"


def test_two_columns_of_a_table_with_gaps_are_saved_shared_and_set_out(client):
    chosen = {"columns": ["flipper_length_mm", "body_mass_g"], "batch_size": 5, "standardize": True}
    run = Run.create(client, method="regression", example="penguins", rule="adam", **chosen)
    run.converge(max_iterations=3)
    saved = client.get(f"{run.path}/file").content
    opened = Run(client, accepted(client.post("/api/runs/open", files={"file": ("run", saved)}), 201))
    shared = accepted(client.post(f"/api/runs/{accepted(run.send('share'), 201)['id']}/fork"), 201)
    assert "intercept,slope" in client.get(f"{run.path}/worked?format=csv").text
    assert r"\partial b" in client.get(f"{run.path}/worked?format=latex").text
    assert "cluster" not in client.get(f"{run.path}/export").text
    assert '"method":"regression"' in client.get(f"{run.path}/snippet?language=curl").text
    ends = [each.converge(max_iterations=4)["position"] for each in (run, opened, Run(client, shared))]
    assert ends[1:] == [ends[0]] * 2


@pytest.mark.parametrize("loss", ["squares", "logistic"])
def test_a_preview_is_the_runs_own_path_over_the_losss_contours(client, loss):
    points = cloud(2000, loss)
    rule = {"rule": "momentum", "batch_size": 16}
    run = fitting(client, points, loss=loss, **rule)
    seen = accepted(run.send("preview", **rule, max_iterations=20, resolution=3))
    assert seen["path"]["positions"][-1] == run.converge(max_iterations=20)["position"]
    grid = seen["grid"]
    expected = [[mean_loss((a, b), points, loss) for a in grid["x"]] for b in grid["y"]]
    np.testing.assert_allclose(grid["values"], expected, rtol=1e-9 if loss == "squares" else 2e-3)
