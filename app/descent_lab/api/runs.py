"""The life of a run: creating, reading, branching and deleting it."""

from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response

from descent_lab.api import answers, bodies
from descent_lab.api.lanes import TheLanes
from descent_lab.api.plumbing import AtStep, Json, RunId, TheLab, also, api_router, example
from descent_lab.api.streams import EVENT_STREAM, long_work
from descent_lab.model import Progress
from descent_lab.runs import actions, solving
from descent_lab.runs.optima import EFFORT_PASSES

router = api_router("", "Runs")

_POINTS = [[2, 10], [2, 5], [8, 4], [5, 8], [7, 5], [6, 4], [1, 2], [4, 9]]


@router.post("/runs", status_code=201, response_model=answers.State)
async def create_run(
    body: Annotated[bodies.AnyNewRun, example({"points": _POINTS, "k": 3})], lab: TheLab, lanes: TheLanes
) -> Response:
    """A new solver state object, in phase `new`. Clustering takes a `dataset`, `points` or an `example`."""

    def create() -> Response:
        return Json(lab.create(body.solver_type, body.settings(), body.data(), body.name).report(), 201)

    return await lanes.run(create, body.work(lab))


@router.post("/fit", status_code=201, response_model=answers.Fitted, responses=also(EVENT_STREAM, status=201))
async def fit(
    body: Annotated[bodies.AnyFit, example({"points": _POINTS, "k": 3})],
    request: Request,
    lab: TheLab,
    lanes: TheLanes,
) -> Response:
    """Cluster in one call. The answer is an ordinary converged run, the best that was found.

    The search counts its budget in work, not in seconds, so a seed always gives the same answer.
    """

    def job(progress: Progress) -> object:
        view = solving.fit(
            lab, body.solver_type, body.settings(), body.data(), body.name, body.effort, progress
        )
        return view.report() | ({} if body.points is None else {"labels": view.labels()})

    return await long_work(request, lanes, job, body.work(lab) * EFFORT_PASSES[body.effort], status=201)


@router.get("/runs/{id}", response_model=answers.State)
async def read_run(run: RunId, lab: TheLab, lanes: TheLanes, step: AtStep = None) -> Response:
    """The State, now or at another step. Looking back changes nothing."""
    return await lanes.run(lambda: Json(lab.view(run, step).report()))


@router.patch("/runs/{id}", response_model=answers.State)
async def rename_run(
    run: RunId, body: Annotated[bodies.Rename, example({"name": "Exercise 1"})], lab: TheLab, lanes: TheLanes
) -> Response:
    """Give the run a name. This records no step."""
    return await lanes.write(run, lambda: Json(lab.rename(run, body.name, body.if_revision).report()), 0)


@router.delete("/runs/{id}", status_code=204)
async def delete_run(
    run: RunId, lab: TheLab, lanes: TheLanes, if_revision: Annotated[int | None, Query(ge=0)] = None
) -> None:
    """Data that came inline goes with it, unless another run uses it."""
    await lanes.write(run, lambda: lab.delete(run, if_revision), 0)


@router.post("/runs/{id}/rewind", response_model=answers.State)
async def rewind(
    run: RunId, body: Annotated[bodies.Rewind, example({"step": 1})], lab: TheLab, lanes: TheLanes
) -> Response:
    """Undo all after that step, edits too. Until the run next moves, a rewind to a later step redoes them."""
    return await lanes.write(run, lambda: Json(lab.rewind(run, body.step, body.if_revision).report()), 0)


@router.post("/runs/{id}/fork", status_code=201, response_model=answers.State)
async def fork(
    run: RunId, lab: TheLab, lanes: TheLanes, body: Annotated[bodies.Fork, example({"k": 2})] = bodies.Fork()
) -> Response:
    """A new run with the history up to `step`. Any settings given are then applied as by `settings`."""
    changes = body.beyond(bodies.Branch)
    action = partial(actions.change_settings, changes=changes) if changes else None
    return await lanes.write(
        run, lambda: Json(lab.fork(run, body.step, action, body.name, body.if_revision).report(), 201)
    )
