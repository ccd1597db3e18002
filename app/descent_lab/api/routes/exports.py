"""Taking results away: CSV files, and scripts that make a run again."""

import codecs
from itertools import chain
from typing import Annotated, Literal

import orjson
from fastapi import Query, Request, Response
from fastapi.responses import PlainTextResponse, StreamingResponse

from descent_lab.api.routing import AtStep, RunId, Service, api_router, attachment, extra_media_types
from descent_lab.api.scheduler import TheScheduler
from descent_lab.exports import scripts
from descent_lab.runs.snapshot import RunSnapshot

router = api_router("/runs/{id}", "Exports")


@router.get("/export", response_class=StreamingResponse, responses=extra_media_types("text/csv"))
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
    step: AtStep = None,
) -> Response:
    """A CSV file. Text that a spreadsheet would run as a formula gets a leading `'`.

    `clusters` is the whole table with a `cluster` column, as from `labels?format=csv`. `centroids` are in the
    data's own units. `history` is J at each step up to this one.
    """

    def read(snapshot: RunSnapshot) -> Response:
        # Not at the top, since a start should not wait for polars.
        from descent_lab.exports import csv_files

        if what == "clusters":
            chunks = csv_files.labelled_csv(snapshot, count_from)
        elif what == "centroids":
            chunks = iter([csv_files.centroids_csv(snapshot, count_from)])
        else:
            chunks = iter(
                [csv_files.history_csv(list(map(orjson.loads, service.history(run, snapshot.step.number))))]
            )
        body = scheduler.chunks(chain([codecs.BOM_UTF8] if bom else [], chunks))
        return StreamingResponse(body, headers=attachment(f"{what}.csv"), media_type="text/csv")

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

    A small table of numbers is written into the script; any other is named by its `dataset` id.
    """
    write = scripts.as_curl if language == "curl" else scripts.as_python
    api = str(request.url.replace(query="")).rsplit("/runs/", 1)[0]
    return await scheduler.read(
        run, step, lambda snapshot: PlainTextResponse(write(scripts.script_of(service, snapshot), api))
    )
