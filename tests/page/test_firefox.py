"""The main jobs, from start to end, in Firefox."""

import numpy as np
import pytest

from tests.firefox import firefox
from tests.page.lab import exercise
from tests.support import Run

pytestmark = pytest.mark.browser

PLOT = "[data-testid=plot]"


@pytest.fixture(scope="module")
def started(server, tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("profile"), server) as browser:
        yield browser


@pytest.fixture
def fox(started):
    yield started
    errors, started.errors = started.errors, []
    assert not errors


def show(fox, path):
    fox.goto(path)
    fox.wait_for(f"!!document.querySelector('{PLOT}[data-step]')")


def run_on_show(fox, rest):
    return Run(rest, {"id": fox.wait_for("location.pathname.split('/runs/')[1]")})


def converges(fox):
    fox.text(".objective .chip", "converged")
    return float(fox.text("[data-testid=objective]"))


def test_clicked_points_play_to_their_means(fox, rest):
    show(fox, "/")
    fox.click("[data-testid=clear]")
    fox.text(".plot-hint", "Click anywhere")
    for across in 0.2, 0.3, 0.7, 0.8:
        for down in 0.3, 0.7:
            fox.click(PLOT, across=across, down=down)
    fox.text("[data-testid=point-count]", "8")
    fox.click("[data-testid=play]")
    shown, run = converges(fox), run_on_show(fox, rest)
    points, labels = np.array(run.get("points")["points"]), np.array(run.labels())
    means = np.array([points[labels == label].mean(axis=0) for label in labels])
    assert shown == pytest.approx(np.square(points - means).sum() / 8, rel=1e-5)


def test_a_mixture_is_solved(fox, rest):
    run = exercise(rest, method="mixture", covariance="tied-spherical")
    show(fox, f"/runs/{run.id}")
    fox.click("button", "Solve")
    assert converges(fox) == pytest.approx(run.get()["J"], rel=1e-5)


def test_a_function_is_descended(fox, rest):
    show(fox, "/functions")
    fox.click("button", "Finish")
    converges(fox)
    assert np.abs(run_on_show(fox, rest).get()["gradient"]).max() < 1e-4


def test_a_lesson_is_taken(fox):
    show(fox, "/lessons/what-j-measures")
    fox.click("label", "Exactly that variance")
    fox.click("button", "Run it")
    assert fox.text(".lesson-after h3") == "You were right"


def test_a_file_is_segmented_and_watched(fox, rest, tmp_path):
    groups = np.repeat([0, 1, 2], 40)
    rows = np.random.default_rng(0).normal(np.array([[20, 20], [40, 20], [30, 40]])[groups])
    np.savetxt(file := tmp_path / "shops.csv", rows, "%.2f", ",", header="visits,spend", comments="")
    fox.goto("/segments")
    fox.choose_file("input[type=file]", file)
    fox.text(".segment-profiles", "Segment")
    labels = run_on_show(fox, rest).labels()
    assert len(set(labels)) == len(set(zip(labels, groups, strict=True))) == 3
    fox.click("a, button", "Watch step by step")
    assert fox.text("[data-testid=point-count]") == "120"
