"""Keep what the user marked as <private> out of the agent's replies and commands too.

The agent reads the whole prompt, and may repeat any of it. So the digests of its private words are
kept in a journal, and those words are masked in the rest of the conversation.
"""

import re
from functools import cache

from ecphora.hooks.events import Event
from ecphora.hooks.journal import Journal
from ecphora.settings import digest

_WORD = re.compile(r"[^\W_]+")
_DIGEST_CHARS = 6  # so few that many words have each, and the journal can't prove which was said
_MAX_PRIVATE_WORDS = 20_000


def note_private_words(event: Event) -> str:
    """The prompt without its private parts. Their words are noted, but for those said openly."""
    from ecphora.language.secrets.private import mask_private

    public = mask_private(event.text, unclosed=True)
    if public != event.text:
        from ecphora.language.words import terms

        words = dict.fromkeys(_WORD.findall(event.text.casefold()))
        said_openly = set(_WORD.findall(public.casefold()))
        private = [word for word in words if word not in said_openly][:_MAX_PRIVATE_WORDS]
        # "the" and "was" give nothing away.
        telling = [word for word in private if terms(word) or not word.isalpha()]
        Journal(event, "private").add(_digest_of(event, word) for word in telling)
    return public


def without_private_words(event: Event) -> Event:
    """The event of an agent, with `[private]` for each word that was noted."""
    if not (digests := set(Journal(event, "private").lines)):
        return event
    from ecphora.language.secrets.private import PRIVATE_MASK

    @cache
    def mask_word(word: str) -> str:
        return PRIVATE_MASK if _digest_of(event, word.casefold()) in digests else word

    def mask(text: str) -> str:
        masked = _WORD.sub(lambda word: mask_word(word[0]), text)
        one = re.escape(PRIVATE_MASK)
        return re.sub(rf"{one}(?:[^\w\n\[]{{1,2}}{one})+", PRIVATE_MASK, masked)

    edits = [
        edit._replace(path=mask(edit.path), old=mask(edit.old), new=mask(edit.new))
        for edit in event.edits
    ]
    return event._replace(text=mask(event.text), output=mask(event.output), edits=tuple(edits))


def _digest_of(event: Event, word: str) -> str:
    return digest(event.conversation, word)[:_DIGEST_CHARS]
