"""The choices in reading a file: those that the user makes, and those that were made."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Mark = Literal[".", ","]

NO_HEADER = -1
WHITESPACE = " "
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class ReadOptions(BaseModel):
    """An option that is not given is worked out from the file."""

    model_config = ConfigDict(extra="forbid")

    encoding: Annotated[
        str | None,
        Field(max_length=40, description="Such as `utf-8`, `cp1252`, `gbk`, `big5` or `shift_jis`."),
    ] = None
    delimiter: Annotated[
        str | None,
        Field(max_length=10, description="One character, `tab`, or `space` for any run of blanks."),
    ] = None
    decimal: Annotated[
        Mark | None, Field(description="The decimal mark; the other one groups thousands.")
    ] = None
    header_row: Annotated[
        int | None,
        Field(
            ge=NO_HEADER,
            le=1_000,
            description="The row of column names, counted from 0; -1 if there is none.",
        ),
    ] = None
    sheet: Annotated[
        str | None, Field(max_length=200, description="A workbook's sheet, by name or index.")
    ] = None


@dataclass(frozen=True, slots=True)
class Dialect:
    """How a table is written back to its owner."""

    delimiter: Annotated[str, Field(pattern=r"^[\t!#-/:-@\[-`{-~]$")] = ","
    decimal: Mark = "."
    workbook: bool = False

    @property
    def suffix(self) -> str:
        return "xlsx" if self.workbook else "tsv" if self.delimiter == "\t" else "csv"

    @property
    def media_type(self) -> str:
        return XLSX if self.workbook else "text/csv"


@dataclass
class ReadAs:
    """How a file was read. A choice that its format does not have is null."""

    format: Literal["text", "xlsx", "xlsb", "xls", "ods", "json", "arff", "parquet", "npy", "picture"]
    encoding: str | None = None
    delimiter: str | None = None
    decimal: Mark | None = None
    header_row: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()

    @property
    def dialect(self) -> Dialect:
        if self.delimiter is None:
            return Dialect(workbook=self.sheet is not None)
        # Blanks cannot show an empty cell, so they come back as tabs.
        return Dialect(self.delimiter if self.delimiter > " " else "\t", self.decimal or ".")
