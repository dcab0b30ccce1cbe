"""Fit what tells a statement about the person from the rest, on the model-written sentences/.

    python -m benchmarks.fit_scope

It writes language/scope.safetensors, in a few seconds. It never reads sentences/blind.tsv.
"""

import re
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from benchmarks.fit_kinds import (
    ENGLISH_FILES,
    Example,
    Turn,
    fit_logistic,
    flatten,
    read_turns,
    wording_file,
    wording_inputs,
)
from ecphora.language.scope import WEIGHTS_FILE, Scope, split_clauses, without_joints

PERSONAL_SCOPES = ("self", "wish")
# The kinds of language/kinds.py that are never a lasting statement about the person.
IMPERSONAL_KINDS = ("fact", "decision", "finding", "task", "request", "remark", "filler")
SCOPE_BY_KIND = {"personal": "self", "preference": "wish"}

# These were chosen by the cross-validation of benchmarks/scope.py.
PENALTY = 0.3
BORROWED_EXAMPLE_WEIGHT = 0.3
CLAUSE_WEIGHT = 0.5  # a clause takes the scope of its passage, which is not always right


def borrowed_examples() -> list[Example]:
    """The examples of kinds whose scope follows from their kind, unless scope.tsv has them."""
    examples = []
    for name in ENGLISH_FILES:
        for kind, text, *_ in flatten(read_turns(name)):
            if kind in IMPERSONAL_KINDS or (kind == "rule" and name == "coding"):
                examples.append(Example("other", text))
            elif kind in SCOPE_BY_KIND and is_only_about_writer(text):
                examples.append(Example(SCOPE_BY_KIND[kind], text))
            elif kind in SCOPE_BY_KIND and is_about_someone_else(text):
                examples.append(Example("other", text))
    labelled = {example.text for example in flatten(read_turns("scope"))}
    return [
        example._replace(weight=BORROWED_EXAMPLE_WEIGHT)
        for example in examples
        if example.text not in labelled
    ]


def is_only_about_writer(text: str) -> bool:
    """A second clause may be a request, and "my" may bring in another person: "my son"."""
    return bool(re.search(r"(?i)\b(?:i|im|ive|me)\b", text)) and len(split_clauses(text)) == 1


def is_about_someone_else(text: str) -> bool:
    return bool(re.match(r"(?i:our|his|her) |[A-Z][a-z]+ (?:is|has|likes|hates|prefers) ", text))


def with_clauses(example: Example) -> list[Example]:
    """The example, and each of its clauses, as `about_the_person` will read them."""
    clauses = split_clauses(example.text)
    parts = [Example(example.kind, one, weight=CLAUSE_WEIGHT * example.weight) for one in clauses]
    examples = [example, *parts] if len(parts) > 1 else [example]
    return [one._replace(text=without_joints(one.text)) for one in examples]


def fit(turns: list[Turn], file: Path) -> None:
    examples = [part for one in flatten(turns) + borrowed_examples() for part in with_clauses(one)]
    names, inputs = wording_inputs([example.text for example in examples])
    targets = [[one.weight * (scope == one.kind) for scope in Scope._fields] for one in examples]
    save_file(wording_file(names, fit_logistic(inputs, np.array(targets), PENALTY)), file)


if __name__ == "__main__":
    fit(read_turns("scope"), WEIGHTS_FILE)
