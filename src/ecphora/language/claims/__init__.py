"""Read what a short text claims, and tell what a newer claim does to an older one."""

from functools import lru_cache

from ecphora.language.caching import by_word
from ecphora.language.claims.claim import Claim
from ecphora.language.claims.clauses import Clause, read_clauses
from ecphora.language.claims.events import as_state, is_event, read_event
from ecphora.language.claims.lexicon import FILLERS, SIGNALS
from ecphora.language.claims.reading import Reading
from ecphora.language.claims.states import read_state
from ecphora.language.claims.values import term
from ecphora.language.claims.verdicts import Verdict, compare
from ecphora.language.quotations import own_words
from ecphora.language.sentences import sentences

__all__ = ["Claim", "Verdict", "claim_keys", "compare", "read_claims"]

LONGEST_TEXT = 400
"""A longer text is a document or a story rather than a statement of fact."""


def read_claims(text: str, who: str | None = None) -> list[Claim]:
    """The claims of its writer's own plain statements. "I" and "my" stand for `who`."""
    if len(text) > LONGEST_TEXT or _is_code_or_data(text):
        return []
    claims = _read(own := own_words(text), who)
    return list(claims) if own == text else [claim._replace(alone=False) for claim in claims]


@lru_cache(maxsize=2048)  # a text is read to be filed, and again whenever it has a rival
def _read(text: str, who: str | None) -> list[Claim]:
    speaker = " ".join(sorted(map(term, (who or "user").split())))
    claims: list[Claim] = []
    subject: list[str] = []
    statements = 0
    places = sentences(text)
    for start, end in places:
        sentence = text[start:end].replace("’", "'")
        if len(places) > 1 and not _is_worth_reading(sentence):
            statements += 1
            continue
        clauses, is_whole = read_clauses(sentence, subject)
        statements += len(clauses) + (not is_whole)
        subject = clauses[-1].subject if clauses else []
        for clause in clauses:
            claims += _claims_of(clause, speaker)
    if statements == 1:
        return claims
    # In conversation, "I am glad" is small talk.
    lasting = [
        claim for claim in claims if claim.changed or (claim.room, claim.relation) != ("many", "be")
    ]
    return [claim._replace(alone=False) for claim in lasting]


def claim_keys(text: str, who: str | None = None) -> list[str]:
    """The keys under which to file a text, and to look for the texts that it may bear on."""
    return sorted({key for claim in read_claims(text, who) for key in claim.keys})


def _claims_of(clause: Clause, speaker: str) -> list[Claim]:
    reading = Reading(as_state(clause), speaker)
    if is_event(reading.clause):
        return [claim for claim in read_event(reading) if claim.subject and claim.value]
    is_bare = not reading.clause.rest  # "I smoke"
    return [claim for claim in read_state(reading) if claim.subject and (claim.value or is_bare)]


def _is_code_or_data(text: str) -> bool:
    return "```" in text or text.lstrip().startswith(("{", "[{", "<"))


def _is_worth_reading(sentence: str) -> bool:
    """Most sentences of a chat state no lasting fact, and reading them all would slow writes."""
    written = sentence.split()
    return any(map(_is_signal, written)) or sentence.lower().strip(".!") in FILLERS


@by_word
def _is_signal(written: str) -> bool:
    word = written.strip(".,!:;").lower()
    return word in SIGNALS or term(word) in SIGNALS or any(map(str.isdigit, word))
