"""Keep a prompt's private parts and secrets out of the agent's replies and commands too.

The agent reads the whole prompt, and may repeat any of it. So the words that were masked in it are
noted, as digests, and masked in the rest of the conversation.
"""

import re
from collections.abc import Iterable
from functools import cache

from ecphora.settings import digest

_WORD = re.compile(r"[^\W_]+")
# A word with symbols in it, such as "p@ss.W0rd", without the punctuation around it.
_COMPOUND = re.compile(r"(?<![^\s\"'`(=:])[^\s\"'`(),;=:]{6,200}(?<![.?])")
_DIGEST_CHARS = 6  # so few that many words have each, and a journal can't prove which was said
_MAX_PRIVATE_WORDS = 20_000
_MIN_LETTERS_OF_SECRET = 6  # a password such as "test" must not mask that word everywhere


class PrivateWords:
    def __init__(self, conversation: str, digests: Iterable[str] = ()) -> None:
        self._conversation = conversation
        self.digests = set(digests)

    def note(self, said: str, masked: str, *, min_letters: int = 1) -> None:
        """Note the words that masking took out of a text, but for those that it says openly too."""
        if masked == said:
            return
        from ecphora.language.words import terms

        said_openly = set(_WORD.findall(masked.casefold()))
        words = [
            word
            for word in dict.fromkeys(_WORD.findall(said.casefold()))
            if word not in said_openly
        ]
        # "the" and "was" give nothing away.
        self.digests.update(
            self._digest_of(word)
            for word in words[:_MAX_PRIVATE_WORDS]
            if not word.isalpha() or (len(word) >= min_letters and terms(word))
        )
        compounds = set(_COMPOUND.findall(said)) - set(_COMPOUND.findall(masked))
        self.digests.update(
            self._digest_of(one.casefold())
            for one in sorted(compounds)[:_MAX_PRIVATE_WORDS]
            if not (one.isalnum() or "<" in one)
        )

    def without_secrets(self, text: str) -> str:
        """A user's text with its secrets masked, which are noted."""
        from ecphora.language.secrets import mask_secrets

        masked = mask_secrets(text)
        self.note(text, masked, min_letters=_MIN_LETTERS_OF_SECRET)
        return masked

    def mask(self, text: str) -> str:
        """An agent's text, with `[private]` for each word that was noted."""
        if not self.digests:
            return text
        from ecphora.language.secrets.private import PRIVATE_MASK

        @cache
        def mask_word(word: str) -> str:
            return PRIVATE_MASK if self._digest_of(word.casefold()) in self.digests else word

        masked = _COMPOUND.sub(lambda word: mask_word(word[0]), text)
        masked = _WORD.sub(lambda word: mask_word(word[0]), masked)
        one = re.escape(PRIVATE_MASK)
        return re.sub(rf"{one}(?:[^\w\n\[]{{1,2}}{one})+", PRIVATE_MASK, masked)

    def _digest_of(self, word: str) -> str:
        return digest(self._conversation, word)[:_DIGEST_CHARS]
