"""Estimate a text's length in a model's tokens, and cut it to fit, without any tokenizer."""

import re

# The estimate is meant to be too high. It counts a token for every five letters, two digits, line
# break, run of up to four spaces, or other character.
_TOKEN = re.compile(r"[A-Za-z][a-z]{0,4}|\d{1,2}|\n|[^\S\n]{2,4}|\S")
# A character above this takes 3 or more bytes in UTF-8 (Chinese, say), and counts as two tokens.
_MAX_TWO_BYTE_CODE_POINT = 0x7FF
_MAX_CHARS_PER_TOKEN = 6  # five letters and a space
_ELLIPSIS_TOKENS = 2


def count_tokens(text: str) -> int:
    count = len(_TOKEN.findall(text))
    if not text.isascii():
        count += sum(ord(char) > _MAX_TWO_BYTE_CODE_POINT for char in text)
    return count


def truncate_to_tokens(text: str, tokens: int) -> str:
    """The whole text if it fits in `tokens`, or else as much as fits, ending in an ellipsis."""
    max_chars = _MAX_CHARS_PER_TOKEN * tokens
    kept = text[:max_chars]
    if len(text) <= max_chars and count_tokens(kept) <= tokens:
        return kept
    while kept and (excess := count_tokens(kept) + _ELLIPSIS_TOKENS - tokens) > 0:
        # A character is at most two tokens, so dropping this many never cuts more than is needed.
        kept = kept[: -max(excess // 2, 1)]
    return f"{kept.rstrip()}…" if kept else ""
