"""What the readers of chat exports share."""

from ecphora.importers.items import Note


def as_turn(note: Note, conversation_title: object) -> Note:
    """Mark a note as a conversation turn: its episode is its `source`, the conversation's id."""
    note["episode"] = note["source"]
    note.setdefault("voice", None)  # None lets the brain infer the voice from the speaker
    if conversation_title:
        note["data"] = {"title": conversation_title}
    return note
