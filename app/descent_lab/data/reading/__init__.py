"""Reading a user's file into a table. Importing this loads polars."""

import re
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath
from typing import BinaryIO

from descent_lab.data.options import ReadAs, ReadOptions
from descent_lab.data.pictures import read_picture
from descent_lab.data.reading import archives
from descent_lab.data.reading.arrays import read_npy, read_parquet
from descent_lab.data.reading.assemble import Reading
from descent_lab.data.reading.documents import is_arff, is_json, read_arff, read_json
from descent_lab.data.reading.isolation import MOST_MEMORY, Crashed, Exhausted, isolated
from descent_lab.data.reading.refusals import check_size, refusing_damage
from descent_lab.data.reading.sheet import read_workbook
from descent_lab.data.reading.text import read_text
from descent_lab.data.reading.typed import table_of
from descent_lab.errors import BadInput, TooLarge

__all__ = ["Reading", "read_table", "table_of"]

_PICTURE = rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|RIFF....WEBP|GIF8[79]a|BM....\0\0\0\0"
_OTHER_FILES = {
    rb"\x1f\x8b|PK\x03\x04": "an archive within an archive",
    rb"\x28\xb5\x2f\xfd|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|.{257}ustar": "an unusual archive",
    rb"%PDF-": "a PDF",
    rb"\x80[\x04\x05]\x95": "a pickle",
    rb"SQLite format|\x89HDF|MATLAB \d|ARROW1|\$FL[23]@|<stata_dta|RD[XA]\d\n|X\n\0": "in a binary format",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "a web page or XML",
}


def read_table(file: BinaryIO, filename: str, options: ReadOptions) -> Reading:
    """The file's first bytes tell its format, whatever its name says."""
    check_size(file.seek(0, 2), "The file")
    with archives.unpacked(file, filename) as (inner, name, notes):
        reading = _read(inner, PurePath(name).suffix.lower(), options)
    reading.table.notes = (*notes, *reading.table.notes)
    return reading


def _read(file: BinaryIO, suffix: str, options: ReadOptions) -> Reading:
    size = file.seek(0, 2)
    file.seek(0)
    start = file.read(2**16)
    file.seek(0)
    if start.startswith(b"\x93NUMPY"):
        return read_npy(file, options)
    if re.match(_PICTURE, start, re.DOTALL):
        with refusing_damage("picture"):
            return Reading(read_picture(file), ReadAs("picture"))
    if re.match(rb"....ftyp(hei|mif|avif)", start, re.DOTALL):
        raise BadInput("This picture is HEIC or AVIF; save it as JPEG or PNG.")
    if start.startswith(b"PAR1"):
        return _apart("parquet", MOST_MEMORY, file, partial(read_parquet, options=options))
    if kind := archives.workbook_kind(file):
        memory = _memory_for(size if kind == "xls" else archives.workbook_size(file))
        read = partial(read_workbook, options=options, kind=kind)
        # calamine allocates the whole rectangle, which one far-away cell can make vast.
        return _apart(kind, memory, file, read, *[partial(read, streaming=True)] * (kind == "xlsx"))
    for signature, what in _OTHER_FILES.items():
        if re.match(signature, start, re.DOTALL):
            raise BadInput(f"This file is {what}; save the table as CSV, a workbook, JSON or parquet.")
    if suffix in (".xlsx", ".ods", ".parquet", ".npy"):
        raise BadInput(f"This is not a real {suffix} file; save it again, or rename it .csv if it is text.")
    if is_json(start):
        return _apart("JSON", _memory_for(size), file, partial(read_json, options=options))
    if is_arff(start):
        return _apart("ARFF", _memory_for(size), file, partial(read_arff, options=options))
    return read_text(file, options)


def _memory_for(size: int) -> int:
    return 2**30 + 24 * size


def _apart(kind: str, memory: int, file: BinaryIO, *readers: Callable[[Path], Reading]) -> Reading:
    """Read in another process, with the first of `readers` that does not crash it."""
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, f"table.{kind}")).open("wb") as copy:
            file.seek(0)
            shutil.copyfileobj(file, copy)
        with refusing_damage(kind):
            for reader in readers[:-1]:
                with suppress(Crashed):
                    return isolated(reader, path, memory=memory)
            try:
                return isolated(readers[-1], path, memory=memory)
            except Exhausted:
                raise TooLarge(
                    "Once unpacked, the file takes too much memory or time; keep fewer rows or columns, "
                    "and no cell far from the table."
                ) from None
