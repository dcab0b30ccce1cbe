"""Word a question and its evidence so that the extractor can see what they have in common.

The model tells "remy" from "Remy", and seldom works out that "I" is the speaker. Each word of the
evidence stays in its place, so an answer is still cut verbatim from the memory.
"""

import re
from string import punctuation

from ecphora.graph.evidence import Evidence, Word, speaker_of
from ecphora.graph.statements import Clause
from ecphora.language.words import terms

_FIRST_PERSON = {
    **dict.fromkeys(("i", "me"), "{}"),
    **dict.fromkeys(("my", "mine"), "{}'s"),
    **dict.fromkeys(("i'm", "im"), "{} is"),
    **dict.fromkeys(("i've", "ive"), "{} has"),
    "i'll": "{} will",
    "i'd": "{} would",
}


def question_about(clause: Clause) -> str:
    """A why-question about a clause, with its speaker's name."""
    words = clause.text.split()
    if speaker := speaker_of(clause.entry):
        words = [f"{speaker}:", *(_in_third_person(word, speaker) for word in words)]
    return " ".join(["why", *words])


def reworded(question: str, evidence: Evidence) -> tuple[str, list[str]]:
    """The question with the evidence's capitals, and the evidence's words with names for "I"."""
    words = [_with_name(word, question) for word in evidence.words]
    # A word such as "The" has its capital only because it opens a sentence.
    spellings = {word.lower(): word for word in re.findall(r"\w+", " ".join(words)) if terms(word)}
    question = re.sub(r"\w+", lambda word: spellings.get(word[0].lower(), word[0]), question)
    return question, words


def _with_name(word: Word, question: str) -> str:
    """A speaker whom the question doesn't name stays "I", since they may be the one who asks."""
    speaker = word.entry and word.entry.who
    first_name = speaker.split()[0] if speaker else ""
    if first_name and re.search(rf"(?<!\w){re.escape(first_name)}(?:s\b|(?!\w))", question, re.I):
        return _in_third_person(word.text, first_name)
    return word.text


def _in_third_person(word: str, speaker: str) -> str:
    bare = word.strip(punctuation)
    template = _FIRST_PERSON.get(bare.lower().replace("’", "'"))
    return word.replace(bare, template.format(speaker)) if template else word
