"""Choosing k: the best fit for each k of a range, and a suggestion."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from descent_lab.model import Progress, part_of
from descent_lab.notes import Note
from descent_lab.solvers.clustering import AnyClusterSolver, ClusterSettings
from descent_lab.solvers.fit import Effort, Fit, best_fit, fit_from
from descent_lab.solvers.silhouette import EXACT_ROWS, Silhouette, silhouette

# A common rule of thumb: up to the first silhouette there is no real structure, and past the second there is.
_WEAK, _CLEAR = 0.25, 0.5
# The fit's share of the time for one k.
_FITTING = 0.6


@dataclass(frozen=True, slots=True)
class Candidate:
    """The best fit for one k."""

    settings: ClusterSettings
    fit: Fit
    # Whether `best_fit` with these settings finds it again; if not, only its start leads to it.
    searched: bool
    bic: float | None
    silhouette: Silhouette

    @property
    def k(self) -> int:
        return self.settings.k

    @property
    def sound(self) -> bool:
        return self.fit.comparable and all(note.code != "coincident" for note in self.fit.end.notes)


@dataclass(frozen=True, slots=True)
class Sweep:
    candidates: list[Candidate]
    suggested_k: int | None
    reason: str
    silhouette_sample: int | None
    notes: tuple[Note, ...]


def sweep(solver: AnyClusterSolver, ks: range, effort: Effort, progress: Progress) -> Sweep:
    """The solver's points must hold `ks[-1]` distinct ones. Its own k does not matter."""
    found = list(_candidates(solver, ks, effort, progress))
    sample = next((each.silhouette.sample for each in found if each.silhouette.sample), None)
    message = f"Past {EXACT_ROWS:,} rows, silhouettes are those of a seeded sample of {sample or 0:,} rows."
    return Sweep(found, *_suggestion(found), sample, (Note("silhouette-sampled", message),) if sample else ())


def _candidates(base: AnyClusterSolver, ks: range, effort: Effort, progress: Progress) -> Iterator[Candidate]:
    shares = [part_of(progress, i / len(ks), (i + 1) / len(ks), f"Fitting k = {k}") for i, k in enumerate(ks)]
    share = shares[0]
    supplied = (
        None
        if effort == "single"
        else base.sweep_starts(ks, effort == "thorough", lambda *_: share(None, ""))
    )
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
        # The paths of a hundred fits would not fit in memory.
        brief = replace(best, path=best.path[:1])
        yield Candidate(solver.settings, brief, best is first and not supplied, solver.bic(best.end), width)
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


def _suggestion(found: list[Candidate]) -> tuple[int | None, str]:
    sound = [each for each in found if each.sound]
    if not sound:
        return (
            None,
            "No fit is sound, as the notes of each run explain; try smaller values of k, or other settings.",
        )
    widths = {each.k: width for each in sound if (width := each.silhouette.silhouette) is not None}
    clearest = max(widths, key=widths.__getitem__, default=None)
    if bics := {each.k: each.bic for each in sound if each.bic is not None}:
        k = min(bics, key=bics.__getitem__)
        reason = f"k = {k} has the lowest BIC, which weighs the likelihood against the number of parameters."
        if len(sound) < len(found):
            reason += " Fits with collapsed, sliced or coinciding components are left out."
        if clearest and clearest < k and widths[clearest] > _CLEAR:
            reason += (
                f" The clusters stand apart best at k = {clearest}; further components may only refine "
                "their shapes."
            )
    elif clearest is None:
        return None, "A silhouette needs at least 2 clusters, and more points than clusters; try other k."
    else:
        k = clearest
        reason = f"k = {k} has the highest silhouette, {widths[k]:.2f}: " + (
            "its clusters stand apart best."
            if widths[k] > _WEAK
            else "so low that the data may have no distinct clusters."
        )
    if len(found) > 1 and k == found[-1].k:
        reason += " It is the largest k tried, so a larger one may do better."
    return k, reason
