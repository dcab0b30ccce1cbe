"""The HTTP API: a route for each operation, the caller's brains, and live events."""

import codecs
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from typing import Annotated, Any

import anyio
import msgspec
from fastapi import APIRouter, Query, Request, Response
from sse_starlette import EventSourceResponse

from ecphora import checks
from ecphora.errors import EcphoraError, InputError, StoreError
from ecphora.operations import Operation
from ecphora.server.arguments import schema_of
from ecphora.server.guard import grant_for
from ecphora.server.service import Service
from ecphora.server.tokens import Grant, TokenCheck

_MAX_WATCHERS = 64

BrainName = Annotated[
    str | None, Query(description="By default the server's brain, or else the token's first.")
]


@dataclass(frozen=True)
class Access:
    """What the caller can reach."""

    brains: list[str]  # those that exist and that it may read
    default: str
    write: bool
    erase: bool


@dataclass(frozen=True)
class Problem:
    """Every error: its kind, and a sentence on what was wrong and what to do."""

    error: str
    message: str


def api_router(service: Service, tokens: TokenCheck) -> APIRouter:
    problem = {"model": Problem, "description": "What was wrong, and what to do."}
    router = APIRouter(prefix="/v1", responses={"4XX": problem, 503: problem})

    @router.get("/access", operation_id="access", tags=["Server"])
    def access(request: Request) -> Access:
        """The brains that the caller may read, and what else it may do."""
        grant: Grant = request.state.grant
        return Access(
            brains=[name for name in service.brains.names() if grant.covers(name)],
            default=service.default_brains_for(grant)[0],
            write=grant.write,
            erase=grant.write and service.allow_erase,
        )

    _add_events_route(router, service, tokens)
    for operation in service.operations.values():
        _add_operation_route(router, service, operation)
    return router


def _add_operation_route(router: APIRouter, service: Service, operation: Operation) -> None:
    defaults = operation.route_defaults
    parameters = [
        replace(parameter, default=defaults.get(parameter.name, parameter.default))
        for parameter in operation.parameters
    ]

    def answer(body: bytes, name: str, grant: Grant) -> bytes:
        arguments = _parse_arguments(body)
        arguments |= {key: value for key, value in defaults.items() if arguments.get(key) is None}
        return msgspec.json.encode(service.run(operation, arguments, name, grant))

    async def endpoint(request: Request, brain: BrainName = None) -> Response:
        body, brain_name = await request.body(), _brain_for(service, request, brain)
        reply = await anyio.to_thread.run_sync(answer, body, brain_name, request.state.grant)
        return Response(reply, media_type="application/json")

    schema = schema_of(parameters) | {"additionalProperties": False}
    body = {"required": "required" in schema, "content": {"application/json": {"schema": schema}}}
    router.add_api_route(
        f"/{operation.name}",
        endpoint,
        methods=["POST"],
        operation_id=operation.name,
        summary=operation.summary,
        description=operation.help,
        tags=[operation.topic],
        response_model=operation.result,
        openapi_extra={"requestBody": body, "x-effect": operation.effect},
    )


def _add_events_route(router: APIRouter, service: Service, tokens: TokenCheck) -> None:
    # Each client of /events blocks a thread while it waits. A separate limit keeps those clients
    # from using up the threads that run operations.
    threads = anyio.CapacityLimiter(_MAX_WATCHERS)

    async def stream(request: Request, name: str) -> AsyncIterator[dict[str, str]]:
        try:
            # Open the brain outside the pool: it must be closed when the client leaves, because
            # only that wakes the thread that is waiting for an event.
            with service.brains.open_unpooled(name) as brain:
                events = await anyio.to_thread.run_sync(brain.watch, limiter=threads)
                yield {"event": "ready", "data": "{}"}
                while event := await anyio.to_thread.run_sync(
                    next, events, None, abandon_on_cancel=True, limiter=threads
                ):
                    grant = grant_for(request.headers, tokens)
                    if grant is None or not grant.covers(name):  # the token has been revoked
                        return
                    yield {"data": msgspec.json.encode(event).decode()}
        except EcphoraError as error:
            problem = Problem(type(error).__name__, str(error))
            yield {"event": "problem", "data": msgspec.json.encode(problem).decode()}

    @router.get("/events", operation_id="events", tags=["Server"], response_class=_EventStream)
    async def events(request: Request, brain: BrainName = None) -> Response:
        """Server-sent events: `ready`, and then a message for each change by any process."""
        name = checks.brain_name(_brain_for(service, request, brain))
        request.state.grant.require(name)
        if not threads.available_tokens:
            raise StoreError(f"There are already {_MAX_WATCHERS} watchers: close one.")
        return EventSourceResponse(stream(request, name), sep="\n")


class _EventStream(Response):
    """Exists only to give OpenAPI the media type of /events."""

    media_type = "text/event-stream"


def _brain_for(service: Service, request: Request, requested: str | None) -> str:
    return service.default_brains_for(request.state.grant)[0] if requested is None else requested


def _parse_arguments(body: bytes) -> dict[str, Any]:
    try:
        text = body.removeprefix(codecs.BOM_UTF8).strip() or b"{}"
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(
            f"The body must be a JSON object of arguments, in UTF-8: {error}."
        ) from None
