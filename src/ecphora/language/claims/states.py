"""Read a clause that says how things are, giving each way of saying it the same relation.

"The staging port is 8041" and "staging listens on port 8041" are both about `port stage|be`.
"""

from ecphora.language.claims import lexicon
from ecphora.language.claims.claim import Claim, Room
from ecphora.language.claims.lexicon import PREPOSITIONS, stems
from ecphora.language.claims.reading import Reading, cut, is_version
from ecphora.language.claims.values import AMOUNTS, TIMES, Item, items, term
from ecphora.language.grammar import word_set
from ecphora.language.words import stem


def _by_phrase(**meanings: str) -> dict[tuple[str, str], str]:
    """A table from a verb's stem and the word after it."""
    return {
        (stem(verb), word): meaning
        for meaning, phrases in meanings.items()
        for verb, word in map(str.split, phrases.split(", "))
    }


_SINGLE = _by_phrase(
    home="live in, live at, reside in, base in, settle in",
    employer="work at, work for, employ by, employ at, hire by",
    job="work as",
    spouse="marry to, engage to",
    be="locate in, locate at, headquarter in, belong to, point to, point at, know as",
)
# "Ines reports to Bob" is "Ines's manager is Bob".
_ATTRIBUTE = _by_phrase(
    manager="report to, manage by",
    owner="own by, assign to, reassign to",
    lead="lead by, head by",
    name="go by",
)
# "Bob leads the team" is "the team's lead is Bob".
_ROLE = _by_phrase(owner="own the, be responsible", lead="lead the, head the", manager="manage the")
_SYNONYMS = {"love": "like", "enjoy": "like", "own": "have", "begin": "start"}
_DISLIKES = stems("hate dislike detest")
_GATHERING = stems("support accept allow know like love speak")  # a new one joins the others
_PLAIN_USE = stems("use run rely depend power pin")
_WITH = word_set("with using via")
_WHERE = word_set("on in to at")


def read_state(reading: Reading) -> list[Claim]:
    phrase = (reading.verb, reading.next)
    if (relation := _SINGLE.get(phrase)) == "be":
        found = reading.being(reading.subject, reading.rest)
        return [claim._replace(room="one") for claim in found]
    if relation:
        # One can work for a person as well as for a firm.
        reading.clause.unsure |= phrase == ("work", "for") and not reading.clause.changed
        return reading.single(relation, reading.rest)
    if attribute := _ATTRIBUTE.get(phrase):
        return reading.being([*reading.subject, attribute], reading.rest)
    if reading.verb in ("call", "name") and reading.clause.passive:
        return reading.being([*reading.subject, "name"], reading.rest)
    found = _copula(reading) if reading.verb == "be" else _other_verb(reading)
    if role := _ROLE.get(phrase):
        holders = reading.being([*reading.rest[1:], role], reading.subject)
        found += [claim._replace(room="usually one") for claim in holders]
    return found


def _copula(reading: Reading) -> list[Claim]:
    subject, rest, first = reading.subject, reading.rest, reading.next
    is_definite = first in ("the", "our", "my") or first.endswith("'s")
    is_job = first == "the" and lexicon.GROUP_OF.get(rest[-1].lower()) == "job"
    if is_job or (is_definite and not lexicon.ATTRIBUTES.isdisjoint(map(term, rest))):
        return reading.being(rest, subject)  # "Bob is the team lead"
    if rest == ["used"]:
        return reading.using(["we"], subject)
    sense = "place" if first in _WHERE and rest[1:] else "identity"
    found = [claim._replace(sense=sense) for claim in reading.being(subject, rest)]
    if [term(item.kind) for item in items(rest)] == [reading.key(subject)]:
        found += reading.using(["we"], rest, only_tools=True)  # "our cache is Redis"
    if first == "on":
        found += reading.using(subject, rest, only_tools=True)
    if first == "at" and reading.clause.changed and rest[-1].istitle():
        found += [claim._replace(unsure=True) for claim in reading.single("employer", rest)]
    return found


def _other_verb(reading: Reading) -> list[Claim]:
    verb, clause, value = reading.verb, reading.clause, items(reading.rest)
    first = value[0] if value else Item("", "")
    if len(value) == 2 and first.text in lexicon.ATTRIBUTES and value[1].kind in AMOUNTS:
        found = reading.being([*reading.subject, first.text], reading.rest[-1:])  # "on port 80"
        is_known = verb in lexicon.VERBS
        return found if is_known else [claim._replace(room="one if told") for claim in found]
    if verb in lexicon.SCHEDULE_VERBS and first.kind in TIMES:
        clause.unsure |= not (clause.changed or clause.passive)  # backups may run twice a day
        return reading.being(reading.subject, reading.rest)
    is_amount = first.kind in AMOUNTS | TIMES
    if verb in lexicon.TOOL_VERBS and not is_amount and (uses := _use(reading)):
        return [claim._replace(sense="" if verb == "use" else verb) for claim in uses]
    clause.negated ^= verb in _DISLIKES
    relation = "like" if verb in _DISLIKES else _SYNONYMS.get(verb, verb)
    return [reading.claim(reading.subject, relation, reading.rest, _room(verb, value))]


def _room(verb: str, value: list[Item]) -> Room:
    if verb in lexicon.AMOUNT_VERBS and value and value[0].kind in AMOUNTS:
        return "one"
    if verb in lexicon.HABIT_VERBS:
        return "usually one"
    is_measured = is_version(value) or any(item.kind in AMOUNTS | TIMES for item in value)
    return "one if told" if is_measured and verb not in _GATHERING else "many"


def _use(reading: Reading) -> list[Claim]:
    """A tool and its purpose: "we store sessions in Redis" is "we use Redis for sessions"."""
    verb, subject, rest = reading.verb, reading.subject, reading.rest
    thing, tool = cut(rest, *_WITH, *_WHERE)
    if verb in _PLAIN_USE:
        is_direct = verb == "use" or reading.next in PREPOSITIONS or not tool
        if found := reading.using(subject, rest, only_tools=not is_direct):
            return found
    if not tool:
        return []
    if reading.clause.passive or reading.key(subject) not in ("we", reading.speaker):
        return reading.using(subject, [*tool, "for", *thing])
    purpose = thing or [verb]
    if not thing and reading.next in _WHERE:
        purpose.append("place")  # "deploy to AWS" is no rival of "deploy with Jenkins"
    return reading.using(subject, [*tool, "for", *purpose])
