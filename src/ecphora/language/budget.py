"""Count and cut text in tokens, without knowing whose tokenizer will read it."""

import re

# It errs high: a token for every five letters, two digits, one sign or line, and for every byte
# but one of other scripts.
_TOKEN = re.compile(r"[A-Za-z][a-z]{0,4}|\d{1,2}|\n|[^\S\n]{2,4}|\S")


def count_tokens(text: str) -> int:
    extra = 0 if text.isascii() else sum(ord(sign) > 0x7FF for sign in text)
    return len(_TOKEN.findall(text)) + extra


def cut_to(text: str, tokens: int) -> str:
    """The text, or as much of its start as fits, ending in an ellipsis."""
    text, is_cut = text[: 6 * tokens], len(text) > 6 * tokens
    if not is_cut and count_tokens(text) <= tokens:
        return text
    while text and (excess := count_tokens(text) + 2 - tokens) > 0:
        text = text[: -max(excess // 2, 1)]
    return f"{text.rstrip()}…" if text else ""
