"""The calls that read from a run and change nothing."""

import io
from typing import Annotated, Literal

import numpy as np
import orjson
from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from descent_lab.api import answers, bodies
from descent_lab.api.followers import TheFollowers
from descent_lab.api.lanes import MEDIUM, TheLanes
from descent_lab.api.plumbing import (
    AtStep,
    Binary,
    Json,
    RunId,
    TheLab,
    also,
    api_router,
    attachment,
    example,
    to_json,
)
from descent_lab.api.streams import EVENT_STREAM, event_stream
from descent_lab.errors import TooLarge
from descent_lab.limits import MAX_ANSWER_NUMBERS
from descent_lab.runs import plotting
from descent_lab.runs.lab import Lab
from descent_lab.runs.view import View
from descent_lab.solvers.clustering import Slice

router = api_router("/runs/{id}", "Reading")

Format = Annotated[Literal["json", "binary"], Query(alias="format")]
Column = Annotated[str | None, Query(description="A clustered column; by default the first two.")]

_MOST_STATES = 500
_SLICE_PASSES = 50


def _history(lab: Lab, run: str, last: int) -> orjson.Fragment:
    return orjson.Fragment(b"[" + b",".join(lab.history(run, last)) + b"]")


@router.get("/objective", response_model=answers.ObjectiveWithHistory)
async def objective(run: RunId, lab: TheLab, lanes: TheLanes, step: AtStep = None) -> Response:
    """J, its parts and its history.

    `within` and `between` are about the cluster means, so they add up to `total`. After an assign,
    J − within is what the next update will remove. `per_cluster` adds up to J.
    """

    def read(view: View) -> Response:
        history = _history(lab, run, view.step.number)
        return Json({"J": view.step.state.J, **view.objective().model_dump(), "history": history})

    return await lanes.read(run, step, read)


@router.get("/history", response_model=answers.History)
async def history(run: RunId, lab: TheLab, lanes: TheLanes) -> Response:
    """J at each step up to `last_step`, without a pass over the data."""
    return await lanes.run(lambda: Json({"history": _history(lab, run, lab.find(run).last)}))


@router.get("/states", response_model=answers.States)
async def states(
    run: RunId,
    lab: TheLab,
    lanes: TheLanes,
    first: Annotated[int, Query(ge=0, le=2**53)] = 0,
    last: Annotated[int, Query(ge=0)] = 2**53,
) -> Response:
    """The States of consecutive steps: at most 500, and fewer where they are very large."""

    def read() -> Response:
        most = min(_MOST_STATES, max(1, MAX_ANSWER_NUMBERS // lab.view(run).step.numbers))
        return Json(
            {"states": [view.report() for view in lab.views(run, first, min(last, first + most - 1))]}
        )

    return await lanes.run(read, min(lanes.work_of(run, _MOST_STATES / 10), MEDIUM))


@router.get("/points", response_model=answers.Points, responses=also(Binary.media_type))
async def points(run: RunId, lanes: TheLanes, step: AtStep = None, form: Format = "json") -> Response:
    """The clustered columns in the data's own units, with null for a row that is left out.

    `binary` is little-endian float64, column after column, with NaN for null.
    """

    def read(view: View) -> Response:
        setup = view.step.setup
        if form == "binary":
            chunks = (bytes(Binary(column).body) for column in view.columns())
            return StreamingResponse(lanes.chunks(chunks), media_type=Binary.media_type)
        if setup.rows * len(setup.columns) > MAX_ANSWER_NUMBERS:
            raise TooLarge(f"JSON is limited to {MAX_ANSWER_NUMBERS:,} numbers; ask for format=binary.")
        columns = list(view.columns())
        return Json({"columns": setup.columns, "points": np.column_stack(columns) if columns else []})

    return await lanes.read(run, step, read)


@router.get("/projection", response_model=answers.Plane, responses=also(Binary.media_type))
async def projection(
    run: RunId,
    lanes: TheLanes,
    step: AtStep = None,
    x: Column = None,
    y: Column = None,
    pca: Annotated[bool, Query(description="The first two principal components instead.")] = False,
    form: Format = "json",
) -> Response:
    """The plane to plot on. `binary` gives the points on it, laid out as by `points`."""

    def read(view: View) -> Response:
        if form == "binary":
            return Binary(np.array(plotting.coordinates(view, x, y, pca)))
        return Json(plotting.plane(view, x, y, pca))

    return await lanes.read(run, step, read)


@router.get("/labels", response_model=answers.Labels, responses=also("text/csv", Binary.media_type))
async def labels(
    run: RunId,
    lanes: TheLanes,
    step: AtStep = None,
    form: Annotated[Literal["json", "csv", "npy", "binary"], Query(alias="format")] = "json",
) -> Response:
    """One cluster for each row of the data; null for a row that is left out or not yet assigned.

    `csv` is the whole table with a `cluster` column.
    `npy` and `binary` (little-endian int16) use -1 for null.
    """

    def read(view: View) -> Response:
        if form == "csv":
            # Not at the top, since a start should not wait for polars.
            from descent_lab.runs.exports import labelled_csv

            chunks = lanes.chunks(labelled_csv(view))
            return StreamingResponse(chunks, headers=attachment("clusters.csv"), media_type="text/csv")
        found = view.labels()
        if form == "binary":
            return Binary(found)
        if form == "npy":
            np.save(file := io.BytesIO(), found.astype(np.int32))
            return Response(file.getvalue(), headers=attachment("labels.npy"), media_type=Binary.media_type)
        return Json({"labels": orjson.Fragment(to_json(found).replace(b"-1", b"null"))})

    return await lanes.read(run, step, read)


@router.get("/blend", response_class=Binary, responses=also(Binary.media_type))
async def blend(
    run: RunId,
    lanes: TheLanes,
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
    return await lanes.read(run, step, lambda view: Binary(view.blend(colours)))


@router.get("/explain", response_model=answers.Explained)
async def explain(
    run: RunId,
    lanes: TheLanes,
    row: Annotated[int, Query(ge=0, description="Counted from 0.", examples=[0])],
    step: AtStep = None,
) -> Response:
    """One point's squared distance to each centroid, and for a mixture its responsibilities."""
    return await lanes.read(run, step, lambda view: Json(view.explain(row)))


@router.get("/slice", response_model=Slice)
async def slice_view(run: RunId, lanes: TheLanes, step: AtStep = None) -> Response:
    """At an assign step: the objective and the surrogate, along the line of the next update."""
    return await lanes.read(run, step, lambda view: Json(view.slice()), _SLICE_PASSES)


@router.post("/predict", response_model=answers.Prediction)
async def predict(
    run: RunId,
    body: Annotated[bodies.Predict, example({"points": [[3, 9], [7, 4]]})],
    lanes: TheLanes,
    step: AtStep = None,
) -> Response:
    """The clusters of new points, given in the data's own units."""

    def read(view: View) -> Response:
        found, probabilities = view.predict(body.points)
        return Json({"labels": found} | ({} if probabilities is None else {"probabilities": probabilities}))

    return await lanes.read(run, step, read, passes=1 + len(body.points) / 1_000)


@router.get("/events", response_class=StreamingResponse, responses=also(EVENT_STREAM))
async def events(run: RunId, lab: TheLab, followers: TheFollowers) -> Response:
    """Follow a run: a `revision` event now and after each change, and `deleted` at its end."""
    lab.find(run)
    return event_stream(followers.follow(run))
