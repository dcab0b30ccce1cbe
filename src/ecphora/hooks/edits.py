"""Record the file edits made while a command is failing, since one of them may be its fix."""

import re

from ecphora.hooks.events import Edit, Event
from ecphora.hooks.journal import RecentCalls, ToolCall

_MAX_READ_CHARS = 20_000
_MAX_QUOTED_CHARS = 160
# Files such as ".env" and "server.key", whose content is never quoted. Masking could miss their
# secrets: an edit may contain just the value, with no "password=" before it.
_SECRET_FILE = re.compile(
    r"\.env|secret|credential|password|\.(?:pem|key|netrc|npmrc|pypirc)$", re.I
)


def after_edit(event: Event) -> None:
    recent = RecentCalls(event)
    for edit in event.edits:
        if edit.path and recent.any_failing:
            recent.add(ToolCall("edit", _describe_edit(edit, event.repo_path(edit.path)), []))


def _describe_edit(edit: Edit, path: str) -> str:
    """Summarise an edit in one line, such as "edit db.py: `wait = 0` became `wait = 30`"."""
    if edit.is_whole_file:
        return f"write {path}{_quote_if_short(edit.new, path)}"
    if _SECRET_FILE.search(path):
        return f"edit {path}"
    old, new = _masked_lines(edit.old), _masked_lines(edit.new)
    removed, added = _lines_not_in(old, new), _lines_not_in(new, old)
    if removed and added:
        return f"edit {path}: `{removed}` became `{added}`"
    if removed or added:
        return f"edit {path}: {'add' if added else 'remove'} `{added or removed}`"
    return f"edit {path}"


def _quote_if_short(content: str, path: str) -> str:
    """Quote a written file if it is short, since its name alone doesn't show what the fix was."""
    if _SECRET_FILE.search(path) or not content.strip() or len(content) > _MAX_QUOTED_CHARS:
        return ""
    return f": `{_lines_not_in(_masked_lines(content), [])}`"


def _masked_lines(text: str) -> list[str]:
    from ecphora.language.secrets import mask_secrets

    return [line.strip() for line in mask_secrets(text[:_MAX_READ_CHARS]).splitlines()]


def _lines_not_in(lines: list[str], other_lines: list[str]) -> str:
    """The `lines` that `other_lines` lacks, joined into one short text."""
    text = " ".join(line for line in lines if line and line not in other_lines)
    return text if len(text) <= _MAX_QUOTED_CHARS else f"{text[:_MAX_QUOTED_CHARS]}…"
