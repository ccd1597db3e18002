"""From a table to segments: prepare the columns, choose k, and fit."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from descent_lab.data.planning import planned
from descent_lab.data.selection import Layout, Selection
from descent_lab.data.table import Table
from descent_lab.errors import BadInput, OutOfTurn
from descent_lab.model import Labels, Progress, part_of
from descent_lab.solvers.choice import Choice, Tried
from descent_lab.solvers.clustering import AnyClusterSolver, ClusterSettingsT
from descent_lab.solvers.fit import Effort, Fit, best_fit, fit_from
from descent_lab.solvers.protocol import State
from descent_lab.solvers.sampling import representative
from descent_lab.solvers.stability import STABLE, stability
from descent_lab.solvers.sweep import Candidate, sweep

Found = TypeVar("Found")

K_MAX = 10

_SWEPT_ROWS = 10_000
# One cloud is cut into so many segments, each of at least this share if that can be done.
_CUTS, _USEFUL_SHARE = (5, 4, 3, 2), 0.08
_QUICK_RESAMPLES = 6


@dataclass(frozen=True)
class Clustering:
    """A solver on a table's points, at a state that has centroids."""

    table: Table
    layout: Layout
    selection: Selection
    solver: AnyClusterSolver
    state: State[Any]
    choice: Choice | None = None

    @property
    def labels(self) -> Labels:
        """One for each row of the table; -1 where a row has nothing to go on."""
        return assigned(self.selection.labels(self.solver, self.state))

    @property
    def point_labels(self) -> Labels:
        """One for each of the rows that are clustered."""
        return assigned(self.solver.labels(self.state))


def assigned(found: Found | None) -> Found:
    """Labels, or what is made of them."""
    if found is None:
        raise OutOfTurn("The points have no clusters at this step; call assign first.")
    return found


def prepared(table: Table, settings: ClusterSettingsT) -> ClusterSettingsT:
    """With a recipe for every column, and standardised unless they say otherwise."""
    recipe = planned(table, settings.recipe, settings.columns, settings.weight)
    changes = {"recipe": recipe, "columns": None}
    if "standardize" in settings.model_fields_set:
        return settings.model_copy(update=changes)
    return settings.model_copy(update=changes | {"standardize": not recipe.unit_length})


def fitted(
    solver: AnyClusterSolver, k_max: int | None, effort: Effort, progress: Progress
) -> tuple[AnyClusterSolver, Fit, Choice | None]:
    """For the best k up to `k_max`, or if that is None for the solver's own."""
    points, wanted = solver.points, k_max or solver.settings.k
    distinct = points.distinct(wanted)
    if distinct < (1 if k_max else wanted):
        raise BadInput(f"The table has {distinct} different rows to go on, too few for {wanted} segments.")
    if k_max is None:
        solver = solver.resolved(effort, part_of(progress, 0, 0))
        return solver, best_fit(solver, effort, part_of(progress, 0, 1, "Finding the segments")), None
    sample = solver
    if points.count > _SWEPT_ROWS:
        rows = representative(points, _SWEPT_ROWS, np.random.default_rng(solver.settings.seed))
        rows, draws = np.unique(rows, return_counts=True)
        weights = None if points.weights is None else draws.astype(np.float64)
        sample = type(solver)(solver.settings, points.take(rows, weights))
    best, choice = _chosen(sample, sample.points.distinct(k_max), effort, progress)
    solver = type(solver)(best.settings, points)
    last = part_of(progress, 0.7, 1, f"Finding the {best.k} segments")
    if sample.points is not points:
        return solver, best_fit(solver, effort, last), choice
    return solver, replace(fit_from(solver, best.fit.start, last), by_search=best.fit.by_search), choice


def _chosen(
    solver: AnyClusterSolver, k_max: int, effort: Effort, progress: Progress
) -> tuple[Candidate, Choice]:
    swept = sweep(
        solver, range(1, k_max + 1), effort, part_of(progress, 0, 0.6, "Choosing the number of segments")
    )
    candidates, k = swept.candidates, swept.suggested_k or 1
    # A mixture's components may overlap and still be real, as their BIC shows.
    if k > 1 and (swept.groups[k - 1] > 1 or candidates[k - 1].bic is not None):
        best, reason, distinct = candidates[k - 1], swept.reason, swept.groups[k - 1] > 1
    else:
        best, reason = _cut(solver, candidates, k, part_of(progress, 0.6, 0.7, "Looking for stable segments"))
        distinct = False
    tried = [
        Tried(
            k=each.k,
            J=each.fit.end.J,
            silhouette=each.silhouette.silhouette,
            bic=each.bic,
            groups=groups,
            smallest=each.smallest,
        )
        for each, groups in zip(candidates, swept.groups, strict=True)
    ]
    return best, Choice(k=best.k, distinct=distinct, reason=reason, tried=tried)


def _cut(
    base: AnyClusterSolver, candidates: list[Candidate], hinted: int, progress: Progress
) -> tuple[Candidate, str]:
    """The finest stable cut of useful size, or else the most stable. A `hinted` k over 1 goes first."""
    ks = dict.fromkeys([hinted, *_CUTS])
    cuts = [candidates[k - 1] for k in ks if 1 < k <= len(candidates) and candidates[k - 1].sound]
    if not cuts:
        return candidates[0], "The rows cannot be split, so they are all one segment."
    cuts = [each for each in cuts if each.smallest >= _USEFUL_SHARE] or [
        max(cuts, key=lambda c: (c.smallest, -c.k))
    ]
    weakest: dict[int, float] = {}
    for each in cuts:
        solver = type(base)(each.settings, base.points)
        labels = assigned(solver.labels(each.fit.end))
        weakest[each.k] = float(np.nan_to_num(stability(solver, labels, progress, _QUICK_RESAMPLES)).min())
        if weakest[each.k] >= STABLE:
            break
    best = candidates[max(weakest, key=weakest.__getitem__) - 1]
    finding = "No clear gap lies between them" if hinted > 1 else "The rows form no distinct clusters"
    return best, f"These {best.k} segments are cuts, the steadiest of those tried. {finding}."
