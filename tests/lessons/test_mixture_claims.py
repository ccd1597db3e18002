"""What the lessons on EM say does happen."""

import numpy as np
import pytest

from tests.lessons.playing import lloyd, misplaced, same_grouping, squared_distances


def joint(points, state):
    """π N(x) for each point and component, at a State with full covariances."""
    columns = []
    for weight, mean, covariance in zip(
        state["weights"], state["centroids"], state["covariances"], strict=True
    ):
        offsets = points - mean
        exponents = np.einsum("ia,ab,ib->i", offsets, np.linalg.inv(covariance), offsets) / 2
        columns.append(weight * np.exp(-exponents) / np.sqrt(np.linalg.det(2 * np.pi * np.array(covariance))))
    return np.column_stack(columns)


def responsibilities(points, state):
    return joint(points, state) / joint(points, state).sum(axis=1, keepdims=True)


def test_the_halfway_point_goes_to_the_wide_component(scene):
    shown = scene("em", 1)
    [run] = shown.runs
    assert run.points[0] == run.centroids(1).mean() == 2.5
    wide, narrow = responsibilities(run.points, run[1])[0]
    assert wide > 0.9
    assert shown.answer == "Mostly to the wide component"
    assert f"took {wide:.0%} and the narrow one {narrow:.0%}" in shown.text
    assert shown.quotes(*2 * joint(run.points, run[1])[0])


def test_the_m_step_takes_weighted_means_and_raises_q(scene):
    shown = scene("em", 2)
    [run] = shown.runs
    shares = responsibilities(run.points, run[1])
    assert run[3]["weights"] == pytest.approx(shares.mean(axis=0))
    assert run.centroids(3) == pytest.approx(shares.T @ run.points / shares.sum(axis=0)[:, None])
    before, after = ((shares * np.log(joint(run.points, run[step]))).sum() for step in (2, 3))
    assert before < after
    assert shown.answer == "Its mean responsibility over all the points"
    assert shown.quotes(shares[:, 0].sum(), shares[:, 0].mean(), before, after)


def test_the_bound_touches_and_the_truth_falls_further(scene):
    shown = scene("em", 3)
    [run] = shown.runs
    points = run.points
    shares = responsibilities(points, run[1])
    bound = [-(shares * np.log(joint(points, run[step]) / shares)).sum() / len(points) for step in (2, 3)]
    truth = [-np.log(joint(points, run[step]).sum(axis=1)).mean() for step in (2, 3)]
    assert [run[step]["J"] for step in (2, 3, 4)] == pytest.approx([truth[0], bound[1], truth[1]])
    assert bound[0] == pytest.approx(truth[0])
    assert truth[1] < bound[1] - 0.01 < bound[0]
    assert shown.answer == "It falls even further"
    # The last is the published optimum for Old Faithful.
    assert shown.quotes(bound[0] - bound[1], truth[0] - truth[1], bound[1] - truth[1], -1130.264)


def test_em_on_the_nearest_centre_model_is_k_means(scene):
    shown = scene("em", 4)
    em, kmeans = shown.runs
    assert (em.end["method"], kmeans.end["method"]) == ("mixture", "kmeans")
    for run in shown.runs:
        assert np.array([state["centroids"] for state in run.updates]) == pytest.approx(
            lloyd(em.points, em.centroids(1))
        )
    assert shown.answer == "They agree at every step"
    assert shown.quotes(np.log(4) + np.log(2 * np.pi))


def test_equal_weights_pull_small_components_into_the_large_cloud(scene):
    shown = scene("three-switches", 1)
    free, equal = shown.runs
    assert free.end["weights"] == pytest.approx([0.8, 0.1, 0.1], abs=0.005)
    assert (np.bincount(equal.labels()[free.labels() == 0])[1:] > 40).all()
    fits = [np.log(joint(run.points, run.end).sum(axis=1)).sum() for run in shown.runs]
    assert fits[1] < fits[0]
    assert shown.answer == "They reach into the large cloud"
    assert shown.quotes(*fits)


def test_circles_slide_off_stretched_clouds(scene):
    shown = scene("three-switches", 2)
    full, fixed = shown.runs
    clouds = np.digitize(full.points @ [-np.sin(0.45), np.cos(0.45)], [-0.95, 0.95])
    for cloud, start in enumerate(fixed.centroids(1)):
        assert start == pytest.approx(full.points[clouds == cloud].mean(axis=0), abs=0.5)
    assert misplaced(full.labels(), clouds) <= 2
    assert (strays := misplaced(fixed.labels(), full.labels())) > 90
    assert shown.answer == "No, they cut across the clouds"
    assert f"put {strays} of the 300 points" in shown.text


def test_soft_labels_reach_k_means_only_in_the_limit(scene):
    shown = scene("three-switches", 3)
    soft, hard = shown.runs
    points, start = soft.points, soft.centroids(1)
    kmeans, gaps = lloyd(points, start)[-1], []
    for sigma in 2, 1.5, 1, 0.5, 0.2:
        centres = start
        for _ in range(300):
            distances = squared_distances(points, centres)
            shares = np.exp((distances.min(axis=1, keepdims=True) - distances) / (2 * sigma**2))
            shares /= shares.sum(axis=1, keepdims=True)
            centres = shares.T @ points / shares.sum(axis=0)[:, None]
        gaps.append(abs(centres - kmeans).max())
    assert hard.centroids() == pytest.approx(kmeans)
    assert abs(soft.centroids() - kmeans).max() == pytest.approx(gaps[1], abs=1e-3)
    assert gaps == sorted(gaps, reverse=True)
    assert shown.answer == "Only the hard one"
    assert shown.quotes(*gaps)


def test_k_means_stops_sooner(scene):
    shown = scene("three-switches", 4)
    full, kmeans = shown.runs
    assert full.centroids(1) == pytest.approx(kmeans.centroids(1))
    assert same_grouping(full.labels(), kmeans.labels())
    assert len(kmeans.updates) < len(full.updates)
    assert shown.answer == "K-means"
    assert f"took {len(kmeans.updates)} iterations and EM took {len(full.updates)}" in shown.text
    assert f"{4 * 2} numbers here, against {4 * 2 + 4 * 3 + 3}" in shown.text


def test_a_k_means_start_saves_em_most_of_its_iterations(scene):
    shown = scene("three-switches", 5)
    random, primed = shown.runs
    assert lloyd(primed.points, primed.centroids(1))[-1] == pytest.approx(primed.centroids(1))
    assert pytest.approx(random.J) == primed.J
    assert 2 * len(primed.updates) < len(random.updates)
    assert shown.answer == "More than half"
    assert shown.quotes(len(random.updates), len(primed.updates), primed[1]["log_likelihood"])
