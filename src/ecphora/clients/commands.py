"""The command lines in a client's settings: write them, and read them back."""

import re
import shlex
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import Any

from ecphora.errors import InputError

_SUCCEED = "; exit 0"  # in bash and in PowerShell
# A word's start that no shell on Windows reads specially, and the rest of the word.
_PLAIN_START = re.compile(r"([\w/:.-]*)(.*)", re.DOTALL)


def ecphora_command() -> list[str]:
    """The command that runs this installation, by full path: a desktop client has no shell PATH."""
    # `shutil.which` is avoided because on Windows it looks in the current folder first.
    name = "ecphora.exe" if sys.platform == "win32" else "ecphora"
    if (script := Path(sysconfig.get_path("scripts"), name)).is_file():
        return [script.as_posix()]
    # -P keeps the working folder off sys.path, where a project's json.py would shadow the real one.
    return [Path(sys.executable).as_posix(), "-P", "-m", "ecphora"]


def shell_line(command: Sequence[str], *, must_succeed: bool = False) -> str:
    """The command as a line for the shell that a client runs its hooks with."""
    quote = _quoted_for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(map(quote, command)) + (_SUCCEED if must_succeed else "")


def _quoted_for_windows(word: str) -> str:
    """Quote a word for Git Bash, PowerShell and cmd alike, since a client may use any of them.

    The quote opens within the word, as in C:/Users/Ann" Lee/ecphora.exe". PowerShell would take
    a line that starts with a quote for a text to print.
    """
    if re.search('["$`“”„]', word):
        raise InputError(f"A hook can't be given {word!r}: the shells of Windows would change it.")
    return _PLAIN_START.sub(lambda parts: parts[1] + (parts[2] and f'"{parts[2]}"'), word)


def command_of(entry: Any, *, shell: bool = False) -> list[str]:
    """The program and arguments in a server's entry or a hook's handler; [] if it has none.

    With `shell`, a "command" that has no separate "args" is split as a shell would split it.
    """
    match entry:
        case {"command": str(command), "args": list(arguments)}:
            return [command, *map(str, arguments)]
        case {"command": list(words)}:
            return list(map(str, words))
        case {"command": str(command)}:
            try:
                return shlex.split(command.removesuffix(_SUCCEED)) if shell else [command]
            except ValueError:
                return []
    return []


def arguments_after(subcommand: str, command: list[str]) -> list[str] | None:
    """What follows `ecphora SUBCOMMAND` in a command; None if the command runs something else."""
    for index, (word, next_word) in enumerate(pairwise(command)):
        # PureWindowsPath splits at both kinds of slash, and `stem` drops ".exe".
        if PureWindowsPath(word).stem == "ecphora" and next_word == subcommand:
            return command[index + 2 :]
    return None


def option_value(command: Sequence[str], flag: str) -> str | None:
    """The value in a command of `FLAG VALUE` or `FLAG=VALUE`."""
    for word, next_word in pairwise([*command, ""]):
        name, _, value = word.partition("=")
        if name == flag:
            return value or next_word
    return None


def with_options(old_arguments: Sequence[str], options: Mapping[str, str]) -> list[str]:
    """The arguments with each option set: replaced if it is there already, or else appended."""
    arguments = list(old_arguments)
    for flag, value in options.items():
        arguments = [word for word in arguments if not word.startswith(f"{flag}=")]
        index = arguments.index(flag) if flag in arguments else len(arguments)
        arguments[index : index + 2] = [flag, value]
    return arguments
