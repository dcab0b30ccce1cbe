"""Keep a conversation's private words in a journal, from one hook to the next."""

from ecphora.conversations.privacy import PrivateWords
from ecphora.conversations.turns import keepable_prompt
from ecphora.hooks.events import Event
from ecphora.hooks.journal import Journal


def public_prompt(event: Event, prompt: str) -> str:
    """The prompt as it may be kept. The words that this masks are noted in the journal."""
    private = PrivateWords(event.conversation)
    public = keepable_prompt(prompt, private)
    if private.digests and event.is_captured:
        Journal(event, "private").add(private.digests)
    return public


def without_private_words(event: Event) -> Event:
    """The event of an agent, with `[private]` for each word that was noted."""
    mask = PrivateWords(event.conversation, Journal(event, "private").lines).mask
    edits = [
        edit._replace(path=mask(edit.path), old=mask(edit.old), new=mask(edit.new))
        for edit in event.edits
    ]
    return event._replace(text=mask(event.text), output=mask(event.output), edits=tuple(edits))
