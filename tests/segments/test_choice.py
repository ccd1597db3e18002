import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import silhouette_score

from descent_lab.model import no_progress
from descent_lab.solvers.kmeans.solver import KMeans, KMeansSettings
from descent_lab.solvers.points import Points
from descent_lab.solvers.sampling import representative
from descent_lab.solvers.silhouette import silhouette
from descent_lab.solvers.stability import stability
from descent_lab.solvers.sweep import sweep


def swept(rows, k_max=8, k_min=1, weights=None):
    solver = KMeans(KMeansSettings(), Points.of(np.asarray(rows, float), weights))
    return sweep(solver, range(k_min, k_max + 1), "default", no_progress)


def blobs(centres, sizes, spreads=1.0):
    centres, spreads = np.repeat(centres, sizes, axis=0), np.repeat(np.resize(spreads, len(centres)), sizes)
    return np.random.default_rng(0).normal(centres, spreads[:, None])


@pytest.mark.parametrize("cloud", ["random", "standard_normal", "lognormal"])
@pytest.mark.parametrize("shape", [(150, 1), (1_000, 2), (150, 20)])
def test_one_cloud_has_no_distinct_clusters(cloud, shape):
    found = swept(getattr(np.random.default_rng(0), cloud)(size=shape))
    assert (found.suggested_k, found.distinct) == (1, False)
    assert "no distinct clusters" in found.reason


def test_it_suggests_nothing_for_one_cloud_if_1_was_not_tried():
    assert swept(np.random.default_rng(0).random((300, 2)), k_min=2).suggested_k is None


def test_the_gaps_between_whole_numbers_are_no_valleys():
    ratings = np.random.default_rng(0).normal(3, 1, (2_000, 2)).round().clip(1, 5)
    assert swept(ratings).suggested_k == 1


def test_a_few_outliers_are_no_cluster():
    assert swept(blobs([[0, 0], [50, 50]], [500, 4])).suggested_k == 1
    found = swept(blobs([[0, 0], [9, 0], [300, 300]], [250, 250, 3]))
    assert found.suggested_k == 3
    assert "only a few outliers" in found.reason


def test_small_clusters_count_beside_large_ones():
    centres = [[0, 0], [10, 0], [5, 9], [100, 0], [120, 0], [110, 20]]
    found = swept(blobs(centres, [1_000, 1_000, 1_000, 60, 60, 60], [1, 1, 1, 2, 2, 2]), 12)
    widths = {each.k: each.silhouette.silhouette for each in found.candidates[1:]}
    assert (max(widths, key=widths.get), found.suggested_k) == (2, 6)


def test_wine_has_its_three_cultivars():
    rows = load_wine().data
    assert swept((rows - rows.mean(axis=0)) / rows.std(axis=0), 13).suggested_k == 3


@pytest.mark.parametrize("unit", [1e-120, 1, 1e120])
def test_a_few_clicked_points_are_enough_in_any_unit(unit):
    assert swept(unit * blobs([[0, 0], [10, 2], [4, 12]], 5)).suggested_k == 3


def test_whole_weights_count_as_repeated_rows():
    rows, weights = blobs([[0, 0], [6, 0]], 20), np.random.default_rng(1).integers(0, 4, 40)
    points, labels = Points.of(rows, weights.astype(float)), (rows[:, 0] > 3).astype(np.int16)
    repeated = np.repeat(np.arange(40), weights)
    assert representative(points, 1_000, np.random.default_rng(0)).tolist() == repeated.tolist()
    expected = silhouette_score(rows[repeated], labels[repeated])
    assert silhouette(points, labels, 2, 0, no_progress).silhouette == pytest.approx(expected)


def test_stability_tells_real_clusters_from_arbitrary_cuts():
    rows = np.concatenate([blobs([[0] * 6], 300), blobs([[40] * 6], 100)])
    solver = KMeans(KMeansSettings(k=4), Points.of(rows))
    labels = solver.labels(swept(rows, 4, 4).candidates[0].fit.end)
    agreement = stability(solver, labels, no_progress)
    assert agreement[labels[-1]] > 0.95
    assert np.delete(agreement, labels[-1]).max() < 0.7


def test_stability_does_not_start_from_the_clusters_that_it_judges():
    # Top and bottom is a fixed point of k-means here, but no fresh fit ends there.
    rows = blobs([[0, 0], [0, 8], [40, 0], [40, 8]], 50)
    labels = (rows[:, 1] > 4).astype(np.int16)
    agreement = stability(KMeans(KMeansSettings(k=2), Points.of(rows)), labels, no_progress)
    assert agreement == pytest.approx([1 / 3, 1 / 3], abs=0.05)


def test_revenue_as_a_weight_is_no_evidence_of_clusters():
    rng = np.random.default_rng(0)
    assert swept(rng.normal(size=(300, 3)), weights=rng.lognormal(7, 1, 300).round()).suggested_k == 1


def test_many_close_clusters_in_many_columns_are_found():
    assert swept(blobs(3.4 * np.eye(8, 24), 100), 11).suggested_k == 8
