"""Stable 64-bit codes for terms, names and labels. Indexes hold these, and never text."""

import struct
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from ecphora.language.caching import by_word
from ecphora.language.words import search_terms

Codes = NDArray[np.int64]

LONGEST_PHRASE = 8  # terms; a longer phrase is known by its first eight
_MULTIPLIER = 0x2545F4914F6CDD1D


@by_word
def code(label: str) -> int:
    digest = blake2b(label.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def pack(labels: Iterable[str]) -> bytes:
    codes = list(map(code, labels))
    return struct.pack(f"<{len(codes)}q", *codes)


def unpack(packed: bytes) -> Codes:
    return np.frombuffer(packed, dtype="<i8")


@lru_cache(maxsize=65536)
def phrase_code(phrase: str) -> int:
    """The code of a name. Case, accents, endings and stop words make no difference to it."""
    total = 0
    for term in search_terms(phrase)[:LONGEST_PHRASE]:
        total = (total * _MULTIPLIER + code(term)) % 2**64
    return total - 2**64 if total >= 2**63 else total


def phrase_codes(codes: Codes) -> list[Codes]:
    """The `phrase_code` of every run of terms in a text: runs of one, then of two, and so on."""
    runs = [codes]
    for length in range(1, min(LONGEST_PHRASE, len(codes))):
        runs.append(runs[-1][:-1] * _MULTIPLIER + codes[length:])
    return runs
