"""Mask the numbers that customers type into a chat: a payment card's, its code, and an SSN."""

import re

from ecphora.language.grammar import pattern
from ecphora.language.secrets.values import MASK

_CLUES = ("card", "visa", "amex", "cvv", "cvc", "ssn", "social security")
_CARD_NUMBER = r"(?<![\w.-])[2-6]\d{3}(?:[ -]?\d){11,12}(?![\w-])"
_NAMED_NUMBER = (
    r"(?i)(\bcv[vc]2?\W{1,3}(?:is )?)\d{3,4}\b"
    r"|(\b(?:ssn|social security(?: number)?)\W{1,3}(?:is )?)\d{3}[ -]?\d\d[ -]?\d{4}\b"
)


def mask_cards(text: str, lowered: str) -> str:
    """One number in ten has a card's check digit by chance, so the text must also name a card."""
    if not any(clue in lowered for clue in _CLUES):
        return text
    text = pattern(_NAMED_NUMBER).sub(lambda match: (match[1] or match[2]) + MASK, text)
    return pattern(_CARD_NUMBER).sub(_mask_if_valid, text)


def _mask_if_valid(match: re.Match[str]) -> str:
    """Luhn's check: with every second digit from the right doubled, the digits add up to tens."""
    digits = [int(char) for char in reversed(match[0]) if char.isdigit()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return match[0] if total % 10 else MASK
