"""What the server has to say about itself."""

from collections.abc import Sequence

from fastapi import Request, Response
from typing_extensions import TypedDict

from descent_lab import __version__
from descent_lab.api.routing import Json, api_router
from descent_lab.api.scheduler import TheScheduler
from descent_lab.api.schemas import responses
from descent_lab.data.examples import ExampleDataset, catalogue
from descent_lab.solvers.descent.presets import FIT_PRESETS, PRESETS, FitPreset, Preset

router = api_router("", "Server")


class Examples(TypedDict):
    datasets: list[ExampleDataset]
    functions: Sequence[Preset]
    fits: Sequence[FitPreset]


@router.get("/health", response_model=responses.Health)
async def health(request: Request) -> Response:
    """Answers 200 once requests are served, or 503 if the solvers could not be loaded.

    A method's first call is slow until it is in `ready_methods`.
    """
    warm_up = request.app.state.warm_up
    ready = warm_up.finished
    return Json(
        responses.Health(
            status="failed" if warm_up.failure else "ok",
            detail=warm_up.failure,
            version=__version__,
            ready=ready,
            ready_methods=warm_up.ready_methods,
            waiting_for=None if ready else "Compiling the solvers for this computer. This happens once.",
            loopback=request.app.state.config.loopback,
        ),
        503 if warm_up.failure else 200,
    )


@router.get("/examples", response_model=Examples)
async def examples(scheduler: TheScheduler) -> Response:
    """The built-in data sets, with a few points of each for a thumbnail, and the built-in functions."""
    return await scheduler.run(
        lambda: Json(Examples(datasets=catalogue(), functions=PRESETS, fits=FIT_PRESETS))
    )
