"""Read a text once, when it is written."""

from datetime import UTC, datetime

from ecphora.learn.changes import read_claims
from ecphora.learn.structure import read_structure
from ecphora.records.memories import Analysis, Passage
from ecphora.text.codes import pack
from ecphora.text.dates import find_dates
from ecphora.text.names import find_names, find_subjects, is_first_person
from ecphora.text.passages import passages
from ecphora.text.words import search_terms

_MOST_SPANS = 200


def analyse(text: str, who: str | None, said: datetime) -> Analysis:
    """`said` is in the brain's time zone, which gives "yesterday" its bounds."""
    structure, structure_labels = read_structure(text, who)
    claims, claim_labels = read_claims(text, who)
    spans = (
        (date.start.astimezone(UTC), date.end.astimezone(UTC)) for date in find_dates(text, said)
    )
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
