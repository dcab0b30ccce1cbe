"""A graph that is built from safetensors gives what a plain forward pass gives."""

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

from ecphora import ModelError
from ecphora.core.models import convert
from ecphora.core.models.files import find_model
from ecphora.core.models.network import Network
from tests.tiny_models import POSITIONS, TOKENS, forward, write_model

IDS = [0, 17, 45, 9, 2, 30, 76, 51, 2]


def load(folder, adapter=None):
    return Network("tiny", find_model(str(folder)), adapter)


def assert_same(network, weights, kind, ids, second_text_at):
    types = (np.arange(len(ids)) >= second_text_at).astype(int)
    expected = forward(weights, kind, ids, types)
    for found, wanted in zip(network.run(ids, second_text_at), expected, strict=True):
        assert found.shape == wanted.shape
        assert np.sqrt(np.mean((found - wanted) ** 2)) < 0.05  # of values whose spread is about 1


@pytest.mark.parametrize(
    ("kind", "head"),
    [
        ("bert", None),
        ("bert", "answers"),
        ("bert", "bert score"),
        ("roberta", None),
        ("roberta", "answers"),
        ("xlm-roberta", None),
        ("xlm-roberta", "roberta score"),
    ],
)
def test_each_architecture_and_head_agrees_on_any_input(folder, kind, head):
    weights = write_model(folder, kind, head=head)
    network = load(folder)
    tokens = st.lists(st.integers(0, len(TOKENS) - 1), min_size=2, max_size=POSITIONS - 2)

    @given(tokens, st.integers(1, POSITIONS))
    def agrees(ids, second_text_at):
        assert_same(network, weights, kind, ids, second_text_at)

    agrees()
    assert_same(network, weights, kind, [5] * (POSITIONS - 2), 10)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float64])
def test_weights_of_any_precision(folder, dtype):
    weights = write_model(folder, dtype=dtype)
    assert_same(load(folder), weights, "bert", IDS, 5)


def test_an_adapter_changes_the_weights_and_has_its_own_graph(folder, tmp_path):
    weights = write_model(folder)
    assert_same(load(folder), weights, "bert", IDS, 5)
    matrix, bias = "encoder.layer.0.output.dense.weight", "encoder.layer.0.output.dense.bias"
    rows, columns = weights[matrix].shape
    random = np.random.default_rng(0)
    up, down = random.normal(0, 0.3, (rows, 2)), random.normal(0, 0.3, (2, columns))
    new_bias = random.normal(size=rows)
    save_file({f"{matrix}.up": up, f"{matrix}.down": down, bias: new_bias}, tmp_path / "adapter")
    adapted = weights | {matrix: weights[matrix] + up @ down, bias: new_bias}
    assert_same(load(folder, tmp_path / "adapter"), adapted, "bert", IDS, 5)


def test_a_large_table_of_tokens_is_read_in_parts(folder, monkeypatch):
    monkeypatch.setattr(convert, "_ROWS_AT_ONCE", 10)
    weights = write_model(folder)
    assert_same(load(folder), weights, "bert", IDS, 5)


def test_an_old_model_calls_its_layer_norms_gamma_and_beta(folder):
    weights, file = write_model(folder), folder / "model.safetensors"
    renamed = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): values
        for name, values in load_file(file).items()
    }
    save_file(renamed, file)
    assert_same(load(folder), weights, "bert", IDS, 5)


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        (None, "lacks encoder.layer.1.output.dense.weight"),
        (np.full((32, 64), np.nan, np.float32), "not finite"),
        (np.ones((32, 64), np.int8), "not floats"),
        (np.ones(32, np.float32), "No graph could be built"),
        (np.ones((32, 7), np.float32), "The model tiny can't be"),
    ],
)
def test_a_bad_tensor_is_refused(folder, values, complaint):
    file, name = folder / "model.safetensors", "encoder.layer.1.output.dense.weight"
    tensors = load_file(file) | {name: values}
    save_file({name: each for name, each in tensors.items() if each is not None}, file)
    with pytest.raises(ModelError, match=complaint):
        load(folder).run(IDS)


@pytest.mark.parametrize("length", [0, 5, 200, -1])
def test_weights_that_are_cut_short_are_refused(folder, length):
    file = folder / "model.safetensors"
    file.write_bytes(file.read_bytes()[:length])
    with pytest.raises(ModelError, match=r"model\.safetensors .* replace or delete"):
        load(folder)


def test_a_token_that_the_model_lacks_is_a_model_error(folder):
    with pytest.raises(ModelError, match="can't be run"):
        load(folder).run([0, len(TOKENS), 2])
