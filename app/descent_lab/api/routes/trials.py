"""Trying other settings or another start without storing anything."""

from typing import Annotated

from fastapi import Request, Response
from pydantic import Field

from descent_lab.api.routing import RunId, Service, api_router, example, extra_media_types
from descent_lab.api.scheduler import TheScheduler
from descent_lab.api.schemas import requests, responses
from descent_lab.api.streams import EVENT_STREAM, long_work
from descent_lab.model import Input, Progress, Seed
from descent_lab.runs.trials import MOST_HALF_STEPS, Plan, TrialService

router = api_router("/runs/{id}", "Local optima")


class Trial(Input):
    step: Annotated[requests.Index | None, Field(description="By default the current one.")] = None
    settings: requests.SettingsChange | None = None
    start: Annotated[str | None, Field(max_length=40, description="Start anew, as `init` does.")] = None
    seed: Seed | None = None
    half_steps: Annotated[int, Field(ge=1, le=MOST_HALF_STEPS)] = MOST_HALF_STEPS


@router.post("/trial", response_model=responses.RunState, responses=extra_media_types(EVENT_STREAM))
async def trial(
    run: RunId,
    request: Request,
    service: Service,
    scheduler: TheScheduler,
    body: Annotated[Trial, example({"start": "random", "seed": 1})],
) -> Response:
    """Where the run would go from a step, with other settings or another start. It stores nothing.

    The answer is the trial's last State. Its `id` serves the calls that read a run, with steps from 0.
    """

    def job(progress: Progress) -> object:
        assert isinstance(service, TrialService)
        base = service.snapshot(run, body.step)
        plan = Plan(
            step=base.step.number,
            revision=base.run.revision,
            settings=body.settings.model_dump(exclude_unset=True) if body.settings else {},
            start=body.model_dump(include={"start", "seed"}, exclude_none=True) or None,
            half_steps=body.half_steps,
        )
        return service.trial(plan.id_for(run), progress)[-1].report()

    work = scheduler.work_of(run, 1 + body.half_steps)
    return await long_work(request, scheduler, job, work, brief=body.half_steps == 1)
