"""Fit what tells a statement about the person from the rest, on the model-written sentences/.

    python -m benchmarks.fit_scope

It writes language/scope.safetensors, in about ten seconds. It never reads sentences/blind.tsv.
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
from ecphora.language.scope import SCOPES, WEIGHTS_FILE, split_clauses, without_joints

PERSONAL_SCOPES = ("bio", "wish")
# The kinds of language/kinds.py that are never a lasting statement about the person.
IMPERSONAL_KINDS = ("fact", "decision", "finding", "task", "request", "remark", "filler")
SCOPE_BY_KIND = {"personal": "bio", "preference": "wish"}
WRITER = r"(?i)\b(?:i|im|ive|me)\b"  # not "my", which may bring in another person: "my son"
WRITER_OR_READER = rf"{WRITER}|\b(?:my|you|youre|your|u)\b"
SOMEONE_ELSE = r"(?i:our|his|her) |[A-Z][a-z]+ (?:is|has|likes|hates|prefers) "

# These were chosen by the cross-validation of benchmarks/scope.py.
PENALTY = 0.2
BORROWED_EXAMPLE_WEIGHT = 0.15
CLAUSE_WEIGHT = 0.5  # a clause takes the scope of its passage, which is not always right


def borrowed_examples() -> list[Example]:
    """The cues, and the examples whose scope follows from their kind, unless scope.tsv has them."""
    scopes = {one.text: "other" for one in flatten(read_turns("cues"))}
    scopes |= {one.text: scope_of(one) for one in flatten(read_turns(*ENGLISH_FILES))}
    for clause in flatten(read_turns("clauses")):
        scopes[clause.text] = scope_of(clause)
    labelled = {one.text for one in flatten(read_turns("scope"))}
    return [
        Example(scope, text, weight=BORROWED_EXAMPLE_WEIGHT)
        for text, scope in scopes.items()
        if scope and text not in labelled
    ]


def scope_of(example: Example) -> str | None:
    """The scope of an example that is labelled with a kind, or None if that leaves it open."""
    if example.kind in IMPERSONAL_KINDS:
        return "other"
    if example.kind == "rule":
        return None if re.search(WRITER_OR_READER, example.text) else "other"
    if re.match(SOMEONE_ELSE, example.text):
        return "other"
    # A second clause may be a request.
    is_about_writer = re.search(WRITER, example.text) and len(split_clauses(example.text)) == 1
    return SCOPE_BY_KIND[example.kind] if is_about_writer else None


def with_clauses(example: Example) -> list[Example]:
    """The example, and each of its clauses, as `about_the_person` will read them."""
    clauses = split_clauses(example.text)
    parts = [Example(example.kind, one, weight=CLAUSE_WEIGHT * example.weight) for one in clauses]
    examples = [example, *parts] if len(parts) > 1 else [example]
    return [one._replace(text=without_joints(one.text)) for one in examples]


def fit(turns: list[Turn], file: Path) -> None:
    examples = [part for one in flatten(turns) + borrowed_examples() for part in with_clauses(one)]
    names, inputs = wording_inputs([example.text for example in examples])
    targets = [[one.weight * (scope == one.kind) for scope in SCOPES] for one in examples]
    save_file(wording_file(names, fit_logistic(inputs, np.array(targets), PENALTY)), file)


if __name__ == "__main__":
    fit(read_turns("scope"), WEIGHTS_FILE)
