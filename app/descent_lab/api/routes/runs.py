"""The life of a run: creating, reading, branching and deleting it."""

from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response

from descent_lab.api.routing import (
    AtStep,
    Json,
    RunId,
    Service,
    api_router,
    example,
    extra_media_types,
    fit_state,
)
from descent_lab.api.scheduler import MEDIUM, TheScheduler
from descent_lab.api.schemas import requests, responses
from descent_lab.api.streams import EVENT_STREAM, long_work
from descent_lab.model import Progress
from descent_lab.runs import actions, solving
from descent_lab.solvers.fit import EFFORT_PASSES

router = api_router("", "Runs")

_POINTS = [[2, 10], [2, 5], [8, 4], [5, 8], [7, 5], [6, 4], [1, 2], [4, 9]]


@router.post("/runs", status_code=201, response_model=responses.RunState)
async def create_run(
    body: Annotated[requests.AnyNewRun, example({"points": _POINTS, "k": 3})],
    service: Service,
    scheduler: TheScheduler,
) -> Response:
    """A new solver state object, in phase `new`. Clustering takes a `dataset`, `points` or an `example`."""

    def create() -> Response:
        draft, inline = body.draft(service)
        return Json(service.store(draft.run, [draft.step], inline).report(), 201)

    return await scheduler.run(create, lambda: body.work(service))


@router.post(
    "/fit",
    status_code=201,
    response_model=responses.FitState,
    responses=extra_media_types(EVENT_STREAM, status=201),
)
async def fit(
    body: Annotated[requests.AnyFit, example({"points": _POINTS, "k": 3})],
    request: Request,
    service: Service,
    scheduler: TheScheduler,
) -> Response:
    """Cluster in one call. The answer is an ordinary converged run, the best that was found.

    The search counts its budget in work, not in seconds, so a seed always gives the same answer.
    """

    def job(progress: Progress) -> object:
        snapshot = solving.fit(service, *body.draft(service), body.effort, progress)
        return fit_state(snapshot, sent_points=body.points is not None)

    return await long_work(
        request, scheduler, job, lambda: body.work(service) * EFFORT_PASSES[body.effort], status=201
    )


@router.get("/runs/{id}", response_model=responses.RunState)
async def read_run(run: RunId, service: Service, scheduler: TheScheduler, step: AtStep = None) -> Response:
    """The State, now or at another step. Looking back changes nothing."""
    return await scheduler.run(lambda: Json(service.snapshot(run, step).report()))


@router.patch("/runs/{id}", response_model=responses.RunState)
async def rename_run(
    run: RunId,
    body: Annotated[requests.Rename, example({"name": "Exercise 1"})],
    service: Service,
    scheduler: TheScheduler,
) -> Response:
    """Give the run a name. This records no step."""
    return await scheduler.write(
        run, lambda: Json(service.rename(run, body.name, body.if_revision).report()), 0
    )


@router.delete("/runs/{id}", status_code=204)
async def delete_run(
    run: RunId,
    service: Service,
    scheduler: TheScheduler,
    if_revision: Annotated[int | None, Query(ge=0)] = None,
) -> None:
    """Data that came inline, or through the page, goes with it, unless another run uses it."""
    await scheduler.run(
        lambda: service.delete(run, if_revision), scheduler.work_of_history(run, at_most=MEDIUM), turn=run
    )


@router.post("/runs/{id}/rewind", response_model=responses.RunState)
async def rewind(
    run: RunId,
    body: Annotated[requests.Rewind, example({"step": 1})],
    service: Service,
    scheduler: TheScheduler,
) -> Response:
    """Undo all after that step, edits too. Until the run next moves, a rewind to a later step redoes them."""
    return await scheduler.write(
        run, lambda: Json(service.rewind(run, body.step, body.if_revision).report()), 0
    )


@router.post("/runs/{id}/fork", status_code=201, response_model=responses.RunState)
async def fork(
    run: RunId,
    service: Service,
    scheduler: TheScheduler,
    body: Annotated[requests.Fork, example({"k": 2})] = requests.Fork(),
) -> Response:
    """A new run with the history up to `step`. Any settings given are then applied as by `settings`."""
    changes = body.fields_not_in(requests.Branch)
    action = partial(actions.change_settings, changes=changes) if changes else None
    return await scheduler.run(
        lambda: Json(service.fork(run, body.step, action, body.name, body.if_revision).report(), 201),
        scheduler.work_of_history(run, passes=1),
        turn=run,
    )
