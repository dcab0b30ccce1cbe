"""Notice when a new memory changes an old one."""

from ecphora.engine import Draft
from ecphora.records.claims import Claim
from ecphora.records.memories import Entry


def read_claims(text: str, who: str | None) -> tuple[tuple[Claim, ...], list[str]]:
    """The claims of a text, and the labels by which its memory is to be found."""
    return (), []


def notice_changes(draft: Draft, entry: Entry) -> None:
    """Link a new entry, already in the draft, to those it supersedes, refines or contradicts."""
