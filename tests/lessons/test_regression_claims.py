"""What the lesson on descent on data says does happen."""

import numpy as np
import pytest
from scipy.optimize import minimize

LESSON = "descent-on-data"


def test_the_line_reaches_the_cloud_and_then_turns_slowly(scene):
    shown = scene(LESSON, 1)
    x, y = shown.runs[0].points.T
    design, lines = np.column_stack([np.ones(8), x]), [np.zeros(2)]
    for _ in range(30):
        lines.append(lines[-1] - 0.16 * design.T @ (design @ lines[-1] - y) / 8)
    assert shown.runs[0].path() == pytest.approx(np.array(lines))
    assert shown.answer == "Quickly into the cloud, then it turns slowly"
    assert shown.quotes(np.mean((design @ lines[5] - y) ** 2) / 2, lines[-1][0], np.polyfit(x, y, 1)[1])


def test_one_exact_hop_crosses_a_round_valley(scene):
    shown = scene(LESSON, 2)
    plain, standardised = shown.runs
    x, y = plain.points.T
    assert (shown.answer, len(plain.updates) > 2) == ("One", True)
    assert standardised.end["position"] == pytest.approx(np.polyfit(x, y, 1)[::-1])
    assert shown.quotes(x.mean(), (x**2).mean(), *np.polyfit(x, y, 1))


def test_single_points_jitter_above_the_minimum(scene):
    shown = scene(LESSON, 3)
    whole, single = shown.runs
    x, y = whole.points.T
    least = np.mean((np.polyval(np.polyfit(x, y, 1), x) - y) ** 2) / 2
    assert shown.answer == "It falls, then jitters above the minimum"
    assert min(state["J"] for state in single.updates) > least
    assert shown.quotes(least, single.J)


def test_only_overlapping_classes_have_a_best_curve(scene):
    shown = scene(LESSON, 4)
    apart, mixed = shown.runs
    x, y = mixed.points.T
    best = minimize(lambda at: np.logaddexp(0, (1 - 2 * y) * (at[0] + at[1] * x)).sum(), [0, 0], tol=1e-12).x
    assert (np.diff(apart.path()[:, 1]) > 0).all()
    assert shown.answer == "Only the data with a point astray"
    assert shown.quotes(best[1])
