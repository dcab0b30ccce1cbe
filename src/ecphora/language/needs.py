"""Tell whether a prompt to a coding agent could use any memory.

Like intents.py, it is a logistic regression on the wording, with an embedding model's votes if
there are any. `python -m benchmarks.fit_context` fits both, on benchmarks/sentences/prompts.tsv.
"""

from pathlib import Path
from typing import NamedTuple

from ecphora.language.kinds import Votes, class_chances

WEIGHTS_FILE = Path(__file__).with_name("needs.safetensors")


class Need(NamedTuple):
    """The chance of each. They add up to 1."""

    routine: float  # "rerun it with -x", "bump the version in setup.cfg"
    topical: float  # "uploads over 2 GB hang"
    resume: float  # "back to what we did yesterday"


def read_need(prompt: str, votes: Votes | None = None) -> Need:
    """A prompt that neither voter can read may well have a topic."""
    return Need(*(class_chances(WEIGHTS_FILE, prompt, votes) or (0.3, 0.7, 0.0)))
