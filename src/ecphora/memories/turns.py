"""Give each turn of an episode its own id and place, even if its words were said before.

A memory's id is a hash of its words, so a second "no" in one conversation would collide with the
first. Each repeat therefore gets a number, which is hashed into its id.

The hard part is to tell a real repeat from a batch that is simply being sent again, as chat
programs do with their whole history on every turn.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from ecphora.core import View
from ecphora.core.records.memories import repeat_id, repeats_label
from ecphora.language.consequence import has_question_or_request
from ecphora.memories.notes import Note

# A batch is the whole history again only if it matches this many stored turns, in order.
_MIN_HISTORY_TURNS = 3
# A turn that is inserted before others names this many of them (`Entry.precedes`), and keeps its
# place as long as one is not erased.
MAX_ANCHORS = 4


def place_turns(view: View, notes: Sequence[Note]) -> list[Note]:
    """The notes, with each turn's `repeat` and `precedes` set."""
    placed = list(notes)
    by_episode: dict[str, list[int]] = defaultdict(list)
    for position, note in enumerate(notes):
        if note.episode and note.is_turn:
            by_episode[note.episode].append(position)
    for episode, positions in by_episode.items():
        turns = _numbered(view, episode, [notes[position] for position in positions])
        for position, turn in zip(positions, _anchored(view, turns), strict=True):
            placed[position] = turn
    return placed


def _numbered(view: View, episode: str, turns: list[Note]) -> list[Note]:
    """Number an episode's turns, so that a resent one gets its stored id and a new one doesn't."""
    counted_afresh = _numbered_afresh(turns)
    same_words = _stored_with_same_words(view, turns)
    if not same_words or all(turn.repeat is not None for turn in turns):
        return counted_afresh
    memories = view.index.memories
    rows = memories.in_episode(episode)
    rows = rows[memories.rows.values["is_turn"][rows]]
    if not len(rows):
        return counted_afresh
    latest = memories.at.values[rows[-1]]
    if any(turn.at and turn.at.timestamp() < latest for turn in turns):
        return counted_afresh  # dated before the last stored turn, so this is history sent again
    stored = [same_words.get(row) for row in rows.tolist()]
    start = _resend_position(
        stored, [turn.first_id for turn in turns], has_question_or_request(turns[0].text)
    )
    if start is None and _is_whole_history(view, rows.tolist(), counted_afresh):
        return counted_afresh
    known = [] if start is None else memories.ids_of(rows[start : start + len(turns)])
    taken = set(memories.ids_of(list(same_words)))
    resent = [_as_stored(turn, id) for turn, id in zip(turns, known, strict=False)]
    return resent + list(_as_new(turns[len(known) :], taken))


def _numbered_afresh(turns: list[Note]) -> list[Note]:
    """Numbered as if nothing had been said before the batch."""
    seen: Counter[str] = Counter()
    numbered = []
    for turn in turns:
        is_numbered = turn.repeat is not None or not seen[turn.first_id]
        numbered.append(turn if is_numbered else replace(turn, repeat=seen[turn.first_id]))
        seen[turn.first_id] += 1
    return numbered


def _stored_with_same_words(view: View, turns: list[Note]) -> dict[int, str]:
    """The stored turns that have the words of any of `turns`: each one's `first_id`, by row."""
    memories = view.index.memories
    found: dict[int, str] = {}
    for first_id in {turn.first_id for turn in turns}:
        rows = [memories.row(first_id), *memories.labelled(repeats_label(first_id)).tolist()]
        found |= {row: first_id for row in rows if row is not None}
    return found


def _resend_position(
    stored: list[str | None], sent: list[str], opens_by_asking: bool
) -> int | None:
    """Where a resent batch starts among the stored turns, or None if the batch is new.

    Both lists hold `first_id`s. The batch may run past the end of the stored turns. A match of a
    single turn counts only at the very end. A batch that opens with a question is new if that
    question was asked again after the match, or else the answer given in between would stay the
    latest.
    """
    for start in range(len(stored)):
        length = min(len(stored) - start, len(sent))
        is_long_enough = length > 1 or start == len(stored) - 1
        ends_match = stored[start] == sent[0] and stored[start + length - 1] == sent[length - 1]
        if is_long_enough and ends_match and stored[start : start + length] == sent[:length]:
            is_asked_since = opens_by_asking and sent[0] in stored[start + length :]
            if not is_asked_since:
                return start
    return None


def _is_whole_history(view: View, rows: list[int], turns: list[Note]) -> bool:
    """Whether a batch is the episode from its start, though turns were since edited or erased."""
    places = {row: place for place, row in enumerate(rows)}
    found = (view.index.memories.row(turn.id) for turn in turns)
    matched = [places[row] for row in found if row is not None and row in places]
    return len(matched) >= _MIN_HISTORY_TURNS and matched[0] == 0 and matched == sorted(matched)


def _as_stored(turn: Note, id: str) -> Note:
    repeat = next(number for number in count() if repeat_id(turn.first_id, number) == id)
    return replace(turn, repeat=repeat)


def _as_new(turns: list[Note], taken: set[str]) -> Iterator[Note]:
    numbers: dict[str, Iterator[int]] = defaultdict(count)
    for turn in turns:
        free = (n for n in numbers[turn.first_id] if repeat_id(turn.first_id, n) not in taken)
        yield replace(turn, repeat=next(free))


def _anchored(view: View, turns: list[Note]) -> list[Note]:
    """Set `precedes` on any turn that is followed in its batch by turns that are already stored.

    A turn that was missing from the middle of an episode then goes there, and not at the end.
    """
    anchored: list[Note] = []
    later: tuple[str, ...] = ()
    for turn in reversed(turns):
        if view.index.memories.row(turn.id) is not None:
            later = (turn.id, *later)[:MAX_ANCHORS]
        anchored.append(replace(turn, precedes=later) if later else turn)
    return anchored[::-1]
