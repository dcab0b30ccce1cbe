"""Memories in the order of time: those said in a period, and those that speak of it."""

from datetime import UTC, date, datetime

import numpy as np

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.indexes.arrays import Array, best
from ecphora.core.indexes.memories import FORGOTTEN
from ecphora.core.records.links import CORRECTION, StoredLink
from ecphora.core.results import Memory
from ecphora.core.view import DAY
from ecphora.errors import InputError
from ecphora.language.dates import find_dates
from ecphora.recall.cue import Cue, read_cue, to_embed
from ecphora.recall.search import Search

Period = tuple[datetime, datetime]

_EARLIEST, _LATEST = datetime(2, 1, 1, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)
# A time in a text counts if enough of it lies in the period. So a five-day trip is on the timeline
# of each of its days, and "last week" and "in 2025" are not.
_LEAST_SHARE, _LEAST_SHARE_OF_LONG = 0.15, 0.5
_LONG = 27 * DAY
_LEAST_WORD_MATCH = 0.35  # as a share of the best match in the brain
_LEAST_COSINE = 0.4


def timeline(
    engine: Engine, period: object, *, cue: object, now: object, limit: object
) -> list[Memory]:
    """Past the limit, it keeps the best for a cue, the first of a period, or else the latest."""
    most = checks.count(limit, "limit")
    zone = engine.zone
    anchor = (checks.optional_moment(now, "now", zone) or engine.now()).astimezone(zone)
    periods = [] if period is None else _read_period(period, anchor)
    topic = None if cue is None else checks.cue(cue)
    embedded = engine.embed([to_embed(topic)]) if topic else None
    with engine.view() as view:
        if topic is None:
            times = _times(view, periods)
            rows = _in_order(np.flatnonzero(~np.isnan(times)), times)
            rows = rows[:most] if periods else rows[-most:]
        else:
            model = view.index.model
            embedding = (
                embedded.embeddings[0]
                if embedded and model and model.tag == embedded.model
                else None
            )
            asked = read_cue(view, topic, embedding, anchor)
            times = _times(view, periods or asked.periods)
            rows = _in_order(_bearing_on(view, asked, ~np.isnan(times), most), times)
        return view.memories(view.index.memories.ids_of(rows))


def _read_period(period: object, anchor: datetime) -> list[Period]:
    if isinstance(period, date):
        period = checks.moment(period, "period", anchor.tzinfo or UTC).astimezone(anchor.tzinfo)
        period = period.date().isoformat()
    text = checks.cue(checks.label(period, "period"), "period").strip().replace("..", " to ")
    # On its own, "June" could be a name. Here it can only be a date.
    for lead_in in ("", "in ", "on "):
        if dates := find_dates(lead_in + text, anchor, asking=True):
            break
    else:
        raise InputError(
            f"The period {text!r:.60} can't be read. Try one like 'last Tuesday', 'March 2026', "
            "'the past 2 weeks' or '2026-03-02 to 2026-03-06'."
        )
    first = dates[0]
    open_ended = {
        "before": (_EARLIEST, first.start),
        "until": (_EARLIEST, first.end),
        "after": (first.end, _LATEST),
    }
    if len(dates) == 1 and (bounds := open_ended.get(text[: first.first].strip().lower())):
        return [bounds]
    return [(found.start, found.end) for found in dates]


def _times(view: View, periods: list[Period]) -> Array:
    """For each row, where it stands on the timeline; NaN if it is not on it."""
    memories = view.index.memories
    said = memories.at.values
    times = np.full(len(memories), np.nan) if periods else said.copy()
    for start, end in periods:
        first, last = start.timestamp(), end.timestamp()
        spans = memories.speaking_of(start, end)
        opens, closes = np.maximum(spans["start"], first), np.minimum(spans["end"], last)
        lengths = spans["end"] - spans["start"]
        shares = (closes - opens) / lengths
        counts = shares > np.where(lengths > _LONG, _LEAST_SHARE_OF_LONG, _LEAST_SHARE)
        # What was said on Thursday about Tuesday comes at the end of Tuesday.
        times[spans["row"][counts]] = np.clip(said[spans["row"]], opens, closes - 1e-3)[counts]
        repeats = memories.spans.values
        repeats = repeats[(repeats["start"] == repeats["end"]) & (repeats["start"] >= first)]
        repeats = repeats[repeats["start"] < last]
        times[repeats["row"]] = repeats["start"]
        np.copyto(times, said, where=(said >= first) & (said < last))
    times[memories.status.values >= FORGOTTEN] = np.nan
    times[_merged(view) + _corrected(view)] = np.nan
    return times


def _merged(view: View) -> list[int]:
    """The rows of duplicates. The copy that was kept stands on their days too."""
    links = view.index.links
    nodes = links.table.values["end"][links.merges.values]
    rows = map(view.index.memories.ids.last, nodes.tolist())
    return [row for row in rows if row is not None]


def _corrected(view: View) -> list[int]:
    """The rows of words that have been put right. Their corrections stand in their place."""
    ids = view.index.catalog.ids(StoredLink.prefix, f"origin:{CORRECTION}")
    links = view.get_many(StoredLink, ids).values()
    rows = (view.index.memories.row(link.end) for link in links if link.until is None)
    return [row for row in rows if row is not None]


def _in_order(rows: Array, times: Array) -> Array:
    rows = np.sort(rows)
    return rows[times[rows].argsort(kind="stable")]


def _bearing_on(view: View, cue: Cue, allowed: Array, limit: int) -> Array:
    """The allowed rows that match a cue well in words or in meaning."""
    memories = view.index.memories
    barred = ~allowed[memories.owner.values]
    search = Search(view, cue, barred)
    scores = np.where(barred, 0, search.word_scores)
    matching = np.flatnonzero(scores)
    rows = memories.owner.values[matching[best(scores[matching], 4 * limit)]]
    if search.direction is not None:
        nearest = view.index.vectors.nearest(search.direction, 2 * limit, barred)
        rows = np.concatenate((rows, memories.owner.values[nearest]))
    rows = np.unique(rows)
    match = search.match(rows)
    fit = np.maximum(match.words / _LEAST_WORD_MATCH, match.meaning / _LEAST_COSINE)
    return np.asarray(rows[best(fit, limit)[: np.count_nonzero(fit >= 1)]])
