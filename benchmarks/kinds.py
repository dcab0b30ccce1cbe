"""Does `capture` keep what lasts and nothing else, and is each sentence given the right kind?

    python -m benchmarks.kinds [DATA] [--tuning] [--embedders default none multilingual]

sentences/blind.tsv is by a writer who saw neither the code nor the fitted examples. Its even lines
are for tuning, and its odd lines are reported. With DATA, `capture` is also given PrefEval's
preferences and requests, and XQuAD's sentences in other languages. Nothing is fitted on those.

`--capture-only` uses nothing but the public API, so it can measure an earlier release too.
"""

import argparse
import json
import random
from pathlib import Path
from statistics import fmean

from ecphora import Brain

BLIND_SET = Path(__file__).with_name("sentences") / "blind.tsv"
LASTING = ("personal", "fact", "preference", "rule", "decision", "finding")
SENTENCES_PER_TURN = 3

Labelled = tuple[str, str]  # a kind and a sentence


def read_half(*, is_tuning: bool) -> list[Labelled]:
    lines = BLIND_SET.read_text(encoding="utf-8").splitlines()[is_tuning::2]
    return [tuple(line.split("\t")) for line in lines]


def captures(texts: list[str], embedder: str) -> list[bool]:
    """Whether each text is kept, when all are offered to one brain."""
    with Brain(":memory:", embedder=embedder) as brain:
        return [brain.capture(text, who="user") is not None for text in texts]


def stored_kinds(examples: list[Labelled], embedder: str, per_turn: int) -> list[str]:
    """The kind that `remember` stores for each example, when so many of them make one turn."""
    from ecphora.memories.sentence_kinds import unpack_sentences

    kinds = []
    with Brain(":memory:", embedder=embedder) as brain:
        for first in range(0, len(examples), per_turn):
            texts = [text for _, text in examples[first : first + per_turn]]
            texts[:-1] = [f"{text}." if text[-1].isalnum() else text for text in texts[:-1]]
            memory = brain.remember(" ".join(texts), who="user")
            with brain._engine.view() as view:
                sentences = unpack_sentences(view.entry(memory.id).analysis.sentences)
            start = 0
            for text in texts:
                # An example that was cut in two counts as the part that is likelier to last.
                parts = [s for s in sentences if s.start < start + len(text) and s.end > start]
                kinds.append(max(parts, key=lambda part: part.chance).kind)
                start += len(text) + 1
    return kinds


def recall_and_precision(truths: list[bool], guesses: list[bool]) -> str:
    hits = sum(truth and guess for truth, guess in zip(truths, guesses, strict=True))
    return f"recall {hits / sum(truths):.3f}, precision {hits / max(sum(guesses), 1):.3f}"


def report_stored_kinds(examples: list[Labelled], embedder: str) -> None:
    shuffled = random.Random(0).sample(examples, len(examples))
    truths = [kind in LASTING for kind, _ in shuffled]
    for per_turn in (1, SENTENCES_PER_TURN):
        kinds = stored_kinds(shuffled, embedder, per_turn)
        scores = recall_and_precision(truths, [kind in LASTING for kind in kinds])
        exact = fmean(kind == label for kind, (label, _) in zip(kinds, shuffled, strict=True))
        print(f"  stored kinds, {per_turn} to a turn: {scores}, the exact kind {exact:.3f}")


def report_public_data(data: Path, embedder: str) -> None:
    files = sorted((data / "preferences").glob("*.json"))
    pairs = [pair for file in files for pair in json.loads(file.read_text(encoding="utf-8"))]
    for field in ("preference", "question"):
        kept = captures([pair[field] for pair in pairs], embedder)
        print(f"  PrefEval, {len(pairs)} of {field}: {fmean(kept):.3f} kept")
    for language, full_stop in (("de", ". "), ("es", ". "), ("zh", "。")):
        file = data / "xquad" / f"xquad.{language}.json"
        articles = json.loads(file.read_text(encoding="utf-8"))["data"]
        paragraphs = [part["context"] for article in articles for part in article["paragraphs"]]
        kept = captures([paragraph.split(full_stop)[0] for paragraph in paragraphs], embedder)
        print(f"  XQuAD, {len(kept)} first sentences in {language}: {fmean(kept):.3f} kept")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--tuning", action="store_true", help="measure on the tuning half")
    parser.add_argument("--embedders", nargs="+", default=["default", "none", "multilingual"])
    parser.add_argument("--capture-only", action="store_true")
    options = parser.parse_args()
    examples = read_half(is_tuning=options.tuning)
    truths = [kind in LASTING for kind, _ in examples]
    print(f"{len(examples)} sentences, of which {sum(truths)} last")
    for embedder in options.embedders:
        print(f"embedder={embedder}")
        kept = captures([text for _, text in examples], embedder)
        print(f"  capture: {recall_and_precision(truths, kept)}")
        if not options.capture_only:
            report_stored_kinds(examples, embedder)
        if options.data:
            report_public_data(options.data, embedder)


if __name__ == "__main__":
    main()
