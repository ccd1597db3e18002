"""Turning every kind of refusal into `{"detail": "<one sentence>"}`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from descent_lab.errors import BadInput, Busy, Cancelled, NotFound, Refusal

_RETRY_SECONDS = 2
# What pydantic puts in a location that is no part of the user's own input.
_NOT_FIELDS = {"body", "query", "path", "float", "int", "str", "bool", "none"}


_ERROR = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    kind.status: {"description": kind.__doc__, "content": {"application/json": {"schema": _ERROR}}}
    for kind in Refusal.__subclasses__()
}
EXPECTED = (Refusal, ValidationError, RequestValidationError, Cancelled, ClientDisconnect)


def refusal_of(error: Exception) -> Refusal:
    """For one of the EXPECTED exceptions."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, ValidationError | RequestValidationError):
        return BadInput(_sentence(error.errors()))
    return Busy("The work was stopped before it finished; send the request again.")


def answer(refusal: Refusal) -> JSONResponse:
    headers = {"Retry-After": str(_RETRY_SECONDS)} if isinstance(refusal, Busy) else None
    return JSONResponse({"detail": refusal.detail, **refusal.fields}, refusal.status, headers)


def install(app: FastAPI) -> None:
    async def refuse(request: Request, error: Exception) -> JSONResponse:
        return answer(refusal_of(error))

    async def refuse_for_starlette(request: Request, error: Exception) -> JSONResponse:
        assert isinstance(error, HTTPException)
        if error.status_code == 400:
            return answer(BadInput(f"The request cannot be read ({error.detail}); see /docs for its form."))
        if error.status_code == 404:
            return answer(NotFound("Nothing is served at this path; /docs lists the calls."))
        return JSONResponse({"detail": f"{error.detail}; see /docs."}, error.status_code, error.headers)

    async def apologise(request: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"detail": f"The server failed ({type(error).__name__}); see its log."}, 500)

    app.add_exception_handler(Exception, apologise)
    for kind in EXPECTED:
        app.add_exception_handler(kind, refuse)
    app.add_exception_handler(HTTPException, refuse_for_starlette)


def _sentence(errors: Sequence[Mapping[str, Any]]) -> str:
    """Never echoes the input, which may be huge."""
    # A union fails once for each of its members; the member that got furthest is the one that was meant.
    error = max(errors, key=lambda each: (len(each["loc"]), _indices(each["loc"])))
    place = _place(error["loc"])
    message = error["msg"].removeprefix("Value error, ").rstrip(".")
    # pydantic writes a limit such as 1e100 out in full.
    message = re.sub(r"\d[\d.]{20,}", lambda number: f"{float(number[0]):g}", message)
    if error["type"] == "extra_forbidden":
        return f"The field `{place}` is unknown here; leave it out (/docs lists the fields)."
    if error["type"] == "missing":
        return f"`{place}` is missing; add it." if place else "The body is missing; send a JSON object."
    if error["type"] in ("model_type", "model_attributes_type") and not place:
        return "The body must be a JSON object."
    return f"`{place}` is not valid: {message[:1].lower()}{message[1:]}." if place else f"{message}."


def _indices(location: Sequence[str | int]) -> list[int]:
    return [part for part in location if isinstance(part, int)]


def _place(location: Sequence[str | int]) -> str:
    path = ""
    for part in location:
        if isinstance(part, int):
            path += f"[{part}]"
        elif part not in _NOT_FIELDS and "[" not in part and not part.startswith(("constrained-", "method:")):
            path += f".{part[:40]}"
    return path.lstrip(".")
