"""Exercises with published answers, and faults that users of other tools have reported."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from sklearn.cluster import KMeans as Peer
from sklearn.datasets import load_iris

from descent_lab.errors import BadInput
from descent_lab.model import no_progress
from descent_lab.solvers.driver import begin, iterate
from descent_lab.solvers.kmeans.starts import KMeansStart
from descent_lab.solvers.protocol import Status
from tests.kmeans import reference
from tests.kmeans.reference import blobs, run, solver_for, table

B = [0, 2, 3, 5, 9, 10]


def centroids(state):
    return state.params.centroids.squeeze().tolist()


def test_the_textbook_exercise():
    rows = [(2, 10), (2, 5), (8, 4), (5, 8), (7, 5), (6, 4), (1, 2), (4, 9)]
    _, states = run(rows, [(2, 10), (5, 8), (1, 2)])
    assert centroids(states[1]) == [[2, 10], [6, 6], [1.5, 3.5]]
    assert centroids(states[-1]) == [[11 / 3, 9], [7, 13 / 3], [1.5, 3.5]]
    assert states[-1].status is Status.CONVERGED


def test_iris():
    rows = load_iris().data
    assert run(rows, rows[[0, 50, 100]])[1][-1].params.inertia == approx(78.851441, abs=1e-6)


@pytest.mark.parametrize(("count", "dims", "k"), [(3001, 2, 16), (2000, 7, 5), (700, 40, 33)])
def test_labels_equal_scikit_learns(count, dims, k):
    rows = blobs(count, dims, k // 2)
    solver, states = run(rows, rows[:k])
    peer = Peer(k, init=rows[:k], tol=0, algorithm="lloyd").fit(rows)
    assert (solver.labels(states[-1]) == peer.labels_).all()
    assert states[-1].params.inertia == approx(peer.inertia_, rel=1e-12)


def test_each_half_step_reports_its_own_labels_centroids_and_inertia():
    solver, states = run(B, [0, 2])
    assert [state.params.inertia for state in states[:3]] == approx([123, 50.8, 40.36], rel=1e-15)
    assert [solver.labels(state).tolist() for state in states[:3]] == [
        [0, 1, 1, 1, 1, 1],
        [0, 1, 1, 1, 1, 1],
        [0, 0, 1, 1, 1, 1],
    ]
    assert [state.params.changed for state in states[:3]] == [None, None, 1]
    assert centroids(states[1]) == [0, 5.8]
    assert centroids(states[-1]) == [5 / 3, 8]
    assert states[-1].params.inertia == approx(56 / 3, rel=1e-15)


def test_an_empty_cluster_moves_to_the_farthest_point():
    _, states = run([0, 1, 10, 11, 20, 21], [0, 15, 500])
    assert centroids(states[1]) == [0.5, 15.5, 21]
    assert [note.code for note in states[1].notes] == ["empty-cluster"]
    assert centroids(states[-1]) == [0.5, 10.5, 20.5]
    assert states[-1].params.inertia == 1.5


def test_several_empty_clusters_take_different_points():
    _, states = run([0, 1, 2, 9, 9, 9], [0, 0, 0, 0])
    assert centroids(states[1]) == [5, 9, 2, 1]
    assert states[-1].J == 0


def test_an_empty_cluster_passes_over_a_point_that_has_a_centroid_to_itself():
    _, states = run([0, 1, 50], [0, 80, 500])
    assert centroids(states[1]) == [0.5, 50, 1]


@pytest.mark.parametrize("start", ["kmeans++", "random", "farthest", "bisecting"])
def test_duplicates_are_never_seeds(start):
    solver = solver_for([4] * 8 + [6, 9], 3)
    for seed in range(30):
        assert sorted(centroids(begin(solver, KMeansStart(start=start, seed=seed)))) == [4, 6, 9]


def test_ties_go_to_the_lowest_index_and_settle():
    _, states = run([0, 1, 2], [0, 2])
    assert (centroids(states[-1]), states[-1].status, len(states)) == ([0.5, 2], Status.CONVERGED, 3)


def test_timestamps():
    rows = table(1.7e9 + np.array([0, 1, 2, 10, 11, 12]))
    solver = solver_for(rows, 2)
    *_, end = iterate(solver, begin(solver), 100)
    assert end.params.inertia == 4
    assert (solver.predict(end, rows)[0] == solver.labels(end)).all()


def test_timestamps_beside_a_zero():
    rows = np.array([0, *(1.7e12 + np.array([0, 10, 20, 100, 110, 120]))])
    solver, states = run(rows, rows[[0, 1, 6]])
    assert [state.params.inertia for state in states] == [1000, 400, 400]
    assert solver.labels(states[-1]).tolist() == [0, 1, 1, 1, 2, 2, 2]


@pytest.mark.parametrize("outlier", [1e5, 1e30, 1e140])
def test_an_outlier_does_not_stop_the_run_early(outlier):
    _, states = run([*B, outlier], [0, 2, outlier])
    assert centroids(states[-1]) == [5 / 3, 8, outlier]
    assert states[-1].params.inertia == approx(56 / 3, rel=1e-15)


def test_outliers_that_pass_through_a_cluster_leave_no_trace():
    _, states = run([0.1, 0.2, 0.6, 1e50, 1e100], [0, -1, -2])
    assert sorted(centroids(states[-1])) == [0.3, 1e50, 1e100]


def test_a_column_may_span_the_whole_range_of_floats():
    rows = [(1e140, 1), (-1e140, 1), (1e-300, 2), (5e-324, 2), (0, 2)]
    assert centroids(run(rows, [(0, 0)])[1][-1]) == [approx(2e-301, rel=1e-15, abs=0), 1.6]


def test_inertia_is_over_all_the_points():
    assert run(range(2000), [0])[1][-1].params.inertia == 666_666_500


@pytest.mark.parametrize("start", ["kmeans++", "farthest", "bisecting"])
def test_points_too_close_to_square_are_refused(start):
    with pytest.raises(BadInput, match="tell them apart"):
        begin(solver_for([0, 1e-200, 1], 3), KMeansStart(start=start))
    with pytest.raises(BadInput, match="tell them apart"):
        run([0, 1e-200, 1], [0, 1e-200, 1])


def test_the_objective_is_taken_apart():
    rows = blobs(500, 3, 4)
    solver, (assigned, updated) = run(rows, rows[:4], 1)
    parts, labels = solver.objective(assigned), solver.labels(assigned)
    means = reference.means(rows, labels, 4)
    assert parts.total == approx(rows.var(axis=0).sum())
    assert parts.between == approx(((means[labels] - rows.mean(axis=0)) ** 2).sum(axis=1).mean())
    assert parts.within == updated.J
    own = reference.distances(rows, rows[:4]).min(axis=1)
    assert parts.per_cluster == approx([own[labels == j].sum() / 500 for j in range(4)])
    assert sum(solver.objective(updated).per_cluster) == approx(updated.J)


def test_explain_tells_the_label_from_the_nearest_centroid():
    solver, states = run(B, [0, 2])
    explanation = solver.explain(states[1], 1)
    assert (explanation.label, explanation.nearest) == (1, 0)
    assert explanation.squared_distances == approx([4, 3.8**2])
    assert solver.explain(begin(solver), 1).label is None


def test_predict_takes_rows_that_could_not_be_clustered():
    solver, states = run(B, [0, 2])
    assert solver.predict(states[-1], table([0, 1e-200]))[0].tolist() == [0, 0]
    assert solver.predict(states[-1], np.empty((0, 1)))[0].tolist() == []


@pytest.mark.parametrize("settings", [{}, {"update_rule": "gradient", "step_size": 0.25}])
def test_the_slice_shows_a_surrogate_that_touches_from_above(settings):
    rows = blobs(300, 2, 3)
    solver, (assigned, updated) = run(rows, rows[:3], 1, **settings)
    view, labels = solver.slice(assigned, no_progress), solver.labels(assigned)
    line = [rows[:3] + t * (updated.params.centroids - rows[:3]) for t in view.t]
    assert view.surrogate == approx([reference.objective(rows, labels, at) for at in line])
    assert view.objective == approx([reference.distances(rows, at).min(axis=1).mean() for at in line])
    assert view.objective[view.t.index(0)] == view.surrogate[view.t.index(0)] == assigned.J
    assert all(true <= bound for true, bound in zip(view.objective, view.surrogate, strict=True))
    a, b, _ = np.polyfit(view.t, view.surrogate, 2)
    assert view.minimum == approx(-b / (2 * a))
    assert view.t[0] < view.minimum < view.t[-1]


@pytest.mark.parametrize(
    "damage",
    [
        {"centroids": np.zeros((3, 1))},
        {"centroids": np.zeros((2, 1), np.int64)},
        {"centroids": np.full((2, 1), np.nan)},
        {"centroids": 1.0},
        {"assigned": None},
        {"assigned": np.zeros((2, 2))},
        {"sizes": np.array([7, -1])},
        {"sizes": np.array([1, 1])},
        {"inertia": -1.0},
        {"changed": np.zeros(2)},
        {"overshoots": None},
    ],
)
def test_a_damaged_state_is_refused(damage):
    solver, states = run(B, [0, 2])
    for state in [begin(solver), *states]:
        solver.check(state)
    with pytest.raises(BadInput):
        solver.check(replace(states[2], params=replace(states[2].params, **damage)))
