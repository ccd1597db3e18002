"""Each verdict's status, and its sentence on why and what to try."""

import math

from descent_lab.notes import Note
from descent_lab.solvers.descent.jets import Jet
from descent_lab.solvers.descent.objective import Objective, evaluate
from descent_lab.solvers.descent.rules import Iterate, largest_stable_step
from descent_lab.solvers.descent.settings import RuleSettings
from descent_lab.solvers.descent.steps import Verdict
from descent_lab.solvers.protocol import Status

_UNDER = "The step size must be under {:.4g} here; lower it, or leave it automatic."
SENTENCES: dict[Verdict, tuple[Status, str]] = {
    Verdict.MINIMUM: (
        Status.CONVERGED,
        "No direction leads downhill from {here}, so this is a local minimum. "
        "Another start may find a lower one, unless f is convex.",
    ),
    Verdict.TROUGH: (
        Status.CONVERGED,
        "f is level along a valley through {here} and rises off it, so this is one minimum of many. "
        "Another start will end elsewhere on the valley's floor.",
    ),
    Verdict.MAXIMUM: (
        Status.MAXIMUM,
        "f falls away from {here}, so this is a maximum, not a minimum. {leave}",
    ),
    Verdict.SADDLE: (
        Status.SADDLE,
        "The slope is zero at {here}, but f rises one way and falls another: a saddle. {leave}",
    ),
    Verdict.INFLECTION: (
        Status.STATIONARY,
        "The slope is zero at {here}, but f rises on one side and falls on the other, so this is no minimum. "
        "Start on the lower side.",
    ),
    Verdict.PLATEAU: (
        Status.STATIONARY,
        "f is too flat around {here} to tell whether this is a minimum. Start where it has a slope.",
    ),
    Verdict.JAMMED: (
        Status.STATIONARY,
        "No step of this rule lowers f from {here}, yet nothing shows a minimum: this is a kink, or a valley "
        "too narrow to follow. Try another rule or start.",
    ),
    Verdict.STEP_TOO_SMALL: (
        Status.STATIONARY,
        "The step is too short to change the position {here}, which is not a minimum. "
        "Raise the step size, or leave it automatic.",
    ),
    Verdict.SWINGING: (Status.DIVERGED, "Each step overshoots further than the last. {shorten}"),
    Verdict.FALLING: (
        Status.DIVERGED,
        "Beyond {here} f keeps falling as far as numbers reach, so there is no minimum this way. "
        "Try another start, or a function that turns upward.",
    ),
    Verdict.CLIMBING: (
        Status.DIVERGED,
        "Newton's method is climbing a slope that never ends, in search of a flat spot. "
        "Try damped Newton, which always descends.",
    ),
    Verdict.POLE: (
        Status.DIVERGED,
        "f falls without bound at a pole next to {here}, so there is no minimum. Start away from the pole.",
    ),
    Verdict.OVERFLOW: (
        Status.DIVERGED,
        "The step from {here} leads to numbers too large to hold, so the run stays there. {shorten}",
    ),
    Verdict.OUTSIDE: (
        Status.LEFT_DOMAIN,
        "The step from {here} lands where f is not defined, so the run stays there. {shorten}",
    ),
    Verdict.EDGE: (
        Status.LEFT_DOMAIN,
        "The run is at the edge of f's domain at {here}, and no step leads on inside it. "
        "The lowest value may lie on the edge; try another start to compare.",
    ),
    Verdict.NO_VERTEX: (
        Status.SINGULAR,
        "The curvature at {here} is zero or infinite in some direction, so Newton's parabola has no vertex. "
        "Try damped Newton, or another start.",
    ),
    Verdict.NO_SLOPE: (
        Status.SINGULAR,
        "f has no finite slope at {here}, so no parabola fits it. Start a little to one side.",
    ),
    Verdict.NO_START: (
        Status.LEFT_DOMAIN,
        "f is not defined at {here}, or too large to hold there. Start inside its domain.",
    ),
    Verdict.SEPARABLE: (
        Status.DIVERGED,
        "A threshold on x separates the classes, so a steeper curve always fits better and there is no "
        "minimum. One point on the wrong side of the threshold would give it one.",
    ),
}


def status_of(verdict: Verdict) -> Status:
    return Status.RUNNING if verdict is Verdict.RUNNING else SENTENCES[verdict][0]


def sentence_fields(settings: RuleSettings, objective: Objective, point: Iterate) -> dict[str, str]:
    """The cures that a sentence may offer, for this rule."""
    leave = "Start a little to one side."
    if settings.rule == "newton" and point.updates > 0:
        leave = "Newton's method seeks any zero slope; try damped Newton, or start a little to one side."
    return {"shorten": _shorten(settings, objective, point), "leave": leave}


def overshoot(settings: RuleSettings, before: Jet, after: Jet) -> tuple[Note, ...]:
    """A warning for a fixed step that raised f, long before the run can be called diverged."""
    limit = stability_limit(settings, before)
    fixed = None if settings.line_search else settings.step_size
    if fixed is None or limit is None or fixed < limit or after.f <= before.f:
        return ()
    return (Note("overshoot", f"The step overshot and f rose. {_UNDER.format(limit)}"),)


def stability_limit(settings: RuleSettings, jet: Jet) -> float | None:
    limit = largest_stable_step(settings.for_kernels(), jet)
    return None if math.isnan(limit) else limit


def _shorten(settings: RuleSettings, objective: Objective, point: Iterate) -> str:
    if settings.rule == "newton":
        return "Try damped Newton, which shortens a step until f falls."
    if settings.rule == "damped-newton" or settings.step_size is None or settings.line_search:
        return "f may have no minimum this way; try another start."
    for x, y in (point.start_x, point.start_y), (point.x, point.y):
        limit = stability_limit(settings, evaluate(objective, x, y))
        if limit is not None and settings.step_size >= limit:
            return _UNDER.format(limit)
    return "Lower the step size, or leave it automatic."
