"""Read a clause that says how things are, so that different wordings give the same claim.

"The staging port is 8041" and "staging listens on port 8041" both give the subject "port stage"
(two stems, sorted), the relation "be" and the value 8041.
"""

from ecphora.language.claims import lexicon
from ecphora.language.claims.builder import ClaimBuilder, is_version, split_at
from ecphora.language.claims.claim import Cardinality, Claim
from ecphora.language.claims.lexicon import PREPOSITIONS, stems
from ecphora.language.claims.values import (
    AMOUNT_KINDS,
    MEASURE_KINDS,
    TIME_KINDS,
    Item,
    normal_form,
    read_items,
)
from ecphora.language.grammar import word_set
from ecphora.language.words import stem


def _by_verb_phrase(**meanings: str) -> dict[tuple[str, str], str]:
    """Turn `home="live in"` into `{("live", "in"): "home"}`, with the verb stemmed."""
    return {
        (stem(verb), next_word): meaning
        for meaning, phrases in meanings.items()
        for verb, next_word in map(str.split, phrases.split(", "))
    }


# These relations have one value at a time.
_RELATION_OF_PHRASE = _by_verb_phrase(
    home="live in, live at, reside in, base in, settle in",
    employer="work at, work for, employ by, employ at, hire by",
    job="work as",
    spouse="marry to, engage to",
    be="locate in, locate at, headquarter in, belong to, point to, point at, know as",
)
# "Ines reports to Bob" is read as "Ines's manager is Bob".
_ATTRIBUTE_OF_PHRASE = _by_verb_phrase(
    manager="report to, manage by",
    owner="own by, assign to, reassign to",
    lead="lead by, head by",
    name="go by",
)
# "Bob leads the team" is also read as "the team's lead is Bob".
_ROLE_OF_PHRASE = _by_verb_phrase(
    owner="own the, be responsible", lead="lead the, head the", manager="manage the"
)
_VERB_SYNONYMS = {"love": "like", "enjoy": "like", "own": "have", "begin": "start"}
_DISLIKE_VERBS = stems("hate dislike detest")
# Values of these verbs add up: "we now support Python 3.13" doesn't end support for 3.12.
_ADDITIVE_VERBS = stems("support accept allow know like love speak")
# Unlike "deploy" or "store", these verbs don't say what the tool is used for.
_GENERAL_USE_VERBS = stems("use run rely depend power pin")
_TOOL_PREPOSITIONS = word_set("with using via")
_PLACE_PREPOSITIONS = word_set("on in to at")


def read_state(builder: ClaimBuilder) -> list[Claim]:
    subject, words = builder.subject, builder.after_verb
    phrase = (builder.verb, builder.next_word)
    relation = _RELATION_OF_PHRASE.get(phrase)
    if relation == "be":
        return [claim._replace(cardinality="one") for claim in builder.be_claims(subject, words)]
    if relation:
        # "Works for Bob" may name a manager rather than an employer.
        builder.clause.is_uncertain |= phrase == ("work", "for") and not builder.clause.changed
        return builder.personal_claims(relation, words)
    if attribute := _ATTRIBUTE_OF_PHRASE.get(phrase):
        return builder.be_claims([*subject, attribute], words)
    if builder.verb in ("call", "name") and builder.clause.is_passive:
        return builder.be_claims([*subject, "name"], words)
    claims = _read_be(builder) if builder.verb == "be" else _read_other_verb(builder)
    if role := _ROLE_OF_PHRASE.get(phrase):
        role_claims = builder.be_claims([*words[1:], role], subject)
        claims += [claim._replace(cardinality="usually one") for claim in role_claims]
    return claims


def _read_be(builder: ClaimBuilder) -> list[Claim]:
    subject, words, first = builder.subject, builder.after_verb, builder.next_word
    is_definite = first in ("the", "our", "my") or first.endswith("'s")
    is_job = first == "the" and lexicon.GROUP_OF.get(words[-1].lower()) == "job"
    if is_job or (is_definite and not lexicon.ATTRIBUTES.isdisjoint(map(normal_form, words))):
        # "Bob is the team lead" is read as "the team lead is Bob".
        return builder.be_claims(words, subject)
    if words == ["used"]:  # "Redis is used"
        return builder.use_claims(["we"], subject)
    sense = "place" if first in _PLACE_PREPOSITIONS and words[1:] else "identity"
    claims = [claim._replace(sense=sense) for claim in builder.be_claims(subject, words)]
    if [normal_form(item.kind) for item in read_items(words)] == [builder.subject_key(subject)]:
        # The subject names the value's kind, so "our cache is Redis" is also "we use Redis".
        claims += builder.use_claims(["we"], words, only_tools=True)
    if first == "on":  # "the app is on Heroku"
        claims += builder.use_claims(subject, words, only_tools=True)
    if first == "at" and builder.clause.changed and words[-1].istitle():  # "Ines is at Acme now"
        employer_claims = builder.personal_claims("employer", words)
        claims += [claim._replace(is_uncertain=True) for claim in employer_claims]
    return claims


def _read_other_verb(builder: ClaimBuilder) -> list[Claim]:
    verb, clause, words = builder.verb, builder.clause, builder.after_verb
    value = read_items(words)
    first = value[0] if value else Item("", "")
    if len(value) == 2 and first.text in lexicon.ATTRIBUTES and value[1].kind in AMOUNT_KINDS:
        # "Staging listens on port 80" is read as "the staging port is 80".
        claims = builder.be_claims([*builder.subject, first.text], words[-1:])
        if verb in lexicon.VERBS:
            return claims
        return [claim._replace(cardinality="one if changed") for claim in claims]
    if verb in lexicon.SCHEDULE_VERBS and first.kind in TIME_KINDS:
        # "Backups run at 2:00" and "backups run at 14:00" may both be true.
        clause.is_uncertain |= not (clause.changed or clause.is_passive)
        return builder.be_claims(builder.subject, words)
    may_name_tool = verb in lexicon.TOOL_VERBS and first.kind not in MEASURE_KINDS
    if may_name_tool and (claims := _read_tool_use(builder)):
        return [claim._replace(sense="" if verb == "use" else verb) for claim in claims]
    relation = _VERB_SYNONYMS.get(verb, verb)
    if verb in _DISLIKE_VERBS:
        relation, clause.negated = "like", not clause.negated
    return [builder.claim(builder.subject, relation, words, _cardinality(verb, value))]


def _cardinality(verb: str, value: list[Item]) -> Cardinality:
    if verb in lexicon.AMOUNT_VERBS and value and value[0].kind in AMOUNT_KINDS:
        return "one"
    if verb in lexicon.HABIT_VERBS:
        return "usually one"
    has_measure = is_version(value) or any(item.kind in MEASURE_KINDS for item in value)
    return "one if changed" if has_measure and verb not in _ADDITIVE_VERBS else "many"


def _read_tool_use(builder: ClaimBuilder) -> list[Claim]:
    """Find a tool and its purpose: "we store sessions in Redis" is "we use Redis for sessions"."""
    verb, subject, words = builder.verb, builder.subject, builder.after_verb
    verb_object, tool = split_at(words, *_TOOL_PREPOSITIONS, *_PLACE_PREPOSITIONS)
    if verb in _GENERAL_USE_VERBS:
        # The tool comes first in "runs on Heroku", but not in "runs the tests with pytest".
        tool_comes_first = verb == "use" or builder.next_word in PREPOSITIONS or not tool
        if claims := builder.use_claims(subject, words, only_tools=not tool_comes_first):
            return claims
    if not tool:
        return []
    if builder.clause.is_passive or builder.subject_key(subject) not in ("we", builder.speaker):
        return builder.use_claims(subject, [*tool, "for", *verb_object])
    purpose = verb_object or [verb]
    if not verb_object and builder.next_word in _PLACE_PREPOSITIONS:
        purpose.append("place")  # so that "deploy to AWS" can't supersede "deploy with Jenkins"
    return builder.use_claims(subject, [*tool, "for", *purpose])
