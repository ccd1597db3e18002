"""Choosing k: the best fit for each k of a range, and a suggestion."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from descent_lab.model import Progress, no_progress, part_of
from descent_lab.notes import Note
from descent_lab.solvers.choice import Evidence, choose, elbow, reason_for
from descent_lab.solvers.clustering import AnyClusterSolver, ClusterSettings
from descent_lab.solvers.fit import Effort, Fit, best_fit, fit_from
from descent_lab.solvers.silhouette import EXACT_ROWS, Silhouette, silhouette
from descent_lab.solvers.valleys import Terrain, Valleys

# The fit's share of the time for one k.
_FITTING = 0.6


@dataclass(frozen=True, slots=True)
class Candidate:
    """The best fit for one k."""

    settings: ClusterSettings
    # Those of them, besides k, that the sweep chose.
    chosen: dict[str, Any]
    fit: Fit
    # Whether `best_fit` with these settings finds it again; if not, only its start leads to it.
    searched: bool
    bic: float | None
    silhouette: Silhouette
    valleys: Valleys

    @property
    def smallest(self) -> float:
        """The smallest cluster's share."""
        return float(self.valleys.sizes.min() / self.valleys.sizes.sum())

    @property
    def k(self) -> int:
        return self.settings.k

    @property
    def sound(self) -> bool:
        return self.fit.comparable and all(note.code != "coincident" for note in self.fit.end.notes)


@dataclass(frozen=True, slots=True)
class Sweep:
    candidates: list[Candidate]
    # For each candidate, the groups of its clusters that sure valleys keep apart.
    groups: list[int]
    suggested_k: int | None
    reason: str
    silhouette_sample: int | None
    notes: tuple[Note, ...]

    @property
    def distinct(self) -> bool:
        return max(self.groups) > 1


def sweep(solver: AnyClusterSolver, ks: range, effort: Effort, progress: Progress) -> Sweep:
    """The solver's points must hold `ks[-1]` distinct ones. Its own k does not matter."""
    found = list(_candidates(solver, ks, effort, progress))
    sample = next((each.silhouette.sample for each in found if each.silhouette.sample), None)
    message = f"Past {EXACT_ROWS:,} rows, silhouettes are those of a seeded sample of {sample or 0:,} rows."
    notes = (Note("silhouette-sampled", message),) if sample else ()
    evidence = _evidence(solver, found)
    return Sweep(found, [each.groups for each in evidence], *_suggestion(found, evidence), sample, notes)


def _candidates(base: AnyClusterSolver, ks: range, effort: Effort, progress: Progress) -> Iterator[Candidate]:
    given, base = base.settings, base.for_sweep(ks, part_of(progress, 0, 0))
    supplied = base.sweep_starts(ks, effort, part_of(progress, 0, _FITTING))
    rest, terrain = (
        part_of(progress, _FITTING if supplied else 0, 1),
        Terrain(base.points, base.settings.seed),
    )
    shares = [part_of(rest, i / len(ks), (i + 1) / len(ks), f"Fitting k = {k}") for i, k in enumerate(ks)]
    smaller: tuple[AnyClusterSolver, Fit] | None = None
    for k, share in zip(ks, shares, strict=True):
        if supplied:
            solver, start = next(supplied)
            first = fit_from(solver, start, share)
        else:
            solver = base.with_settings(k=k)
            first = best_fit(solver, effort, part_of(share, 0, _FITTING, ""))
        best = _no_higher(solver, first, *smaller, share) if smaller and not supplied else first
        labels = solver.labels(best.end)
        assert labels is not None
        width = silhouette(solver.points, labels, k, solver.settings.seed, part_of(share, _FITTING, 1, ""))
        # The paths of a hundred fits would not fit in memory, but most take one iteration from a found start.
        brief = replace(best, path=best.path[:4])
        searched, valleys = best is first and not supplied, terrain.valleys(labels, k)
        chosen = {
            name: value for name, value in solver.settings if name != "k" and value != getattr(given, name)
        }
        yield Candidate(solver.settings, chosen, brief, searched, solver.bic(best.end), width, valleys)
        smaller = (solver, brief) if best.comparable else None


def _no_higher(
    solver: AnyClusterSolver, best: Fit, fewer: AnyClusterSolver, smaller: Fit, progress: Progress
) -> Fit:
    """One more cluster never needs a higher J, so a fit above that for k − 1 is grown from it instead."""
    for start in fewer.grown_starts(smaller.end) if best.J > smaller.J else ():
        rival = fit_from(solver, start, progress)
        if rival.comparable and rival.J < best.J:
            best = rival
    return best


def _evidence(base: AnyClusterSolver, found: list[Candidate]) -> list[Evidence]:
    # A log-likelihood has no natural zero, and so no elbow.
    Js = {each.k: each.fit.end.J for each in found if each.bic is None}
    if Js and found[0].k == 2:
        Js[1] = fit_from(base.with_settings(k=1), None, no_progress).end.J
    return [
        Evidence(
            c.k, c.valleys, c.silhouette.silhouette, elbow(Js.get(c.k - 1), Js.get(c.k), Js.get(c.k + 1))
        )
        for c in found
    ]


def _suggestion(found: list[Candidate], evidence: list[Evidence]) -> tuple[int | None, str]:
    sound = [each for each in found if each.sound]
    if not sound:
        return None, "No fit is sound, as the notes of each run explain; try smaller k, or other settings."
    evidence = [each for each, candidate in zip(evidence, found, strict=True) if candidate.sound]
    chosen = choose(evidence)
    if bics := {each.k: each.bic for each in sound if each.bic is not None}:
        k = min(bics, key=bics.__getitem__)
        reason = f"k = {k} has the lowest BIC, which weighs the likelihood against the number of parameters."
        if len(sound) < len(found):
            reason += " Fits with collapsed, sliced or coinciding components are left out."
        if not chosen and k > 1:
            reason += " The points do not thin out between them, so they may be no distinct clusters."
        elif chosen and chosen.k < k:
            reason += (
                f" The clusters stand apart best at k = {chosen.k}; further components may only refine "
                "their shapes."
            )
    elif found[-1].k == 1:
        return None, "One k alone says nothing about clusters; raise k_max."
    elif chosen:
        k, reason = chosen.k, reason_for(chosen, evidence)
    else:
        return 1 if found[0].k == 1 else None, (
            f"The data has no distinct clusters: for no k from {max(found[0].k, 2)} to {found[-1].k} do the "
            "points thin out between them, so each k only cuts up one cloud."
        )
    if len(found) > 1 and k == found[-1].k:
        reason += " It is the largest k tried, so a larger one may do better."
    return k, reason
