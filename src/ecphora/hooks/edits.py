"""Note the edits that are made while a command is failing: one of them may be its fix."""

import re

from ecphora.hooks.events import Event, as_text
from ecphora.hooks.journal import Move, Moves

_READ = 20_000  # characters
_SHOWN = 160
# An edit can hold a bare value, with nothing beside it to show that it is a secret.
_PRIVATE = re.compile(r"\.env|secret|credential|password|\.(?:pem|key|netrc|npmrc|pypirc)$", re.I)


def after(event: Event) -> None:
    moves = Moves(event)
    path = event.text("tool_input", "file_path") or event.text("tool_input", "notebook_path")
    if path and moves.any_failing:
        moves.add(Move("edit", _describe(event, event.place(path)), []))


def _describe(event: Event, path: str) -> str:
    several = event.get("tool_input", "edits")
    edit = several[0] if isinstance(several, list) and several else event.get("tool_input")
    if event.text("tool_name") == "Write":
        return f"write {path}{_short_content(event, path)}"
    if _PRIVATE.search(path) or not isinstance(edit, dict):
        return f"edit {path}"
    old, new = _masked_lines(edit.get("old_string")), _masked_lines(edit.get("new_string"))
    removed, added = _only_in(old, new), _only_in(new, old)
    if removed and added:
        return f"edit {path}: `{removed}` became `{added}`"
    if removed or added:
        return f"edit {path}: {'add' if added else 'remove'} `{added or removed}`"
    return f"edit {path}"


def _short_content(event: Event, path: str) -> str:
    """A small file, such as a setting, is only a fix with what it says."""
    content = event.text("tool_input", "content")
    if _PRIVATE.search(path) or not content.strip() or len(content) > _SHOWN:
        return ""
    return f": `{_only_in(_masked_lines(content), [])}`"


def _masked_lines(value: object) -> list[str]:
    from ecphora.language.secrets import mask_secrets

    return [line.strip() for line in mask_secrets(as_text(value)[:_READ]).splitlines()]


def _only_in(lines: list[str], others: list[str]) -> str:
    text = " ".join(line for line in lines if line and line not in others)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}…"
