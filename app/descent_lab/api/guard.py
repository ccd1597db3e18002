"""In front of every request: Host and Origin checks, the caller, the path prefix and security headers."""

import asyncio
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from descent_lab.api.browsers import caller_of
from descent_lab.api.refusals import answer, refusal_of
from descent_lab.config import Config, is_loopback
from descent_lab.errors import Cancelled, Forbidden
from descent_lab.store.access import caller

_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'"
)
# Swagger UI starts from an inline script. Its page shows nothing that a user wrote.
_DOCS_POLICY = f"{_POLICY}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"
_READS = ("GET", "HEAD", "OPTIONS")


def _path(scope: Scope) -> str:
    return str(scope["path"].removeprefix(scope["root_path"]))


def is_embed(scope: Scope) -> bool:
    return _path(scope).startswith("/embed/")


class Guard:
    def __init__(self, app: ASGIApp, config: Config) -> None:
        self._app = app
        self._loopback = config.loopback
        self._reachable = config.reachable
        self._origins = set(config.allow_origin)
        self._hosts = {urlsplit(origin).hostname for origin in config.allow_origin}
        self._prefix = config.root_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        scope["root_path"] = self._prefix
        # Some proxies strip the prefix and some keep it.
        if not f"{scope['path']}/".startswith(f"{self._prefix}/"):
            scope["path"] = self._prefix + scope["path"]
        path, embed, answered = _path(scope), is_embed(scope), False

        async def send_with_headers(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                _secure(MutableHeaders(scope=message), path, embed)
            await send(message)

        refusal = self._refusal(scope["method"], Headers(scope=scope))
        token = caller.set(caller_of(scope, self._reachable))
        try:
            return await (answer(refusal) if refusal else self._app)(scope, receive, send_with_headers)
        except asyncio.CancelledError:
            # The server stops, and its grace period is over. Left alone, uvicorn would answer 500.
            if not answered:
                await answer(refusal_of(Cancelled()))(scope, receive, send_with_headers)
        finally:
            caller.reset(token)

    def _refusal(self, method: str, headers: Headers) -> Forbidden | None:
        host = headers.get("host", "localhost").lower()
        name = _host_name(host)
        # Another site can point its own name at 127.0.0.1, and would then count as the same origin.
        if self._loopback and not is_loopback(name) and name not in self._hosts:
            return Forbidden(
                "This server answers only to localhost; to reach it under another name, start it with "
                "--allow-origin and that address."
            )
        origin = headers.get("origin")
        if (
            method in _READS
            or origin is None
            or origin in (*self._origins, f"http://{host}", f"https://{host}")
        ):
            return None
        return Forbidden(
            "A page from another origin may not change anything here; to admit it, start the server with "
            "--allow-origin and that page's origin."
        )


def _host_name(host: str) -> str:
    name, colon, port = host.rpartition(":")
    return (name if colon and port.isdigit() else host).strip("[]")


def _secure(headers: MutableHeaders, path: str, embed: bool) -> None:
    policy = _DOCS_POLICY if path == "/docs" else _POLICY
    headers["Content-Security-Policy"] = policy if embed else f"{policy}; frame-ancestors 'none'"
    headers["X-Content-Type-Options"] = "nosniff"
    # A run's id is its only key, and it stands in the page's address.
    headers["Referrer-Policy"] = "same-origin"
    if path.startswith("/api/"):
        headers["Cache-Control"] = "no-store"
    headers.setdefault("Cache-Control", "no-cache")
