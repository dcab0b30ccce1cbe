"""What the readers of chat exports share."""

from collections.abc import Iterable, Iterator, Mapping
from textwrap import shorten

from ecphora.conversations.privacy import PrivateWords
from ecphora.importers.items import Formerly, Item, LeftOut, Note

NOTICE = LeftOut("notices, such as who joined a chat")
DELETED = LeftOut("deleted messages")
EMPTY = LeftOut("empty messages")
REACTIONS = "reactions"
OTHER_BRANCHES = "messages that were edited or regenerated, and their replies"

_MAX_QUOTED_CHARS = 200


def as_turn(note: Note, conversation_title: object) -> Note:
    """Mark a note as a conversation turn: its episode is its `source`, the conversation's id."""
    note["episode"] = note["source"]
    note.setdefault("voice", None)  # None lets the brain infer the voice from the speaker
    if conversation_title:
        note["data"] = {"title": conversation_title}
    return note


def without_repeated_secrets(conversation: Iterable[Item]) -> Iterator[Item]:
    """Mask in an assistant's replies the words that are masked in what the user wrote before."""
    private = PrivateWords("")
    for item in conversation:
        if isinstance(item, dict) and item["who"] == "user":
            private.without_secrets(item["text"])
        elif isinstance(item, dict):
            reword(item, private.mask(item["text"]))
        yield item


def reword(note: Note, text: str) -> None:
    """Change a turn's text from that which storage format 1 stored."""
    if text != note["text"]:
        former = Formerly(text=note["text"], source=note["source"], at=note["at"])
        note["text"], note["formerly"] = text, note.get("formerly", former)


def as_persons_turn(note: Note, conversation_title: object, *, is_users: bool) -> Note:
    """A turn of a chat between people.

    Anyone else's words are a document: they are shown with their speaker and their chat, and make
    no rule or fact of the user's.
    """
    if not is_users:
        note["voice"] = "document"
    return as_turn(note, conversation_title)


def is_named(me: str | None, *names: object) -> bool:
    """Whether `me`, the name that the user gave as theirs, is one of a speaker's names."""
    return bool(me) and str(me).strip().casefold() in (
        str(name).casefold() for name in names if name
    )


def quotation_of(who: str | None, text: str) -> str:
    """The line that goes before a reply, when what it answers is not the turn before it."""
    said = shorten(text[: 2 * _MAX_QUOTED_CHARS], _MAX_QUOTED_CHARS, placeholder=" …")
    # A prompt joins a memory's lines, so only the quotation marks show where this one ends.
    return f"> {who}: “{said}”" if who else f"> “{said}”"


def link_text(label: str, address: str) -> str:
    """A link as a reader needs it: its words, and where it leads if they don't say."""
    bare_address = address.split(":", 1)[-1].strip("/")
    if label.strip("/") in (address.strip("/"), bare_address):
        return label
    return f"{label} ({address})" if label and address else label or address


def branch_to(leaf: object, parents: Mapping[str, object]) -> list[str]:
    """The ids from the start of a conversation to `leaf`. Editing a message starts a new branch."""
    branch: dict[str, None] = {}
    while isinstance(leaf, str) and leaf in parents and leaf not in branch:  # damage can be a cycle
        branch[leaf] = None
        leaf = parents[leaf]
    return list(reversed(branch))
