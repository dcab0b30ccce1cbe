"""Mask secrets that have a recognisable format: private keys, and vendors' API tokens.

Most vendors' patterns come from detect-secrets, which is slow to import and so is loaded only when
a text contains something token-like. A string isn't masked just for looking random, because hashes
and ids are worth remembering.
"""

import re
from functools import cache
from importlib import import_module

from ecphora.language.secrets.values import HASH_OR_ID, MASK

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    # The END line is often cut off, so the body is matched as base64 lines and "Name: ..." headers.
    r"(?>(?:(?>(?:\s|\\[nr])*)(?:[A-Za-z0-9+/=]{16,}+|[A-Z][\w-]{3,15}: [^\n\\]{1,80}))+)"
    r"(?:(?:\s|\\[nr]|[A-Za-z0-9+/=]){0,100}-----END [A-Z0-9 ]{1,50}-----)?"
)

# At least 20 letters, digits, hyphens and underscores, with any dots and colons between them.
_LONG_WORD = re.compile(r"(?<![\w-])(?=[\w.:-]{20})[\w-]++(?>(?:[.:][\w-]++)*)", re.ASCII)
# A quick test before detect-secrets is loaded: 16 characters that mix capitals with digits (long
# identifiers and hashes seldom do), 20 capitals (an AWS key id), or the form of a Mailchimp key.
_TOKEN_LIKE = re.compile(
    r"(?=[a-z0-9]{0,15}[A-Z])(?=[A-Za-z]{0,15}\d)[A-Za-z0-9]{16}|[A-Z]{20}|[0-9a-f]{32}-us\d"
)
# Prefixed tokens that detect-secrets 1.5 misses, or finds only at one exact length: "sk-ant-...",
# "ghp_...", "AIza..." (Google), "eyJ....eyJ..." (a JSON Web Token).
_PREFIXED_TOKEN = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    r"(?:sk-ant-|sk-proj-|github_pat_|gh[pousr]_|glpat-|[sr]k_(?:live|test)_|whsec_|GOCSPX-"
    r"|xox[abeprs]-|xapp-\d|ya29\.|do[opr]_v1_|shp(?:at|ss|ca)_|lin_api_|lsv2_|sb_secret_|hv[sb]\."
    r"|dckr_pat_|AGE-SECRET-KEY-)[\w.-]{16,}+"
    r"|(?:sk-(?:[a-z0-9]{1,8}-){0,2}|hf_|npm_|gsk_|xai-|pplx-|r8_|ntn_|sbp_|tvly-)[A-Za-z0-9]{20}"
    r"[\w-]*+"
    r"|AIza[\w-]{35}|(?<![_-])eyJ[\w-]{8,}+\.eyJ[\w.-]++)"
)
_DETECT_SECRETS_PLUGINS = (
    "artifactory aws discord gitlab_token mailchimp openai pypi_token sendgrid square_oauth "
    "telegram_token twilio"
)
# Some of the library's patterns take more than linear time, so they see only the start of a word.
_MAX_SEARCHED_CHARS = 400


def mask_private_keys(text: str) -> str:
    return _PRIVATE_KEY.sub(MASK, text)


def mask_vendor_tokens(text: str) -> str:
    return _LONG_WORD.sub(_mask_token_in_word, text)


def _mask_token_in_word(match: re.Match[str]) -> str:
    word = _PREFIXED_TOKEN.sub(MASK, match[0])
    if MASK in word or HASH_OR_ID.fullmatch(word) or not _TOKEN_LIKE.search(word):
        return word
    for vendor_pattern in _vendor_patterns():
        if token := vendor_pattern.search(word, 0, _MAX_SEARCHED_CHARS):
            prefix = word[: token.start()]
            if not prefix[-1:].isalnum():  # a token never starts in the middle of a word
                return prefix + MASK
    return word


@cache
def _vendor_patterns() -> list[re.Pattern[str]]:
    """The patterns of the plugins' detector classes, which keep them in `denylist`."""
    patterns: list[re.Pattern[str]] = []
    for plugin in _DETECT_SECRETS_PLUGINS.split():
        for member in vars(import_module(f"detect_secrets.plugins.{plugin}")).values():
            denylist = getattr(member, "denylist", None)
            if isinstance(denylist, list | tuple):
                patterns.extend(denylist)
    return patterns
