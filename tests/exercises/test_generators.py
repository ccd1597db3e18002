"""Seeded exercises and their worked answers, against arithmetic done here."""

import re

import numpy as np
import pytest

from tests.support import Run, accepted

KINDS = ["kmeans", "em", "gradient", "newton"]


def drawn(client, kind, **query):
    return accepted(client.get("/api/exercises", params={"kind": kind, **query}))["exercises"]


def results(part):
    return np.array(
        [[float(c.rpartition("= ")[2].replace("−", "-")) for c in line] for line in part["cells"]]
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_gives_one_exercise_and_seeds_differ(client, kind):
    many = drawn(client, kind, count=20)
    assert drawn(client, kind, seed=7) == [many[6]]
    assert len({each["statement"] for each in many}) >= 18


def test_kmeans_has_no_ties_or_empty_clusters(client):
    for each in drawn(client, "kmeans", count=40):
        points, centroids = np.array(each["run"]["points"]), np.array(each["init"]["centroids"])
        assert points.dtype == int
        for step in each["solution"]:
            (part,) = step["parts"]
            if step["title"] == "Assign":
                distances = np.square(points[:, None] - centroids).sum(axis=2)
                labels = distances.argmin(axis=1)
                assert part["labels"] == labels.tolist()
                assert np.diff(np.sort(distances)[:, :2]).min() > 0.99
                assert len(set(labels)) == len(centroids)
            else:
                centroids = np.array([points[labels == j].mean(axis=0) for j in range(len(centroids))])
                np.testing.assert_allclose(results(part), centroids, rtol=1e-3)
        assert each["solution"][-1]["parts"][0]["labels"] == each["solution"][-3]["parts"][0]["labels"]


@pytest.mark.parametrize("kind", KINDS)
def test_each_working_gives_its_result_and_passes_the_check(client, kind):
    for each in drawn(client, kind, count=6):
        run = Run.create(client, **each["run"])
        run.init(**each["init"])
        for step in each["solution"]:
            answer = {}
            for part in step["parts"]:
                answer[part["field"]] = part["labels"] or results(part).tolist()
                for cell in [] if part["labels"] else np.ravel(part["cells"]):
                    working, result = (
                        eval(re.sub("²", "**2", text.replace("−", "-").replace("×", "*")))
                        for text in cell.split(" = ")[-2:]
                    )
                    assert working == pytest.approx(result, rel=0.01, abs=0.002), cell
            if "position" in answer:
                (answer["position"],) = answer["position"]
                run.step()
            assert run.check(**answer) == {"correct": True, "mistakes": []}
            run.step()
