"""Parquet and npy: formats whose columns have types."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from numpy.lib import format as npy
from numpy.typing import NDArray

from descent_lab.data import cells
from descent_lab.data.columns import check_shape
from descent_lab.data.options import ReadAs, ReadOptions
from descent_lab.data.reading import unpack
from descent_lab.data.reading.assemble import Reading, assemble
from descent_lab.data.reading.footer import check_parquet
from descent_lab.data.reading.records import BATCH_CHARACTERS
from descent_lab.data.reading.scan import Batch, Scan, Scanned
from descent_lab.data.reading.wording import check_size, quoted, refusing_damage
from descent_lab.data.table import Table
from descent_lab.errors import BadInput
from descent_lab.limits import MAX_UPLOAD_BYTES

# A column's numbers in consecutive pieces, if floats hold them exactly, or else its cells.
Typed = list[NDArray[Any]] | pl.Series

_EXACT = 2**53
_SECONDS = 120


def read_parquet(file: BinaryIO, options: ReadOptions) -> Reading:
    with refusing_damage("parquet"):
        check_parquet(file)
        frame = _unpacked(file)
        if nested := [name for name, dtype in frame.schema.items() if dtype.is_nested()]:
            raise BadInput(
                f"The column {quoted(nested[0])} holds lists or records; give each number a column."
            )
        rows, names = frame.height, frame.columns
        columns = [_from_series(frame.drop_in_place(name)) for name in names]
    return Reading(_table(rows, columns, names, options), ReadAs("parquet"))


def read_npy(file: BinaryIO, options: ReadOptions) -> Reading:
    with refusing_damage("npy"):
        read_header = (
            npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        )
        shape, _, dtype = read_header(file)
        names = dtype.names
        if any(part.kind not in "biufUM" for part in ([dtype[name] for name in names] if names else [dtype])):
            raise BadInput(
                "The array does not hold plain numbers, and pickles are never read; save it as floats."
            )
        if len(shape) not in ((1,) if names else (1, 2)):
            raise BadInput(f"The array has {len(shape)} dimensions; reshape it to rows and columns.")
        width = len(names) if names else shape[1] if len(shape) == 2 else 1
        check_shape(shape[0], width)
        check_size(shape[0] * (1 if names else width) * dtype.itemsize)
        file.seek(0)
        array = npy.read_array(file, allow_pickle=False)
        given = [array[name] for name in names] if names else list(array.reshape(shape[0], width).T)
        columns = [_from_array(column) for column in given]
    return Reading(_table(shape[0], columns, names, options), ReadAs("npy"))


def _unpacked(file: BinaryIO) -> pl.DataFrame:
    # -P keeps the program's own folder off its path, where numbers.py would hide the standard one.
    command = [sys.executable, "-P", unpack.__file__, str(MAX_UPLOAD_BYTES)]
    with tempfile.TemporaryFile() as arrow:
        done = subprocess.run(
            command, input=file.read(), stdout=arrow, stderr=subprocess.DEVNULL, timeout=_SECONDS
        )
        if done.returncode == unpack.TOO_MUCH_TEXT:
            check_size(MAX_UPLOAD_BYTES + 1)
        done.check_returncode()
        arrow.seek(0)
        return pl.read_ipc_stream(arrow)


def _from_series(series: pl.Series) -> Typed:
    if series.dtype.is_float() or series.dtype.is_integer():
        pieces = [chunk.cast(pl.Float64).to_numpy() for chunk in series.get_chunks()]
        if not any(
            (np.abs(piece) >= (np.inf if series.dtype.is_float() else _EXACT)).any() for piece in pieces
        ):
            return pieces
    if isinstance(series.dtype, pl.Duration):
        return series.dt.to_string()
    return series.bin.encode("hex") if series.dtype == pl.Binary else series.cast(pl.String)


def _from_array(column: NDArray[Any]) -> Typed:
    if column.dtype.kind in "UM":
        return pl.Series(column.astype(str).tolist(), dtype=pl.String)
    if column.dtype.kind == "f":
        with np.errstate(over="ignore"):
            column = column if column.dtype.itemsize <= 8 else column.astype(np.float64)
        return pl.Series(column.astype(np.float64)).cast(pl.String) if np.isinf(column).any() else [column]
    if len(column) and max(int(column.max()), -int(column.min())) >= _EXACT:
        return pl.Series(column.astype(column.dtype.newbyteorder("="))).cast(pl.String)
    return [column]


def _table(rows: int, columns: Sequence[Typed], names: Sequence[str] | None, options: ReadOptions) -> Table:
    texts = [column for column in columns if isinstance(column, pl.Series)]
    scan = Scan(_batches(texts) if texts and rows else [], len(texts), options.decimal or ".", None)
    scanned = iter(scan.columns)
    found = [next(scanned) if isinstance(column, pl.Series) else _numbers(column) for column in columns]
    return assemble(rows, found, scan.blocks, names, [])


def _numbers(pieces: list[NDArray[Any]]) -> Scanned:
    return Scanned(pieces, numbers=sum(len(piece) - int(np.isnan(piece).sum()) for piece in pieces))


def _batches(texts: Sequence[pl.Series]) -> Iterator[Batch]:
    sizes = sum(text.str.len_bytes().fill_null(0).to_numpy().astype(np.int64) + 1 for text in texts)
    ends = np.cumsum(sizes)
    frame = cells.frame_of(texts)
    edges = np.unique([0, *np.searchsorted(ends, np.arange(0, ends[-1], BATCH_CHARACTERS)), frame.height])
    for first, length in zip(edges.tolist(), np.diff(edges).tolist(), strict=False):
        yield Batch(frame.slice(first, length))
