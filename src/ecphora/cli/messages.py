"""Read chat messages from the JSON that a command is given."""

import json
import re
from typing import Any

from ecphora.errors import InputError
from ecphora.language.messages import read_messages

_BLANK = re.compile(r"\s*")
_ADVICE = 'Give them as in [{"role": "user", "content": "..."}], or one on each line.'


def parse_messages(text: str) -> list[Any]:
    """The messages in a list, one message, a request body with "messages", or JSON Lines."""
    values = _json_values(text)
    if not values:
        raise InputError(f"There are no messages. {_ADVICE}")
    messages = []
    for value in values:
        if isinstance(value, dict):
            value = value.get("messages", [value])
        if not isinstance(value, list):
            raise InputError(f"{json.dumps(value):.60} is not a list of messages. {_ADVICE}")
        messages += value
    return messages


def messages_or_text(text: str) -> list[Any] | str:
    """The messages, if the text is a conversation. Other JSON, such as a logged error, is text."""
    try:
        messages = parse_messages(text)
        is_chat = not all(isinstance(one, str) for one in messages) and read_messages(messages)
    except InputError:
        return text
    return messages if is_chat else text


def _json_values(text: str) -> list[Any]:
    """Each JSON value of a text, in order. One may take several lines, as `jq` writes them."""
    decoder, values, position = json.JSONDecoder(), [], 0
    try:
        while (position := _after_blanks(text, position)) < len(text):
            value, position = decoder.raw_decode(text, position)
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The messages are not valid JSON: {error}. {_ADVICE}") from None
    return values


def _after_blanks(text: str, position: int) -> int:
    blanks = _BLANK.match(text, position)
    return blanks.end() if blanks else position
