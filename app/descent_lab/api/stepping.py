"""The calls that move a run on. Each answers the new State."""

from functools import partial
from typing import Annotated

from fastapi import Request, Response

from descent_lab.api import answers, bodies
from descent_lab.api.bodies import Write
from descent_lab.api.lanes import Lanes, TheLanes
from descent_lab.api.plumbing import Json, RunId, TheLab, also, api_router, example
from descent_lab.api.streams import EVENT_STREAM, long_work
from descent_lab.model import Progress
from descent_lab.runs import actions, solving
from descent_lab.runs.lab import Action, Lab
from descent_lab.runs.steps import Step
from descent_lab.runs.view import View
from descent_lab.solvers.protocol import Phase

router = api_router("/runs/{id}", "Stepping")
post = partial(router.post, response_model=answers.State)

Bare = Annotated[Write, example({})]

_INIT_PASSES = 5
_USUAL_ITERATIONS = 100
_ESCAPE_PASSES = 500


async def _apply(lab: Lab, lanes: Lanes, run: str, body: Write, action: Action, passes: int = 1) -> Response:
    return await lanes.write(run, lambda: Json(lab.extend(run, action, body.if_revision)[0].report()), passes)


@post("/init")
async def init(
    run: RunId,
    lab: TheLab,
    lanes: TheLanes,
    body: Annotated[bodies.Init, example({"start": "random", "seed": 1})] = bodies.Init(),
) -> Response:
    """Set a start, at any time: a kind of `start`, given `centroids`, or a `position` for descent."""

    def begin(view: View) -> list[Step]:
        return actions.init(view, view.step.setup.method.start_type.model_validate(body.beyond(Write)))

    return await _apply(lab, lanes, run, body, begin, _INIT_PASSES)


@post("/assign")
async def assign(run: RunId, lab: TheLab, lanes: TheLanes, body: Bare = Write()) -> Response:
    """k-means: each point to its nearest centroid, a tie to the lowest index. Mixture: the E-step."""
    return await _apply(lab, lanes, run, body, partial(actions.half_step, phase=Phase.ASSIGN))


@post("/approximate")
async def approximate(run: RunId, lab: TheLab, lanes: TheLanes, body: Bare = Write()) -> Response:
    """Descent: fit the parabola at the current position."""
    return await _apply(lab, lanes, run, body, partial(actions.half_step, phase=Phase.APPROXIMATE))


@post("/update")
async def update(run: RunId, lab: TheLab, lanes: TheLanes, body: Bare = Write()) -> Response:
    """Move to the surrogate's minimum: the cluster means, the M-step, or the parabola's vertex.

    The centroid of an empty cluster moves onto the point that is farthest from its own centroid.
    """
    return await _apply(lab, lanes, run, body, partial(actions.half_step, phase=Phase.UPDATE))


@post("/step")
async def step(run: RunId, lab: TheLab, lanes: TheLanes, body: Bare = Write()) -> Response:
    """Whichever action is next, init included. A run that has stopped answers the same State again."""
    return await _apply(lab, lanes, run, body, actions.half_step)


@post("/converge", responses=also(EVENT_STREAM))
async def converge(
    run: RunId,
    request: Request,
    lab: TheLab,
    lanes: TheLanes,
    body: Annotated[bodies.Converge, example({"max_iterations": 100})] = bodies.Converge(),
) -> Response:
    """Step until the run stops, or for `max_iterations` more iterations. Every half-step is recorded.

    If the client goes away, it stops and keeps the steps made so far.
    """

    def job(progress: Progress) -> object:
        return solving.converge(lab, run, body.max_iterations, progress, body.if_revision).report()

    work = lanes.work_of(run, min(body.max_iterations, _USUAL_ITERATIONS))
    return await long_work(request, lanes, job, work, turn=run)


@post("/escape", responses=also(EVENT_STREAM))
async def escape(
    run: RunId, request: Request, lab: TheLab, lanes: TheLanes, body: Bare = Write()
) -> Response:
    """Converged k-means: move a centroid to where it helps most and settle again, if that lowers J.

    If nothing better is found, no step is recorded and the answer has the note `no-escape`.
    """

    def job(progress: Progress) -> object:
        view, steps = lab.extend(run, partial(actions.escape, progress=progress), body.if_revision)
        return view.report() if steps else view.report(solving.NOTHING_BETTER)

    return await long_work(request, lanes, job, lanes.work_of(run, _ESCAPE_PASSES), turn=run)


@post("/points")
async def edit_points(
    run: RunId,
    body: Annotated[bodies.EditPoints, example({"add": [[3, 3]], "remove": [0]})],
    lab: TheLab,
    lanes: TheLanes,
) -> Response:
    """Remove rows and then add points, in this run alone. It carries on from its current centroids."""

    def edit(view: View) -> list[Step]:
        return actions.edit_points(view, body.add, body.remove)

    return await _apply(lab, lanes, run, body, edit)


@post("/settings")
async def change_settings(
    run: RunId, body: Annotated[bodies.ChangeSettings, example({"k": 2})], lab: TheLab, lanes: TheLanes
) -> Response:
    """Change settings in place. After a new `k` or `columns`, init is next; otherwise the run carries on.

    `method` turns one kind of clustering into another, from the current centroids.
    """
    return await _apply(lab, lanes, run, body, partial(actions.change_settings, changes=body.beyond(Write)))
