"""Fit what `context` reads from a cue, on the model-written sentences/ and pairs/.

    python -m benchmarks.fit_context [wording] [default] [multilingual]

It writes language/intents.safetensors and needs.safetensors (for "wording"), and
context/heads.safetensors (for each model). It never reads chats/, and of coding_sets/ only the
training sets.
"""

import argparse
import random

import numpy as np
from safetensors.numpy import load_file, save_file

from benchmarks import coding
from benchmarks.fit_kinds import (
    MODELS,
    Example,
    fit_logistic,
    flatten,
    read_pairs,
    read_turns,
    wording_file,
    wording_inputs,
)
from ecphora.context.heads import HEADS_FILE
from ecphora.core.models.base import unit
from ecphora.core.models.onnx import OnnxEmbedder
from ecphora.language import intents, needs
from ecphora.language.words import terms, tokens

# These were chosen on a held-out part of the examples.
WORDING_PENALTIES = {"intent": 0.7, "need": 2.0}
HEAD_PENALTY, BEARING_PENALTY = 0.1, 30.0
BORROWED_EXAMPLE_WEIGHT, CHORE_WEIGHT = 0.4, 0.3


def intent_examples():
    """The cues, and for variety some of the requests, questions and statements of other files."""
    borrowed = [Example("request", row[2]) for row in read_pairs("bearing")[::2]]
    borrowed += [Example("request question", row[-1]) for row in read_pairs("changes")[::3]]
    borrowed += [Example("request question", row[1]) for row in read_pairs("changes")[1::6]]
    weighted = [example._replace(weight=BORROWED_EXAMPLE_WEIGHT) for example in borrowed]
    cues = flatten(read_turns("cues"))
    return cues + weighted + keyword_examples(cues)


def keyword_examples(cues):
    """An agent often searches by a word or two, whose brevity would pass for small talk."""
    brief = [
        one for one in cues if one.kind in ("chatter", "followup") and len(tokens(one.text)) < 3
    ]
    small_talk = {term for one in brief for term in terms(one.text)}
    generator, keywords = random.Random(0), set()
    for _, statement, *_ in read_pairs("bearing"):
        words = [word for word in tokens(statement) if terms(word) and word.isalpha()]
        words = [word for word in words if small_talk.isdisjoint(terms(word))]
        keywords.update(generator.sample(words, min(len(words), 2)))
        keywords.update([" ".join(words[-2:])] if words and generator.random() < 0.25 else [])
    return [
        Example("question", keyword, weight=BORROWED_EXAMPLE_WEIGHT) for keyword in sorted(keywords)
    ]


def need_examples():
    """The prompts, and those examples of other files that are plainly of one need."""
    need_by_intent = {"chatter": "routine", "followup": "routine", "recap": "resume"}
    need_by_intent |= dict.fromkeys(("question", "list", "about"), "topical")
    borrowed = [
        Example(need_by_intent[cue.kind], cue.text, weight=BORROWED_EXAMPLE_WEIGHT)
        for cue in flatten(read_turns("cues"))
        if cue.kind in need_by_intent
    ]
    # A sentence that only asks for something is mostly a chore, or a constraint on one.
    borrowed += [
        Example("routine", " ".join(one.text for one in line), weight=CHORE_WEIGHT)
        for line in read_turns("clauses")
        if all(one.kind in ("request", "filler") for one in line)
    ]
    played = [
        Example("topical" if turn["kind"] in ("work", "question") else turn["kind"], turn["prompt"])
        for name in coding.TRAINING_SETS
        for conversation in coding.read_set(name)["conversations"]
        for turn in conversation["turns"]
        if turn["kind"] != "statement"
    ]
    return flatten(read_turns("prompts")) + played + borrowed


def targets(examples, classes):
    rows = [[one.weight * (name in one.kind.split()) for name in classes] for one in examples]
    return np.array(rows)


def embed(embedder, texts):
    return unit(np.array([embedding.vector for embedding in embedder.embed(texts)]))


def fit_head(embedder, examples, classes):
    vectors = embed(embedder, [example.text for example in examples])
    inputs = np.hstack([vectors, np.ones((len(vectors), 1), np.float32)])
    return fit_logistic(inputs, targets(examples, classes), HEAD_PENALTY)


def fit_bearing_head(embedder):
    """Ridge regression from a request's vector to that of a statement that bears on it.

    The result is whitened, so that directions in which all statements vary count for less.
    """
    pairs = [(request, row[1]) for row in read_pairs("bearing") for request in row[2:]]
    pairs += [(row[3], one) for row in read_pairs("changes") if len(row) > 3 for one in row[:2]]
    texts = sorted({text for pair in pairs for text in pair})
    vectors = dict(zip(texts, embed(embedder, texts), strict=True))
    requests, statements = (np.array([vectors[pair[side]] for pair in pairs]) for side in (0, 1))
    inputs, identity = requests - requests.mean(axis=0), np.eye(requests.shape[1])
    weights = np.linalg.solve(inputs.T @ inputs + BEARING_PENALTY * identity, inputs.T @ statements)
    covariance = np.cov(statements.T)
    weights = weights @ np.linalg.inv(covariance / np.diag(covariance).mean() + identity)
    return np.vstack([weights, -requests.mean(axis=0) @ weights])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of wording, {', '.join(MODELS)}")
    classifiers = {
        "intent": (intent_examples(), intents.Intent._fields, intents.WEIGHTS_FILE),
        "need": (need_examples(), needs.Need._fields, needs.WEIGHTS_FILE),
    }
    for part in parser.parse_args().parts or ["wording", *MODELS]:
        if part == "wording":
            for name, (examples, classes, file) in classifiers.items():
                names, inputs = wording_inputs([example.text for example in examples])
                weights = fit_logistic(inputs, targets(examples, classes), WORDING_PENALTIES[name])
                save_file(wording_file(names, weights), file)
        else:
            model, embedder = MODELS[part], OnnxEmbedder(MODELS[part])
            heads = load_file(HEADS_FILE) if HEADS_FILE.exists() else {}
            for name, (examples, classes, _) in classifiers.items():
                heads[f"{model}/{name}"] = fit_head(embedder, examples, classes)
            heads[f"{model}/bearing"] = fit_bearing_head(embedder)
            save_file(
                {name: head.astype(np.float16, order="C") for name, head in heads.items()},
                HEADS_FILE,
            )
        print(f"Fitted {part}.")


if __name__ == "__main__":
    main()
