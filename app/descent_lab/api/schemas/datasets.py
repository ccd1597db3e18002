"""Datasets, and files as they were read."""

from typing import Any

from pydantic import BaseModel, Field

from descent_lab.data.options import Dialect, ReadAs
from descent_lab.data.table import Column, Table
from descent_lab.notes import Note

Cells = list[list[str | None]]


class _Table(BaseModel):
    rows: int
    columns: list[Column]
    notes: list[Note]
    dialect: Dialect
    picture: tuple[int, int] | None = Field(description="Its height and width, if the rows are pixels.")


class Dataset(_Table):
    id: str


class TablePreview(_Table):
    read_as: ReadAs
    head: Cells = Field(description="The first rows, as given; null for a blank cell.")


class Uploaded(TablePreview, Dataset):
    """A dataset, and how its file was read."""


class Rows(BaseModel):
    columns: list[str]
    rows: Cells


def describe(table: Table) -> dict[str, Any]:
    return {name: getattr(table, name) for name in _Table.model_fields}
