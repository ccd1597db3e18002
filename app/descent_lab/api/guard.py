"""The gate in front of every request: Host and Origin checks, the path prefix and security headers."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from descent_lab.api.refusals import answer
from descent_lab.config import is_loopback
from descent_lab.errors import Forbidden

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
    def __init__(self, app: ASGIApp, loopback: bool, origins: Sequence[str], prefix: str) -> None:
        self._app = app
        self._loopback = loopback
        self._origins = set(origins)
        self._hosts = {urlsplit(origin).hostname for origin in origins}
        self._prefix = prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        scope["root_path"] = self._prefix
        # Some proxies strip the prefix and some keep it.
        if not f"{scope['path']}/".startswith(f"{self._prefix}/"):
            scope["path"] = self._prefix + scope["path"]
        path, embed = _path(scope), is_embed(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                _secure(MutableHeaders(scope=message), path, embed)
            await send(message)

        refusal = self._refusal(scope["method"], Headers(scope=scope))
        return await (answer(refusal) if refusal else self._app)(scope, receive, send_with_headers)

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
    headers["Cache-Control"] = "no-store" if path.startswith("/api/") else "no-cache"
