"""Extract the error from a command's output: the few lines that identify it if it recurs."""

import re

from ecphora.language.secrets import mask_secrets
from ecphora.language.shapes import ANSI_ESCAPE, error_codes, excerpt, shape

_MAX_CHARS_AT_EACH_END = 30_000  # the middle of a longer output is not read
_MAX_LINE_CHARS = 1000
_MAX_CANDIDATE_LINES = 100
_MAX_ERROR_LINES = 4
_MIN_ERROR_WORDS = 3


# Lines that never identify an error: "Exit code 1", stack frames, quoted source code, warnings, and
# general endings such as "error: could not compile". The last row is PowerShell's.
_NOISE_LINE = re.compile(
    r"""Exit\ code\ \d+$ | \W*$ | at\ \S | File\ " | (?:raise|throw|except|catch)\b | >?\ ?\d+\ +\|
    | .{0,80}\b(?i:warn(?:ing)?)\b | .*(?:complete\ log\ of\ this\ run|\bPASSED\b)
    | error:\ (?:could\ not\ compile|aborting\ due) | \S+:\d+:\ \w+$
    | \S+:\ error:\ (?:ld\ returned|linker\ command\ failed)
    | At\ \S.*\ char:\d+$ | \+\ (?:CategoryInfo|FullyQualifiedErrorId) | Line\ \|$""",
    re.VERBOSE,
)
# How PowerShell starts a cmdlet's error: "Get-Content: ". It looks much like an HTTP header.
_CMDLET = (
    r"(?!Set-Cookie)(?:Get|Set|New|Add|Remove|Copy|Move|Rename|Import|Install|Invoke|Start|Stop)"
    r"-[A-Z]\w+\ ?:\ "
)
# A line that names a cause, such as "KeyError: 'price'" or "pnpm: command not found".
# AssertionError is left out: a failed assertion is better identified by the name of its test.
_CAUSE_LINE = re.compile(
    r"""\b(?!Assertion)\w*(?:Error|Exception)(?:\ \[\w+\])?:\ (?!expect\()
    | ^E\ {3}[a-z_.]+\.[A-Z]\w+:
    | (?:^|[:)]\ |\ -\ )(?:error|fatal|panic|ERROR|FATAL)(?:\[\w+\]|\ [A-Z]+\d+)?:\ \S
    | ^npm\ (?:ERR!|error)\ \S | :\ not\ found$ | :\ command\ not\ found\b | Segmentation\ fault
    | undefined\ reference\ to | ",\ referenced\ from: | is\ not\ recognized\ as\ an\ internal
    | The\ term\ '.*'\ is\ not\ recognized | Cannot\ find\ path | running\ scripts\ is\ disabled
    | Access\ is\ denied | cannot\ find\ the\ (?:file|path)\ specified
    | (?i:permission\ denied|no\ such\ file\ or\ directory|connection\ refused|already\ in\ use)"""
    + f"|^{_CMDLET}",
    re.VERBOSE,
)
# A line that reports failure without its cause, such as "FAILED test_cart.py" or "3 errors".
_FAILURE_LINE = re.compile(
    r"""^\W*(?:FAILED|FAIL|ERROR)\b | ^[●✕✗×]\ | \bpanicked\ at\b | BUILD\ FAIL | ^make.*\ \*{3}
    | \b[1-9]\d*\ (?:failed|failing|failures?|errors?)\b""",
    re.VERBOSE,
)
# What a tool puts before a cause, such as pytest's "E   " or "bash: line 1: ". It is removed, so
# that the same error matches whichever tool reports it.
_TOOL_PREFIX = re.compile(
    r"""^(?:E\ {3} | (?:FAILED|ERROR)\ \S+\ -\  | .*\(\.text\S*\):\ # a linker's
    | (?:(?:\S*/)?(?:ba|z|da)?sh|\(eval\)):(?:\ line)?[\d: ]*
    | \|\  | \S+\ ?:\ (?=The\ term\ ')  # PowerShell's
    | """
    + f"{_CMDLET})",
    re.VERBOSE,
)
_RESULT_COUNT = re.compile(r"\b\d+ (?:failed|failing|failures?|errors?|passed)\b")  # "2 failed"
_PASS_COUNT = re.compile(r"\b\d+ pass(?:ed|ing)\b")  # "12 passed"


def error_causes(text: str) -> str:
    """The lines of a text that name an error's cause, if any."""
    cause_lines = [line for line in _useful_lines(text) if _CAUSE_LINE.search(line)]
    # A test runner repeats each cause in its summary, cut to the width of the screen.
    uncut_lines = [line for line in cause_lines if not line.endswith("...")]
    return _first_distinct_lines(
        [_TOOL_PREFIX.sub("", line) for line in uncut_lines or cause_lines]
    )


def shows_failure(output: str) -> bool:
    """Whether output looks like a failure. Used when the exit code is lost: `pytest | tail`."""
    lines = _useful_lines(output)
    if any(map(_FAILURE_LINE.search, lines)):
        return True
    return any(map(_CAUSE_LINE.search, lines)) and not any(map(_PASS_COUNT.search, lines))


def error_in(output: str, task: str) -> str:
    """The error in a failed task's output, with secrets masked.

    An error too short to identify anything gets the task's name in front: "make all: Killed".
    """
    error = error_causes(output)
    if not error:
        lines = _useful_lines(output)
        failure_lines = [
            line for line in lines if _FAILURE_LINE.search(line) and not _RESULT_COUNT.search(line)
        ]
        error = _first_distinct_lines(failure_lines or lines[-_MAX_ERROR_LINES:])
    words = re.findall(r"[^\W\d_]+", shape(error))
    if len(words) + len(error_codes(error)) < _MIN_ERROR_WORDS:
        return f"{task}: {error or 'failed'}"
    return error


def _useful_lines(text: str) -> list[str]:
    """The lines of an output without colour codes, secrets or noise."""
    if len(text) > 2 * _MAX_CHARS_AT_EACH_END:
        head, tail = text[:_MAX_CHARS_AT_EACH_END], text[-_MAX_CHARS_AT_EACH_END:]
        text = head.rpartition("\n")[0] + "\n" + (tail.partition("\n")[2] or tail)
    masked = mask_secrets(ANSI_ESCAPE.sub("", text))
    lines = (line.strip()[:_MAX_LINE_CHARS] for line in masked.splitlines())
    return [line for line in lines if not _NOISE_LINE.match(line)]


def _first_distinct_lines(lines: list[str]) -> str:
    """Join the first few distinct lines, comparing them with paths, numbers and ids masked."""
    line_by_shape: dict[str, str] = {}
    for line in map(excerpt, lines[:_MAX_CANDIDATE_LINES]):
        line_by_shape.setdefault(shape(line), line)
    return "\n".join(list(line_by_shape.values())[:_MAX_ERROR_LINES])
