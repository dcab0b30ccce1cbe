"""Fit an adapter: a low-rank change to a model's upper layers (LoRA; Hu et al., 2021).

The lower layers stay as they are, so they are run once, in int8 as Ecphora runs them.
"""

import random
from collections import defaultdict

import jax
import jax.numpy as jnp
import numpy as np
import onnxruntime
import optax
from msgspec.structs import replace
from safetensors.numpy import load_file

from ecphora.core.models.config import read_architecture
from ecphora.core.models.convert import build_graph
from ecphora.core.models.files import find_model

RANK = 16
BATCH = 16
# Batches are padded to these lengths, each of which is compiled once.
LENGTHS = (32, 40, 48, 64, 80, 96, 112, 144, 256)
MATRICES = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)


class Adaptable:
    def __init__(self, model, frozen_layers):
        folder = find_model(model).folder
        self._config, path = read_architecture(folder), folder / "model.safetensors"
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        lower_graph = build_graph(path, replace(self._config, num_hidden_layers=frozen_layers))
        self._lower_layers = onnxruntime.InferenceSession(lower_graph, options)
        self.weights = {
            name.removeprefix("roberta.").removeprefix("bert."): values
            for name, values in load_file(path).items()
        }
        numbers = range(frozen_layers, self._config.num_hidden_layers)
        self._layers = tuple(f"encoder.layer.{number}" for number in numbers)

    def lower_states(self, ids, second_text_at=None):
        types = np.zeros((1, len(ids)), np.int64)
        types[0, second_text_at or len(ids) :] = 1
        inputs = {"input_ids": np.array([ids]), "token_type_ids": types}
        return self._lower_layers.run(["last_hidden_state"], inputs)[0][0].astype(np.float16)

    def fit(self, encoded, epochs, learning_rate, last_layers, loss_of):
        """`last_layers` are fitted in full. An example is its lower states and other arrays.

        `loss_of` is given the adapter, the upper layers' output, and a batch of the other arrays.
        """
        adapter = last_layers | self._first_changes()
        weights = {
            name: jnp.array(values)
            for name, values in self.weights.items()
            if name.startswith(self._layers)
        }
        steps = epochs * len(encoded) // BATCH
        rate = optax.warmup_cosine_decay_schedule(0, learning_rate, steps // 20, steps)
        optimizer = optax.chain(optax.clip_by_global_norm(1), optax.adamw(rate))

        @jax.jit
        def step(adapter, state, weights, is_token, states, *others):
            def loss(adapter):
                upper = forward(adapter, weights, self._config, self._layers, states, is_token)
                return loss_of(adapter, upper, *others)

            value, gradient = jax.value_and_grad(loss)(adapter)
            updates, state = optimizer.update(gradient, state, adapter)
            return optax.apply_updates(adapter, updates), state, value

        state, chance, losses = optimizer.init(adapter), random.Random(0), []
        for _ in range(epochs):
            for batch in batches(encoded, chance):
                adapter, state, loss = step(adapter, state, weights, *batch)
                losses.append(float(loss))
                if len(losses) % 25 == 0:
                    recent = np.mean(losses[-25:])
                    print(f"step {len(losses)} of {steps}: loss {recent:.3f}", flush=True)
        return {name: np.asarray(values) for name, values in adapter.items()}

    def _first_changes(self):
        """They change nothing yet."""
        changes, generator = {}, np.random.default_rng(0)
        for name in (f"{layer}.{matrix}.weight" for layer in self._layers for matrix in MATRICES):
            outputs, inputs = self.weights[name].shape
            changes[f"{name}.down"] = generator.normal(0, inputs**-0.5, (RANK, inputs)).astype("f")
            changes[f"{name}.up"] = np.zeros((outputs, RANK), "f")
        return changes


def batches(encoded, chance):
    by_length = defaultdict(list)
    for one in chance.sample(encoded, len(encoded)):
        length = next(length for length in LENGTHS if length >= len(one[0]))
        by_length[length].append((np.ones(len(one[0]), bool), *one))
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
    return states
