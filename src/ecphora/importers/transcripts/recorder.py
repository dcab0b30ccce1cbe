"""Collect a conversation from what a reader finds in a transcript, as hooks would have heard it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import PurePath
from typing import Literal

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
SUBAGENTS = "records of subagents"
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
        self._changed_paths: list[str] = []
        self._is_reply_open = False  # the last turn is a reply, unless a tool call follows

    @property
    def position(self) -> int:
        """That of the next turn."""
        return len(self._turns)

    def prompt(self, text: str, at: datetime | None, other_wordings: Sequence[str] = ()) -> bool:
        """Returns whether the text had words of the user's."""
        self.end_turn()
        if not (spoken := spoken_prompt(without_surrogates(text))):
            self.left_out[INJECTED] += bool(text.strip())
            return False
        self.left_out[INJECTED] += spoken != text.strip()
        self.left_out[_MIDDLES] += len(spoken) > MAX_TURN_CHARS
        others = [
            keepable_prompt(spoken_prompt(without_surrogates(other)), PrivateWords(self._id))
            for other in other_wordings
        ]
        self._add("user", keepable_prompt(spoken, self._private), at, {}, others)
        return True

    def reply(self, text: str, at: datetime | None, other_wordings: Sequence[str] = ()) -> None:
        """Something that the agent said. It is a final reply unless a tool call comes next."""
        wordings = [without_surrogates(one) for one in dict.fromkeys([text, *other_wordings])]
        # Hooks that began after a private prompt have not masked its words.
        wordings = list(dict.fromkeys([*map(self._private.mask, wordings), *wordings]))
        kept, *others = map(keepable_reply, wordings)
        if kept:
            self.left_out[_MIDDLES] += len(text) > MAX_TURN_CHARS
            setting = setting_of_reply(without_surrogates(self.branch), self._changed_paths)
            self._add("assistant", kept, at, setting, others)
            self._is_reply_open = True
        elif text.strip():
            self.left_out[BOOKKEEPING] += 1

    def tool_call(self) -> None:
        self.left_out[TOOLS] += 1
        if self._is_reply_open:
            self._turns.pop()
            del self._origins[self.position :]
            self.left_out[REMARKS] += 1
        self._is_reply_open = False

    def end_turn(self) -> None:
        self._is_reply_open = False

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
        self.end_turn()
        self._dropped |= dict.fromkeys(positions, reason)

    def copied_from(self, id: str) -> None:
        """The turns so far are those of another conversation, from which this one was forked."""
        self._origins += [without_surrogates(id)] * (self.position - len(self._origins))

    def items(self) -> Iterator[Item]:
        by_id: dict[str, list[PastTurn]] = {}
        for position, turn in enumerate(self._turns):
            if position not in self._dropped:
                id = self._origins[position] if position < len(self._origins) else self._id
                by_id.setdefault(id, []).append(turn)
        for id, turns in by_id.items():
            yield Conversation(self._client, episode_of(self._client, id), self.folder, turns)
        for reason, count in (self.left_out + Counter(self._dropped.values())).items():
            yield LeftOut(reason, count)

    def _add(
        self,
        who: Literal["user", "assistant"],
        text: str,
        at: datetime | None,
        setting: dict[str, str],
        other_wordings: list[str],
    ) -> None:
        self._at = at or self._at
        others = tuple(other for other in other_wordings if other != text)
        self._turns.append(PastTurn(who, text, self._at, setting, others))
