"""A memory's voice: whether its words are the user's, an agent's, a quotation or a document's."""

import re
from datetime import time, timedelta

from ecphora.core.records.memories import Entry
from ecphora.core.results import Voice

_AGENT_SPEAKERS = frozenset(
    {"assistant", "agent", "subagent", "bot", "model", "system", "tool", "function"}
)
# How an `Entry.source` starts if an importer wrote it in storage format 1, which had no voices.
_IMPORTER_SOURCE = re.compile(
    r"/|[A-Za-z]:\\|\\\\"  # an absolute path: /notes/a.md, C:\a.md or \\host\a.md
    r"|stream:|git:"  # a stream, or a commit
    r"|[\w+]*sql[\w+]*://"  # a database: postgresql://host/shop
    r"|mcp-memory$"  # the file of the MCP memory server
)


def infer_voice(text: str, who: str | None, *, is_relayed: bool) -> Voice:
    """Infer the voice of a text for which the caller gave none.

    `is_relayed` says that the text was shared by another brain, or derived by Ecphora itself.
    """
    from ecphora.language.quotations import is_quotation

    if is_relayed or (who or "").casefold() in _AGENT_SPEAKERS:
        return "agent"
    return "quotation" if is_quotation(text) else "user"


def voice_of(entry: Entry) -> Voice:
    """The stored voice. An entry in storage format 1 has none, so its voice is inferred."""
    if entry.voice:
        return entry.voice
    if entry.source == "openai-agents" and not entry.who:
        return "document"  # a tool's call or result, from that adapter's log
    if entry.source and _IMPORTER_SOURCE.match(entry.source):
        return "document"
    return infer_voice(entry.text, entry.who, is_relayed=bool(entry.sources or entry.state.origin))


def is_timeless(entry: Entry) -> bool:
    """Whether this is an imported text that states no time, so that it did not happen at its `at`.

    That is then the time of the import, or of its file's last change.
    """
    is_imported = entry.imported_from or _IMPORTER_SOURCE.match(entry.source or "")
    if not (is_imported and voice_of(entry) == "document"):
        return False
    if entry.offset is None:
        return True
    # In storage format 1 no section was an event. A date that it stated shows as midnight.
    is_midnight = (entry.at + timedelta(seconds=entry.offset)).time() == time()
    return entry.is_section and entry.state.kind != "event" and not is_midnight


def keeps_statements(voice: Voice, episode: str | None) -> bool:
    """Whether a memory's statements are indexed: the user's own are, and those of an agent's note.

    An agent's turns and a document are long, and say nothing for the user.
    """
    return voice in ("user", "quotation") or (voice == "agent" and not episode)
