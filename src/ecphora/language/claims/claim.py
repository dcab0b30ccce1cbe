"""`Claim`: what a statement says, in a form that can be compared with another statement."""

from typing import Literal, NamedTuple

from ecphora.language.claims.lexicon import TOOL_GROUPS
from ecphora.language.claims.values import AMOUNT_KINDS, COMMON_WORD_KINDS, Item

_MAX_INDEXED_ITEMS = 3  # how many items of one value get keys of their own

Cardinality = Literal["one", "usually one", "one if changed", "many"]
"""How many values a subject can have for a relation at the same time.

- "one": a new value conflicts with the old value (a home, a port number).
- "usually one": a new value may conflict, and is likelier to with a change word (a tool in use).
- "one if changed": a new value conflicts only with a change word ("Ines is now on the sales team").
- "many": values add up (things that someone likes).
"""


class Claim(NamedTuple):
    """For example, "we use Redis in staging": subject we, relation use, value Redis."""

    subject: str
    """The stems of the subject's words, sorted: "port stage" for "the staging port"."""
    relation: str
    """One of "be", "use", "home", "employer", "job" and "spouse", or else the verb's stem."""
    value: tuple[Item, ...]
    scope: frozenset[str]
    """The stems of the words that limit where the claim applies: "in staging", "for billing"."""
    cardinality: Cardinality
    sense: str = ""
    """Which meaning of the relation applies. For "be" it is "place" ("is in Paris") or "identity"
    ("is Postgres"). For "use" it is the stem of a more exact verb ("runs on", "is written in")."""
    former_value: frozenset[str] = frozenset()
    """The value that the statement says was given up: npm in "we use pnpm instead of npm"."""
    negated: bool = False
    changed: bool = False
    """The statement has a change word, such as "now" or "moved"."""
    is_explicit_switch: bool = False
    """Stronger than `changed`: the statement reports the change itself ("switched to", "from now
    on"), where a bare "now" might only describe the present."""
    is_addition: bool = False
    """The statement has a word such as "also", so its value is added to the earlier values."""
    is_uncertain: bool = False
    """The statement may be about another time ("temporarily"), or its parse is a guess."""
    is_one_off: bool = False
    """The statement is a command that may be for a single occasion: "Run the tests with -x"."""
    is_only_statement: bool = True
    """The text makes no other statement, so superseding the text loses nothing but this claim."""

    @property
    def keys(self) -> list[str]:
        """The claim's index keys. Two claims can conflict only if they share a key.

        There are three forms:
        - `subject|relation` finds every claim on the topic.
        - `subject|relation|detail` finds "I like rye" without fetching a thousand other likes.
        - `|name` lets "we replaced Jenkins" find any use of Jenkins, whatever its subject.
        """
        topic = f"{self.subject}|{self.relation}"
        items = [item for item in self.value if item.kind not in AMOUNT_KINDS][:_MAX_INDEXED_ITEMS]
        details = {item.text for item in items} | self.former_value
        if self.relation == "use":
            details |= {item.kind for item in items if item.kind in TOOL_GROUPS} | self.scope
        keys = [topic] if self.cardinality != "many" or not details else []
        keys += [f"{topic}|{detail}" for detail in details]
        if self.relation in ("use", "be"):
            names = {item.text for item in items if item.kind not in COMMON_WORD_KINDS}
            keys += [f"|{name}" for name in names | self.former_value]
        return keys
