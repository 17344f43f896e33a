"""What a request must pass before it reaches the API: host, origin, token, size and queue length."""

import secrets
import sys
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plainmed.documents.formats import MAX_FILE_BYTES

LOOPBACK = ("localhost", "127.0.0.1", "::1")
MAX_WAITING = 64
_TOO_LARGE = f"A request is at most {MAX_FILE_BYTES >> 20} MB."
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; "
        "frame-ancestors 'none'; form-action 'self'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _is_loopback(host: str) -> bool:
    try:
        return "@" not in host and urlsplit(f"//{host}").hostname in LOOPBACK
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, token: str | None, *, any_host: bool = False) -> None:
        """`any_host` is for an app whose paths are themselves secrets."""
        self.app, self.token, self.any_host = app, token, any_host or token is not None
        self.waiting = 0

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host, origin, length = headers.get("host", ""), headers.get("origin"), headers.get("content-length", "0")
        if not self.any_host and not _is_loopback(host):  # a web page could have pointed its own name at us
            return JSONResponse({"detail": "This server answers only to localhost."}, 403)
        if origin is not None and origin not in (f"http://{host}", f"https://{host}"):
            return JSONResponse({"detail": "Requests from other sites are refused."}, 403)
        if scope["method"] in ("GET", "HEAD"):  # the page and the health report hold no one's text
            return None
        if self.token and not secrets.compare_digest(
            headers.get("authorization", "").encode(), f"Bearer {self.token}".encode()
        ):
            return JSONResponse(
                {"detail": "This server needs its token. Ask for the full link."}, 401, {"WWW-Authenticate": "Bearer"}
            )
        if not length.isdecimal() or int(length) > MAX_FILE_BYTES:
            return JSONResponse({"detail": _TOO_LARGE}, 413)
        if self.waiting >= MAX_WAITING:
            return JSONResponse({"detail": "The server is busy. Try again in a moment."}, 429, {"Retry-After": "5"})
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        received, started = 0, False

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_FILE_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def secured(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        handler = self._refusal(scope) or self.app
        self.waiting += 1
        try:
            await handler(scope, limited, secured)
        except Exception as error:  # the server would log a traceback, which can quote patient text
            print(f"plainmed: a request failed with {type(error).__name__}.", file=sys.stderr)
            if not started:
                await JSONResponse({"detail": "Something went wrong. Nothing was stored."}, 500)(
                    scope, receive, secured
                )
        finally:
            self.waiting -= 1
        return None
