"""Read a text once, when it is written."""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta, timezone

from ecphora.learn.changes import read_claims
from ecphora.learn.structure import read_structure
from ecphora.records.memories import Analysis, Passage
from ecphora.text.codes import pack
from ecphora.text.dates import find_dates
from ecphora.text.names import find_names, find_subjects, is_first_person
from ecphora.text.passages import passages
from ecphora.text.words import search_terms

_MOST_SPANS = 200


def analyse(text: str, who: str | None, said: datetime, offset: int | None = None) -> Analysis:
    """`said` is in the brain's time zone. `offset` is that of the speaker's clock, in seconds."""
    structure, structure_labels = read_structure(text, who)
    claims, claim_labels = read_claims(text, who)
    spans = _spans(text, said, offset)
    return Analysis(
        passages=tuple(
            Passage(first, last, pack(search_terms(text[first:last])))
            for first, last in passages(text)
        ),
        names=tuple(find_names(text)),
        subjects=tuple(find_subjects(text)),
        when=tuple(dict.fromkeys(spans))[:_MOST_SPANS],
        structure=structure,
        claims=claims,
        labels=pack(dict.fromkeys([*structure_labels, *claim_labels])),
        asks="?" in text[-40:],
        first_person=is_first_person(text),
    )


def _spans(text: str, said: datetime, offset: int | None) -> Iterator[tuple[datetime, datetime]]:
    """ "Tomorrow" is read on the speaker's clock, and is then that day of the brain's calendar.

    A time in UTC says nothing about the speaker's clock: programs keep all their times in it.
    """
    is_elsewhere = offset and timedelta(seconds=offset) != said.utcoffset()
    clock = timezone(timedelta(seconds=offset or 0)) if is_elsewhere else said.tzinfo
    for date in find_dates(text, said.astimezone(clock)):
        start, end = date.start, date.end
        if start.tzinfo == clock and start.time() == end.time() == time():
            start, end = start.replace(tzinfo=said.tzinfo), end.replace(tzinfo=said.tzinfo)
        yield start.astimezone(UTC), end.astimezone(UTC)
