from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import rosen_der, rosen_hess

from descent_lab.solvers.descent.presets import PRESETS
from tests.descent.walking import DESCENDING, ROSENBROCK, RULES, Walk

START = [-1.2, 1.0]


def naive_path(rule, h, steps):
    """The textbook updates, on SciPy's derivatives of the Rosenbrock function."""
    path, velocity, mean, square = [np.array(START)], 0, 0, 0
    for t in range(1, steps + 1):
        gradient = rosen_der(path[-1])
        velocity = 0.9 * velocity - h * gradient
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        step = {
            "gradient": -h * gradient,
            "newton": -np.linalg.solve(rosen_hess(path[-1]), gradient),
            "momentum": velocity,
            "adam": -h * mean / (1 - 0.9**t) / np.sqrt(square / (1 - 0.999**t)),
        }[rule]
        path.append(path[-1] + step)
    return path


@pytest.mark.parametrize(
    ("rule", "h", "steps"),
    [("gradient", 1e-3, 50), ("newton", 1.0, 5), ("momentum", 1e-3, 50), ("adam", 0.1, 50)],
)
def test_each_rule_is_the_textbook_one(rule, h, steps):
    walk = Walk(ROSENBROCK, START, steps, rule=rule, step_size=h)
    np.testing.assert_allclose(walk.path, naive_path(rule, h, steps), rtol=1e-8)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    "settings", [{}, {"step_size": 1e-3}, {"line_search": True}, {"line_search": "exact"}]
)
def test_an_update_moves_to_the_vertex_of_a_parabola_that_touches_f(rule, settings):
    walk = Walk(ROSENBROCK, START, 6, rule=rule, **settings)
    for step in range(1, len(walk.states) - 1, 2):
        before = walk.report(step)
        parabola = before["surrogate"]
        assert (parabola["center"], parabola["value"]) == (before["position"], walk.states[step].J)
        assert parabola["vertex"] == walk.report(step + 1)["position"]
        hop = np.subtract(parabola["vertex"], parabola["center"])
        np.testing.assert_allclose(parabola["curvature"] @ hop, np.negative(parabola["slope"]), 1e-4, 1e-9)


def test_the_parabolas_curvature_and_shape():
    def parabola(function, position, **settings):
        fitted = Walk(function, position, 1, **settings).report(1)["surrogate"]
        return fitted["curvature"], fitted["shape"]

    assert parabola("x^4", [1], step_size=0.125) == ([[8]], "bowl")
    assert parabola("x^4", [1]) == ([[12]], "bowl")
    assert parabola("-x^4", [1], rule="newton") == ([[-12]], "cap")
    assert parabola("-x^4", [1], rule="damped-newton") == ([[12]], "bowl")
    assert parabola("xy", [1, 2], rule="newton") == ([[0, 1], [1, 0]], "saddle")


@pytest.mark.parametrize("seed", range(20))
def test_newton_solves_a_convex_quadratic_in_one_step(seed):
    random = np.random.default_rng(seed)
    a, c = (10.0 ** random.uniform(-12, 12, 2)).tolist()
    b = float(random.uniform(-1.9, 1.9) * np.sqrt(a * c))
    # Each coordinate is on the scale at which its own term matters.
    low, start = (random.normal(size=(2, 2)) / np.sqrt([a, c])).tolist()
    u, v = f"(x - {low[0]!r})", f"(y - {low[1]!r})"
    walk = Walk(f"{a!r}{u}^2 + {b!r}{u}{v} + {c!r}{v}^2", start, rule="newton")
    assert walk.path[1] == pytest.approx(low, rel=1e-9, abs=0)
    assert walk.status == "converged"


def test_newton_crosses_rosenbrock_within_eight_iterations():
    walk = Walk(ROSENBROCK, START, rule="newton")
    assert (walk.status, walk.position) == ("converged", pytest.approx([1, 1], abs=1e-12))
    assert walk.iterations <= 8


@pytest.mark.parametrize("rule", DESCENDING)
@pytest.mark.parametrize("preset", PRESETS, ids=lambda preset: preset.name)
@pytest.mark.parametrize("settings", [{}, {"step_size": 50.0, "line_search": True}, {"line_search": "exact"}])
def test_a_guarded_step_never_raises_f(rule, preset, settings):
    values = [state.J for state in Walk(preset.function, preset.position, 60, rule=rule, **settings).states]
    assert all(after <= before + 1e-14 * abs(before) for before, after in pairwise(values))
    assert values[-1] < values[0]


def test_the_automatic_step_starts_from_the_curvature_and_grows_back():
    walk = Walk("e^x - 2x", [10])
    sizes = [walk.report(step)["surrogate"]["step_size"] for step in range(1, len(walk.states), 2)]
    assert sizes[0] == pytest.approx(np.exp(-10))
    assert {after / before for before, after in pairwise(sizes)} == {1, 2}
    assert (walk.position, walk.iterations < 100) == (pytest.approx([np.log(2)]), True)


def test_exact_line_search_zigzags_as_the_closed_form_says():
    walk = Walk("½(x₁² + 10x₂²)", [10, 1], 40, line_search="exact")
    t = np.arange(41)
    np.testing.assert_allclose(walk.path, np.column_stack([10 * (9 / 11) ** t, (-9 / 11) ** t]), rtol=1e-12)
    assert walk.report(2)["step_length"] == pytest.approx(20 / 11 * np.sqrt(2))
    assert walk.report(3)["step_length"] is None


def test_exact_steps_meet_at_right_angles():
    hops = np.diff(Walk(ROSENBROCK, START, 30, line_search="exact").path, axis=0)
    hops /= np.linalg.norm(hops, axis=1, keepdims=True)
    np.testing.assert_allclose((hops[1:] * hops[:-1]).sum(axis=1), 0, atol=1e-8)


def test_a_start_on_an_inflection_does_not_leap_away():
    assert Walk("sin x", [np.pi]).position == pytest.approx([1.5 * np.pi])


def test_the_stability_limit_is_where_steps_begin_to_grow():
    for rule in "gradient", "momentum":
        limit = Walk("x^2 + xy + 2y^2", [1, 1], 0, rule=rule).report(0)["stability_limit"]
        assert Walk("x^2 + xy + 2y^2", [1, 1], rule=rule, step_size=0.98 * limit).status == "converged"
        assert Walk("x^2 + xy + 2y^2", [1, 1], rule=rule, step_size=1.02 * limit).status == "diverged"
