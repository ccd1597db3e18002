"""Understanding the clusters: their profiles, their rows, and how they meet a text column."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import BaseModel, Field

from descent_lab.api.lanes import TheLanes
from descent_lab.api.plumbing import AtStep, Binary, Json, RunId, also, api_router
from descent_lab.api.reading import Format
from descent_lab.runs import profiles
from descent_lab.runs.view import View

router = api_router("/runs/{id}", "Reading")

# Parsing text is far slower than a pass over numbers.
_TEXT_PASSES = 10


class Row(BaseModel):
    row: int
    columns: list[str]
    cells: list[str | None] = Field(description="As given; null for a blank cell.")


@router.get("/profiles", response_model=profiles.Profiles)
async def cluster_profiles(run: RunId, lanes: TheLanes, step: AtStep = None) -> Response:
    """Each cluster's size and centroid, and how far each column sets it apart from the whole."""
    return await lanes.read(run, step, lambda view: Json(profiles.profiles(view)))


@router.get("/row", response_model=Row)
async def row_cells(
    run: RunId,
    lanes: TheLanes,
    row: Annotated[int, Query(ge=0, description="Counted from 0.", examples=[0])],
    step: AtStep = None,
) -> Response:
    """One row of the table, with the columns that are not clustered too."""

    def read(view: View) -> Response:
        table = view.table
        return Json({"row": row, "columns": table.names, "cells": table.row(row)})

    return await lanes.read(run, step, read)


@router.get("/groups", response_model=profiles.Groups, responses=also(Binary.media_type))
async def groups(
    run: RunId,
    lanes: TheLanes,
    column: Annotated[str, Query(description="Any column, usually one of text.", examples=["x"])],
    step: AtStep = None,
    form: Format = "json",
) -> Response:
    """A column's values, cross-tabulated against the clusters.

    `binary` gives each row's group instead, as little-endian int16.
    """

    def read(view: View) -> Response:
        if form == "binary":
            return Binary(profiles.coded(view.table, column).codes)
        return Json(profiles.groups(view, column))

    return await lanes.read(run, step, read, _TEXT_PASSES)
