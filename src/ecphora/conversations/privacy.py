"""Keep a prompt's private parts and secrets out of the agent's replies and commands too.

The agent reads the whole prompt, and may repeat any of it. So the words that were masked in it are
noted, as digests, and masked in the rest of the conversation.
"""

import re
from collections.abc import Iterable
from functools import cache

from ecphora.settings import digest

_WORD = re.compile(r"[^\W_]+")
_DIGEST_CHARS = 6  # so few that many words have each, and a journal can't prove which was said
_MAX_PRIVATE_WORDS = 20_000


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

    def mask(self, text: str) -> str:
        """An agent's text, with `[private]` for each word that was noted."""
        if not self.digests:
            return text
        from ecphora.language.secrets.private import PRIVATE_MASK

        @cache
        def mask_word(word: str) -> str:
            return PRIVATE_MASK if self._digest_of(word.casefold()) in self.digests else word

        masked = _WORD.sub(lambda word: mask_word(word[0]), text)
        one = re.escape(PRIVATE_MASK)
        return re.sub(rf"{one}(?:[^\w\n\[]{{1,2}}{one})+", PRIVATE_MASK, masked)

    def _digest_of(self, word: str) -> str:
        return digest(self._conversation, word)[:_DIGEST_CHARS]
