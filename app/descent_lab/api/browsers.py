"""Telling browsers apart, by a secret key in a cookie that the page shell sets."""

import hashlib
import re
import secrets

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Scope

from descent_lab.store.access import Caller

_COOKIE = "descent-lab"
# The longest that browsers keep a cookie. Each visit renews it.
_LIFETIME_SECONDS = 400 * 86_400


def caller_of(scope: Scope, reachable: bool) -> Caller:
    request = Request(scope)
    key = _key(request)
    if key is None:
        return Caller(reachable)
    # A script with a cookie jar sends no Origin, and /docs is a REST client like any other.
    from_docs = request.headers.get("referer", "").partition("?")[0].endswith("/docs")
    in_page = "origin" in request.headers and not from_docs
    return Caller(reachable, hashlib.sha256(key.encode()).hexdigest(), in_page)


def remember(request: Request, response: Response) -> None:
    response.set_cookie(
        _COOKIE,
        _key(request) or secrets.token_hex(16),
        max_age=_LIFETIME_SECONDS,
        path=request.scope["root_path"] or "/",
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="lax",
    )
    # A proxy's cache must not hand one key to everybody.
    response.headers["Cache-Control"] = "private, no-cache"


def _key(request: Request) -> str | None:
    key = request.cookies.get(_COOKIE, "")
    return key if re.fullmatch(r"[0-9a-f]{32}", key) else None
