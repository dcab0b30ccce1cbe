"""Store each conversation, and an agent's notes, in their project's brain."""

from collections import Counter, OrderedDict
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from ecphora.brain import Brain, for_import, given_store, observe_past, redo_conversation, unheard
from ecphora.conversations.turns import personal_note
from ecphora.core.results import Memory
from ecphora.errors import InputError
from ecphora.importers.items import Conversation, Item, LeftOut, ProjectNotes
from ecphora.importers.report import ImportReport, Tally
from ecphora.language.scope import without_the_person
from ecphora.memories.results import PastTurn
from ecphora.projects import PERSONAL_BRAIN
from ecphora.projects.recorded import (
    is_capture_off_anywhere,
    is_recorded_capture_on,
    recorded_brain,
)

CAPTURE_IS_OFF = LeftOut("conversations and notes from where capture is off")
_MAX_OPEN_BRAINS = 4  # besides the caller's. Each holds its index in memory.


class ProjectWriter:
    """Without `by_project`, it opens no brain but the one that it is given."""

    def __init__(
        self, brain: Brain, tally: Tally, current_file: Callable[[], str], *, by_project: bool
    ) -> None:
        self._current_file = current_file
        self._brain, self._tally, self._by_project = brain, tally, by_project
        self._is_capture_on = cache(is_recorded_capture_on)
        self._brain_at = cache(partial(recorded_brain, store=given_store(brain)))
        self._open_brains: OrderedDict[str, Brain] = OrderedDict()  # the latest used is the last
        self.added_elsewhere: Counter[str] = Counter()  # by the brain's name

    def write(self, conversation: Conversation) -> None:
        if (name := self.brain_name_for(conversation)) is None:
            self._tally.count(CAPTURE_IS_OFF)
            return
        episode = conversation.episode
        if redone := redo_conversation(self._open(name), episode):
            self._stored(self._open(name), redone)
            if self._by_project:
                personal = self._open(PERSONAL_BRAIN)
                self._stored(personal, redo_conversation(personal, episode))
        is_moved = self._by_project and name != PERSONAL_BRAIN
        parted = [_parted(turn, is_moved=is_moved) for turn in conversation.turns]
        turns = [turn for turn, _ in parted]
        # The passages go first: if the import is cut short, their turns are still new next time.
        if any(passages for _, passages in parted):
            new = set(map(id, unheard(self._open(name), turns, episode=episode)))
            self._move_to_personal_brain([one for one in parted if id(one[0]) in new], episode)
        brain = self._open(name)
        self._stored(brain, observe_past(brain, turns, episode=episode, source=conversation.client))
        self._tally.report.read += len(turns)

    def write_notes(
        self, notes: ProjectNotes, write_all: Callable[[Brain, list[Item]], ImportReport]
    ) -> None:
        """`write_all` stores any items in a brain, as an import of their own."""
        if (name := self.brain_name_for(notes)) is None:
            self._tally.count(CAPTURE_IS_OFF)
            return
        done, report = write_all(self._open(name), [notes.file, *notes.items]), self._tally.report
        report.read += done.read
        report.superseded += done.superseded
        report.links += done.links
        for skip in done.skips:
            self._tally.count(skip)
        for reason, count in done.left_out.items():
            self._tally.count(LeftOut(reason, count))
        if name != self._brain.name:
            self.added_elsewhere[name] += done.added

    def brain_name_for(self, item: Conversation | ProjectNotes) -> str | None:
        """None if capture is off in its folder."""
        if not self._is_capture_on(item.folder):
            return None
        if item.folder is None or not self._by_project:
            return self._brain.name
        recorded = self._brain_at(item.folder)
        if recorded.is_unknown:
            personal = self._open(PERSONAL_BRAIN)
            if isinstance(item, Conversation) and any(
                personal.memories(episode=item.episode, limit=1)
            ):
                return PERSONAL_BRAIN  # hooks saw the folder, and it was in no repository
            if is_capture_off_anywhere():
                raise InputError(
                    "its folder is gone, and may have been a worktree of a project whose capture "
                    "is off; to import it, name its file and give --brain"
                )
        return recorded.name

    def close(self) -> None:
        while self._open_brains:
            self._open_brains.popitem()[1].close()

    def _move_to_personal_brain(
        self, parted: list[tuple[PastTurn, list[str]]], episode: str
    ) -> None:
        notes = [personal_note(text, episode, turn.at) for turn, texts in parted for text in texts]
        if notes:
            personal = self._open(PERSONAL_BRAIN)
            held = {
                one.id for one in personal.memories(source=episode, history=True, forgotten=True)
            }
            memories = personal.remember_many(notes, rehearse=False)
            self._stored(personal, [memory for memory in memories if memory.id not in held])

    def _stored(self, brain: Brain, new_memories: list[Memory]) -> None:
        """Each turn or passage that is newly stored, in any brain, comes by here."""
        if brain.name != self._brain.name and new_memories:
            self.added_elsewhere[brain.name] += len(new_memories)

    def _open(self, name: str) -> Brain:
        if name == self._brain.name:
            return for_import(self._brain, self._current_file)
        if name not in self._open_brains:
            if len(self._open_brains) == _MAX_OPEN_BRAINS:
                self._open_brains.popitem(last=False)[1].close()
            self._open_brains[name] = self._brain.sibling(name)
        self._open_brains.move_to_end(name)
        return for_import(self._open_brains[name], self._current_file)


def _parted(turn: PastTurn, *, is_moved: bool) -> tuple[PastTurn, list[str]]:
    """The turn as its brain keeps it, and the passages that move to the personal brain.

    Hooks or an earlier import may have chosen the other way, so it is known by both wordings.
    """
    if turn.who != "user":
        return turn, []
    rest, passages = without_the_person(turn.text)
    others = (*turn.other_wordings, *(without_the_person(one)[0] for one in turn.other_wordings))
    if is_moved:
        return replace(turn, text=rest, other_wordings=(turn.text, *others)), passages
    return replace(turn, other_wordings=(rest, *others)), []
