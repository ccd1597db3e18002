"""What the lessons on Newton's method and gradient descent say does happen."""

import numpy as np
import pytest


def test_the_tangents_root_is_the_parabolas_vertex(scene):
    shown = scene("newtons-method", 1)
    path = shown.runs[0].path()
    slope, curvature = np.exp(2) - 2, np.exp(2)
    [root] = 2 + np.roots([curvature, slope])
    assert path[[1, -1]] == pytest.approx([root, np.log(2)])
    assert shown.answer == "They land in the same place"
    assert shown.quotes(slope, curvature, root, np.log(2))


def test_each_error_is_about_the_square_of_the_last(scene):
    shown = scene("newtons-method", 2)
    errors = shown.runs[0].path() - np.sqrt(2)
    assert errors[4] > 1e-9 > errors[5]
    assert errors[4:6] / errors[3:5] ** 2 == pytest.approx(2 / (2 * 2 * np.sqrt(2)), rel=0.01)
    assert shown.answer == "Two"
    assert shown.quotes(*errors[1:4])
    assert f"{errors[5] * 1e10:.1f} × 10⁻¹⁰" in shown.text


def test_newton_needs_one_hop_on_a_quadratic(scene):
    shown = scene("newtons-method", 3)
    newton, gradient = shown.runs
    assert newton.path() == pytest.approx(np.array([[-3, 1], [0, 0]]))
    assert (gradient.end["status"], len(gradient.updates) > 50) == ("converged", True)
    assert shown.answer == "One"
    assert f"took {len(gradient.updates)} to converge" in shown.text


def test_newton_climbs_where_damped_newton_descends(scene):
    shown = scene("newtons-method", 4)
    pure, damped = shown.runs
    assert (pure.path()[-1], damped.path()[-1]) == pytest.approx((0, 1))
    assert (pure.end["status"], pure[2]["surrogate"]["shape"]) == ("maximum", "cap")
    assert pure[3]["J"] > pure[1]["J"]
    assert shown.answer == "On the hilltop at $0$"
    assert shown.quotes(12 * 0.4**2 - 2 * 2, pure[1]["J"], pure[3]["J"])


def test_a_larger_step_is_a_wider_parabola(scene):
    shown = scene("gradient-descent", 1)
    for run, h in zip(shown.runs, (0.15, 0.4), strict=True):
        assert run.path() == pytest.approx(2 * (1 - 2 * h) ** np.arange(11))
        assert run[2]["surrogate"]["curvature"][0][0] == pytest.approx(1 / h)
        assert 1 / h > 2
        assert shown.quotes(1 / h, 2 - 4 * h)
    assert shown.answer == "A wider parabola, and a longer hop"


def test_the_steepest_hop_misses_the_minimum_and_zigzags(scene):
    shown = scene("gradient-descent", 2)
    path = shown.runs[0].path()
    angles = np.radians(np.arange(-180, 180, 0.01))
    around = path[0] + 1e-6 * np.column_stack([np.cos(angles), np.sin(angles)])
    steepest = angles[(around**2 @ [1, 5]).argmin()]
    hop, home = (np.arctan2(*way[::-1]) for way in (path[1] - path[0], -path[0]))
    assert hop == pytest.approx(steepest, abs=1e-3)
    assert (path[1:, 1] * path[:-1, 1] < 0).all()
    assert shown.answer == "At right angles to that contour"
    assert shown.quotes(np.degrees(abs(hop - home)), -np.hypot(6, 10))


def test_the_limit_is_two_over_the_curvature(scene):
    shown = scene("gradient-descent", 3)
    for run, factor in zip(shown.runs, (-0.8, -1.2), strict=True):
        assert run.path() == pytest.approx(factor ** np.arange(9))
        assert shown.quotes(factor, factor**16)
    assert shown.answer == "Only $h = 0.9$"


def test_two_valleys_give_two_answers(scene):
    shown = scene("gradient-descent", 4)
    deep, _, shallow = sorted(np.roots([1, 0, -2, 1 / 4]))
    left, right = shown.runs
    assert (left.path()[-1], right.path()[-1]) == pytest.approx((deep, shallow))
    assert left.J < right.J
    for run in shown.runs:
        assert (np.diff([state["J"] for state in run.states[1:]]) <= 1e-15).all()
    assert shown.answer == "In the shallower valley"
    assert shown.quotes(shallow, left.J, right.J)


def test_a_convex_function_gives_one(scene):
    shown = scene("gradient-descent", 5)
    [only] = [root.real for root in np.roots([1, 0, 2, 1 / 4]) if not root.imag]
    assert [run.path()[[0, -1]] for run in shown.runs] == [
        pytest.approx([-2.3, only]),
        pytest.approx([2.3, only]),
    ]
    assert shown.answer == "At the same point"
    assert shown.quotes(only)
