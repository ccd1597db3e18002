"""Share links, and runs as files."""

from typing import Annotated

from fastapi import Path, Query, Response, UploadFile
from fastapi.responses import StreamingResponse

from descent_lab.api import answers, bodies
from descent_lab.api.lanes import MEDIUM, TheLanes
from descent_lab.api.plumbing import Json, RunId, TheLab, also, api_router, attachment, example
from descent_lab.runs import saved, shares

router = api_router("", "Sharing")

_WORK_PER_BYTE = 100


@router.post("/runs/{id}/share", status_code=201, response_model=answers.Shared)
async def share(
    run: RunId, lab: TheLab, lanes: TheLanes, body: Annotated[bodies.Share, example({})] = bodies.Share()
) -> Response:
    """Freeze a copy for others: the clustered columns, any `columns` named, and the steps.

    It reveals nothing else of the original: not its id, its other columns or its erased rows. So after an
    edit of the data, its history begins at the next init, or else anew from the centroids at `step`.
    """

    def freeze() -> Response:
        view, columns = shares.share(lab, run, body.step, body.columns, body.if_revision)
        return Json({"id": view.run.id, "key": view.run.revoke_key, "columns": columns}, 201)

    return await lanes.write(run, freeze)


@router.delete("/shares/{id}", status_code=204)
async def revoke(
    run: Annotated[str, Path(alias="id", description="The `id` that sharing answered.")],
    key: Annotated[str, Query(description="The `key` that sharing answered.")],
    lab: TheLab,
    lanes: TheLanes,
) -> None:
    """Revoke a share. Copies that people have already changed stay theirs."""
    await lanes.run(lambda: shares.revoke(lab, run, key))


@router.get("/runs/{id}/file", response_class=StreamingResponse, responses=also("application/zip"))
async def save_run(run: RunId, lab: TheLab, lanes: TheLanes) -> Response:
    """The whole run as one file: every column of its data, its settings and its steps."""
    chunks = await lanes.run(lambda: lanes.chunks(saved.save(lab, run)), max(lanes.work_of(run), MEDIUM))
    return StreamingResponse(chunks, 200, attachment("run.descentlab"), "application/zip")


@router.post("/runs/open", status_code=201, response_model=answers.State)
async def open_run(file: UploadFile, lab: TheLab, lanes: TheLanes) -> Response:
    """Open a file from `GET /api/runs/{id}/file`, of this or another installation, as a new run."""
    work = max((file.size or 0) * _WORK_PER_BYTE, MEDIUM)
    return await lanes.run(lambda: Json(saved.open_file(lab, file.file).report(), 201), work)
