"""Where each start of a grid ends up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from descent_lab.model import Floats, Ints
from descent_lab.solvers.descent.sentences import status_of
from descent_lab.solvers.descent.solver import Descent
from descent_lab.solvers.descent.steps import STATIONARY, Verdict
from descent_lab.solvers.descent.walks import walk_from_each
from descent_lab.solvers.descent.window import Window
from descent_lab.solvers.protocol import Status

# Operations of the formula, shared equally among the starts.
BASINS_BUDGET = 200_000_000
MAX_ENDS = 24
# Ends closer than this share of the window are one.
_SAME_END = 1e-4


@dataclass(frozen=True, slots=True)
class End:
    status: Status
    position: list[float] | None
    J: float | None
    starts: int


@dataclass(frozen=True, slots=True)
class Basins:
    x: Floats
    y: Floats | None
    ends: list[End]
    cells: Ints
    iterations: Ints


def basins(solver: Descent, window: Window, resolution: int, iterations: int) -> Basins:
    dims = solver.program.dims
    xs, ys = window.axes(dims, resolution)
    budget = BASINS_BUDGET // (len(xs) * len(ys))
    trail = np.empty((iterations + 1, 3))
    stops, verdicts, updates = walk_from_each(solver.program, solver.method, xs, ys, trail, budget)
    statuses = np.array([status_of(verdict) for verdict in Verdict])[verdicts]

    cells = np.full(len(stops), -1)
    ends: list[End] = []
    reach = _SAME_END * min(1.0, xs[-1] - xs[0])
    for members in _gatherings(stops[:, :dims], np.isin(verdicts, STATIONARY), reach):
        first = members.argmax()
        cells[members] = len(ends)
        position = stops[first, :dims].tolist()
        ends.append(End(Status(statuses[first]), position, float(stops[first, 2]), int(members.sum())))
    for status in Status:
        if (members := (cells < 0) & (statuses == status)).any():
            cells[members] = len(ends)
            ends.append(End(status, None, None, int(members.sum())))
    shape = len(ys), len(xs)
    return Basins(xs, ys if dims == 2 else None, ends, cells.reshape(shape), updates.reshape(shape))


def _gatherings(points: Floats, free: NDArray[np.bool_], reach: float) -> list[NDArray[np.bool_]]:
    """The most visited places among the free points, from left to right so that colours stay put."""
    with np.errstate(all="ignore"):
        boxes = np.round(points / reach)
        popular, visits = np.unique(boxes[free], axis=0, return_counts=True)
        found: dict[tuple[float, ...], NDArray[np.bool_]] = {}
        for box in popular[np.argsort(-visits, kind="stable")[: 4 * MAX_ENDS]]:
            members = free & (np.abs(boxes - box) <= 1).all(axis=1)
            if members.any() and len(found) < MAX_ENDS:
                found[tuple(box)] = members
                free = free & ~members
    return [found[box] for box in sorted(found)]
