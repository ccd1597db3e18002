from itertools import pairwise

import autograd
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from descent_lab.solvers.protocol import Status
from tests.kmeans import reference
from tests.kmeans.reference import blobs, run

ROWS = blobs(300, 2, 3, seed=2)
START = ROWS[:3]
RULES = ["gradient", "stochastic"]


def frozen(rows):
    """J as a function of the flattened centroids, with the labels of START."""
    labels = reference.assign(rows, START)
    return lambda flat: reference.objective(rows, labels, flat.reshape(START.shape))


def report(solver, state):
    return solver.report(solver.settings, state, solver.points.scaling)


def test_the_mean_update_is_newtons_step():
    flat = START.ravel()
    newton = flat - np.linalg.solve(autograd.hessian(frozen(ROWS))(flat), autograd.grad(frozen(ROWS))(flat))
    assert run(ROWS, START, 1)[1][1].params.centroids.ravel() == approx(newton, rel=1e-12)


def test_the_gradient_rule_follows_the_gradient_of_j():
    _, states = run(ROWS, START, 1, update_rule="gradient", step_size=0.3)
    expected = START.ravel() - 0.3 * autograd.grad(frozen(ROWS))(START.ravel())
    assert states[1].params.centroids.ravel() == approx(expected, rel=1e-12)


def test_the_stochastic_rule_follows_the_gradient_of_its_batch():
    solver, states = run(ROWS, START, 6, update_rule="stochastic", step_size=0.3, batch_size=20)
    reports = [report(solver, state) for state in states]
    batch = reports[0]["batch"]
    assert len(set(batch)) == 20
    assert (reports[1]["batch"] == batch).all()
    assert (reports[2]["batch"] != batch).any()
    expected = START.ravel() - 0.3 * autograd.grad(frozen(ROWS[batch]))(START.ravel())
    assert states[1].params.centroids.ravel() == approx(expected, rel=1e-12)
    assert approx(frozen(ROWS)(expected)) == states[1].J
    assert reports[-1]["step_size"] == approx(0.15)


def test_a_large_batch_is_reported_in_part():
    solver, states = run(blobs(3000, 2, 3), START, 1, update_rule="stochastic", batch_size=10**6)
    shown = report(solver, states[0])
    assert (shown["batch_size"], len(shown["batch"])) == (3000, 2000)


def test_the_default_gradient_step_never_raises_j():
    _, states = run(ROWS, START, update_rule="gradient")
    assert all(later.J <= earlier.J for earlier, later in pairwise(states))


@pytest.mark.parametrize(("rule", "closeness"), [("gradient", 1e-11), ("stochastic", 1e-3)])
@pytest.mark.parametrize("rows", [ROWS, np.array([[0.0], [2], [3], [5], [9], [10]])])
def test_the_defaults_converge_near_the_means(rule, closeness, rows):
    solver, states = run(rows, rows[:3], update_rule=rule)
    assert states[-1].status is Status.CONVERGED
    assert approx(solver.objective(states[-1]).within, rel=closeness) == states[-1].J


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("step", [1e-3, 1e-300])
def test_unchanged_labels_are_not_convergence(rule, step):
    _, states = run([0, 1, 10, 11], [-1, 12], 20, update_rule=rule, step_size=step)
    assert states[-2].params.changed == 0
    assert states[-1].status is Status.RUNNING


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("scale", "shift"), [(1e-90, 0), (1e90, 0), (1, 1e5)])
def test_stopping_does_not_depend_on_the_units(rule, scale, shift):
    moved = run(ROWS * scale + shift, START * scale + shift, update_rule=rule)[1]
    assert len(moved) == len(run(ROWS, START, update_rule=rule)[1])


@pytest.mark.parametrize(
    ("rows", "start"),
    [([0, 0, 0, 4], [1, 3]), ([0, 0], [1]), (1.7e15 + np.array([0, 1, 3, 10, 11]), [1.7e15, 1.7e15 + 20])],
)
def test_it_stops_where_there_is_no_spread_or_no_digits_left(rows, start):
    assert run(rows, start, update_rule="gradient", step_size=0.4)[1][-1].status is Status.CONVERGED


@pytest.mark.parametrize("rule", RULES)
def test_a_small_cluster_is_not_left_behind(rule):
    rows = np.concatenate([np.linspace(0, 1, 500), np.linspace(10, 11, 5)])
    end = run(rows, [0, 14], 2000, update_rule=rule)[1][-1]
    assert (end.status is Status.CONVERGED) == (end.params.centroids[1, 0] == approx(10.5, abs=0.1))


@pytest.mark.parametrize(
    ("rule", "k", "step"),
    [
        ("gradient", 1, 1.0),
        ("gradient", 1, 1.1),
        ("gradient", 3, 9.0),
        ("gradient", 3, 1e100),
        ("stochastic", 1, 50.0),
    ],
)
def test_too_long_a_step_diverges_and_says_why(rule, k, step):
    solver, states = run(ROWS * 1e60, START[:k] * 1e60, update_rule=rule, step_size=step)
    assert states[-1].status is Status.DIVERGED
    assert "must be under" in states[-1].notes[0].message
    assert np.isfinite(states[-1].J)
    solver.check(states[-1])


def test_a_step_that_overshoots_but_shrinks_the_error_converges():
    assert run(ROWS, START[:1], update_rule="gradient", step_size=0.95)[1][-1].status is Status.CONVERGED
