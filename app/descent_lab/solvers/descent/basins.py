"""Where each start of a grid ends up."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from descent_lab.model import Floats, Ints, shown_as
from descent_lab.solvers.descent.base import AnyDescentSolver
from descent_lab.solvers.descent.paths import paths_from_grid
from descent_lab.solvers.descent.sentences import status_of
from descent_lab.solvers.descent.settings import RuleSettings
from descent_lab.solvers.descent.steps import STATIONARY, Verdict
from descent_lab.solvers.descent.window import Coordinates, Window
from descent_lab.solvers.protocol import Status

# Operations of the formula, shared equally among the starts.
BASINS_BUDGET = 200_000_000
MAX_ENDS = 24
# Ends closer than this share of the window are one.
_SAME_END = 1e-4

_Rows = Annotated[Ints, shown_as(list[list[int]])]


@dataclass(frozen=True, slots=True)
class BasinEnd:
    status: Status
    position: Annotated[
        list[float] | None,
        Field(
            description=f"Given for the {MAX_ENDS} most visited points; other starts are grouped by status."
        ),
    ]
    J: float | None
    starts: int
    slow_starts: Annotated[int, Field(description="Those of them that were still on their way there.")]


@dataclass(frozen=True, slots=True)
class Basins:
    x: Coordinates
    y: Coordinates | None
    ends: list[BasinEnd]
    cells: Annotated[
        _Rows, Field(description="cells[j][i] is the index in `ends` for the start (x[i], y[j]).")
    ]
    iterations: Annotated[_Rows, Field(description="One row for each y, or one in all for one variable.")]


def basins(
    solver: AnyDescentSolver, rule: RuleSettings, window: Window, resolution: int, iterations: int
) -> Basins:
    dims = solver.objective.dims
    xs, ys = window.axes(dims, resolution)
    budget = BASINS_BUDGET // (len(xs) * len(ys))
    trail = np.empty((iterations + 1, 3))
    stops, verdicts, updates, slow = paths_from_grid(
        solver.sketch, solver.for_kernels(rule), xs, ys, trail, budget
    )
    statuses = np.array([status_of(verdict) for verdict in Verdict])[verdicts]

    cells = np.full(len(stops), -1)
    ends: list[BasinEnd] = []
    reach = _SAME_END * min(1.0, xs[-1] - xs[0])
    for members in _common_ends(stops[:, :dims], np.isin(verdicts, STATIONARY), reach):
        first = members.argmax()
        cells[members] = len(ends)
        position, counts = stops[first, :dims].tolist(), (int(members.sum()), int(slow[members].sum()))
        ends.append(BasinEnd(Status(statuses[first]), position, float(stops[first, 2]), *counts))
    for status in Status:
        if (members := (cells < 0) & (statuses == status)).any():
            cells[members] = len(ends)
            ends.append(BasinEnd(status, None, None, int(members.sum()), 0))
    shape = len(ys), len(xs)
    return Basins(xs, ys if dims == 2 else None, ends, cells.reshape(shape), updates.reshape(shape))


def _common_ends(points: Floats, eligible: NDArray[np.bool_], reach: float) -> list[NDArray[np.bool_]]:
    """Groups the eligible points by place: the largest groups, from left to right so colours stay put."""
    with np.errstate(all="ignore"):
        boxes = np.round(points / reach)
        popular, visits = np.unique(boxes[eligible], axis=0, return_counts=True)
        found: dict[tuple[float, ...], NDArray[np.bool_]] = {}
        for box in popular[np.argsort(-visits, kind="stable")[: 4 * MAX_ENDS]]:
            members = eligible & (np.abs(boxes - box) <= 1).all(axis=1)
            if members.any() and len(found) < MAX_ENDS:
                found[tuple(box)] = members
                eligible = eligible & ~members
    return [found[box] for box in sorted(found)]
