import math

import autograd
import autograd.numpy as anp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from descent_lab.errors import BadInput
from descent_lab.solvers.descent.formula import read_formula
from descent_lab.solvers.descent.syntax import MAX_DEPTH, MAX_LENGTH
from descent_lab.solvers.descent.tokens import FUNCTIONS
from tests.descent.walking import jet

X, Y = 0.7, 1.3
seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("2x", 2 * X),
        ("xy", X * Y),
        ("2(x+1)(y-1)", 2 * (X + 1) * (Y - 1)),
        ("x(x+1)", X * (X + 1)),
        ("-x^2", -(X**2)),
        ("2^3^x", 2**3**X),
        ("x**2", X**2),
        ("x^-2y", X**-2 * Y),
        ("x² − y⁻¹ + x¹⁰", X**2 - 1 / Y + X**10),
        ("sin x", math.sin(X)),
        ("sin 2x cos y + 1", math.sin(2 * X) * math.cos(Y) + 1),
        ("sin x^2", math.sin(X**2)),
        ("sin(x)^2", math.sin(X) ** 2),
        ("sin^2 x + cos²(y)", math.sin(X) ** 2 + math.cos(Y) ** 2),
        ("xsinhx", X * math.sinh(X)),
        ("e^-x", math.exp(-X)),
        ("xe^{-x^2/2}", X * math.exp(-(X**2) / 2)),
        ("2e-x", 2 * math.e - X),
        ("1e-3x + 2.5E2 + .5", 1e-3 * X + 250.5),
        ("|x - 1||y| + ||x| - 2|", 0.3 * Y + 1.3),
        ("|x(2|y|)|", 2 * X * Y),
        ("2πx + pi", 2 * math.pi * X + math.pi),
        ("√x · y ÷ 2 × 3", math.sqrt(X) * Y * 1.5),
        ("1/2x", X / 2),
        ("x/y/2 - x - -y", X / Y / 2 - X + Y),
        ("log x + LN(y) + log10(x) + log2 x", math.log(X * Y) + math.log10(X) + math.log2(X)),
        ("max(0, x, y) - min[x, y]", Y - X),
        ("f(x) = x^2", X**2),
        ("g(x, y)=x+y", X + Y),
        ("y = arctan x", math.atan(X)),
    ],
)
def test_formulas_mean_what_people_mean(formula, value):
    assert jet(formula, X, Y).f == pytest.approx(value, rel=1e-14)


@pytest.mark.parametrize(
    ("formula", "names", "value"),
    [
        ("y = x", "x", X),
        ("y^2", "x y", Y**2),
        ("f(x, y) = x^2", "x y", X**2),
        ("f(x) = x + y", "x y", X + Y),
        ("f(y) = y^2", "y", X**2),
        ("f(y, x) = y - x", "y x", X - Y),
        ("(w - 3)^2", "w", (X - 3) ** 2),
        ("w - b", "b w", Y - X),
        ("f(w, b) = w - b", "w b", X - Y),
        ("J(θ) := ½θ²", "θ", X**2 / 2),
        ("L ≔ theta_0 θ₁ - theta1", "theta_0 θ₁", X * Y - Y),
        ("½(x1^2 + 10x₂²)", "x1 x₂", (X**2 + 10 * Y**2) / 2),
        ("x10 - 2x_{2}x10", "x_2 x10", Y - 2 * X * Y),
        ("𝑓(𝑥, 𝑦) = 𝑥² − 𝑒^𝑦 ∗ 𝜋", "x y", X**2 - math.exp(Y) * math.pi),
        ("（𝜃 – 1）ˆ2 + sin\u2061𝜃", "θ", (X - 1) ** 2 + math.sin(X)),
        ("2uv + sin(uv)", "u v", 2 * X * Y + math.sin(X * Y)),
        ("te^-t + tsint", "t", X * math.exp(-X) + X * math.sin(X)),
        ("etan X", "x", math.e * math.tan(X)),
        ("cost(rate, e) = 2rate + exp(e)", "rate e", 2 * X + math.exp(Y)),
    ],
)
def test_variables_may_have_any_names(formula, names, value):
    assert [variable.name for variable in read_formula(formula).variables] == names.split()
    assert jet(formula, X, Y).f == pytest.approx(value, rel=1e-14)


@pytest.mark.parametrize(
    ("formula", "position", "words"),
    [
        ("", 0, "missing at the end"),
        ("x^2 +", 5, "missing at the end"),
        ("x + * 2", 4, "missing at character 5"),
        ("2(x + 1", 1, "Nothing closes the '('"),
        ("|x", 0, "Nothing closes the '|'"),
        ("x + 1)", 5, "stray ')'"),
        ("(x]", 2, "stray ']'"),
        ("0,5x", 1, "decimals with a point"),
        ("(x)2", 3, "put * before it"),
        ("1½x", 1, "put * before it"),
        ("x2 - 3x", 0, "write x^2 for a power"),
        ("x + sine_wave(x)", 4, "unknown name 'sine_wave'"),
        ("sine(x)", 0, "unknown name 'sine'"),
        ("x + y + z", 8, "a third variable, z,"),
        ("f(w) = w + b", 11, "The head does not name b"),
        ("sinn(x)", 0, "unknown name 'sinn'"),
        ("2lg(x)", 1, "unknown name 'lg'"),
        ("rate^2", 0, "name it in a head"),
        ("eˣ", 0, "unknown name"),
        ("__import__('os')", 0, "unknown name"),
        ("x.real", 1, "unexpected '.'"),
        ("x = 2", 2, "unexpected '='"),
        ("max(x)", 0, "needs two values"),
        ("sin^-1 x", 4, "asin"),
        ("9^9^9", 1, "too large"),
        ("x + 1e999", 4, "too large"),
        ("x + 1/0", 5, "undefined"),
        ("x ln(-1)", 2, "undefined"),
        ("42", 2, "No variable"),
        ("x" + "+x" * MAX_LENGTH, MAX_LENGTH, "500 characters"),
        ("(" * 200 + "x" + ")" * 200, MAX_DEPTH, "nested levels"),
        ("-" * 400 + "x", MAX_DEPTH, "nested levels"),
        ("x" + "/x" * 200, 2 * MAX_DEPTH + 1, "nested levels"),
    ],
)
def test_a_mistake_is_pointed_at(formula, position, words):
    with pytest.raises(BadInput) as refusal:
        read_formula(formula)
    assert words in refusal.value.detail
    assert refusal.value.fields == {"position": position}


def test_the_longest_formulas_are_read():
    assert jet("x" * MAX_LENGTH, 1).gx == MAX_LENGTH
    assert jet("x" + "+x" * 249, 1).f == 250


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        ("x^4 - 2x^2", "x^{4} - 2 x^{2}"),
        ("(1-x)^2/(2y)", r"\frac{\left(1 - x\right)^{2}}{2 y}"),
        ("x - (y - 1)", r"x - \left(y - 1\right)"),
        ("x*2*-y", r"x \cdot 2 \left(-y\right)"),
        ("2(1/x)", r"2 \cdot \frac{1}{x}"),
        ("(x^2)^3 + (-x)^2", r"\left(x^{2}\right)^{3} + \left(-x\right)^{2}"),
        ("1e-3|x| + 2e5^x", r"10^{-3} \left|x\right| + \left(2 \cdot 10^{5}\right)^{x}"),
        ("½theta_1^2 + x₂", r"\frac{1}{2} \theta _{1}^{2} + x_{2}"),
        ("√x log x", r"\sqrt{x} \ln\mathopen{}\left(x\right)"),
    ],
)
def test_typesetting_shows_how_a_formula_was_read(formula, latex):
    assert read_formula(formula).latex == latex


PIECES = [*FUNCTIONS, *"xye()[]{}|,+-*/^ .019²⁻π−=wθ_₁½:", "1e308", "f(x)="]


@settings(seeded, max_examples=1500)
@given(st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_read_or_refused(text):
    try:
        formula = read_formula(text)
    except BadInput as refusal:
        position = refusal.fields["position"]
    else:
        assert formula.latex.isascii()
        assert formula.latex.count("{") == formula.latex.count("}")
        assert isinstance(jet(text, X, Y).f, float)
        return
    assert 0 <= position <= len(text)


UNARY = {
    **{name: getattr(anp, name) for name in "sqrt abs exp log log2 log10 sin cos tan sinh cosh tanh".split()},  # noqa: SIM905
    **{"asin": anp.arcsin, "acos": anp.arccos, "atan": anp.arctan, "-": anp.negative},
    "cbrt": lambda a: anp.sign(a) * anp.abs(a) ** (1 / 3),
}
BINARY = {
    **{"({})+({})": anp.add, "({})-({})": anp.subtract, "({})({})": anp.multiply, "({})/({})": anp.divide},
    **{"({})^({})": anp.power, "min({},{})": anp.minimum, "max({},{})": anp.maximum},
}


def assert_matches_autograd(text, function):
    at = np.array([X, Y])
    found = jet(text, X, Y)
    gradient, hessian = autograd.grad(function)(at), autograd.hessian(function)(at)
    assert list(found[:6]) == pytest.approx(
        [function(at), *gradient, *hessian[0], hessian[1, 1]], rel=1e-11, abs=1e-13
    )


@pytest.mark.parametrize("name", UNARY)
def test_each_functions_derivatives_match_autograd(name):
    assert_matches_autograd(f"{name}(x^2 y/2 + y/9)", lambda p: UNARY[name](p[0] ** 2 * p[1] / 2 + p[1] / 9))


@pytest.mark.parametrize("form", BINARY)
def test_each_operations_derivatives_match_autograd(form):
    assert_matches_autograd(
        form.format("x y^2 + x^2.5", "sin(x y) - y^-3"),
        lambda p: BINARY[form](p[0] * p[1] ** 2 + p[0] ** 2.5, anp.sin(p[0] * p[1]) - p[1] ** -3),
    )


@pytest.mark.parametrize(
    ("formula", "x", "expected"),
    [
        ("x^2", 0, (0, 0, 2)),
        ("x^1", 0, (0, 1, 0)),
        ("x^3", -2, (-8, 12, -12)),
        ("1/(1 + e^x)", 800, (0, 0, 0)),
    ],
)
def test_derivatives_at_awkward_points(formula, x, expected):
    found = jet(formula, x)
    assert (found.f, found.gx, found.hxx) == expected


@pytest.mark.parametrize(
    "formula", ["ln x", "1/x", "x^-1", "sqrt(x - 1)", "(x - 1)^0.5", "max(1, ln x)", "0 ln x"]
)
def test_outside_the_domain_there_is_no_value(formula):
    assert math.isnan(jet(formula, 0).f)
