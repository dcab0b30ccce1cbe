"""Apply `EpisodicMemory.decay_rate`, which sets how fast events fade and which are evicted first.

The brain has one forgetting curve, which gives each memory a `strength` from 1 down towards 0. The
tier raises that to the power `decay_rate / 0.1`. So the default rate of 0.1 is the brain's own
curve, a higher rate falls faster, and a rate of 0 stays at 1. Nothing about the rate is stored.
"""

from contextlib import suppress
from dataclasses import replace

from ecphora import Brain, Hit, Memory
from ecphora.errors import NotFoundError
from ecphora.tiers.events import TIER_TAG, importance_of

DEFAULT_DECAY_RATE = 0.1

# Added to an event's importance, so that strength still ranks the events of importance 0. It is
# hand-set, and equal to the constant that `Brain.trim` adds: tests/tiers/test_decay.py checks that.
_BASE_IMPORTANCE = 0.5


def strength_of(event: Memory, decay_rate: float) -> float:
    """An event's strength at a decay rate, from 0 to 1."""
    return float(event.strength ** (decay_rate / DEFAULT_DECAY_RATE))


def rerank(hits: list[Hit], decay_rate: float) -> list[Hit]:
    """Re-score and sort recall's hits, using each event's strength at this decay rate.

    A hit's score is the sum of its votes. Only the vote named "strength" is rescaled.
    """
    rescored = []
    for hit in hits:
        old_vote = hit.votes.get("strength", 0.0)
        new_vote = old_vote * strength_of(hit.memory, decay_rate) / hit.memory.strength
        votes = hit.votes | {"strength": new_vote}
        rescored.append(replace(hit, score=hit.score - old_vote + new_vote, votes=votes))
    return sorted(rescored, key=lambda hit: -hit.score)


def trim_events(brain: Brain, capacity: int, decay_rate: float) -> None:
    """Forget the tier's least valuable unpinned events, until no more than `capacity` are left."""
    if decay_rate == DEFAULT_DECAY_RATE:
        brain.trim(capacity, tags=[TIER_TAG])  # the same rule, without reading every event
        return
    if not _is_over_capacity(brain, capacity):
        return

    def value_of(event: Memory) -> float:
        return strength_of(event, decay_rate) * (_BASE_IMPORTANCE + importance_of(event))

    events = brain.memories(tags=[TIER_TAG], history=True)
    for event in sorted((event for event in events if not event.pinned), key=value_of):
        # Count again each time: forgetting an event also forgets its earlier wordings, and another
        # process may be trimming too.
        if not _is_over_capacity(brain, capacity):
            break
        with suppress(NotFoundError):  # another process has erased the event
            brain.forget(event.id)


def _is_over_capacity(brain: Brain, capacity: int) -> bool:
    excess = brain.memories(tags=[TIER_TAG], history=True, offset=capacity, limit=1)
    return next(excess, None) is not None
