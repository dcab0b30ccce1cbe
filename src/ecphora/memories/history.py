"""`history`: the versions of one memory, its uses, and a curve of its strength over time."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from ecphora.core import Engine, View
from ecphora.core.records.memories import State
from ecphora.core.strength import after_use, retention
from ecphora.core.view import SECONDS_PER_DAY
from ecphora.memories.results import History

_MAX_VERSIONS = 50
_MAX_LINKS_PER_VERSION = 500
_POINTS_PER_SEGMENT = 16
# How far into the future the curve is drawn: half the memory's age, within these limits.
_MIN_FORECAST, _MAX_FORECAST = timedelta(days=14), timedelta(days=365)


class _Segment(NamedTuple):
    """The part of the forgetting curve between one use and the next."""

    start: datetime
    used_at: datetime  # the time that fading is measured from; before `start` after a partial use
    stability: float  # days


def history(engine: Engine, id: str) -> History:
    with engine.view() as view:
        first_state, state = view.entry(id).state, view.state(id)
        versions = view.memories(_version_ids(view, id))
        curve = _curve(first_state, state, view.now)
        return History(
            versions=sorted(versions, key=lambda memory: (memory.status == "current", memory.at)),
            uses=[at.astimezone(view.zone) for at, _ in state.uses],
            curve=[(at.astimezone(view.zone), strength) for at, strength in curve],
            now=view.now.astimezone(view.zone),
        )


def _version_ids(view: View, id: str) -> list[str]:
    """A memory's id, then the ids of its earlier and later versions, the nearest first."""
    ids = [id]
    for version_id in ids:
        for link in view.links(version_id, _MAX_LINKS_PER_VERSION):
            other_id = link.start if link.end == version_id else link.end
            is_unseen_version = link.kind == "supersedes" and not link.until and other_id not in ids
            if is_unseen_version and len(ids) < _MAX_VERSIONS:
                ids.append(other_id)
    return ids


def _curve(first_state: State, state: State, now: datetime) -> Iterator[tuple[datetime, float]]:
    """Points (time, strength) from the memory's first use until some time after `now`."""
    segments = _segments(first_state, state)
    now = max(now, segments[-1].start)
    segments.append(segments[-1]._replace(start=now))  # the forecast
    forecast = min(max((now - segments[0].start) / 2, _MIN_FORECAST), _MAX_FORECAST)
    ends = [*(segment.start for segment in segments[1:]), now + forecast]
    for segment, end in zip(segments, ends, strict=True):
        for step in range(_POINTS_PER_SEGMENT + 1):
            # Squared, to put more points at the start, where the curve is steepest.
            at = segment.start + (end - segment.start) * (step / _POINTS_PER_SEGMENT) ** 2
            is_pinned = state.pinned and segment is segments[-1]
            strength = retention(segment.stability, _days(at - segment.used_at))
            yield at, 1.0 if is_pinned else strength


def _segments(first_state: State, state: State) -> list[_Segment]:
    """Rebuild the forgetting curve from a memory's first state and its list of uses.

    The state doesn't say whether a use was full or partial, so that is inferred from how much
    stability it added. The last segment needs no inference: it is the current state.
    """
    segments = [_Segment(first_state.used_at, first_state.used_at, first_state.stability)]
    for at, stability in state.uses:
        previous = segments[-1]
        start = max(at, previous.start)
        elapsed = start - previous.used_at
        full_gain = after_use(previous.stability, _days(elapsed)) - previous.stability
        weight = (stability - previous.stability) / full_gain if full_gain > 0 else 1.0
        used_at = previous.used_at + elapsed * min(max(weight, 0.0), 1.0)
        segments.append(_Segment(start, used_at, stability))
    segments[-1] = _Segment(segments[-1].start, state.used_at, state.stability)
    return segments


def _days(elapsed: timedelta) -> float:
    return elapsed.total_seconds() / SECONDS_PER_DAY
