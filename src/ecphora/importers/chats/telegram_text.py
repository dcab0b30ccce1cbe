"""The words of a Telegram message: its text, and whatever else it shows, such as a poll."""

from collections.abc import Iterator
from typing import Any

from ecphora.importers.chats.turns import link_text

# The fields that have words in a game, an invoice, a piece of music or a bot's buttons.
_CAPTION_FIELDS = (
    *("performer", "title", "game_title", "game_description", "game_link"),
    *("invoice_information", "giveaway_information", "giveaway_results", "inline_bot_buttons"),
)
_UNNAMED_MEDIA = ("sticker", "animation", "voice_message", "video_message")


def message_lines(message: dict[str, Any]) -> Iterator[str]:
    if text := _plain(message.get("text")).strip():
        yield text
    yield from _rich_lines(message.get("rich_message"))
    for field, label in (("poll", "Poll"), ("todo_list", "Checklist")):
        if poll := message.get(field):
            yield f"{label}: {_plain(poll.get('question') or poll.get('title'))}"
            for answer in poll.get("answers") or ():
                votes = f" (votes: {answer['voters']})" if "voters" in answer else ""
                yield f"- {_plain(answer['text'])}{votes}"
    place = [message.get(field) for field in ("place_name", "address", "location_information")]
    if any(place):
        yield f"Location: {', '.join(_values(place))}"
    if contact := message.get("contact_information"):
        yield f"Contact: {' '.join(_values(contact))}"
    if message.get("file_name") and message.get("media_type") not in _UNNAMED_MEDIA:
        yield f"File: {message['file_name']}"
    if captions := [value for field in _CAPTION_FIELDS for value in _values(message.get(field))]:
        yield ", ".join(captions)


def _plain(text: Any) -> str:
    """A text is a string, or a list of strings and entities such as {"type": "bold", "text": …}."""
    if isinstance(text, list):
        return "".join(map(_plain, text))
    if not isinstance(text, dict):
        return "" if text is None else str(text)
    words = _plain(text.get("text"))
    if text.get("type") == "strikethrough":  # without the marks, it would read as still meant
        return f"~~{words}~~"
    if text.get("type") == "blockquote":
        return "\n> " + words.replace("\n", "\n> ") + "\n"
    return link_text(words, text["href"]) if text.get("href") else words


def _rich_lines(part: object) -> Iterator[str]:
    """The texts in the nested blocks of a rich message, such as its paragraphs and cells."""
    if isinstance(part, list):
        yield from (line for element in part for line in _rich_lines(element))
    elif isinstance(part, dict):
        for field, value in part.items():
            if field not in ("text", "title", "credit", "description"):
                yield from _rich_lines(value)
            elif line := _plain(value).strip():
                yield line


def _values(part: object) -> Iterator[str]:
    if isinstance(part, dict):
        part = [part["text"]] if "text" in part else list(part.values())
    if isinstance(part, list):
        yield from (value for element in part for value in _values(element))
    elif part not in (None, ""):
        yield str(part)
