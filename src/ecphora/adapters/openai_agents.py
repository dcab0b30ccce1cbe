"""A session and memory tools for the OpenAI Agents SDK."""

import asyncio
import uuid
from typing import Any

from agents import (
    FunctionTool,
    RunContextWrapper,
    TResponseInputItem,
    default_tool_error_function,
    function_tool,
)
from agents.memory import SessionABC, SessionSettings

from ecphora import Brain, EcphoraError, Memory
from ecphora.adapters.keyed_memories import KeyedMemories
from ecphora.forks import ProcessLock
from ecphora.language.prompts import escape_for_prompt
from ecphora.language.secrets import mask_secrets

__all__ = ["EcphoraSession", "memory_tools"]

_RECALL_REPLY_PREFIX = "From long-term memory:\n"
_REMEMBER_REPLY_PREFIX = "Remembered as "
_TOOL_NAMES = ("remember", "recall", "why")
_forget_lock = ProcessLock()  # so that two threads can't both pop the same item


class EcphoraSession(SessionABC):
    """A chat log that gives back its items unchanged and in order. Each is also a memory.

    - `session_id`: names the conversation. The same id opens the same log again.
    - `brain`: where the items are kept.
    - `session_settings`: the SDK's settings. Their `limit` is the default for `get_items`.
    """

    def __init__(
        self, session_id: str, brain: Brain, *, session_settings: SessionSettings | None = None
    ) -> None:
        self.session_id = session_id
        self.session_settings = session_settings
        self.brain = brain
        self._memories = KeyedMemories(brain, "openai-agents")

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """The newest `limit` items, or all of them, oldest first."""
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        if limit is not None and limit < 0:
            limit = None
        newest = await asyncio.to_thread(self._newest_memories, limit)
        return [memory.data["item"] for memory in reversed(newest)]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        """Append `items`, the SDK's messages and tool calls, to the log."""
        writes = [self._remember_arguments(dict(item)) for item in items]
        await asyncio.to_thread(self.brain.remember_many, writes)

    async def pop_item(self) -> TResponseInputItem | None:
        """Remove and return the newest item, or None if the log is empty."""
        popped = await asyncio.to_thread(self._forget_newest, 1)
        return popped[0].data["item"] if popped else None

    async def clear_session(self) -> None:
        """Forget every item of this conversation."""
        await asyncio.to_thread(self._forget_newest, None)

    def _remember_arguments(self, item: dict[str, Any]) -> dict[str, Any]:
        # A random key keeps two identical messages, such as "yes", from becoming one memory.
        key = uuid.uuid4().hex
        arguments = self._memories.remember_arguments(key, _text_of(item), {"item": item})
        episode = self._memories.label(self.session_id)
        return arguments | {"who": item.get("role"), "episode": episode, "kind": "event"}

    def _newest_memories(self, limit: int | None) -> list[Memory]:
        episode, tag = self._memories.label(self.session_id), self._memories.tag
        memories = self.brain.memories(
            episode=episode, tags=[tag], history=True, newest_first=True, limit=limit
        )
        return list(memories)

    def _forget_newest(self, limit: int | None) -> list[Memory]:
        with _forget_lock:
            return [self.brain.forget(memory.id) for memory in self._newest_memories(limit)]


def _text_of(item: dict[str, Any]) -> str:
    """An item's searchable text, or a placeholder such as "[function_call]".

    The calls and replies of `memory_tools` get the placeholder. They repeat what the brain already
    holds, so indexing them would add a duplicate with every recall.
    """
    kind = item.get("type") or "message"
    if kind == "function_call" and item.get("name") not in _TOOL_NAMES:
        return f"{item.get('name')}({item.get('arguments')})"
    content = item.get("content") or item.get("output")
    if isinstance(content, list):
        texts = (part.get("text") for part in content if isinstance(part, dict))
        content = "\n\n".join(text for text in texts if isinstance(text, str))
    text = content if isinstance(content, str) else ""
    reply_prefixes = (_RECALL_REPLY_PREFIX, _REMEMBER_REPLY_PREFIX)
    is_memory_tool_reply = kind == "function_call_output" and text.startswith(reply_prefixes)
    return text if text.strip() and not is_memory_tool_reply else f"[{kind}]"


def _error_for_model(context: RunContextWrapper[Any], error: Exception) -> str:
    """Show the model an `EcphoraError`'s message, which the SDK would hide, so it can retry."""
    if isinstance(error, EcphoraError):
        return str(error)
    return default_tool_error_function(context, error)


def memory_tools(brain: Brain, *, budget: int = 1000) -> list[FunctionTool]:
    """The tools `remember`, `recall` and `why`, to give to an `Agent`.

    - `brain`: the brain that the tools read and write.
    - `budget`: the most tokens that one `recall` returns.
    """

    def remember(text: str, replaces: str | None = None) -> str:
        """Keep a fact, decision or preference for later conversations.

        Args:
            text: One statement that makes sense on its own, with its reason if there is one.
            replaces: The id of a memory that this one corrects.
        """
        memory = brain.remember(mask_secrets(text), replaces=replaces or None)
        return f"{_REMEMBER_REPLY_PREFIX}{memory.id}."

    def recall(cue: str) -> str:
        """Look in long-term memory for what bears on a question or a topic.

        Args:
            cue: A question, or a few words.
        """
        text = brain.context(cue, budget=budget).text
        return _RECALL_REPLY_PREFIX + (text or "Nothing bears on that.")

    def why(cue: str) -> str:
        """Trace the known causes of an event or a decision.

        Args:
            cue: What is to be explained.
        """
        causes = "\n".join(str(chain) for chain in brain.why(cue))
        return _RECALL_REPLY_PREFIX + escape_for_prompt(causes or "No cause is known.")

    return [
        function_tool(tool, failure_error_function=_error_for_model)
        for tool in (remember, recall, why)
    ]
