"""Find the error in a command's output: the few lines that would be the same next time."""

import re

from ecphora.language.secrets import mask_secrets
from ecphora.language.shapes import error_codes, excerpt, shape

_READ_AT_EACH_END = 30_000  # characters
_MOST_LINES = 4
_FEWEST_WORDS = 3

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_NOISE = re.compile(
    r"""Exit\ code\ \d+$ | \W*$ | at\ \S | File\ " | (?:raise|throw|except|catch)\b | >?\ ?\d+\ +\|
    | .{0,80}\b(?i:warn(?:ing)?)\b | .*(?:complete\ log\ of\ this\ run|\bPASSED\b)
    | error:\ (?:could\ not\ compile|aborting\ due) | \S+:\d+:\ \w+$
    | \S+:\ error:\ (?:ld\ returned|linker\ command\ failed)""",
    re.VERBOSE,
)
# A line that names a cause. A failed assertion names none: its test says which one it is.
_CAUSE = re.compile(
    r"""\b(?!Assertion)\w*(?:Error|Exception)(?:\ \[\w+\])?:\ (?!expect\()
    | ^E\ {3}[a-z_.]+\.[A-Z]\w+:
    | (?:^|[:)]\ |\ -\ )(?:error|fatal|panic|ERROR|FATAL)(?:\[\w+\]|\ [A-Z]+\d+)?:\ \S
    | ^npm\ (?:ERR!|error)\ \S | :\ not\ found$ | :\ command\ not\ found\b | Segmentation\ fault
    | undefined\ reference\ to | ",\ referenced\ from: | is\ not\ recognized\ as\ an\ internal
    | Access\ is\ denied | cannot\ find\ the\ (?:file|path)\ specified
    | (?i:permission\ denied|no\ such\ file\ or\ directory|connection\ refused|already\ in\ use)""",
    re.VERBOSE,
)
_VERDICT = re.compile(
    r"""^\W*(?:FAILED|FAIL|ERROR)\b | ^[●✕✗×]\ | \bpanicked\ at\b | BUILD\ FAIL | ^make.*\ \*{3}
    | \b[1-9]\d*\ (?:failed|failing|failures?|errors?)\b""",
    re.VERBOSE,
)
# Who reports a cause changes from one sighting to the next.
_REPORTER = re.compile(
    r"""^(?:E\ {3} | (?:FAILED|ERROR)\ \S+\ -\  | .*\(\.text\S*\):\ # a linker's
    | (?:(?:\S*/)?(?:ba|z|da)?sh|\(eval\)):(?:\ line)?[\d: ]*)""",
    re.VERBOSE,
)
_TALLY = re.compile(r"\b\d+ (?:failed|failing|failures?|errors?|passed)\b")
_ALL_PASSED = re.compile(r"\b\d+ pass(?:ed|ing)\b")


def causes(text: str) -> str:
    """The lines of a text that name an error's cause, if any."""
    found = [line for line in _lines(text) if _CAUSE.search(line)]
    # A test runner repeats each cause in its summary, cut to the width of the screen.
    whole = [line for line in found if not line.endswith("...")]
    return _first_few([_REPORTER.sub("", line) for line in whole or found])


def shows_failure(output: str) -> bool:
    """For a command whose exit code was lost, as in `pytest | tail`."""
    lines = _lines(output)
    if any(map(_VERDICT.search, lines)):
        return True
    return any(map(_CAUSE.search, lines)) and not any(map(_ALL_PASSED.search, lines))


def error_in(output: str, task: str) -> str:
    """The error of a failed task, without secrets. One that says too little names the task."""
    error = causes(output)
    if not error:
        lines = _lines(output)
        verdicts = [line for line in lines if _VERDICT.search(line) and not _TALLY.search(line)]
        error = _first_few(verdicts or lines[-_MOST_LINES:])
    words = re.findall(r"[^\W\d_]+", shape(error))
    if len(words) + len(error_codes(error)) < _FEWEST_WORDS:
        return f"{task}: {error or 'failed'}"
    return error


def _lines(text: str) -> list[str]:
    if len(text) > 2 * _READ_AT_EACH_END:
        head, tail = text[:_READ_AT_EACH_END], text[-_READ_AT_EACH_END:]
        text = head.rpartition("\n")[0] + "\n" + (tail.partition("\n")[2] or tail)
    lines = (line.strip()[:1000] for line in mask_secrets(_COLOUR.sub("", text)).splitlines())
    return [line for line in lines if not _NOISE.match(line)]


def _first_few(lines: list[str]) -> str:
    kinds: dict[str, str] = {}
    for line in map(excerpt, lines[:100]):
        kinds.setdefault(shape(line), line)
    return "\n".join(list(kinds.values())[:_MOST_LINES])
