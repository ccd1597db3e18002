"""Local optima and the choice of k: solving a run, sweeping k, many starts, and k-means++ in slow motion."""

from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
from fastapi import Query, Request, Response

from descent_lab.api.routing import (
    AtStep,
    Binary,
    Format,
    Json,
    RunId,
    Service,
    api_router,
    example,
    extra_media_types,
)
from descent_lab.api.scheduler import TheScheduler
from descent_lab.api.schemas import optima as shapes
from descent_lab.api.schemas import responses
from descent_lab.api.streams import EVENT_STREAM, long_work
from descent_lab.errors import BadInput
from descent_lab.limits import MAX_ITERATIONS, MAX_K, MAX_SEED
from descent_lab.model import Progress
from descent_lab.runs import actions, fitting, solving
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.solvers import many_starts as starts
from descent_lab.solvers.fit import EFFORT_PASSES
from descent_lab.solvers.kernels.distances import nearest
from descent_lab.solvers.kmeans.seeding import plus_plus
from descent_lab.solvers.silhouette import Silhouette

router = api_router("", "Local optima")

_POINTS = [[0, 0], [0, 1], [1, 0], [8, 8], [8, 9], [9, 8], [0, 9], [1, 8], [1, 9]]
_USUAL_SWEEP, _USUAL_SOLVE, _USUAL_STARTS = shapes.RunSweep(), shapes.Solve(), shapes.ManyStarts()
_SEEDING_PASSES = 5
_SILHOUETTE_PASSES = 2_000

Picked = Annotated[
    str,
    Query(
        pattern=rf"^([0-9]{{1,9}}(,[0-9]{{1,9}}){{0,{MAX_K - 1}}})?$",
        description="The rows picked so far, with commas between.",
        openapi_examples={"example": {"value": "0,3"}},
    ),
]


def _sweep_passes(ks: range, effort: str) -> int:
    return len(ks) * (EFFORT_PASSES[effort] + _SILHOUETTE_PASSES)


@router.post(
    "/sweep",
    status_code=201,
    response_model=shapes.Swept,
    responses=extra_media_types(EVENT_STREAM, status=201),
)
async def sweep_k(
    body: Annotated[shapes.AnySweep, example({"points": _POINTS, "k_min": 1, "k_max": 5})],
    request: Request,
    service: Service,
    scheduler: TheScheduler,
) -> Response:
    """Fit each k from `k_min` to `k_max`, store a run for each, and suggest one.

    The suggestion is the k whose clusters have valleys between them, or for a mixture the sound fit with
    the lowest BIC.
    A sweep that fails or is cancelled stores nothing.
    """

    def job(progress: Progress) -> object:
        found = solving.store_sweep(
            service, *body.draft(service), body.ks, body.effort, progress, body.or_fewer
        )
        return shapes.swept(*found)

    def work() -> float:
        return body.model_copy(update={"k": body.k_max}).work(service) * _sweep_passes(body.ks, body.effort)

    return await long_work(request, scheduler, job, work, status=201)


@router.post("/runs/{id}/sweep", response_model=shapes.Surveyed, responses=extra_media_types(EVENT_STREAM))
async def sweep_run(
    run: RunId,
    request: Request,
    service: Service,
    scheduler: TheScheduler,
    body: Annotated[shapes.RunSweep, example({"k_min": 1, "k_max": 5})] = _USUAL_SWEEP,
) -> Response:
    """A sweep with this run's points and settings. It stores nothing; `solve` takes up one of its k."""

    def job(progress: Progress) -> object:
        snapshot = service.snapshot(run, body.step)
        if body.settings:
            snapshot = snapshot.at(
                actions.change_settings(snapshot, body.settings.model_dump(exclude_unset=True))[0]
            )
        return shapes.surveyed(fitting.survey(snapshot, body.ks, body.effort, progress, body.or_fewer))

    return await long_work(
        request, scheduler, job, scheduler.work_of(run, _sweep_passes(body.ks, body.effort))
    )


@router.post("/runs/{id}/solve", response_model=responses.RunState, responses=extra_media_types(EVENT_STREAM))
async def solve(
    run: RunId,
    request: Request,
    service: Service,
    scheduler: TheScheduler,
    body: Annotated[shapes.Solve, example({"effort": "default"})] = _USUAL_SOLVE,
) -> Response:
    """`fit` within this run: search, init at the best start found, and converge.

    Cancelling it during the search records nothing.
    """

    def job(progress: Progress) -> object:
        start = body.fields_not_in(shapes.Solving)
        begin = partial(
            fitting.solve,
            k=body.k,
            effort=body.effort,
            start=start,
            searched=body.searched,
            progress=progress,
        )
        service.extend(run, actions.chain(*body.preludes(service), begin), body.if_revision)
        return solving.converge(service, run, MAX_ITERATIONS, progress).report()

    return await long_work(
        request, scheduler, job, scheduler.work_of(run, EFFORT_PASSES[body.effort]), turn=run
    )


@router.post("/runs/{id}/starts", response_model=starts.Gallery, responses=extra_media_types(EVENT_STREAM))
async def many_starts(
    run: RunId,
    request: Request,
    service: Service,
    scheduler: TheScheduler,
    body: Annotated[shapes.ManyStarts, example({"each": 5})] = _USUAL_STARTS,
) -> Response:
    """Descend from many starts, and list the distinct ends. It stores nothing.

    Seeds count up from the run's own. To replay an end, send its `start` and `seed` to `init`.
    """

    def job(progress: Progress) -> object:
        fresh = actions.restarted(service.snapshot(run, body.step))
        with fresh.cluster_solver(started=False) as solver:
            gallery = starts.many_starts(solver, body.starts, body.each, progress)
        return replace(gallery, rows=fresh.selection.rows_of(np.asarray(gallery.rows, np.int64)))

    return await long_work(
        request, scheduler, job, scheduler.work_of(run, 4 * body.each * EFFORT_PASSES["single"])
    )


@router.get("/runs/{id}/seeding", response_model=shapes.Seeding, responses=extra_media_types(EVENT_STREAM))
async def seeding(
    run: RunId,
    request: Request,
    service: Service,
    scheduler: TheScheduler,
    step: AtStep = None,
    seed: Annotated[int | None, Query(ge=0, le=MAX_SEED, description="By default the run's.")] = None,
) -> Response:
    """The rows that k-means++ picks, in order: the centroids of an init with that start and seed."""

    def job(progress: Progress) -> object:
        fresh = actions.restarted(service.snapshot(run, step))
        with fresh.cluster_solver(started=False) as solver:
            points, used = solver.points, solver.settings.seed if seed is None else seed
        picks = plus_plus(points, fresh.k, np.random.default_rng(used), progress)
        centroids = points.scaling.to_own(points.rows(picks))
        return shapes.Seeding(seed=used, rows=fresh.selection.rows_of(picks), centroids=centroids)

    return await long_work(request, scheduler, job, scheduler.work_of(run, _SEEDING_PASSES), brief=True)


@router.get(
    "/runs/{id}/seeding/chances",
    response_model=shapes.Chances,
    responses=extra_media_types(Binary.media_type),
)
async def chances(
    run: RunId, scheduler: TheScheduler, picked: Picked = "", step: AtStep = None, form: Format = "json"
) -> Response:
    """Each row's chance in k-means++'s next draw: its share of the squared distances to the nearest pick.

    Of a few such draws, the one that lowers J most is picked. `binary` is little-endian float32.
    """
    rows = [int(row) for row in picked.split(",") if row]

    def read(snapshot: RunSnapshot) -> Response:
        snapshot.need_clusters()
        chosen = actions.restarted(
            snapshot, snapshot.step.setup.settings.model_copy(update={"k": 1})
        ).selection
        indices = [chosen.point_of(row) if row < snapshot.step.setup.rows else None for row in rows]
        if None in indices:
            row = rows[indices.index(None)]
            raise BadInput(f"Row {row + 1:,} is not among those clustered; `picked` counts rows from 0.")
        points = chosen.points
        weights = nearest(points, points.rows(np.array(indices)))[1] if rows else np.ones(points.count)
        found = chosen.per_row(weights / (weights.sum() or 1), 0)
        return Binary(found.astype(np.float32)) if form == "binary" else Json(shapes.Chances(chances=found))

    return await scheduler.read(run, step, read, 1 + len(rows) / 8)


@router.get("/runs/{id}/silhouette", response_model=Silhouette, responses=extra_media_types(EVENT_STREAM))
async def silhouette(
    run: RunId, request: Request, service: Service, scheduler: TheScheduler, step: AtStep = None
) -> Response:
    """The mean silhouette of the last assign's clusters: exact up to 20,000 rows, and then of a `sample`."""

    def job(progress: Progress) -> object:
        return service.snapshot(run, step).silhouette(progress)

    return await long_work(request, scheduler, job, scheduler.work_of(run, _SILHOUETTE_PASSES))
