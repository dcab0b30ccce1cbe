"""Fit the adapter that turns a general question-answering model into a reader of causes.

    uv run --with jax --with optax python -m benchmarks.fit_reader

Besides the changes of adapters.py, it has a new last layer that also finds the effect.
Two adapters are fitted and averaged (Wortsman et al., 2022).
It takes about an hour on two cores.
"""

import jax
import jax.numpy as jnp
import numpy as np
from safetensors.numpy import save_file

from benchmarks.adapters import RANK, Adaptable
from benchmarks.reader_examples import examples
from ecphora.core.models.catalogue import EXTRACTOR, WHY_ADAPTER
from ecphora.core.models.extractor import Extractor

FROZEN_LAYERS = 2
# Each run is the files of why_sets/training/ that it learns from, and how many times over.
RUNS = (
    (("chat", "code", "incidents", "short", "trails", "work"), 2),
    (("agents", "commits", "friends", "neighbours", "outages", "records", "reports", "trails"), 1),
)
AVERAGE_SCALE = 1.25  # averaging shrinks a change; chosen on the tuning half of benchmarks/why.py
LEARNING_RATE = 1.5e-3
EFFECT_LOSS_WEIGHT = 0.3
LAST_LAYER = ("qa_outputs.weight", "qa_outputs.bias")


def encode(example, extractor, model):
    """The lower layers' output, the tokens that may be pointed at, and those that should be."""
    ids, word_starts = extractor.encode(example.question, example.words)
    states = model.lower_states(ids)
    bounds = [*word_starts, len(ids) - 1]
    allowed = np.zeros(len(ids), bool)
    allowed[0] = allowed[bounds[0] : -1] = True
    targets = np.zeros((len(ids), 4), bool)  # a cause's start and end, then an effect's
    targets[0, :2] = not example.cause
    for column, span in ((0, example.cause), (2, example.effect)):
        if span and span[-1] < len(word_starts):
            targets[bounds[span[0]] : bounds[span[0] + 1], column] = True
            targets[bounds[span[-1]] : bounds[span[-1] + 1], column + 1] = True
    return states, allowed, targets


def cross_entropy(adapter, states, allowed, targets):
    """Any token of the right word counts. A column with no target is left out."""
    logits = states @ adapter["qa_outputs.weight"].T + adapter["qa_outputs.bias"]
    log_chances = jax.nn.log_softmax(jnp.where(allowed[..., None], logits, -1e9), axis=1)
    of_targets = jax.nn.logsumexp(jnp.where(targets, log_chances, -1e9), axis=1)
    column_weights = jnp.array([1, 1, EFFECT_LOSS_WEIGHT, EFFECT_LOSS_WEIGHT])
    return -(jnp.where(targets.any(axis=1), of_targets, 0) * column_weights).mean()


def average(adapters):
    """The mean of the adapters' changes, brought back to the same rank. It beats each of them."""
    mean = {name: np.mean([one[name] for one in adapters], axis=0) for name in LAST_LAYER}
    for name in (key.removesuffix(".up") for key in adapters[0] if key.endswith(".up")):
        change = np.mean([one[f"{name}.up"] @ one[f"{name}.down"] for one in adapters], axis=0)
        left, sizes, right = np.linalg.svd(AVERAGE_SCALE * change, full_matrices=False)
        mean[f"{name}.up"], mean[f"{name}.down"] = left[:, :RANK] * sizes[:RANK], right[:RANK]
    return {name: np.ascontiguousarray(values, np.float16) for name, values in mean.items()}


def main():
    extractor, model = Extractor(), Adaptable(EXTRACTOR, FROZEN_LAYERS)
    # The effect's scores start as a copy of the cause's.
    last_layer = {name: np.concatenate([model.weights[name]] * 2) for name in LAST_LAYER}
    adapters = []
    for names, epochs in RUNS:
        encoded = [encode(example, extractor, model) for example in examples(names)]
        adapters.append(model.fit(encoded, epochs, LEARNING_RATE, last_layer, cross_entropy))
    save_file(average(adapters), WHY_ADAPTER)


if __name__ == "__main__":
    main()
