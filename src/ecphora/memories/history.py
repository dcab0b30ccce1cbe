"""The past of one memory: its versions, its uses and its forgetting curve."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from ecphora.core import Engine, View
from ecphora.core.records.memories import State
from ecphora.core.strength import after_use, retention
from ecphora.core.view import DAY
from ecphora.memories.results import History

MOST_VERSIONS = 50
_MOST_LINKS = 500  # that are read of one version
_POINTS = 16  # on each stretch of the curve
_LEAST_AHEAD = timedelta(days=14)


class _Stretch(NamedTuple):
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
    """The memory and the nearest of those that it superseded, or that superseded it."""
    found = [id]
    for version in found:
        for link in view.links(version, _MOST_LINKS):
            other = link.start if link.end == version else link.end
            is_new = link.kind == "supersedes" and not link.until and other not in found
            if is_new and len(found) < MOST_VERSIONS:
                found.append(other)
    return found


def _curve(first: State, state: State, now: datetime) -> Iterator[tuple[datetime, float]]:
    stretches = _stretches(first, state)
    now = max(now, stretches[-1].start)
    stretches.append(stretches[-1]._replace(start=now))
    ahead = min(max((now - stretches[0].start) / 2, _LEAST_AHEAD), timedelta(days=365))
    ends = [*(stretch.start for stretch in stretches[1:]), now + ahead]
    for stretch, end in zip(stretches, ends, strict=True):
        for step in range(_POINTS + 1):
            at = stretch.start + (end - stretch.start) * (step / _POINTS) ** 2  # it falls early
            is_held = state.pinned and stretch is stretches[-1]
            yield at, 1.0 if is_held else retention(stretch.stability, _days(at - stretch.used_at))


def _stretches(first: State, state: State) -> list[_Stretch]:
    """The last is exact. Before it, the weight of a use is read from the stability that it left."""
    stretches = [_Stretch(first.used_at, first.used_at, first.stability)]
    for at, stability in state.uses:
        before = stretches[-1]
        start = max(at, before.start)
        elapsed = start - before.used_at
        full_gain = after_use(before.stability, _days(elapsed)) - before.stability
        weight = (stability - before.stability) / full_gain if full_gain > 0 else 1.0
        used_at = before.used_at + elapsed * min(max(weight, 0.0), 1.0)
        stretches.append(_Stretch(start, used_at, stability))
    stretches[-1] = _Stretch(stretches[-1].start, state.used_at, state.stability)
    return stretches


def _days(elapsed: timedelta) -> float:
    return elapsed.total_seconds() / DAY
