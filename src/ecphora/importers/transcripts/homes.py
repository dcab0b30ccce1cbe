"""Pick the transcripts out of the clients' own folders, such as ~/.claude.

The rest of such a folder is credentials, settings, plugins and tools' output, and is never read.
A folder is known by its layout, since it may have been moved, renamed or zipped.
"""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import PurePath
from typing import NamedTuple

from ecphora.importers.items import LeftOut, Skipped

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# Claude Code names a project's folder for its path: "-home-ana-shop" or "C--Users-Ana-shop".
CLAUDE_PROJECT = r"(?:[A-Za-z]-)?-[A-Za-z0-9-]*"
_IN_CLAUDE_PROJECT = r"[^/]+\.jsonl|memory/.+\.md"
_GEMINI_CHAT = r"chats/session-\d{4}-[\dT-]+\w*\.jsonl?"
_OWN_FILES = LeftOut("files of a client's own, such as settings and tools' output")


class _Home(NamedTuple):
    name: str
    wanted: str  # the files that are read, by their paths within it
    credentials: str
    other_names: tuple[str, ...]  # at its top; one of these shows a home that has another name
    transcript: str = ""  # the path of one, if what is wanted might be anyone's


_HOMES = (
    _Home(
        ".claude",
        rf"projects/[^/]+/(?:{_IN_CLAUDE_PROJECT})",
        ".credentials.json",
        ("settings.json", "history.jsonl", "plugins", "session-env", "shell-snapshots", "statsig"),
        rf"projects/[^/]+/{_UUID}\.jsonl",
    ),
    _Home(
        ".codex",
        r"(?:archived_)?sessions/(?:.+/)?rollout-[^/]+",
        "auth.json",
        ("config.toml", "history.jsonl", "installation_id"),
    ),
    _Home(
        ".gemini",
        rf"tmp/[^/]+/{_GEMINI_CHAT}",
        "oauth_creds.json",
        ("settings.json", "projects.json", "installation_id"),
    ),
    _Home("opencode", r"opencode[^/]*\.db", "auth.json", ("snapshot", "storage", "tool-output")),
)
HIDDEN_HOMES = frozenset(home.name for home in _HOMES if home.name.startswith("."))
# The parts of a home that may be imported without it. Each pattern fits a path within one, and its
# group is that part's folder. Then come the files that are read there.
_PARTS = (
    (rf"((?:.*/)?projects/{CLAUDE_PROJECT})/(?:{_IN_CLAUDE_PROJECT})", _IN_CLAUDE_PROJECT),
    (rf"((?:.*/)?{CLAUDE_PROJECT})/{_UUID}\.jsonl", _IN_CLAUDE_PROJECT),
    (rf"((?:.*/)?{_UUID})/(?:tool-results|subagents)/.+", ""),
    (r"((?:.*/)?sessions/\d{4}/\d\d/\d\d)/rollout-[^/]+", "rollout-[^/]+"),
    (r"((?:.*/)?\.gemini/tmp)/.+", rf"[^/]+/{_GEMINI_CHAT}"),
    (rf"((?:.*/)?tmp/[^/]+)/{_GEMINI_CHAT}", _GEMINI_CHAT),
)


class ClientFiles:
    """Which of the files in a folder or an archive are a client's."""

    def __init__(self, top: PurePath, paths: Collection[PurePath]) -> None:
        """A home around `top` doesn't count: the user has named a folder in it, such as plans/."""
        names = [path.as_posix().removesuffix(".gz") for path in paths]
        # By a folder's path: the files that are read within it.
        self._wanted = {
            PurePath(found[1]): wanted
            for pattern, wanted in _PARTS
            for found in filter(None, map(re.compile(pattern).fullmatch, names))
        }
        for home in _HOMES:
            for folder in _folders_of(home, names):
                if folder.is_relative_to(top):
                    self._wanted[folder] = home.wanted

    def is_wanted(self, path: PurePath) -> bool:
        """Whether it is a transcript or an agent's note, to be read whatever its name."""
        return self._is_wanted(path) is True

    def reason_not_to_read(self, path: PurePath, name: str) -> LeftOut | Skipped | None:
        """`name` is the file's as a report gives it."""
        is_wanted = self._is_wanted(path)
        if is_wanted and path.suffix == ".zst":
            return Skipped(name, "Codex has compressed it; import what `zstd -dc` gives, with -")
        return _OWN_FILES if is_wanted is False else None

    def _is_wanted(self, path: PurePath) -> bool | None:
        """None for a file that is no client's. The outermost of a client's folders decides."""
        for folder in reversed(path.parents) if self._wanted else ():
            if folder in self._wanted:
                name = path.relative_to(folder).as_posix().removesuffix(".gz")
                return bool(re.fullmatch(self._wanted[folder], name)) and path.name[0] != "."
        return None


def _folders_of(home: _Home, names: list[str]) -> Iterator[PurePath]:
    """One sign is not enough: a repository may have a .claude, and any folder a settings.json."""

    def folders_with(pattern: str) -> set[PurePath]:
        found = map(re.compile(rf"((?:.*?/)??)(?:{pattern})").fullmatch, names)
        return set(map(PurePath, {match[1] for match in found if match}))

    marks = "|".join(map(re.escape, (home.credentials, *home.other_names)))
    for folder in folders_with(home.transcript or home.wanted):
        if any(map(re.compile(rf"{re.escape(_prefix(folder))}(?:{marks})(?:/|$)").match, names)):
            yield folder
    in_use = folders_with(f"{home.wanted}|{re.escape(home.credentials)}")
    yield from (folder for folder in in_use if folder.name == home.name)
    if home.name in HIDDEN_HOMES:
        yield PurePath(os.path.realpath(os.path.expanduser(f"~/{home.name}")))  # noqa: PTH111


def _prefix(folder: PurePath) -> str:
    return f"{folder.as_posix().rstrip('/')}/" if folder.parts else ""
