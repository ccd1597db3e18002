"""A program that turns parquet on its input into Arrow on its output.

On some damaged files polars aborts its whole process, so this one runs apart from the server.
"""

import sys

import polars as pl

TOO_MUCH_TEXT = 3


def main(most_bytes: int) -> int:
    data = sys.stdin.buffer.read()
    schema = pl.read_parquet_schema(data)
    # Lists are refused, and their names are enough for that.
    nested = any(dtype.is_nested() for dtype in schema.values())
    frame = pl.DataFrame(schema=schema) if nested else pl.read_parquet(data)
    # A dictionary can repeat one long text in every row, at no cost until the rows are written out.
    if sum(map(_text_bytes, frame.iter_columns())) > most_bytes:
        return TOO_MUCH_TEXT
    frame.write_ipc_stream(sys.stdout.buffer)
    return 0


def _text_bytes(column: pl.Series) -> int:
    if isinstance(column.dtype, pl.Categorical | pl.Enum):
        lengths = column.cat.len_bytes()
    elif isinstance(column.dtype, pl.String | pl.Binary):
        lengths = column.cast(pl.Binary).bin.size()
    else:
        return 0
    return int(lengths.cast(pl.Int64).sum())


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
