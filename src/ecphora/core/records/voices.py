"""Whose words a memory holds: the user's own, an agent's, a quotation or a document's."""

import re

from ecphora.core.records.memories import Entry, Voice

_AGENTS = frozenset(
    {"assistant", "agent", "subagent", "bot", "model", "system", "tool", "function"}
)
# The sources that format 1's importers gave: a path, a stream, a commit, a database or a server.
_IMPORTED = re.compile(r"/|[A-Za-z]:\\|\\\\|stream:|git:|[\w+]*sql[\w+]*://|mcp-memory$")


def voice_for(text: str, who: str | None, *, is_relayed: bool) -> Voice:
    """For a text that came with no voice. It `is_relayed` if a pack or Ecphora itself wrote it."""
    from ecphora.language.quotations import is_quotation

    if is_relayed or (who or "").casefold() in _AGENTS:
        return "agent"
    return "quotation" if is_quotation(text) else "user"


def voice_of(entry: Entry) -> Voice:
    """The voice that was stored, or the one that a memory of format 1 would have been given."""
    if entry.voice:
        return entry.voice
    if entry.source and _IMPORTED.match(entry.source):
        return "document"
    return voice_for(entry.text, entry.who, is_relayed=bool(entry.sources or entry.state.origin))
