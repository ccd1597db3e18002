"""Datasets from points and from examples."""

from typing import Annotated

from fastapi import Response

from descent_lab.api.routing import DatasetId, Json, Service, api_router, example
from descent_lab.api.scheduler import TheScheduler
from descent_lab.api.schemas.datasets import Dataset, describe
from descent_lab.api.schemas.requests import NewDataset

router = api_router("/datasets", "Datasets")

_WORK_PER_CELL = 100


@router.post("", status_code=201, response_model=Dataset)
async def create_dataset(
    body: Annotated[NewDataset, example({"example": "iris"})], service: Service, scheduler: TheScheduler
) -> Response:
    """Store points, or one of the examples that `GET /api/examples` lists. A dataset never changes."""

    def create() -> Response:
        table = body.table()
        return Json(Dataset(id=service.add_dataset(table), **describe(table)), 201)

    return await scheduler.run(create, body.cells * _WORK_PER_CELL)


@router.get("/{id}", response_model=Dataset)
async def read_dataset(dataset: DatasetId, service: Service, scheduler: TheScheduler) -> Response:
    """Its size, its columns and the notes from reading it."""
    return await scheduler.run(lambda: Json(Dataset(id=dataset, **describe(service.table(dataset)))))


@router.delete("/{id}", status_code=204)
async def delete_dataset(dataset: DatasetId, service: Service, scheduler: TheScheduler) -> None:
    """Refused with 409 while a run uses it."""
    await scheduler.run(lambda: service.datasets.delete(dataset))
