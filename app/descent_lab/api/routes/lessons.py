"""The guided lessons."""

import json
from contextlib import ExitStack
from functools import lru_cache
from typing import Annotated, Any

from fastapi import Path, Query, Response
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from descent_lab.api.refusals import refusal_of
from descent_lab.api.routes.pages import templates
from descent_lab.api.routing import Json, Service, api_router
from descent_lab.api.scheduler import MEDIUM, TheScheduler
from descent_lab.api.schemas import requests
from descent_lab.lessons import precompute
from descent_lab.lessons.library import Library, Outline, Scene, SceneRunner, Setup
from descent_lab.runs.service import RunService

router = api_router("/lessons", "Lessons")
library = Library(templates.env)

_NEW_RUN: TypeAdapter[requests.NewRun] = TypeAdapter(requests.AnyNewRun)


class Lessons(BaseModel):
    lessons: list[Outline]


class _Directions(BaseModel):
    """What a set-up may hold besides the body of `POST /api/runs`."""

    model_config = ConfigDict(extra="allow")

    init: dict[str, Any] = Field(default_factory=dict)
    iterations: Annotated[int, Field(ge=1, le=1_000)] = 1_000
    restarts: Annotated[int, Field(ge=1, le=1_000)] = 1


@router.get("", response_model=Lessons)
async def list_lessons(scheduler: TheScheduler) -> Response:
    """The lessons, in their order."""
    return await scheduler.run(lambda: Json(Lessons(lessons=library.outlines())))


@router.get("/{slug}", response_model=Scene)
async def read_scene(
    slug: Annotated[str, Path(description="A lesson's `slug`.", examples=["what-j-measures"])],
    service: Service,
    scheduler: TheScheduler,
    scene: Annotated[int, Query(ge=0, description="Which of its scenes.")] = 0,
) -> Response:
    """One scene, with its text filled in from its runs. All readers get the same frozen runs."""
    # In turn, so that a class that arrives together stores each run once.
    return await scheduler.run(lambda: Json(scene_of(service, slug, scene)), MEDIUM, turn=("lesson", slug))


def scene_of(service: RunService, slug: str, index: int) -> Scene:
    with ExitStack() as stack:

        def stage(setup: Setup) -> tuple[str, precompute.Played]:
            key = json.dumps(setup)
            return stack.enter_context(precompute.staged(service, _best_script(service, key), key))

        runner = SceneRunner(stage, lambda setup, count: _trials(service, json.dumps(setup), count))
        return library.scene(slug, index, runner)


def _script(setup: str) -> tuple[precompute.Script, int]:
    try:
        directions = _Directions.model_validate_json(setup)
        body = _NEW_RUN.validate_python(directions.model_extra)
        start = body.solver_type.start_type.model_validate(directions.init)
    except ValidationError as error:
        raise refusal_of(error) from error
    script = precompute.Script(
        body.solver_type, body.settings(), body.data(), body.name, start, directions.iterations
    )
    return script, directions.restarts


def _best_script(service: RunService, setup: str) -> precompute.Script:
    script, restarts = _script(setup)
    if restarts == 1:
        return script
    ends = _trials(service, setup, restarts)
    return script.seeded(min(range(restarts), key=lambda seed: ends[seed]["J"]))


@lru_cache(maxsize=16)
def _trials(service: RunService, setup: str, count: int) -> list[precompute.Report]:
    """Where the set-up ends from the seeds 0, 1, 2, …"""
    script, _ = _script(setup)
    return [precompute.ending(service, script.seeded(seed)) for seed in range(count)]
