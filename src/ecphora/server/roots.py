"""Find the project through MCP roots, the folders that a client says it has open.

VS Code starts a user's servers in the home folder, so it has no other way to name the project.
"""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp import MCPError, types
from mcp.server import ServerRequestContext

from ecphora.projects import project_brain

_MAX_WAIT_SECONDS = 3.0


class Roots:
    """One client's roots. They are asked for at each call, since the user may open another."""

    def __init__(self) -> None:
        self.brain: str | None = None  # of the first root that is in a repository

    async def refresh(
        self, context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.InputRequiredResult | None:
        """If the client fails to answer, the last answer stands.

        In the stateless protocol a server can't send a request. It returns the question as the
        call's result, and the client repeats the call with the answer.
        """
        session = context.session
        if session.client_capabilities is None or session.client_capabilities.roots is None:
            return None
        question, answer = types.ListRootsRequest(), (call.input_responses or {}).get("roots")
        if session.can_send_request:
            with anyio.move_on_after(_MAX_WAIT_SECONDS), suppress(MCPError, ValueError):
                answer = await session.send_request(question, types.ListRootsResult)
        elif call.request_state is None:
            return types.InputRequiredResult(input_requests={"roots": question}, request_state="1")
        if isinstance(answer, types.ListRootsResult):
            folders = [url2pathname(urlsplit(str(root.uri)).path) for root in answer.roots]
            self.brain = next(filter(None, map(project_brain, folders)), None)
        return None
