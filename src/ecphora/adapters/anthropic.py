"""A back end for Anthropic's memory tool. Claude sees files; each file is a memory."""

import asyncio
from collections.abc import Callable
from typing import Any

from anthropic.lib.tools import BetaAsyncBuiltinFunctionTool
from anthropic.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool
from anthropic.types import beta
from pydantic import BaseModel, ValidationError

from ecphora import Brain, EcphoraError
from ecphora.adapters.memory_files import MemoryFiles

__all__ = ["AsyncEcphoraMemoryTool", "EcphoraMemoryTool"]


class EcphoraMemoryTool(BetaAbstractMemoryTool):
    """Give it to `client.beta.messages.tool_runner` as one of its tools."""

    def __init__(
        self, brain: Brain, *, cache_control: beta.BetaCacheControlEphemeralParam | None = None
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._files = MemoryFiles(brain)

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        return _run(self._files.view, command)

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        return self._edit(self._files.create, command)

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        return self._edit(self._files.str_replace, command)

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        return self._edit(self._files.insert, command)

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        return self._edit(self._files.delete, command)

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        return self._edit(self._files.rename, command)

    def clear_all_memory(self) -> str:
        """Forget the tool's files, and nothing else in the brain."""
        with self._files.editing():
            return self._files.clear()

    def _edit(self, action: Callable[..., str], command: BaseModel) -> str:
        with self._files.editing():
            return _run(action, command)


class AsyncEcphoraMemoryTool(BetaAsyncBuiltinFunctionTool):
    """The same tool for `AsyncAnthropic`. Commands run in a worker thread."""

    def __init__(
        self, brain: Brain, *, cache_control: beta.BetaCacheControlEphemeralParam | None = None
    ) -> None:
        self._tool = EcphoraMemoryTool(brain, cache_control=cache_control)

    def to_dict(self) -> beta.BetaMemoryTool20250818Param:
        return self._tool.to_dict()

    async def call(self, input: object) -> Any:
        return await asyncio.to_thread(self._tool.call, input)


def _run(action: Callable[..., str], command: BaseModel) -> str:
    """The SDK passes on what the model wrote unchecked, and shows it only a ToolError's text."""
    given = command.model_dump(warnings=False)
    try:
        checked = type(command).model_validate(given)
    except ValidationError as error:
        faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise ToolError(f"The command can't be run. {faults}.") from None
    fields = type(command).model_fields.keys() - {"command"}
    try:
        return action(**{name: getattr(checked, name) for name in fields})
    except EcphoraError as error:
        raise ToolError(str(error)) from error
