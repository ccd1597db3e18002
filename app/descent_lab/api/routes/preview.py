"""Descent that stores nothing: whole paths, contour grids and basins."""

from collections.abc import Callable
from typing import Annotated, Literal

from fastapi import Response
from pydantic import Field

from descent_lab.api.routing import AtStep, Json, RunId, Service, api_router, example
from descent_lab.api.scheduler import HEAVY, TheScheduler
from descent_lab.errors import OutOfTurn
from descent_lab.limits import MAX_ITERATIONS
from descent_lab.model import Input
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.solvers.descent.base import AnyDescentSolver
from descent_lab.solvers.descent.basins import Basins, basins
from descent_lab.solvers.descent.preview import DescentPreview, look_ahead, trace, window_for
from descent_lab.solvers.descent.regression import BatchedRule, Regression
from descent_lab.solvers.descent.rules import Iterate, iterate_at
from descent_lab.solvers.descent.settings import DescentSettings, DescentStart, RuleSettings
from descent_lab.solvers.descent.solver import Descent
from descent_lab.solvers.descent.window import Window

router = api_router("", "Previews")

_MAX_RESOLUTION = 400
# Rough multiply-adds for each character of a formula, in one evaluation with its derivatives.
_WORK_PER_CHARACTER = 20
_EVALUATIONS_PER_ITERATION = 3
# A preview on data takes about as long as this many steps of the run.
_STEPS_PER_PREVIEW = 1_000

Iterations = Annotated[int, Field(ge=0, le=MAX_ITERATIONS, description="The most updates from a start.")]
_RIVALS = Field(max_length=8, description="Other rules or step sizes, raced from the same start.")


class _Looking(Input):
    window: Annotated[Window | None, Field(description="Left out, one that holds the path.")] = None
    max_iterations: Iterations = 1_000


class _PathRequest(_Looking):
    resolution: Annotated[
        int, Field(ge=0, le=_MAX_RESOLUTION, description="Grid points along each axis; 0 for no grid.")
    ] = 200


class _GridOfStarts(_Looking):
    resolution: Annotated[int, Field(ge=2, le=_MAX_RESOLUTION, description="Starts along each axis.")] = 64


class PreviewRequest(_PathRequest, DescentSettings, DescentStart):
    method: Literal["descent"] = "descent"
    rivals: Annotated[list[RuleSettings], _RIVALS] = Field(default_factory=list)


class BasinsRequest(_GridOfStarts, DescentSettings):
    method: Literal["descent"] = "descent"


class FitPreviewRequest(_PathRequest, BatchedRule):
    position: Annotated[list[float], Field(min_length=2, max_length=2)] = Field(
        default_factory=lambda: [0.0, 0.0]
    )
    rivals: Annotated[list[BatchedRule], _RIVALS] = Field(default_factory=list)


class FitBasinsRequest(_GridOfStarts, BatchedRule):
    pass


_RACE = {
    "function": "(1 - x)^2 + 100(y - x^2)^2",
    "rule": "newton",
    "position": [-1.2, 1],
    "window": {"x": [-2, 2], "y": [-1, 3]},
    "resolution": 5,
    "rivals": [{"rule": "damped-newton"}],
}
_WELLS = {"function": "x^4 - 2x^2", "rule": "newton", "window": {"x": [-2, 2]}, "resolution": 21}


@router.post("/preview", response_model=DescentPreview)
async def preview(scheduler: TheScheduler, body: Annotated[PreviewRequest, example(_RACE)]) -> Response:
    """The whole path that a descent run would take, and f on a grid for its contours."""

    def look() -> Response:
        solver = Descent(body)
        return _paths(solver, body, solver.start_at(body.position))

    steps = (1 + len(body.rivals)) * body.max_iterations * _EVALUATIONS_PER_ITERATION
    return await scheduler.run(look, (steps + body.resolution**2) * len(body.function) * _WORK_PER_CHARACTER)


@router.post("/preview/basins", response_model=Basins)
async def preview_basins(
    scheduler: TheScheduler, body: Annotated[BasinsRequest, example(_WELLS)]
) -> Response:
    """Where the rule ends from each start of a grid: which minimum, or which failure.

    The starts share a fixed budget of work. One that runs out counts for the minimum that it is heading for.
    """
    return await scheduler.run(lambda: _basins(Descent(body), body), HEAVY)


@router.post("/runs/{id}/preview", response_model=DescentPreview)
async def preview_fit(
    run: RunId,
    scheduler: TheScheduler,
    body: Annotated[FitPreviewRequest, example({"rule": "newton", "resolution": 5})],
    step: AtStep = None,
) -> Response:
    """As `/preview`, on a regression run's loss. Under `standardize`, all positions are standardised ones."""
    look = _on_loss(lambda solver: _paths(solver, body, iterate_at(*body.position)))
    return await scheduler.read(run, step, look, _STEPS_PER_PREVIEW)


@router.post("/runs/{id}/preview/basins", response_model=Basins)
async def preview_fit_basins(
    run: RunId,
    service: Service,
    scheduler: TheScheduler,
    body: Annotated[FitBasinsRequest, example({"rule": "newton", "resolution": 5})],
    step: AtStep = None,
) -> Response:
    """As `/preview/basins`, on a regression run's loss."""
    look = _on_loss(lambda solver: _basins(solver, body))
    return await scheduler.run(lambda: look(service.snapshot(run, step)), HEAVY)


def _on_loss(look: Callable[[Regression], Response]) -> Callable[[RunSnapshot], Response]:
    def read(snapshot: RunSnapshot) -> Response:
        with snapshot.solver() as solver:
            if not isinstance(solver, Regression) or not solver.points.count:
                raise OutOfTurn("This call is for a regression run with points; a formula has /api/preview.")
            return look(solver)

    return read


def _paths(solver: AnyDescentSolver, body: PreviewRequest | FitPreviewRequest, start: Iterate) -> Response:
    rules = [body, *body.rivals]
    return Json(look_ahead(solver, rules, start, body.window, body.max_iterations, body.resolution))


def _basins(solver: AnyDescentSolver, body: BasinsRequest | FitBasinsRequest) -> Response:
    window = body.window or window_for(
        solver, trace(solver, body, solver.start_at(None), body.max_iterations)
    )
    return Json(basins(solver, body, window, body.resolution, body.max_iterations))
