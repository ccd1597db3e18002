"""Datasets from points and from examples."""

from typing import Annotated

from fastapi import Response

from descent_lab.api import answers
from descent_lab.api.bodies import NewDataset
from descent_lab.api.lanes import TheLanes
from descent_lab.api.plumbing import DatasetId, Json, TheLab, api_router, example

router = api_router("/datasets", "Datasets")

_WORK_PER_CELL = 100


@router.post("", status_code=201, response_model=answers.Dataset)
async def create_dataset(
    body: Annotated[NewDataset, example({"example": "iris"})], lab: TheLab, lanes: TheLanes
) -> Response:
    """Store points, or one of the examples that `GET /api/examples` lists. A dataset never changes."""

    def create() -> Response:
        table = body.table()
        return Json(answers.describe(lab.add_dataset(table), table), 201)

    return await lanes.run(create, body.cells * _WORK_PER_CELL)


@router.get("/{id}", response_model=answers.Dataset)
async def read_dataset(dataset: DatasetId, lab: TheLab, lanes: TheLanes) -> Response:
    """Its size, its columns and the notes from reading it."""
    return await lanes.run(lambda: Json(answers.describe(dataset, lab.table(dataset))))


@router.delete("/{id}", status_code=204)
async def delete_dataset(dataset: DatasetId, lab: TheLab, lanes: TheLanes) -> None:
    """Refused with 409 while a run uses it."""
    await lanes.run(lambda: lab.datasets.delete(dataset))
