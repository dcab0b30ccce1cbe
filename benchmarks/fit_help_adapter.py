"""Teach the cross-encoder whether a memory helps with a prompt to a coding agent.

    uv run --with jax --with optax python -m benchmarks.fit_help_adapter DATA FOLDER

It learns from the training sets of coding_sets/, and takes about half an hour. Afterwards, run
`python -m benchmarks.fit_helpfulness`.
"""

import jax.numpy as jnp
import numpy as np
import optax
from safetensors.numpy import save_file

from benchmarks import coding
from benchmarks.adapters import Adaptable
from benchmarks.coding_pairs import judged_pairs_from_options
from ecphora.core.models.catalogue import CROSS_ENCODER, HELP_ADAPTER
from ecphora.core.models.cross_encoder import CrossEncoder

FROZEN_LAYERS = 2
EPOCHS = 2
LEARNING_RATE = 7e-4
COPIES_IF_HELPFUL = 2  # about one pair in ten is
LAST_LAYERS = ("pooler.dense.weight", "pooler.dense.bias", "classifier.weight", "classifier.bias")
LOGIT_SCALE = 0.3  # the model's own logits are far too sure for this task


def loss(adapter, states, labels):
    weight, bias, last_weight, last_bias = (adapter[name] for name in LAST_LAYERS)
    logits = jnp.tanh(states[:, 0] @ weight.T + bias) @ last_weight[0] + last_bias
    return optax.sigmoid_binary_cross_entropy(logits, labels[:, 0]).mean()


def fit(pairs):
    cross_encoder, model = CrossEncoder(), Adaptable(CROSS_ENCODER, FROZEN_LAYERS)
    encoded = []
    for cue, excerpt, helps in dict.fromkeys((one.cue, one.excerpt, one.helps) for one in pairs):
        states = model.lower_states(*cross_encoder.encode(cue, excerpt))
        encoded += [(states, np.array([helps], np.float32))] * (COPIES_IF_HELPFUL if helps else 1)
    last_layers = {name: model.weights[name] for name in LAST_LAYERS}
    last_layers["classifier.weight"] = LOGIT_SCALE * last_layers["classifier.weight"]
    adapter = model.fit(encoded, EPOCHS, LEARNING_RATE, last_layers, loss)
    save_file({name: values.astype(np.float16) for name, values in adapter.items()}, HELP_ADAPTER)


if __name__ == "__main__":
    fit(judged_pairs_from_options(__doc__, coding.TRAINING_SETS, ["default"]))
