"""Row weights: a row of weight w counts as w copies of it."""

from fractions import Fraction

import numpy as np
import pytest

from descent_lab.errors import BadInput
from descent_lab.model import no_progress
from descent_lab.solvers.driver import begin, iterate
from descent_lab.solvers.fit import best_fit
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.kmeans.schema import KMeansSettings
from descent_lab.solvers.kmeans.solver import KMeans
from descent_lab.solvers.kmeans.starts import KMeansStart
from descent_lab.solvers.points import Points
from tests.kmeans.reference import assign, blobs, solver_for, table
from tests.optima.support import best_on_a_line, inertia, searched


def test_points_keep_their_weights():
    points = Points.of(np.arange(8.0).reshape(4, 2), np.array([2, 0, 0.5, 1]))
    assert points.total_weight == 3.5
    assert points.distinct(4) == 3
    assert points.take(np.array([2, 0])).weights.tolist() == [0.5, 2]
    assert Points.of(np.ones((4, 2))).total_weight == 4


@pytest.mark.parametrize(
    ("weights", "cause"),
    [([1, -1], "Row 2 has the weight -1"), ([np.nan, 1], "Row 1"), ([0, 0], "all zero"), ([1], "1 weights")],
)
def test_bad_weights_are_refused(weights, cause):
    with pytest.raises(BadInput, match=cause):
        Points.of(np.eye(2), np.array(weights, float))


def whole_weights(count, seed=0):
    return np.random.default_rng(seed).choice([0, 1, 1, 2, 3, 40], count)


def pair(rows, weights, k, **settings):
    """A solver on weighted rows, and one on the rows repeated."""
    weighted = KMeans(KMeansSettings(k=k, **settings), Points.of(rows, weights.astype(float)))
    return weighted, solver_for(np.repeat(rows, weights, axis=0), k, **settings)


@pytest.mark.parametrize("rule", ["mean", "gradient"])
@pytest.mark.parametrize("start", ["kmeans++", "farthest"])
@pytest.mark.parametrize(("count", "dims"), [(40, 1), (2500, 3), (300, 9), (700, 70)])
def test_whole_weights_give_what_repeating_the_rows_gives(rule, start, count, dims):
    rows, weights = blobs(count, dims, 4), whole_weights(count)
    solvers = pair(rows, weights, 6, update_rule=rule)
    ours, repeated = (list(iterate(each, begin(each, KMeansStart(start=start)), 8)) for each in solvers)
    for state, expected in zip(ours, repeated, strict=False):
        assert (state.params.centroids == expected.params.centroids).all()
        assert (state.params.masses == expected.params.sizes).all()
        assert pytest.approx(expected.J, rel=1e-15) == state.J
    assert (solvers[0].labels(ours[2]) == assign(rows, ours[2].params.assigned)).all()
    for view in (
        lambda each, state: each.objective(state),
        lambda each, state: each.slice(state, no_progress),
    ):
        found, expected = view(solvers[0], ours[0]), view(solvers[1], repeated[0])
        for name, value in expected.model_dump(exclude_none=True).items():
            assert dict(found)[name] == pytest.approx(value, rel=1e-12)


@pytest.mark.parametrize("shift", [0, 1.7e12])
@pytest.mark.parametrize("dims", [2, 70])
def test_any_weights_give_exact_means_rounded_once(shift, dims):
    rng = np.random.default_rng(0)
    rows, weights = shift + blobs(500, dims, 3), 10 ** rng.uniform(-12, 12, 500)
    lloyd = Lloyd(Points.of(rows, weights), 3)
    centroids = lloyd.settle(rows[:3].copy(), 3).centroids
    labels, means = lloyd.totals.labels, lloyd.totals.means(centroids)
    for cluster in range(3):
        pairs = [(Fraction(w), Fraction(x)) for w, x in np.c_[weights, rows[:, 0]][labels == cluster]]
        assert means[cluster, 0] == float(sum(w * x for w, x in pairs) / sum(w for w, _ in pairs))
    expected = weights @ np.square(rows - centroids[labels]).sum(axis=1)
    assert lloyd.totals.inertia(centroids) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("start", ["kmeans++", "random", "farthest", "bisecting"])
@pytest.mark.parametrize("rule", ["mean", "gradient", "stochastic"])
def test_rows_of_weight_0_are_labelled_but_pull_nothing(start, rule):
    rows, weights = table([0, 1, 10, 11, -500, 900, 4]), np.array([1, 3, 1, 1, 0, 0, 0])
    solver, _ = pair(rows, weights, 2, update_rule=rule)
    *_, end = iterate(solver, begin(solver, KMeansStart(start=start)), 1000)
    centroids = end.params.centroids[solver.labels(end), 0]
    assert centroids == pytest.approx([0.75, 0.75, 10.5, 10.5, 0.75, 10.5, 0.75], abs=0.1)


def test_a_cluster_of_weightless_rows_counts_as_empty():
    solver, _ = pair(table([0, 1, 5, 900]), np.array([1, 1, 1, 0]), 2)
    *_, end = iterate(solver, begin(solver, KMeansStart(centroids=[0.0, 900.0])), 10)
    assert end.params.centroids.ravel().tolist() == [0.5, 5]


@pytest.mark.parametrize("k", [3, 12, 40])
def test_the_search_finds_the_weighted_optimum(k):
    values, weights = np.random.default_rng(k).standard_t(3, 120), whole_weights(120)
    repeated = np.repeat(values, weights)
    found = searched(values[:, None], k, thorough=True, weights=weights / 7)
    assert inertia(repeated[:, None], found) == pytest.approx(best_on_a_line(repeated, k))


def test_escape_follows_the_weights():
    """Without weights, this start is the best there is."""
    solver, _ = pair(table([0, 1, 10, 20]), np.array([1000, 1000, 1, 1]), 3)
    *_, trapped = iterate(solver, begin(solver, KMeansStart(centroids=[0.5, 10, 20])), 10)
    jump = solver.escape(trapped, no_progress)
    assert sorted(solver.lloyd.settle(jump.params.centroids, 10).centroids.flat) == [0, 1, 15]


@pytest.mark.parametrize("channels", [1, 3])
def test_pixels_are_fitted_as_their_weighted_colours(channels):
    rows = (128 + 9 * blobs(100_001, channels, 5)).round().clip(0, 255)
    solver = solver_for(rows, 6)
    assert solver.condensed().points.count == len(np.unique(rows, axis=0))
    single, condensed = (best_fit(each, "single", no_progress) for each in (solver, solver.condensed()))
    assert (single.end.params.centroids == condensed.end.params.centroids).all()
    found = best_fit(solver, "default", no_progress)
    assert found.J <= single.J
    assert (found.end.params.sizes == np.bincount(assign(rows, found.end.params.centroids))).all()
    assert solver_for(rows / 2, 6).condensed() is None
