"""What a statement says, in a form that can be compared with another."""

from typing import Literal, NamedTuple

from ecphora.language.claims.lexicon import TOOLS
from ecphora.language.claims.values import AMOUNTS, PLAIN, Item

_MOST_THINGS = 3

Room = Literal["one", "usually one", "one if told", "many"]


class Claim(NamedTuple):
    subject: str
    relation: str
    value: tuple[Item, ...]
    scope: frozenset[str]
    """What limits the claim: "in staging", "for billing"."""
    room: Room
    """How many values the relation holds at once. "One if told" needs a word of change."""
    sense: str = ""
    """Tells "is in Paris" from "is Postgres", and "runs on" from "is written in"."""
    former: frozenset[str] = frozenset()
    """The value that it says was given up."""
    negated: bool = False
    changed: bool = False
    """It has a word of change, such as "now" or "moved"."""
    switched: bool = False
    """It tells of the change itself ("switched to", "from now on"), and not only of "now"."""
    adding: bool = False
    unsure: bool = False
    """It may be about another time, or the reading is a guess."""
    once: bool = False
    """It is an order that may be for one occasion: "Run the tests with -x"."""
    alone: bool = True
    """Its text says nothing else, so nothing else is lost if the text is superseded."""

    @property
    def keys(self) -> list[str]:
        """Two claims bear on each other only if they share a key.

        The narrow keys find "I like rye" among a thousand other likes.
        """
        topic = f"{self.subject}|{self.relation}"
        things = [item for item in self.value if item.kind not in AMOUNTS][:_MOST_THINGS]
        details = {item.text for item in things} | self.former
        if self.relation == "use":
            details |= {item.kind for item in things if item.kind in TOOLS} | self.scope
        keys = [topic] if self.room != "many" or not details else []
        keys += [f"{topic}|{detail}" for detail in details]
        if self.relation in ("use", "be"):  # "We replaced Jenkins" bears on any use of it
            named = {item.text for item in things if item.kind not in PLAIN} | self.former
            keys += [f"|{name}" for name in named]
        return keys
