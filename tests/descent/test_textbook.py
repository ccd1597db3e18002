"""With no step size given, textbook functions end where SciPy's minimisers do."""

import numpy as np
import pytest
from scipy.optimize import minimize, minimize_scalar

from tests.descent.walking import Walk, jet

AUTOMATIC = [
    {},
    {"line_search": True},
    {"line_search": "exact"},
    {"rule": "momentum"},
    {"rule": "adam"},
    {"rule": "damped-newton"},
]

# The formula, the same for NumPy, the start, and an interval with no pole and one minimum.
CURVES = [
    ("x + 1/x", lambda x: x + 1 / x, 2, (0, 9)),
    ("x + 1/x", lambda x: x + 1 / x, 500, (0, 9)),
    ("x + 0.0001/x", lambda x: x + 1e-4 / x, 2, (0, 9)),
    ("x + 1/x^2", lambda x: x + x**-2, 5, (0, 9)),
    ("x + 4x^-2", lambda x: x + 4 * x**-2, 9, (0, 9)),
    ("x + 1/(x^2 - 2x + 1)", lambda x: x + (x - 1) ** -2, 8, (1, 9)),
    ("x + 1/|x|", lambda x: x + 1 / x, 3, (0, 9)),
    ("x - ln|x|", lambda x: x - np.log(x), 3, (0, 9)),
    ("x - ln(x^2 - 1)", lambda x: x - np.log(x * x - 1), 9, (1, 9)),
    ("x^2/(x - 1)", lambda x: x * x / (x - 1), 6, (1, 9)),
    ("2πr^2 + 2000/r", lambda r: 2 * np.pi * r * r + 2000 / r, 1, (0, 99)),
    ("5x + 80000/x", lambda x: 5 * x + 8e4 / x, 1000, (0, 999)),
    ("1/x + 4/(1 - x)", lambda x: 1 / x + 4 / (1 - x), 0.9, (0, 1)),
    ("1/r^12 - 2/r^6", lambda r: r**-12 - 2 * r**-6, 2.5, (0.5, 3)),
    ("tan x - 4x", lambda x: np.tan(x) - 4 * x, 0.05, (0, 1.5)),
    ("8/sin θ + 1/cos θ", lambda t: 8 / np.sin(t) + 1 / np.cos(t), 0.1, (0, 1.5)),
    ("e^x/x", lambda x: np.exp(x) / x, 7, (0, 9)),
    ("x/ln x", lambda x: x / np.log(x), 30, (1, 9)),
    ("x^2 + x - sin(x)/x", lambda x: x * x + x - np.sin(x) / x, 1, (-2, -0.1)),
    ("e^x - 2x", lambda x: np.exp(x) - 2 * x, 10, (-9, 9)),
    ("e^x - 2x", lambda x: np.exp(x) - 2 * x, -30, (-9, 9)),
    ("cosh(x - 1) + x/2", lambda x: np.cosh(x - 1) + x / 2, 40, (-9, 9)),
    ("x^4 + x", lambda x: x**4 + x, 100, (-9, 9)),
    ("x^6 + 3x^2 + x", lambda x: x**6 + 3 * x * x + x, -20, (-9, 9)),
    ("x ln x", lambda x: x * np.log(x), 1e-6, (0, 9)),
    ("x^x", lambda x: x**x, 6, (0, 9)),
    ("x - 2√x", lambda x: x - 2 * np.sqrt(x), 50, (0, 9)),
    ("sqrt(1 + (x - 3)^2)", lambda x: np.hypot(1, x - 3), 200, (-9, 9)),
    ("-xe^-x", lambda x: -x * np.exp(-x), 6, (0, 9)),
    ("-e^(-(x - 1)^2)", lambda x: -np.exp(-((x - 1) ** 2)), 3, (-2, 4)),
    ("-3ln p - 7ln(1 - p)", lambda p: -3 * np.log(p) - 7 * np.log(1 - p), 0.999, (0, 1)),
    ("ln(1+exp(50x))/50+(x-20)^2", lambda x: np.logaddexp(0, 50 * x) / 50 + (x - 20) ** 2, 1, (0, 99)),
    ("ln(e^x + e^(-2x))", lambda x: np.logaddexp(x, -2 * x), 900, (-9, 9)),
    ("ln cosh(x - 2)", lambda x: np.log(np.cosh(x - 2)), -2000, (-9, 9)),
    ("e^x/(1 + e^x) + (x - 800)^2", lambda x: (x - 800) ** 2, 1, (0, 999)),
    ("x^(4/3) + x", lambda x: np.cbrt(x) ** 4 + x, 1, (-9, 9)),
    ("x^(4/3) + 4x^(1/3)", lambda x: np.cbrt(x) ** 4 + 4 * np.cbrt(x), -8, (-9, 0)),
    ("x^(5/3) - 5x^(2/3)", lambda x: np.cbrt(x) ** 5 - 5 * np.cbrt(x) ** 2, 1, (0, 9)),
]

SURFACES = [
    ("(x + 2y - 7)^2 + (2x + y - 5)^2", lambda x, y: (x + 2 * y - 7) ** 2 + (2 * x + y - 5) ** 2, [9, -9]),
    ("0.26(x^2 + y^2) - 0.48xy", lambda x, y: 0.26 * (x * x + y * y) - 0.48 * x * y, [5, 1]),
    ("xy + 8/x + 8/y", lambda x, y: abs(x * y) + 8 / abs(x) + 8 / abs(y), [5, 4]),
    ("x + y + 1/(xy)", lambda x, y: abs(x) + abs(y) + 1 / abs(x * y), [3, 2]),
    ("x^4 + y^4 + 4xy", lambda x, y: x**4 + y**4 + 4 * x * y, [1.5, -0.6]),
    ("x^3 + y^3 - 3xy", lambda x, y: x**3 + y**3 - 3 * x * y, [2, 1.5]),
    (
        "e^(x+3y-0.1) + e^(x-3y-0.1) + e^(-x-0.1)",
        lambda x, y: np.exp(x + 3 * y - 0.1) + np.exp(x - 3 * y - 0.1) + np.exp(-x - 0.1),
        [3, 4],
    ),
    ("-ln(1 - x - y) - ln x - ln y", lambda x, y: -np.log((1 - x - y) * x * y), [0.05, 0.8]),
    (
        "sin(x+y) + (x-y)^2 - 1.5x + 2.5y",
        lambda x, y: np.sin(x + y) + (x - y) ** 2 - 1.5 * x + 2.5 * y,
        [0, -1],
    ),
    (
        "ln(e^(9x) + e^(9y)) + (x-99)^2 + y^2",
        lambda x, y: np.logaddexp(9 * x, 9 * y) + (x - 99) ** 2 + y * y,
        [0, 1],
    ),
]


@pytest.mark.parametrize("settings", AUTOMATIC, ids=str)
@pytest.mark.parametrize(("formula", "function", "start", "bounds"), CURVES, ids=[case[0] for case in CURVES])
def test_a_curve_ends_at_the_minimum_of_its_own_branch(formula, function, start, bounds, settings):
    expected = minimize_scalar(function, bounds=bounds, method="bounded", options={"xatol": 1e-10}).x
    walk = Walk(formula, [start], **settings)
    assert (walk.status, walk.position) == ("converged", pytest.approx([expected], rel=1e-5, abs=1e-6))


@pytest.mark.parametrize("settings", AUTOMATIC, ids=str)
@pytest.mark.parametrize(("formula", "function", "start"), SURFACES, ids=[case[0] for case in SURFACES])
def test_a_surface_ends_at_its_minimum(formula, function, start, settings):
    expected = minimize(lambda at: function(*at), start, method="Nelder-Mead", tol=1e-12).x
    walk = Walk(formula, start, **settings)
    assert (walk.status, walk.position) == ("converged", pytest.approx(expected, abs=1e-5))


@pytest.mark.parametrize("settings", AUTOMATIC, ids=str)
@pytest.mark.parametrize(
    ("formula", "start", "code"),
    [("x + 1/x", -0.5, "pole"), ("e^-x", 0, "falling"), ("1/x", 1, "falling"), ("x^3", -1, "falling")],
)
def test_no_minimum_is_said_to_be_none(formula, start, code, settings):
    walk = Walk(formula, [start], **settings)
    assert (walk.status, walk.states[-1].notes[0].code) == ("diverged", code)


def test_a_fixed_step_and_pure_newton_may_still_jump_a_pole():
    assert Walk("x + 1/x", [2], step_size=4).path[1] == [-1]
    assert Walk("x + 1/x", [2], rule="newton").status == "maximum"


@pytest.mark.parametrize(
    ("formula", "x", "expected"),
    [
        ("ln(1 + e^x)", 400, (400, 1, 0)),
        ("log2(1 + 2^x)", 5000, (5000, 1, 0)),
        ("ln(exp(-x^2) + exp(-2x^2))", 40, (-1600, -80, -2)),
        ("sinh(x)/cosh(x)", -900, (-1, 0, 0)),
        ("sqrt(1 + e^(2x)) e^-x", 900, (1, 0, 0)),
        ("min(e^x, x) + atan(e^x)", 900, (900 + np.pi / 2, 1, 0)),
        ("e^x", 700, (np.exp(700),) * 3),
        ("x^(4/3)", -8, (16, -8 / 3, 1 / 9)),
        ("x^(1 - 4/3)", -8, (-1 / 2, -1 / 48, -1 / 288)),
        ("x^⅓ + (-8)^(2/6)", -1, (-3, 1 / 3, 2 / 9)),
    ],
)
def test_overflow_on_the_way_and_odd_roots_leave_the_true_values(formula, x, expected):
    found = jet(formula, x)
    assert (found.f, found.gx, found.hxx) == pytest.approx(expected, rel=1e-12, abs=1e-11)


@pytest.mark.parametrize("formula", ["x^(3/2)", "x^(2/4)", "x^0.2", "x^(1/pi)"])
def test_other_powers_of_a_negative_number_have_no_value(formula):
    assert np.isnan(jet(formula, -1).f)
