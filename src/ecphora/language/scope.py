"""Find what a prompt says about its writer that holds in any project: "I'm colourblind".

Like kinds.py, it is a logistic regression on the wording, here of each clause. What it finds is
shown in other projects, so in doubt a passage is left out. `python -m benchmarks.fit_scope` fits
the weights, and benchmarks/sentences/README.md defines each scope.
"""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ecphora.language.grammar import pattern
from ecphora.language.kinds import is_english, prose_sentences
from ecphora.language.quotations import find_quotations, is_passed_on, opens_material
from ecphora.language.wording import WordingWeights, load_weights

WEIGHTS_FILE = Path(__file__).with_name("scope.safetensors")

# These are hand-set, by the cross-validation of benchmarks/scope.py.
_MIN_PASSAGE_CHANCE = 0.7
_MIN_CLAUSE_CHANCE = 0.4  # of each clause in a passage
_MIN_LIMIT_CHANCE = 0.5

_SENTENCES_AT_EACH_END = 20  # the middle of a longer prompt is not read
_MAX_SENTENCE_CHARS = 400  # wording.py reads little more, and what it skips could be anything

# The space between two clauses: after a punctuation mark, or before a bracket or a conjunction.
# A single word is not cut off, since it is usually an item of a list: "I know C, Go and Rust".
_BETWEEN_CLAUSES = r"""(?ix)
    (?: (?<=[,;)–—]) | (?<=\ -) | (?=\s(?:\(|(?:and|but|so|because|since|although)\s)) ) \s
    (?! (?>(?:and\s)?) [^\s,]++ (?:,|$|\sand\s\S+$) )"""
# What follows a colon or a quotation mark may be a text to work on, so it is never cut out.
_OPENS_TEXT = r"""[:"“«`]|(?<!\w)['‘]"""
# A condition stays with the clause that it governs: "if the deploy fails, ask me first".
_OPENS_CONDITION = r"(?i)\b(?:if|when|whenever|unless|except)\b"
# The marks of one project: code, an identifier, a path or an address, and a ticket's number.
_PROJECT_DETAIL = r"`|\w_\w|\w\(\)|://|\w/[\w-]+[/.]\w|#\d|\b[A-Z]{2,}-\d{2}"
# What joins a passage to the rest of its sentence or list, and means nothing without that.
_JOINT = r"""(?ix) ^(?: [-*•]\s+ | \d+[.)]\s+ | (?:and|but|so|because|since|although)\s+ )+
    | [\s,;–—-]+$ | ^\((?=[^()]*\)\W*$)"""


class Scope(NamedTuple):
    """The chance of each scope. They add up to 1."""

    self: float  # "I use Neovim"
    wish: float  # "stop apologising"
    limit: float  # "in this repo", "just this once": the wishes beside it hold only there
    other: float  # "we use pnpm", "fix the build"


def about_the_person(prompt: str, weights_file: Path = WEIGHTS_FILE) -> list[str]:
    """The passages that say something lasting about the writer, each exactly as it was written."""
    weights = load_weights(weights_file)
    sentences = [
        [(clause, _read_scope(clause, weights)) for clause in split_clauses(sentence)]
        for sentence in _own_sentences(prompt)
    ]
    # A sentence that is only a limit applies to the others: "Be brief. Just for today."
    is_all_limited = any(all(_is_limit(scope) for _, scope in clauses) for clauses in sentences)
    passages: list[str] = []
    for clauses in sentences:
        is_limited = is_all_limited or any(_is_limit(scope) for _, scope in clauses)
        passages += _personal_passages(clauses, weights, is_limited)
    return list(dict.fromkeys(passages))


def split_clauses(sentence: str) -> list[str]:
    """The parts of a sentence that might stand alone. Joined, they give the sentence again."""
    text_mark = pattern(_OPENS_TEXT).search(sentence)
    clauses, start = [], 0
    for gap in pattern(_BETWEEN_CLAUSES).finditer(sentence):
        is_in_text = text_mark and text_mark.start() < gap.start()
        if is_in_text or pattern(_OPENS_CONDITION).search(sentence, start, gap.start()):
            break
        if not pattern(_OPENS_CONDITION).match(sentence, gap.end()):
            clauses.append(sentence[start : gap.end()])
            start = gap.end()
    return [*clauses, sentence[start:]]


def without_joints(clause: str) -> str:
    """The clause without a bullet, a conjunction, brackets around it or a comma after it."""
    bare = pattern(_JOINT).sub("", clause)
    return bare.rpartition(")")[0] if ")" in bare and "(" not in bare else bare


def _own_sentences(prompt: str) -> Iterator[str]:
    """The sentences that are not pasted, quoted, reported or handed over to be worked on."""
    ranges = list(prose_sentences(prompt))
    del ranges[_SENTENCES_AT_EACH_END:-_SENTENCES_AT_EACH_END]
    quotations = find_quotations(prompt)
    material_end = 0  # it runs to the end of its paragraph
    for start, end in ranges:
        sentence = prompt[start:end]
        is_quoted = start < material_end or any(
            first < end and start < last for first, last in quotations
        )
        if opens_material(sentence):
            material_end = found if (found := prompt.find("\n\n", end)) >= 0 else len(prompt)
        if len(sentence) <= _MAX_SENTENCE_CHARS and not (
            is_quoted or is_passed_on(sentence, "preference")
        ):
            yield sentence


def _personal_passages(
    clauses: list[tuple[str, Scope]], weights: WordingWeights, is_limited: bool
) -> Iterator[str]:
    """Each run of clauses that may be personal, if it is surely so when it is read as a whole."""

    def chance(scope: Scope) -> float:
        return scope.self if is_limited else scope.self + scope.wish

    for may_be_personal, run in groupby(clauses, lambda one: chance(one[1]) >= _MIN_CLAUSE_CHANCE):
        passage = without_joints("".join(clause for clause, _ in run))
        if (
            may_be_personal
            and chance(_read_scope(passage, weights)) >= _MIN_PASSAGE_CHANCE
            and not pattern(_PROJECT_DETAIL).search(passage)
            and is_english(passage)
        ):
            yield passage


def _read_scope(text: str, weights: WordingWeights) -> Scope:
    scores = np.array(weights.score(without_joints(text)))
    odds = np.exp(scores - scores.max())
    return Scope(*(odds / odds.sum()).tolist())


def _is_limit(scope: Scope) -> bool:
    return scope.limit >= _MIN_LIMIT_CHANCE
