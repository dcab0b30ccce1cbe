"""Tell a command that destroys or publishes work, which one coincidence must not recommend."""

import re

from ecphora.hooks.shell import pieces_of

# What a program is told to do. It is matched against whole words, and the parts of hyphened ones.
_PUBLISHES = re.compile(
    r"push|(?:un)?publish|deploy|release|upload|submit|send|promote|ship|yank|deprecate|prod"
)
_DESTROYS = re.compile(
    r"delete\w*|del|destroy|drop\w*|purge|wipe|erase|truncate|terminate|flush(?:all|db)?|shred"
    r"|mkfs\S*|rb|reset|rollback|expunge"
)
_REMOVES = re.compile(r"(?:rm|rmdir|rd|del|unlink|remove-item|find .*-(?:delete|exec rm))\b", re.I)
_OTHER_WAYS = re.compile(
    r"""git\ (?:\S+\ )*?(?: clean | restore | checkout\ (?:\S+\ )*?(?:--|\.|-f|--force)(?:\ |$)
        | stash\ clear | branch\ (?:\S+\ )*?-D | filter-\w+
        | switch\ .*(?:-f|--discard) | rm\ -\w*f )
    | (?:docker|podman)\b .* (?:volume\ (?:rm|prune) | --volumes | down\ .*-v\b)
    | (?:terraform|tofu|kubectl)\ (?:\S+\ )*?apply | pulumi\ up | helm\ (?:upgrade|uninstall)
    | gh\ \w+\ (?:merge|create|close) | (?:aws|gcloud|gsutil|az|rclone)\ .*\b(?:rm|sync|mv)\b
    | (?:scp|rsync)\ .*\ \S+:\S*$ | dd\ .*of= | crontab\ -r | (?:cp|cat)\ /dev/null | (?::|true)$
    | .*(?:--force-reset | --accept-data-loss | migrate:fresh)""",
    re.VERBOSE,
)
# What a tool makes again by itself.
_DERIVED = re.compile(
    r"""(?:^|[/\\]) (?: node_modules | \.?[\w-]*cache\w* | __pycache__ | dist | build | target | out
      | \.?venv
      | \.tox | \.next | \.nuxt | \.gradle | \.?coverage[\w.]* | te?mp | Pods | DerivedData
      | [\w*.-]+ (?:\.(?:lock|pid|pyc|o|class|sock|tmp|egg-info|tsbuildinfo) | -lock\.\w+)
    ) (?:[/\\]|$)""",
    re.VERBOSE | re.IGNORECASE,
)


def is_risky(line: str) -> bool:
    return any(map(_is_risky, pieces_of(line)))


def _is_risky(piece: str) -> bool:
    operands = [word.strip("'\"") for word in piece.split()[1:] if not word.startswith("-")]
    if _REMOVES.match(piece):
        is_derived = [_DERIVED.search(operand) is not None for operand in operands]
        return not (any(is_derived) if piece.startswith("find") else operands and all(is_derived))
    if _OTHER_WAYS.match(piece):
        return True
    words = re.findall(r"[a-z]+", piece.lower())
    if any(map(_PUBLISHES.fullmatch, words)):
        return True
    return any(map(_DESTROYS.fullmatch, words)) and not any(map(_DERIVED.search, operands))
