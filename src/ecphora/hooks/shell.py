"""Read a shell line: does it only look around, what is it for, and does its exit code tell?"""

import re
from typing import NamedTuple

_READ = 20_000  # characters
_HEREDOC = re.compile(
    r"(<<-?\s*(['\"]?)(\w+)\2[^\n]*)\n.*?(?:^\s*\3$|\Z)", re.DOTALL | re.MULTILINE
)
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
    | (?P<joint>&&|\|\||\|&?|[;\n]|&(?!>))
    | (?P<redirect>[\d&]?(?:>>?|<+-?)(?:&[\d-]|[ \t]*[^\s;&|()]*))
    | (?P<word>(?>(?:'[^']*'|"(?>(?:\\.|[^"\\])*)"|\$\([^()]*\)|\\.|[^\s;&|<>()])+))""",
    re.VERBOSE | re.DOTALL,
)
_WRITES = re.compile(r"[\d&]?>>?+\s*+(?!&|/dev/|/tmp/|(?i:nul)$)")
_DOCUMENT = re.compile(r"<<(?!<)")
_WRAPPERS = re.compile(
    r"""(?:(?:
        \w+=\S* | sudo | env | time | nice | nohup | exec | xargs(?:\ -\S+)* | timeout\ \S+
      | npx | bunx | uvx | (?:uv|poetry|pdm|pipenv)\ run | (?:bundle|pnpm)\ exec | uv(?=\ pip)
      | (?:\S*python[\d.]*(?:\.exe)?|py)\ -m
      | if | then | else | elif | do | while | until | [!{]
    )(?:\ |$))*""",
    re.VERBOSE,
)
_LOOKS = re.compile(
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
_CHECKS = re.compile(
    r"""(?:
        pytest | unittest | tox | mypy | pyright | flake8 | pylint | tsc | jest | vitest | rspec
      | (?:eslint|ruff\ check)(?!.*--fix) | curl(?!.*\ -[oOX]) | ping | (?:python|node)\ -[ce]?
      | (?:npm|pnpm|yarn|bun|cargo|go|make|mvn|gradlew?|dotnet)(?:\ run)?
          \ (?:test|check|lint|vet|clippy|typecheck)
      | git\ (?:add|commit)
    )(?:\ |$)""",
    re.VERBOSE,
)
_WINDOWS_ENDING = re.compile(r"\.(?:exe|cmd|bat)$", re.IGNORECASE)
_VERSIONED = re.compile(r"^(python|pip)[\d.]+$")


class Command(NamedTuple):
    """A line that does some work."""

    text: str  # up to its last piece of work, so without a closing `2>&1 | tail`
    tasks: list[str]  # each piece, without wrappers and options: `uv run pytest -x` is `pytest`
    hides_status: bool  # the exit code is that of something after the work
    is_background: bool
    only_checks: bool  # it may pass or fail, but it mends nothing
    is_one_off: bool  # its work is in a here-document, so no later command is the same one


class _Piece(NamedTuple):
    words: str  # from the program's name on
    writes: bool
    has_document: bool  # of its own, or piped to it
    end: int
    joint: str  # what follows it


def read_command(line: str) -> Command | None:
    """None if the line only looks around."""
    line = _HEREDOC.sub(r"\1", line[:_READ]).replace("\\\n", " ").strip()
    pieces = _pieces(line)
    working = [piece for piece in pieces if piece.writes or not _LOOKS.match(piece.words)]
    if not working:
        return None
    last = working[-1]
    joints = [piece.joint for piece in pieces[pieces.index(last) : -1]]
    return Command(
        text=line[: last.end] + ")" * (line.count("(", 0, last.end) > line.count(")", 0, last.end)),
        tasks=[_task(piece.words) for piece in working],
        hides_status=any(joint != "&&" for joint in joints) and "pipefail" not in line,
        is_background=last.joint == "&",
        only_checks=all(_CHECKS.match(piece.words) for piece in working),
        is_one_off=last.has_document,
    )


def pieces_of(line: str) -> list[str]:
    """Each command of a line that does some work, from its program's name on."""
    pieces = _pieces(line[:_READ])
    return [piece.words for piece in pieces if piece.writes or not _LOOKS.match(piece.words)]


def _pieces(line: str) -> list[_Piece]:
    pieces = []
    words: list[str] = []
    writes, has_document, end = False, False, 0
    for token in _TOKEN.finditer(f"{line}\n"):
        if token["word"]:
            words.append(re.sub(r"\s", "_", token["word"]))
            end = token.end()
        elif token["redirect"] and _WRITES.match(token["redirect"]):
            writes, end = True, token.end()
        elif token["redirect"] and _DOCUMENT.match(token["redirect"]):
            has_document, end = True, token.end()
        elif token["joint"]:
            if program := _from_the_program(" ".join(words)):
                pieces.append(_Piece(program, writes, has_document, end, token["joint"]))
            words, writes = [], False
            has_document = has_document and token["joint"] == "|"
    return pieces


def _from_the_program(words: str) -> str:
    program, space, rest = _WRAPPERS.sub("", words, count=1).partition(" ")
    name = _WINDOWS_ENDING.sub("", program.rpartition("/")[2])
    return _VERSIONED.sub(r"\1", name) + space + rest


def _task(words: str) -> str:
    operands = [word.strip("'\"") for word in words.split() if not word.startswith("-")]
    return " ".join(operand.removeprefix("./").rstrip("/") for operand in operands)
