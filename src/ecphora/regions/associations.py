"""`AssociationCortex`: directed associations between concepts."""

import os
from contextlib import suppress
from typing import Any

from ecphora import Brain
from ecphora.errors import InputError, NotFoundError
from ecphora.python_values import from_data, to_data
from ecphora.regions.common import brain_among, key_for

_PREFIX = "association:"


class AssociationCortex:
    """An association is a memory, which keeps its spelling and place, and a link to follow."""

    def __init__(self, brain: Brain | None = None) -> None:
        self.brain = brain_among(None, brain) or Brain(":memory:", embedder=None)

    def add_association(self, concept1: Any, concept2: Any) -> str:
        self.brain.remember(
            f"{concept1} is associated with {concept2}.",
            key=_PREFIX + os.urandom(8).hex(),  # a repeat is another entry in the list
            source=key_for(concept1, _PREFIX),
            data=[to_data(concept2)],
        )
        # Some pairs can't be a link: a concept and itself, or one such as 7 that a link would
        # take for "7". The memory still holds them.
        is_name = isinstance(concept1, str) and concept1 == _spelling(concept1)
        if is_name:
            with suppress(InputError, NotFoundError):
                self.brain.link(concept1, concept2)
        return f"Linked {concept1} to {concept2}"

    def get_associations(self, concept: Any) -> list[Any]:
        """What it was associated with, in order, and then what `Brain.link` has related it to."""
        memories = self.brain.memories(source=key_for(concept, _PREFIX), history=True)
        found = [from_data(memory.data[0]) for memory in memories]
        if key_for(concept) != concept:
            return found
        spellings = {_spelling(other) for other in found}
        links = [link for link in self.brain.links(concept, "related_to") if link.start == concept]
        return found + [link.end for link in links if link.end not in spellings]


def _spelling(concept: Any) -> str:
    """How a concept reads as the end of a link."""
    return " ".join(str(concept).split())
