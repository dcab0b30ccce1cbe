"""What every HTTP request passes first: who sent it, from which page, and with what token."""

import ipaddress
import logging
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ecphora.errors import EcphoraError
from ecphora.server.tokens import EVERYTHING, Grant, OwnerToken, TokenCheck, Tokens

LARGEST_BODY = 16 * 2**20  # bytes; room for the longest text, even with every sign escaped

_PRIVATE = ("/v1/", "/mcp")
_TOO_LARGE = f"The body is over {LARGEST_BODY:,} bytes: send it in parts."

_log = logging.getLogger("ecphora")


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def refusal(status: int, error: str, message: str, **headers: str) -> Response:
    """The one form of every error."""
    message = message.encode(errors="replace").decode()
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
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > LARGEST_BODY:  # it came in chunks, with no length declared
                raise HTTPException(413, _TOO_LARGE)
            return message

        await (self._check(scope) or self._app)(scope, receive_within_limit, send)

    def _check(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # A page can point its own name at 127.0.0.1, but the Host header then gives it away.
        # A server with a file of tokens is meant to be called from elsewhere, by any name.
        if not isinstance(self._tokens, Tokens) and not is_loopback(_name_in(host)):
            message = "Without --tokens, this server answers only to localhost and 127.0.0.1."
            return refusal(421, "ForbiddenError", message)
        is_private = scope["path"].removeprefix(scope.get("root_path", "")).startswith(_PRIVATE)
        origin = headers.get("origin", f"http://{host}").lower()
        # A browser sends no Origin when it fetches an image or a script, but it does send this.
        site = headers.get("sec-fetch-site", "none") if is_private else "none"
        if origin.partition("://")[2] != host or site not in ("none", "same-origin"):
            return refusal(403, "ForbiddenError", "Pages of other sites can't call this server.")
        if int(headers.get("content-length", 0)) > LARGEST_BODY:
            return refusal(413, "InputError", _TOO_LARGE)
        if not is_private:
            return None
        if (grant := grant_for(headers, self._tokens)) is None:
            message = "Send a valid token, as `Authorization: Bearer TOKEN`."
            if isinstance(self._tokens, OwnerToken):
                message += " `ecphora token` prints it for the user who started the server."
            return refusal(401, "TokenError", message, **{"WWW-Authenticate": "Bearer"})
        scope["state"] = {**scope.get("state", {}), "grant": grant}
        return None


def grant_for(headers: Headers, tokens: TokenCheck) -> Grant | None:
    if tokens is None:
        return EVERYTHING
    scheme, _, token = headers.get("authorization", "").partition(" ")
    try:
        return tokens.grant_of(token.strip()) if scheme.lower() == "bearer" else None
    except EcphoraError as error:  # the file was damaged while we ran: admit nobody
        _log.error("%s", error)
        return None


def _name_in(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
