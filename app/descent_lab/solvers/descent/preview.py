"""A whole path at once, and the landscape under it, in the coordinates that are descended."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from descent_lab.model import Floats, Matrix, Vector, shown_as
from descent_lab.notes import Note
from descent_lab.solvers.descent.losses import Loss
from descent_lab.solvers.descent.paths import POLISHING_RULE, POLISHING_STEPS, follow_path, values_on
from descent_lab.solvers.descent.report import DescentReport, Notation
from descent_lab.solvers.descent.rules import Iterate
from descent_lab.solvers.descent.sentences import status_of
from descent_lab.solvers.descent.settings import RuleSettings
from descent_lab.solvers.descent.steps import STATIONARY, Verdict
from descent_lab.solvers.descent.window import Coordinates, Window
from descent_lab.solvers.protocol import Status

if TYPE_CHECKING:
    from descent_lab.solvers.descent.base import AnyDescentSolver

# Operations of the formula, or rows of data, that one path may take. Most need a thousandth of this.
PATH_BUDGET = 20_000_000


@dataclass(frozen=True, slots=True)
class DescentPath:
    positions: Annotated[
        Floats,
        shown_as(list[list[float]]),
        Field(description="The start, then the position after each update."),
    ]
    J: Annotated[Vector, Field(description="f at each position.")]
    iterations: int
    status: Status
    notes: tuple[Note, ...]
    target: Annotated[
        list[float] | None, Field(description="The point of zero slope that the path ends at or nears.")
    ]


class Grid(TypedDict):
    x: Coordinates
    y: Coordinates | None
    values: Annotated[Matrix, Field(description="values[j][i] is f(x[i], y[j]); null outside f's domain.")]


class DescentPreview(Notation):
    window: Window
    start: Annotated[
        DescentReport | None, Field(description="The first `approximate`; null outside f's domain.")
    ]
    path: DescentPath
    rivals: list[DescentPath]
    grid: Grid | None


def look_ahead(
    solver: "AnyDescentSolver",
    rules: Sequence[RuleSettings],
    start: Iterate,
    window: Window | None,
    iterations: int,
    resolution: int,
) -> DescentPreview:
    """The first rule's path, its rivals' paths, and the objective on a grid under them."""
    path, *rivals = (trace(solver, rule, start, iterations) for rule in rules)
    window = window or window_for(solver, path)
    return {
        **solver.notation(solver.settings),
        "window": window,
        "start": solver.describe(rules[0], start, start) if np.isfinite(path.J[0]) else None,
        "path": path,
        "rivals": rivals,
        "grid": grid(solver, window, resolution) if resolution else None,
    }


def trace(solver: "AnyDescentSolver", rule: RuleSettings, start: Iterate, iterations: int) -> DescentPath:
    """The positions that a stored run with this rule would pass through."""
    objective, trail = solver.objective, np.empty((iterations + 1, 3))
    end, verdict, updates = follow_path(
        objective, solver.for_kernels(rule), start.x, start.y, trail, PATH_BUDGET
    )
    notes = solver.notes(verdict, rule, end)
    if verdict is Verdict.RUNNING:
        cure = "raise max_iterations" if updates == iterations else "a stored run can go further"
        notes = (Note("unfinished", f"The path is still moving after {updates:,} iterations; {cure}."),)
    positions, values = trail[: updates + 1, : objective.dims].copy(), trail[: updates + 1, 2].copy()
    return DescentPath(positions, values, updates, status_of(verdict), notes, _target(solver, end, verdict))


def window_for(solver: "AnyDescentSolver", path: DescentPath) -> Window:
    """The objective's own window if the path starts in it; else one around the path, without its swings."""
    if home := solver.home:
        ranges = filter(None, (home.x, home.y))
        if all(low <= at <= high for at, (low, high) in zip(path.positions[0], ranges, strict=True)):
            return home
    runaway = path.status is Status.DIVERGED and not solver.objective.data.separable
    lower = path.positions[:2] if runaway else path.positions[path.J[0] >= path.J]
    points = np.vstack([path.positions[:1], lower, path.target or path.positions[0]])
    # Most formulas have their features around the origin.
    return Window.around(points, centred=solver.objective.data.loss == Loss.NONE)


def grid(solver: "AnyDescentSolver", window: Window, resolution: int) -> Grid:
    objective = solver.sketch
    xs, ys = window.axes(objective.dims, resolution)
    return {"x": xs, "y": ys if objective.dims == 2 else None, "values": values_on(objective, xs, ys)}


def _target(solver: "AnyDescentSolver", end: Iterate, verdict: Verdict) -> list[float] | None:
    """Where the path is heading, to more digits than it has itself, so that its error can be charted."""
    if verdict in (Verdict.RUNNING, Verdict.MINIMUM):
        trail = np.empty((POLISHING_STEPS, 3))
        closer, found, _ = follow_path(solver.objective, POLISHING_RULE, end.x, end.y, trail, PATH_BUDGET)
        if found in STATIONARY:
            end, verdict = closer, found
    return [end.x, end.y][: solver.objective.dims] if verdict in STATIONARY else None
