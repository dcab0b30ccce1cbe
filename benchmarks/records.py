"""Whether the row that a question is about reaches the prompt, after ordinary files are imported.

    python -m benchmarks.records [--tuning]

`file_sets/` has two halves of 24 small CSV and JSON files, with four questions on each. A model
that had not seen the code wrote them. All of a half's files go into one brain. A question counts if
one line of `context` has both what identifies the row and what answers.
"""

import json
import sys
from pathlib import Path

from ecphora import Brain, InputError
from ecphora.importers import import_into

BUDGET = 300


def main(*options):
    is_tuning = "--tuning" in options
    folder = Path(__file__).with_name("file_sets") / ("tuning" if is_tuning else "held_out")
    lines = (folder / "questions.jsonl").read_text("utf-8").splitlines()
    questions = [json.loads(line) for line in lines]
    with Brain(":memory:") as brain:
        for name in sorted({question["file"] for question in questions}):
            try:
                import_into(brain, folder / name)
            except InputError as error:
                print(error)
        texts = [memory.text for memory in brain.memories()]
        stored = shown = 0
        for question in questions:
            context = brain.context(question["question"], budget=BUDGET).text
            is_shown = has_row(context.splitlines(), question["row"])
            stored, shown = stored + has_row(texts, question["row"]), shown + is_shown
            if is_tuning and not is_shown:
                print(question, context, sep="\n")
    print(
        f"of {len(questions)} rows, {stored} are whole in one memory and {shown} reach the prompt"
    )


def has_row(texts, values):
    return any(all(value in text for value in values) for text in texts)


if __name__ == "__main__":
    main(*sys.argv[1:])
