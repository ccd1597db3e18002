"""Cells as text. In these frames a blank is null, and columns are named by position, never by the user."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from descent_lab.data.storage import Block, Values, damaged
from descent_lab.model import Floats, Ints


def frame_of(columns: Sequence[pl.Series]) -> pl.DataFrame:
    return pl.DataFrame([column.alias(str(index)) for index, column in enumerate(columns)])


def spell(numbers: Floats) -> list[pl.Series]:
    """The shortest text that reads back as each number, for each row of an array."""
    flat = pl.Series(numbers.ravel(), nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
    length = numbers.shape[1]
    return [flat.slice(index * length, length) for index in range(len(numbers))]


def without(frame: pl.DataFrame, rows: Ints) -> pl.DataFrame:
    return frame[np.delete(np.arange(frame.height), rows)] if len(rows) else frame


def joined(name: str, frames: Sequence[pl.DataFrame]) -> pl.Series:
    return pl.concat([pl.Series(dtype=pl.String), *(frame.to_series() for frame in frames)]).alias(name)


def pack(frame: pl.DataFrame) -> Block:
    return Block(frame.height, frame.write_csv(include_header=False, null_value="").encode())


def unpack(block: Block, width: int, slots: Sequence[int]) -> list[pl.Series]:
    # With a header in front, no first cell can be taken for a byte-order mark or a compressed stream.
    header = ",".join(map(str, range(width))).encode()
    frame = pl.read_csv(
        b"\n".join([header, block.csv]),
        infer_schema=False,
        columns=None if len(slots) == width else sorted(slots),
        n_rows=block.rows + 1,
    )
    return [frame.get_column(str(slot)) for slot in slots]


def check_blocks(values: Values) -> None:
    width = values.cell_columns
    for index in range(len(values.edges) - 1):
        block = values.block(index)
        try:
            sound = len(unpack(block, width, range(width))[0]) == block.rows
        except pl.exceptions.PolarsError:
            sound = False
        if not sound:
            raise damaged("its cells do not match its shape")
