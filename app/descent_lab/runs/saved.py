"""A run as one file: a zip of run.json, the steps, the blobs that they share, and the dataset's files."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from pydantic import BaseModel, Field

from descent_lab.data.table import Table
from descent_lab.errors import BadInput, NotFound, TooLarge
from descent_lab.limits import MAX_STEPS, MAX_UPLOAD_BYTES
from descent_lab.runs.audit import audited
from descent_lab.runs.codec import Fetch, decode_step
from descent_lab.runs.service import RunService
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.steps import Step
from descent_lab.store import runs
from descent_lab.store.database import FORMAT, new_id
from descent_lab.store.records import Run

_MOST_UNPACKED = 4 * MAX_UPLOAD_BYTES
_MOST_STEP_BYTES = MAX_UPLOAD_BYTES
_CHUNK = 2**20
# What the zip, JSON and array readers raise on bytes that are not what they expect.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)


class _Manifest(BaseModel):
    format: int
    name: str | None = Field(None, max_length=200)
    head: int = Field(0, ge=0)


class _Unpacked:
    """A dataset's files, which are in its folder already."""

    def save(self, folder: Path) -> None:
        pass


def save(service: RunService, run: str) -> Iterator[bytes]:
    """The file is complete, or refused, before its first chunk is asked for."""
    file = tempfile.TemporaryFile(dir=service.database.folder)  # noqa: SIM115
    try:
        with zipfile.ZipFile(file, "w", compresslevel=1) as archive:
            _pack(service, run, archive)
            _check_size(archive)
        if file.tell() > MAX_UPLOAD_BYTES:
            raise TooLarge("The run is too large to be opened from one file; copy the data folder instead.")
    except BaseException as error:
        file.close()
        if isinstance(error, FileNotFoundError):
            raise NotFound("The run was deleted while it was being saved.") from None
        raise
    return _chunks(file)


def open_file(service: RunService, file: IO[bytes]) -> RunSnapshot:
    dataset = new_id()
    with service.datasets.pending(dataset) as folder:
        try:
            with zipfile.ZipFile(file) as archive:
                _check_size(archive)
                manifest = _manifest(archive)
                table = _unpack_table(archive, folder)
                steps = audited(*_read_steps(archive), table)
            head = steps[manifest.head].number
        except _DAMAGE as error:
            raise BadInput("This is not a saved run, or it is damaged; save the run again.") from error
        run = Run(new_id(), None if table is None else dataset, manifest.name)
        snapshot = service.store(run, steps, _Unpacked(), head)
    service.datasets.make_private(dataset)
    return snapshot


def _pack(service: RunService, run: str, archive: zipfile.ZipFile) -> None:
    with service.database.reading() as db:
        found = runs.find(db, run)
        if found.last > MAX_STEPS or runs.size(db, run) > _MOST_STEP_BYTES:
            raise _too_long()
        archive.writestr(
            "run.json", _Manifest(format=FORMAT, name=found.name, head=found.head).model_dump_json()
        )
        lines = b"\n".join(body for _, body in runs.bodies(db, run, 0, found.last))
        archive.writestr("steps.jsonl", lines, zipfile.ZIP_DEFLATED)
        for digest in runs.digests(db, run):
            archive.writestr(f"blobs/{digest}", runs.blob(db, run, digest))
    files = sorted(service.datasets.folder(found.dataset).iterdir()) if found.dataset else []
    # Deflating is slow and gains little on numbers, so it is kept for data that would not fit otherwise.
    tight = sum(file.stat().st_size for file in files) > MAX_UPLOAD_BYTES / 2
    for file in files:
        archive.write(file, f"data/{file.name}", zipfile.ZIP_DEFLATED if tight else zipfile.ZIP_STORED)


def _too_long() -> TooLarge:
    return TooLarge(
        f"A saved run holds at most {MAX_STEPS:,} steps and {_MOST_STEP_BYTES // 2**20} MB of them; share "
        "the run and save the share, which keeps the newest steps, or copy the data folder."
    )


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(_CHUNK), b"")


def _check_size(archive: zipfile.ZipFile) -> None:
    # zipfile reads no more of an entry than the size that it declares.
    entries = archive.infolist()
    steps = sum(entry.file_size for entry in entries if not entry.filename.startswith("data/"))
    if steps > _MOST_STEP_BYTES or sum(entry.file_size for entry in entries) > _MOST_UNPACKED:
        raise TooLarge(
            f"A saved run holds at most {_MOST_UNPACKED // 2**20} MB, of which "
            f"{_MOST_STEP_BYTES // 2**20} MB are steps; copy the data folder instead."
        )
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise ValueError("unknown compression")


def _manifest(archive: zipfile.ZipFile) -> _Manifest:
    manifest = _Manifest.model_validate_json(archive.read("run.json"))
    if manifest.format > FORMAT:
        raise BadInput(
            f"The file has format {manifest.format}, from a newer Descent Lab; upgrade to open it."
        )
    return manifest


def _unpack_table(archive: zipfile.ZipFile, folder: Path) -> Table | None:
    names = [name for name in archive.namelist() if re.fullmatch(r"data/\w[\w.-]{0,60}", name, re.ASCII)]
    if not names:
        return None
    for name in names:
        with archive.open(name) as packed, (folder / name.removeprefix("data/")).open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked, _CHUNK)
    Table.check(folder)
    return Table.open(folder)


def _read_steps(archive: zipfile.ZipFile) -> tuple[list[Step], Fetch]:
    # Many steps may name one big blob, and each gets its own copy of an array.
    allowance = 4 * _MOST_STEP_BYTES

    def fetch(digest: str) -> bytes:
        nonlocal allowance
        allowance -= archive.getinfo(f"blobs/{digest}").file_size
        if allowance < 0:
            raise ValueError("the steps repeat too much")
        return archive.read(f"blobs/{digest}")

    lines = archive.read("steps.jsonl").split(b"\n", MAX_STEPS + 1)
    if len(lines) > MAX_STEPS + 1:
        raise _too_long()
    return [decode_step(number, line, fetch) for number, line in enumerate(lines)], fetch
