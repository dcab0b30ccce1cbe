"""Read a text once, when it is written."""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta, timezone

from ecphora.core.records.memories import Analysis, Passage
from ecphora.core.records.structure import (
    CAUSE,
    EFFECT,
    EXPLAINS,
    RELATED,
    Range,
    StatedCause,
    StatedRelation,
    Structure,
)
from ecphora.language.causes import find_causes
from ecphora.language.codes import pack
from ecphora.language.dates import find_dates
from ecphora.language.gists import gist
from ecphora.language.names import find_names, find_subjects, is_first_person
from ecphora.language.passages import passages
from ecphora.language.relations import find_relations
from ecphora.language.words import search_terms
from ecphora.memories.changes import read_claims

_MOST_SPANS = 200


def analyse(text: str, who: str | None, said: datetime, offset: int | None = None) -> Analysis:
    """`said` is in the brain's time zone. `offset` is that of the speaker's clock, in seconds."""
    structure, structure_labels = _read_structure(text, who)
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


def _read_structure(text: str, who: str | None) -> tuple[Structure | None, list[str]]:
    """The structure, and the labels by which its memory is to be found."""
    causes = tuple(StatedCause(*found) for found in find_causes(text))
    relations = tuple(StatedRelation(*found) for found in find_relations(text))
    if not causes and not relations:
        return None, []

    def filed(role: str, span: Range | None) -> list[str]:
        clause = text[span[0] : span[1]] if span else ""
        if who and clause in ("I", "i"):
            clause = who
        return [role + key for key in gist(clause).filing()]

    labels = [EXPLAINS] if causes else []
    for stated in causes:
        labels += filed(EFFECT, stated.effect) + filed(CAUSE, stated.cause)
    for relation in relations:
        labels += filed(RELATED, relation.start) + filed(RELATED, relation.end)
    return Structure(causes=causes, relations=relations), labels
