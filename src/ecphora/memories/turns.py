"""Give each turn of an episode its own place, also when its words were said before.

The nth repeat of a turn has an id of its own. What needs judging is whether the turns of a batch
are new, or are being sent again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from ecphora.core import View
from ecphora.core.records.memories import repeat_id, repeats_label
from ecphora.language.stakes import asks
from ecphora.memories.notes import Note

_LEAST_HISTORY = 3  # stored turns that a batch must have, in order, to be the history sent again
MOST_ANCHORS = 4  # a turn keeps its place as long as one of these is not erased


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
    from_the_start = _counted(turns)
    said = _earlier_sayings(view, turns)
    if not said or all(turn.repeat is not None for turn in turns):
        return from_the_start
    memories = view.index.memories
    rows = memories.in_episode(episode)
    rows = rows[memories.rows.values["is_turn"][rows]]
    if not len(rows):
        return from_the_start
    latest = memories.at.values[rows[-1]]
    if any(turn.at and turn.at.timestamp() < latest for turn in turns):
        return from_the_start  # they tell of the episode's past, which has no room for more
    stored = [said.get(row) for row in rows.tolist()]
    start = _where_sent_before(stored, [turn.saying for turn in turns], asks(turns[0].text))
    if start is None and _is_whole_history(view, rows.tolist(), from_the_start):
        return from_the_start
    known = [] if start is None else memories.ids_of(rows[start : start + len(turns)])
    taken = set(memories.ids_of(list(said)))
    resent = [_as_stored(turn, id) for turn, id in zip(turns, known, strict=False)]
    return resent + list(_as_new(turns[len(known) :], taken))


def _counted(turns: list[Note]) -> list[Note]:
    """Numbered as if nothing had been said before the batch."""
    seen: Counter[str] = Counter()
    numbered = []
    for turn in turns:
        is_numbered = turn.repeat is not None or not seen[turn.saying]
        numbered.append(turn if is_numbered else replace(turn, repeat=seen[turn.saying]))
        seen[turn.saying] += 1
    return numbered


def _earlier_sayings(view: View, turns: list[Note]) -> dict[int, str]:
    """By row, the `saying` of each stored turn that has the words of one of these."""
    memories = view.index.memories
    found: dict[int, str] = {}
    for saying in {turn.saying for turn in turns}:
        rows = [memories.row(saying), *memories.labelled(repeats_label(saying)).tolist()]
        found |= {row: saying for row in rows if row is not None}
    return found


def _where_sent_before(
    stored: list[str | None], sent: list[str], opens_by_asking: bool
) -> int | None:
    """Where a batch that is being sent again starts among the stored turns.

    It may overlap their end. One turn alone is sent again only if it was the last one said. An
    exchange whose question has been asked since is new, or the answer in between would stand.
    """
    for start in range(len(stored)):
        length = min(len(stored) - start, len(sent))
        is_telling = length > 1 or start == len(stored) - 1
        opens_alike = stored[start] == sent[0] and stored[start + length - 1] == sent[length - 1]
        if is_telling and opens_alike and stored[start : start + length] == sent[:length]:
            is_asked_since = opens_by_asking and sent[0] in stored[start + length :]
            if not is_asked_since:
                return start
    return None


def _is_whole_history(view: View, rows: list[int], turns: list[Note]) -> bool:
    """Whether a batch is the episode from its start, though turns were since edited or erased."""
    places = {row: place for place, row in enumerate(rows)}
    found = (view.index.memories.row(turn.id) for turn in turns)
    met = [places[row] for row in found if row is not None and row in places]
    return len(met) >= _LEAST_HISTORY and met[0] == 0 and met == sorted(met)


def _as_stored(turn: Note, id: str) -> Note:
    repeat = next(number for number in count() if repeat_id(turn.saying, number) == id)
    return replace(turn, repeat=repeat)


def _as_new(turns: list[Note], taken: set[str]) -> Iterator[Note]:
    numbers: dict[str, Iterator[int]] = defaultdict(count)
    for turn in turns:
        free = (n for n in numbers[turn.saying] if repeat_id(turn.saying, n) not in taken)
        yield replace(turn, repeat=next(free))


def _anchored(view: View, turns: list[Note]) -> list[Note]:
    """A new turn that has stored ones after it in its batch fills a gap before them."""
    anchored: list[Note] = []
    later: tuple[str, ...] = ()
    for turn in reversed(turns):
        if view.index.memories.row(turn.id) is not None:
            later = (turn.id, *later)[:MOST_ANCHORS]
        anchored.append(replace(turn, precedes=later) if later else turn)
    return anchored[::-1]
