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
    """Anthropic's memory tool. Give it to `client.beta.messages.tool_runner` among its tools.

    - `brain`: where the files are kept.
    - `cache_control`: a prompt-caching breakpoint for the tool's definition, passed to the SDK.

    The SDK calls the method that Claude's command names, and sends Claude the text it returns.
    """

    def __init__(
        self, brain: Brain, *, cache_control: beta.BetaCacheControlEphemeralParam | None = None
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._files = MemoryFiles(brain)

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        """Show the file or list the folder at the path in `command`."""
        return _run(self._files.view, command)

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        """Create a file with the path and the text in `command`."""
        return self._edit(self._files.create, command)

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        """Replace the one occurrence of a text in a file, as `command` says."""
        return self._edit(self._files.str_replace, command)

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        """Insert text after a line of a file, as `command` says."""
        return self._edit(self._files.insert, command)

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        """Delete the file or folder at the path in `command`."""
        return self._edit(self._files.delete, command)

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        """Move a file or folder from the old path in `command` to the new one."""
        return self._edit(self._files.rename, command)

    def clear_all_memory(self) -> str:
        """Forget the tool's files, and nothing else in the brain."""
        with self._files.edit_lock():
            return self._files.clear()

    def _edit(self, action: Callable[..., str], command: BaseModel) -> str:
        with self._files.edit_lock():
            return _run(action, command)


class AsyncEcphoraMemoryTool(BetaAsyncBuiltinFunctionTool):
    """`EcphoraMemoryTool` for `AsyncAnthropic`, with the same `brain` and `cache_control`."""

    def __init__(
        self, brain: Brain, *, cache_control: beta.BetaCacheControlEphemeralParam | None = None
    ) -> None:
        self._tool = EcphoraMemoryTool(brain, cache_control=cache_control)

    def to_dict(self) -> beta.BetaMemoryTool20250818Param:
        """The tool's definition, as it is sent to the API."""
        return self._tool.to_dict()

    async def call(self, input: object) -> Any:
        """Run the command in `input`, a dict from Claude, in a worker thread."""
        return await asyncio.to_thread(self._tool.call, input)


def _run(action: Callable[..., str], command: BaseModel) -> str:
    """Validate a command, and call `action` with its fields.

    The SDK doesn't validate what Claude wrote. Errors are raised as `ToolError`, since that is the
    only kind whose message the SDK shows to Claude.
    """
    unchecked = command.model_dump(warnings=False)
    try:
        checked = type(command).model_validate(unchecked)
    except ValidationError as error:
        problems = "; ".join(f"{detail['loc'][0]}: {detail['msg']}" for detail in error.errors())
        raise ToolError(f"The command can't be run. {problems}.") from None
    fields = type(command).model_fields.keys() - {"command"}
    try:
        return action(**{name: getattr(checked, name) for name in fields})
    except EcphoraError as error:
        raise ToolError(str(error)) from error
