"""Putting the web app together."""

import signal
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from types import FrameType

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from descent_lab import __version__
from descent_lab.api import refusals
from descent_lab.api.followers import Followers
from descent_lab.api.guard import Guard
from descent_lab.api.routes import (
    about,
    datasets,
    exercises,
    exports,
    lessons,
    optima,
    pages,
    preview,
    profiles,
    reading,
    runs,
    segments,
    sharing,
    stepping,
    trials,
    upload,
    worked,
)
from descent_lab.api.scheduler import Scheduler
from descent_lab.api.warming import WarmUp
from descent_lab.config import Config
from descent_lab.runs.trials import TrialService

_ROUTERS = (
    about,
    upload,
    datasets,
    runs,
    stepping,
    optima,
    trials,
    segments,
    reading,
    profiles,
    exports,
    worked,
    preview,
    sharing,
    lessons,
    exercises,
    pages,
)

_DESCRIPTION = """\
Step through k-means, EM, gradient descent and Newton's method.

Create a run with `POST /api/runs`, and put its `id` into the other calls. Indices count from 0.
A refusal is `{"detail": "..."}`, and never changes what is stored. `converge`, `escape`, `fit` and `sweep`
stream their progress when asked with `Accept: text/event-stream`.
"""


def create_app(config: Config, warm_up: bool = True) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        service = app.state.service = TrialService(config.data_dir, config.quota_bytes)
        scheduler = app.state.scheduler = Scheduler(service)
        app.state.followers = Followers(service, scheduler)
        _set_on_exit_signals(scheduler.stopping)
        if warm_up:
            app.state.warm_up.start()
        yield
        scheduler.close()
        service.database.close()

    app: FastAPI = FastAPIOffline(
        title="Descent Lab",
        version=__version__,
        description=_DESCRIPTION,
        redoc_url=None,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={"tryItOutEnabled": True, "validatorUrl": None, "defaultModelsExpandDepth": 0},
    )
    app.state.config = config
    app.state.warm_up = WarmUp()
    for module in _ROUTERS:
        app.include_router(module.router)
    app.mount("/static", pages.static_files)
    refusals.install(app)
    if config.allow_origin:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=config.allow_origin,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    app.add_middleware(Guard, config=config)
    return app


def _set_on_exit_signals(stopping: threading.Event) -> None:
    """uvicorn waits for open streams before it tells the app to stop, so they must hear of it first."""

    def relay(then: object, number: int, frame: FrameType | None) -> None:
        stopping.set()
        if callable(then):
            then(number, frame)

    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, partial(relay, signal.getsignal(number)))
