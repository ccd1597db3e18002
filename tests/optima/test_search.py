import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import KMeans

from descent_lab.errors import Cancelled
from descent_lab.solvers.kernels import parallel
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.kmeans.search import race
from descent_lab.solvers.points import Points
from tests.optima.support import best_on_a_line, grid_of_blobs, inertia, labels_of, searched


@pytest.mark.parametrize("k", [2, 3, 7, 20, 70])
def test_it_finds_the_proven_optimum_on_a_line(k):
    values = np.random.default_rng(k).standard_t(3, 400)
    assert inertia(values[:, None], searched(values[:, None], k)) <= best_on_a_line(values, k) * 1.001
    found = searched(values[:, None], k, thorough=True)
    assert inertia(values[:, None], found) == pytest.approx(best_on_a_line(values, k))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=7), st.integers(1, 3))
def test_it_equals_brute_force_on_a_few_points_with_ties_and_copies(points, k):
    rows, k = np.array(points, float), min(k, len(set(points)))
    labellings = map(np.array, itertools.product(range(k), repeat=len(rows)))
    best = min(
        sum(rows[each == j].var(axis=0).sum() * (each == j).sum() for j in set(each)) for each in labellings
    )
    assert inertia(rows, searched(rows, k)) == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_it_gives_each_of_many_blobs_one_centroid(seed):
    rows, means = grid_of_blobs(12, 20)
    assert inertia(rows, searched(rows, 144, seed)) == pytest.approx(inertia(rows, means))


def test_no_single_point_can_move_to_lower_the_result():
    rows = np.random.default_rng(0).normal(size=(500, 6))
    centroids = searched(rows, 12)
    labels = labels_of(rows, centroids)
    sizes, distances = np.bincount(labels), np.square(rows[:, None] - centroids).sum(axis=2)
    own = np.arange(12) == labels[:, None]
    saving = distances[own] * (sizes / (sizes - 1))[labels]
    cost = np.where(own, np.inf, distances * sizes / (sizes + 1)).min(axis=1)
    assert (cost >= saving * (1 - 1e-4)).all()
    assert np.allclose(centroids, [rows[labels == j].mean(axis=0) for j in range(12)])


@pytest.mark.parametrize(("scale", "shift"), [(1e-100, 0), (1e100, 0), (1000, 0), (1, 1e6), (7, -1.7e9)])
def test_shifting_and_scaling_change_no_label(scale, shift):
    rows = np.random.default_rng(1).integers(2**20, size=(600, 2)) / 2**10
    moved = rows * scale + shift
    assert np.array_equal(labels_of(moved, searched(moved, 25)), labels_of(rows, searched(rows, 25)))


def test_it_sees_fine_structure_in_two_places_far_apart():
    near, means = grid_of_blobs(5, 12)
    rows = np.concatenate([near, near + 1.7e12])
    assert inertia(rows, searched(rows, 50)) == pytest.approx(2 * inertia(near, means), rel=1e-3)


def test_as_many_clusters_as_distinct_points():
    rows = np.repeat(np.random.default_rng(0).random((70, 3)), 3, axis=0)
    assert inertia(rows, searched(rows, 70)) == pytest.approx(0, abs=1e-20)


@pytest.mark.parametrize("thorough", [False, True])
def test_any_number_of_threads_gives_the_same_bits(monkeypatch, thorough):
    rows, found = np.random.default_rng(0).random((1500, 3)), []
    for threads in (1, 2, 3):
        monkeypatch.setattr(parallel, "threads", threads)
        found.append(searched(rows, 20, thorough=thorough).tobytes())
    assert len(set(found)) == 1


@pytest.mark.parametrize("most_rows", [1_000, 100_000])
def test_rare_far_points_that_a_sample_misses_get_their_centroids(monkeypatch, most_rows):
    monkeypatch.setattr(race, "_MOST_ROWS", most_rows)
    monkeypatch.setattr(race, "_EARLY_ROWS", 500)
    blobs, means = grid_of_blobs(2, 5_000)
    far = np.array([[900.0, 0], [0, -700]])
    rows = np.concatenate([blobs, far])
    assert Lloyd(Points.of(rows), 6).settle(searched(rows, 6), 1).inertia <= inertia(blobs, means) * 1.001


@pytest.mark.parametrize("seed", range(6))
def test_more_far_rows_than_spare_centroids_are_shared_out_as_well_as_by_ten_restarts(monkeypatch, seed):
    monkeypatch.setattr(race, "_MOST_ROWS", 500)
    rng = np.random.default_rng(seed)
    rows = 10 * rng.normal(size=(6, 4))[rng.integers(6, size=6_000)] + rng.normal(size=(6_000, 4))
    rows[:12] += rng.normal(0, 400, (12, 4))
    found = Lloyd(Points.of(rows), 10).settle(searched(rows, 10, seed), 100)
    assert found.inertia <= KMeans(10, n_init=10, random_state=seed).fit(rows).inertia_ * 1.001


def test_a_sample_with_too_few_distinct_points_is_topped_up(monkeypatch):
    monkeypatch.setattr(race, "_MOST_ROWS", 100)
    rows = np.concatenate([np.zeros(50_000), [1, 2, 3]])[:, None]
    assert searched(rows, 4).ravel() == pytest.approx([0, 1, 2, 3])


def test_progress_is_reported_and_can_cancel():
    rows, heard = np.random.default_rng(0).random((1000, 2)), []
    searched(rows, 30, progress=lambda done, doing: heard.append(done))
    assert len(heard) > 10
    assert 0 <= min(heard) < 0.5 < max(heard) <= 1

    def cancel(done, doing):
        if done > 0.2:
            raise Cancelled

    with pytest.raises(Cancelled):
        searched(rows, 30, progress=cancel)


def settled(rows, centroids):
    return Lloyd(Points.of(rows), len(centroids)).settle(centroids, 100).inertia


@pytest.mark.parametrize("pixels", [False, True])
def test_on_a_grid_each_of_many_blobs_and_a_far_row_get_one_centroid(monkeypatch, pixels):
    monkeypatch.setattr(race, "_sampled", None)
    rows, means = (20 * part + 10 for part in grid_of_blobs(7, 2_100))
    rows, far = rows.round() if pixels else rows, [[255.0, 255]]
    rows = np.concatenate([rows, far])
    assert settled(rows, searched(rows, 50)) == pytest.approx(settled(rows, np.concatenate([means, far])))


def test_a_wide_table_is_searched_on_axes_that_include_its_far_rows(monkeypatch):
    monkeypatch.setattr(race, "_WIDE_CELLS", 1)
    monkeypatch.setattr(race, "_on_grid", None)
    rng = np.random.default_rng(0)
    means = np.concatenate([rng.normal(size=(20, 120)), 100 * rng.normal(size=(2, 120))])
    rows = np.concatenate(
        [means[rng.integers(20, size=6_000)] + rng.normal(0, 0.3, (6_000, 120)), means[20:]]
    )
    assert settled(rows, searched(rows, 22)) == pytest.approx(settled(rows, means))
