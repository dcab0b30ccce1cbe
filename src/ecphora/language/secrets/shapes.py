"""Secrets that are known by their own look: private keys, and vendors' tokens.

Vendors' shapes come from detect-secrets, which is slow to import and so is loaded only when a text
holds something token-like. Randomness alone is no reason to mask: hashes and ids are worth keeping.
"""

import re
from functools import cache

from ecphora.language.secrets.values import HASH_OR_ID, MASK

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    # The end line is often cut off, so the body is told by its own look.
    r"(?>(?:(?>(?:\s|\\[nr])*)(?:[A-Za-z0-9+/=]{16,}+|[A-Z][\w-]{3,15}: [^\n\\]{1,80}))+)"
    r"(?:(?:\s|\\[nr]|[A-Za-z0-9+/=]){0,100}-----END [A-Z0-9 ]{1,50}-----)?"
)

_RUN = re.compile(r"(?<![\w-])(?=[\w.:-]{20})[\w-]++(?>(?:[.:][\w-]++)*)", re.ASCII)
# Capitals mixed with digits, as long identifiers and hashes seldom are.
_TOKEN_LIKE = re.compile(
    r"(?=[a-z0-9]{0,15}[A-Z])(?=[A-Za-z]{0,15}\d)[A-Za-z0-9]{16}|[A-Z]{20}|[0-9a-f]{32}-us\d"
)
# Prefixes that detect-secrets 1.5 lacks, or knows in one length only.
_PREFIXED = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    r"(?:sk-ant-|sk-proj-|github_pat_|gh[pousr]_|glpat-|[sr]k_(?:live|test)_|whsec_|GOCSPX-"
    r"|xox[abeprs]-|xapp-\d|ya29\.|do[opr]_v1_|shp(?:at|ss|ca)_|lin_api_|lsv2_|sb_secret_|hv[sb]\."
    r"|dckr_pat_|AGE-SECRET-KEY-)[\w.-]{16,}+"
    r"|(?:sk-(?:[a-z0-9]{1,8}-){0,2}|hf_|npm_|gsk_|xai-|pplx-|r8_|ntn_|sbp_|tvly-)[A-Za-z0-9]{20}"
    r"[\w-]*+"
    r"|AIza[\w-]{35}|(?<![_-])eyJ[\w-]{8,}+\.eyJ[\w.-]++)"
)
_VENDORS = (
    "artifactory aws discord gitlab_token mailchimp openai pypi_token sendgrid square_oauth "
    "telegram_token twilio"
)
_LONGEST_SHAPE = 400  # the library's patterns are not all linear, so they see this much of a run


def mask_private_keys(text: str) -> str:
    return _PRIVATE_KEY.sub(MASK, text)


def mask_tokens(text: str) -> str:
    return _RUN.sub(_mask_shape, text)


def _mask_shape(found: re.Match[str]) -> str:
    run = _PREFIXED.sub(MASK, found[0])
    if MASK in run or HASH_OR_ID.fullmatch(run) or not _TOKEN_LIKE.search(run):
        return run
    for shape in _vendor_shapes():
        token = shape.search(run, 0, _LONGEST_SHAPE)
        if token and not run[: token.start()][-1:].isalnum():
            return run[: token.start()] + MASK
    return run


@cache
def _vendor_shapes() -> list[re.Pattern[str]]:
    from importlib import import_module

    shapes: list[re.Pattern[str]] = []
    for vendor in _VENDORS.split():
        for member in vars(import_module(f"detect_secrets.plugins.{vendor}")).values():
            patterns = getattr(member, "denylist", None)
            if isinstance(patterns, list | tuple):
                shapes.extend(patterns)
    return shapes
