"""Filters that narrow a read, such as by speaker, tag or period."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo

import numpy as np

from ecphora import checks
from ecphora.core.indexes.arrays import Array
from ecphora.core.indexes.index import Index
from ecphora.core.indexes.memories import CURRENT, ERASED, FORGOTTEN, who_label
from ecphora.errors import InputError
from ecphora.language.codes import code

EARLIEST, LATEST = datetime(2, 1, 1, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, kw_only=True)
class Filters:
    labels: tuple[str, ...] = ()  # index labels such as "tag:infra"; a memory must have all
    episode: str | None = None  # also in `labels`; repeated here so a listing can sort by turn
    kind: str | None = None
    since: datetime | None = None  # only memories said at or after this time
    until: datetime | None = None  # only memories said before this time
    as_of: datetime | None = None  # read the brain as it was at this time
    history: bool = False  # include superseded memories
    forgotten: bool = False  # only forgotten memories; with `history`, those and all the others
    without_ids: tuple[str, ...] = ()

    def allowed(self, index: Index) -> Array:
        """A mask over the index's rows: true for each memory that passes every filter."""
        memories = index.memories
        status = memories.status.values
        allowed: Array = status < FORGOTTEN if self.history else status == CURRENT
        if self.as_of and self.history:
            allowed &= memories.at.values <= self.as_of.timestamp()
        elif self.as_of:
            allowed = index.current_at(self.as_of.timestamp())
        if self.forgotten:
            allowed = status < ERASED if self.history else status == FORGOTTEN
        required_rows = [memories.labelled(label) for label in self.labels]
        if self.since or self.until:
            required_rows.append(memories.said_within(self.since or EARLIEST, self.until or LATEST))
        for rows in required_rows:
            is_in_rows = np.zeros(len(memories), dtype=np.bool_)
            is_in_rows[rows] = True
            allowed &= is_in_rows
        if self.kind:
            allowed &= memories.rows.values["kind"] == code(self.kind)
        allowed[[row for row in map(memories.row, self.without_ids) if row is not None]] = False
        return allowed

    def rows(self, index: Index) -> Array:
        """The rows that pass every filter. For a whole history by one label, no scan is needed."""
        if len(self.labels) != 1 or self != Filters(
            labels=self.labels, episode=self.episode, history=True, forgotten=self.forgotten
        ):
            return self.allowed(index).nonzero()[0]
        rows = np.unique(index.memories.labelled(self.labels[0]))
        is_allowed = index.memories.status.values[rows] < (ERASED if self.forgotten else FORGOTTEN)
        return np.asarray(rows[is_allowed])


NO_FILTERS = Filters()


def check_filters(
    zone: tzinfo,
    *,
    who: object = None,
    tags: object = (),
    kind: object = None,
    episode: object = None,
    source: object = None,
    key: object = None,
    since: object = None,
    until: object = None,
    as_of: object = None,
    history: object = False,
    forgotten: object = False,
) -> Filters:
    """Check a caller's filter arguments. A time without an offset is read in `zone`."""
    labels = [f"tag:{tag}" for tag in checks.labels(tags, "tags")]
    if who is not None:
        labels.append(who_label(checks.label(who, "who")))
    for name, value in (("episode", episode), ("source", source), ("key", key)):
        if value is not None:
            labels.append(f"{name}:{checks.label(value, name)}")
    start, end = checks.optional_moment(since, "since", zone), _inclusive_end(until, "until", zone)
    if start and end and start > end:
        raise InputError("The time given as since is after the one given as until: swap them.")
    return Filters(
        labels=tuple(labels),
        episode=checks.optional_label(episode, "episode"),
        kind=checks.optional_label(kind, "kind"),
        since=start,
        until=end + timedelta(microseconds=1) if end else None,
        as_of=_inclusive_end(as_of, "as_of", zone),
        history=checks.flag(history, "history"),
        forgotten=checks.flag(forgotten, "forgotten"),
    )


def _inclusive_end(value: object, argument_name: str, zone: tzinfo) -> datetime | None:
    """Parse the end of a period. A date without a time means the last moment of that day.

    That way "until Friday" includes Friday.
    """
    moment = checks.optional_moment(value, argument_name, zone)
    is_date_only = (
        len(value.strip()) <= len("YYYY-MM-DD") if isinstance(value, str) else type(value) is date
    )
    if moment and is_date_only:
        return moment.astimezone(zone).replace(hour=23, minute=59, second=59, microsecond=999_999)
    return moment
