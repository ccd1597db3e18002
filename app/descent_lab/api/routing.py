"""What every router shares: how bodies are read, and how answers are written."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, Literal

import numpy as np
import orjson
from fastapi import APIRouter, Body, Depends, Path, Query, Request, Response
from fastapi.params import Form
from fastapi.routing import APIRoute
from numpy.typing import NDArray
from starlette.types import Message

from descent_lab.api import json_body
from descent_lab.api.refusals import DOCUMENTED
from descent_lab.errors import BadInput, TooLarge
from descent_lab.limits import MAX_JSON_BYTES, MAX_UPLOAD_BYTES
from descent_lab.model import Labels, to_json
from descent_lab.runs.service import RunService
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.store.faults import naming_storage_faults

# Room for the multipart boundaries and options around an upload, and for the settings around points.
_ENVELOPE = 65_536


def with_nulls(labels: Labels) -> orjson.Fragment:
    """Labels as JSON, with null for a row that has none."""
    return orjson.Fragment(to_json(labels).replace(b"-1", b"null"))


def fit_state(snapshot: RunSnapshot, *, sent_points: bool) -> dict[str, Any]:
    """The answer to a fit in one call. Points that came in the request get their labels back with it."""
    return snapshot.report() | ({"labels": with_nulls(snapshot.labels())} if sent_points else {})


class Json(Response):
    """Sends what a route built from its `response_model` as it is, arrays included, with no second check."""

    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return to_json(content)


class Binary(Response):
    media_type = "application/octet-stream"

    def render(self, content: NDArray[Any]) -> memoryview:
        little_endian = np.ascontiguousarray(content, content.dtype.newbyteorder("<"))
        return little_endian.reshape(-1).view(np.uint8).data


def attachment(file_name: str) -> dict[str, str]:
    """Headers for a download. The name is ours, never a user's."""
    return {"Content-Disposition": f'attachment; filename="{file_name}"'}


def extra_media_types(*media_types: str, status: int = 200) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`: what it can answer besides JSON."""
    return {status: {"content": {media_type: {} for media_type in media_types}}}


def example(body: object) -> Any:
    """For a body parameter's `Annotated`: the working example that /docs shows."""
    return Body(openapi_examples={"example": {"value": body}})


class _StrictRoute(APIRoute):
    """Bounds the body, reads it as JSON whatever its Content-Type, and refuses unknown query parameters."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        known = {field.alias for field in self.dependant.query_params}
        is_form = self.body_field is not None and isinstance(self.body_field.field_info, Form)

        async def strictly(request: Request) -> Response:
            if unknown := request.query_params.keys() - known:
                takes = ", ".join(sorted(known)) or "none"
                raise BadInput(
                    f"The query parameter {min(unknown)[:40]!r} is unknown; this call takes {takes}."
                )
            if is_form:
                request = _bounded(Request, request, MAX_UPLOAD_BYTES)
                with naming_storage_faults():
                    await request.form(max_files=1, max_fields=20)
            elif self.body_field is not None:
                request = _bounded(_JsonRequest, request, MAX_JSON_BYTES)
                await request.json()
            return await handle(request)

        return strictly


class _JsonRequest(Request):
    async def json(self) -> Any:
        if not hasattr(self, "_json"):
            # `curl -d` calls its body a form. The Origin check, not the type, is what keeps other sites out.
            others = [header for header in self.scope["headers"] if header[0] != b"content-type"]
            self.scope["headers"] = [*others, (b"content-type", b"application/json")]
            self._json = await json_body.parse(await self.body() or b"null")
        return self._json


def _bounded(kind: type[Request], request: Request, limit: int) -> Request:
    """Starlette's `max_body_size` answers in plain text, and a refusal must be JSON that names the limit."""
    received = 0

    def check(size: int) -> None:
        if size > limit + _ENVELOPE:
            cure = "send a smaller file" if kind is Request else "upload big data as a file"
            raise TooLarge(f"The request is larger than the limit of {limit // 2**20} MB; {cure}.")

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(request.headers.get("content-length", 0)))
    return kind(request.scope, receive)


def api_router(prefix: str, tag: str) -> APIRouter:
    return APIRouter(prefix=f"/api{prefix}", tags=[tag], route_class=_StrictRoute, responses=DOCUMENTED)


async def _service(request: Request) -> RunService:
    service: RunService = request.app.state.service
    return service


Service = Annotated[RunService, Depends(_service)]
RunId = Annotated[str, Path(alias="id", description="The `id` that creating the run answered.")]
DatasetId = Annotated[str, Path(alias="id", description="The `id` that creating the dataset answered.")]
AtStep = Annotated[int | None, Query(ge=0, description="Look at this step; by default the current one.")]
Format = Annotated[Literal["json", "binary"], Query(alias="format")]
Bom = Annotated[
    bool, Query(description="Start a CSV file with a byte-order mark, by which Excel knows UTF-8.")
]
