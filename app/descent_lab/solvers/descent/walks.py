"""Whole runs and grids in one compiled call each, for pictures that follow a drag."""

import numpy as np

from descent_lab.model import Floats, Ints
from descent_lab.solvers.descent.jets import Program, evaluate
from descent_lab.solvers.descent.rules import Method, Walker, walker_at
from descent_lab.solvers.descent.steps import Verdict, approximate, update
from descent_lab.solvers.kernels.compiled import compiled


@compiled(borrows=True)
def walk(
    program: Program, method: Method, x: float, y: float, trail: Floats, budget: int
) -> tuple[Walker, Verdict, int]:
    """Until a verdict, a full trail, or `budget` operations. Returns the number of updates too.

    Row i of the trail gets x, y and f after i updates.
    """
    walker, jet = walker_at(x, y), evaluate(program, x, y)
    verdict = Verdict.RUNNING if np.isfinite(jet.f) else Verdict.NO_START
    spent_by = program.work[0] + budget
    updates = 0
    while True:
        trail[updates, 0], trail[updates, 1], trail[updates, 2] = walker.x, walker.y, jet.f
        if verdict != Verdict.RUNNING or updates + 1 == len(trail) or program.work[0] > spent_by:
            return walker, verdict, updates
        parabola, verdict = approximate(program, method, walker, jet)
        if verdict == Verdict.RUNNING:
            walker, jet, verdict = update(program, method, walker, jet, parabola)
            updates += 1


@compiled()
def walk_from_each(
    program: Program, method: Method, xs: Floats, ys: Floats, trail: Floats, budget: int
) -> tuple[Floats, Ints, Ints]:
    """For each start of the grid, row by row: the end's x, y and f; its verdict; the updates taken."""
    cells = len(xs) * len(ys)
    ends, verdicts, updates = np.empty((cells, 3)), np.empty(cells, np.int64), np.empty(cells, np.int64)
    for cell in range(cells):
        _, verdict, taken = walk(program, method, xs[cell % len(xs)], ys[cell // len(xs)], trail, budget)
        verdicts[cell], updates[cell] = verdict.value, taken
        for column in range(3):
            ends[cell, column] = trail[taken, column]
    return ends, verdicts, updates


@compiled()
def values_on(program: Program, xs: Floats, ys: Floats) -> Floats:
    values = np.empty((len(ys), len(xs)))
    for row in range(len(ys)):
        for column in range(len(xs)):
            values[row, column] = evaluate(program, xs[column], ys[row]).f
    return values
