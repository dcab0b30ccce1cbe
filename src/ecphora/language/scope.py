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
from ecphora.language.kinds import is_english, judge, prose_sentences
from ecphora.language.quotations import find_quotations, is_passed_on, opens_material
from ecphora.language.wording import WordingWeights, load_weights
from ecphora.language.words import terms

WEIGHTS_FILE = Path(__file__).with_name("scope.safetensors")
SCOPES = (
    "bio",  # "I use Neovim"
    "wish",  # "stop apologising"
    "limit",  # "in this repo", "just this once": the wishes beside it hold only there
    "other",  # "we use pnpm", "fix the build"
)

# These are hand-set, by the cross-validation of benchmarks/scope.py.
_MIN_PASSAGE_CHANCE = 0.6
_MIN_IMPERSONAL_CHANCE = 0.97  # of a passage without `_PERSON`, which is mostly a project's rule
_MIN_CLAUSE_CHANCE = 0.4  # of each clause in a passage
_MIN_LIMIT_CHANCE = 0.5
_MIN_LASTING_CHANCE = 0.3
_MIN_TASK_WORDS = 3  # "ok" and "thanks" are no task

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
# The marks of one project.
_PROJECT_DETAIL = r"""(?x) ` | \w_\w | \w\(\)          # code
    | :// | \w/[\w-]+[/.]\w                           # an address or a path
    | \#\d | \b[A-Z]{2,}-\d{2}                        # a ticket
    | \bthe\ [A-Z][a-z]+\ [a-z] | \b(?:[Ww]e|[Oo]ur)\b  # "the Lumen cluster", "our client"
"""
# A wish that points at something or names someone is not general: "here", "for Acme", "Acme's".
_POINTS_OR_NAMES = r"""(?x) \b(?i: this | these | here(?!\ on) )\b
    | \b(?:at|for|from|of)\ [A-Z][a-z] | \ [A-Z][a-z]+(?:['’]s|\ [A-Z][a-z])"""
# The writer or the agent, and all time. With neither, "be brief" beside a task is about that task.
_PERSON = r"(?i)\b(?:i|im|id|ive|me|my|you|youre|your|u|ur)\b"
_ALWAYS = r"""(?ix) \b(?: always | never | ever | stop | quit | no\ more | whenever | general(?:ly)?
    | from\ (?:now|here)\ on | going\ forward | future )\b"""
# What joins a passage to the rest of its sentence or list, and means nothing without that.
_JOINT = r"""(?ix) ^(?: [-*•]\s+ | \d+[.)]\s+ | (?:and|but|so|because|since|although)\s+ )+
    | [\s,;–—-]+$ | ^\((?=[^()]*\)\W*$)"""


class _Clause(NamedTuple):
    """A clause or a run of them, and the chance of each of the `SCOPES`."""

    text: str
    bio: float
    wish: float
    limit: float
    other: float

    @property
    def may_be_personal(self) -> bool:
        return self.bio + self.wish >= _MIN_CLAUSE_CHANCE

    @property
    def is_limit(self) -> bool:
        return self.limit >= _MIN_LIMIT_CHANCE

    @property
    def is_task(self) -> bool:
        return not self.may_be_personal and len(self.text.split()) >= _MIN_TASK_WORDS


def about_the_person(prompt: str, weights_file: Path = WEIGHTS_FILE) -> list[str]:
    """The passages that say something lasting about the writer, each exactly as it was written."""
    weights = load_weights(weights_file)
    sentences = [
        [_read(clause, weights) for clause in split_clauses(sentence)]
        for sentence in _own_sentences(prompt)
    ]
    # A sentence that is only a limit applies to the others: "Be brief. Just for today."
    is_all_limited = any(all(clause.is_limit for clause in clauses) for clauses in sentences)
    has_task = any(clause.is_task for clauses in sentences for clause in clauses)
    passages = []
    for clauses in sentences:
        is_limited = is_all_limited or any(clause.is_limit for clause in clauses)
        for run in _personal_runs(clauses):
            passage = _read(without_joints(run), weights)
            if _is_personal(passage, is_limited=is_limited, has_task=has_task):
                passages.append(passage.text)
    return list(dict.fromkeys(passages))


def without_the_person(prompt: str) -> tuple[str, list[str]]:
    """The prompt as its project should keep it, and the passages that are about the person.

    A passage must last by kinds.py too. It is cut out of the prompt, unless the rest of its
    sentence goes on with it: "I'm colourblind, so mark failures with words".
    """
    sentences = [prompt[start:end] for start, end in prose_sentences(prompt)]
    passages = []
    for passage in about_the_person(prompt):
        sentence = next(sentence for sentence in sentences if passage in sentence)
        if min(judge(passage).chance, judge(sentence).chance) >= _MIN_LASTING_CHANCE:
            passages.append(passage)
            rest = without_joints(sentence.replace(passage, "").lstrip(" ,;"))
            goes_on = f"{passage} and " in sentence or judge(rest).chance >= _MIN_LASTING_CHANCE
            if not terms(rest) or not goes_on:
                prompt = prompt.replace(sentence, sentence.replace(passage, "…"))
    return prompt, passages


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


def _read(text: str, weights: WordingWeights) -> _Clause:
    scores = np.array(weights.score(without_joints(text)))
    odds = np.exp(scores - scores.max())
    return _Clause(text, *(odds / odds.sum()).tolist())


def _personal_runs(clauses: list[_Clause]) -> Iterator[str]:
    """The text of each run of neighbouring clauses that may be personal."""
    for may_be_personal, run in groupby(clauses, lambda clause: clause.may_be_personal):
        if may_be_personal:
            yield "".join(clause.text for clause in run)


def _is_personal(passage: _Clause, *, is_limited: bool, has_task: bool) -> bool:
    """A fact about the writer holds wherever it is said. A wish depends on what is around it."""
    text = passage.text
    has_person = pattern(_PERSON).search(text)
    is_marked = has_person or pattern(_ALWAYS).search(text)
    is_local = is_limited or pattern(_POINTS_OR_NAMES).search(text) or (has_task and not is_marked)
    chance = passage.bio if is_local else passage.bio + passage.wish
    min_chance = _MIN_PASSAGE_CHANCE if has_person else _MIN_IMPERSONAL_CHANCE
    return chance >= min_chance and not pattern(_PROJECT_DETAIL).search(text) and is_english(text)
