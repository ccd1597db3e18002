"""EM as a Solver: freeze the responsibilities, then move to the top of the bound that they give."""

import math
from collections.abc import Iterator
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Labels, Progress, no_progress
from descent_lab.notes import Note
from descent_lab.solvers.clustering import (
    ClusterSolver,
    Effort,
    Explanation,
    Objective,
    Slice,
    without_false_rise,
)
from descent_lab.solvers.driver import begin, iterate
from descent_lab.solvers.kernels.compiled import TILE
from descent_lab.solvers.kernels.distances import nearest, squared_distances
from descent_lab.solvers.kmeans.starts import StartName
from descent_lab.solvers.mixture import factors as stack
from descent_lab.solvers.mixture import steps
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.em import EM
from descent_lab.solvers.mixture.expectation import blended, pass_work, responsibilities
from descent_lab.solvers.mixture.faults import faults_of, needs_reviving
from descent_lab.solvers.mixture.model_choice import ModelChoice, common_variance
from descent_lab.solvers.mixture.proposals import twins
from descent_lab.solvers.mixture.schema import MixtureParams, MixtureReport, MixtureSettings, MixtureStart
from descent_lab.solvers.mixture.search import DEFAULT, QUICK, THOROUGH, best_components
from descent_lab.solvers.mixture.starts import FoundStart, starting_components
from descent_lab.solvers.mixture.steps import MixtureState
from descent_lab.solvers.points import Points
from descent_lab.solvers.protocol import AnySolver, Move, Phase, State, Status
from descent_lab.solvers.scaling import Scaling

# J's rounding, and what each unit of a covariance's elongation adds to it.
_ROUNDING, _THIN_ROUNDING = 1e-10, 1e-15
# Responsibilities in one batch of rows.
_BATCH = 2**19
# A slice takes a pass for each t, so large jobs get fewer.
_SLICE_WORK = 1e9
# Finding a covariance's principal axes takes about this many times d³ multiply-adds.
_DECOMPOSITIONS = 30
_BUDGETS = {"single": QUICK, "default": DEFAULT, "thorough": THOROUGH}


class Mixture(ClusterSolver[MixtureSettings, MixtureStart, MixtureParams]):
    name = "mixture"
    title = "A Gaussian mixture by EM"
    in_words = "a Gaussian mixture"
    step_titles = MappingProxyType({Phase.ASSIGN: "E-step", Phase.UPDATE: "M-step"})
    settings_type = MixtureSettings
    start_type = MixtureStart
    start_names = ("kmeans", *get_args(StartName))
    params_type = MixtureParams
    report_type = MixtureReport

    def __init__(self, settings: MixtureSettings, points: Points) -> None:
        super().__init__(settings, points)
        self.em = EM(settings, points)

    @classmethod
    def work(cls, settings: MixtureSettings, rows: int, dims: int) -> float:
        width = dims if settings.shape == "full" else 1
        return pass_work(rows, settings.k, dims, width) + _DECOMPOSITIONS * settings.k * dims * width**2

    def init(self, start: MixtureStart, progress: Progress) -> Move[MixtureParams]:
        if self.settings.covariance == "auto":
            raise BadInput("The covariance form `auto` is chosen by a search; call solve, or name a form.")
        return self._start(*starting_components(self.em, start, progress))

    def surrogate(self, state: MixtureState) -> Move[MixtureParams]:
        before, earlier = state.params, steps.assigned(state.params)
        old_labels = None if earlier is None else self.em.expect(earlier).labels
        now = self.em.expect(steps.current(before))
        changed = None if old_labels is None else int(np.count_nonzero(now.labels != old_labels))
        params = replace(
            before,
            assigned_weights=before.weights,
            assigned_means=before.means,
            assigned_factors=before.factors,
            assigned_residues=before.residues,
            gain=None,
            sizes=now.sizes,
            changed=changed,
            shares=now.shares(now.components, now.moments),
            entropy=float(now.entropies.sum()) / before.mass,
        )
        converged = before.gain is not None and (
            changed == 0 if self.settings.hard else before.gain <= self.em.tolerance
        )
        return Move(
            params,
            self._steadied(now.objective, state.J, now.components),
            Status.CONVERGED if converged else Status.RUNNING,
            steps.notes(params, self.points.scaling),
        )

    def update(self, state: MixtureState) -> Move[MixtureParams]:
        now = self.em.expect(steps.current(state.params))
        maximum = self.em.maximise(now)
        best = maximum.components
        # This pass gives the log-likelihood here, and leaves the next assign nothing to do.
        ahead = self.em.expect(best)
        shares = now.shares(best, maximum.moments)
        params = replace(
            state.params,
            weights=best.weights,
            means=best.means,
            factors=best.factors,
            residues=best.residues,
            log_likelihood=ahead.log_likelihood,
            objective=ahead.objective,
            collapsed=faults_of(self.em, ahead),
            gain=now.objective - ahead.objective,
            changed=None,
            shares=shares,
        )
        notes = maximum.notes + steps.notes(params, self.points.scaling)
        return Move(params, self._steadied(float(shares.sum()), state.J, best), notes=notes)

    def resume(self, earlier: AnySolver, state: State[Any]) -> Move[MixtureParams] | None:
        if self.settings.covariance == "auto":
            return None
        assert isinstance(earlier, ClusterSolver)
        old, new = earlier.points.scaling, self.points.scaling
        rescaled = not (np.array_equal(old.centre, new.centre) and np.array_equal(old.scale, new.scale))
        means = earlier.centroids(state)
        if rescaled:
            means = new.to_clustered(old.to_own(means), "centroids")
        if not isinstance(earlier, Mixture):
            return self._start(replace(self.em.from_partition(means), means=means, residues=0 * means))
        kept = steps.current(state.params)
        with np.errstate(over="ignore"):
            factors = (kept.factors * (old.scale / new.scale)[:, None]).clip(-1e150, 1e150)
        carried = Components(kept.weights, means, factors, kept.residues * (not rescaled))
        return self._start(
            self.em.revived(self.em.family.nearest(carried), needs_reviving(state.params.collapsed))
        )

    def search(self, thorough: bool, progress: Progress) -> MixtureStart:
        return FoundStart(components=best_components(self.em, THOROUGH if thorough else DEFAULT, progress))

    def resolved(self, effort: Effort, progress: Progress) -> Self:
        if self.settings.covariance != "auto":
            return self
        choice = ModelChoice(self.settings, self.points, range(self.settings.k, self.settings.k + 1))
        choice.search(_BUDGETS[effort], progress)
        return type(self)(choice.leader.em.settings, self.points)

    def for_sweep(self, ks: range, progress: Progress) -> Self:
        if not self.settings.fixed or self.settings.variance:
            return self
        return self.with_settings(variance=common_variance(self.settings, self.points, ks, progress))

    def sweep_starts(
        self, ks: range, effort: Effort, progress: Progress
    ) -> Iterator[tuple[Self, MixtureStart]] | None:
        if effort == "single" and self.settings.covariance != "auto":
            return None
        fits = ModelChoice(self.settings, self.points, ks).best_for_each_k(_BUDGETS[effort], progress)
        solvers = ((type(self)(settings, self.points), fit) for settings, fit in fits)
        return ((solver, FoundStart.spelled_out(solver.em, fit)) for solver, fit in solvers)

    def bic(self, state: MixtureState) -> float:
        return steps.report(self.settings, state, self.points.scaling)["bic"]

    def grown_starts(self, state: MixtureState) -> Iterator[MixtureStart]:
        yield from super().grown_starts(state)
        yield FoundStart.spelled_out(self.em, twins(steps.current(state.params)))

    def centroids(self, state: MixtureState) -> Floats:
        return state.params.means

    def labels(self, state: MixtureState) -> Labels | None:
        assigned = steps.assigned(state.params)
        return None if assigned is None else self.em.expect(assigned).labels.copy()

    def objective(self, state: MixtureState) -> Objective:
        params = state.params
        if state.J is None or params.shares is None or params.entropy is None:
            return Objective()
        return Objective(
            inertia=state.J * params.mass,
            per_cluster=params.shares.tolist(),
            q=-(state.J + params.entropy) * params.mass,
            entropy=params.entropy * params.mass,
        )

    def explain(self, state: MixtureState, index: int) -> Explanation:
        row, assigned = self.points.rows(np.array([index])), steps.assigned(state.params)
        components = steps.current(state.params)
        (likeliest,), (shares,) = self._predicted(components, row)
        with np.errstate(over="ignore"):
            offsets = row - components.means - components.residues
            whitened = stack.apply(components.inverses, offsets)
            log_densities = components.log_peaks - np.square(whitened).sum(axis=1) / 2
        return Explanation(
            label=None if assigned is None else int(self._predicted(assigned, row)[0][0]),
            nearest=int(likeliest),
            squared_distances=squared_distances(row[0], components.means.copy()).tolist(),
            weights=components.weights.tolist(),
            log_densities=[_finite(value) for value in log_densities],
            responsibilities=shares.tolist(),
        )

    def predict(self, state: MixtureState, rows: Floats) -> tuple[Labels, Floats]:
        return self._predicted(steps.current(state.params), rows)

    def probabilities(self, state: MixtureState) -> Iterator[Floats] | None:
        assigned = steps.assigned(state.params)
        if assigned is None:
            return None
        count, size = self.points.count, max(TILE, _BATCH // self.settings.k)
        batches = (np.arange(first, min(first + size, count)) for first in range(0, count, size))
        return (self._predicted(assigned, self.points.rows(batch))[1] for batch in batches)

    def blend(self, state: MixtureState, colours: Floats) -> NDArray[np.uint8] | None:
        assigned = steps.assigned(state.params)
        if assigned is None or self.settings.hard:
            return super().blend(state, colours)
        return blended(self.points, assigned, colours)

    def slice(self, state: MixtureState, progress: Progress) -> Slice:
        now = self.em.expect(steps.current(state.params))
        maximum = self.em.maximise(now)
        work = self.em.pass_work
        divisions = int(np.clip(2 ** np.floor(np.log2(_SLICE_WORK / work)), 4, 16))
        ts = np.arange(-divisions // 2, 2 * divisions + 1) / divisions
        objective: list[float | None] = []
        surrogate: list[float | None] = []
        for index, t in enumerate(ts):
            progress(index / len(ts), "Slicing")
            there = self.em.family.nearest(now.components.toward(maximum.components, t))
            bound = float(now.shares(there, maximum.moments if t else now.moments).sum())
            surrogate.append(_finite(bound))
            try:
                objective.append(self._steadied(self.em.objective(there), bound, there))
            except BadInput:
                objective.append(None)
        return Slice(t=ts.tolist(), objective=objective, surrogate=surrogate, minimum=1.0)

    def check(self, state: MixtureState) -> None:
        if not steps.is_sound(state, self.em.family):
            raise BadInput(
                f"A saved step does not fit {self.settings.k} components on these {self.points.dims} "
                "columns; save the run again."
            )

    @classmethod
    def report(cls, settings: MixtureSettings, state: MixtureState, scaling: Scaling) -> MixtureReport:
        return steps.report(settings, state, scaling)

    @classmethod
    def history_fields(cls, state: MixtureState) -> dict[str, float | None]:
        return {"objective": state.params.objective, "log_likelihood": state.params.log_likelihood}

    def legend(self) -> list[str]:
        return ["$J$ is minus the EM lower bound on the log-likelihood, divided by $m$."]

    @property
    def panels(self) -> set[str]:
        return {"slice"}

    @classmethod
    def warm_up(cls) -> None:
        solver = cls(MixtureSettings(k=2), Points.of(np.arange(8.0).reshape(4, 2)))
        *_, state = iterate(solver, begin(solver), 1)
        solver.explain(state, 0)
        solver.blend(state, np.zeros((2, 3)))

    @classmethod
    def warm_up_later(cls) -> None:
        cls(MixtureSettings(k=2), Points.of(np.arange(8.0).reshape(4, 2))).search(False, no_progress)

    @property
    def cached_bytes(self) -> int:
        return self.em.nbytes

    def _start(self, components: Components, notes: tuple[Note, ...] = ()) -> Move[MixtureParams]:
        ahead = self.em.expect(components)
        total_weight, observations = steps.weight_totals(self.points)
        params = MixtureParams(
            components.weights,
            components.means,
            components.factors,
            components.residues,
            self.points.count,
            ahead.log_likelihood,
            ahead.objective,
            collapsed=np.zeros(self.settings.k, np.int64),
            total_weight=total_weight,
            observations=observations,
        )
        return Move(params, notes=notes + steps.notes(params, self.points.scaling))

    def _steadied(self, J: float, before: float | None, components: Components) -> float:
        if before is None or before >= J:
            return J
        thin = _THIN_ROUNDING * self.em.family.elongation(components.factors)
        return without_false_rise(J, before, relative=_ROUNDING, absolute=_ROUNDING + thin)

    def _predicted(self, components: Components, rows: Floats) -> tuple[Labels, Floats]:
        points = Points.unchecked(rows)
        labels = nearest(points, components.means.copy())[0] if self.em.by_distance else None
        return responsibilities(points, components, self.settings.hard, labels)


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
