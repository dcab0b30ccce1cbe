"""Measure recall and knowing in other languages, with the default model and the multilingual one.

python -m benchmarks.languages DATA [--embedder NAME] [--store FILE]

DATA holds the public data sets that docs/benchmarks.md lists. Every XQuAD file in it is measured.
"Held out" is what benchmarks.fit_multilingual does not fit on.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.corpora import Corpus, Question, foreign_questions, locomo, notes

FITTED_LANGUAGES = ("en", "ru", "th", "tr")  # of languages.txt
FITTED_CONVERSATIONS = 2  # the first of LoCoMo


def xquad_languages(data):
    return sorted(path.suffixes[0][1:] for path in (data / "xquad").glob("xquad.*.json"))


def xquad(data, language, asked_in, *, articles=slice(None), per_paragraph=1):
    """All the paragraphs in one language, and the questions of some articles in another."""
    memories = [
        {"text": paragraph["context"], "source": source}
        for source, paragraph in _paragraphs(data, language, slice(None))
    ]
    questions = [
        Question(asked["question"], frozenset({source}))
        for source, paragraph in _paragraphs(data, asked_in, articles)
        for asked in paragraph["qas"][:per_paragraph]
    ]
    return Corpus("XQuAD", f"xquad-{language}", memories, questions, 1)


def read_short_notes():
    """By language, the notes of languages.txt, each with its cue."""
    text = Path(__file__).with_name("languages.txt").read_text(encoding="utf-8")
    blocks = [block.splitlines() for block in text.split("\n\n")[1:]]
    return {lines[0]: [line.split(" | ") for line in lines[1:]] for lines in blocks}


def short_notes(language, asked_in, *, kept=slice(None), as_chat=False):
    """Some of one language's notes. The cues of the other notes are unanswerable."""
    by_language = read_short_notes()
    numbers = range(len(by_language[language]))[kept]
    turn = {"who": "user", "episode": "chat"} if as_chat else {}
    cues = [cue for _, cue in by_language[asked_in]]
    return Corpus(
        "Short notes",
        f"short-{language}-{numbers.start}-{numbers.stop}-{numbers.step}-{as_chat}".lower(),
        [{"text": by_language[language][n][0], "source": str(n), **turn} for n in numbers],
        [Question(cues[n], frozenset({str(n)})) for n in numbers],
        1,
        unanswerable=tuple(cue for n, cue in enumerate(cues) if n not in numbers),
    )


def conversations(data):
    """LoCoMo's conversations, each with the next one's questions as unanswerable ones."""
    corpora = list(locomo(data))
    return [
        replace(corpus, unanswerable=tuple(foreign_questions(corpus, corpora)))
        for corpus in corpora
    ]


def _paragraphs(data, language, articles):
    file = json.loads((data / "xquad" / f"xquad.{language}.json").read_text(encoding="utf-8"))
    for article_number, article in list(enumerate(file["data"]))[articles]:
        for number, paragraph in enumerate(article["paragraphs"]):
            yield f"{article_number}.{number}", paragraph


def _ask(corpus, arguments):
    """Each question's share of evidence found, and whether each cue's verdict is "unknown"."""
    found, is_shut_out = [], []
    with corpus.open(arguments.store, embedder=arguments.embedder, reader=None) as brain:
        for question in corpus.questions:
            result = brain.recall(question.text, limit=corpus.limit)
            sources = {hit.memory.source for hit in result.hits}
            found.append(len(sources & question.evidence) / len(question.evidence))
            is_shut_out.append(result.verdict == "unknown")
        is_silent = [brain.recall(cue).verdict == "unknown" for cue in corpus.unanswerable]
        is_advised = any("multilingual" in advice for advice in brain.health().advice)
    return found, is_shut_out, is_silent, is_advised


def _report(title, corpora, arguments):
    *columns, advised = zip(*(_ask(corpus, arguments) for corpus in corpora), strict=True)
    shares = [np.concatenate(column) for column in columns]
    cells = "".join(f"{share.mean():10.3f}" if len(share) else " " * 10 for share in shares)
    print(f"{title:<44}{len(shares[0]):6}{cells}{'yes' if any(advised) else 'no':>10}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--embedder", default="multilingual")
    parser.add_argument("--store", default=":memory:", help="keeps one model's brains between runs")
    arguments = parser.parse_args()
    data, by_language = arguments.data, read_short_notes()

    print(f"{'':<44}{'cues':>6}{'recall':>10}{'shut out':>10}{'silence':>10}{'advised':>10}")
    off_topic = tuple(cue for language in ("en", "ar", "vi") for _, cue in by_language[language])
    for language in xquad_languages(data):
        for asked_in in dict.fromkeys((language, "en")):
            title = f"XQuAD {language}, asked in {asked_in}"
            _report(title, [xquad(data, language, asked_in)], arguments)
            held_out = xquad(data, language, asked_in, articles=slice(1, None, 2))
            _report("  held out", [replace(held_out, unanswerable=off_topic)], arguments)

    held_out_languages = [language for language in by_language if language not in FITTED_LANGUAGES]
    halves = (slice(8), slice(8, None))  # on different subjects, so the other's cues are off-topic
    for kind, as_chat in (("notes", False), ("chat", True)):
        for asked_in in (None, "en"):
            title = f"Short {kind}, held out, asked in {asked_in or 'the same'}"
            for subtitle, parts in ((title, [slice(None)]), ("  half of them", halves)):
                corpora = [
                    short_notes(language, asked_in or language, kept=part, as_chat=as_chat)
                    for language in held_out_languages
                    for part in parts
                ]
                _report(subtitle, corpora, arguments)
    _report("English notes (silence: near misses)", notes(), arguments)
    _report("LoCoMo, one held out", [conversations(data)[FITTED_CONVERSATIONS]], arguments)


if __name__ == "__main__":
    main()
