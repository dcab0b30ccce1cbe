"""Read what a short text claims, and tell whether a newer text supersedes an older one.

A claim is a subject, a relation and a value: "Ines lives in Porto" is (ines, home, Porto).
The steps, in order:

1. `clauses` splits a sentence into clauses, and `parser` finds the subject and verb of each.
2. `states` ("Ines lives in Porto") or `events` ("Ines moved to Madrid") turns a clause into claims.
3. `verdicts` compares the claims of two texts.
"""

from functools import lru_cache

from ecphora.language.caching import cache_by_word
from ecphora.language.claims.builder import ClaimBuilder
from ecphora.language.claims.claim import Claim
from ecphora.language.claims.clauses import read_clauses
from ecphora.language.claims.events import as_state, is_event, read_event
from ecphora.language.claims.lexicon import FACT_CLUES, FILLERS
from ecphora.language.claims.parser import Clause
from ecphora.language.claims.states import read_state
from ecphora.language.claims.values import normal_form
from ecphora.language.claims.verdicts import Verdict, compare
from ecphora.language.quotations import without_quotations
from ecphora.language.sentences import sentences

__all__ = ["Claim", "Verdict", "claim_keys", "compare", "read_claims"]

# A longer text is a document or a story rather than a statement of fact.
_MAX_TEXT_CHARS = 400


def read_claims(text: str, who: str | None = None) -> list[Claim]:
    """The claims that a text's writer makes, leaving out anything quoted or pasted.

    `who` is the writer's name, which "I" and "my" stand for.
    """
    if len(text) > _MAX_TEXT_CHARS or _is_code_or_data(text):
        return []
    unquoted = without_quotations(text)
    claims = _read_unquoted(unquoted, who)
    if unquoted == text:
        return list(claims)  # a copy, because the list is cached
    return [claim._replace(is_only_statement=False) for claim in claims]


def claim_keys(text: str, who: str | None = None) -> list[str]:
    """The index keys of a text's claims. Only texts that share a key need to be compared."""
    return sorted({key for claim in read_claims(text, who) for key in claim.keys})


@lru_cache(maxsize=2048)  # a text is read to be indexed, and again for every comparison
def _read_unquoted(text: str, who: str | None) -> list[Claim]:
    speaker = " ".join(sorted(map(normal_form, (who or "user").split())))
    claims: list[Claim] = []
    previous_subject: list[str] = []
    statement_count = 0  # includes the statements that could not be read as claims
    spans = sentences(text)
    for start, end in spans:
        sentence = text[start:end].replace("’", "'")
        if len(spans) > 1 and not _is_worth_parsing(sentence):
            statement_count += 1
            continue
        clauses, is_complete = read_clauses(sentence, previous_subject)
        statement_count += len(clauses) if is_complete else len(clauses) + 1
        previous_subject = clauses[-1].subject if clauses else []
        for clause in clauses:
            claims += _claims_of(clause, speaker)
    if statement_count == 1:
        return claims
    return [
        claim._replace(is_only_statement=False) for claim in claims if not _is_small_talk(claim)
    ]


def _claims_of(clause: Clause, speaker: str) -> list[Claim]:
    builder = ClaimBuilder(as_state(clause), speaker)
    if is_event(builder.clause):
        return [claim for claim in read_event(builder) if claim.subject and claim.value]
    needs_no_value = not builder.clause.after_verb  # "I smoke"
    claims = read_state(builder)
    return [claim for claim in claims if claim.subject and (claim.value or needs_no_value)]


def _is_small_talk(claim: Claim) -> bool:
    """Among other statements, a description such as "I am glad" is not a lasting fact."""
    return claim.relation == "be" and claim.cardinality == "many" and not claim.changed


def _is_code_or_data(text: str) -> bool:
    return "```" in text or text.lstrip().startswith(("{", "[{", "<"))


def _is_worth_parsing(sentence: str) -> bool:
    """Most sentences of a chat state no lasting fact, and parsing them all would slow writes.

    A lone filler such as "Thanks." is parsed too, so that it doesn't count as a second statement.
    """
    return any(map(_is_fact_clue, sentence.split())) or sentence.lower().strip(".!") in FILLERS


@cache_by_word
def _is_fact_clue(written: str) -> bool:
    word = written.strip(".,!:;").lower()
    return word in FACT_CLUES or normal_form(word) in FACT_CLUES or any(map(str.isdigit, word))
