"""`AssociationCortex`: directed associations between concepts."""

import os
from contextlib import suppress
from typing import Any

from ecphora import Brain
from ecphora.errors import InputError, NotFoundError
from ecphora.python_values import from_data, to_data
from ecphora.regions.common import choose_brain, key_for

_KEY_PREFIX = "association:"


class AssociationCortex:
    """Lists of associations, kept in `brain`, or else in memory until the process ends.

    An association is stored twice: as a memory, which keeps the exact values and their order, and
    as a `related_to` link, which the brain's recall and graph can follow.
    """

    def __init__(self, brain: Brain | None = None) -> None:
        self.brain = choose_brain(None, brain) or Brain(":memory:", embedder=None)

    def add_association(self, concept1: Any, concept2: Any) -> str:
        """Append `concept2` to the associations of `concept1`. Returns a confirmation."""
        self.brain.remember(
            f"{concept1} is associated with {concept2}.",
            # The key is random so that a pair that is added twice is listed twice.
            key=_KEY_PREFIX + os.urandom(8).hex(),
            source=key_for(concept1, _KEY_PREFIX),
            data=[to_data(concept2)],
        )
        # Not every pair can be linked. A link would turn 7 into "7" and "a  b" into "a b", which
        # this class treats as different concepts. The brain also refuses to link a concept to
        # itself.
        if isinstance(concept1, str) and concept1 == _as_link_end(concept1):
            with suppress(InputError, NotFoundError):
                self.brain.link(concept1, concept2)
        return f"Linked {concept1} to {concept2}"

    def get_associations(self, concept: Any) -> list[Any]:
        """What was added for a `concept`, in order, then what `Brain.link` has related it to."""
        memories = self.brain.memories(source=key_for(concept, _KEY_PREFIX), history=True)
        added = [from_data(memory.data[0]) for memory in memories]
        if key_for(concept) != concept:  # it isn't plain text, so it can't be the start of a link
            return added
        listed = {_as_link_end(other) for other in added}
        links = [link for link in self.brain.links(concept, "related_to") if link.start == concept]
        return added + [link.end for link in links if link.end not in listed]


def _as_link_end(concept: Any) -> str:
    """A concept as `Brain.link` stores it: as text, with each run of white space as one space."""
    return " ".join(str(concept).split())
