"""Tell what a message wants of memory: one fact, the whole profile, where we stopped, nothing...

Like kinds.py, it is a logistic regression on the wording, with an embedding model's votes if there
are any. `python -m benchmarks.fit_context` fits both, on benchmarks/sentences/cues.tsv.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ecphora.language.kinds import SHARE_OF_EACH_VOTER, Votes, is_english
from ecphora.language.wording import load_weights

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
    if is_english(message):
        scores = np.array(load_weights(WEIGHTS_FILE).score(message))
        if votes:
            scores = SHARE_OF_EACH_VOTER * (scores + votes.scores)
    elif votes and votes.is_multilingual:
        scores = np.array(votes.scores)
    else:
        return Intent(question=1.0)
    odds = np.exp(scores - scores.max())
    return Intent(*(odds / odds.sum()).tolist())
