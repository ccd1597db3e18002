"""Descent without a stored run: whole paths, contour grids and basins."""

from typing import Annotated, Literal

from fastapi import Response
from pydantic import BaseModel, Field

from descent_lab.api.routing import Json, api_router, example
from descent_lab.api.scheduler import HEAVY, TheScheduler
from descent_lab.limits import MAX_ITERATIONS
from descent_lab.notes import Note
from descent_lab.solvers.descent.basins import MAX_ENDS, basins
from descent_lab.solvers.descent.formula import read_formula
from descent_lab.solvers.descent.preview import first_fit, grid, trace, window_for
from descent_lab.solvers.descent.settings import DescentSettings, DescentStart, RuleSettings
from descent_lab.solvers.descent.solver import Descent, DescentReport
from descent_lab.solvers.descent.window import Window
from descent_lab.solvers.protocol import Status

router = api_router("/preview", "Previews")

_MAX_RIVALS = 7
_MAX_RESOLUTION = 400
# Rough multiply-adds for each character of a formula, in one evaluation with its derivatives.
_WORK_PER_CHARACTER = 20
_EVALUATIONS_PER_ITERATION = 3

Iterations = Annotated[int, Field(ge=0, le=MAX_ITERATIONS, description="The most updates from a start.")]
Rows = Annotated[list[list[int]], Field(description="One row for each y; a function of x alone has one row.")]


class _Looking(DescentSettings):
    method: Literal["descent"] = "descent"
    window: Annotated[Window | None, Field(description="Left out, one that holds the path.")] = None


class PreviewRequest(_Looking, DescentStart):
    max_iterations: Iterations = 1_000
    resolution: Annotated[
        int, Field(ge=0, le=_MAX_RESOLUTION, description="Grid points along each axis; 0 for no grid.")
    ] = 200
    rivals: Annotated[
        list[RuleSettings],
        Field(max_length=_MAX_RIVALS, description="Other rules or step sizes, raced from the same start."),
    ] = Field(default_factory=list)


class BasinsRequest(_Looking):
    max_iterations: Iterations = 1_000
    resolution: Annotated[int, Field(ge=2, le=_MAX_RESOLUTION, description="Starts along each axis.")] = 64


class DescentPath(BaseModel):
    positions: list[list[float]] = Field(description="The start, then the position after each update.")
    J: list[float | None] = Field(description="f at each position.")
    iterations: int
    status: Status
    notes: list[Note]
    target: list[float] | None = Field(description="The point of zero slope that the path ends at or nears.")


class GridAxes(BaseModel):
    x: list[float]
    y: list[float] | None


class Grid(GridAxes):
    values: list[list[float | None]] = Field(
        description="values[j][i] is f(x[i], y[j]); null outside f's domain."
    )


class DescentPreview(BaseModel):
    latex: str
    window: Window
    start: DescentReport | None = Field(description="The first `approximate`; null outside f's domain.")
    path: DescentPath
    rivals: list[DescentPath]
    grid: Grid | None


class BasinEnd(BaseModel):
    status: Status
    position: list[float] | None = Field(
        description=f"Given for the {MAX_ENDS} most visited points; other starts are grouped by status."
    )
    J: float | None
    starts: int


class Basins(GridAxes):
    ends: list[BasinEnd]
    cells: Annotated[
        Rows, Field(description="cells[j][i] is the index in `ends` for the start (x[i], y[j]).")
    ]
    iterations: Rows


_RACE = {
    "function": "(1 - x)^2 + 100(y - x^2)^2",
    "rule": "newton",
    "position": [-1.2, 1],
    "window": {"x": [-2, 2], "y": [-1, 3]},
    "resolution": 5,
    "rivals": [{"rule": "damped-newton"}],
}
_WELLS = {"function": "x^4 - 2x^2", "rule": "newton", "window": {"x": [-2, 2]}, "resolution": 21}


@router.post("", response_model=DescentPreview)
async def preview(scheduler: TheScheduler, body: Annotated[PreviewRequest, example(_RACE)]) -> Response:
    """The whole path that a descent run would take, and f on a grid for its contours. Stores nothing."""

    def look() -> Response:
        solver = Descent(body)
        path, *rivals = (
            trace(solver, rule, body.position, body.max_iterations) for rule in (body, *body.rivals)
        )
        window = body.window or window_for(solver, path)
        return Json(
            {
                "latex": read_formula(body.function).latex,
                "window": window,
                "start": first_fit(solver, path),
                "path": path,
                "rivals": rivals,
                "grid": grid(solver, window, body.resolution) if body.resolution else None,
            }
        )

    steps = (1 + len(body.rivals)) * body.max_iterations * _EVALUATIONS_PER_ITERATION
    return await scheduler.run(look, (steps + body.resolution**2) * len(body.function) * _WORK_PER_CHARACTER)


@router.post("/basins", response_model=Basins)
async def preview_basins(
    scheduler: TheScheduler, body: Annotated[BasinsRequest, example(_WELLS)]
) -> Response:
    """Where the rule ends from each start of a grid: which minimum, or which failure. Stores nothing.

    The starts share a fixed budget of work, so on a fine grid a slow one may still be `running`.
    """

    def look() -> Response:
        solver = Descent(body)
        window = body.window or window_for(solver, trace(solver, body, None, body.max_iterations))
        return Json(basins(solver, window, body.resolution, body.max_iterations))

    return await scheduler.run(look, HEAVY)
