"""Tell what kind of sentence this is: a preference, a rule, a request, a passing remark...

The classifier is a logistic regression on the sentence's wording (wording.py), with the weights in
kinds.safetensors. It needs no embedding model, but does better with one's votes: see
memories/sentence_kinds.py. `python -m benchmarks.fit_kinds` fits the weights, and
benchmarks/sentences/README.md defines each kind.
"""

import math
import re
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from ecphora.language.grammar import Range, pattern
from ecphora.language.sentences import sentences
from ecphora.language.wording import is_mostly_non_latin, load_weights

Kind = Literal[
    "personal",
    "fact",
    "preference",
    "rule",
    "decision",
    "finding",
    "task",
    "request",
    "remark",
    "filler",
    "unread",  # a statement in a language that the classifier can't read
]
# A stored kind is its position here, so add any new kind at the end.
KINDS: tuple[Kind, ...] = get_args(Kind)
FITTED_KINDS = KINDS[:10]
LASTING_KINDS = KINDS[:6]  # these are worth remembering for months
# Whatever its kind, a sentence may concern health or safety, and may report a change.
TRAITS = ("health", "change")

WEIGHTS_FILE = Path(__file__).with_name("kinds.safetensors")
CODE_BLOCK = r"(?s)```.*?(?:```|\Z)"

# These are hand-set, by a held-out part of the examples and the tuning half of benchmarks/kinds.py.
MIN_LASTING_CHANCE = 0.6
_MIN_FOREIGN_LASTING_CHANCE = 0.3  # a model alone is less sure, and doubt should not lose a fact
_MIN_HOPEFUL_CHANCE = 0.15  # from less than this, a model's votes hardly ever reach the minimum
SHARE_OF_EACH_VOTER = 0.7  # the wording and a model partly agree for the same reasons
# A kind shows in a sentence's grammar, which a model's vectors blur. A trait is more its topic.
_LEAD_OF_WORDING = [0.2] * len(FITTED_KINDS) + [0.0] * len(TRAITS)
_MIN_FOREIGN_FILLER_CHANCE = 0.8  # the few examples in other languages teach only "thanks"

_QUESTION_MARKS = ("?", "？", "؟")
# It has all the words of a statement, and states nothing: "Do I prefer the aisle?"
_ASKS_ABOUT_SELF = r"(?i)(?:do|did|am|are|was|were) (?:i|we) (?!.*\b(?:mention|tell|say)\b)[^,]*\?"


class Judgement(NamedTuple):
    kind: Kind
    chance: float  # that the sentence is of any lasting kind
    lasting_kind: Kind = "unread"  # its kind if it does last
    health: float = 0.0  # the chance of each of the `TRAITS`
    change: float = 0.0


class Votes(NamedTuple):
    """What an embedding model makes of a sentence."""

    scores: list[float]  # a logit for each of the `FITTED_KINDS` and `TRAITS`
    is_multilingual: bool  # the scores also hold for a sentence that is not in English


def judge(sentence: str, votes: Votes | None = None) -> Judgement:
    """The kind of one sentence, by its wording and by a model's `votes`, if there are any."""
    *scores, foreign_score = _score_wording(sentence)
    min_chance = MIN_LASTING_CHANCE
    if foreign_score <= 0 and votes:
        both = zip(scores, votes.scores, _LEAD_OF_WORDING, strict=True)
        scores = [
            SHARE_OF_EACH_VOTER * (wording + model) + lead * (wording - model)
            for wording, model, lead in both
        ]
    elif votes and votes.is_multilingual:
        scores, min_chance = votes.scores, _MIN_FOREIGN_LASTING_CHANCE
    elif foreign_score > 0:
        return _judge_unread(sentence, _odds(scores[: len(FITTED_KINDS)]))
    odds = _odds(scores[: len(FITTED_KINDS)])
    if pattern(_ASKS_ABOUT_SELF).fullmatch(sentence):
        return Judgement("request", 0.0)
    lasting_count = len(LASTING_KINDS)
    chance = sum(odds[:lasting_count]) / sum(odds)
    # Whether it lasts is settled first: a sentence may be surely a rule or a preference, though
    # neither alone is its likeliest kind.
    lasting_kind = KINDS[odds.index(max(odds[:lasting_count]))]
    passing_kind = KINDS[odds.index(max(odds[lasting_count:]), lasting_count)]
    health, change = map(_chance, scores[len(FITTED_KINDS) :])
    kind = lasting_kind if chance >= min_chance else passing_kind
    return Judgement(kind, chance, lasting_kind, health, change)


def class_chances(weights_file: Path, text: str, votes: Votes | None) -> list[float] | None:
    """The chance of each class of another classifier. None if neither voter can read the text."""
    if is_english(text):
        scores = list(load_weights(weights_file).score(text))
        if votes:
            both = zip(scores, votes.scores, strict=True)
            scores = [SHARE_OF_EACH_VOTER * (wording + model) for wording, model in both]
    elif votes and votes.is_multilingual:
        scores = votes.scores
    else:
        return None
    odds = _odds(scores)
    return [one / sum(odds) for one in odds]


def is_english(text: str) -> bool:
    return _score_wording(text)[-1] <= 0


def prose_sentences(text: str) -> tuple[Range, ...]:
    """The start and end of each sentence that is outside code fences."""
    if "```" in text:
        text = pattern(CODE_BLOCK).sub(_line_breaks_as_long, text)
    return sentences(text)


def kinds_in(text: str) -> set[Kind]:
    """The kinds of a text's sentences, by their wording alone."""
    return {judge(text[start:end]).kind for start, end in prose_sentences(text)}


def may_last(text: str) -> bool:
    """Whether a text's wording leaves enough doubt to be worth asking a model about."""
    judgements = (judge(text[start:end]) for start, end in prose_sentences(text))
    return any(judgement.chance >= _MIN_HOPEFUL_CHANCE for judgement in judgements)


def has_question_or_request(text: str) -> bool:
    """Whether a text contains a question or a request, by its wording alone."""
    parts = (text[start:end] for start, end in prose_sentences(text))
    return any(part.endswith(_QUESTION_MARKS) or judge(part).kind == "request" for part in parts)


def _judge_unread(sentence: str, odds: list[float]) -> Judgement:
    if sentence.endswith(_QUESTION_MARKS):
        return Judgement("request", 0.0)
    if odds[KINDS.index("filler")] / sum(odds) >= _MIN_FOREIGN_FILLER_CHANCE:
        return Judgement("filler", 0.0)
    return Judgement("unread", MIN_LASTING_CHANCE)


@lru_cache(maxsize=64)  # a hook, quotations.py and `capture` each ask about the same sentences
def _score_wording(sentence: str) -> tuple[float, ...]:
    """A logit for each of the `FITTED_KINDS` and `TRAITS`, and one for not being in English."""
    scores = load_weights(WEIGHTS_FILE).score(sentence)
    return (*scores[:-1], math.inf if is_mostly_non_latin(sentence) else scores[-1])


def _chance(logit: float) -> float:
    return 0.5 + math.tanh(logit / 2) / 2


def _odds(scores: list[float]) -> list[float]:
    highest = max(scores)
    return [math.exp(score - highest) for score in scores]


def _line_breaks_as_long(match: re.Match[str]) -> str:
    return "\n" * len(match[0])
