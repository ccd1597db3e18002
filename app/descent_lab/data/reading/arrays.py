"""Parquet and npy: formats whose columns have types."""

import subprocess
import sys
import tempfile
from typing import BinaryIO

import polars as pl
from numpy.lib import format as npy

from descent_lab.data.columns import check_shape
from descent_lab.data.options import ReadAs, ReadOptions
from descent_lab.data.reading import unpack
from descent_lab.data.reading.assemble import Reading
from descent_lab.data.reading.footer import check_parquet
from descent_lab.data.reading.typed import table_of_columns
from descent_lab.data.reading.wording import check_size, quoted, refusing_damage
from descent_lab.errors import BadInput
from descent_lab.limits import MAX_UPLOAD_BYTES

_SECONDS = 120


def read_parquet(file: BinaryIO, options: ReadOptions) -> Reading:
    with refusing_damage("parquet"):
        check_parquet(file)
        frame = _unpacked(file)
        if nested := [name for name, dtype in frame.schema.items() if dtype.is_nested()]:
            raise BadInput(
                f"The column {quoted(nested[0])} holds lists or records; give each number a column."
            )
        names = frame.columns
        columns = [frame.drop_in_place(name) for name in names]
    return Reading(table_of_columns(columns, names, options.decimal), ReadAs("parquet"))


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
    return Reading(table_of_columns(given, names, options.decimal), ReadAs("npy"))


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
