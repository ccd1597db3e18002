"""What the k-means lessons say does happen, by arithmetic that shares nothing with them."""

from itertools import pairwise

import numpy as np
import pytest

from tests.lessons.playing import lloyd, means, misplaced, same_grouping, squared_distances, within
from tests.support import Run


def test_one_centroid_scores_the_variance(scene):
    shown = scene("what-j-measures", 1)
    [run] = shown.runs
    points, start = run.points, run.centroids(1)[0]
    variance, offset = points.var(axis=0).sum(), ((start - points.mean(axis=0)) ** 2).sum()
    assert shown.answer == "Exactly that variance"
    assert (run[2]["J"], run.J) == pytest.approx((variance + offset, variance))
    assert shown.quotes(variance, offset, variance + offset)


def test_what_leaves_within_arrives_between(scene):
    shown = scene("what-j-measures", 2)
    [run] = shown.runs
    points, betweens = run.points, []
    for state in run.updates:
        labels = run.labels(state["step"])
        gaps = ((means(points, labels) - points.mean(axis=0)) ** 2).sum(axis=1)
        betweens.append(np.bincount(labels) @ gaps / len(points))
        assert state["J"] == pytest.approx(within(points, labels))
        assert state["J"] + betweens[-1] == pytest.approx(points.var(axis=0).sum())
    assert betweens[0] < betweens[-1]
    assert shown.answer == "It rises, by exactly as much"
    assert shown.quotes(betweens[0], betweens[-1], betweens[-1] - betweens[0], run.J)


def test_more_centroids_score_lower(scene):
    shown = scene("what-j-measures", 3)
    four, eight = (within(run.points, run.labels()) for run in shown.runs)
    assert eight < four
    assert shown.answer == "$k = 8$"
    assert shown.quotes(four, eight)


def test_no_assign_raises_any_points_term(scene):
    shown = scene("why-k-means-stops", 1)
    [run] = shown.runs
    assert len(run.updates) > 3
    for state in run.updates:
        step = state["step"]
        distances = squared_distances(run.points, run.centroids(step))
        before, after = (distances[np.arange(len(distances)), run.labels(at)] for at in (step, step + 1))
        assert (after <= before).all()
        assert shown.quotes(before.mean(), after.mean())
    assert shown.answer == "Never"


def test_an_update_lowers_j_by_its_travel(scene):
    shown = scene("why-k-means-stops", 2)
    [run] = shown.runs
    labels = run.labels(2)
    travel = ((means(run.points, labels) - run.centroids(2))[labels] ** 2).sum(axis=1).mean()
    assert run[2]["J"] - run[3]["J"] == pytest.approx(travel)
    assert shown.answer == "By exactly the travel"
    assert shown.quotes(travel, run[2]["J"], run[3]["J"])


def test_the_run_halts_and_no_grouping_comes_back(scene):
    shown = scene("why-k-means-stops", 3)
    [run] = shown.runs
    path = lloyd(run.points, run.centroids(1))
    assert run.centroids() == pytest.approx(path[-1])
    assert all(after["J"] < before["J"] for before, after in pairwise(run.updates))
    assert len({tuple(run.labels(state["step"])) for state in run.updates}) == len(path)
    assert shown.answer == "It comes to an exact halt"
    assert f"After {len(path)} iterations" in shown.text
    assert f"has {int(300 * np.log10(6)) + 1} digits" in shown.text


def test_one_of_two_starts_is_trapped(scene):
    shown = scene("local-optima", 1)
    a, b = shown.runs
    clouds = np.repeat(range(3), 40)
    assert same_grouping(b.labels(), clouds)
    assert len(set(a.labels()[clouds == 0])) == 2
    assert len(set(a.labels()[clouds > 0])) == 1
    assert len(lloyd(a.points, a.centroids())) == 1
    assert shown.answer == "Only B"
    assert shown.quotes(a.J, b.J, a.J / b.J)


NINE_CLOUDS = np.repeat(range(9), 30)


def finds_nine(labels):
    """A stray point or two lies nearer to another cloud than to its own."""
    return misplaced(labels, NINE_CLOUDS) + misplaced(NINE_CLOUDS, labels) < 5


def successes(run, start):
    """Of 100 seeds, judged by the labels where the lesson judges by J."""
    trial, found = run.run.fork(step=0), 0
    for seed in range(100):
        trial.init(start=start, seed=seed)
        trial.converge()
        found += finds_nine(np.array(trial.labels()))
    return found


def test_restarts_and_kmeans_plus_plus_improve_the_odds(scene):
    restarts, seeding = scene("local-optima", 2), scene("local-optima", 3)
    for unlucky, lucky in restarts.runs, seeding.runs:
        assert misplaced(NINE_CLOUDS, unlucky.labels()) >= 25
        assert finds_nine(lucky.labels())
    random, spread = (successes(restarts.runs[0], start) for start in ("random", "kmeans++"))
    assert random < 35 < 2 * random < spread < 100
    assert (restarts.answer, seeding.answer) == ("Fewer than 35", "Far more often, but not always")
    assert f"{random} of them found all nine" in restarts.text
    assert f"{seeding.runs[0].J:.3g} {random} " in seeding.text
    assert f"{seeding.runs[1].J:.3g} {spread} " in seeding.text


def test_a_gradient_step_goes_part_way_and_newtons_all_the_way(scene):
    shown = scene("descending-k-means", 1)
    mean, gradient = shown.runs
    points, start = mean.points, mean.centroids(1)

    def objective(centroids):
        return squared_distances(points, centroids).min(axis=1).mean()

    nudges = 1e-4 * np.eye(start.size).reshape(-1, *start.shape)
    up, down = (np.reshape([objective(start + n) for n in side], start.shape) for side in (nudges, -nudges))
    slope, curvature = (up - down) / 2e-4, (up + down - 2 * objective(start)) / 1e-8
    assert gradient.centroids(3) == pytest.approx(start - slope, abs=1e-6)
    assert mean.centroids(3) == pytest.approx(start - slope / curvature, abs=1e-4)
    assert curvature.max() < 1
    assert shown.answer == "Part of the way to its cluster’s mean"
    assert f"between {curvature.min():.0%} and {curvature.max():.0%}" in shown.text
    assert len(mean.updates) < len(gradient.updates)


def test_stochastic_steps_sometimes_raise_j(scene):
    shown = scene("descending-k-means", 2)
    mean, noisy = shown.runs
    batch, start = noisy[3]["batch"], noisy.centroids(2)
    pulls, labels = np.zeros_like(start), noisy.labels(2)[batch]
    np.add.at(pulls, labels, noisy.points[batch] - start[labels])
    assert noisy.centroids(3) == pytest.approx(start + 2 * noisy[3]["step_size"] / 20 * pulls)
    rises = sum(state["J"] > noisy[state["step"] - 1]["J"] for state in noisy.updates)
    assert rises > 0
    assert mean.J < noisy.J < 1.01 * mean.J
    assert shown.answer.startswith("It sometimes rises")
    assert f"rose in {rises} of the {len(noisy.updates)} updates" in shown.text


def test_every_rule_stays_in_the_poor_valley(scene):
    shown = scene("descending-k-means", 3)
    assert [run.end["settings"]["update_rule"] for run in shown.runs] == ["mean", "gradient", "stochastic"]
    for run in shown.runs:
        assert (run.centroids()[:, 0] < -2).sum() == 2
        assert 4 * within(run.points, np.repeat(range(3), 40)) < run.J
        assert shown.quotes(run.J)
    assert shown.answer == "None of them"


def test_j_prefers_to_cut_across_stretched_clouds(scene):
    shown = scene("where-k-means-fails", 1)
    kmeans, mixture = shown.runs
    points = kmeans.points
    clouds = np.digitize(points @ [-np.sin(0.45), np.cos(0.45)], [-0.95, 0.95])
    assert misplaced(mixture.labels(), clouds) <= 2
    assert misplaced(kmeans.labels(), clouds) > 90
    assert within(points, kmeans.labels()) < within(points, clouds)
    assert shown.answer == "The cut across them"
    assert shown.quotes(kmeans.J, within(points, mixture.labels()))


def test_the_wide_cloud_is_split_and_the_small_ones_merged(scene):
    shown = scene("where-k-means-fails", 2)
    kmeans, mixture = shown.runs
    natural = mixture.labels()
    assert sorted(np.bincount(natural)) == [30, 30, 240]
    wide = natural == np.bincount(natural).argmax()
    assert len(set(kmeans.labels()[~wide])) == 1
    assert sorted(np.bincount(kmeans.labels()[wide]))[-2] > 80
    assert within(kmeans.points, natural) > kmeans.J
    assert shown.answer == "Two"
    assert shown.quotes(kmeans.J, within(kmeans.points, natural))


def test_both_rings_are_cut_but_their_radii_are_not(scene, client):
    shown = scene("where-k-means-fails", 3)
    [run] = shown.runs
    inner = np.arange(300) % 3 == 0
    assert 0.3 < run.labels()[inner].mean() < 0.7
    assert 0.3 < run.labels()[~inner].mean() < 0.7
    assert within(run.points, inner) > 0.99 * run.points.var(axis=0).sum()
    by_radius = Run.create(client, points=np.hypot(*run.points.T).tolist(), k=2)
    by_radius.converge()
    assert same_grouping(np.array(by_radius.labels()), inner.astype(int))
    assert shown.answer == "It cuts both rings in two"
    assert shown.quotes(within(run.points, inner), run.J)
    assert "100 and 200 points" in shown.text


def test_the_units_choose_the_clusters(scene):
    shown = scene("where-k-means-fails", 4)
    raw, scaled = shown.runs
    grams, metres = raw.points.T
    assert same_grouping(raw.labels(), (grams > raw.centroids()[:, 0].mean()).astype(int))
    assert same_grouping(scaled.labels(), (metres > 1.5).astype(int))
    assert shown.answer == "Light from heavy"
    assert shown.quotes(grams.std(), grams.var() / metres.var() / 1e6)
