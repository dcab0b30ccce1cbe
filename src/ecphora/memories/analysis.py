"""Analyse a text: its passages, names, dates, causes and claims.

A text is analysed when it is stored, and again after `READER_VERSION` is raised (reread.py).
"""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta, timezone

from ecphora.core.records.header import READER_VERSION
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
from ecphora.language.codes import pack_codes
from ecphora.language.dates import find_dates
from ecphora.language.gists import gist
from ecphora.language.names import find_names, find_subjects, is_first_person
from ecphora.language.passages import passages
from ecphora.language.relations import find_relations
from ecphora.language.words import search_terms
from ecphora.memories.changes import claim_keys_and_hash, claim_label
from ecphora.memories.sentence_kinds import with_sentences

_MAX_DATE_SPANS = 200
_QUESTION_TAIL_CHARS = 40  # a "?" this near the end of a text marks the text as a question


def analyse(text: str, who: str | None, said_at: datetime, offset: int | None = None) -> Analysis:
    """Extract everything that the indexes need from a text.

    `who` is the speaker. `said_at` is when the text was said, in the brain's time zone. `offset` is
    the speaker's offset from UTC, in seconds.
    """
    structure, structure_labels = _read_structure(text, who)
    claim_keys, claims_hash = claim_keys_and_hash(text, who)
    spans = _date_spans(text, said_at, offset)
    analysis = Analysis(
        version=READER_VERSION,
        passages=tuple(
            Passage(first, last, pack_codes(search_terms(text[first:last])))
            for first, last in passages(text)
        ),
        names=tuple(find_names(text)),
        subjects=tuple(find_subjects(text)),
        when=tuple(dict.fromkeys(spans))[:_MAX_DATE_SPANS],
        structure=structure,
        claims=claim_keys,
        claims_hash=claims_hash,
        labels=pack_codes(dict.fromkeys([*structure_labels, *map(claim_label, claim_keys)])),
        asks="?" in text[-_QUESTION_TAIL_CHARS:],
        first_person=is_first_person(text),
    )
    return with_sentences(analysis, text)


def _date_spans(
    text: str, said_at: datetime, offset: int | None
) -> Iterator[tuple[datetime, datetime]]:
    """The start and end, in UTC, of each period that a text mentions.

    A date such as "tomorrow" is resolved in the speaker's time zone. If the result is a whole day,
    it is given the midnights of the brain's zone, so that it covers one day of the brain's timeline
    and not parts of two.

    An `offset` of 0 is ignored, because many programs give UTC wherever the speaker is.
    """
    is_in_other_zone = offset and timedelta(seconds=offset) != said_at.utcoffset()
    speaker_zone = timezone(timedelta(seconds=offset or 0)) if is_in_other_zone else said_at.tzinfo
    for date in find_dates(text, said_at.astimezone(speaker_zone)):
        start, end = date.start, date.end
        if start.tzinfo == speaker_zone and start.time() == end.time() == time():
            start, end = start.replace(tzinfo=said_at.tzinfo), end.replace(tzinfo=said_at.tzinfo)
        yield start.astimezone(UTC), end.astimezone(UTC)


def _read_structure(text: str, who: str | None) -> tuple[Structure | None, list[str]]:
    """The causes and relations in a text, and the index labels by which `why` finds them."""
    causes = tuple(StatedCause(*cause) for cause in find_causes(text))
    relations = tuple(StatedRelation(*relation) for relation in find_relations(text))
    if not causes and not relations:
        return None, []

    def labels_for(role: str, span: Range | None) -> list[str]:
        clause = text[span[0] : span[1]] if span else ""
        if who and clause in ("I", "i"):
            clause = who
        return [role + key for key in gist(clause).index_keys()]

    labels = [EXPLAINS] if causes else []
    for stated in causes:
        labels += labels_for(EFFECT, stated.effect) + labels_for(CAUSE, stated.cause)
    for relation in relations:
        labels += labels_for(RELATED, relation.start) + labels_for(RELATED, relation.end)
    return Structure(causes=causes, relations=relations), labels
