"""The gallery of many starts, and k-means++ in slow motion."""

import numpy as np
import pytest

from tests.optima.support import PAIRS
from tests.support import Run, accepted, refused


def test_the_gallery_lists_distinct_ends_that_init_replays(client):
    run = Run.create(client, points=PAIRS, k=3)
    gallery = run.starts(each=30)
    best, *others = ends = gallery["ends"]
    assert run.get() == run.created
    assert [6 * end["J"] for end in ends] == pytest.approx([1.5, 101, 101])
    assert best["reached"]["farthest"] == 30 > best["reached"]["random"]
    assert {sum(end["reached"][kind] for end in ends) for kind in gallery["starts"]} == {30}
    for end in (best, *others):
        assert 6 * (end["within"] + end["between"]) == pytest.approx(401.5)
        run.init(start=end["start"], seed=end["seed"])
        state = run.converge()
        assert (state["centroids"], state["iteration"]) == (end["centroids"], end["iterations"])
        assert np.array(run.labels())[gallery["rows"]].tolist() == end["labels"]


def test_a_mixture_has_its_own_starts_and_collapsed_ends_come_last(client):
    gallery = Run.create(client, method="mixture", example="iris", k=6).starts(each=6)
    collapsed = [end["collapsed"] for end in gallery["ends"]]
    assert gallery["starts"][0] == "kmeans"
    assert collapsed == sorted(collapsed)
    assert collapsed[0] != collapsed[-1]


def test_gallery_refusals(client):
    run = Run.create(client, points=PAIRS, k=3)
    refused(run.send("starts", starts=["kmeans"]), 422)
    refused(run.send("starts", each=251), 422)
    refused(Run.create(client, points=[1], k=2).send("starts"), 422)
    refused(Run.create(client, method="descent", function="x^2").send("starts"), 409)


def test_seeding_is_that_of_init_and_names_rows_of_the_table(client):
    run = Run.create(client, example="penguins", k=5, standardize=True)
    seeding = run.get("seeding", seed=7)
    assert seeding["centroids"] == run.init(start="kmeans++", seed=7)["centroids"]
    points = run.get("points")["points"]
    assert np.allclose([points[row] for row in seeding["rows"]], seeding["centroids"])
    chances = np.array(run.get("seeding/chances", picked=",".join(map(str, seeding["rows"])))["chances"])
    assert not chances[[3, *seeding["rows"]]].any()
    assert "Row 4" in refused(client.get(f"{run.path}/seeding/chances", params={"picked": "3"}), 422)


@pytest.mark.parametrize(
    ("picked", "expected"),
    [("", [1 / 3] * 3), ("0", [0, 0.1, 0.9]), ("0,2", [0, 1, 0]), ("0,1,2", [0, 0, 0])],
)
def test_chances_go_with_the_squared_distance(client, picked, expected):
    path = f"{Run.create(client, points=[0, 1, 3], k=3).path}/seeding/chances"
    assert accepted(client.get(path, params={"picked": picked}))["chances"] == pytest.approx(expected)
    binary = client.get(path, params={"picked": picked, "format": "binary"}).content
    assert np.frombuffer(binary, "<f4") == pytest.approx(expected)


@pytest.mark.parametrize("picked", ["3", "-1", "a", "1,", "0\n"])
def test_bad_picks_are_refused(client, picked):
    run = Run.create(client, points=[0, 1, 3], k=3)
    refused(client.get(f"{run.path}/seeding/chances", params={"picked": picked}), 422)
