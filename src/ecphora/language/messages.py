"""Read what people and assistants said from the messages of a chat API.

The shapes of OpenAI (Chat Completions and Responses), Anthropic and LangChain are known by their
fields, as mappings or as objects, so none of those packages is imported.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ecphora import checks
from ecphora.errors import InputError
from ecphora.language.prompts import without_recalled_text
from ecphora.language.secrets.private import mask_private

_USER_ROLES = frozenset({"user", "human", "humanmessagechunk"})
_ASSISTANT_ROLES = frozenset({"assistant", "ai", "aimessagechunk", "model"})
_UNSPOKEN_ROLES = frozenset({"system", "developer", "tool", "function"})
_TEXT_PARTS = frozenset({"text", "input_text", "output_text", "refusal"})


class Message(NamedTuple):
    is_users: bool  # if not, it is an assistant's
    who: str  # the message's name, or else "user" or "assistant"
    text: str


def read_messages(messages: object) -> list[Message]:
    """The spoken messages, without system and tool traffic or memories that Ecphora gave.

    One message may stand for a list of it. A bare string is a message of the user's.
    """
    if isinstance(messages, str | Mapping) or hasattr(messages, "content") or _is_pair(messages):
        messages = [messages]
    if isinstance(messages, bytes) or not isinstance(messages, Iterable):
        raise InputError(f"The messages must be a list, not {type(messages).__name__}.")
    spoken = []
    for position, item in enumerate(messages):
        try:
            if message := _read_message(item):
                spoken.append(message)
        except InputError as error:
            raise InputError(f"Message {position}: {error}") from None
    return spoken


def _is_pair(messages: object) -> bool:
    roles = _USER_ROLES | _ASSISTANT_ROLES | _UNSPOKEN_ROLES
    return isinstance(messages, tuple) and len(messages) == 2 and messages[0] in [*roles]


def _read_message(item: object) -> Message | None:
    item = _unwrapped(item)
    role, kind = _field(item, "role"), _field(item, "type")
    if not isinstance(role or kind, str):
        raise InputError('It has no role: give {"role": "user", "content": "..."}.')
    speaker = (role or kind).lower()
    if speaker not in _USER_ROLES and speaker not in _ASSISTANT_ROLES:
        # An item with only a type is a tool's call or result, or a model's reasoning.
        if speaker in _UNSPOKEN_ROLES or not role:
            return None
        raise InputError(
            f"The role {role!r:.40} is not user, assistant, system, developer or tool. "
            'Give a person\'s name as "name".'
        )
    is_users, content = speaker in _USER_ROLES, _field(item, "content")
    if content is None and (is_users or _field(item, "text") or _field(item, "parts")):
        raise InputError('It has no words: give them as "content".')
    text = without_recalled_text(_text_of(content or _field(item, "refusal")))
    text = mask_private(text, unclosed=is_users)
    if not text.strip():
        return None
    name = checks.optional_label(_field(item, "name") or None, "name")
    return Message(is_users, name or ("user" if is_users else "assistant"), text)


def _unwrapped(item: object) -> object:
    """LangChain also writes a message as a string, as a pair, or inside an envelope."""
    match item:
        case str():
            return {"role": "user", "content": item}
        case [str() as role, content]:
            return {"role": role, "content": content}
        case {"lc": _, "kwargs": Mapping() as fields}:
            return fields
        case {"type": kind, "data": Mapping() as fields}:
            return {"type": kind, **fields}
    return item


def _text_of(content: object) -> str:
    """The words of a message's content. Images, thinking, tool calls and results have none."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list | tuple):
        raise InputError(f"Its content must be a string or a list, not {type(content).__name__}.")
    return "\n\n".join(filter(None, map(_text_of_part, content)))


def _text_of_part(part: object) -> str:
    if isinstance(part, str):
        return part
    if str(_field(part, "type") or "text") not in _TEXT_PARTS:
        return ""
    text = _field(part, "text") or _field(part, "refusal") or ""
    if not isinstance(text, str):
        raise InputError(f"A part's text must be a string, not {type(text).__name__}.")
    return text


def _field(item: object, name: str) -> Any:
    return item.get(name) if isinstance(item, dict | Mapping) else getattr(item, name, None)
