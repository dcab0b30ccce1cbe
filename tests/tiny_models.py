"""Tiny encoders with random weights, and a plain forward pass to check their graphs against."""

import json

import numpy as np
from safetensors.numpy import save_file
from scipy.special import erf, softmax

WIDTH, HEADS, LAYERS, POSITIONS = 32, 4, 2, 66
_LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789"
TOKENS = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *_LETTERS, *(f"##{char}" for char in _LETTERS), ":"]
HEAD_LAYERS = {
    None: {},
    "answers": {"qa_outputs": 2},
    "bert score": {"bert.pooler.dense": WIDTH, "classifier": 1},
    "roberta score": {"classifier.dense": WIDTH, "classifier.out_proj": 3},
}


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def write_model(folder, kind="bert", *, head=None, seed=0, dtype=np.float32):
    """Save a model as `transformers` does. Returns its weights, by their names with no prefix."""
    config = {
        "model_type": kind,
        "hidden_act": "gelu",
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "max_position_embeddings": POSITIONS,
        "layer_norm_eps": 1e-5,
        "pad_token_id": 1,
    }
    write_json(folder / "config.json", config)
    write_json(folder / "tokenizer.json", _tokenizer())
    random = np.random.default_rng(seed)
    prefix = "" if head is None else "bert." if kind == "bert" else "roberta."
    weights = {prefix + name: values for name, values in _encoder(random).items()}
    for layer, outputs in HEAD_LAYERS[head].items():
        weights |= _linear(random, layer, outputs, WIDTH)
    weights = {name: values.astype(dtype) for name, values in weights.items()}
    save_file(weights, folder / "model.safetensors")
    return {name.removeprefix(prefix): values.astype(float) for name, values in weights.items()}


def forward(weights, kind, ids, types):
    """The last layer's states and the head's logits, after Devlin et al. (2019), in floats."""

    def linear(states, layer):
        return states @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"]

    def normalize(states, layer):
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + 1e-5)
        return scaled * weights[f"{layer}.LayerNorm.weight"] + weights[f"{layer}.LayerNorm.bias"]

    positions = np.arange(len(ids)) + (0 if kind == "bert" else 2)
    tables = {"word": ids, "position": positions, "token_type": types}
    states = sum(weights[f"embeddings.{name}_embeddings.weight"][at] for name, at in tables.items())
    states = normalize(states, "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        queries, keys, values = (
            linear(states, f"{layer}.attention.self.{part}").reshape(len(ids), HEADS, -1)
            for part in ("query", "key", "value")
        )
        scores = np.einsum("qhd,khd->hqk", queries, keys) / np.sqrt(WIDTH / HEADS)
        attended = np.einsum("hqk,khd->qhd", softmax(scores, axis=-1), values).reshape(-1, WIDTH)
        attended = linear(attended, f"{layer}.attention.output.dense")
        states = normalize(states + attended, f"{layer}.attention.output")
        wide = linear(states, f"{layer}.intermediate.dense")
        wide = wide * (1 + erf(wide / np.sqrt(2))) / 2
        states = normalize(states + linear(wide, f"{layer}.output.dense"), f"{layer}.output")
    if "qa_outputs.weight" in weights:
        return states, linear(states, "qa_outputs")
    if "classifier.weight" in weights:
        return states, linear(np.tanh(linear(states[0], "pooler.dense")), "classifier")
    if "classifier.dense.weight" in weights:
        return states, linear(np.tanh(linear(states[0], "classifier.dense")), "classifier.out_proj")
    return (states,)


def _encoder(random):
    rows = {"word": len(TOKENS), "position": POSITIONS, "token_type": 2}
    weights = {
        f"embeddings.{name}_embeddings.weight": random.normal(size=(count, WIDTH))
        for name, count in rows.items()
    }
    weights |= _layer_norm(random, "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            weights |= _linear(random, f"{layer}.attention.{part}", WIDTH, WIDTH)
        weights |= _linear(random, f"{layer}.intermediate.dense", 2 * WIDTH, WIDTH)
        weights |= _linear(random, f"{layer}.output.dense", WIDTH, 2 * WIDTH)
        weights |= _layer_norm(random, f"{layer}.attention.output")
        weights |= _layer_norm(random, f"{layer}.output")
    return weights


def _linear(random, layer, outputs, inputs):
    return {
        f"{layer}.weight": random.normal(0, inputs**-0.5, (outputs, inputs)),
        f"{layer}.bias": random.normal(0, 0.2, outputs),
    }


def _layer_norm(random, layer):
    return {
        f"{layer}.LayerNorm.weight": random.normal(1, 0.2, WIDTH),
        f"{layer}.LayerNorm.bias": random.normal(0, 0.2, WIDTH),
    }


def _tokenizer():
    """It has a token for each small letter, and knows no capitals."""
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": None,
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 0], "sep": ["[SEP]", 2]},
        "decoder": None,
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: id for id, token in enumerate(TOKENS)},
        },
    }
