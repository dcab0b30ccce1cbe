"""Collect a conversation from what a reader finds in a transcript, as hooks would have heard it."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePath

from ecphora.conversations.privacy import PrivateWords
from ecphora.conversations.prompts import spoken_prompt
from ecphora.conversations.turns import (
    MAX_TURN_CHARS,
    episode_of,
    keepable_prompt,
    keepable_reply,
    setting_of_reply,
)
from ecphora.importers.items import Conversation, Item, LeftOut
from ecphora.importers.sanitizing import without_surrogates
from ecphora.memories.results import PastTurn

# Why something in a transcript is left out.
TOOLS = "tool calls and results"
REASONING = "passages of reasoning"
INJECTED = "texts that a client added"
SUBAGENT_TRANSCRIPTS = "transcripts of subagents"
SUBAGENT_RECORDS = "records of subagents"
BOOKKEEPING = "records of a client's bookkeeping"
ATTACHMENTS = "images and attached files"
REMARKS = "remarks between tool calls"
COPIED = "turns that a fork copied"
_REWOUND = "turns that were rewound"
_MIDDLES = f"middles of turns of over {MAX_TURN_CHARS:,} characters"


class Recorder:
    """It holds only the turns that are kept, which are a small part of a transcript."""

    def __init__(self, client: str, id: str, started: datetime) -> None:
        """`started` is the time for turns until one gives its own."""
        self.folder: str | None = None
        self.branch: str | None = None
        self.left_out: Counter[str] = Counter()
        self._client, self._id, self._at = client, without_surrogates(id), started
        self._private = PrivateWords(id)
        self._turns: list[PastTurn] = []
        self._dropped: dict[int, str] = {}  # the reason, by a turn's position
        self._origins: list[str] = []  # for each of the first turns: see `copied_from`
        self._earlier_folders: list[str] = []  # likewise: see `resumed_in`
        self._changed_paths: list[str] = []
        self._open_replies = 0  # so many of the last turns are replies, unless a tool call follows

    @property
    def position(self) -> int:
        """That of the next turn."""
        return len(self._turns)

    def prompt(self, text: str, at: datetime | None, as_hooks_see_it: str = "") -> bool:
        """Returns whether the text had words of the user's."""
        self.end_turn()
        spoken = spoken_prompt(without_surrogates(text))
        self.left_out[INJECTED] += spoken != without_surrogates(text).strip()
        if not spoken:
            return False
        self.left_out[_MIDDLES] += len(spoken) > MAX_TURN_CHARS
        others = [self.note_private(as_hooks_see_it)] if as_hooks_see_it not in ("", text) else []
        kept = keepable_prompt(spoken, self._private)
        self._turns.append(PastTurn("user", kept, self._time(at), other_wordings=tuple(others)))
        return True

    def note_private(self, prompt: str) -> str:
        """Note the private words of a prompt that is no turn here. Returns its other words."""
        return keepable_prompt(spoken_prompt(without_surrogates(prompt)), self._private)

    def reply(self, text: str, at: datetime | None) -> None:
        """Something that the agent said. It is a final reply unless a tool call comes next."""
        if kept := keepable_reply(self._private.mask(without_surrogates(text))):
            self.left_out[_MIDDLES] += len(text) > MAX_TURN_CHARS
            setting = setting_of_reply(without_surrogates(self.branch), self._changed_paths)
            self._turns.append(PastTurn("assistant", kept, self._time(at), setting))
            self._open_replies += 1
        elif text.strip():
            self.left_out[BOOKKEEPING] += 1

    def tool_call(self) -> None:
        self.left_out[TOOLS] += 1
        self.left_out[REMARKS] += self._open_replies
        del self._turns[self.position - self._open_replies :]
        del self._origins[self.position :]
        self.end_turn()

    def end_turn(self) -> None:
        self._open_replies = 0

    def changed_file(self, path: str) -> None:
        if self.folder and PurePath(path).is_relative_to(self.folder):
            path = PurePath(path).relative_to(self.folder).as_posix()
        path = self._private.mask(without_surrogates(path))
        if path not in self._changed_paths:
            self._changed_paths.append(path)

    def rewind(self, start: int, end: int | None = None) -> None:
        """The user took back the turns from the position `start` on, up to `end`."""
        self.drop(range(self.position)[start:end], _REWOUND)

    def drop(self, positions: range, reason: str) -> None:
        if positions:
            self.end_turn()
        self._dropped |= dict.fromkeys(positions, reason)

    def copied_from(self, id: str) -> None:
        """The turns so far are those of another conversation, from which this one was forked."""
        self._origins += [without_surrogates(id)] * (self.position - len(self._origins))

    def resumed_in(self, folder: str) -> None:
        """The turns from here on may be another project's."""
        if not (self.folder and PurePath(folder).is_relative_to(self.folder)):
            self.end_turn()
            self._earlier_folders += [self.folder or folder] * (
                self.position - len(self._earlier_folders)
            )
            self.folder, self._changed_paths = folder, []

    def items(self) -> Iterator[Item]:
        parts: dict[tuple[str, str | None], list[PastTurn]] = {}  # by their id and folder
        for position, turn in enumerate(self._turns):
            if position not in self._dropped:
                id = self._origins[position] if position < len(self._origins) else self._id
                has_moved_since = position < len(self._earlier_folders)
                folder = self._earlier_folders[position] if has_moved_since else self.folder
                parts.setdefault((id, without_surrogates(folder)), []).append(turn)
        for (id, folder), turns in parts.items():
            yield Conversation(self._client, episode_of(self._client, id), folder, turns)
        for reason, count in (self.left_out + Counter(self._dropped.values())).items():
            yield LeftOut(reason, count)

    def _time(self, at: datetime | None) -> datetime:
        self._at = at or self._at
        return self._at
