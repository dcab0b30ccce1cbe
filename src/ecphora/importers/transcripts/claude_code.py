"""Read a transcript of Claude Code."""

import re
from collections.abc import Iterator
from typing import Any

from ecphora.importers.content import message_text
from ecphora.importers.dates import DateParser
from ecphora.importers.items import Item, Note

# Text that Claude Code adds to a message, such as "<system-reminder>...</system-reminder>". A tag
# that is never closed runs to the end of the message.
_INJECTED_TAG = re.compile(
    r"<(system-reminder|(?:local-)?command-[a-z]+|bash-[a-z]+|ide_\w+|task-notification"
    r"|[a-z-]+-hook)>.*?(?:</\1>|\Z)",
    re.DOTALL,
)
# The types of line in a Claude Code transcript that are metadata, not messages.
_METADATA_LINE_TYPES = ("summary", "file-history-snapshot", "queue-operation")
# A transcript line with one of these flags was written by the client or by a subagent.
_GENERATED_LINE_FLAGS = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")


def is_transcript_line(line: dict[str, Any]) -> bool:
    """Whether a JSON object is a line of a Claude Code transcript, with or without a message."""
    if line.get("type") in ("user", "assistant"):
        return isinstance(line.get("message"), dict)
    has_transcript_field = bool(line.keys() & {"sessionId", "parentUuid", "leafUuid", "snapshot"})
    is_metadata = line.get("type") in _METADATA_LINE_TYPES or (
        has_transcript_field and "type" in line
    )
    return is_metadata and not line.keys() & {"text", "role"}


def read_transcript(line: dict[str, Any], place: str, dates: DateParser) -> Iterator[Item]:
    """The prompt or reply on one line of a Claude Code transcript, if it has one.

    Injected context and tool results are left out. They include the memories that Ecphora gave to
    the model, which would otherwise be stored a second time.
    """
    if line.get("type") not in ("user", "assistant") or any(map(line.get, _GENERATED_LINE_FLAGS)):
        return
    text = _INJECTED_TAG.sub("", message_text(line["message"].get("content"))).strip()
    if not text or text.startswith("[Request interrupted"):
        return
    if line["message"].get("model") == "<synthetic>":  # written by the client, not by a model
        return
    file_name = place.rpartition(", ")[0]  # `place` is like "log.jsonl, line 3"
    episode = f"claude-code:{line.get('sessionId') or file_name}"
    yield Note(
        text=text,
        who=line["type"],
        voice=None,
        at=dates.parse(line.get("timestamp")),
        source=episode,
        episode=episode,
        data={name: line[name] for name in ("cwd", "gitBranch") if line.get(name)},
    )
