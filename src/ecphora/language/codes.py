"""Hash terms, names and labels to 64-bit integers, called codes.

The indexes store codes and never text, so the way that codes are computed must not change.
"""

import struct
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from ecphora.language.caching import cache_by_word
from ecphora.language.words import search_terms

Codes = NDArray[np.int64]

_MAX_PHRASE_TERMS = 8  # a longer phrase gets the code of its first eight terms
# The base of the polynomial hash that combines the codes of terms into the code of a phrase.
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D


@cache_by_word
def code(label: str) -> int:
    """A signed 64-bit hash of a string. Unlike `hash`, it is the same in every process."""
    digest = blake2b(label.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def pack_codes(labels: Iterable[str]) -> bytes:
    """Hash each string, and return the codes as bytes for storage: eight each, little-endian."""
    codes = list(map(code, labels))
    return struct.pack(f"<{len(codes)}q", *codes)


def unpack_codes(packed: bytes) -> Codes:
    """The codes in bytes that `pack_codes` returned."""
    return np.frombuffer(packed, dtype="<i8")


@lru_cache(maxsize=65536)
def phrase_code(phrase: str) -> int:
    """One code for a name of one or more words.

    Case, accents, word endings and stop words are ignored, so "Café Müller" and "the cafe muller"
    have the same code.
    """
    total = 0
    for term in search_terms(phrase)[:_MAX_PHRASE_TERMS]:
        total = (total * _HASH_MULTIPLIER + code(term)) % 2**64
    # Wrap to a signed value, as the int64 arithmetic in `phrase_codes` does.
    return total - 2**64 if total >= 2**63 else total


def phrase_codes(codes: Codes) -> list[Codes]:
    """The `phrase_code` of every run of consecutive terms, given the codes of a text's terms.

    The first array is for single terms, the second for pairs, and so on. A name occurs in the text
    if its `phrase_code` is in one of the arrays.
    """
    runs = [codes]
    for length in range(1, min(_MAX_PHRASE_TERMS, len(codes))):
        runs.append(runs[-1][:-1] * _HASH_MULTIPLIER + codes[length:])
    return runs
