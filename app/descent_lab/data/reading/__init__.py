"""Reading a user's file into a table. Importing this loads polars."""

from pathlib import PurePath
from typing import BinaryIO

from descent_lab.data.options import ReadOptions
from descent_lab.data.reading.arrays import read_npy, read_parquet
from descent_lab.data.reading.assemble import Reading
from descent_lab.data.reading.sheet import read_xlsx
from descent_lab.data.reading.text import read_text
from descent_lab.data.reading.typed import table_of
from descent_lab.data.reading.wording import check_size
from descent_lab.errors import BadInput

__all__ = ["Reading", "read_table", "table_of"]

_READERS = {
    ".xlsx": (b"PK\x03\x04", read_xlsx),
    ".parquet": (b"PAR1", read_parquet),
    ".npy": (b"\x93NUMPY", read_npy),
}
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"\x1f\x8b": "compressed with gzip",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"%PDF-": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x80\x04\x95": "a pickle",
    b"\x80\x05\x95": "a pickle",
}


def read_table(file: BinaryIO, filename: str, options: ReadOptions) -> Reading:
    """The file's first bytes tell its format, whatever its name says."""
    check_size(file.seek(0, 2), "The file")
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    for signature, reader in _READERS.values():
        if start.startswith(signature):
            return reader(file, options)
    for signature, what in _OTHER_FILES.items():
        if start.startswith(signature):
            raise BadInput(f"This file is {what}; save the table as plain CSV, xlsx, parquet or npy.")
    if (suffix := PurePath(filename).suffix.lower()) in _READERS:
        raise BadInput(f"This is not a real {suffix} file; save it again, or rename it .csv if it is text.")
    return read_text(file, options)
