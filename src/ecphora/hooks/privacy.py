"""Keep a prompt's private parts and secrets out of the agent's replies and commands too.

The agent reads the whole prompt, and may repeat any of it. So the digests of the words that were
masked are kept in a journal, and those words are masked in the rest of the conversation.
"""

import re
from functools import cache

from ecphora.hooks.events import Event
from ecphora.hooks.journal import Journal
from ecphora.settings import digest

_WORD = re.compile(r"[^\W_]+")
_DIGEST_CHARS = 6  # so few that many words have each, and the journal can't prove which was said
_MAX_PRIVATE_WORDS = 20_000


def note_masked_words(event: Event, said: str, masked: str, *, min_letters: int = 1) -> None:
    """Note the words that masking took out of a text, but for those that it also says openly."""
    if masked == said or not event.is_captured:
        return
    from ecphora.language.words import terms

    said_openly = set(_WORD.findall(masked.casefold()))
    words = [
        word for word in dict.fromkeys(_WORD.findall(said.casefold())) if word not in said_openly
    ]
    # "the" and "was" give nothing away.
    telling = [
        word
        for word in words[:_MAX_PRIVATE_WORDS]
        if not word.isalpha() or (len(word) >= min_letters and terms(word))
    ]
    Journal(event, "private").add(_digest_of(event, word) for word in telling)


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
