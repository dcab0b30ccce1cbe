"""Mask passwords, keys and tokens, so that captured and imported text never stores one.

A secret is known by its place (after `PASSWORD=`, in a URL, in a key block) or by its shape.
Vendors' shapes come from detect-secrets, which is slow to import and so is loaded only when a
text holds something token-like. Randomness alone is no reason to mask: hashes and ids are worth
remembering.
"""

import re
from functools import cache
from typing import Any

MASK = "[secret]"

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    # The end line is often cut off, so the body is told by its own look.
    r"(?>(?:(?>(?:\s|\\[nr])*)(?:[A-Za-z0-9+/=]{16,}+|[A-Z][\w-]{3,15}: [^\n\\]{1,80}))+)"
    r"(?:(?:\s|\\[nr]|[A-Za-z0-9+/=]){0,100}-----END [A-Z0-9 ]{1,50}-----)?"
)

# Each is searched only if the text, in lower case, holds the word beside it.
_BY_PLACE = [
    (word, re.compile(pattern))
    for word, pattern in [
        ("://", r"://[^\s:/@]{0,100}+:(?P<value>[^\s/]{1,200})@(?=[\w\[])"),
        ("bearer ", r"(?i:bearer) +(?P<value>(?=[\w.~+/-]{0,40}\d)[\w.~+/-]{12,}+=*)"),
        (
            "authorization",
            r"(?i:authorization[\"']?[:=] *[\"']?(?:basic|token|bearer) +)"
            r"(?P<value>[\w.~+/-]{8,}+=*)",
        ),
        ("curl ", r" (?:-u|--user)[ =][\"']?[\w.@-]{1,100}+:(?!\d+\s)(?P<value>[^\s\"']++)"),
        ("mysql", r"mysql\w{0,8} [^\n|;&]{0,200}?(?<= )-p[\"']?(?P<value>[^\s\"']{4,}+)"),
        ("docker login", r"docker login [^\n|;&]{0,200}?(?<= )-p +[\"']?(?P<value>[^\s\"']++)"),
        (
            "cookie:",
            r"(?i:cookie:[^\n]{0,200}?(?:sess|sid|auth)\w{0,12})=(?P<value>[\w%.+/=-]{16,}+)",
        ),
        ("</", r"<(?i:password|secret|token|api_?key)>(?P<value>[^\s<]{4,}+)</"),
        # A line of YAML. A capital would more likely begin the name of a type.
        ("password: ", r"(?m)^[ \t-]{0,40}+\w{0,40}password: +(?P<value>[a-z]{6,}+)[ \t]*+$"),
        ("sshpass", r"sshpass +-p *[\"']?(?P<value>[^\s\"']++)"),
        ("hooks.slack.com", r"hooks\.slack\.com/\w+/(?P<value>[\w/]{20,}+)"),
        ("/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d+/(?P<value>[\w-]{20,}+)"),
        ("sig", r"[?&](?i:sig|signature|x-amz-signature)=(?P<value>[\w%+/=-]{20,}+)"),
    ]
]

_NAME_WORDS = ("pass", "pwd", "secret", "token", "key", "credential", "_auth", "_pat")
_NAMED = re.compile(
    r"(?P<name>(?i:pass(?:word|wd|phrase)|[_.]pass|pwd|secret|token|credentials?"
    r"|(?:api|access|account|private|secret|signing|encryption|master|auth)[ _-]?key(?:_base)?)"
    r"|_KEY|_AUTH|_PAT)"
    r"(?P<sign>\\?[\"'`*]{0,2}\]?[ \t]{0,8}(?::=|=>|=(?!=)|:(?!:))\*{0,2}[ \t]{0,8}| is:? | )"
    r"(?:\\?(?P<quote>[\"'`])(?P<quoted>[^\"'`\n]{1,4096}?)\\?(?P=quote)"
    r"|(?P<bare>[^\s\"'`]))"
)
# A value without quotes ends at a space, at the next `name=`, or at closing punctuation.
_BARE_VALUE = re.compile(r"""(?>(?:(?![&;,][\w ]{1,30}=|\\n|[.,;:)\]}]{1,4}(?:\s|$))[^\s"'`])*)""")
_ENOUGH_TO_JUDGE = 100
_STAND_IN = re.compile(
    r"\[secret|\$[{(]|\$[a-z_]+$|(?-i:\$[A-Z_\d]+$)|<|\{|%\w+%|%\(|%s$|[*x.…]+$|your[-_ ]"
    r"|(?:true|false|null|none|nil|undefined|required|optional|string)$",
    re.IGNORECASE,
)
_CODE_OR_PATH = re.compile(
    r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]+)+$|[~.]{0,2}(?:/[a-z_.-][\w.-]{0,24})+/?$"
    r"|\w+://|[a-z_]*(?:password|secret|token|key)$|[A-Z_]*(?:PASSWORD|SECRET|TOKEN|KEY)$"
)
_OPTION = re.compile(r"--[\w-]*$")
_HASH_OR_ID = re.compile(r"(?:sha\d+:)?[0-9a-f]{7,}|[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4}", re.I)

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


def mask_secrets(text: str) -> str:
    """The text with each secret replaced by `[secret]`, and nothing else changed."""
    lowered = text.lower()
    if "private key" in lowered:
        text = _PRIVATE_KEY.sub(MASK, text)
    for word, pattern in _BY_PLACE:
        if word in lowered:
            text = pattern.sub(_mask_value, text)
    if any(word in lowered for word in _NAME_WORDS):
        text = _mask_named(text)
    return _RUN.sub(_mask_shape, text)


def mask_data(value: Any) -> Any:
    """Plain data with the secrets of every string masked. A field's name counts as a clue."""
    if isinstance(value, str):
        return mask_secrets(value)
    if isinstance(value, list | tuple):
        return [mask_data(part) for part in value]
    if isinstance(value, dict):
        return {name: _mask_field(name, part) for name, part in value.items()}
    return value


def _mask_field(name: object, value: object) -> Any:
    if isinstance(value, str) and mask_secrets(f'{name}="{value}"') == f'{name}="{MASK}"':
        return MASK
    return mask_data(value)


def _mask_value(found: re.Match[str]) -> str:
    if _STAND_IN.match(found["value"]):
        return found[0]
    start, end = (place - found.start() for place in found.span("value"))
    return found[0][:start] + MASK + found[0][end:]


def _mask_named(text: str) -> str:
    pieces = []
    copied = position = 0
    while found := _NAMED.search(text, position):
        position = found.start("quoted" if found["quoted"] else "bare")
        value = found["quoted"] or _bare_value(text, position, position + _ENOUGH_TO_JUDGE)
        if value and _is_secret(found, value):
            pieces += [text[copied:position], MASK]
            position += len(found["quoted"] or _bare_value(text, position, len(text)))
            copied = position
    return "".join(pieces) + text[copied:]


def _bare_value(text: str, start: int, end: int) -> str:
    found = _BARE_VALUE.match(text, start, end)
    return found[0] if found else ""


def _is_secret(found: re.Match[str], value: str) -> bool:
    """The less that the words around a value look like a setting, the more random it must look."""
    name, sign = found["name"], found["sign"]
    if _STAND_IN.match(value) or (not found["quoted"] and _CODE_OR_PATH.match(value)):
        return False
    is_password = "pass" in name.lower() or "pwd" in name.lower()
    is_mixed = " " not in value and bool(re.search(r"\d", value) and re.search("[A-Za-z]", value))
    if sign == " ":
        if _OPTION.search(found.string, max(0, found.start() - 30), found.start()):
            return is_mixed
        return is_mixed and len(value) >= 20 and not _HASH_OR_ID.fullmatch(value)
    if name in ("_KEY", "_AUTH", "_PAT"):
        return is_mixed and len(value) >= 16
    is_setting = not sign.startswith(" is") and (found["quoted"] or sign == "=" or name.isupper())
    if is_password:
        return bool(is_setting) or (is_mixed and len(value) >= 6 and not _is_phrase(value))
    if is_setting:
        return len(value) >= (6 if is_mixed else 8) and " " not in value
    return is_mixed and len(value) >= 10 and not _is_phrase(value)


def _is_phrase(value: str) -> bool:
    """Such as "base64-encoded" or "256-bit"."""
    return bool(re.fullmatch(r"[A-Za-z]*\d{1,4}-[a-z]+", value))


def _mask_shape(found: re.Match[str]) -> str:
    run = _PREFIXED.sub(MASK, found[0])
    if MASK in run or _HASH_OR_ID.fullmatch(run) or not _TOKEN_LIKE.search(run):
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
