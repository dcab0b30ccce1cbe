"""Give each turn of a conversation its own id, and its position in its episode.

A memory's id is a hash of its text, speaker, episode and so on, so a second "no" in one
conversation would get the id of the first. Each repeat therefore gets a number (`Note.repeat`),
which is hashed into its id.

The hard part is to tell a real repeat from a turn that is being sent again. Many chat programs
resend their whole history with every new turn. A "batch" is the turns that one call sends.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from ecphora.core import View
from ecphora.core.records.memories import repeat_id, repeats_label
from ecphora.language.kinds import has_question_or_request
from ecphora.memories.notes import Note

# A batch counts as the whole history, resent, only if it matches at least this many stored turns.
_MIN_HISTORY_TURNS = 3
# A turn inserted in mid-episode lists up to this many of the turns after it, in `Entry.precedes`.
# Its position is known as long as one of them has not been erased.
MAX_PRECEDES_IDS = 4


def assign_turn_positions(view: View, notes: Sequence[Note]) -> list[Note]:
    """The notes, with each turn's `repeat` and `precedes` set."""
    result = list(notes)
    positions_by_episode: dict[str, list[int]] = defaultdict(list)
    for position, note in enumerate(notes):
        if note.episode and note.is_turn:
            positions_by_episode[note.episode].append(position)
    for episode, positions in positions_by_episode.items():
        turns = _number_repeats(view, episode, [notes[position] for position in positions])
        for position, turn in zip(positions, _set_precedes(view, turns), strict=True):
            result[position] = turn
    return result


def _number_repeats(view: View, episode: str, turns: list[Note]) -> list[Note]:
    """Set each turn's `repeat`, so that a resent turn gets its stored id and a new turn doesn't."""
    numbered_within_batch = _number_within_batch(turns)
    first_id_by_row = _stored_with_same_text(view, turns)
    if not first_id_by_row or all(turn.repeat is not None for turn in turns):
        return numbered_within_batch
    memories = view.index.memories
    rows = memories.in_episode(episode)
    rows = rows[memories.rows.values["is_turn"][rows]]
    if not len(rows):
        return numbered_within_batch
    last_stored_at = memories.at.values[rows[-1]]
    if any(turn.at and turn.at.timestamp() < last_stored_at for turn in turns):
        return numbered_within_batch  # a turn older than the last stored one means a resent history
    stored_first_ids = [first_id_by_row.get(row) for row in rows.tolist()]
    sent_first_ids = [turn.first_id for turn in turns]
    resend_start = _resend_position(stored_first_ids, sent_first_ids, turns[0].text)
    if resend_start is None and _is_whole_history(view, rows.tolist(), numbered_within_batch):
        return numbered_within_batch
    resent_ids = (
        []
        if resend_start is None
        else memories.ids_of(rows[resend_start : resend_start + len(turns)])
    )
    used_ids = set(memories.ids_of(list(first_id_by_row)))
    resent = [_with_stored_number(turn, id) for turn, id in zip(turns, resent_ids, strict=False)]
    return resent + list(_with_unused_numbers(turns[len(resent_ids) :], used_ids))


def _number_within_batch(turns: list[Note]) -> list[Note]:
    """Number the repeats as if the batch were the whole episode. A `repeat` already set is kept."""
    times_seen: Counter[str] = Counter()
    numbered = []
    for turn in turns:
        keeps_number = turn.repeat is not None or not times_seen[turn.first_id]
        numbered.append(turn if keeps_number else replace(turn, repeat=times_seen[turn.first_id]))
        times_seen[turn.first_id] += 1
    return numbered


def _stored_with_same_text(view: View, turns: list[Note]) -> dict[int, str]:
    """Map the row of each stored turn that has the text of one of `turns` to its `first_id`."""
    memories = view.index.memories
    first_id_by_row: dict[int, str] = {}
    for first_id in {turn.first_id for turn in turns}:
        rows = [memories.row(first_id), *memories.labelled(repeats_label(first_id)).tolist()]
        first_id_by_row |= {row: first_id for row in rows if row is not None}
    return first_id_by_row


def _resend_position(stored: list[str | None], sent: list[str], first_text: str) -> int | None:
    """The position in `stored` at which a resent batch starts, or None if the batch is new.

    `stored` and `sent` hold each turn's `first_id`, which is equal for turns with the same text.
    The batch may continue past the last stored turn. A match of only one turn counts only if that
    is the last stored turn.
    """
    for start in range(len(stored)):
        length = min(len(stored) - start, len(sent))
        is_long_enough = length > 1 or start == len(stored) - 1
        # Comparing the first and last turns is a quick test that avoids most of the slicing.
        ends_match = stored[start] == sent[0] and stored[start + length - 1] == sent[length - 1]
        matches = is_long_enough and ends_match and stored[start : start + length] == sent[:length]
        if matches and not is_asked_again(first_text, sent[0], stored[start + length :]):
            return start
    return None


def is_asked_again(text: str, turn: object, later_turns: Sequence[object]) -> bool:
    """Whether a batch that matches stored turns is new, since its opening question recurs later.

    Say "Ready? Yes. Ready? No." is stored, and "Ready? Yes." is sent. That is a new exchange: if it
    were taken as resent, "No" would remain the latest answer.
    """
    return turn in later_turns and has_question_or_request(text)


def _is_whole_history(view: View, rows: list[int], turns: list[Note]) -> bool:
    """Whether a batch resends the episode from its start, allowing for edited or erased turns."""
    position_by_row = {row: position for position, row in enumerate(rows)}
    batch_rows = (view.index.memories.row(turn.id) for turn in turns)
    positions = [
        position_by_row[row] for row in batch_rows if row is not None and row in position_by_row
    ]
    return (
        len(positions) >= _MIN_HISTORY_TURNS
        and positions[0] == 0
        and positions == sorted(positions)
    )


def _with_stored_number(turn: Note, id: str) -> Note:
    """The turn with the `repeat` number that gives it the stored `id`."""
    repeat = next(number for number in count() if repeat_id(turn.first_id, number) == id)
    return replace(turn, repeat=repeat)


def _with_unused_numbers(turns: list[Note], used_ids: set[str]) -> Iterator[Note]:
    """Give each turn the lowest `repeat` number whose id is not in use."""
    numbers: dict[str, Iterator[int]] = defaultdict(count)
    for turn in turns:
        unused = (
            number
            for number in numbers[turn.first_id]
            if repeat_id(turn.first_id, number) not in used_ids
        )
        yield replace(turn, repeat=next(unused))


def _set_precedes(view: View, turns: list[Note]) -> list[Note]:
    """Set `precedes` on any turn that is followed in its batch by turns that are already stored.

    A turn that was missing from the middle of an episode then goes there, and not at the end.
    """
    result: list[Note] = []
    later_stored_ids: tuple[str, ...] = ()
    for turn in reversed(turns):
        if view.index.memories.row(turn.id) is not None:
            later_stored_ids = (turn.id, *later_stored_ids)[:MAX_PRECEDES_IDS]
        result.append(replace(turn, precedes=later_stored_ids) if later_stored_ids else turn)
    return result[::-1]
