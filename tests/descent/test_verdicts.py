import pytest

from descent_lab.errors import BadInput
from descent_lab.solvers.descent.presets import PRESETS
from tests.descent.walking import DESCENDING, RULES, Walk

NEWTON, DAMPED = {"rule": "newton"}, {"rule": "damped-newton"}

# The function, the start, the settings, the status, and where it ends.
CASES = [
    ("x^4 - 2x^2", [0.2], NEWTON, "maximum", [0]),
    *[("x^4 - 2x^2", [0.2], {"rule": rule}, "converged", [1]) for rule in DESCENDING],
    *[("x^2 + (y^2-1)^2", [1, 0], {"rule": rule}, "saddle", [0, 0]) for rule in RULES],
    ("x - log(x)", [3], NEWTON, "left-domain", [3]),
    ("x - log(x)", [3], DAMPED, "converged", [1]),
    ("x^4", [1], NEWTON, "converged", [0]),
    ("x^10", [1], NEWTON, "converged", [0]),
    ("x^2 + y^4", [1, 1], NEWTON, "converged", [0, 0]),
    ("x^3", [1], NEWTON, "stationary", [0]),
    ("-x^4", [1], NEWTON, "maximum", [0]),
    ("x^2 + y^3", [1, 1], NEWTON, "saddle", [0, 0]),
    ("x^3 - 3x", [0], NEWTON, "singular", [0]),
    ("(x + y)^2", [1, 2], NEWTON, "singular", [1, 2]),
    ("(x + y)^2", [1, 2], DAMPED, "converged", [-0.5, 0.5]),
    ("(x^2 + y^2 - 1)^2", [1.2, 1.6], DAMPED, "converged", [0.6, 0.8]),
    ("sqrt(1 + x^2)", [1.5], NEWTON, "diverged", None),
    ("ln x", [1], NEWTON, "diverged", None),
    ("x", [0], {}, "diverged", None),
    ("x^2 - y^2", [1, 0.1], {}, "diverged", None),
    ("exp(-x)", [0], NEWTON, "diverged", None),
    ("exp(-x)", [800], {}, "stationary", [800]),
    ("ln|x|", [1.3], {}, "diverged", [0]),
    ("sqrt(x)", [1.3], {}, "left-domain", [0]),
    ("cbrt(x)", [0], {}, "singular", [0]),
    ("|x|", [1.3], NEWTON, "singular", [1.3]),
    *[("|x - 0.1|", [1.3], {"rule": rule}, "converged", [0.1]) for rule in DESCENDING],
    ("|x| + |y|", [1, 2.3], {}, "converged", [0, 0]),
    # It jams on the kink, along which f still falls.
    ("100|y - 0.3x| + x", [1, 2], {}, "stationary", None),
    # Starts exactly on a point of zero slope, where the curvature says nothing.
    ("x^4", [0], {}, "converged", [0]),
    ("x^3", [0], {}, "stationary", [0]),
    ("-x^6", [0], NEWTON, "maximum", [0]),
    ("sqrt(x^2 + y^2)", [0, 0], {}, "converged", [0, 0]),
    ("x^3 - 3xy^2", [0, 0], {}, "saddle", [0, 0]),
    # Peano's surface: a minimum along every straight line, and yet no minimum.
    ("(y - x^2)(y - 2x^2)", [0, 0], {}, "saddle", [0, 0]),
    ("max(0, x)", [-1], {}, "stationary", [-1]),
]


@pytest.mark.parametrize("disguise", ["{}", "1e-12({})", "1e12({})", "{} + 1e15", "3({} - 1e18)"])
@pytest.mark.parametrize(("function", "start", "settings", "status", "end"), CASES)
def test_the_verdict_is_honest_at_any_scale(disguise, function, start, settings, status, end):
    walk = Walk(disguise.format(function), start, **settings)
    assert walk.status == status
    assert walk.sentence.count(". ") >= 1
    if end:
        assert walk.position == pytest.approx(end, abs=1e-6)


@pytest.mark.parametrize("shift", [1e3, -1.7e9])
@pytest.mark.parametrize(("function", "start", "settings", "status", "end"), CASES)
def test_the_verdict_is_the_same_far_from_the_origin(shift, function, start, settings, status, end):
    moved = function.replace("exp", "EXP").replace("max", "MAX").replace("x", f"(x - {shift})")
    walk = Walk(moved, [start[0] + shift, *start[1:]], **settings)
    assert walk.status == status
    if end:
        assert [walk.position[0] - shift, *walk.position[1:]] == pytest.approx(end, abs=1e-4)


@pytest.mark.parametrize("width", [1e-9, 1e9])
@pytest.mark.parametrize("rule", ["gradient", "damped-newton"])
def test_tiny_and_huge_wells_are_found(width, rule):
    walk = Walk(f"(x/{width})^4 - 2(x/{width})^2", [0.2 * width], rule=rule)
    assert (walk.status, walk.position[0] / width) == ("converged", pytest.approx(1))


def test_a_far_start_does_not_stop_short():
    assert Walk("x^4 - 2x^2", [1e12], **NEWTON).position == pytest.approx([1], abs=1e-12)


def test_rounding_noise_does_not_hide_a_minimum():
    walk = Walk("x^4 - 4x^3 + 6x^2 - 4x + 1", [3], **NEWTON)
    assert (walk.status, walk.position) == ("converged", pytest.approx([1], abs=1e-4))


def test_gradient_descent_slides_off_a_saddle_that_it_nearly_hits():
    assert Walk("x^2 + (y^2-1)^2", [1, 1e-30]).position == pytest.approx([0, 1], abs=1e-6)


def test_momentum_coasts_through_a_minimum_before_it_settles():
    walk = Walk("x^2", [1], rule="momentum", step_size=0.5)
    assert walk.path[:3] == [[1], [0], [-0.9]]
    assert walk.status == "converged"


def test_too_large_a_step_is_named():
    walk = Walk("x^2", [1], step_size=1.1)
    assert walk.status == "diverged"
    assert "step size must be under 1 here" in walk.sentence
    assert [note.code for note in walk.states[2].notes] == ["overshoot"]


@pytest.mark.parametrize(
    ("function", "h"), [("x^2", 1.0), ("|x|", 0.3), ("x^4 - 2x^2", 0.3), ("1e-12x^2", 0.1), ("exp(-x)", 0.5)]
)
def test_bouncing_or_crawling_is_not_convergence(function, h):
    assert Walk(function, [1.1], step_size=h).status == "running"


def test_a_step_lost_in_rounding_is_not_convergence():
    walk = Walk("x^2", [1], step_size=1e-20)
    assert walk.status == "stationary"
    assert "Raise the step size" in walk.sentence


def test_a_runaway_is_called_before_it_overflows():
    assert "keeps falling" in Walk("x^3 - 3x", [-1.2]).sentence


def test_an_overflow_keeps_the_last_position():
    walk = Walk("x^4 - 2x^2", [2], step_size=1e200)
    assert (walk.status, walk.position) == ("diverged", [2])


@pytest.mark.parametrize(
    ("function", "start"), [("ln x", [-1]), ("1/x", [0]), ("e^x", [1e3]), ("x", [1, 2]), ("xy", [1])]
)
def test_a_start_without_a_value_is_refused(function, start):
    with pytest.raises(BadInput):
        Walk(function, start)


@pytest.mark.parametrize("function", ["(x - 1)^2", "x - ln(x - 4)", "-x - ln(-x) + y^2", "asin(x)^2"])
def test_the_default_start_is_in_the_domain_and_has_somewhere_to_go(function):
    walk = Walk(function, None, **DAMPED)
    assert walk.status == "converged"
    assert walk.iterations > 0


def test_the_presets_do_what_they_say():
    statuses = {
        preset.name: Walk(preset.function, None, rule=preset.rule, step_size=preset.step_size).status
        for preset in PRESETS
    }
    failing = {name: status for name, status in statuses.items() if status != "converged"}
    assert failing == {"hilltop": "maximum", "cliff": "left-domain", "saddle": "saddle"}


def test_looking_ahead_ends_even_from_the_shortest_step():
    assert Walk("1e-23x", [0], step_size=1e-300).status == "diverged"


def test_momentum_rolls_past_the_dent_that_traps_gradient_descent():
    box = next(preset for preset in PRESETS if preset.name == "egg-box")
    plain, heavy = (
        Walk(box.function, None, rule=rule, step_size=box.step_size) for rule in ("gradient", "momentum")
    )
    assert heavy.states[-1].J < plain.states[-1].J - 1
