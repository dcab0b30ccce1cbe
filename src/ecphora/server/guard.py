"""The checks that every HTTP request must pass: its Host, its Origin, its size and its token."""

import ipaddress
import logging
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ecphora.errors import EcphoraError
from ecphora.server.tokens import FULL_ACCESS, Grant, OwnerToken, TokenCheck, Tokens

MAX_BODY_BYTES = 16 * 2**20  # fits the longest memory, even with every character escaped

_PRIVATE_PATHS = ("/v1/", "/mcp")  # these need a token
_TOO_LARGE_MESSAGE = f"The body is over {MAX_BODY_BYTES:,} bytes: send it in parts."

_log = logging.getLogger("ecphora")


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def error_response(status: int, error: str, message: str, **headers: str) -> Response:
    """An error response. Every error of the server has this JSON form."""
    message = message.encode(errors="replace").decode()  # it may quote a lone surrogate
    return JSONResponse({"error": error, "message": message}, status, headers)


class Guard:
    """Middleware that refuses a request, or leaves its `Grant` in `request.state.grant`."""

    def __init__(self, app: ASGIApp, tokens: TokenCheck) -> None:
        self._app = app
        self._tokens = tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received_bytes = 0

        async def receive_within_limit() -> Message:
            nonlocal received_bytes
            message = await receive()
            received_bytes += len(message.get("body", b""))
            if received_bytes > MAX_BODY_BYTES:  # it came in chunks, with no length declared
                raise HTTPException(413, _TOO_LARGE_MESSAGE)
            return message

        handler = self._check(scope) or self._app  # an error response is an ASGI app too
        await handler(scope, receive_within_limit, send)

    def _check(self, scope: Scope) -> Response | None:
        """The error response for a request, or None if it may go on."""
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # Against DNS rebinding: a web page can point its own domain at 127.0.0.1, but the Host
        # header still names that domain. A server with a file of tokens is exempt, since it is
        # meant to be called from other machines, under any name.
        if not isinstance(self._tokens, Tokens) and not is_loopback(_hostname(host)):
            message = "Without --tokens, this server answers only to localhost and 127.0.0.1."
            return error_response(421, "ForbiddenError", message)
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        is_private = path.startswith(_PRIVATE_PATHS)
        origin = headers.get("origin", f"http://{host}").lower()
        # A browser sends no Origin for an <img> or <script> request, but does send Sec-Fetch-Site.
        site = headers.get("sec-fetch-site", "none") if is_private else "none"
        if origin.partition("://")[2] != host or site not in ("none", "same-origin"):
            return error_response(
                403, "ForbiddenError", "Pages of other sites can't call this server."
            )
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return error_response(413, "InputError", _TOO_LARGE_MESSAGE)
        if not is_private:
            return None
        if (grant := grant_for(headers, self._tokens)) is None:
            message = "Send a valid token, as `Authorization: Bearer TOKEN`."
            if isinstance(self._tokens, OwnerToken):
                message += " `ecphora token` prints it for the user who started the server."
            return error_response(401, "TokenError", message, **{"WWW-Authenticate": "Bearer"})
        scope["state"] = {**scope.get("state", {}), "grant": grant}
        return None


def grant_for(headers: Headers, tokens: TokenCheck) -> Grant | None:
    """What the request's bearer token allows, or None if it has no valid token."""
    if tokens is None:
        return FULL_ACCESS
    scheme, _, token = headers.get("authorization", "").partition(" ")
    try:
        return tokens.grant_of(token.strip()) if scheme.lower() == "bearer" else None
    except EcphoraError as error:  # the file of tokens has become unreadable: admit nobody
        _log.error("%s", error)
        return None


def _hostname(host: str) -> str:
    """The name in a Host header, without its port. "" if the header is malformed."""
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
