"""Build claims from the parts of one clause."""

from collections.abc import Sequence

from ecphora.language.claims import lexicon
from ecphora.language.claims.claim import Claim, Room
from ecphora.language.claims.clauses import Clause
from ecphora.language.claims.values import AMOUNTS, PLAIN, TIMES, Item, items, split, term, texts
from ecphora.language.grammar import word_set

Words = Sequence[str]

_NOT_IN_A_KEY = word_set("the a an our of for in on at new current version his her their its")


def cut(phrase: Words, *marks: str) -> tuple[list[str], list[str]]:
    """The words before and after the first mark."""
    for place, word in enumerate(phrase):
        if word in marks:
            return list(phrase[:place]), list(phrase[place + 1 :])
    return list(phrase), []


class Reading:
    """A clause being read. Its claims take their negation and words of change from it."""

    def __init__(self, clause: Clause, speaker: str) -> None:
        self.clause, self.speaker = clause, speaker
        self.subject, self.verb = clause.subject, clause.verb
        marks = ("over", "to") if clause.verb == "prefer" else ()
        self.rest, self.former = cut(clause.rest, "instead", "rather", "not", *marks)
        for place, word in enumerate(self.former[2:], 2):
            # In "Postgres instead of SQLite for the tests", the tests limit both.
            if word in ("for", "in") and items(self.former[:place]):
                self.rest, self.former = self.rest + self.former[place:], self.former[:place]
                break
        if "today" in self.rest[1:]:
            self.rest.remove("today")
            is_timed = any(item.kind == "time" for item in items(self.rest))
            clause.unsure |= is_timed or not clause.past
        self.next = self.rest[0] if self.rest else ""

    def being(self, subject: Words, phrase: Words) -> list[Claim]:
        """A port is one number at a time, but a server can be both slow and full."""
        claim = self.claim(subject, "be", phrase, "usually one")
        if not claim.value:
            return []
        parts = set(claim.subject.split())
        kinds = {item.kind for item in claim.value}
        is_attribute = bool(parts & lexicon.ATTRIBUTES)
        is_named = is_attribute and (kinds.isdisjoint(PLAIN) or "status" in parts)
        is_best = "quality" not in kinds and bool(parts & lexicon.FAVOURITES)
        is_exact = claim.value[0].kind in AMOUNTS or kinds <= lexicon.STATES.keys()
        if is_named or is_best or is_exact:
            return [claim._replace(room="one")]
        if phrase[0] in ("a", "an") and "job" in kinds:
            return [claim._replace(relation="job"), claim._replace(room="many")]
        if claim.value[-1].text in lexicon.POSTS or kinds & TIMES:
            return [claim._replace(room="one if told")]
        is_plain = kinds == {"quality"} or (kinds <= PLAIN and not is_attribute)
        return [claim._replace(room="many") if is_plain else claim]

    def using(self, subject: Words, phrase: Words, *, only_tools: bool = False) -> list[Claim]:
        claim = self.claim(subject, "use", phrase, "usually one")
        kinds = [item.kind for item in claim.value]
        if only_tools and not is_version(claim.value) and lexicon.TOOLS.keys().isdisjoint(kinds):
            return []
        if kinds == ["number"] and len(claim.scope) == 1:  # "upgraded Python to 3.13"
            return [claim._replace(value=(*items(phrase[-1:]), *claim.value), scope=frozenset())]
        if claim.subject == "we" and claim.scope:
            # "We use Jenkins for CI" is also "CI uses Jenkins".
            purpose = " ".join(sorted(claim.scope))
            return [claim, claim._replace(subject=purpose, scope=frozenset())]
        return [claim]

    def single(self, relation: str, phrase: Words) -> list[Claim]:
        """A home, an employer or the like, of which the subject has one."""
        subject = ["I"] if self.clause.unnamed else self.subject  # "moved to Leeds"
        claim = self.claim(subject, relation, phrase, "one")
        kinds = {item.kind for item in claim.value}
        if relation == "home" and kinds == {"code"}:  # "the repo lives at example.org/shop"
            return self.being(self.subject, phrase)
        if relation == "home" and not kinds <= PLAIN | {"name", "country"}:
            return self.using(self.subject, phrase, only_tools=True)  # "docs live in Notion"
        opening = next((word for word in phrase if word not in lexicon.PREPOSITIONS), "")
        if relation != "job" and opening in lexicon.DETERMINERS and "word" in kinds:
            claim = claim._replace(room="many")  # "lives in a flat", "moved to the sales team"
        if relation == "home" and self.clause.unnamed:  # the project may have moved to a new tool
            claim = claim._replace(unsure=True)
        return [claim._replace(scope=claim.scope & lexicon.PART_TIME)]

    def claim(self, subject: Words, relation: str, phrase: Words, room: Room) -> Claim:
        value, scope = (
            ([Item(self.speaker, "name", self.speaker)], []) if phrase == ["I"] else split(phrase)
        )
        key = self.key(subject)
        if key == "we" and relation in ("home", "like"):
            key = f"{self.speaker} we"  # a household, rather than the team
        return Claim(
            key,
            relation,
            tuple(value),
            texts(scope),
            room,
            former=texts(split(self.former)[0]),
            negated=self.clause.negated,
            changed=self.clause.changed or bool(self.former),
            switched=self.clause.switched,
            adding=self.clause.adding,
            unsure=self.clause.unsure,
            once=self.clause.once,
        )

    def key(self, subject: Words) -> str:
        """Word order is dropped, so "the port of staging" is "the staging port"."""
        if _is_passing(subject):
            return ""
        parts = set()
        for place, word in enumerate(subject):
            is_letter = place > 0 and len(word) == 1  # "server A"
            if is_letter and (word.isupper() or place == len(subject) - 1):
                parts.add(word.lower())
            elif word.lower() in ("i", "my"):
                parts.update(self.speaker.split())
            elif word.lower() not in _NOT_IN_A_KEY:
                parts.add(term(word))
        if not parts and "version" in subject:
            return "version"
        return "we" if parts == {"team"} else " ".join(sorted(parts))


def is_version(value: Sequence[Item]) -> bool:
    """Such as "Node 22"."""
    return len(value) == 2 and value[0].kind not in PLAIN and value[1].kind == "number"


def _is_passing(subject: Words) -> bool:
    """The answer and the error code are new each time; the error budget is not."""
    nouns = [term(word) for word in subject[-2:]]
    if nouns and nouns[-1] in ("code", "number", "id"):
        nouns.pop()
    return bool(nouns) and nouns[-1] in lexicon.PASSING and "for" not in subject
