"""Fit the classifier of sentences on the model-written examples in sentences/ and pairs/.

    python -m benchmarks.fit_kinds [wording] [default] [multilingual]

It writes language/kinds.safetensors (for "wording") and core/models/kind_heads.safetensors (for
each model), and takes half an hour for all three. It never reads sentences/blind.tsv, which
`python -m benchmarks.kinds` measures on. Afterwards, raise `READER_VERSION`.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax

from ecphora.core.models.catalogue import DEFAULT_MODEL, MULTILINGUAL_MODEL
from ecphora.core.models.kind_heads import HEADS_FILE
from ecphora.core.models.onnx import OnnxEmbedder
from ecphora.language.kinds import FITTED_KINDS, LASTING_KINDS, TRAITS, WEIGHTS_FILE
from ecphora.language.wording import order_features, run_features, split_words, word_feature

FOLDER = Path(__file__).with_name("sentences")
ENGLISH_FILES = ("coding", "personal", "support", "turns", "passing")
PAIRS_FOLDER = FOLDER.with_name("pairs")
MODELS = {"default": DEFAULT_MODEL, "multilingual": MULTILINGUAL_MODEL}

# The settings below were chosen on a held-out part of the examples and on the blind tuning half.
# A feature with a larger value is held back less by the penalty. wording.py has the families.
VALUE_BY_FAMILY = {"*": 3.0, "d": 3.0, "l": 1.0, "o": 1.0, "w": 1.0, "p": 1.0, "g": 0.7, "c": 0.3}
MIN_EXAMPLES_OF_FEATURE = 2
WORDING_PENALTY, LANGUAGE_PENALTY, HEAD_PENALTY = 0.7, 0.3, 150.0
PENALTY_FACTOR_BY_TRAIT = {"health": 2.0, "change": 8.0}
TRAIT_EXAMPLE_WEIGHT = 4.0  # few examples have a trait, and it is worse to miss one
# To take another language for English may lose a fact. The opposite mistake keeps one too many.
FOREIGN_EXAMPLE_WEIGHT = 12.0
FOREIGN_FILLER_WEIGHT = 3.0  # of their kinds, only this one is used
POOL_SCALES = (1.0, 0.5, 0.3)  # of a sentence's mean vector, its first word's, and its last word's
# The statements in pairs/ have a group and no kind, so each may be any of a few.
KINDS_BY_GROUP = {
    "health": "personal",
    "people": "personal fact",
    "self": "personal fact",
    "taste": "preference personal",
    "rule": "rule preference",
    "changing": "personal fact preference rule decision",
}
PAIR_EXAMPLE_WEIGHT = 0.4  # they are many, and nearly all last
PROMPT_EXAMPLE_WEIGHT = 0.25  # a few of them mention a lasting fact
CODING_SENTENCE_WEIGHT = 0.5  # they are many, and of one domain
CLAUSE_WEIGHT = 0.2  # "don't push" is passing beside a task, and a rule when it stands alone
SPEAKERS = ("", "", "", "user: ", "user: ", "assistant: ", "Maya: ", "Tom Okafor: ")


class Example(NamedTuple):
    kind: str  # or several, between spaces, if any of them may be right
    text: str
    health: bool | None = None  # these are the `TRAITS`; None where it is not known
    change: bool | None = None
    weight: float = 1.0


Turn = list[Example]


def read_turns(*names: str) -> list[Turn]:
    """A line of a file is a turn: a kind and a sentence, or several of each, between tabs."""
    lines = [
        line.split("\t")
        for name in names
        for line in (FOLDER / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    ]
    return [list(map(_labelled, cells[::2], cells[1::2])) for cells in lines]


def _labelled(kind: str, text: str) -> Example:
    """What does not last reports no change, and only a person's facts concern their health."""
    health = None if kind in ("personal", "preference", "request", "remark", "task") else False
    return Example(kind, text, health, change=None if kind in LASTING_KINDS else False)


def read_pairs(name: str) -> list[list[str]]:
    lines = (PAIRS_FOLDER / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines]


def turns_from_pairs() -> list[Turn]:
    """Facts that are said in passing, with their `TRAITS`."""
    examples = []
    for group, statement, request, *_ in read_pairs("bearing"):
        examples.append(Example(KINDS_BY_GROUP[group], statement, group == "health", False))
        examples.append(Example("request", request, change=False))
    for earlier, later, *_ in read_pairs("changes"):
        examples.append(Example(KINDS_BY_GROUP["changing"], earlier, change=False))
        examples.append(Example(KINDS_BY_GROUP["changing"], later, change=True))
    return [[example._replace(weight=PAIR_EXAMPLE_WEIGHT)] for example in examples]


def turns_from_clauses() -> tuple[list[Turn], list[Example]]:
    """Each sentence of clauses.tsv, which lasts if any clause does, and the clauses alone."""
    turns, clauses = [], []
    for line in read_turns("clauses"):
        telling = [one for one in line if one.kind in LASTING_KINDS]
        telling = telling or [one for one in line if one.kind != "filler"] or line
        kinds = " ".join(dict.fromkeys(one.kind for one in telling))
        text = " ".join(one.text for one in line)
        turns.append([Example(kinds, text, _health_of(line), weight=CODING_SENTENCE_WEIGHT)])
        if len(line) > 1:
            clauses += [Example(one.kind, one.text, weight=CLAUSE_WEIGHT) for one in line]
    return turns, clauses


def for_wording(sentence: Example) -> Example:
    """Wording tells more than vectors in a coding prompt, and a "now" there is seldom a change."""
    may_report_change = "decision" in sentence.kind
    return sentence._replace(
        weight=2 * sentence.weight, change=None if may_report_change else False
    )


def _health_of(clauses: list[Example]) -> bool | None:
    """In a prompt to a coding agent, only what is said of a person may concern health."""
    return None if any(one.kind in ("personal", "preference") for one in clauses) else False


def turns_from_prompts() -> list[Turn]:
    """Hardly anything lasts in these, whether they ask or report."""
    return [
        [Example("request remark filler", one.text, False, weight=PROMPT_EXAMPLE_WEIGHT)]
        for one in flatten(read_turns("prompts"))
    ]


def questions_from_cues() -> list[Example]:
    """A question may have all the words of a lasting statement: "do I prefer the aisle?"."""
    return [
        Example("request", cue.text, weight=PROMPT_EXAMPLE_WEIGHT)
        for cue in flatten(read_turns("cues"))
        if cue.kind in ("question", "list", "me")
    ]


def turns_on_health() -> list[Turn]:
    """They have no kind, so their weight is zero, and they teach only the trait."""
    labelled = flatten(read_turns("health"))
    return [[Example("", one.text, health=one.kind == "health", weight=0.0)] for one in labelled]


def flatten(turns: list[Turn]) -> list[Example]:
    return [example for turn in turns for example in turn]


def fit_logistic(inputs, targets: np.ndarray, penalty: float) -> np.ndarray:
    """Multinomial logistic regression.

    A row of `targets` has the example's weight at its class, or at each that may be its class.
    """
    example_weights = targets.max(axis=1, keepdims=True)
    is_allowed = (targets > 0) | (example_weights == 0)

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, targets.shape[1]).astype(inputs.dtype)
        chances = softmax((inputs @ weights).astype(float), axis=1)
        allowed_chance = (chances * is_allowed).sum(axis=1, keepdims=True) + 1e-30
        errors = example_weights * (chances - chances * is_allowed / allowed_chance)
        loss = penalty / 2 * flat @ flat - (example_weights * np.log(allowed_chance)).sum()
        return loss, (inputs.T @ errors.astype(inputs.dtype)).ravel() + penalty * flat

    start = np.zeros(inputs.shape[1] * targets.shape[1])
    result = minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 80}
    )
    return result.x.reshape(-1, targets.shape[1])


def fit_yes_or_no(inputs, targets: list[tuple[float, float]], penalty: float) -> np.ndarray:
    """One column of weights. A target is the example's weight as a no, and as a yes."""
    weights = fit_logistic(inputs, np.array(targets, float), penalty)
    return weights[:, 1] - weights[:, 0]


def fit_kinds_and_traits(inputs, examples: list[Example], penalty: float) -> np.ndarray:
    """A column of weights for each of the `FITTED_KINDS` and `TRAITS`."""
    targets = [
        [one.weight * (kind in one.kind.split()) for kind in FITTED_KINDS] for one in examples
    ]
    columns = [fit_logistic(inputs, np.array(targets), penalty)]
    for trait in TRAITS:
        labels = [getattr(example, trait) for example in examples]
        targets = [(label is False, TRAIT_EXAMPLE_WEIGHT * (label is True)) for label in labels]
        columns.append(fit_yes_or_no(inputs, targets, PENALTY_FACTOR_BY_TRAIT[trait] * penalty))
    return np.column_stack(columns)


def features_of(sentence: str) -> Counter[str]:
    """A run of letters counts once for each different word that has it, and the rest count once."""
    words = split_words(sentence)
    features = Counter(order_features(sentence, words))
    for word in set(words):
        features.update([word_feature(word), *run_features(word)])
    return features


def wording_inputs(texts: list[str]) -> tuple[list[str], sparse.csr_array]:
    """The names of the features, and a row of their values for each text."""
    described = list(map(features_of, texts))
    counts = Counter(feature for features in described for feature in features)
    names = sorted(name for name, count in counts.items() if count >= MIN_EXAMPLES_OF_FEATURE)
    column_by_name = {name: column for column, name in enumerate(names)}
    values = np.array([VALUE_BY_FAMILY[name[0]] for name in names])
    cells = [
        (row, column_by_name[name], features[name])
        for row, features in enumerate(described)
        for name in sorted(features.keys() & column_by_name.keys())
    ]
    rows, columns, times = np.array(cells).T
    shape = (len(described), len(names))
    return names, sparse.csr_array((values[columns] * times, (rows, columns)), shape)


def wording_file(names: list[str], fitted: np.ndarray) -> dict[str, np.ndarray]:
    """What `WordingWeights` loads, from weights that were fitted on `wording_inputs`."""
    column_by_name = {name: column for column, name in enumerate(names)}
    weights = fitted * np.array([[VALUE_BY_FAMILY[name[0]]] for name in names])
    # Adding a known word's runs to its own row now saves adding them each time that it is read.
    for name, column in column_by_name.items():
        if name == word_feature(name[1:]):
            runs = sorted(run_features(name[1:]) & column_by_name.keys())
            weights[column] += weights[[column_by_name[run] for run in runs]].sum(axis=0)
    return {
        "features": np.frombuffer("\n".join(names).encode(), np.uint8),
        "weights": weights.astype(np.float16),
    }


def fit_wording(english: list[Example], foreign: list[Example]) -> dict[str, np.ndarray]:
    """The contents of `WEIGHTS_FILE`."""
    names, inputs = wording_inputs([example.text for example in english + foreign])
    weighted = [
        one._replace(weight=FOREIGN_FILLER_WEIGHT) if one.kind == "filler" else one
        for one in foreign
    ]
    kinds = fit_kinds_and_traits(inputs, english + weighted, WORDING_PENALTY)
    targets = [(one.weight, 0) for one in english] + [(0, FOREIGN_EXAMPLE_WEIGHT)] * len(foreign)
    is_foreign = fit_yes_or_no(inputs, targets, LANGUAGE_PENALTY)
    return wording_file(names, np.column_stack([kinds, is_foreign]))


def settings_of(turns: list[Turn]) -> Iterator[tuple[str, Turn]]:
    """Each turn alone, and then among random others, each time after some speaker's name or none.

    A word's vector depends on the whole passage, so the head must learn to ignore the rest of it.
    """
    generator = random.Random(0)
    for turn in turns:
        yield generator.choice(SPEAKERS), turn
    for _ in range(2):
        remaining = generator.sample(turns, len(turns))
        while remaining:
            size = generator.randint(2, 5)
            yield generator.choice(SPEAKERS), flatten(remaining[-size:])
            del remaining[-size:]


def pool_vectors(model: str, turns: list[Turn]) -> tuple[np.ndarray, list[Example]]:
    """For each sentence in each setting: its words' mean vector, the first's and the last's."""
    embedder = OnnxEmbedder(model)
    pooled, examples = [], []
    for speaker, turn in settings_of(turns):
        texts = [example.text for example in turn]
        # A sentence that another follows needs a mark at its end, as it does in a real turn.
        texts[:-1] = [f"{text}." if text[-1].isalnum() else text for text in texts[:-1]]
        vectors = embedder.word_vectors(speaker + " ".join(texts))
        ends = np.cumsum([len(text.split()) for text in [speaker, *texts]])
        pooled += [(own.mean(axis=0), own[0], own[-1]) for own in np.split(vectors, ends)[1:-1]]
        examples += turn
    return np.array(pooled), examples


def fit_head(pooled: np.ndarray, examples: list[Example]) -> np.ndarray:
    """A model's entry in `HEADS_FILE`: a row for each dimension of its vectors, then the bias."""
    centre = pooled.mean(axis=0)
    scales = np.array(POOL_SCALES, np.float32)[:, None] / pooled[:, 1].std(axis=0).mean()
    inputs = ((pooled - centre) * scales).reshape(len(pooled), -1)
    constant = np.full((len(pooled), 1), 10, np.float32)  # large, so that the penalty spares it
    fitted = fit_kinds_and_traits(np.hstack([inputs, constant]), examples, HEAD_PENALTY)
    weights = fitted[:-1].reshape(*centre.shape, -1) * scales[:, :, None]
    bias = fitted[-1] * constant[0] / len(centre) - np.einsum("pd,pdk->pk", centre, weights)
    return np.vstack([np.hstack(list(weights)), bias.ravel()]).astype(np.float16)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of wording, {', '.join(MODELS)}")
    english = read_turns(*ENGLISH_FILES) + turns_from_pairs() + turns_on_health()
    sentences, clauses = turns_from_clauses()
    english += turns_from_prompts()
    foreign = read_turns("foreign")
    for part in parser.parse_args().parts or ["wording", *MODELS]:
        if part == "wording":
            doubled = list(map(for_wording, flatten(sentences)))
            examples = flatten(english) + doubled + clauses + questions_from_cues()
            save_file(fit_wording(examples, flatten(foreign)), WEIGHTS_FILE)
        else:
            turns = english + sentences + (foreign if part == "multilingual" else [])
            head = fit_head(*pool_vectors(MODELS[part], turns))
            save_file({**load_file(HEADS_FILE), MODELS[part]: head}, HEADS_FILE)
        print(f"Fitted {part}.")


if __name__ == "__main__":
    main()
