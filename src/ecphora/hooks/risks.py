"""Recognise shell commands that destroy or publish work, such as `rm -rf uploads` or `git push`.

A hook doesn't recommend such a command as a fix just because an error once went away after it.
"""

import re

from ecphora.hooks.shell import working_commands

# The next two patterns are matched against each word of a command. Any non-letter ends a word, so
# `make deploy-prod` has the words "deploy" and "prod".
_PUBLISHING_WORD = re.compile(
    r"push|(?:un)?publish|deploy|release|upload|submit|send|promote|ship|yank|deprecate|prod"
)
_DESTRUCTIVE_WORD = re.compile(
    r"delete\w*|del|destroy|drop\w*|purge|wipe|erase|truncate|terminate|flush(?:all|db)?|shred"
    r"|mkfs\S*|rb|reset|rollback|expunge"
)
_FILE_REMOVAL = re.compile(
    r"(?:rm|rmdir|rd|ri|del|erase|unlink|remove-item|find .*-(?:delete|exec rm))\b", re.I
)
# What is no path in a removal: an option, with the value that PowerShell's take, or cmd's `/s`.
_OPTION = re.compile(r" (?:-(?:ErrorAction|ea) \w+|-\S*|/[sqf](?= |$))", re.I)
# Risky commands with none of the words above: `git clean`, `terraform apply`, `gh pr merge`.
_OTHER_RISKY_COMMAND = re.compile(
    r"""git\ (?:\S+\ )*?(?: clean | restore | checkout\ (?:\S+\ )*?(?:--|\.|-f|--force)(?:\ |$)
        | stash\ clear | branch\ (?:\S+\ )*?-D | filter-\w+
        | switch\ .*(?:-f|--discard) | rm\ -\w*f )
    | (?:docker|podman)\b .* (?:volume\ (?:rm|prune) | --volumes | down\ .*-v\b)
    | (?:terraform|tofu|kubectl)\ (?:\S+\ )*?apply | pulumi\ up | helm\ (?:upgrade|uninstall)
    | gh\ \w+\ (?:merge|create|close) | (?:aws|gcloud|gsutil|az|rclone)\ .*\b(?:rm|sync|mv)\b
    | (?:scp|rsync)\ .*\ \S+:\S*$ | dd\ .*of= | crontab\ -r | (?:cp|cat)\ /dev/null | (?::|true)$
    | (?i:remove-\w+ | clear-(?:content|item|disk|recyclebin) | clc\b | format-volume)
    | robocopy\ .*(?i:/mir)
    | .*(?:--force-reset | --accept-data-loss | migrate:fresh)""",
    re.VERBOSE,
)
# Paths that are safe to delete because a tool recreates them: node_modules, build/, yarn.lock.
_GENERATED_PATH = re.compile(
    r"""(?:^|[/\\]) (?: node_modules | \.?[\w-]*cache\w* | __pycache__ | dist | build | target | out
      | \.?venv
      | \.tox | \.next | \.nuxt | \.gradle | \.?coverage[\w.]* | te?mp | Pods | DerivedData
      | [\w*.-]+ (?:\.(?:lock|pid|pyc|o|class|sock|tmp|egg-info|tsbuildinfo) | -lock\.\w+)
    ) (?:[/\\]|$)""",
    re.VERBOSE | re.IGNORECASE,
)


def is_risky(line: str) -> bool:
    return any(map(_is_risky_command, working_commands(line)))


def _is_risky_command(command: str) -> bool:
    operands = [word.strip("'\"") for word in re.findall(r"[^\s,]+", _OPTION.sub("", command))[1:]]
    if _FILE_REMOVAL.match(command):
        is_generated = [_GENERATED_PATH.search(operand) is not None for operand in operands]
        # One generated path makes it safe, as in `find . -name '*.pyc' -delete`.
        if command.startswith("find"):
            return not any(is_generated)
        return not (operands and all(is_generated))
    if _OTHER_RISKY_COMMAND.match(command):
        return True
    words = re.findall(r"[a-z]+", command.lower())
    if any(map(_PUBLISHING_WORD.fullmatch, words)):
        return True
    return any(map(_DESTRUCTIVE_WORD.fullmatch, words)) and not any(
        map(_GENERATED_PATH.search, operands)
    )
