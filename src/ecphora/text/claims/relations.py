"""Give the many ways of saying one thing the same subject and relation.

"Ines lives in Porto" and "Ines moved to Madrid" are both about `ines|home`. "The staging port is
8041", "staging listens on port 8041" and "we set the port for staging to 8041" are `port stage|be`.
"""

from collections.abc import Sequence
from dataclasses import replace

from ecphora.text.claims import lexicon
from ecphora.text.claims.claim import Claim, Room
from ecphora.text.claims.clauses import Clause
from ecphora.text.claims.lexicon import PREPOSITIONS, stems, words
from ecphora.text.claims.values import AMOUNTS, PLAIN, TIMES, Item, items, split, term
from ecphora.text.words import stem

_NOT_IN_A_KEY = words("the a an our of for in on at new current version his her their its")

# (verb, next word) -> a relation that holds one value.
_SINGLE = {
    (stem(verb), word): relation
    for relation, phrases in {
        "home": "live in, live at, reside in, base in, settle in",
        "employer": "work at, work for, employ by, employ at, hire by",
        "job": "work as",
        "spouse": "marry to, engage to",
        "be": "locate in, locate at, headquarter in, belong to, point to, point at, know as",
    }.items()
    for verb, word in map(str.split, phrases.split(", "))
}
# (verb, next word) -> the attribute that it gives: "reports to Bob" is "manager is Bob".
_ATTRIBUTE = {
    (stem(verb), word): attribute
    for attribute, phrases in {
        "manager": "report to, manage by",
        "owner": "own by",
        "lead": "lead by, head by",
        "name": "go by",
    }.items()
    for verb, word in map(str.split, phrases.split(", "))
}
_ENDINGS = {
    stem(verb): relations.split()
    for verbs, relations in {
        "drop ditch abandon retire remove uninstall decommission cancel": "use",
        "leave quit resign": "employer",
        "sell": "have drive",
    }.items()
    for verb in verbs.split()
}
_SYNONYMS = {"love": "like", "enjoy": "like", "own": "have", "begin": "start"}
_DISLIKES = stems("hate dislike detest")
_PLAIN_USE = stems("use run rely depend power pin")
_MOVES = stems("move relocate")
_SWITCHES = _MOVES | stems("switch migrate upgrade downgrade update transition change revert bump")
_SWITCHES |= stems("convert rewrite")
_DRIFTS = stems("rise fall grow drop go increase decrease")
_REASONS_TO_MOVE = stems("work job love school study university college family good")
_WITH = words("with using via")
_WHERE = words("on in to at")


def claims_of(clause: Clause, speaker: str) -> list[Claim]:
    reader = _Reader(_without_aspect(clause), speaker)
    is_bare = not reader.clause.rest  # "I smoke"
    return [claim for claim in reader.read() if claim.subject and (claim.value or is_bare)]


def _without_aspect(clause: Clause) -> Clause:
    """ "Stopped eating meat" is "now does not eat meat"."""
    rest = clause.rest[1:] if clause.rest[:1] == ["up"] else clause.rest
    if clause.past and rest and rest[0].endswith("ing") and rest[0].islower():
        is_ending = clause.verb in ("stop", "quit", "give")
        if is_ending or clause.verb in ("start", "begin"):
            changed = replace(clause, verb=stem(rest[0]), rest=rest[1:], past=False, changed=True)
            changed.adding |= not is_ending and changed.verb == "use"
            return replace(changed, negated=is_ending, unsure=clause.unsure or clause.negated)
    if clause.past and clause.verb == stem("become"):
        return replace(clause, verb="be", past=False, changed=True)
    return clause


def _cut(phrase: Sequence[str], *marks: str) -> tuple[list[str], list[str]]:
    """The words before and after the first mark."""
    for place, word in enumerate(phrase):
        if word in marks:
            return list(phrase[:place]), list(phrase[place + 1 :])
    return list(phrase), []


def _texts(found: Sequence[Item]) -> frozenset[str]:
    return frozenset(item.text for item in found)


def _is_passing(subject: Sequence[str]) -> bool:
    """ "The answer" and "the error code" are new each time; "the error budget" is not."""
    nouns = [term(word) for word in subject[-2:]]
    if nouns and nouns[-1] in ("code", "number", "id"):
        nouns.pop()
    return bool(nouns) and nouns[-1] in lexicon.PASSING and "for" not in subject


class _Reader:
    def __init__(self, clause: Clause, speaker: str) -> None:
        self.clause, self.speaker = clause, speaker
        self.subject, self.verb = clause.subject, clause.verb
        marks = ("over", "to") if clause.verb == "prefer" else ()
        self.rest, self.former = _cut(clause.rest, "instead", "rather", "not", *marks)
        if "today" in self.rest[1:]:
            self.rest.remove("today")
            clause.unsure |= not clause.past or any(i.kind == "time" for i in items(self.rest))
        self.next = self.rest[0] if self.rest else ""

    def read(self) -> list[Claim]:
        clause = self.clause
        if clause.past and not (clause.passive and not clause.changed and self._is_state()):
            if clause.negated and not clause.passive:
                return []
            if (found := self._event()) or not clause.passive or not self._is_state():
                return found
        if relation := _SINGLE.get((self.verb, self.next)):
            return self._single(relation, self.rest)
        if attribute := _ATTRIBUTE.get((self.verb, self.next)):
            return self._is([*self.subject, attribute], self.rest)
        if self.verb == "be":
            return self._copula()
        return self._state()

    def _is_state(self) -> bool:
        return self.verb not in lexicon.CHANGE_VERBS and self.verb not in ("replac", "swap")

    # What is so

    def _copula(self) -> list[Claim]:
        sense = "place" if self.next in _WHERE and self.rest[1:] else "identity"
        found = [claim._replace(sense=sense) for claim in self._is(self.subject, self.rest)]
        is_definite = self.next in ("the", "our", "my") or self.next.endswith("'s")
        is_job = self.next == "the" and lexicon.GROUP_OF.get(self.rest[-1].lower()) == "job"
        if is_job or (is_definite and not lexicon.ATTRIBUTES.isdisjoint(map(term, self.rest))):
            return self._is(self.rest, self.subject)  # "Bob is the team lead"
        if self.next == "on" and self._key(self.subject) != self.speaker:
            found += self._uses(self.subject, self.rest, only_tools=True)
        return found

    def _state(self) -> list[Claim]:
        verb, value = self.verb, items(self.rest)
        first = value[0] if value else Item("", "")
        if len(value) == 2 and first.text in lexicon.ATTRIBUTES and value[1].kind in AMOUNTS:
            return self._is([*self.subject, first.text], self.rest[-1:])  # "runs on port 80"
        if verb in lexicon.SCHEDULE_VERBS and first.kind in TIMES:
            self.clause.unsure |= not (self.clause.changed or self.clause.passive)
            return self._is(self.subject, self.rest)
        if verb in ("call", "name") and self.clause.passive:
            return self._is([*self.subject, "name"], self.rest)
        if (
            verb in lexicon.TOOL_VERBS
            and first.kind not in AMOUNTS | TIMES
            and (use := self._use())
        ):
            return [claim._replace(sense="" if verb == "use" else verb) for claim in use]
        room: Room = "usually one" if verb in lexicon.HABIT_VERBS else "many"
        if first.kind in AMOUNTS | TIMES or (self.next in PREPOSITIONS and len(value) == 2):
            is_one = verb in lexicon.AMOUNT_VERBS and first.kind in AMOUNTS
            room = "one" if is_one else "one if told" if value[-1].kind in AMOUNTS | TIMES else room
        self.clause.negated ^= verb in _DISLIKES
        relation = "like" if verb in _DISLIKES else _SYNONYMS.get(verb, verb)
        found = [self._claim(self.subject, relation, self.rest, room)]
        if verb in ("lead", "own", "head") and self.next == "the":
            found += self._is([*self.rest, "owner" if verb == "own" else "lead"], self.subject)
        return found

    def _use(self) -> list[Claim]:
        if self.verb in _PLAIN_USE and (self.verb == "use" or self.next in PREPOSITIONS):
            return self._uses(self.subject, self.rest)
        thing, tool = _cut(self.rest, *_WITH, *_WHERE)
        if not tool:
            return self._uses(self.subject, self.rest) if self.verb in _PLAIN_USE else []
        if self.clause.passive or self._key(self.subject) not in ("we", self.speaker):
            return self._uses(self.subject, [*tool, "for", *thing])
        is_where = self.rest[len(thing)] in _WHERE and self.verb in ("deploy", "test", "build")
        purpose = thing or [self.verb, *["place"] * is_where]
        return self._uses(self.subject, [*tool, "for", *purpose])

    # What has changed

    def _event(self) -> list[Claim]:
        self.clause.changed = True
        if self.verb in ("replac", "swap") or (self.verb, self.next) == ("take", "over"):
            return self._replacement()
        if self.verb in lexicon.CHANGE_VERBS or self.next in ("up", "down"):
            found = self._change()
            if found or self.verb not in _ENDINGS:
                return found
        if relations := _ENDINGS.get(self.verb):
            self.clause.negated = True
            ended = [self._claim(self.subject, name, self.rest, "one") for name in relations]
            return [claim for claim in ended if claim.value]
        if self.verb == "turn" and [item.kind for item in items(self.rest)] == ["number"]:
            return self._is(self.subject, self.rest)
        if self.verb in ("enabl", "disabl"):
            return self._is(self.rest, [self.verb + "ed"])
        if self.verb == "turn" and (states := [w for w in self.rest if w in ("on", "off")]):
            return self._is([word for word in self.rest if word not in states], states)
        return self._new_job()

    def _new_job(self) -> list[Claim]:
        opening, employer = _cut(self.rest, "at", "with")
        if self.verb in ("get", "start", "take", "accept", "land") and (
            not opening or opening[-1] in ("job", "position", "role")
        ):
            return self._single("employer", employer)
        if self.verb == "join" and self.next.istitle():
            self.clause.unsure |= "as" not in self.rest  # it may be a club
            return self._single("employer", self.rest)
        return []

    def _change(self) -> list[Claim]:
        """ "We moved [the thing] [from the former] to the value"."""
        opening, value = _cut(self.rest, "to", "into", *["in"] * (self.verb == stem("rewrite")))
        thing, former = _cut(opening, "from", "off")
        if not former:
            value, former = _cut(value, "from")
        self.former = former or self.former
        thing = thing if items([*thing, "the"]) and thing[-1] not in ("forward", "house") else []
        if not value:
            return self._given_up() if former and self.verb in _SWITCHES else []
        value = self._without_its_date(value)
        topic = [*self.subject, *thing] if thing[:1] in (["his"], ["her"], ["its"]) else thing
        topic = topic or self.subject
        if self.verb == stem("rename"):
            return self._is([*topic, "name"], value)
        found = self._state_after_change(topic, value)
        if self.verb in _SWITCHES:
            found += self._uses(self.subject, [*value, "for", *thing])
            found += self._uses(thing, value) if thing else []
        if self.verb in _MOVES and not thing and not self.clause.passive:
            found += self._move(value)
        return found

    def _move(self, value: list[str]) -> list[Claim]:
        """A move may be to a new home, or from one employer to another."""
        purpose = _texts(items(_cut(value, "for")[1]))
        is_doubtful = self.clause.unsure or not purpose <= _REASONS_TO_MOVE
        found = [claim._replace(unsure=is_doubtful) for claim in self._single("home", value)]
        if self.former:
            found.append(self._claim(self.subject, "employer", value, "many"))
        return found

    def _state_after_change(self, topic: list[str], value: list[str]) -> list[Claim]:
        if len(value) == 2 and term(value[0]) in lexicon.ATTRIBUTES:
            return self._is([*topic, value[0]], value[1:]) + self._is(topic, value)
        if self.verb in _DRIFTS and topic is self.subject and not self.clause.passive:
            if [item.kind for item in items(value)] == ["number", "word"]:
                return [self._claim(topic, "have", value, "one")]  # "grew to 8 people"
            if lexicon.ATTRIBUTES.isdisjoint(map(term, topic)):
                return []  # "Latency rose to 900 ms" is an event
        return self._is(topic, value)

    def _without_its_date(self, value: list[str]) -> list[str]:
        """In "moved to Madrid in 2010", the move may be older than what is known."""
        if len(value) > 2 and value[-2] in ("in", "on"):
            is_year = value[-1].isdigit() and len(value[-1]) == 4
            if is_year or (items(value[-1:]) or [Item("", "")])[0].kind == "day":
                self.clause.unsure |= is_year
                is_timed = any(item.kind in TIMES for item in items(value[:-2]))
                return value if is_timed else value[:-2]
        return value

    def _given_up(self) -> list[Claim]:
        """ "We moved off Heroku"."""
        self.clause.negated = True
        former, self.former = self.former, []
        return self._uses(self.subject, former) + self._single("home", former)

    def _replacement(self) -> list[Claim]:
        opening, role = _cut(self.rest, "as")
        if self.clause.passive:
            user, self.former, value = ["we"], self.subject, opening
        else:
            self.former, value = _cut(opening, "with", "by", "for")
            user, value = (self.subject, value) if value else (["we"], self.subject)
        if role:
            self.former = _cut(self.former, "from")[1] or self.former
            return self._is(role, value)
        return self._uses(user, value) if self.verb != "take" else []

    # Building claims

    def _is(self, subject: Sequence[str], phrase: Sequence[str]) -> list[Claim]:
        claim = self._claim(subject, "be", phrase, "usually one")
        parts = claim.subject.split()
        kinds = {item.kind for item in claim.value}
        is_attribute = not lexicon.ATTRIBUTES.isdisjoint(parts)
        is_named = is_attribute and kinds.isdisjoint(PLAIN)
        is_exact = bool(kinds & AMOUNTS) and claim.value[0].kind in AMOUNTS
        is_best = "quality" not in kinds and not lexicon.FAVOURITES.isdisjoint(parts)
        if is_named or is_exact or is_best or kinds <= lexicon.STATES.keys():
            return [claim._replace(room="one")]
        if phrase and phrase[0] in ("a", "an") and "job" in kinds:
            return [claim._replace(relation="job"), claim._replace(room="many")]
        if claim.value and claim.value[-1].text in lexicon.POSTS:
            return [claim._replace(room="one if told")]
        is_plain = kinds == {"quality"} or (kinds <= PLAIN and not is_attribute)
        return [claim._replace(room="many") if is_plain else claim]

    def _uses(
        self, subject: Sequence[str], phrase: Sequence[str], only_tools: bool = False
    ) -> list[Claim]:
        claim = self._claim(subject, "use", phrase, "usually one")
        kinds = [item.kind for item in claim.value]
        is_versioned = len(kinds) == 2 and kinds[1] == "number" and kinds[0] != "word"
        if only_tools and not is_versioned and lexicon.TOOLS.keys().isdisjoint(kinds):
            return []
        if kinds == ["number"] and len(claim.scope) == 1:  # "upgraded Python to 3.13"
            return [claim._replace(value=(*items(phrase[-1:]), *claim.value), scope=frozenset())]
        return [claim]

    def _single(self, relation: str, phrase: Sequence[str]) -> list[Claim]:
        if relation == "be":
            return [claim._replace(room="one") for claim in self._is(self.subject, phrase)]
        claim = self._claim(self.subject, relation, phrase, "one")
        kinds = {item.kind for item in claim.value}
        if relation == "home" and not kinds <= {"name", "word", "country", "quality"}:
            return self._uses(self.subject, phrase, only_tools=True)  # "docs live in Notion"
        opening = [word for word in phrase[:2] if word not in PREPOSITIONS][:1]
        if relation != "job" and opening and opening[0] in lexicon.DETERMINERS and "word" in kinds:
            claim = claim._replace(room="many")  # "lives in a flat", "moved to the sales team"
        scope = claim.scope & lexicon.PART_TIME
        return [claim._replace(scope=scope)]

    def _claim(
        self, subject: Sequence[str], relation: str, phrase: Sequence[str], room: Room
    ) -> Claim:
        clause = self.clause
        value, scope = split(phrase)
        if len(phrase) == 1 and phrase[0] == "I":
            value = [Item(self.speaker, "name")]
        key = self._key(subject)
        if key == "we" and relation in ("home", "like"):
            key = f"{self.speaker} we"  # a household, rather than the team
        return Claim(
            key,
            relation,
            tuple(value),
            _texts(scope),
            room,
            former=_texts(split(self.former)[0]) if self.former else frozenset(),
            negated=clause.negated,
            changed=clause.changed or bool(self.former),
            adding=clause.adding,
            unsure=clause.unsure,
        )

    def _key(self, subject: Sequence[str]) -> str:
        """Word order is dropped, so "the port of staging" is "the staging port"."""
        if _is_passing(subject):
            return ""
        parts = set()
        for place, word in enumerate(subject):
            lowered = word.lower()
            is_label = (
                place > 0 and len(word) == 1 and (word.isupper() or place == len(subject) - 1)
            )
            if lowered in ("i", "my") and not is_label:
                parts.update(self.speaker.split())
            elif is_label or lowered not in _NOT_IN_A_KEY:
                parts.add(term(word))
        if not parts and "version" in subject:
            return "version"
        return "we" if parts == {"team"} else " ".join(sorted(parts))
