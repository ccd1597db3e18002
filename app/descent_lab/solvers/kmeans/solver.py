"""k-means as a Solver: freeze the labels, then move each centroid to the bottom of its parabola."""

from dataclasses import replace
from functools import cached_property, partial
from typing import get_args

import numpy as np

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Labels, Progress, no_progress
from descent_lab.notes import Note
from descent_lab.solvers import silhouette, valleys
from descent_lab.solvers.clustering import (
    ClusterSolver,
    Explanation,
    Objective,
    Slice,
    is_array,
    without_false_rise,
)
from descent_lab.solvers.driver import begin, iterate
from descent_lab.solvers.kernels.distances import assigned_distances, nearest, squared_distances
from descent_lab.solvers.kmeans import gradient
from descent_lab.solvers.kmeans.empty import relocate_empty
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.kmeans.pixels import colours
from descent_lab.solvers.kmeans.prediction import nearest_labels
from descent_lab.solvers.kmeans.schema import BATCH_SHOWN, KMeansParams, KMeansReport, KMeansSettings
from descent_lab.solvers.kmeans.search.jumps import escape_jump
from descent_lab.solvers.kmeans.search.race import best_centroids
from descent_lab.solvers.kmeans.starts import (
    KMeansStart,
    StartName,
    given_centroids,
    given_groups,
    seeded_centroids,
)
from descent_lab.solvers.kmeans.totals import Totals, overall_mean
from descent_lab.solvers.points import Points
from descent_lab.solvers.protocol import Move, Phase, State, Status
from descent_lab.solvers.scaling import LARGEST, Scaling

KMeansState = State[KMeansParams]

_ROUNDING = 1e-14
_SLICE = np.arange(-8, 33) / 16
_steadied = partial(without_false_rise, relative=_ROUNDING)


class KMeans(ClusterSolver[KMeansSettings, KMeansStart, KMeansParams]):
    name = "kmeans"
    title = "$k$-means"
    in_words = "k-means"
    screens_rows = True
    settings_type = KMeansSettings
    start_type = KMeansStart
    start_names = get_args(StartName)
    params_type = KMeansParams
    report_type = KMeansReport

    _last_seeding: tuple[tuple[StartName, int], Floats] | None = None

    @cached_property
    def lloyd(self) -> Lloyd:
        return Lloyd(self.points, self.settings.k)

    def init(self, start: KMeansStart, progress: Progress) -> Move[KMeansParams]:
        if start.centroids is not None:
            return Move(KMeansParams(given_centroids(self.points, self.settings.k, start.centroids)))
        if start.labels is not None:
            _, means = given_groups(self.points, self.settings.k, start.labels)
            return Move(KMeansParams(means))
        seed = self.settings.seed if start.seed is None else start.seed
        return Move(KMeansParams(self._seeded(start.start or "kmeans++", seed, progress)))

    def surrogate(self, state: KMeansState) -> Move[KMeansParams]:
        before, centroids, totals = state.params, state.params.centroids, self.lloyd.totals
        if before.assigned is None:
            self.lloyd.assign(centroids)
            changed = None
        else:
            self.lloyd.assign(before.assigned)
            changed = self.lloyd.assign(centroids)
        rule, masses = self.settings.update_rule, totals.masses
        step = None if rule == "mean" else gradient.step_size(self.settings, totals, state.iteration)
        inertia = _steadied(totals.inertia(centroids), before.inertia)
        params = KMeansParams(centroids, centroids, totals.sizes, inertia, changed, step, before.overshoots)
        if (weights := self.points.weights) is not None:
            params = replace(params, masses=masses)
            if rule == "stochastic":
                batch = gradient.batch(self.settings, len(weights), state.iteration, weights)
                params = replace(params, batch=batch[:BATCH_SHOWN].copy())
        converged = (
            state.phase is Phase.UPDATE
            and before.assigned is not None
            and (changed == 0 or rule == "stochastic")
            and masses.all()
            and (rule == "mean" or gradient.has_settled(self.settings, totals, before.assigned, centroids))
        )
        return Move(
            params, inertia / self.points.total_weight, Status.CONVERGED if converged else Status.RUNNING
        )

    def update(self, state: KMeansState) -> Move[KMeansParams]:
        before, totals = state.params, self.lloyd.totals
        moved, notes = self._moved(state)
        inertia = _steadied(totals.inertia(moved), before.inertia)
        overshoots, status = before.overshoots, Status.RUNNING
        if before.step_size and before.inertia is not None and inertia >= before.inertia * (1 - _ROUNDING):
            overshot = before.step_size >= gradient.stable_limit(totals.masses)
            overshoots += overshot and self.settings.update_rule == "gradient"
            if gradient.has_diverged(self.points, moved, overshoots) and inertia > 0:
                status, notes = Status.DIVERGED, (gradient.diverged_note(before.step_size, totals.masses),)
        params = replace(before, centroids=moved, inertia=inertia, changed=None, overshoots=overshoots)
        return Move(params, inertia / self.points.total_weight, status, notes)

    def condensed(self) -> "KMeans | None":
        fewer = self.points.derived(colours) if self.settings.update_rule == "mean" else None
        return None if fewer is None else KMeans(self.settings, fewer)

    def search(self, thorough: bool, progress: Progress) -> KMeansStart:
        seeds = self._seeded("kmeans++", self.settings.seed, lambda _, doing: progress(0, doing))
        rng = np.random.default_rng([self.settings.seed, self.settings.k])
        best = best_centroids(self.lloyd, seeds, thorough, rng, progress)
        return KMeansStart(centroids=self.points.scaling.to_own(best).tolist())

    def escape(self, state: KMeansState, progress: Progress) -> Move[KMeansParams] | None:
        rng = np.random.default_rng([self.settings.seed, state.iteration])
        jump = escape_jump(self.lloyd, state.params.centroids, rng, progress)
        return None if jump is None else Move(KMeansParams(jump.centroids), notes=(jump.note,))

    def centroids(self, state: KMeansState) -> Floats:
        return state.params.centroids

    def labels(self, state: KMeansState) -> Labels | None:
        totals = self._totals(state)
        return None if totals is None else totals.labels.copy()

    def objective(self, state: KMeansState) -> Objective:
        totals, centroids, mass = self._totals(state), state.params.centroids, self.points.total_weight
        if totals is None:
            return Objective()
        within = _steadied(totals.inertia(totals.means(centroids)), state.params.inertia) / mass
        total = max(within, self.points.derived(_total_variance))
        distances = self.points.weighted(assigned_distances(self.points, totals.labels, centroids))
        return Objective(
            inertia=state.params.inertia,
            within=within,
            between=total - within,
            total=total,
            per_cluster=(np.bincount(totals.labels, distances, len(centroids)) / mass).tolist(),
        )

    def explain(self, state: KMeansState, index: int) -> Explanation:
        row, assigned = self.points.rows(np.array([index]))[0], state.params.assigned
        distances = squared_distances(row, state.params.centroids)
        return Explanation(
            label=None if assigned is None else int(squared_distances(row, assigned).argmin()),
            nearest=int(distances.argmin()),
            squared_distances=distances.tolist(),
        )

    def predict(self, state: KMeansState, rows: Floats) -> tuple[Labels, None]:
        return nearest_labels(rows, state.params.centroids), None

    def slice(self, state: KMeansState, progress: Progress) -> Slice:
        centroids, totals, mass = state.params.centroids, self.lloyd.totals, self.points.total_weight
        direction = self._moved(state)[0] - centroids
        pull = totals.masses[:, None] * direction
        curvature = float((pull * direction).sum())
        slope = float((pull * (totals.means(centroids) - centroids)).sum())
        minimum = slope / curvature if curvature else 1.0
        low, high = min(0.0, minimum), max(1.0, minimum)
        ts = np.union1d(low + (high - low) * _SLICE, [0, 1, minimum])
        surrogate = [totals.inertia(_bounded(centroids + t * direction)) / mass for t in ts]
        objective = []
        for index, t in enumerate(ts):
            progress(index / len(ts), "Measuring J along the next update")
            objective.append(self.lloyd.settle(_bounded(centroids + t * direction), 0).inertia / mass)
        return Slice(
            t=ts.tolist(),
            objective=list(map(_steadied, objective, surrogate)),
            surrogate=list(surrogate),
            minimum=minimum,
        )

    def check(self, state: KMeansState) -> None:
        params, k = state.params, self.settings.k
        assigned = params.assigned is not None
        shown = (min(BATCH_SHOWN, gradient.batch_size(self.settings, self.points.count)),)
        sound = (
            self._fits(params.centroids)
            and assigned == (state.phase in (Phase.ASSIGN, Phase.UPDATE))
            and assigned == (params.sizes is not None) == (params.inertia is not None)
            and (params.assigned is None or self._fits(params.assigned))
            and (params.sizes is None or is_array(params.sizes, np.int64, (k,), 0, self.points.count))
            and (params.sizes is None or params.sizes.sum() == self.points.count)
            and (params.masses is None or is_array(params.masses, np.float64, (k,), 0, LARGEST))
            and (params.batch is None or is_array(params.batch, np.int64, shown, 0, self.points.count - 1))
            and all(_is_size(value, float) for value in (params.inertia, params.step_size))
            and all(_is_size(value, int) for value in (params.changed, params.overshoots))
            and params.overshoots is not None
            and state.iteration >= (state.phase is Phase.UPDATE)
        )
        if not sound:
            raise BadInput(
                f"A saved step does not fit {k} centroids on these {self.points.dims} columns; "
                "save the run again."
            )

    @classmethod
    def report(cls, settings: KMeansSettings, state: KMeansState, scaling: Scaling) -> KMeansReport:
        params, batch, size = state.params, None, None
        if settings.update_rule == "stochastic" and params.sizes is not None:
            iteration = state.iteration - (state.phase is Phase.UPDATE)
            count = int(params.sizes.sum())
            size = gradient.batch_size(settings, count)
            batch = gradient.batch(settings, count, iteration) if params.batch is None else params.batch
        return {
            "inertia": params.inertia,
            "centroids": scaling.to_own(params.centroids),
            "sizes": params.sizes,
            "masses": params.masses,
            "changed": params.changed,
            "assigned_centroids": None if params.assigned is None else scaling.to_own(params.assigned),
            "step_size": params.step_size,
            "batch_size": size,
            "batch": None if batch is None else np.sort(batch[:BATCH_SHOWN]),
        }

    def legend(self) -> list[str]:
        return ["$J$ is the mean squared distance from a point to its centroid."]

    @property
    def panels(self) -> set[str]:
        return {"variance", "slice"}

    @classmethod
    def warm_up(cls) -> None:
        solver = cls(KMeansSettings(k=2), Points.of(np.arange(60_000.0).reshape(-1, 2)))
        *_, state = iterate(solver, begin(solver), 2)
        solver.objective(state)
        solver.predict(state, state.params.centroids)

    @classmethod
    def warm_up_later(cls) -> None:
        solver = cls(KMeansSettings(k=2), Points.of(np.arange(8.0).reshape(4, 2)))
        solver.escape(begin(solver, solver.search(False, no_progress)), no_progress)
        rows = np.arange(200_000.0).reshape(-1, 2)
        nearest_labels(rows, seeded_centroids(Points.of(rows), 40, "kmeans++", 0))
        silhouette.warm_up()
        valleys.warm_up()

    @property
    def cached_bytes(self) -> int:
        return self.lloyd.nbytes if "lloyd" in vars(self) else 0

    def _seeded(self, start: StartName, seed: int, progress: Progress) -> Floats:
        """The last seeding is kept, because a fit needs it for the plain start and for each search."""
        if self._last_seeding is None or self._last_seeding[0] != (start, seed):
            centroids = seeded_centroids(self.points, self.settings.k, start, seed, progress)
            self._last_seeding = (start, seed), centroids
        return self._last_seeding[1].copy()

    def _totals(self, state: KMeansState) -> Totals | None:
        if state.params.assigned is None:
            return None
        self.lloyd.assign(state.params.assigned)
        return self.lloyd.totals

    def _moved(self, state: KMeansState) -> tuple[Floats, tuple[Note, ...]]:
        """Where the update after this assign puts the centroids."""
        centroids, totals = state.params.centroids, self.lloyd.totals
        if self.settings.update_rule == "mean":
            return self.lloyd.update(centroids)
        self.lloyd.assign(centroids)
        moved = _bounded(gradient.stepped(self.settings, totals, centroids, state.iteration))
        return moved, relocate_empty(self.points, totals.labels, totals.masses, centroids, moved)

    def _fits(self, centroids: Floats) -> bool:
        return is_array(centroids, np.float64, (self.settings.k, self.points.dims), -LARGEST, LARGEST)


def _total_variance(points: Points) -> float:
    return float(np.average(nearest(points, points.derived(overall_mean))[1], weights=points.weights))


def _bounded(centroids: Floats) -> Floats:
    """A runaway step stops where its square is still a number."""
    return centroids.clip(-LARGEST, LARGEST)


def _is_size(value: object, kind: type) -> bool:
    return value is None or (isinstance(value, int | float) and type(value) is kind and 0 <= value < np.inf)
