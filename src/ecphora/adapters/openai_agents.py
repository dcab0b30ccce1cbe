"""A session and memory tools for the OpenAI Agents SDK."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count, islice
from typing import Any

from agents import (
    FunctionTool,
    RunContextWrapper,
    TResponseInputItem,
    default_tool_error_function,
    function_tool,
)
from agents.memory import SessionABC, SessionSettings

from ecphora import Brain, EcphoraError, InputError, Memory
from ecphora.adapters.keyed_memories import KeyedMemories
from ecphora.adapters.searchable import as_quotation, searchable_text
from ecphora.forks import ProcessLock
from ecphora.language.messages import Message, read_messages
from ecphora.language.prompts import escape_for_prompt
from ecphora.language.secrets import mask_secrets

__all__ = ["EcphoraSession", "memory_tools"]

_FRAMEWORK = "openai-agents"
_RECALL_REPLY_PREFIX = "From long-term memory:\n"
_REMEMBER_REPLY_PREFIX = "Remembered as "
_TOOL_NAMES = ("remember", "recall", "why")
_MAX_ITEM_NUMBER = 10_000_000  # the largest `repeat` that a brain takes
_item_numbers = count(secrets.randbelow(_MAX_ITEM_NUMBER))  # each process starts elsewhere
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
        self._memories = KeyedMemories(brain, _FRAMEWORK)
        self._episode = self._memories.label(session_id)
        self._tag = self._memories.label(f"session:{session_id}")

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
        """What was said becomes a turn, as in `Brain.observe`. The rest is kept apart from it."""
        arguments = {
            "source": _FRAMEWORK,
            "tags": [self._memories.tag, self._tag],
            "data": {"item": item},
            # A time and a number of its own keep a second "yes" from passing for the first, resent.
            "at": self.brain.now,
            "repeat": next(_item_numbers) % _MAX_ITEM_NUMBER,
        }
        if message := _spoken_message(item):
            return arguments | {
                "text": mask_secrets(message.text),
                "who": message.who,
                "voice": None if message.is_users else "agent",
                "episode": self._episode,
            }
        # No recap is made of an episode in which the user says nothing.
        return arguments | {
            "text": _unspoken_text(item),
            "who": item.get("role") if item.get("role") in ("system", "developer") else "tool",
            "voice": "document",
            "episode": self._memories.label(f"{self.session_id} (tools)"),
        }

    def _newest_memories(self, limit: int | None) -> list[Memory]:
        tagged = self.brain.memories(tags=[self._tag], history=True, newest_first=True)
        logged = (memory for memory in tagged if not memory.replaces)  # and so not a correction
        return list(islice(chain(logged, self._keyed_memories()), limit))

    def _keyed_memories(self) -> Iterator[Memory]:
        """Earlier releases gave each item a key, and no tag of its session. The newest is first."""
        in_episode = self.brain.memories(
            episode=self._episode, tags=[self._memories.tag], history=True, newest_first=True
        )
        yield from (memory for memory in in_episode if memory.key)

    def _forget_newest(self, limit: int | None) -> list[Memory]:
        with _forget_lock:
            newest = self._newest_memories(limit)
            for memory in newest:
                for version in self._with_corrections(memory):
                    self.brain.forget(version.id)
            return newest

    def _with_corrections(self, memory: Memory) -> list[Memory]:
        """A correction keeps its turn's data, and would outlive the turn."""
        if memory.status == "current":
            return [memory]
        versions = self.brain.history(memory.id).versions
        return [memory, *(one for one in versions if one.replaces and one.data == memory.data)]


def _spoken_message(item: dict[str, Any]) -> Message | None:
    with suppress(InputError):  # the log must take any item, even one that can't be read
        return next(iter(read_messages([item])), None)
    return None


def _unspoken_text(item: dict[str, Any]) -> str:
    """The searchable text of a tool's call or result, or a placeholder such as "[reasoning]".

    The calls and replies of `memory_tools` get the placeholder. They repeat what the brain already
    holds, so indexing them would add a duplicate with every recall.
    """
    kind = item.get("type") or "message"
    if kind == "function_call" and item.get("name") not in _TOOL_NAMES:
        return as_quotation(searchable_text(f"{item.get('name')}({item.get('arguments')})"))
    content = item.get("content") or item.get("output")
    if isinstance(content, list):
        texts = (part.get("text") for part in content if isinstance(part, dict))
        content = "\n\n".join(text for text in texts if isinstance(text, str))
    text = content if isinstance(content, str) else ""
    if text.startswith((_RECALL_REPLY_PREFIX, _REMEMBER_REPLY_PREFIX)):
        text = ""
    return as_quotation(searchable_text(text).strip()) or f"[{kind}]"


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
            replaces: The id of a memory that this one corrects, such as #1a2b3c.
        """
        note = {"text": mask_secrets(text), "replaces": replaces or None, "voice": "agent"}
        [memory] = brain.remember_many([note])
        return f"{_REMEMBER_REPLY_PREFIX}{memory.id}."

    def recall(cue: str) -> str:
        """Look in long-term memory for what bears on a request, a question or a topic.

        It also answers "what do you know about me?" and "where did we stop last time?".

        Args:
            cue: The user's request or question, or a few words.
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
