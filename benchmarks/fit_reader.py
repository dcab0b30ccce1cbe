"""Fit the adapter that turns a general question-answering model into a reader of causes.

    uv run --with jax --with optax python -m benchmarks.fit_reader

The adapter is a low-rank change to each matrix of the model's upper layers (LoRA; Hu et al., 2021),
and a new last layer that also finds the effect. The lower layers stay as they are, so they are run
once, in int8 as Ecphora runs them. Two adapters are fitted and averaged (Wortsman et al., 2022).
It takes about an hour on two cores.
"""

import random
from collections import defaultdict

import jax
import jax.numpy as jnp
import numpy as np
import onnxruntime
import optax
from msgspec.structs import replace
from safetensors.numpy import load_file, save_file

from benchmarks.reader_examples import examples
from ecphora.core.models.catalogue import ADAPTERS, EXTRACTOR
from ecphora.core.models.config import read_architecture
from ecphora.core.models.convert import build_graph
from ecphora.core.models.extractor import Extractor
from ecphora.core.models.files import find_model

FROZEN_LAYERS = 2
RANK = 16
# Each run is the files of why_sets/training/ that it learns from, and how many times over.
RUNS = (
    (("chat", "code", "incidents", "short", "trails", "work"), 2),
    (("agents", "commits", "friends", "neighbours", "outages", "records", "reports", "trails"), 1),
)
AVERAGE_SCALE = 1.25  # averaging shrinks a change; chosen on the tuning half of benchmarks/why.py
BATCH = 16
LEARNING_RATE = 1.5e-3
EFFECT_LOSS_WEIGHT = 0.3
LENGTHS = (
    32,
    40,
    48,
    64,
    80,
    96,
    112,
    144,
    256,
)  # batches are padded to these; each is compiled once
LAST_LAYER = ("qa_outputs.weight", "qa_outputs.bias")
MATRICES = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)


def encode(example, extractor, lower_layers):
    """The lower layers' output, the tokens that may be pointed at, and those that should be."""
    ids, word_starts = extractor.encode(example.question, example.words)
    inputs = {"input_ids": np.array([ids]), "token_type_ids": np.zeros((1, len(ids)), np.int64)}
    states = lower_layers.run(["last_hidden_state"], inputs)[0][0].astype(np.float16)
    bounds = [*word_starts, len(ids) - 1]
    allowed = np.zeros(len(ids), bool)
    allowed[0] = allowed[bounds[0] : -1] = True
    targets = np.zeros((len(ids), 4), bool)  # a cause's start and end, then an effect's
    targets[0, :2] = not example.cause
    for column, span in ((0, example.cause), (2, example.effect)):
        if span and span[-1] < len(word_starts):
            targets[bounds[span[0]] : bounds[span[0] + 1], column] = True
            targets[bounds[span[-1]] : bounds[span[-1] + 1], column + 1] = True
    return states, np.ones(len(ids), bool), allowed, targets


def batches(encoded, chance):
    by_length = defaultdict(list)
    for one in chance.sample(encoded, len(encoded)):
        by_length[next(length for length in LENGTHS if length >= len(one[0]))].append(one)
    groups = [
        (length, group[start : start + BATCH])
        for length, group in by_length.items()
        for start in range(0, len(group) - BATCH + 1, BATCH)
    ]
    for length, group in chance.sample(groups, len(groups)):
        yield [
            np.stack([padded(array, length) for array in part]) for part in zip(*group, strict=True)
        ]


def padded(array, length):
    return np.pad(array, [(0, length - len(array))] + [(0, 0)] * (array.ndim - 1))


def first_adapter(weights, layers):
    """An adapter that changes nothing yet. The effect's scores start as a copy of the cause's."""
    adapter = {name: np.concatenate([weights[name]] * 2) for name in LAST_LAYER}
    generator = np.random.default_rng(0)
    for name in (f"{layer}.{matrix}.weight" for layer in layers for matrix in MATRICES):
        outputs, inputs = weights[name].shape
        adapter[f"{name}.down"] = generator.normal(0, inputs**-0.5, (RANK, inputs)).astype("f")
        adapter[f"{name}.up"] = np.zeros((outputs, RANK), "f")
    return adapter


def forward(adapter, weights, config, layers, states, is_token):
    def linear(name, inputs):
        flat = inputs.reshape(-1, inputs.shape[-1])
        change = flat @ adapter[f"{name}.weight.down"].T @ adapter[f"{name}.weight.up"].T
        outputs = flat @ weights[f"{name}.weight"].T + weights[f"{name}.bias"] + change
        return outputs.reshape(*inputs.shape[:2], -1)

    def normalize(name, inputs):
        standard = jax.nn.standardize(inputs, epsilon=config.layer_norm_eps)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    by_head = (*states.shape[:2], config.num_attention_heads, -1)
    states = states.astype(jnp.float32)
    for layer in layers:
        projected = [linear(f"{layer}.{name}", states).reshape(by_head) for name in MATRICES[:3]]
        attended = jax.nn.dot_product_attention(*projected, mask=is_token[:, None, None, :])
        attended = linear(f"{layer}.attention.output.dense", attended.reshape(states.shape))
        states = normalize(f"{layer}.attention.output", states + attended)
        expanded = jax.nn.gelu(linear(f"{layer}.intermediate.dense", states))
        states = normalize(f"{layer}.output", states + linear(f"{layer}.output.dense", expanded))
    return states @ adapter["qa_outputs.weight"].T + adapter["qa_outputs.bias"]


def cross_entropy(logits, allowed, targets):
    """Any token of the right word counts. A column with no target is left out."""
    log_chances = jax.nn.log_softmax(jnp.where(allowed[..., None], logits, -1e9), axis=1)
    of_targets = jax.nn.logsumexp(jnp.where(targets, log_chances, -1e9), axis=1)
    column_weights = jnp.array([1, 1, EFFECT_LOSS_WEIGHT, EFFECT_LOSS_WEIGHT])
    return -(jnp.where(targets.any(axis=1), of_targets, 0) * column_weights).mean()


def fit(encoded, epochs, weights, config):
    layers = [f"encoder.layer.{at}" for at in range(FROZEN_LAYERS, config.num_hidden_layers)]
    adapter = first_adapter(weights, layers)
    weights = {name: jnp.array(weights[name]) for name in weights if name.startswith((*layers,))}
    steps = epochs * len(encoded) // BATCH
    rate = optax.warmup_cosine_decay_schedule(0, LEARNING_RATE, steps // 20, steps)
    optimizer = optax.chain(optax.clip_by_global_norm(1), optax.adamw(rate))

    @jax.jit
    def step(adapter, state, weights, states, is_token, allowed, targets):
        def loss(adapter):
            logits = forward(adapter, weights, config, layers, states, is_token)
            return cross_entropy(logits, allowed, targets)

        value, gradient = jax.value_and_grad(loss)(adapter)
        updates, state = optimizer.update(gradient, state, adapter)
        return optax.apply_updates(adapter, updates), state, value

    state, chance, losses = optimizer.init(adapter), random.Random(0), []
    for _ in range(epochs):
        for batch in batches(encoded, chance):
            adapter, state, loss = step(adapter, state, weights, *batch)
            losses.append(float(loss))
            if len(losses) % 25 == 0:
                print(
                    f"step {len(losses)} of {steps}: loss {np.mean(losses[-25:]):.3f}", flush=True
                )
    return {name: np.asarray(values) for name, values in adapter.items()}


def average(adapters):
    """The mean of the adapters' changes, brought back to the same rank. It beats each of them."""
    mean = {name: np.mean([one[name] for one in adapters], axis=0) for name in LAST_LAYER}
    for name in (key.removesuffix(".up") for key in adapters[0] if key.endswith(".up")):
        change = np.mean([one[f"{name}.up"] @ one[f"{name}.down"] for one in adapters], axis=0)
        left, sizes, right = np.linalg.svd(AVERAGE_SCALE * change, full_matrices=False)
        mean[f"{name}.up"], mean[f"{name}.down"] = left[:, :RANK] * sizes[:RANK], right[:RANK]
    return {name: np.ascontiguousarray(values, np.float16) for name, values in mean.items()}


def main():
    folder = find_model(EXTRACTOR).folder
    extractor = Extractor()
    config, path = read_architecture(folder), folder / "model.safetensors"
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    lower_graph = build_graph(path, replace(config, num_hidden_layers=FROZEN_LAYERS))
    lower_layers = onnxruntime.InferenceSession(lower_graph, options)
    weights = {name.removeprefix("roberta."): values for name, values in load_file(path).items()}
    adapters = []
    for names, epochs in RUNS:
        encoded = [encode(example, extractor, lower_layers) for example in examples(names)]
        adapters.append(fit(encoded, epochs, weights, config))
    save_file(average(adapters), ADAPTERS[EXTRACTOR])


if __name__ == "__main__":
    main()
