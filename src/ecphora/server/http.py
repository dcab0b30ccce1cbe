"""The web application, which serves the HTTP API and MCP, and the server that runs it."""

import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ecphora import checks
from ecphora.errors import EcphoraError, InputError, ModelError, NotFoundError, StoreError
from ecphora.server.guard import MAX_BODY_BYTES, Guard, error_response, is_loopback
from ecphora.server.mcp import mcp_server, replace_lone_surrogates
from ecphora.server.routes import api_router
from ecphora.server.service import Service
from ecphora.server.tokens import ForbiddenError, TokenCheck, Tokens
from ecphora.server.tools import Tools

_STATUS_BY_ERROR = {
    ForbiddenError: 403,
    NotFoundError: 404,
    ModelError: 409,
    InputError: 422,
    StoreError: 503,
}


class _App(FastAPI):
    """FastAPI, with the token scheme and simpler tuple schemas in its OpenAPI document."""

    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        components = document.setdefault("components", {})
        for schema in components.get("schemas", {}).values():
            for field in schema.get("properties", {}).values():
                # Describe tuple[float, float] as a list of floats, since some OpenAPI tools
                # can't read prefixItems.
                if (items := field.get("prefixItems")) and items.count(items[0]) == len(items):
                    field["items"] = field.pop("prefixItems")[0]
        if self.state.tokens:
            components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            document["security"] = [{"token": []}]
            document["paths"]["/health"]["get"]["security"] = []
        return document


class _RepairRequests:
    """Wraps the MCP SDK's application, to repair lone surrogates in each request first."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        raw_body = (await Request(scope, receive).body()).decode(errors="surrogateescape")
        body = replace_lone_surrogates(raw_body).encode(errors="surrogateescape")
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_repaired() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, receive_repaired, send)


def create_app(
    service: Service,
    tools: Tools | None = None,
    *,
    tokens: TokenCheck = None,
    with_api: bool = True,
) -> FastAPI:
    """Build the application. Only the paths under /v1 and /mcp need a token."""
    # MCP is stateless here, so that any of several server processes can answer any request.
    sessions = StreamableHTTPSessionManager(
        mcp_server(service, tools or Tools(service)),
        stateless=True,
        json_response=True,
        max_request_body_size=MAX_BODY_BYTES,
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with service.brains.running(always=service.default_brains):
            async with sessions.run():
                yield

    app = _App(
        title="Ecphora",
        version=version("ecphora"),
        summary="Long-term memory for AI agents.",
        lifespan=lifespan,
        docs_url=None,  # FastAPI's pages load their scripts from other sites
        redoc_url=None,
        exception_handlers={
            EcphoraError: _handle_ecphora_error,
            HTTPException: _handle_http_error,
            ClientDisconnect: _handle_disconnect,
        },
    )
    app.state.tokens = tokens
    app.add_middleware(Guard, tokens=tokens)
    app.router.add_route("/mcp", _RepairRequests(StreamableHTTPASGIApp(sessions)))  # type: ignore[arg-type]

    @app.get("/health", operation_id="server_health", tags=["Server"])
    def health() -> dict[str, str]:
        """Whether the server is up and its store answers. It needs no token."""
        try:
            service.brains.check()
        except StoreError:
            raise StoreError("The store is not answering: run `ecphora doctor`.") from None
        return {"status": "ok"}

    if with_api:
        app.include_router(api_router(service, tokens))
    return app


def check_address(host: str, tokens: TokenCheck) -> None:
    """Refuse an address that others can reach, unless there is a file of tokens."""
    if not isinstance(tokens, Tokens) and not is_loopback(host):
        raise InputError(
            f"Others could reach {host!r:.60}, so it needs tokens: make one with "
            "`ecphora token NAME BRAIN --tokens FILE`, and pass the same --tokens here."
        )
    if isinstance(tokens, Tokens) and not tokens.listing():
        raise InputError(f"There are no tokens in {tokens.path}: make one with `ecphora token`.")


def listen(app: FastAPI, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` is called with the URL. Port 0 picks a free port."""
    check_address(host, app.state.tokens)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, checks.count(port, "port", 0, 65535)), family=family)
    except (OSError, UnicodeError) as error:
        raise InputError(f"Can't listen there: {error}. Use another --port or --host.") from None
    # Turn off Nagle's algorithm, which delays each reply by 40 ms. Accepted sockets inherit this.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=5)
    with listener, suppress(KeyboardInterrupt):
        name = f"[{host}]" if family == socket.AF_INET6 else host
        announce(f"http://{name}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])


async def _handle_ecphora_error(_: Request, error: EcphoraError) -> Response:
    status = next((code for kind, code in _STATUS_BY_ERROR.items() if isinstance(error, kind)), 400)
    return error_response(status, type(error).__name__, str(error))


async def _handle_http_error(_: Request, error: HTTPException) -> Response:
    kind = "NotFoundError" if error.status_code == HTTPStatus.NOT_FOUND else "InputError"
    is_unknown_route = error.status_code in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED)
    message = (
        f"{error.detail}: the routes are in /openapi.json." if is_unknown_route else error.detail
    )
    return error_response(error.status_code, kind, message, **(error.headers or {}))


async def _handle_disconnect(_: Request, error: ClientDisconnect) -> Response:
    return Response(status_code=HTTPStatus.BAD_REQUEST)  # the client has gone, and won't read it
