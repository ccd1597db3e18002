"""What holds for any data: the fast paths change nothing, J falls, and runs end."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from descent_lab.solvers.driver import begin, half_step, iterate
from descent_lab.solvers.kernels import parallel
from descent_lab.solvers.kmeans import lloyd as lloyd_module
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.kmeans.prediction import nearest_labels
from descent_lab.solvers.kmeans.starts import KMeansStart
from descent_lab.solvers.points import Points
from descent_lab.solvers.protocol import Phase, Status
from tests.kmeans import reference
from tests.kmeans.reference import bits, blobs, run, solver_for

quick = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture],
    max_examples=150,
    deadline=None,
    derandomize=True,
    database=None,
)


@pytest.fixture(autouse=True)
def screen_small_data_too(monkeypatch):
    monkeypatch.setattr(lloyd_module, "_WORTH_SCREENING", 100)


KINDS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "grid with ties": lambda rng, shape: rng.integers(4, size=shape).astype(float),
    "decimal grid": lambda rng, shape: rng.integers(6, size=shape) / 10,
    "timestamps": lambda rng, shape: 1.7e12 + 100 * rng.random(shape),
    "last digits": lambda rng, shape: 1 + rng.integers(9, size=shape) * 2.0**-52,
    "far groups": lambda rng, shape: 1e4 * rng.integers(2, size=(shape[0], 1)) + rng.normal(size=shape),
    "heavy tails": lambda rng, shape: rng.normal(size=shape) * 10.0 ** rng.integers(-40, 40, size=shape),
    "tiny": lambda rng, shape: 1e-130 * rng.normal(size=shape),
    "huge": lambda rng, shape: 1e130 * rng.normal(size=shape),
}


@st.composite
def problems(draw, kinds=tuple(KINDS)):
    """Rows, and starting centroids that may coincide or have no points."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    make, dims = KINDS[draw(st.sampled_from(kinds))], draw(st.sampled_from([1, 2, 3, 9, 40]))
    rows = make(rng, (draw(st.sampled_from([1, 5, 20, 63, 64, 65, 256, 257, 600, 4500])), dims))
    k = min(draw(st.integers(1, 21)), len(np.unique(rows, axis=0)))
    return rows, make(rng, (k, dims)) if draw(st.booleans()) else rows[rng.integers(len(rows), size=k)]


@quick
@given(problems())
def test_every_step_matches_the_naive_reference(problem):
    rows, start = problem
    solver, states = run(rows, start, 12)
    for state in states:
        labels = reference.assign(rows, state.params.assigned)
        assert (solver.labels(state) == labels).all()
        assert (state.params.sizes == np.bincount(labels, minlength=len(start))).all()
        expected = reference.objective(rows, labels, state.params.centroids)
        assert pytest.approx(expected, rel=1e-13, abs=0) == state.J


@quick
@given(problems())
def test_means_are_exact_means_rounded_once(problem):
    rows, start = problem
    solver, (assigned, updated) = run(rows, start, 1)
    labels = solver.labels(assigned)
    for cluster in np.unique(labels):
        values = rows[labels == cluster, 0]
        assert updated.params.centroids[cluster, 0] == float(sum(map(Fraction, values)) / len(values))


@quick
@given(problems())
def test_j_never_rises_and_the_run_ends_with_no_empty_cluster(problem):
    _, states = run(*problem)
    assert all(later.J <= earlier.J for earlier, later in pairwise(states))
    assert states[-1].status is Status.CONVERGED
    assert states[-1].params.sizes.all()


@quick
@given(problems(), st.sampled_from(["mean", "gradient", "stochastic"]))
def test_a_fresh_solver_carries_on_to_the_bit(problem, rule):
    rows, start = problem
    warm, states = run(rows, start, 5, update_rule=rule)
    for state, expected in reversed(list(pairwise(states))):
        assert bits(half_step(solver_for(rows, len(start), update_rule=rule), state)) == bits(expected)
        assert bits(half_step(warm, state)) == bits(expected)


@quick
@given(problems(["normal"]), st.sampled_from([1e-100, 1e-5, 3, 1e100]), st.sampled_from([0, -7, 1e4]))
def test_shift_and_scale_change_no_label(problem, scale, shift):
    rows, start = problem
    plain, states = run(rows, start)
    moved, moved_states = run((rows + shift) * scale, (start + shift) * scale)
    assert len(states) == len(moved_states)
    assert (plain.labels(states[-1]) == moved.labels(moved_states[-1])).all()
    assert pytest.approx(states[-1].J, rel=1e-8) == moved_states[-1].J / scale**2


@pytest.mark.parametrize("dims", [1, 2, 8, 128, 2048])
def test_points_on_the_edge_of_float32_get_exact_labels(dims):
    rng = np.random.default_rng(dims)
    centroids = rng.normal(size=(2, dims)) + 3
    across = centroids[1] - centroids[0]
    along = rng.normal(size=(2000, dims)) * rng.choice([0.01, 1, 30], (2000, 1))
    along -= np.outer(along @ across, across) / (across @ across)
    offsets = rng.choice([-1, 1], 2000) * 10 ** rng.uniform(-13, -3, 2000)
    rows = np.vstack([centroids.mean(axis=0) + along + np.outer(offsets, across), np.zeros((2100, dims))])
    lloyd = Lloyd(Points.of(rows), 2)
    lloyd.assign(centroids)
    assert (lloyd.totals.labels == reference.assign(rows, centroids)).all()


@pytest.mark.parametrize("dims", [1, 2, 4])
def test_a_panel_of_near_copies_keeps_both_sides_of_a_border(dims):
    rng = np.random.default_rng(dims)
    for _ in range(20):
        centroids = 5 + rng.normal(size=(2, dims)) * 10 ** rng.uniform(-5, 0)
        border = centroids.mean(axis=0) + 1e-10 * rng.normal(size=(1000, dims))
        rows = np.vstack([border, np.zeros((2000, dims))])
        lloyd = Lloyd(Points.of(rows), 2)
        lloyd.assign(centroids)
        assert (lloyd.totals.labels == reference.assign(rows, centroids)).all()


@pytest.mark.parametrize(("dims", "k"), [(2, 64), (2, 65), (3, 1000), (6, 1000)])
def test_many_centroids(dims, k):
    rows = blobs(3000, dims, 10)
    solver, states = run(rows, rows[:k], 3)
    assert (solver.labels(states[-1]) == reference.assign(rows, states[-1].params.assigned)).all()


@quick
@given(problems(), st.integers(1, 1000))
def test_distinct_rows_are_counted(problem, enough):
    rows = np.vstack([problem[0], -problem[0], problem[0][:, ::-1]])
    assert Points.of(rows).distinct(enough) == min(enough, len(np.unique(rows + 0.0, axis=0)))


@quick
@given(problems(), st.sampled_from("CF"))
def test_predict_gives_the_exact_labels(problem, order):
    rows, centroids = problem
    assert (
        nearest_labels(np.asarray(rows, order=order), centroids) == reference.assign(rows, centroids)
    ).all()


@pytest.mark.parametrize(("count", "k"), [(5, 3), (9000, 3), (9000, 1)])
def test_predict_marks_rows_that_cannot_be_measured(count, k):
    rows = blobs(count, 2, 3)
    centroids = rows[:k].copy()
    rows[:5, 1] = np.nan, np.inf, -np.inf, 1e200, -1e13
    assert nearest_labels(rows, centroids).tolist() == [-1] * 4 + list(reference.assign(rows[4:], centroids))


def test_centroids_beyond_float32_get_exact_labels():
    rows, centroids = blobs(300, 2, 3), np.array([[1e140, 0], [0, 0], [-1e25, 1e25], [1, 1]])
    solver, states = run(rows, centroids, 1)
    assert (solver.labels(states[0]) == reference.assign(rows, centroids)).all()


@pytest.mark.parametrize("start", ["kmeans++", "farthest", "bisecting"])
def test_any_number_of_threads_gives_the_same_bits(start, monkeypatch):
    rows, results = blobs(150_001, 5, 8), []
    for threads in (1, 2, 3):
        monkeypatch.setattr(parallel, "threads", threads)
        solver = solver_for(rows, 24)
        states = list(iterate(solver, begin(solver, KMeansStart(start=start)), 6))
        results.append(([bits(state) for state in states], solver.objective(states[-1])))
    assert results[0] == results[1] == results[2]
    assert (solver.labels(states[-1]) == reference.assign(rows, states[-1].params.assigned)).all()


def test_settle_ends_where_stepping_does():
    rows = blobs(900, 3, 5)
    _, states = run(rows, rows[:9])
    settled = Lloyd(Points.of(rows), 9).settle(rows[:9].copy(), 1000)
    assert (settled.centroids == states[-1].params.centroids).all()
    assert settled.inertia == states[-1].params.inertia
    assert settled.converged
    assert settled.iterations == sum(state.phase is Phase.UPDATE for state in states)
