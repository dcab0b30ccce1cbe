"""`ClaimBuilder`: make claims from the parts of one clause, for `states` and `events`."""

from collections.abc import Sequence

from ecphora.language.claims import lexicon
from ecphora.language.claims.claim import Cardinality, Claim
from ecphora.language.claims.parser import Clause
from ecphora.language.claims.values import (
    AMOUNT_KINDS,
    COMMON_WORD_KINDS,
    TIME_KINDS,
    Item,
    item_kinds,
    item_texts,
    normal_form,
    read_items,
    read_value_and_scope,
)
from ecphora.language.grammar import word_set

Words = Sequence[str]

_WORDS_OMITTED_FROM_SUBJECT = word_set(
    "the a an our of for in on at new current version his her their its"
)


def split_at(phrase: Words, *separators: str) -> tuple[list[str], list[str]]:
    """The words before and after the first separator. Without one, all the words are before."""
    for index, word in enumerate(phrase):
        if word in separators:
            return list(phrase[:index]), list(phrase[index + 1 :])
    return list(phrase), []


class ClaimBuilder:
    """Makes the claims of one clause. Each claim copies the clause's flags when it is made.

    For "we use pnpm instead of npm", `after_verb` is ["pnpm"], `next_word` (the word right after
    the verb) is "pnpm", and `former_words` is ["of", "npm"]. `speaker` is who "I" stands for.
    """

    def __init__(self, clause: Clause, speaker: str) -> None:
        self.clause, self.speaker = clause, speaker
        self.subject, self.verb = clause.subject, clause.verb
        self.after_verb, self.former_words = _split_off_former_value(clause)
        if "today" in self.after_verb[1:]:
            # "We moved to Vercel today" is a lasting change. "Standup is at 10 today" is not.
            self.after_verb.remove("today")
            has_clock_time = "time" in item_kinds(read_items(self.after_verb))
            clause.is_uncertain |= has_clock_time or not clause.is_past
        self.next_word = self.after_verb[0] if self.after_verb else ""

    def be_claims(self, subject: Words, phrase: Words) -> list[Claim]:
        """The claims of "`subject` is `phrase`".

        The cardinality depends on the words: a port is one number at a time, but a server can be
        both slow and full.
        """
        claim = self.claim(subject, "be", phrase, "usually one")
        if not claim.value:
            return []
        subject_stems = set(claim.subject.split())
        kinds = item_kinds(claim.value)
        is_attribute = bool(subject_stems & lexicon.ATTRIBUTES)
        is_specific = kinds.isdisjoint(COMMON_WORD_KINDS) or "status" in subject_stems
        is_favourite = "quality" not in kinds and bool(subject_stems & lexicon.FAVOURITE_WORDS)
        is_amount = claim.value[0].kind in AMOUNT_KINDS
        is_state = kinds <= lexicon.STATE_GROUPS.keys()
        if (is_attribute and is_specific) or is_favourite or is_amount or is_state:
            return [claim._replace(cardinality="one")]
        if phrase[0] in ("a", "an") and "job" in kinds:  # "Ines is a nurse"
            return [claim._replace(relation="job"), claim._replace(cardinality="many")]
        if claim.value[-1].text in lexicon.MEMBERSHIP_NOUNS or kinds & TIME_KINDS:
            return [claim._replace(cardinality="one if changed")]
        is_description = kinds == {"quality"} or (kinds <= COMMON_WORD_KINDS and not is_attribute)
        return [claim._replace(cardinality="many") if is_description else claim]

    def use_claims(self, subject: Words, phrase: Words, *, only_tools: bool = False) -> list[Claim]:
        """The claims of "`subject` uses `phrase`".

        With `only_tools`, there are none unless the phrase names a known tool or a version.
        """
        claim = self.claim(subject, "use", phrase, "usually one")
        kinds = [item.kind for item in claim.value]
        names_tool = is_version(claim.value) or not lexicon.TOOL_GROUPS.keys().isdisjoint(kinds)
        if only_tools and not names_tool:
            return []
        if kinds == ["number"] and len(claim.scope) == 1:
            # "Upgraded Python to 3.13" gives the phrase "3.13 for Python", meaning "Python 3.13".
            value = (*read_items(phrase[-1:]), *claim.value)
            return [claim._replace(value=value, scope=frozenset())]
        if claim.subject == "we" and claim.scope:
            # "We use Jenkins for CI" is also "CI uses Jenkins".
            purpose = " ".join(sorted(claim.scope))
            return [claim, claim._replace(subject=purpose, scope=frozenset())]
        return [claim]

    def personal_claims(self, relation: str, phrase: Words) -> list[Claim]:
        """The claims about the subject's home, employer, job or spouse, as `relation` says."""
        subject = ["I"] if self.clause.has_implied_subject else self.subject  # "Moved to Leeds"
        claim = self.claim(subject, relation, phrase, "one")
        kinds = item_kinds(claim.value)
        if relation == "home" and kinds == {"code"}:  # "the repo lives at example.org/shop"
            return self.be_claims(self.subject, phrase)
        if relation == "home" and not kinds <= COMMON_WORD_KINDS | {"name", "country"}:
            return self.use_claims(self.subject, phrase, only_tools=True)  # "docs live in Notion"
        first_word = next((word for word in phrase if word not in lexicon.PREPOSITIONS), "")
        if relation != "job" and first_word in lexicon.DETERMINERS and "word" in kinds:
            # "Lives in a flat" describes a home, and doesn't conflict with "lives in Porto".
            claim = claim._replace(cardinality="many")
        if relation == "home" and self.clause.has_implied_subject:
            # "Moved to Render" may be about the project's tools, not the speaker's home.
            claim = claim._replace(is_uncertain=True)
        # "In Porto in summer" limits the claim. "In Porto with Bob" does not.
        return [claim._replace(scope=claim.scope & lexicon.PART_TIME_WORDS)]

    def claim(
        self, subject: Words, relation: str, phrase: Words, cardinality: Cardinality
    ) -> Claim:
        """One claim, with its value and scope read from `phrase`."""
        if phrase == ["I"]:  # `states` turns "I am the lead" into "the lead is I"
            value = [Item(self.speaker, "name", self.speaker)]
            scope: list[Item] = []
        else:
            value, scope = read_value_and_scope(phrase)
        subject_key = self.subject_key(subject)
        if subject_key == "we" and relation in ("home", "like"):
            # In "we live in Porto", "we" is this speaker's household, and not the whole team.
            subject_key = f"{self.speaker} we"
        former_value, _ = read_value_and_scope(self.former_words)
        return Claim(
            subject_key,
            relation,
            tuple(value),
            item_texts(scope),
            cardinality,
            former_value=item_texts(former_value),
            negated=self.clause.negated,
            changed=self.clause.changed or bool(self.former_words),
            is_explicit_switch=self.clause.is_explicit_switch,
            is_addition=self.clause.is_addition,
            is_uncertain=self.clause.is_uncertain,
            is_one_off=self.clause.is_one_off,
        )

    def subject_key(self, subject: Words) -> str:
        """The subject's stems, sorted, so that "the port of staging" equals "the staging port".

        The key is empty for a subject that no lasting claim can be about, such as "the answer".
        """
        if _is_transient(subject):
            return ""
        stems = set()
        for index, word in enumerate(subject):
            is_letter = index > 0 and len(word) == 1
            if is_letter and (word.isupper() or index == len(subject) - 1):
                stems.add(word.lower())  # the "A" of "server A" is a name, not an article
            elif word.lower() in ("i", "my"):
                stems.update(self.speaker.split())
            elif word.lower() not in _WORDS_OMITTED_FROM_SUBJECT:
                stems.add(normal_form(word))
        if not stems and "version" in subject:
            return "version"
        return "we" if stems == {"team"} else " ".join(sorted(stems))


def is_version(value: Sequence[Item]) -> bool:
    """Whether a value is a name followed by a number, such as "Node 22"."""
    return len(value) == 2 and value[0].kind not in COMMON_WORD_KINDS and value[1].kind == "number"


def _split_off_former_value(clause: Clause) -> tuple[list[str], list[str]]:
    """Split the words after the verb into the current value's words and the former value's."""
    separators = ["instead", "rather", "not"]
    if clause.verb == "prefer":
        separators += ["over", "to"]
    current, former = split_at(clause.after_verb, *separators)
    for index, word in enumerate(former[2:], 2):
        # In "Postgres instead of SQLite for the tests", "for the tests" applies to Postgres too.
        if word in ("for", "in") and read_items(former[:index]):
            return current + former[index:], former[:index]
    return current, former


def _is_transient(subject: Words) -> bool:
    """Whether the subject means a different thing each time it is mentioned.

    "The error code" does, and "the error budget" does not.
    """
    nouns = [normal_form(word) for word in subject[-2:]]
    if nouns and nouns[-1] in ("code", "number", "id"):
        nouns.pop()
    return bool(nouns) and nouns[-1] in lexicon.TRANSIENT_NOUNS and "for" not in subject
