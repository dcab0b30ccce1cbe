"""Read a clause that tells of a change, as a claim about how things now are.

"Ines moved to Madrid" is about `ines|home`, like "Ines lives in Porto". Other events, such as
"build 412 failed", make no claim: they stay true for ever.
"""

from dataclasses import replace

from ecphora.language.claims import lexicon
from ecphora.language.claims.claim import Claim
from ecphora.language.claims.clauses import Clause
from ecphora.language.claims.lexicon import stems
from ecphora.language.claims.reading import Reading, cut
from ecphora.language.claims.values import TIMES, items, term, texts
from ecphora.language.words import stem

# The relations that a verb puts an end to.
_ENDINGS = {
    stem(verb): relations.split()
    for verbs, relations in {
        "drop ditch abandon retire remove uninstall decommission cancel": "use",
        "leave resign": "employer home",
        "quit give": "employer use eat drink play go attend learn studi",
        "sell": "have drive",
    }.items()
    for verb in verbs.split()
}
_REPLACING = stems("replace swap")
_MOVES = stems("move relocate")
_SWITCHES = _MOVES | stems(
    "switch migrate upgrade downgrade update transition change revert bump convert rewrite"
)
_DRIFTS = stems("rise fall grow drop go increase decrease")
_HIRING = stems("get start take accept land")
_PARTICLES = ("forward", "back", "up", "down", "on", "over", "house")
_REASONS_TO_MOVE = stems("work job love school study university college family good")


def as_state(clause: Clause) -> Clause:
    """Unwrap "stopped eating meat" to "now does not eat meat", and the like."""
    verb, rest = clause.verb, clause.rest[1:] if clause.rest[:1] == ["up"] else clause.rest
    if not clause.past or clause.negated or not rest:
        return clause
    if verb in _ENDINGS and rest[:2] == ["support", "for"]:
        return replace(
            clause, verb="support", rest=rest[2:], past=False, negated=True, changed=True
        )
    if verb == stem("become") or (verb == "get" and rest[0] in lexicon.GROUP_OF):
        return replace(clause, verb="be", past=False, changed=True)
    if verb == stem("decide") and rest[0] == "to" and rest[2:]:
        return replace(clause, verb=stem(rest[1]), rest=rest[2:], past=rest[1] != "use")
    is_ending = verb in ("stop", "quit", "give")
    if (is_ending or verb in ("start", "begin")) and rest[0].islower() and rest[0].endswith("ing"):
        state = replace(clause, verb=stem(rest[0]), rest=rest[1:], past=False, changed=True)
        return replace(state, negated=is_ending, adding=state.adding or rest[0] == "using")
    return clause


def is_event(clause: Clause) -> bool:
    """A passive such as "is hosted on" is a state."""
    if clause.verb in _REPLACING:
        return True
    return clause.past and (not clause.passive or clause.verb in lexicon.CHANGE_VERBS)


def read_event(reading: Reading) -> list[Claim]:
    clause, verb, rest = reading.clause, reading.verb, reading.rest
    if clause.negated:
        return []
    clause.changed = clause.switched = True
    is_exchange = verb in ("ditch", "drop") and "for" in rest[:-1] and rest[-1].istitle()
    if verb in _REPLACING or is_exchange or (verb, reading.next) == ("take", "over"):
        return _replacement(reading)
    is_change = verb in lexicon.CHANGE_VERBS or reading.next in ("up", "down")
    if is_change and (found := _change(reading)):
        return found
    if relations := _ENDINGS.get(verb):
        clause.negated = True
        is_gift = verb == "give" and reading.next != "up"
        return [
            reading.claim(reading.subject, name, rest, "one") for name in relations if not is_gift
        ]
    if verb in ("enabl", "disabl"):
        thing, scope = cut(rest, "for", "in", "on")
        limited = reading.being(thing, [verb + "ed", "for", *scope]) if scope else []
        return reading.being(rest, [verb + "ed"]) + limited
    if verb == "turn":
        return _turning(reading)
    return _new_job(reading)


def _turning(reading: Reading) -> list[Claim]:
    """Turning 30, or turning a thing off."""
    if states := [word for word in reading.rest if word in ("on", "off")]:
        return reading.being([word for word in reading.rest if word not in states], states)
    is_age = [item.kind for item in items(reading.rest)] == ["number"]
    return reading.being(reading.subject, reading.rest) if is_age else []


def _new_job(reading: Reading) -> list[Claim]:
    opening, employer = cut(reading.rest, "at", "with")
    is_post = opening[-1] in ("job", "position", "role") if opening else reading.next == "at"
    if reading.verb in _HIRING and is_post:
        return reading.single("employer", employer)
    if reading.verb == "join" and reading.next.istitle():
        reading.clause.unsure |= "as" not in reading.rest  # it may be a club
        return reading.single("employer", reading.rest)
    return []


def _change(reading: Reading) -> list[Claim]:
    """The shape is "we moved [the thing] [from the former] to the value"."""
    verb, subject = reading.verb, reading.subject
    opening, value = cut(reading.rest, "in" if verb == stem("rewrite") else "to", "into")
    thing, former = cut(opening, "from", "off")
    if not former:
        value, former = cut(value, "from")
    if not value:
        return _departure(reading, former) if former and verb in _SWITCHES else []
    reading.former = former or reading.former
    thing = [word for word in thing if word not in _PARTICLES]
    thing = thing if items(thing) else []
    value = _without_its_date(reading, value)
    topic = [*subject, *thing] if thing[:1] in ([], ["his"], ["her"], ["its"]) else thing
    if verb == stem("rename"):
        values = reading.being(topic, value) if former else []  # "the branch from master to main"
        return reading.being([*topic, "name"], value) + values
    if verb == stem("promote") and lexicon.GROUP_OF.get(value[-1].lower()) == "job":
        return reading.being(topic, ["a", *value])
    if verb in _DRIFTS and not thing and not reading.clause.passive:
        return _drift(reading, value)
    found = reading.being(topic, value)
    if len(value) == 2 and term(value[0]) in lexicon.ATTRIBUTES:  # "moved to port 8080"
        found += reading.being([*topic, value[0]], value[1:])
    if verb in _SWITCHES:
        found += reading.using(subject, [*value, "for", *thing])
        found += reading.using(thing, value) if thing else []
    if verb in _MOVES and not thing and not reading.clause.passive:
        found += _move(reading, value)
    return found


def _drift(reading: Reading, value: list[str]) -> list[Claim]:
    """A rent that rose has a new value; "latency rose to 900 ms" is an event."""
    if [item.kind for item in items(value)] == ["number", "word"]:  # "grew to 8 people"
        return [reading.claim(reading.subject, "have", value, "one")]
    is_attribute = not lexicon.ATTRIBUTES.isdisjoint(map(term, reading.subject))
    return reading.being(reading.subject, value) if is_attribute else []


def _move(reading: Reading, value: list[str]) -> list[Claim]:
    """A move may be to a new home, or from one employer to another."""
    purpose = texts(items(cut(value, "for")[1]))
    reading.clause.unsure |= not purpose <= _REASONS_TO_MOVE
    found = reading.single("home", value)
    if reading.former:
        found.append(reading.claim(reading.subject, "employer", value, "many"))
    return found


def _without_its_date(reading: Reading, value: list[str]) -> list[str]:
    """Drop when it happened. A move "in 2010" may be older than what is known."""
    if len(value) < 3 or value[-2] not in ("in", "on"):
        return value
    is_year = value[-1].isdigit() and len(value[-1]) == 4
    reading.clause.unsure |= is_year
    is_dated = is_year or [item.kind for item in items(value[-1:])] == ["day"]
    is_schedule = any(item.kind in TIMES for item in items(value[:-2]))
    return value[:-2] if is_dated and not is_schedule else value


def _departure(reading: Reading, former: list[str]) -> list[Claim]:
    """Such as "we moved off Heroku"."""
    reading.clause.negated = True
    return reading.using(reading.subject, former) + reading.single("home", former)


def _replacement(reading: Reading) -> list[Claim]:
    opening, role = cut(reading.rest, "as")
    if reading.clause.passive:
        user, reading.former, value = ["we"], reading.subject, opening
    else:
        reading.former, value = cut(opening, "with", "by", "for")
        user, value = (reading.subject, value) if value else (["we"], reading.subject)
    if role:  # "Carla took over as CTO from Bob"
        return reading.being(cut(role, "from")[0], value)
    return reading.using(user, value) if reading.verb != "take" else []
