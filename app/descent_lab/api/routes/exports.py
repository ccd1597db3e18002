"""Taking results away: tables, pictures, and scripts that make a run again."""

from typing import Annotated, Literal

from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse, StreamingResponse

from descent_lab.api.routing import AtStep, Bom, RunId, Service, api_router, attachment, extra_media_types
from descent_lab.api.scheduler import MEDIUM, TheScheduler
from descent_lab.api.streams import table_file
from descent_lab.data.options import XLSX
from descent_lab.exports import scripts
from descent_lab.exports.page import page_html
from descent_lab.runs import shares
from descent_lab.runs.snapshot import RunSnapshot

router = api_router("/runs/{id}", "Exports")

# Compressing a pixel takes about as long as this many passes over it.
_PICTURE_PASSES = 5
_PAGE_PASSES = 100


@router.get("/export", response_class=StreamingResponse, responses=extra_media_types("text/csv", XLSX))
async def export(
    run: RunId,
    service: Service,
    scheduler: TheScheduler,
    what: Literal["clusters", "centroids", "history"] = "clusters",
    bom: Bom = False,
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
        from descent_lab.data.writing import CSV, write
        from descent_lab.exports import csv_files

        form = snapshot.table.dialect if dialect == "source" and snapshot.run.dataset else CSV
        if what == "clusters":
            chunks = csv_files.labelled_rows(snapshot, count_from, form)
        elif what == "centroids":
            chunks = write(csv_files.centroids(snapshot, count_from), form)
        else:
            chunks = write(csv_files.history(service.entries(run, snapshot.step.number)), form)
        return table_file(scheduler, what, chunks, form, bom)

    return await scheduler.read(run, step, read)


@router.get("/picture", response_class=Response, responses=extra_media_types("image/png"))
async def picture(
    run: RunId,
    service: Service,
    scheduler: TheScheduler,
    dataset: Annotated[
        str | None, Query(description="Another uploaded picture, to paint with this run's palette.")
    ] = None,
    original: Annotated[bool, Query(description="The picture in its own colours instead.")] = False,
    step: AtStep = None,
) -> Response:
    """A picture with each pixel in its centroid's colour: a palette PNG, or full colour past k = 256.

    Before the first assign, each pixel takes the colour of the centroid that it would be assigned to.
    """

    def paint() -> Response:
        # Not at the top, since a start should not wait for Pillow.
        from descent_lab.data.pictures import original_png
        from descent_lab.exports.picture import repainted

        snapshot, other = service.snapshot(run, step), service.table(dataset) if dataset else None
        png = original_png(other or snapshot.table) if original else repainted(snapshot, other)
        return Response(png, media_type="image/png")

    # Another picture may be far larger than the run's own.
    return await scheduler.run(paint, MEDIUM if dataset else scheduler.work_of(run, _PICTURE_PASSES))


@router.get("/page", response_class=HTMLResponse)
async def web_page(
    run: RunId,
    service: Service,
    scheduler: TheScheduler,
    x: Annotated[str | None, Query(description="With `y`, the clustered columns to plot.")] = None,
    y: str | None = None,
    step: AtStep = None,
) -> Response:
    """One HTML file that replays the run up to this step, with no server. It holds what a share would.

    A big run holds a sample of its rows, and a very long one its last steps. The page says so.
    """

    def write() -> Response:
        held = shares.excerpt(service, service.snapshot(run, step))
        return HTMLResponse(page_html(held.snapshots, x=x, y=y), headers=attachment("run.html"))

    work = scheduler.work_of(run, _PAGE_PASSES)
    return await scheduler.run(write, lambda: max(work(), MEDIUM))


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
