"""Datasets, and files as they were read."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from descent_lab.data.options import Dialect, ReadAs
from descent_lab.data.table import Column, Table
from descent_lab.notes import Note

Cells = list[list[str | None]]


class _Table(TypedDict):
    rows: int
    columns: Sequence[Column]
    notes: Sequence[Note]
    dialect: Dialect
    picture: Annotated[
        tuple[int, int] | None, Field(description="Its height and width, if the rows are pixels.")
    ]


class Dataset(_Table):
    id: str


class TablePreview(_Table):
    read_as: ReadAs
    head: Annotated[Cells, Field(description="The first rows, as given; null for a blank cell.")]


class Uploaded(TablePreview, Dataset):
    """A dataset, and how its file was read."""


class Rows(TypedDict):
    columns: list[str]
    rows: Cells


def describe(table: Table) -> _Table:
    return _Table(
        rows=table.rows,
        columns=table.columns,
        notes=table.notes,
        dialect=table.dialect,
        picture=table.picture,
    )
