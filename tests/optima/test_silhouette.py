import tracemalloc

import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

from descent_lab.model import no_progress
from descent_lab.solvers import silhouette as module
from descent_lab.solvers.points import Points
from descent_lab.solvers.silhouette import silhouette, silhouette_widths
from tests.support import Run, refused


def column(values):
    return Points.of(np.array(values, float)[:, None])


def test_a_point_alone_in_its_cluster_has_0():
    assert silhouette_widths(column([0, 2, 10]), np.int16([0, 0, 1])) == pytest.approx([0.8, 0.75, 0])


@pytest.mark.parametrize("labels", [[0, 0, 0], [0, 1, 2], [2, 2, 2]])
def test_it_is_undefined_for_one_cluster_and_for_a_cluster_for_each_point(labels):
    assert silhouette(column([0, 2, 10]), np.int16(labels), 3, 0, no_progress).silhouette is None


def test_it_equals_scikit_learn_on_shuffled_clusters_with_gaps_in_their_numbers():
    rng = np.random.default_rng(0)
    rows, labels = rng.normal(size=(700, 5)), rng.choice([0, 3, 4, 9], 700).astype(np.int16)
    assert silhouette_widths(Points.of(rows), labels) == pytest.approx(silhouette_samples(rows, labels))


def test_it_holds_no_matrix_of_distances():
    module.warm_up()
    points, labels = column(range(6000)), np.repeat(np.int16([0, 1]), 3000)
    tracemalloc.start()
    found = silhouette(points, labels, 2, 0, no_progress)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found.silhouette, found.sample) == (pytest.approx(0.626610, abs=1e-6), None)
    assert peak < 6000 * 200


def test_many_rows_give_a_seeded_sample_that_misses_no_cluster():
    points = column([*np.linspace(0, 1, 200_000), 9])
    labels = np.int16([0] * 100_000 + [1] * 100_000 + [2])
    first, again, other = (silhouette(points, labels, 3, seed, no_progress) for seed in (1, 1, 2))
    assert first == again != other
    assert (first.sample, first.per_cluster[2]) == (10_000, 0)
    assert first.silhouette == pytest.approx(0.6265, abs=0.01)


def test_a_run_reports_its_silhouette(client):
    run = Run.create(client, points=[0, 2, 10], k=2)
    run.init(centroids=[1, 10])
    assert "assign" in refused(client.get(f"{run.path}/silhouette"), 409)
    run.assign()
    assert run.get("silhouette") == {
        "silhouette": pytest.approx(1.55 / 3),
        "per_cluster": pytest.approx([0.775, 0]),
        "sample": None,
    }
