"""A student's answers, marked against the textbook exercise and NumPy."""

import numpy as np
import pytest

from tests.page.lab import EXERCISE, exercise
from tests.support import Run, refused

FIRST_LABELS = [0, 2, 1, 1, 1, 1, 2, 1]


def messages(run, **answer):
    marking = run.check(**answer)
    assert marking["correct"] == (not marking["mistakes"])
    return [mistake["message"] for mistake in marking["mistakes"]]


def test_a_wrong_label_is_explained_in_the_steps_numbers_and_nothing_changes(client):
    run = exercise(client)
    before = run.get()
    assert messages(run, labels=FIRST_LABELS) == []
    assert messages(run, labels=[0, 2, 1, 1, 1, 1, 2, 0]) == [
        "Point 8 is 2 from centroid 2, but 5 from centroid 1 (squared distances)."
    ]
    assert messages(run, labels=[None, *FIRST_LABELS[1:]]) == ["Point 1 has no cluster yet."]
    assert run.get() == before


def test_at_a_tie_either_centroid_is_right(client):
    run = Run.create(client, points=[0, 1, 2], k=2)
    run.init(centroids=[0, 2])
    assert messages(run, labels=[0, 0, 1]) == messages(run, labels=[0, 1, 1]) == []


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        *(
            (each, True)
            for each in ["5/3", "1 2/3", "10 / 6", 5 / 3, 1.7, 1.67, "1,67", 1.66, "1.667", "16.7e-1"]
        ),
        *(
            (each, False)
            for each in [2, 1, 1.5, 1.68, "1.70", 1.65, "-5/3", "3/5", "5/0", "x", "", None, "9e999"]
        ),
    ],
)
def test_fractions_and_roundings_of_five_thirds(client, answer, right):
    run = Run.create(client, points=[0, 2, 3, 8, 9, 10], k=2)
    run.init(centroids=[0, 9])
    run.assign()
    assert run.check(centroids=[answer, 9])["correct"] is right


def test_a_wrong_mean_comes_with_its_working(client):
    run = exercise(client)
    run.assign()
    assert messages(run, centroids=[[2, 10], [6, 6], ["3/2", 3.5]]) == []
    assert messages(run, centroids=[[2, 10], [6, 6], [1.5, 7]]) == [
        "y of centroid 3 is not 7. It is the mean of its points: (5 + 2) / 2."
    ]
    placed = [[2.1, 9.9], [6.1, 6], [1.4, 3.6]]
    assert messages(run, centroids=placed, tolerance=[0.2, 0.2]) == []
    assert len(messages(run, centroids=placed, tolerance=[0.05, 0.2])) == 3


def test_an_e_step_and_an_m_step_worked_to_two_decimals(client):
    x = np.array([1.0, 2, 4, 7, 8])
    run = Run.create(client, method="mixture", points=x.tolist(), k=2)
    run.init(centroids=[2, 7], weights=[0.5, 0.5], covariances=[[[4]], [[4]]])
    density = np.exp(-((x[:, None] - [2, 7]) ** 2) / 8)
    shares = (density / density.sum(axis=1, keepdims=True)).round(2)
    assert messages(run, responsibilities=shares.tolist()) == []
    assert len(messages(run, responsibilities=shares[:, ::-1].tolist())) == 10
    run.assign()
    means = x @ shares / shares.sum(axis=0)
    variances = (shares * (x[:, None] - means) ** 2).sum(axis=0) / shares.sum(axis=0)
    answer = {"centroids": means, "weights": shares.mean(axis=0), "variances": variances}
    assert messages(run, **{name: values.round(2).tolist() for name, values in answer.items()}) == []
    (wrong,) = messages(run, centroids=[7 / 3, means[1]])
    assert "weighted mean" in wrong


@pytest.mark.parametrize("fitted", [False, True])
def test_the_next_iterate(client, fitted):
    run = Run.create(client, method="descent", function="x^2 + 5y^2", step_size=0.05)
    run.init(position=[2, 1])
    if fitted:
        run.approximate()
    assert run.get("question")["prompt"].endswith("from (x, y) = (2, 1), with h = 0.05.")
    assert messages(run, position=[1.8, "1/2"]) == []
    assert messages(run, position=[2.2, 0.5]) == [
        "x of the next point is not 2.2, which is a step the wrong way. It is x − h·∂f/∂x = 2 − 0.05 × 4."
    ]


def test_staying_put_is_no_rounding_of_a_short_step(client):
    run = Run.create(client, method="descent", function="x^2", step_size=0.01)
    run.init(position=[1])
    assert "needs more digits" in messages(run, position=[1])[0]


def test_rows_keep_their_names_and_gaps(client):
    points = [{"who": "Ada", "x": 0}, {"who": "Bo", "x": None}, {"who": "Cy", "x": 9}, {"who": "Di", "x": 1}]
    run = Run.create(client, points=points, k=2)
    run.init(centroids=[0, 9])
    assert run.get("row-names") == {"column": "who", "names": ["Ada", "Bo", "Cy", "Di"]}
    assert messages(run, labels=[0, None, 1, 0]) == []
    assert messages(run, labels=[0, None, 1, 1])[0].startswith("Point Di is 1 from centroid 1, but 64")


def test_refusals_name_their_cause(client):
    run = Run.create(client, points=EXERCISE, k=3)
    assert "init" in refused(run.send("check", labels=FIRST_LABELS), 409)
    run.init()
    assert "takes `labels`" in refused(run.send("check", centroids=[[0, 0]] * 3), 409)
    assert "8 entries" in refused(run.send("check", labels=[0]), 422)
    assert "below 3" in refused(run.send("check", labels=[3] * 8), 422)
    assert "no answer" in refused(client.post(f"{run.path}/check", json={}), 422)
    run.converge()
    assert "stopped" in refused(run.send("check", labels=FIRST_LABELS), 409)
    large = Run.create(client, example="blobs")
    large.init()
    assert "at most 50 points" in refused(large.send("check", labels=[]), 413)
