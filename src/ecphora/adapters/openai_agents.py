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
from ecphora.adapters.shelf import Shelf
from ecphora.forks import ProcessLock
from ecphora.language.prompts import as_data
from ecphora.language.secrets import mask_secrets

__all__ = ["EcphoraSession", "memory_tools"]

_RECALLED = "From long-term memory:\n"
_REMEMBERED = "Remembered as "
_TOOL_NAMES = ("remember", "recall", "why")
_popping = ProcessLock()


class EcphoraSession(SessionABC):
    """A chat log that gives back its items unchanged and in order. Each is also a memory."""

    def __init__(
        self, session_id: str, brain: Brain, *, session_settings: SessionSettings | None = None
    ) -> None:
        self.session_id = session_id
        self.session_settings = session_settings
        self.brain = brain
        self._shelf = Shelf(brain, "openai-agents")

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """The newest `limit` items, or all of them, oldest first."""
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        newest = await asyncio.to_thread(
            self._newest, None if limit is None or limit < 0 else limit
        )
        return [memory.data["item"] for memory in reversed(newest)]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        notes = [self._note(dict(item)) for item in items]
        await asyncio.to_thread(self.brain.remember_many, notes)

    async def pop_item(self) -> TResponseInputItem | None:
        popped = await asyncio.to_thread(self._forget_newest, 1)
        return popped[0].data["item"] if popped else None

    async def clear_session(self) -> None:
        await asyncio.to_thread(self._forget_newest, None)

    def _note(self, item: dict[str, Any]) -> dict[str, Any]:
        # A key of its own keeps a repeated "yes" from becoming one memory.
        note = self._shelf.note(uuid.uuid4().hex, _text_of(item), {"item": item})
        episode = self._shelf.label(self.session_id)
        return note | {"who": item.get("role"), "episode": episode, "kind": "event"}

    def _newest(self, limit: int | None) -> list[Memory]:
        episode, tag = self._shelf.label(self.session_id), self._shelf.label("")
        found = self.brain.memories(
            episode=episode, tags=[tag], history=True, newest_first=True, limit=limit
        )
        return list(found)

    def _forget_newest(self, limit: int | None) -> list[Memory]:
        with _popping:
            return [self.brain.forget(memory.id) for memory in self._newest(limit)]


def _text_of(item: dict[str, Any]) -> str:
    """What an item is recalled by. Not our tools' replies, or memory would feed on itself."""
    kind = item.get("type") or "message"
    if kind == "function_call" and item.get("name") not in _TOOL_NAMES:
        return f"{item.get('name')}({item.get('arguments')})"
    content = item.get("content") or item.get("output")
    if isinstance(content, list):
        texts = (part.get("text") for part in content if isinstance(part, dict))
        content = "\n\n".join(text for text in texts if isinstance(text, str))
    text = content if isinstance(content, str) else ""
    is_reply = kind == "function_call_output" and text.startswith((_RECALLED, _REMEMBERED))
    return text if text.strip() and not is_reply else f"[{kind}]"


def _explain(context: RunContextWrapper[Any], error: Exception) -> str:
    """The SDK hides an error's text from the model, which needs ours to correct its call."""
    is_ours = isinstance(error, EcphoraError)
    return str(error) if is_ours else default_tool_error_function(context, error)


def memory_tools(brain: Brain, *, budget: int = 1000) -> list[FunctionTool]:
    """The tools `remember`, `recall` and `why`. A recall gives at most `budget` tokens."""

    def remember(text: str, replaces: str | None = None) -> str:
        """Keep a fact, decision or preference for later conversations.

        Args:
            text: One statement that makes sense on its own, with its reason if there is one.
            replaces: The id of a memory that this one corrects.
        """
        memory = brain.remember(mask_secrets(text), replaces=replaces or None)
        return f"{_REMEMBERED}{memory.id}."

    def recall(cue: str) -> str:
        """Look in long-term memory for what bears on a question or a topic.

        Args:
            cue: A question, or a few words.
        """
        return _RECALLED + (brain.context(cue, budget=budget).text or "Nothing bears on that.")

    def why(cue: str) -> str:
        """Trace the known causes of an event or a decision.

        Args:
            cue: What is to be explained.
        """
        return _RECALLED + as_data("\n".join(map(str, brain.why(cue))) or "No cause is known.")

    return [
        function_tool(tool, failure_error_function=_explain) for tool in (remember, recall, why)
    ]
