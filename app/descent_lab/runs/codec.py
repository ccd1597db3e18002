"""Steps as bytes: JSON documents, with what several steps share kept apart under its digest."""

import base64
import hashlib
import json
from collections.abc import Callable
from dataclasses import fields
from functools import lru_cache
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from descent_lab.data.edits import Edit
from descent_lab.data.selection import Layout
from descent_lab.notes import Note
from descent_lab.runs.steps import Setup, Step
from descent_lab.solvers.choice import Choice
from descent_lab.solvers.protocol import Phase, State, Status
from descent_lab.solvers.registry import METHODS
from descent_lab.solvers.scaling import Scaling
from descent_lab.store.records import StoredStep

Fetch = Callable[[str], bytes]

_INLINE_BYTES = 1024
_DTYPES = {"f": "<f8", "i": "<i8"}


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


class Encoder:
    """Encodes consecutive steps of one run. A setup or an array that they share is hashed once."""

    def __init__(self) -> None:
        # An entry holds on to its object, so that the id stays that object's.
        self._earlier: dict[int, tuple[object, str]] = {}
        self._current: dict[int, tuple[object, str]] = {}
        self._blobs: dict[str, bytes] = {}

    def __call__(self, step: Step) -> StoredStep:
        self._earlier, self._current, self._blobs = self._current, {}, {}
        state = step.state
        if step.edit:
            content = encode_edit(*step.edit)
            self._blobs[digest_of(content)] = content
        body = {
            "setup": self._keep(step.setup, _encode_setup),
            "phase": state.phase,
            "iteration": state.iteration,
            "status": state.status,
            "J": state.J,
            "notes": _encode_notes(state.notes),
            "params": state.params
            and {field.name: getattr(state.params, field.name) for field in fields(state.params)},
            "request": step.request,
        }
        if step.start:
            body["start"] = step.start
        encoded = json.dumps(body, default=self._encode_value, separators=(",", ":")).encode()
        return StoredStep(step.number, summary_of(step), encoded, self._blobs)

    def _encode_value(self, value: NDArray[Any] | np.generic) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if value.nbytes <= _INLINE_BYTES:
            return _inline(value)
        return _header(value) | {"digest": self._keep(value, _array_bytes)}

    def _keep(self, thing: object, encode: Callable[[Any], bytes]) -> str:
        entry = self._current.get(id(thing)) or self._earlier.get(id(thing))
        if entry is None:
            content = encode(thing)
            entry = thing, digest_of(content)
            self._blobs[entry[1]] = content
        self._current[id(thing)] = entry
        return entry[1]


def summary_of(step: Step) -> bytes:
    """Its entry in the history."""
    # Copied, because each of orjson's results holds on to 4 kB.
    return bytes(memoryview(orjson.dumps(step.summary, option=orjson.OPT_SERIALIZE_NUMPY)))


def decode_step(number: int, body: bytes, fetch: Fetch) -> Step:
    document = json.loads(body)
    setup = _decode_setup(fetch(document["setup"]))
    params = document["params"] and setup.method.params_type(
        **{
            name: _decode_array(value, fetch) if isinstance(value, dict) else value
            for name, value in document["params"].items()
        }
    )
    state = State(
        params,
        document["J"],
        Status(document["status"]),
        _decode_notes(document["notes"]),
        Phase(document["phase"]),
        document["iteration"],
    )
    return Step(number, setup, state, document["request"], document.get("start"))


def encode_edit(edit: Edit, parent: str | None) -> bytes:
    return orjson.dumps(
        {"parent": parent, "remove": _inline(edit.remove), "add": _inline(edit.add), "columns": edit.columns}
    )


def decode_edit(digest: str, fetch: Fetch) -> tuple[Edit, str | None]:
    document = orjson.loads(fetch(digest))
    remove, add = (_decode_array(document[name], fetch) for name in ("remove", "add"))
    return Edit(remove, add, tuple(document["columns"])), document["parent"]


def removes_rows(edits: str | None, since: str | None, fetch: Fetch) -> bool:
    """Whether any edit after `since`, up to `edits`, does."""
    while edits is not None and edits != since:
        edit, edits = decode_edit(edits, fetch)
        if len(edit.remove):
            return True
    return False


def _encode_setup(setup: Setup) -> bytes:
    return orjson.dumps(
        {
            "method": setup.method.name,
            "settings": setup.settings.model_dump(),
            "edits": setup.edits,
            "columns": setup.columns,
            "centre": setup.scaling.centre.tolist(),
            "scale": setup.scaling.scale.tolist(),
            "rows": setup.rows,
            "clustered_rows": setup.clustered_rows,
            "distinct": setup.distinct,
            "notes": _encode_notes(setup.notes),
            "choice": setup.choice and setup.choice.model_dump(),
            "names": setup.names,
        }
    )


@lru_cache(maxsize=256)
def _decode_setup(content: bytes) -> Setup:
    document = orjson.loads(content)
    method = METHODS[document["method"]]
    settings = method.settings_type.model_validate(document["settings"])
    recipe, choice = Layout.of(settings, ()).recipe, document.get("choice")
    centre, scale = (np.array(document[name], dtype=float) for name in ("centre", "scale"))
    return Setup(
        method,
        settings,
        document["edits"],
        tuple(document["columns"]),
        Scaling(centre, scale, recipe.shifts if recipe else None),
        document["rows"],
        document["clustered_rows"],
        document["distinct"],
        _decode_notes(document["notes"]),
        None if choice is None else Choice.model_validate(choice),
        tuple(map(str, document.get("names", ()))),
    )


def _encode_notes(notes: tuple[Note, ...]) -> list[tuple[str, str]]:
    return [(note.code, note.message) for note in notes]


def _decode_notes(notes: list[list[str]]) -> tuple[Note, ...]:
    return tuple(Note(str(code), str(message)) for code, message in notes)


def _header(array: NDArray[Any]) -> dict[str, object]:
    return {"kind": array.dtype.kind, "shape": array.shape}


def _array_bytes(array: NDArray[Any]) -> bytes:
    return array.astype(_DTYPES[array.dtype.kind], copy=False).tobytes()


def _inline(array: NDArray[Any]) -> dict[str, object]:
    return _header(array) | {"base64": base64.b64encode(_array_bytes(array)).decode()}


def _decode_array(document: dict[str, Any], fetch: Fetch) -> NDArray[Any]:
    content = fetch(document["digest"]) if "digest" in document else base64.b64decode(document["base64"])
    # Copied, because a read-only array would make every kernel compile again.
    return np.frombuffer(content, _DTYPES[document["kind"]]).reshape(document["shape"]).copy()
