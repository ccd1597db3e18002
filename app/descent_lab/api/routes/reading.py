"""The calls that read from a run and change nothing."""

import io
from typing import Annotated, Literal

import numpy as np
import orjson
from fastapi import Query, Request, Response
from fastapi.responses import StreamingResponse

from descent_lab.api.followers import TheFollowers
from descent_lab.api.routing import (
    AtStep,
    Binary,
    Format,
    Json,
    RunId,
    Service,
    api_router,
    attachment,
    extra_media_types,
    with_nulls,
)
from descent_lab.api.scheduler import MEDIUM, TheScheduler
from descent_lab.api.schemas import responses
from descent_lab.api.streams import EVENT_STREAM, event_stream, long_work, table_file
from descent_lab.data.options import Dialect
from descent_lab.data.projection import Projection
from descent_lab.errors import TooLarge
from descent_lab.limits import MAX_ANSWER_NUMBERS
from descent_lab.model import Progress, to_json
from descent_lab.runs.service import RunService
from descent_lab.runs.snapshot import Explained, RunSnapshot
from descent_lab.solvers.clustering import Slice

router = api_router("/runs/{id}", "Reading")

Column = Annotated[str | None, Query(description="A clustered column; by default the first two.")]

_MOST_STATES = 500
_STATES_BYTES = 32 * 2**20
_SLICE_PASSES = 50


def _history(service: RunService, run: str, last: int) -> orjson.Fragment:
    return orjson.Fragment(b"[" + b",".join(service.history(run, last)) + b"]")


@router.get("/objective", response_model=responses.ObjectiveWithHistory)
async def objective(run: RunId, service: Service, scheduler: TheScheduler, step: AtStep = None) -> Response:
    """J, its parts and its history.

    `within` and `between` are about the cluster means, so they add up to `total`. After an assign,
    J − within is what the next update will remove. `per_cluster` adds up to J.
    """

    def read(snapshot: RunSnapshot) -> Response:
        history = _history(service, run, snapshot.step.number)
        return Json(
            dict(
                responses.ObjectiveWithHistory.model_construct(
                    J=snapshot.step.state.J, history=history, **dict(snapshot.objective())
                )
            )
        )

    return await scheduler.read(run, step, read)


@router.get("/history", response_model=responses.History)
async def history(run: RunId, service: Service, scheduler: TheScheduler) -> Response:
    """J at each step up to `last_step`, without a pass over the data."""
    return await scheduler.run(
        lambda: Json(responses.History(history=_history(service, run, service.find(run).last))),
        scheduler.work_of_history(run, at_most=MEDIUM),
    )


@router.get("/states", response_model=responses.States)
async def states(
    run: RunId,
    service: Service,
    scheduler: TheScheduler,
    first: Annotated[int, Query(ge=0, le=2**53)] = 0,
    last: Annotated[int, Query(ge=0)] = 2**53,
) -> Response:
    """The States of consecutive steps: at most 500, and none more once they take 32 MB."""

    def read() -> Response:
        found, size = [], 0
        for snapshot in service.walk(run, first, min(last, first + _MOST_STATES - 1)):
            found.append(orjson.Fragment(state := to_json(snapshot.report())))
            if (size := size + len(state)) > _STATES_BYTES:
                break
        return Json(responses.States(states=found))

    return await scheduler.run(read, scheduler.work_of_history(run, at_most=MEDIUM))


@router.get("/points", response_model=responses.Points, responses=extra_media_types(Binary.media_type))
async def points(run: RunId, scheduler: TheScheduler, step: AtStep = None, form: Format = "json") -> Response:
    """The clustered columns in the data's own units, with null for a row that is left out.

    `binary` is little-endian float64, column after column, with NaN for null.
    """

    def read(snapshot: RunSnapshot) -> Response:
        setup = snapshot.step.setup
        if form == "binary":
            chunks = (bytes(Binary(column).body) for column in snapshot.columns())
            return StreamingResponse(scheduler.chunks(chunks), media_type=Binary.media_type)
        if setup.rows * len(setup.columns) > MAX_ANSWER_NUMBERS:
            raise TooLarge(f"JSON is limited to {MAX_ANSWER_NUMBERS:,} numbers; ask for format=binary.")
        columns = list(snapshot.columns())
        return Json(responses.Points(columns=setup.columns, points=np.column_stack(columns or [np.empty(0)])))

    return await scheduler.read(run, step, read)


@router.get("/projection", response_model=Projection, responses=extra_media_types(Binary.media_type))
async def projection(
    run: RunId,
    scheduler: TheScheduler,
    step: AtStep = None,
    x: Column = None,
    y: Column = None,
    pca: Annotated[bool, Query(description="The first two principal components instead.")] = False,
    form: Format = "json",
) -> Response:
    """The plane to plot on. `binary` gives the points on it, laid out as by `points`."""

    def read(snapshot: RunSnapshot) -> Response:
        if form == "binary":
            return Binary(np.array(snapshot.coordinates(x, y, pca)))
        return Json(snapshot.plane(x, y, pca))

    return await scheduler.read(run, step, read)


@router.get(
    "/labels", response_model=responses.Labels, responses=extra_media_types("text/csv", Binary.media_type)
)
async def labels(
    run: RunId,
    scheduler: TheScheduler,
    step: AtStep = None,
    form: Annotated[Literal["json", "csv", "npy", "binary"], Query(alias="format")] = "json",
) -> Response:
    """One cluster for each row of the data; null for a row that is left out or not yet assigned.

    `csv` is the whole table with a `cluster` column.
    `npy` and `binary` (little-endian int16) use -1 for null.
    """

    def read(snapshot: RunSnapshot) -> Response:
        if form == "csv":
            # Not at the top, since a start should not wait for polars.
            from descent_lab.exports.csv_files import labelled_rows

            return table_file(scheduler, "clusters", labelled_rows(snapshot), Dialect())
        found = snapshot.labels()
        if form == "binary":
            return Binary(found)
        if form == "npy":
            np.save(file := io.BytesIO(), found.astype(np.int32))
            return Response(file.getvalue(), headers=attachment("labels.npy"), media_type=Binary.media_type)
        return Json(responses.Labels(labels=with_nulls(found)))

    return await scheduler.read(run, step, read)


@router.get("/blend", response_class=Binary, responses=extra_media_types(Binary.media_type))
async def blend(
    run: RunId,
    scheduler: TheScheduler,
    palette: Annotated[
        str,
        Query(
            pattern="^[0-9a-fA-F]{6}(,[0-9a-fA-F]{6})*$",
            max_length=7_000,
            description="The clusters' colours, used in a cycle.",
            examples=["0072b2,e69f00"],
        ),
    ],
    step: AtStep = None,
) -> Response:
    """Three bytes for each row: the clusters' colours, mixed by that point's responsibilities."""
    colours = np.frombuffer(bytes.fromhex(palette.replace(",", "")), np.uint8).reshape(-1, 3).astype(float)
    return await scheduler.read(run, step, lambda snapshot: Binary(snapshot.blend(colours)))


@router.get("/explain", response_model=Explained)
async def explain(
    run: RunId,
    scheduler: TheScheduler,
    row: Annotated[int, Query(ge=0, description="Counted from 0.", examples=[0])],
    step: AtStep = None,
) -> Response:
    """One point's squared distance to each centroid, and for a mixture its responsibilities."""
    return await scheduler.read(run, step, lambda snapshot: Json(snapshot.explain(row)))


@router.get("/slice", response_model=Slice, responses=extra_media_types(EVENT_STREAM))
async def slice_view(
    run: RunId, request: Request, service: Service, scheduler: TheScheduler, step: AtStep = None
) -> Response:
    """At an assign step: the objective and the surrogate, along the line of the next update."""

    def job(progress: Progress) -> object:
        return service.snapshot(run, step).slice(progress)

    work = scheduler.work_of(run, _SLICE_PASSES)
    return await long_work(request, scheduler, job, work, turn=("slice", run), brief=True)


@router.get("/events", response_class=StreamingResponse, responses=extra_media_types(EVENT_STREAM))
async def events(run: RunId, service: Service, scheduler: TheScheduler, followers: TheFollowers) -> Response:
    """Follow a run: a `revision` event now and after each change, and `deleted` at its end."""
    await scheduler.look_up(lambda: service.find(run))
    return event_stream(followers.follow(run))
