"""Share links, and runs as files."""

from typing import Annotated

from fastapi import Path, Query, Response, UploadFile
from fastapi.responses import StreamingResponse

from descent_lab.api.routing import Json, RunId, Service, api_router, attachment, example, extra_media_types
from descent_lab.api.scheduler import MEDIUM, TheScheduler
from descent_lab.api.schemas import requests, responses
from descent_lab.runs import saved, shares

router = api_router("", "Sharing")

_WORK_PER_BYTE = 100


@router.post("/runs/{id}/share", status_code=201, response_model=responses.Shared)
async def share(
    run: RunId,
    service: Service,
    scheduler: TheScheduler,
    body: Annotated[requests.Share, example({})] = requests.Share(),
) -> Response:
    """Freeze `step` for others, with its history since the data changed, the clustered columns and any
    `columns` named. It holds nothing else of the original: not its id, its other columns or its erased rows.
    """

    def freeze() -> Response:
        frozen, columns = shares.share(service, run, body.step, body.columns, body.if_revision)
        return Json(responses.Shared(id=frozen.id, key=frozen.revoke_key or "", columns=columns), 201)

    return await scheduler.run(freeze, scheduler.work_of_history(run, passes=1), turn=run)


@router.delete("/shares/{id}", status_code=204)
async def revoke(
    run: Annotated[str, Path(alias="id", description="The `id` that sharing answered.")],
    key: Annotated[str, Query(description="The `key` that sharing answered.")],
    service: Service,
    scheduler: TheScheduler,
) -> None:
    """Revoke a share. Copies that people have already changed stay theirs."""
    await scheduler.run(lambda: shares.revoke(service, run, key))


@router.get(
    "/runs/{id}/file", response_class=StreamingResponse, responses=extra_media_types("application/zip")
)
async def save_run(run: RunId, service: Service, scheduler: TheScheduler) -> Response:
    """The whole run as one file: every column of its data, its settings and its steps."""
    work = scheduler.work_of_history(run, passes=1)
    chunks = await scheduler.run(
        lambda: scheduler.chunks(saved.save(service, run)), lambda: max(work(), MEDIUM)
    )
    return StreamingResponse(chunks, 200, attachment("run.descentlab"), "application/zip")


@router.post("/runs/open", status_code=201, response_model=responses.RunState)
async def open_run(file: UploadFile, service: Service, scheduler: TheScheduler) -> Response:
    """Open a file from `GET /api/runs/{id}/file`, of this or another installation, as a new run."""
    work = max((file.size or 0) * _WORK_PER_BYTE, MEDIUM)
    return await scheduler.run(lambda: Json(saved.open_file(service, file.file).report(), 201), work)
