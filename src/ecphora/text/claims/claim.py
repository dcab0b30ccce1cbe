"""What a statement says, in a form that can be compared with another."""

from typing import Literal, NamedTuple

from ecphora.text.claims.values import AMOUNTS, PLAIN, Item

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
    adding: bool = False
    unsure: bool = False
    """It may be about another time, or the reading is a guess."""
    alone: bool = True
    """Its text says nothing else, so nothing else is lost if the text is superseded."""

    @property
    def keys(self) -> list[str]:
        """Two claims bear on each other only if they share a key."""
        keys = [f"{self.subject}|{self.relation}"]
        if self.relation in ("use", "be"):
            named = {item.text for item in self.value if item.kind not in AMOUNTS | PLAIN}
            keys += [f"|{text}" for text in sorted(named | self.former) if not text[0].isdigit()]
        return keys
