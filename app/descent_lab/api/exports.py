"""Taking results away: CSV files, and scripts that make a run again."""

import codecs
from itertools import chain
from typing import Annotated, Literal

import orjson
from fastapi import Query, Request, Response
from fastapi.responses import PlainTextResponse, StreamingResponse

from descent_lab.api.lanes import TheLanes
from descent_lab.api.plumbing import AtStep, RunId, TheLab, also, api_router, attachment
from descent_lab.runs import snippets
from descent_lab.runs.view import View

router = api_router("/runs/{id}", "Exports")


@router.get("/export", response_class=StreamingResponse, responses=also("text/csv"))
async def export(
    run: RunId,
    lab: TheLab,
    lanes: TheLanes,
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

    def read(view: View) -> Response:
        # Not at the top, since a start should not wait for polars.
        from descent_lab.runs import exports

        if what == "clusters":
            chunks = exports.labelled_csv(view, count_from)
        elif what == "centroids":
            chunks = iter([exports.centroids_csv(view, count_from)])
        else:
            chunks = iter([exports.history_csv(list(map(orjson.loads, lab.history(run, view.step.number))))])
        body = lanes.chunks(chain([codecs.BOM_UTF8] if bom else [], chunks))
        return StreamingResponse(body, headers=attachment(f"{what}.csv"), media_type="text/csv")

    return await lanes.read(run, step, read)


@router.get("/snippet", response_class=PlainTextResponse)
async def snippet(
    run: RunId,
    request: Request,
    lab: TheLab,
    lanes: TheLanes,
    language: Literal["curl", "python"] = "curl",
    step: AtStep = None,
) -> Response:
    """A script that makes a new run, takes it to where this one is, and prints its State.

    A small table of numbers is written into the script; any other is named by its `dataset` id.
    """
    write = snippets.as_curl if language == "curl" else snippets.as_python
    api = str(request.url.replace(query="")).rsplit("/runs/", 1)[0]
    return await lanes.read(
        run, step, lambda view: PlainTextResponse(write(snippets.script_of(lab, view), api))
    )
