"""What it takes to build each model's graph, and how near a built graph comes to the original.

    python -m benchmarks.models

Each graph is built by a new process. For nearness, MiniLM is built from its safetensors and
compared with Xenova's float export of the same model, as is the int8 export that is the default.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from ecphora.core.models.base import unit
from ecphora.core.models.catalogue import (
    DEFAULT_MODEL,
    MULTILINGUAL_MODEL,
    PINNED_REVISIONS,
    READING_MODELS,
)
from ecphora.core.models.files import ModelFiles, find_model
from ecphora.core.models.network import Network

ORIGINAL = "sentence-transformers/all-MiniLM-L6-v2"
BUILD = """
import pathlib, sys
from ecphora.core.models.config import read_architecture
from ecphora.core.models.convert import build_graph

weights = pathlib.Path(sys.argv[1])
print(len(build_graph(weights, read_architecture(weights.parent))))
"""


def measure_building(name):
    weights = find_model(name).weights
    process = subprocess.Popen([sys.executable, "-c", BUILD, weights], stdout=subprocess.PIPE)
    graph_bytes = int(process.stdout.read())
    _, _, usage = os.wait4(process.pid, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(
        f"{name}: weights {weights.stat().st_size / 1e6:.0f} MB, graph {graph_bytes / 1e6:.0f} MB, "
        f"peak {peak / 1e6:.0f} MB, {usage.ru_utime + usage.ru_stime:.1f} s of CPU"
    )


def vectors(weights, tokenizer, texts):
    network = Network(ORIGINAL, ModelFiles(Path(weights), tokenizer))
    opening, closing = network.tokenizer.special_ids
    inputs = [[opening, *network.token_ids(text), closing] for text in texts]
    return np.array([unit(network.run(ids)[0].mean(axis=0)) for ids in inputs])


def measure_nearness():
    texts = Path(__file__).with_name("notes.txt").read_text("utf-8").splitlines()
    default = find_model(DEFAULT_MODEL)
    in_floats = hf_hub_download(
        DEFAULT_MODEL, "onnx/model.onnx", revision=PINNED_REVISIONS[DEFAULT_MODEL]
    )
    hf_hub_download(ORIGINAL, "config.json")
    graphs = {"built": hf_hub_download(ORIGINAL, "model.safetensors"), "default": default.weights}
    exact = vectors(in_floats, default.tokenizer, texts)
    for label, weights in graphs.items():
        cosines = (vectors(weights, default.tokenizer, texts) * exact).sum(axis=1)
        print(
            f"{label}: cosine with the float model on {len(texts)} lines, "
            f"mean {cosines.mean():.4f}, least {cosines.min():.4f}"
        )


if __name__ == "__main__":
    for name in (*READING_MODELS, MULTILINGUAL_MODEL):
        measure_building(name)
    measure_nearness()
