"""Tell what a message wants of memory: one fact, the whole profile, where we stopped, nothing...

Like kinds.py, it is a logistic regression on the wording, with an embedding model's votes if there
are any. `python -m benchmarks.fit_context` fits both, on benchmarks/sentences/cues.tsv.
"""

from pathlib import Path
from typing import NamedTuple

from ecphora.language.kinds import Votes, class_chances

WEIGHTS_FILE = Path(__file__).with_name("intents.safetensors")


class Intent(NamedTuple):
    """The chance of each intent. They add up to 1."""

    me: float = 0.0  # "what do you know about me?"
    about: float = 0.0  # "tell me about my brother"
    recap: float = 0.0  # "where were we?"
    chatter: float = 0.0  # "thanks", "commit this"
    followup: float = 0.0  # "still failing": it means something only after other messages
    list: float = 0.0  # "what are her hobbies?", "how many times did I call?"
    question: float = 0.0  # "which van do we rent?"
    world: float = 0.0  # "why is Mars red?": it needs nothing personal
    request: float = 0.0  # "find me a good bakery", on which a lasting fact may bear

    @property
    def is_request(self) -> bool:
        return self.request > self.question + self.list


def read_intent(message: str, votes: Votes | None = None) -> Intent:
    """A message that neither voter can read counts as a question."""
    chances = class_chances(WEIGHTS_FILE, message, votes)
    return Intent(*chances) if chances else Intent(question=1.0)
