"""A whole method in one file, as docs/architecture.md describes: k-medoids, with squared distances."""

from dataclasses import dataclass

import numpy as np
from typing_extensions import TypedDict

from descent_lab.errors import BadInput
from descent_lab.model import Matrix
from descent_lab.solvers.clustering import ClusterSettings, ClusterSolver, Explanation, Objective
from descent_lab.solvers.kernels.distances import assigned_distances, nearest, squared_distances
from descent_lab.solvers.kmeans.starts import KMeansStart, given_centroids, seeded_centroids
from descent_lab.solvers.points import Points
from descent_lab.solvers.protocol import Move, Phase, Status


class MedoidSettings(ClusterSettings):
    """Like k-means, but each centre is one of the points."""


@dataclass(frozen=True)
class Medoids:
    centres: np.ndarray
    assigned: np.ndarray | None = None


class MedoidReport(TypedDict):
    centroids: Matrix


class KMedoids(ClusterSolver):
    name = "kmedoids"
    settings_type = MedoidSettings
    start_type = KMeansStart
    start_names = ("kmeans++", "random")
    params_type = Medoids
    report_type = MedoidReport

    def init(self, start, progress):
        points, k = self.points, self.settings.k
        if start.centroids is not None:
            return Move(Medoids(given_centroids(points, k, start.centroids)))
        seed = self.settings.seed if start.seed is None else start.seed
        return Move(Medoids(seeded_centroids(points, k, start.start or "kmeans++", seed)))

    def surrogate(self, state):
        centres = state.params.centres
        labels, distances = nearest(self.points, centres)
        settled = state.phase is Phase.UPDATE and np.array_equal(labels, self.labels(state))
        return Move(
            Medoids(centres, centres), distances.mean(), Status.CONVERGED if settled else Status.RUNNING
        )

    def update(self, state):
        labels, centres = self.labels(state), state.params.centres.copy()
        for cluster in np.unique(labels):
            members = self.points.rows(np.flatnonzero(labels == cluster))
            centres[cluster] = members[squared_distances(members.mean(axis=0), members).argmin()]
        return Move(
            Medoids(centres, state.params.assigned), assigned_distances(self.points, labels, centres).mean()
        )

    def centroids(self, state):
        return state.params.centres

    def labels(self, state):
        return None if state.params.assigned is None else nearest(self.points, state.params.assigned)[0]

    def check(self, state):
        for centres in (state.params.centres, state.params.assigned):
            if centres is not None and np.shape(centres) != (self.settings.k, self.points.dims):
                raise BadInput("A saved step does not fit the data; save the run again.")

    @classmethod
    def report(cls, settings, state, scaling):
        return {"centroids": scaling.to_own(state.params.centres)}

    def objective(self, state):
        return Objective()

    def explain(self, state, index):
        distances = squared_distances(self.points.rows(np.array([index]))[0], state.params.centres)
        labels = self.labels(state)
        label = None if labels is None else int(labels[index])
        return Explanation(label=label, nearest=int(distances.argmin()), squared_distances=distances.tolist())

    def predict(self, state, rows):
        return nearest(Points.unchecked(rows), state.params.centres)[0], None
