"""Taking results away: CSV files, and scripts that make a run again."""

import codecs
from itertools import chain
from typing import Annotated, Literal

import orjson
from fastapi import Query, Request, Response
from fastapi.responses import PlainTextResponse, StreamingResponse

from descent_lab.api.routing import AtStep, RunId, Service, api_router, attachment, extra_media_types
from descent_lab.api.scheduler import TheScheduler
from descent_lab.data.options import XLSX, Dialect
from descent_lab.exports import scripts
from descent_lab.runs.snapshot import RunSnapshot

router = api_router("/runs/{id}", "Exports")


@router.get("/export", response_class=StreamingResponse, responses=extra_media_types("text/csv", XLSX))
async def export(
    run: RunId,
    service: Service,
    scheduler: TheScheduler,
    what: Literal["clusters", "centroids", "history"] = "clusters",
    bom: Annotated[
        bool, Query(description="Start with a byte-order mark, by which Excel knows UTF-8.")
    ] = False,
    count_from: Annotated[
        int, Query(ge=0, le=1, description="The first cluster's number; the page's is 1.")
    ] = 0,
    dialect: Annotated[
        Literal["standard", "source"],
        Query(description="`source` is the uploaded file's separator and decimal mark, or a workbook."),
    ] = "standard",
    step: AtStep = None,
) -> Response:
    """A CSV file. Text that a spreadsheet would run as a formula gets a leading `'`.

    `clusters` is the whole table with a `cluster` column, as from `labels?format=csv`. `centroids` are in the
    data's own units. `history` is J at each step up to this one.
    """

    def read(snapshot: RunSnapshot) -> Response:
        # Not at the top, since a start should not wait for polars.
        from descent_lab.data.writing import write
        from descent_lab.exports import csv_files

        form = snapshot.table.dialect if dialect == "source" and snapshot.run.dataset else Dialect()
        if what == "clusters":
            chunks = csv_files.labelled_rows(snapshot, count_from, form)
        elif what == "centroids":
            chunks = write(csv_files.centroids(snapshot, count_from), form)
        else:
            steps = list(map(orjson.loads, service.history(run, snapshot.step.number)))
            chunks = write(csv_files.history(steps), form)
        body = scheduler.chunks(chain([codecs.BOM_UTF8] if bom and not form.workbook else [], chunks))
        return StreamingResponse(
            body, headers=attachment(f"{what}.{form.suffix}"), media_type=form.media_type
        )

    return await scheduler.read(run, step, read)


@router.get("/snippet", response_class=PlainTextResponse)
async def snippet(
    run: RunId,
    request: Request,
    service: Service,
    scheduler: TheScheduler,
    language: Literal["curl", "python"] = "curl",
    step: AtStep = None,
) -> Response:
    """A script that makes a new run, takes it to where this one is, and prints its State.

    An example is named, a small table of numbers is written out, and any other goes by its `dataset` id.
    """
    write = scripts.as_curl if language == "curl" else scripts.as_python
    api = str(request.url.replace(query="")).rsplit("/runs/", 1)[0]
    return await scheduler.read(
        run, step, lambda snapshot: PlainTextResponse(write(scripts.script_of(service, snapshot), api))
    )
