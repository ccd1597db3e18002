"""A table inside gzip or zip, and the zip files that are workbooks."""

import gzip
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, BinaryIO, Literal

from descent_lab.data.reading.refusals import check_size, refusing_damage
from descent_lab.errors import BadInput, TooLarge
from descent_lab.notes import Note
from descent_lab.wording import listed, quoted

WorkbookKind = Literal["xlsx", "xlsb", "xls", "ods"]

_TABLE = re.compile(r"(?i)\.(csv|tsv|tab|txt|dat|data|xls[xmb]?|ods|json|jsonl|ndjson|arff|parquet|npy)$")
_ABOUT_THE_DATA = re.compile(r"(?i)meta.?data|read.?me|licen[cs]e|codebook|dictionary|descr")
_WORKBOOK_PARTS: dict[str, WorkbookKind] = {
    "xl/workbook.xml": "xlsx",
    "xl/workbook.bin": "xlsb",
    "content.xml": "ods",
}
# Real sheets shrink about tenfold.
_MAX_RATIO, _ANY_RATIO_BYTES = 100, 2**24


@contextmanager
def unpacked(file: BinaryIO, name: str) -> Iterator[tuple[BinaryIO, str, list[Note]]]:
    """The table's own file and name, which are those given unless that is an archive."""
    file.seek(0)
    start, notes = file.read(4), list[Note]()
    file.seek(0)
    with ExitStack() as stack:
        if start.startswith(b"\x1f\x8b"):
            with refusing_damage("gzip"), gzip.open(file) as packed:
                file, name = _copy(packed, stack), name.removesuffix(".gz")
        elif start == b"PK\x03\x04" and not workbook_kind(file):
            with refusing_damage("zip"), zipfile.ZipFile(file) as archive:
                entry, notes = _choose(archive.infolist())
                with archive.open(entry) as member:
                    file, name = _copy(member, stack), entry.filename
        yield file, name, notes


def workbook_kind(file: BinaryIO) -> WorkbookKind | None:
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    if start != b"PK\x03\x04":
        return "xls" if start == b"\xd0\xcf\x11\xe0" else None
    with refusing_damage("zip or workbook"), zipfile.ZipFile(file) as archive:
        return next((_WORKBOOK_PARTS[name] for name in archive.namelist() if name in _WORKBOOK_PARTS), None)


def workbook_size(file: BinaryIO) -> int:
    """Its bytes once unpacked, which must be within the limits."""
    with zipfile.ZipFile(file) as archive:
        check_size(size := sum(entry.file_size for entry in archive.infolist()))
    if size > max(_ANY_RATIO_BYTES, _MAX_RATIO * file.seek(0, 2)):
        raise TooLarge(f"The workbook unpacks to over {_MAX_RATIO} times its size; save the sheet as CSV.")
    return size


def _choose(entries: list[zipfile.ZipInfo]) -> tuple[zipfile.ZipInfo, list[Note]]:
    """The largest table that is not about the others."""
    tables = [
        entry for entry in entries if _TABLE.search(entry.filename) and "__MACOSX" not in entry.filename
    ]
    if not tables:
        names = listed([quoted(entry.filename) for entry in entries] or ["nothing"])
        raise BadInput(f"This zip file holds no table, only {names}; choose a file with a table.")
    chosen = max(tables, key=lambda entry: (not _ABOUT_THE_DATA.search(entry.filename), entry.file_size))
    if chosen.flag_bits & 1:
        raise BadInput("This zip file has a password; unpack it, and choose the table itself.")
    check_size(chosen.file_size)
    others = [quoted(entry.filename) for entry in tables if entry is not chosen]
    rest = f" To read {listed(others)} instead, unpack it." if others else ""
    return chosen, [Note("archive", f"Read {quoted(chosen.filename)} from the zip file.{rest}")]


def _copy(packed: IO[bytes] | gzip.GzipFile, stack: ExitStack) -> BinaryIO:
    copy: Any = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    while piece := packed.read(2**20):
        copy.write(piece)
        check_size(copy.tell())
    return copy  # type: ignore[no-any-return]
