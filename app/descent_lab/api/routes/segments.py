"""Segmenting a table: one call to do it, and the calls that describe, name and reuse the result."""

from typing import Annotated, Literal

import numpy as np
from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse

from descent_lab.api.routing import (
    AtStep,
    Bom,
    Json,
    RunId,
    Service,
    api_router,
    attachment,
    example,
    extra_media_types,
    fit_state,
    with_nulls,
)
from descent_lab.api.scheduler import TheScheduler
from descent_lab.api.schemas import requests, responses
from descent_lab.api.schemas import segments as shapes
from descent_lab.api.streams import EVENT_STREAM, long_work, table_file
from descent_lab.data.options import XLSX
from descent_lab.data.table import Table
from descent_lab.errors import BadInput
from descent_lab.model import Progress, no_progress
from descent_lab.runs import solving
from descent_lab.runs.service import RunService
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.segments import prediction
from descent_lab.segments.summary import Summary
from descent_lab.solvers.fit import EFFORT_PASSES
from descent_lab.solvers.stability import RESAMPLES, stability, stability_word

router = api_router("", "Segments")

_SUMMARY_PASSES, _TABLE_PASSES = 2_000, 100
_CUSTOMERS = [{"visits": visits, "spend": spend} for visits, spend in [(1, 9), (2, 12), (9, 310), (11, 280)]]


@router.post(
    "/segment",
    status_code=201,
    response_model=responses.FitState,
    responses=extra_media_types(EVENT_STREAM, status=201),
)
async def segment(
    body: Annotated[shapes.AnySegments, example({"points": _CUSTOMERS, "k": 2})],
    request: Request,
    service: Service,
    scheduler: TheScheduler,
) -> Response:
    """Prepare the columns, choose k if none is given, and fit. The answer is an ordinary converged run.

    Its `recipe` says how each column was used and why. Send it back, changed, to segment again; a column that
    it does not mention is prepared as usual.
    """

    def job(progress: Progress) -> object:
        data, k_max = body.data(), None if "k" in body.model_fields_set else body.k_max
        assert data is not None
        snapshot = solving.segment(
            service, body.solver_type, body.given_settings(), data, body.name, k_max, body.effort, progress
        )
        return fit_state(snapshot, sent_points=body.points is not None)

    return await long_work(
        request, scheduler, job, lambda: 3 * body.work(service) * EFFORT_PASSES[body.effort], status=201
    )


@router.get("/runs/{id}/segments", response_model=Summary, responses=extra_media_types(EVENT_STREAM))
async def segments(
    run: RunId, request: Request, service: Service, scheduler: TheScheduler, step: AtStep = None
) -> Response:
    """Each segment's size, traits, stability and typical rows; each column's profile; a map; why this k."""

    def job(progress: Progress) -> object:
        return service.snapshot(run, step).summary(progress)

    return await long_work(request, scheduler, job, scheduler.work_of(run, _SUMMARY_PASSES))


@router.get(
    "/runs/{id}/stability", response_model=shapes.Stability, responses=extra_media_types(EVENT_STREAM)
)
async def cluster_stability(
    run: RunId, request: Request, service: Service, scheduler: TheScheduler, step: AtStep = None
) -> Response:
    """Each cluster's mean Jaccard agreement over bootstrap resamples, each fitted from fresh starts."""

    def job(progress: Progress) -> shapes.Stability:
        with service.snapshot(run, step).clustering() as clustering:
            found = stability(clustering.solver, clustering.point_labels, progress)
        return {"per_cluster": found, "words": list(map(stability_word, found)), "resamples": RESAMPLES}

    return await long_work(request, scheduler, job, scheduler.work_of(run, _SUMMARY_PASSES))


@router.get("/runs/{id}/report", response_class=HTMLResponse, responses=extra_media_types(XLSX))
async def report(
    run: RunId,
    scheduler: TheScheduler,
    step: AtStep = None,
    form: Annotated[Literal["html", "xlsx"], Query(alias="format")] = "html",
) -> Response:
    """The segments, charts, recipe and caveats as one HTML file; or a workbook, with the labelled rows."""

    def read(snapshot: RunSnapshot) -> Response:
        # Not at the top, since a start should not wait for polars.
        from descent_lab.exports.report.page import report_page
        from descent_lab.exports.report.workbook import report_workbook

        summary, headers = snapshot.summary(no_progress), attachment(f"segments.{form}")
        if form == "xlsx":
            return Response(report_workbook(summary, snapshot.table, snapshot.labels()), 200, headers, XLSX)
        title = snapshot.run.name or "Segments"
        return HTMLResponse(report_page(summary, title, snapshot.step.setup), 200, headers)

    return await scheduler.read(run, step, read, _SUMMARY_PASSES)


@router.post("/runs/{id}/names", response_model=responses.RunState)
async def name_clusters(
    run: RunId,
    body: Annotated[shapes.ClusterNames, example({"names": ["Loyal", "Lapsed", ""]})],
    service: Service,
    scheduler: TheScheduler,
) -> Response:
    """Name the clusters. The names go into every export, and last until the run starts again."""
    names = [" ".join(name.split()) for name in body.names]
    return await scheduler.write(
        run, lambda: Json(service.name_clusters(run, names, body.if_revision).report())
    )


@router.post("/runs/{id}/predict", response_model=shapes.Predicted, responses=extra_media_types("text/csv"))
async def predict(
    run: RunId,
    body: Annotated[shapes.Predict, example({"points": [[3, 9], [7, 4]]})],
    service: Service,
    scheduler: TheScheduler,
    step: AtStep = None,
    form: Annotated[
        Literal["json", "csv", "xlsx", "source"],
        Query(alias="format", description="`source` is the kind of file that the table came as."),
    ] = "json",
    bom: Bom = False,
    count_from: Annotated[int, Query(ge=0, le=1, description="In a file, the first cluster's number.")] = 0,
) -> Response:
    """The clusters of new rows. Columns are matched by name, and prepared as the run's own were.

    A file is the new table with `cluster`, `segment` if the clusters have names, and `distance`.
    """

    def read(snapshot: RunSnapshot) -> Response:
        with snapshot.clustering() as clustering:
            table = _new_table(service, body, clustering.layout.sources)
            found = prediction.predict(clustering, table)
        if form == "json":
            answer = shapes.Predicted(
                labels=with_nulls(found.labels),
                distances=found.distances,
                names=snapshot.names,
                sizes=np.bincount(found.labels + 1, minlength=snapshot.k + 1)[1:].tolist(),
                notes=found.notes,
            )
            return Json(
                answer if found.probabilities is None else {**answer, "probabilities": found.probabilities}
            )
        # Not at the top, since a start should not wait for polars.
        from descent_lab.data import writing
        from descent_lab.exports.csv_files import label_columns

        dialect = {"csv": writing.CSV, "xlsx": writing.WORKBOOK, "source": table.dialect}[form]
        added = {
            **label_columns(found.labels, snapshot.names, count_from),
            "distance": found.distances.round(6),
        }
        chunks = writing.write(writing.Sheet.of_table(table, added, dialect), dialect)
        return table_file(scheduler, "segmented", chunks, dialect, bom)

    return await scheduler.read(
        run, step, read, _TABLE_PASSES if body.points is None else 1 + len(body.points) / 1_000
    )


def _new_table(service: RunService, body: shapes.Predict, columns: list[str]) -> Table:
    if body.points is None:
        return service.table(body.dataset or "")
    if isinstance(body.points, list):
        return requests.table_of_points(body.points, None)
    if len(body.points) and body.points.shape[1] != len(columns):
        raise BadInput(
            f"The points have {body.points.shape[1]} coordinates each, but the run clusters {len(columns)} "
            f"columns; give a list of {len(columns)} numbers for each."
        )
    return Table.of_numbers(body.points, columns)
