"""Understanding the clusters: their profiles, their rows, and how they meet a text column."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import BaseModel, Field

from descent_lab.api.routing import AtStep, Binary, Format, Json, RunId, api_router, extra_media_types
from descent_lab.api.scheduler import TheScheduler
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.segments import profiles

router = api_router("/runs/{id}", "Reading")

# Parsing text is far slower than a pass over numbers.
_TEXT_PASSES = 10


class Row(BaseModel):
    row: int
    columns: list[str]
    cells: list[str | None] = Field(description="As given; null for a blank cell.")


@router.get("/profiles", response_model=profiles.Profiles)
async def cluster_profiles(run: RunId, scheduler: TheScheduler, step: AtStep = None) -> Response:
    """Each cluster's size and centroid, and how far each column sets it apart from the whole."""

    def read(snapshot: RunSnapshot) -> Response:
        state, columns = snapshot.step.state, snapshot.step.setup.columns
        with snapshot.cluster_solver() as solver:
            return Json(
                profiles.profiles(solver.points, columns, solver.centroids(state), solver.labels(state))
            )

    return await scheduler.read(run, step, read)


@router.get("/row", response_model=Row)
async def row_cells(
    run: RunId,
    scheduler: TheScheduler,
    row: Annotated[int, Query(ge=0, description="Counted from 0.", examples=[0])],
    step: AtStep = None,
) -> Response:
    """One row of the table, with the columns that are not clustered too."""

    def read(snapshot: RunSnapshot) -> Response:
        table = snapshot.table
        return Json(Row(row=row, columns=table.names, cells=table.row(row)))

    return await scheduler.read(run, step, read)


@router.get("/groups", response_model=profiles.Groups, responses=extra_media_types(Binary.media_type))
async def groups(
    run: RunId,
    scheduler: TheScheduler,
    column: Annotated[str, Query(description="Any column, usually one of text.", examples=["x"])],
    step: AtStep = None,
    form: Format = "json",
) -> Response:
    """A column's values, cross-tabulated against the clusters.

    `binary` gives each row's group instead, as little-endian int16.
    """

    def read(snapshot: RunSnapshot) -> Response:
        if form == "binary":
            return Binary(profiles.coded(snapshot.table, column).codes)
        return Json(profiles.groups(snapshot.table, column, snapshot.labels(), snapshot.k))

    return await scheduler.read(run, step, read, _TEXT_PASSES)
