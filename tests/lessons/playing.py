"""Playing a lesson's scene over REST, and naive references to check it against."""

import re

import numpy as np

from descent_lab.api.routes.lessons import library
from tests.support import Run, accepted

LESSONS = library.outlines()


class Played:
    """A copy of a scene's run, stepped afresh from its start. `run[n]` is the State at step n."""

    def __init__(self, client, id):
        frozen = Run(client, accepted(client.get(f"/api/runs/{id}")))
        self.run = frozen.fork(step=1)
        self.states = [None, self.run.created]
        self.states += [self.run.step() for _ in range(frozen.created["step"] - 1)]
        self.end = self.states[-1]
        assert self.end["J"] == frozen.created["J"]
        self.J = self.end["J"]
        self.updates = [state for state in self.states[1:] if state["phase"] == "update"]

    def __getitem__(self, step):
        return self.states[step]

    @property
    def points(self):
        return np.array(self.run.get("points")["points"])

    def labels(self, step=None):
        return np.array(self.run.labels(step=step or self.end["step"]))

    def centroids(self, step=-1):
        return np.array(self[step]["centroids"])

    def path(self):
        return np.array([state["position"] for state in [self[1], *self.updates]]).squeeze()


class Scene:
    """Scenes count from 1, as in the page."""

    def __init__(self, client, slug, number):
        self.body = accepted(client.get(f"/api/lessons/{slug}", params={"scene": number - 1}))
        self.answer = self.body["choices"][self.body["answer"]]
        self.runs = [Played(client, id) for id in self.body["runs"]]
        self.text = " ".join(re.sub(r"<[a-z/][^>]*>", " ", self.body["explanation"]).split())

    def quotes(self, *values):
        """Whether the explanation gives each value, correctly rounded to two or more significant digits."""
        text = self.text.replace("−", "-").replace(",000", "000")
        printed = [(float(found[0]), found) for found in re.finditer(r"-?\d+(?:\.(\d+))?", text)]

        def is_quoted(value):
            return any(
                abs(number - value) <= min(0.5001 * 10 ** -len(found[1] or ""), 0.05 * abs(value))
                for number, found in printed
            )

        assert [value for value in values if not is_quoted(value)] == [], self.text
        return True


def squared_distances(points, centroids):
    return ((points[:, None] - centroids) ** 2).sum(axis=2)


def means(points, labels):
    return np.array([points[labels == label].mean(axis=0) for label in np.unique(labels)])


def within(points, labels):
    return sum(
        ((points[labels == c] - points[labels == c].mean(axis=0)) ** 2).sum() for c in set(labels)
    ) / len(points)


def lloyd(points, centroids):
    """The centroids after each update, until no label changes."""
    path, labels = [], None
    while not np.array_equal(labels, nearest := squared_distances(points, centroids).argmin(axis=1)):
        labels, centroids = nearest, means(points, nearest)
        path.append(centroids)
    return np.array(path)


def misplaced(labels, truth):
    """The points that are apart from most of their true group."""
    return sum((truth == group).sum() - np.bincount(labels[truth == group]).max() for group in set(truth))


def same_grouping(first, second):
    return misplaced(first, second) == misplaced(second, first) == 0
