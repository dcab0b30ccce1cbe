"""Line up the messages that `observe` is sent with the turns that it has heard, to find the new.

Both are given as fingerprints, which are equal for turns with the same speaker and words.
"""

from collections import Counter
from difflib import Match, SequenceMatcher
from operator import itemgetter
from typing import NamedTuple

from ecphora.memories.turns import is_asked_again

_MIN_TELLING_CHARS = 10  # a shorter turn, such as "yes", is said again and again
_EXCHANGE_TURNS = 2  # a batch no longer than this may be only what is new: a message and its reply


class Alignment(NamedTuple):
    transcript: tuple[int, ...]  # with the new turns in their places
    # By the position of each new message: where in the old transcript the turn after it is.
    new: dict[int, int]


def align(heard: tuple[int, ...], sent: tuple[int, ...], first_text: str) -> Alignment:
    """Find the new messages in a whole history, a window on it, an edit of it, or its sequel."""
    return _merge(heard, sent, _resent_runs(heard, sent, first_text))


def align_record(
    heard: tuple[int, ...], sent: tuple[int, ...], max_new: int | None = None
) -> Alignment:
    """Find the new turns in a record of the whole conversation, of which any part was heard.

    Here a turn that matches is never being said again. So words are new only as far as the record
    has them more often than they were heard, and the runs only decide which of them. New turns
    past the first `max_new` are left for a later call.
    """
    if sent[: len(heard)] == heard or heard[: len(sent)] == sent:
        runs = [(0, 0, min(len(heard), len(sent)))]
    else:
        *matches, _ = SequenceMatcher(None, heard, sent).get_matching_blocks()
        runs = [(run.a, run.b, run.size) for run in matches]
    unmatched = Counter(heard)
    unmatched.subtract(turn for start, _, size in runs for turn in heard[start : start + size])
    new: dict[int, int] = {}
    for position, place in _merge(heard, sent, runs).new.items():
        if unmatched[sent[position]] > 0:  # it was heard in another order
            unmatched[sent[position]] -= 1
        elif len(new) != max_new:
            new[position] = place
    placed = [(place, sent[position]) for position, place in new.items()]
    in_order = sorted([*placed, *enumerate(heard)], key=itemgetter(0))
    return Alignment(tuple(turn for _, turn in in_order), new)


def _merge(
    heard: tuple[int, ...], sent: tuple[int, ...], runs: list[tuple[int, int, int]]
) -> Alignment:
    transcript: list[int] = []
    new: dict[int, int] = {}
    heard_done = sent_done = 0
    for heard_start, sent_start, length in [*runs, (len(heard), len(sent), 0)]:
        transcript += heard[heard_done:heard_start] + sent[sent_done : sent_start + length]
        new |= dict.fromkeys(range(sent_done, sent_start), heard_start)
        heard_done, sent_done = heard_start + length, sent_start + length
    return Alignment(tuple(transcript), new)


def _resent_runs(
    heard: tuple[int, ...], sent: tuple[int, ...], first_text: str
) -> list[tuple[int, int, int]]:
    """Each run of messages that was heard before: its start in each list, and its length."""
    if sent[: len(heard)] == heard:
        return [(0, 0, len(heard))]
    asks_for_another_reply = len(heard) == _EXCHANGE_TURNS and len(first_text) >= _MIN_TELLING_CHARS
    if (len(sent) > _EXCHANGE_TURNS or asks_for_another_reply) and heard[: len(sent)] == sent:
        return [(0, 0, len(sent))]
    for length in range(min(len(sent), len(heard)), 0, -1):
        # A longer batch with only one turn in common may be an edited history, which is seen below.
        is_enough = length > 1 or len(sent) <= _EXCHANGE_TURNS
        if is_enough and heard[-length] == sent[0] and heard[-length:] == sent[:length]:
            return [(len(heard) - length, 0, length)]
    *matches, _ = SequenceMatcher(None, heard, sent, autojunk=False).get_matching_blocks()
    runs = [(run.a, run.b, run.size) for run in matches if _is_resent(run, len(heard), len(sent))]
    if len(runs) == 1 and runs[0][2] == len(sent) <= _EXCHANGE_TURNS:
        later = heard[runs[0][0] + len(sent) :]
        return [] if is_asked_again(first_text, sent[0], later) else runs
    return runs


def _is_resent(run: Match, heard_count: int, sent_count: int) -> bool:
    """One matching turn, such as "yes", has been said again, unless it opens a history."""
    is_history = sent_count > _EXCHANGE_TURNS or sent_count == heard_count
    return run.size > 1 or (is_history and run.b == 0 and run.a in (0, heard_count - 1))
