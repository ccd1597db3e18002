"""The calls that move a run on. Each answers the new State."""

from functools import partial
from typing import Annotated

from fastapi import Request, Response

from descent_lab.api.routing import Json, RunId, Service, api_router, example, extra_media_types
from descent_lab.api.scheduler import Scheduler, TheScheduler
from descent_lab.api.schemas import requests, responses
from descent_lab.api.schemas.requests import Advance
from descent_lab.api.streams import EVENT_STREAM, long_work
from descent_lab.model import Progress
from descent_lab.notes import Note
from descent_lab.runs import actions, solving
from descent_lab.runs.actions import Action
from descent_lab.runs.service import RunService
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.steps import Step
from descent_lab.solvers.protocol import Phase

router = api_router("/runs/{id}", "Stepping")
post = partial(router.post, response_model=responses.RunState)

Bare = Annotated[Advance, example({})]

_INIT_PASSES = 5
_USUAL_ITERATIONS = 100
_ESCAPE_PASSES = 500


def _extended(service: RunService, run: str, body: Advance, action: Action) -> object:
    snapshot, _ = service.extend(run, actions.chain(*body.preludes(service), action), body.if_revision)
    return snapshot.report()


async def _apply(
    service: RunService, scheduler: Scheduler, run: str, body: Advance, action: Action
) -> Response:
    return await scheduler.write(run, lambda: Json(_extended(service, run, body, action)))


@post("/init", responses=extra_media_types(EVENT_STREAM))
async def init(
    run: RunId,
    request: Request,
    service: Service,
    scheduler: TheScheduler,
    body: Annotated[requests.Init, example({"start": "random", "seed": 1})] = requests.Init(),
) -> Response:
    """Set a start, at any time: a kind of `start`, given `centroids`, or a `position` for descent."""

    def job(progress: Progress) -> object:
        def begin(snapshot: RunSnapshot) -> list[Step]:
            given = body.fields_not_in(requests.Starting)
            return actions.init(
                snapshot, snapshot.step.setup.method.start_type.model_validate(given), progress
            )

        return _extended(service, run, body, begin)

    return await long_work(request, scheduler, job, scheduler.work_of(run, _INIT_PASSES), run, brief=True)


@post("/assign")
async def assign(run: RunId, service: Service, scheduler: TheScheduler, body: Bare = Advance()) -> Response:
    """k-means: each point to its nearest centroid, a tie to the lowest index. Mixture: the E-step."""
    return await _apply(service, scheduler, run, body, partial(actions.half_step, phase=Phase.ASSIGN))


@post("/approximate")
async def approximate(
    run: RunId, service: Service, scheduler: TheScheduler, body: Bare = Advance()
) -> Response:
    """Descent: fit the parabola at the current position."""
    return await _apply(service, scheduler, run, body, partial(actions.half_step, phase=Phase.APPROXIMATE))


@post("/update")
async def update(run: RunId, service: Service, scheduler: TheScheduler, body: Bare = Advance()) -> Response:
    """Move to the surrogate's minimum: the cluster means, the M-step, or the parabola's vertex.

    The centroid of an empty cluster moves onto the point that is farthest from its own centroid.
    """
    return await _apply(service, scheduler, run, body, partial(actions.half_step, phase=Phase.UPDATE))


@post("/step", responses=extra_media_types(EVENT_STREAM))
async def step(
    run: RunId, request: Request, service: Service, scheduler: TheScheduler, body: Bare = Advance()
) -> Response:
    """Whichever action is next, init included. A run that has stopped answers the same State again."""

    def job(progress: Progress) -> object:
        return _extended(service, run, body, partial(actions.half_step, progress=progress))

    return await long_work(request, scheduler, job, scheduler.work_of(run), run, brief=True)


@post("/converge", responses=extra_media_types(EVENT_STREAM))
async def converge(
    run: RunId,
    request: Request,
    service: Service,
    scheduler: TheScheduler,
    body: Annotated[requests.Converge, example({"max_iterations": 100})] = requests.Converge(),
) -> Response:
    """Step until the run stops, or for `max_iterations` more iterations. Every half-step is recorded.

    If the client goes away, it stops and keeps the steps made so far.
    """

    def job(progress: Progress) -> object:
        snapshot = solving.converge(
            service, run, body.max_iterations, progress, body.if_revision, *body.preludes(service)
        )
        # Whoever asks for only a few iterations expects the run to go on.
        if snapshot.step.next is None or body.max_iterations < requests.Converge().max_iterations:
            return snapshot.report()
        made = f"The run is still moving after {snapshot.step.state.iteration:,} iterations"
        return snapshot.report(Note("unfinished", f"{made}; it paused at the limit for one go."))

    work = scheduler.work_of(run, min(body.max_iterations, _USUAL_ITERATIONS))
    return await long_work(request, scheduler, job, work, turn=run)


@post("/escape", responses=extra_media_types(EVENT_STREAM))
async def escape(
    run: RunId, request: Request, service: Service, scheduler: TheScheduler, body: Bare = Advance()
) -> Response:
    """Converged k-means: move a centroid to where it helps most and settle again, if that lowers J.

    If nothing better is found, no step is recorded and the answer has the note `no-escape`.
    """

    def job(progress: Progress) -> object:
        action = actions.chain(*body.preludes(service), partial(actions.escape, progress=progress))
        snapshot, steps = service.extend(run, action, body.if_revision)
        return snapshot.report() if steps else snapshot.report(solving.NOTHING_BETTER)

    return await long_work(request, scheduler, job, scheduler.work_of(run, _ESCAPE_PASSES), turn=run)


@post("/points")
async def edit_points(
    run: RunId,
    body: Annotated[requests.EditPoints, example({"add": [[3, 3]], "remove": [0]})],
    service: Service,
    scheduler: TheScheduler,
) -> Response:
    """Remove rows and then add points, in this run alone. It carries on from its current centroids."""

    def edit(snapshot: RunSnapshot) -> list[Step]:
        return actions.edit_points(snapshot, body.add, body.remove)

    return await _apply(service, scheduler, run, body, edit)


@post("/settings")
async def change_settings(
    run: RunId,
    body: Annotated[requests.ChangeSettings, example({"k": 2})],
    service: Service,
    scheduler: TheScheduler,
) -> Response:
    """Change settings in place. After a new `k` or `columns`, init is next; otherwise the run carries on.

    `method` turns one kind of clustering into another, from the current centroids.
    """
    changes = body.fields_not_in(Advance)
    # A bare return to an earlier step is one step, not two.
    action = (
        partial(actions.change_settings, changes=changes)
        if changes or body.from_step is None
        else actions.chain()
    )
    return await _apply(service, scheduler, run, body, action)
