"""Parse a shell line that the agent ran, without running anything.

A line is made of simple commands: `cd web && npm test | tail` has three. Each is either read-only
(`cd`, `tail`) or "working", which here means any other command (`npm test`). The hooks learn only
from working commands. One set of rules reads both POSIX shells and PowerShell, since a client
doesn't always say which it runs.
"""

import re
from typing import NamedTuple

_MAX_LINE_CHARS = 20_000
# A here-document, from `<<EOF` to the closing `EOF`. Group 1 is the part on its first line.
_HEREDOC = re.compile(
    r"(<<-?\s*(['\"]?)(\w+)\2[^\n]*)\n.*?(?:^\s*\3$|\Z)", re.DOTALL | re.MULTILINE
)
_HERE_STRING = re.compile(r"@(['\"])\r?\n.*?(?:\n\1@|\Z)", re.DOTALL)  # PowerShell's
_HERE_STRING_MARK = "@'…'@"
_LINE_CONTINUATION = re.compile(r"(?:\\| `)\r?\n")
# Another shell that is given the line to run: `cmd /c` or `pwsh -NoProfile -Command`.
_OTHER_SHELL = r"(?i:\b(?:pwsh|powershell|cmd)(?:\.exe)?(?:\ \S+){0,8}?\ (?:-c|-command|/c))"
_QUOTED_FOR_OTHER_SHELL = re.compile(rf"""^{_OTHER_SHELL} (?:"([^"]*)"|'([^']*)')""")
# One token: a comment, a separator (`&&`, `|`), a redirection (`2> log`) or a word with its quotes.
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
    | (?P<separator>&&|\|\||\|&?|[;\n]|&(?!>))
    | (?P<redirect>[\d&*]?(?:>>?|<+-?)(?:&[\d-]|[ \t]*[^\s;&|()]*))
    | (?P<word>(?>(?:'[^']*'|"(?>(?:\\.|[^"\\])*)"|\$\([^()]*\)|\\.|[^\s;&|<>()])+))""",
    re.VERBOSE | re.DOTALL,
)
# A redirection that writes a lasting file: `> notes.txt`, but not `2>&1` or `> /dev/null`.
_FILE_REDIRECT = re.compile(r"[\d&*]?>>?+\s*+(?!&|/dev/|/tmp/|(?i:nul|\$null)$)")
_HEREDOC_REDIRECT = re.compile(r"<<(?!<)")
# Prefixes before the program that really runs, such as `CI=1 sudo uv run` before `pytest`.
_WRAPPERS = re.compile(
    r"""(?:(?:
        \w+=\S* | sudo | env | time | nice | nohup | exec | xargs(?:\ -\S+)* | timeout\ \S+
      | npx | bunx | uvx | (?:uv|poetry|pdm|pipenv)\ run | (?:bundle|pnpm)\ exec | uv(?=\ pip)
      | (?:\S*python[\d.]*(?:\.exe)?|py)\ -m
      | (?i:if|elseif|foreach|foreach-object|%|try|catch|finally)(?:\ [^ {]+){0,12}?\ \{
      | if | then | else | elif | do | while | until | [!{] | \$\w+\ = | """
    + _OTHER_SHELL
    + r")(?:\ |$))*",
    re.VERBOSE,
)
# Commands that only read or navigate: `ls`, `cd`, `git status`, `sed` without -i, any `--help`.
_READ_ONLY_COMMAND = re.compile(
    r"""(?:
        ls | ll | cat | bat | head | tail | less | more | wc | [ef]?grep | rg | ag | fd | tree | pwd
      | cd | pushd | popd | echo | printf | which | whereis | type | command\ -v | file | stat | du
      | df | ps | pgrep | lsof | ss | netstat | printenv | date | whoami | id | uname | hostname
      | sort | uniq | cut | tr | nl | column | awk | jq | diff | cmp | xxd | od | tee | man | sleep
      | basename | dirname | realpath | readlink | test | \[\[? | true | : | set | exit | wait
      | for | done | fi | \} | ecphora
      | find(?!.*\ -(?:delete|exec\ (?:rm|sed|mv|chmod))) | sed(?!.*\ (?:-[a-zA-Z]*i|--in-place))
      | git(?:\ -C\ \S+|\ --no-pager)*\ (?:status|diff|log|show|blame|grep|ls-\w+|rev-parse|reflog
          |describe|stash\ list|(?:branch|remote|tag)(?=(?:\ -[avrl]+|\ --show-current)*$))
      | (?:docker|podman|kubectl|pip3?|npm|pnpm|yarn|brew|gh\ \w+)(?:\ compose)?
          \ (?:ps|ls|list|logs|show|view|info|get|describe|inspect|images|freeze|diff)
      | .*\ --(?:help|version|dry-run|collect-only)
    )(?:\ |$)""",
    re.VERBOSE,
)
# The same in PowerShell, where a cmdlet's verb says what it does. A value alone is only printed.
# The capitals tell `Test-Path` from a script such as `test-all`.
_READ_ONLY_POWERSHELL = re.compile(
    r"""(?:
        (?:Get|Select|Where|Sort|Group|Measure|Compare|Test|Resolve|ConvertTo|ConvertFrom)-\w+
      | Format-(?:Table|List|Wide|Hex) | Out-(?:String|Host|Null) | (?:Set|Push|Pop)-Location
      | Write-(?:Host|Output|Warning|Error) | (?:Split|Join)-Path | Start-Sleep | Tee-Object
      | dir | gci | gc | gcm | gps | sl | sls | select | where | \? | measure | ft | fl
      | findstr | tasklist
    )(?:\ |$)
    | (?:\$\w+=)? (?: \$[\w:.?]+ | \d+ | @?'[^' ]*'@? | "[^" ]*" )$""",
    re.VERBOSE,
)
# Commands that can pass or fail but can't be the fix for an error: `pytest`, `npm run lint`.
_CHECK_COMMAND = re.compile(
    r"""(?:
        pytest | unittest | tox | mypy | pyright | flake8 | pylint | tsc | jest | vitest | rspec
      | (?:eslint|ruff\ check)(?!.*--fix) | curl(?!.*\ -[oOX]) | ping | (?:python|node)\ -[ce]?
      | (?:npm|pnpm|yarn|bun|cargo|go|make|mvn|gradlew?|dotnet)(?:\ run)?
          \ (?:test|check|lint|vet|clippy|typecheck)
      | git\ (?:add|commit)
    )(?:\ |$)""",
    re.VERBOSE,
)
_PROGRAM_PATH = re.compile(r""".*[/\\](?P<name>[^/\\]*?)['"]?""")
_WINDOWS_EXTENSION = re.compile(r"\.(?:exe|cmd|bat)$", re.IGNORECASE)
_VERSIONED_PROGRAM = re.compile(r"^(python|pip)[\d.]+$")  # "python3.12"


class Command(NamedTuple):
    """A shell line that has at least one working command."""

    text: str  # the line up to its last working command, without a final `2>&1 | tail`
    # The working commands, simplified: `uv run pytest -x tests/` gives "pytest tests".
    tasks: list[str]
    hides_status: bool  # the exit code is that of a later command, as in `pytest | tail`
    is_background: bool
    only_checks: bool  # it only runs tests, linters or the like, and so can't be a fix
    is_inline_script: bool  # such as `python <<EOF`, which can run different code each time


class _SimpleCommand(NamedTuple):
    text: str  # from the program's name on, without redirections
    writes_file: bool
    has_heredoc: bool  # it has a here-document, or one is piped into it
    end: int  # its end offset in the line
    separator: str  # what follows it, such as "&&" or "|"


def parse_command(line: str) -> Command | None:
    """Parse a shell line. Returns None if all of it is read-only, as `ls && git status` is."""
    line = _HEREDOC.sub(r"\1", line[:_MAX_LINE_CHARS])
    line = _LINE_CONTINUATION.sub(" ", _HERE_STRING.sub(_HERE_STRING_MARK, line)).strip()
    line = _QUOTED_FOR_OTHER_SHELL.sub(r"\1\2", line)
    commands = _split_commands(line)
    working = [command for command in commands if _is_working(command)]
    if not working:
        return None
    last = working[-1]
    text = line[: last.end]
    if text.count("(") > text.count(")"):  # it was cut inside a subshell: `(cd web && make)`
        text += ")"
    if last.separator == "}":
        text += " }"
    later_separators = [command.separator for command in commands[commands.index(last) : -1]]
    # `&&` passes a failure's exit code on. `|`, `;` and `||` replace it with the next command's.
    loses_exit_code = any(separator != "&&" for separator in later_separators)
    return Command(
        text=text,
        tasks=[_task_name(command.text) for command in working],
        hides_status=loses_exit_code and "pipefail" not in line,
        is_background=last.separator == "&",
        only_checks=all(_CHECK_COMMAND.match(command.text) for command in working),
        is_inline_script=last.has_heredoc,
    )


def working_commands(line: str) -> list[str]:
    """Each simple command of a line that is not read-only, from its program's name on."""
    commands = _split_commands(line[:_MAX_LINE_CHARS])
    return [command.text for command in commands if _is_working(command)]


def _is_working(command: _SimpleCommand) -> bool:
    only_reads = _READ_ONLY_COMMAND.match(command.text) or _READ_ONLY_POWERSHELL.match(command.text)
    return command.writes_file or not only_reads


def _split_commands(line: str) -> list[_SimpleCommand]:
    commands = []
    words: list[str] = []
    writes_file, has_heredoc, end = False, False, 0
    for token in _TOKEN.finditer(f"{line}\n"):
        ends_block = token["word"] == "}" and words  # PowerShell needs no `;` before the brace
        if token["word"] and not ends_block:
            has_heredoc = has_heredoc or token["word"] == _HERE_STRING_MARK
            words.append(re.sub(r"\s", "_", token["word"]))  # so that "a b" stays one word
            end = token.end()
        elif token["redirect"] and _FILE_REDIRECT.match(token["redirect"]):
            writes_file, end = True, token.end()
        elif token["redirect"] and _HEREDOC_REDIRECT.match(token["redirect"]):
            has_heredoc, end = True, token.end()
        elif separator := token["separator"] or token["word"]:
            if text := _without_wrappers(" ".join(words)):
                commands.append(_SimpleCommand(text, writes_file, has_heredoc, end, separator))
            words, writes_file = [], False
            has_heredoc = has_heredoc and separator == "|"
    return commands


def _without_wrappers(command: str) -> str:
    """`CI=1 .venv/bin/python3.12 app.py` becomes `python app.py`."""
    program, space, arguments = _WRAPPERS.sub("", command, count=1).partition(" ")
    if path := _PROGRAM_PATH.fullmatch(program):
        program = path["name"]
    name = _WINDOWS_EXTENSION.sub("", program)
    return _VERSIONED_PROGRAM.sub(r"\1", name) + space + arguments


def _task_name(command: str) -> str:
    """A command without its options, so that `pytest -x tests/` and `pytest tests` are one task."""
    operands = [word.strip("'\"") for word in command.split() if not word.startswith("-")]
    paths = [operand.replace("\\", "/") for operand in operands]
    return " ".join(path.removeprefix("./").rstrip("/") for path in paths)
