"""What is read from a cue's vector, by linear maps that were fitted for each named model.

`python -m benchmarks.fit_context` writes them. With any other model, the wording alone gives the
intent, and the cue's own vector finds the statements.
"""

from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from safetensors.numpy import load_file

from ecphora.core.indexes.arrays import Array
from ecphora.core.models.base import unit
from ecphora.core.models.catalogue import DEFAULT_MODEL
from ecphora.language.kinds import Votes

HEADS_FILE = Path(__file__).with_name("heads.safetensors")

_PREDICTION_WEIGHT = 2.0  # beside the cue's own vector, which has 1; chosen on held-out pairs


def head_votes(model: str, head: Literal["intent", "need"], cue_vector: Array) -> Votes | None:
    scores = _apply(f"{model}/{head}", cue_vector)
    return None if scores is None else Votes(scores.tolist(), model != DEFAULT_MODEL)


def bearing_vector(model: str, cue_vector: Array) -> Array:
    """A vector close to the statements that bear on a request: from "a bakery" toward "gluten"."""
    prediction = _apply(f"{model}/bearing", cue_vector)
    if prediction is None:
        return unit(cue_vector)
    return unit(unit(cue_vector) + _PREDICTION_WEIGHT * unit(prediction))


def _apply(name: str, vector: Array) -> Array | None:
    head = _load_head(name)
    return None if head is None else np.asarray(unit(vector) @ head[:-1] + head[-1])


@cache
def _load_head(name: str) -> Array | None:
    """A row for each dimension of the model's vectors, and then the bias."""
    stored = load_file(HEADS_FILE).get(name)
    return None if stored is None else stored.astype(np.float32)
