"""Whole runs and grids in one compiled call each, for pictures that follow a drag."""

import numpy as np

from descent_lab.model import Floats, Ints
from descent_lab.solvers.descent.objective import Objective, evaluate
from descent_lab.solvers.descent.rules import (
    Iterate,
    RuleKind,
    Search,
    UpdateRule,
    is_guarded,
    iterate_at,
    largest_stable_step,
)
from descent_lab.solvers.descent.steps import Verdict, approximate, update
from descent_lab.solvers.kernels.compiled import compiled

# Damped Newton steps find where a slow path is heading.
POLISHING_RULE = UpdateRule(RuleKind.DAMPED_NEWTON.value, 0.0, Search.NONE.value, 0.0, 0)
POLISHING_STEPS = 300


@compiled(borrows=True)
def follow_path(
    objective: Objective, rule: UpdateRule, x: float, y: float, trail: Floats, budget: int
) -> tuple[Iterate, Verdict, int]:
    """Until a verdict, a full trail, or `budget` operations. Returns the number of updates too.

    Row i of the trail gets x, y and f after i updates.
    """
    point, jet = iterate_at(x, y), evaluate(objective, x, y)
    verdict = Verdict.RUNNING if np.isfinite(jet.f) else Verdict.NO_START
    spent_by = objective.work[0] + budget
    updates = 0
    while True:
        trail[updates, 0], trail[updates, 1], trail[updates, 2] = point.x, point.y, jet.f
        if verdict != Verdict.RUNNING or updates + 1 == len(trail) or objective.work[0] > spent_by:
            return point, verdict, updates
        parabola, verdict = approximate(objective, rule, point, jet)
        if verdict == Verdict.RUNNING:
            point, jet, verdict = update(objective, rule, point, jet, parabola)
            updates += 1


@compiled()
def paths_from_grid(
    objective: Objective, rule: UpdateRule, xs: Floats, ys: Floats, trail: Floats, budget: int
) -> tuple[Floats, Ints, Ints, Ints]:
    """For each start, row by row: the end's x, y and f; its verdict; the updates taken; whether it was slow.

    A slow path is still moving, and ends at the minimum that it is heading for.
    """
    cells = len(xs) * len(ys)
    ends, verdicts, updates = np.empty((cells, 3)), np.empty(cells, np.int64), np.empty(cells, np.int64)
    slow, scratch = np.zeros(cells, np.int64), np.empty((POLISHING_STEPS, 3))
    for cell in range(cells):
        x, y = xs[cell % len(xs)], ys[cell // len(xs)]
        end, verdict, updates[cell] = follow_path(objective, rule, x, y, trail, budget)
        if verdict == Verdict.RUNNING and rule.kind != RuleKind.NEWTON and updates[cell]:
            near, found, _ = follow_path(objective, POLISHING_RULE, end.x, end.y, scratch, budget)
            limit = largest_stable_step(rule, evaluate(objective, near.x, near.y))
            if found == Verdict.MINIMUM and (is_guarded(rule) or not rule.step_size >= limit):
                end, verdict, slow[cell] = near, found, 1
        verdicts[cell] = verdict.value
        ends[cell, 0], ends[cell, 1], ends[cell, 2] = end.x, end.y, evaluate(objective, end.x, end.y).f
    return ends, verdicts, updates, slow


@compiled()
def values_on(objective: Objective, xs: Floats, ys: Floats) -> Floats:
    values = np.empty((len(ys), len(xs)))
    for row in range(len(ys)):
        for column in range(len(xs)):
            values[row, column] = evaluate(objective, xs[column], ys[row]).f
    return values
