"""Parquet and npy: formats whose columns have types."""

import json
import math
import re
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import polars as pl
from numpy.lib import format as npy

from descent_lab.data import pictures
from descent_lab.data.columns import check_shape
from descent_lab.data.options import ReadAs, ReadOptions
from descent_lab.data.reading.assemble import Reading
from descent_lab.data.reading.refusals import check_size, refusing_damage
from descent_lab.data.reading.typed import no_lists, table_of_columns
from descent_lab.errors import BadInput

_CHANNELS = (1, 3, 4)
# pandas' names for units of time, where polars has another.
_PERIODS = {"M": "mo", "A": "y", "min": "m", "T": "m", "B": "d"}


def read_parquet(path: Path, options: ReadOptions) -> Reading:
    rows = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    schema = rows.collect_schema()
    check_shape(rows.select(pl.len()).collect().item(), len(schema))
    if nested := [name for name, dtype in schema.items() if dtype.is_nested()]:
        raise no_lists(nested[0])
    columns = [_plain(column) for column in rows.collect()]
    # A dictionary can repeat one long text in every row, at no cost until the rows are written out.
    check_size(sum(map(_text_bytes, columns)))
    return Reading(table_of_columns(columns, schema.names(), options.decimal), ReadAs("parquet"))


def read_npy(file: BinaryIO, options: ReadOptions) -> Reading:
    with refusing_damage("npy"):
        # Version 3 differs from 2 only in the encoding of the names, which `read_array` gets right.
        first = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(file)
        parts = [dtype[name] for name in dtype.names] if dtype.names else [dtype]
        if any(part.kind not in "biufUM" for part in parts):
            raise BadInput(
                "The array does not hold plain numbers, and pickles are never read; save it as floats."
            )
        is_3d = len(shape) == 3 and dtype.kind in "biuf"
        is_picture = is_3d and (shape[2] in _CHANNELS or shape[0] == 3)
        # A stack of square images has a row for each.
        is_stack = is_3d and shape[1] == shape[2] > max(_CHANNELS)
        if not (is_picture or is_stack or len(shape) in ((1,) if dtype.names else (1, 2))):
            raise BadInput(
                f"The array has {len(shape)} dimensions; reshape it to rows and columns, or to a picture's "
                "height × width × 3."
            )
        width = math.prod(shape[1:])
        if is_picture:
            pictures.check_pixels(math.prod(shape) // (shape[2] if shape[2] in _CHANNELS else shape[0]))
        else:
            check_shape(shape[0], width * len(parts))
        check_size(shape[0] * width * dtype.itemsize)
        file.seek(0)
        array = npy.read_array(file, allow_pickle=False)
        if is_picture:
            pixels = array if shape[2] in _CHANNELS else array.transpose(1, 2, 0)
            return Reading(pictures.of_array(pixels), ReadAs("picture"))
    names = array.dtype.names
    columns = [array[name] for name in names] if names else list(array.reshape(shape[0], width).T)
    return Reading(table_of_columns(columns, names, options.decimal), ReadAs("npy"))


def _plain(column: pl.Series) -> pl.Series:
    """Text for the types that pandas writes and polars cannot show: fixed offsets from UTC, and periods."""
    dtype = column.dtype
    if isinstance(dtype, pl.Datetime) and (zone := re.fullmatch(r"([+-]\d\d):(\d\d)", dtype.time_zone or "")):
        local = column.to_physical().cast(pl.Datetime(dtype.time_unit)).dt.offset_by(f"{zone[1]}h{zone[2]}m")
        return local.cast(pl.String) + zone[0]
    if not isinstance(dtype, pl.BaseExtension):
        return column
    stored = column.ext.storage()
    if dtype.ext_name() != "pandas.period":
        return stored
    # A period counts its units from 1970, and is shown by its start.
    frequency = json.loads(dtype.ext_metadata() or "")["freq"].split("-")[0].lstrip("0123456789")
    epoch = datetime(1969, 12, 22) if frequency == "W" else datetime(1970, 1, 1)
    offsets = stored.cast(pl.String) + _PERIODS.get(frequency, frequency.lower())
    starts = pl.select(pl.lit(epoch).dt.offset_by(pl.lit(offsets))).to_series()
    return starts.cast(pl.String).str.strip_suffix(" 00:00:00.000000")


def _text_bytes(column: pl.Series) -> int:
    if isinstance(column.dtype, pl.Categorical | pl.Enum):
        lengths = column.cat.len_bytes()
    elif isinstance(column.dtype, pl.String | pl.Binary):
        lengths = column.cast(pl.Binary).bin.size()
    else:
        return 0
    return int(lengths.cast(pl.Int64).sum())
