"""The past of one memory: its versions, its uses and its forgetting curve."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from ecphora.core import Engine, View
from ecphora.core.records.memories import State
from ecphora.core.strength import after_use, retention
from ecphora.core.view import SECONDS_PER_DAY
from ecphora.memories.results import History

MAX_VERSIONS = 50
_MAX_LINKS_READ = 500  # for each version
_POINTS_PER_SEGMENT = 16
_MIN_FORECAST, _MAX_FORECAST = timedelta(days=14), timedelta(days=365)  # of the curve past now


class _Segment(NamedTuple):
    """The curve from one use to the next."""

    start: datetime
    used_at: datetime
    stability: float


def history(engine: Engine, id: str) -> History:
    with engine.view() as view:
        first, state = view.entry(id).state, view.state(id)
        versions = view.memories(_versions(view, id))
        curve = _curve(first, state, view.now)
        return History(
            versions=sorted(versions, key=lambda each: (each.status == "current", each.at)),
            uses=[at.astimezone(view.zone) for at, _ in state.uses],
            curve=[(at.astimezone(view.zone), strength) for at, strength in curve],
            now=view.now.astimezone(view.zone),
        )


def _versions(view: View, id: str) -> list[str]:
    """A memory's id, and those of its nearest earlier and later versions."""
    ids = [id]
    for version in ids:
        for link in view.links(version, _MAX_LINKS_READ):
            other = link.start if link.end == version else link.end
            is_new = link.kind == "supersedes" and not link.until and other not in ids
            if is_new and len(ids) < MAX_VERSIONS:
                ids.append(other)
    return ids


def _curve(first: State, state: State, now: datetime) -> Iterator[tuple[datetime, float]]:
    segments = _segments(first, state)
    now = max(now, segments[-1].start)
    segments.append(segments[-1]._replace(start=now))
    ahead = min(max((now - segments[0].start) / 2, _MIN_FORECAST), _MAX_FORECAST)
    ends = [*(segment.start for segment in segments[1:]), now + ahead]
    for segment, end in zip(segments, ends, strict=True):
        for step in range(_POINTS_PER_SEGMENT + 1):
            # Squared, to put more points at the start, where the curve is steepest.
            at = segment.start + (end - segment.start) * (step / _POINTS_PER_SEGMENT) ** 2
            is_pinned = state.pinned and segment is segments[-1]
            yield (
                at,
                1.0 if is_pinned else retention(segment.stability, _days(at - segment.used_at)),
            )


def _segments(first: State, state: State) -> list[_Segment]:
    """Rebuild the forgetting curve from a memory's first state and its list of uses.

    The state doesn't say whether a use was full or partial, so that is inferred from how much
    stability it added. The last segment needs no inference: it is the current state.
    """
    segments = [_Segment(first.used_at, first.used_at, first.stability)]
    for at, stability in state.uses:
        before = segments[-1]
        start = max(at, before.start)
        elapsed = start - before.used_at
        full_gain = after_use(before.stability, _days(elapsed)) - before.stability
        weight = (stability - before.stability) / full_gain if full_gain > 0 else 1.0
        used_at = before.used_at + elapsed * min(max(weight, 0.0), 1.0)
        segments.append(_Segment(start, used_at, stability))
    segments[-1] = _Segment(segments[-1].start, state.used_at, state.stability)
    return segments


def _days(elapsed: timedelta) -> float:
    return elapsed.total_seconds() / SECONDS_PER_DAY
