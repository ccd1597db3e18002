from collections import Counter

import numpy as np
import pytest
from pydantic import ValidationError
from sklearn.cluster import kmeans_plusplus

from descent_lab.errors import BadInput, Cancelled
from descent_lab.solvers.driver import begin, half_step
from descent_lab.solvers.kernels.compiled import TILE
from descent_lab.solvers.kernels.distances import distances_to_each
from descent_lab.solvers.kmeans import seeding
from descent_lab.solvers.kmeans.panels import Panels
from descent_lab.solvers.kmeans.seeding import farthest_first, plus_plus, random_rows
from descent_lab.solvers.kmeans.starts import KMeansStart, seeded_centroids
from descent_lab.solvers.points import Points
from tests.kmeans.reference import blobs, distances, solver_for, table
from tests.support import Run, accepted

STARTS = ["kmeans++", "random", "farthest", "bisecting"]


def test_plus_plus_draws_by_squared_distance_and_keeps_the_better_of_two():
    """From 0, the 1s weigh 300 and the 3s weigh 900. A 3 is better, so a 1 wins only if drawn twice."""
    rows = table(np.random.default_rng(0).permutation([0] * 2000 + [1] * 300 + [3] * 100))
    points = Points.of(rows)
    picks = [rows[plus_plus(points, 2, np.random.default_rng(seed)), 0] for seed in range(3000)]
    seconds = Counter(second for first, second in picks if first == 0)
    assert seconds.total() / 3000 == pytest.approx(2000 / 2400, abs=0.02)
    assert seconds[1] / seconds.total() == pytest.approx(1 / 16, abs=0.015)
    assert seconds[0] == 0


def test_plus_plus_is_as_good_as_scikit_learns():
    rows = blobs(1500, 3, 12)
    ours = [seeded_centroids(Points.of(rows), 12, "kmeans++", seed) for seed in range(60)]
    theirs = [kmeans_plusplus(rows, 12, random_state=seed)[0] for seed in range(60)]
    costs = [np.mean([distances(rows, each).min(axis=1).mean() for each in kind]) for kind in (ours, theirs)]
    assert costs[0] == pytest.approx(costs[1], rel=0.04)


@pytest.mark.parametrize("dims", [1, 2, 4, 5, 8, 11])
def test_candidates_are_measured_in_every_column(dims):
    rows = blobs(2 * TILE, dims, 3)
    found = np.empty((3, TILE))
    distances_to_each(Points.of(rows).tiles, 1, rows[:3].copy(), found)
    assert found == pytest.approx(distances(rows[:3], rows[TILE:]), rel=1e-13)


def test_farthest_first():
    rows = blobs(700, 3, 4)
    picks = farthest_first(Points.of(rows), 6, np.random.default_rng(0))
    for index in range(1, 6):
        assert picks[index] == distances(rows, rows[picks[:index]]).min(axis=1).argmax()


def test_random_rows_are_drawn_evenly():
    points = Points.of(table(range(10)))
    picks = [random_rows(points, 3, np.random.default_rng(seed)) for seed in range(1000)]
    assert np.bincount(np.concatenate(picks)) == pytest.approx(300, abs=50)


def test_bisecting_splits_the_cluster_with_the_most_inertia():
    rows = table([0, 1, 1000, 1001, 1020, 1021])
    for seed in range(10):
        assert sorted(seeded_centroids(Points.of(rows), 3, "bisecting", seed).flat) == [0.5, 1000.5, 1020.5]


@pytest.mark.parametrize("start", STARTS)
def test_rare_rows_are_found_among_many_copies(start):
    rows = table([0] * 200_000 + [1, 2] + [9] * 100_000)
    seeds = seeded_centroids(Points.of(rows), 4, start, 0)
    assert sorted(seeds.flat) == pytest.approx([0, 1, 2, 9], abs=1e-3)


@pytest.mark.parametrize("start", STARTS)
def test_the_seed_decides_the_start_in_any_units(start):
    rows = blobs(600, 2, 5)

    def seeded(rows, run_seed=0, **body):
        return begin(solver_for(rows, 5, seed=run_seed), KMeansStart(start=start, **body)).params.centroids

    assert (seeded(rows, run_seed=4) == seeded(rows, seed=4)).all()
    assert (seeded(rows, seed=4) != seeded(rows)).any()
    assert seeded(rows * 1e-9 + 1e-5) == pytest.approx(seeded(rows) * 1e-9 + 1e-5, rel=1e-12, abs=0)


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("k", [1, 7])
def test_k_may_be_the_number_of_distinct_points(start, k):
    rows = table(np.arange(1000) % k)
    assert sorted(seeded_centroids(Points.of(rows), k, start, 0).flat) == list(range(k))


def test_bad_starts_are_refused():
    with pytest.raises(BadInput, match="k is 3, but 2 centroids"):
        begin(solver_for(range(5), 3), KMeansStart(centroids=[0.0, 1.0]))
    with pytest.raises(ValidationError, match="only one of"):
        KMeansStart(start="random", centroids=[0.0])


@pytest.mark.parametrize(
    "labels", [[1, 1, 2, 2, 1, 2], [0, 0, 1, 1, 0, 1], [7, 7, 10**30, 10**30, 7, 10**30]]
)
def test_a_start_from_labels_is_the_groups_means(labels):
    rows = [[1, 4], [1, 3], [0, 4], [5, 1], [6, 2], [4, 0], [90, 90], [80, 80]]
    start = begin(solver_for(rows, 2), KMeansStart(labels=[*labels, None, -1]))
    assert start.params.centroids.tolist() == [[8 / 3, 3], [3, 5 / 3]]


@pytest.mark.parametrize(("labels", "cause"), [([0, 1], "3 rows but 2 labels"), ([0, 1, 2], "name 3 groups")])
def test_labels_that_do_not_fit_are_refused(labels, cause):
    with pytest.raises(BadInput, match=cause):
        begin(solver_for(range(3), 2), KMeansStart(labels=labels))


@pytest.mark.parametrize("work", ["kmeans++", "farthest", "bisecting", "slice"])
def test_seeding_and_slice_report_progress_and_can_be_cancelled(work):
    solver, heard = solver_for(blobs(300, 2, 5), 20), []

    def cancel_halfway(done, doing):
        heard.append(done)
        if done >= 0.5:
            raise Cancelled

    if work == "slice":
        call, given = solver.slice, half_step(solver, begin(solver))
    else:
        call, given = solver.init, KMeansStart(start=work)
    with pytest.raises(Cancelled):
        call(given, cancel_halfway)
    assert len(heard) >= 10
    assert heard == sorted(heard)


def test_labels_are_given_for_every_row_of_a_table_with_gaps(client):
    file = {"file": ("gaps.csv", b"x,y\n1,4\n,3\n3,2\n5,1\n7,2\n")}
    dataset = accepted(client.post("/api/datasets/upload", files=file), 201)["id"]
    run = Run.create(client, dataset=dataset, k=2, columns=["x", "y"])
    assert run.init(labels=[1, 2, 1, 2, 2])["centroids"] == [[2, 3], [6, 1.5]]
    assert (
        "5 rows but 4 labels" in client.post(f"/api/runs/{run.id}/init", json={"labels": [1, 1, 2, 2]}).text
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_passing_over_far_tiles_changes_no_pick(monkeypatch, weighted):
    points = Points.of(blobs(9_001, 3, 30), np.arange(9_001.0) % 4 if weighted else None)
    order = points.derived(Panels).order[: points.count].astype(np.int64)
    expected = order[plus_plus(points.take(order), 60, np.random.default_rng(0))]
    monkeypatch.setattr(seeding, "_BOXED_ROWS", 1)
    assert (plus_plus(points, 60, np.random.default_rng(0)) == expected).all()
