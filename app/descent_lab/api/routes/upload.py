"""Datasets from files."""

import hashlib
import threading
from typing import TYPE_CHECKING, Annotated

from fastapi import Form, Query, Response, UploadFile
from pydantic import Field

from descent_lab.api.routing import DatasetId, Json, Service, api_router
from descent_lab.api.scheduler import TheScheduler
from descent_lab.api.schemas.datasets import Rows, TablePreview, Uploaded, describe
from descent_lab.data.options import ReadOptions
from descent_lab.errors import TooLarge

if TYPE_CHECKING:
    from descent_lab.data.reading import Reading

router = api_router("/datasets", "Datasets")

_HEAD_ROWS = 12
_MOST_CELLS = 100_000
# Even a small file may unpack to much more, so reading is never light work.
_LEAST_WORK, _WORK_PER_BYTE = 1e8, 100

_REMEMBERED_BYTES, _REMEMBERED_SECONDS = 2**27, 120
# The last file that was previewed, since its upload usually follows.
_previewed: dict[str, "Reading"] = {}


class Upload(ReadOptions):
    file: Annotated[
        UploadFile,
        Field(description="Delimited text, a workbook, JSON, ARFF, parquet, npy or a picture; or a zip."),
    ]

    @property
    def work(self) -> float:
        return _LEAST_WORK + _WORK_PER_BYTE * (self.file.size or 0)

    def read(self, remember: bool = False) -> "Reading":
        """A reading that is remembered serves the next request for the same file and options."""
        # Not at the top, since a start should not wait for polars.
        from descent_lab.data.reading import read_table

        file, name = self.file.file, self.file.filename or ""
        options = ReadOptions(**self.model_dump(exclude={"file"}))
        if not (remember or _previewed) or (self.file.size or 0) > _REMEMBERED_BYTES:
            return read_table(file, name, options)
        key = f"{hashlib.file_digest(file, 'sha256').hexdigest()} {options} {name}"  # type: ignore[call-overload]
        reading = _previewed.pop(key, None) or read_table(file, name, options)
        if remember and reading.table.nbytes <= _REMEMBERED_BYTES:
            _remember(key, reading)
        return reading


def _remember(key: str, reading: "Reading") -> None:
    _previewed.clear()
    _previewed[key] = reading
    forget = threading.Timer(_REMEMBERED_SECONDS, _previewed.pop, (key, None))
    forget.daemon = True
    forget.start()


def _preview(reading: "Reading") -> TablePreview:
    table = reading.table
    return TablePreview(**describe(table), read_as=reading.read_as, head=table.cells(0, _HEAD_ROWS))


@router.post("/upload", status_code=201, response_model=Uploaded)
async def upload(form: Annotated[Upload, Form()], service: Service, scheduler: TheScheduler) -> Response:
    """Store a table from a file, as in `curl -F file=@penguins.csv`.

    How to read it is worked out from the file. `read_as` and `notes` say what was chosen, and each field
    besides `file` overrules one choice.
    """

    def store() -> Response:
        reading = form.read()
        reading.need_numbers()
        preview = _preview(reading)
        return Json(Uploaded(id=service.add_dataset(reading.table), **preview), 201)

    return await scheduler.run(store, form.work)


@router.post("/preview", response_model=TablePreview)
async def preview_upload(form: Annotated[Upload, Form()], scheduler: TheScheduler) -> Response:
    """Read a file just as `upload` does, and store nothing."""
    return await scheduler.run(lambda: Json(_preview(form.read(remember=True))), form.work)


@router.get("/{id}/rows", response_model=Rows)
async def dataset_rows(
    dataset: DatasetId,
    service: Service,
    scheduler: TheScheduler,
    first: Annotated[int, Query(ge=0, description="Counted from 0.")] = 0,
    count: Annotated[int, Query(ge=1, le=1_000)] = _HEAD_ROWS,
) -> Response:
    """Consecutive rows with their cells as given; null for a blank cell."""

    def read() -> Response:
        table = service.table(dataset)
        if min(count, table.rows) * len(table.columns) > _MOST_CELLS:
            raise TooLarge(f"At most {_MOST_CELLS:,} cells are given at once; lower `count`.")
        return Json(Rows(columns=table.names, rows=table.cells(first, first + count)))

    return await scheduler.run(read, _LEAST_WORK)
