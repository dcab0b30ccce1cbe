"""A model is run as its settings say, and settings that make no sense are refused by name."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ecphora import Brain, ModelError
from ecphora.core import models
from ecphora.core.models.base import unit
from ecphora.core.models.network import Network
from ecphora.core.models.onnx import OnnxEmbedder
from ecphora.core.models.usage import read_usage
from tests.tiny_models import POSITIONS, TOKENS, forward, write_json, write_model

POOLING, INPUT = "1_Pooling/config.json", "sentence_bert_config.json"
PROMPTS = "config_sentence_transformers.json"
POOL = {
    "mean": lambda states: states.mean(axis=0),
    "max": lambda states: states.max(axis=0),
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
}


@pytest.fixture
def inputs(monkeypatch):
    """Each input that a model is run on, as text."""
    inputs, run = [], Network.run

    def record(network, ids, *rest):
        inputs.append(" ".join(TOKENS[id] for id in ids[1:-1]).replace(" ##", ""))
        return run(network, ids, *rest)

    monkeypatch.setattr(Network, "run", record)
    return inputs


@pytest.mark.parametrize(
    ("content", "pooling"),
    [
        ({}, "mean"),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, "cls"),
        ({"pooling_mode_max_tokens": True}, "max"),
        ({"pooling_mode_mean_sqrt_len_tokens": True}, "mean"),
        ({"pooling_mode": "lasttoken"}, "lasttoken"),
        ({"pooling_mode": ["cls"]}, "cls"),
    ],
)
def test_a_text_is_pooled_as_the_model_says(folder, content, pooling):
    weights = write_model(folder)
    write_json(folder / POOLING, content)
    ids = [TOKENS.index(token) for token in ("[CLS]", "c", "##a", "##t", "o", "##x", "[SEP]")]
    [states] = forward(weights, "bert", ids, [0] * len(ids))
    vector = OnnxEmbedder(str(folder))._run("", "cat ox").text_vector
    cosines = {name: vector @ unit(pool(states)) for name, pool in POOL.items()}
    assert max(cosines, key=cosines.get) == pooling
    assert cosines[pooling] > 0.999


@pytest.mark.parametrize(("length", "longest"), [(20, 20), (None, POSITIONS - 2), (999, 64)])
def test_a_long_text_is_read_in_parts_that_the_model_can_take(folder, inputs, length, longest):
    write_json(folder / INPUT, {"max_seq_length": length})
    with Brain(":memory:", embedder=folder, reader=None) as brain:
        brain.remember("first")
        inputs.clear()
        brain.remember_many([{"text": "x " * 124, "voice": "document"}])
    counts = [text.count("x") for text in inputs if set(text) == {"x", " "}]
    assert sum(counts) == 124
    assert longest - 2 == max(counts)


def test_a_model_that_asks_for_small_letters_gets_them(folder, inputs):
    write_json(folder / INPUT, {"do_lower_case": True})
    with Brain(":memory:", embedder=folder, reader=None) as brain:
        brain.remember("Red Kettle")
    assert "red kettle" in inputs


@pytest.mark.parametrize(
    ("name", "content", "query", "passage"),
    [
        ("tiny", {"prompts": {"query": "ask: ", "document": "doc: "}}, "ask : ", "doc : "),
        ("tiny", {"prompts": {"query": "ask: ", "passage": "see: "}}, "ask : ", "see : "),
        ("tiny", {"prompts": {"query": "ask: "}}, "ask : ", ""),
        ("tiny", {"prompts": {"sts": "all: "}, "default_prompt_name": "sts"}, "all : ", "all : "),
        ("tiny", {"prompts": None}, "", ""),
        ("intfloat_e5-small-v2", {"prompts": {"query": ""}}, "query : ", "passage : "),
        ("e5-large-instruct", {}, "", ""),
    ],
)
def test_cues_and_memories_each_get_their_prefix(folder, inputs, name, content, query, passage):
    write_json(folder / PROMPTS, content)
    with Brain(":memory:", embedder=folder.rename(folder.with_name(name)), reader=None) as brain:
        brain.remember("red kettle")
        brain.recall("which pot")
    assert f"{passage}red kettle" in inputs
    assert f"{query}which pot" in inputs


@pytest.mark.parametrize(
    ("file", "content"),
    [(POOLING, {"pooling_mode": "cls"}), (PROMPTS, {"prompts": {"passage": "passage: "}})],
)
def test_a_brain_embedded_before_a_setting_counted_asks_to_be_reindexed(
    folder, store, file, content
):
    with Brain(store, embedder=folder, reader=None) as brain:
        brain.remember("red kettle")
    write_json(folder / file, content)
    models._loaded_models.clear()
    with Brain(store, reader=None) as brain:
        [advice] = brain.health().advice
        assert "pooling or prefixes have changed: run `ecphora reindex`" in advice
        assert brain.recall("kettle").hits
        assert brain.reindex() == 1
        assert brain.health().advice == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_that_were_saved_on_windows(folder, encoding):
    (folder / INPUT).write_text('{\r\n"max_seq_length": 20, "loss": NaN\r\n}', encoding)
    assert read_usage("tiny", folder).max_tokens == 20


@pytest.mark.parametrize(
    ("file", "content", "complaint"),
    [
        ("config.json", None, "has no config.json"),
        ("config.json", "", "config.json can't be read"),
        ("config.json", "[]", "config.json can't be read"),
        ("config.json", {"model_type": "mpnet"}, "'mpnet'.* has an ONNX file"),
        ("config.json", {"hidden_act": "relu"}, "relu"),
        ("config.json", {"position_embedding_type": "relative_key"}, "relative_key"),
        ("config.json", {"num_hidden_layers": "two"}, "num_hidden_layers"),
        ("config.json", {"num_hidden_layers": 3}, "lacks encoder.layer.2"),
        ("config.json", {"num_attention_heads": 0}, "num_attention_heads"),
        ("config.json", {"num_attention_heads": 5}, "The model .*tiny"),
        ("config.json", {"max_position_embeddings": None}, "max_position_embeddings"),
        (INPUT, {"max_seq_length": -1}, "max_seq_length"),
        (POOLING, {"pooling_mode_weightedmean_tokens": True}, "pools by weightedmean"),
        (POOLING, {"pooling_mode": ["cls", "mean"]}, "pools by cls and mean"),
        (PROMPTS, {"prompts": ["query: "]}, "prompts"),
        ("tokenizer.json", None, "tokenizer.json"),
        ("tokenizer.json", "{", "can't be loaded from"),
    ],
)
def test_a_bad_file_is_named(folder, file, content, complaint):
    path = folder / file
    if content is None:
        path.unlink()
    elif isinstance(content, str):
        path.write_text(content)
    else:
        write_json(path, (json.loads(path.read_text()) if path.exists() else {}) | content)
    with pytest.raises(ModelError, match=complaint):
        OnnxEmbedder(str(folder))


VALUES = st.recursive(
    st.sampled_from([None, True, -1, 0, 9, 2**70, 1.5, float("nan"), "", "12", "cls", "query"]),
    lambda values: st.lists(values, max_size=2) | st.dictionaries(st.just("query"), values),
    max_leaves=3,
)
KEYS = st.sampled_from(
    ["max_position_embeddings", "max_seq_length", "prompts", "default_prompt_name", "pooling_mode"]
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_settings_give_a_usage_or_a_model_error(tmp_path, content):
    for file in ("config.json", POOLING, INPUT, PROMPTS):
        write_json(tmp_path / file, content)
    try:
        usage = read_usage("tiny", tmp_path)
    except ModelError:
        return
    assert usage.pooling in POOL
    assert usage.max_tokens > 2
    assert isinstance(usage.query_prefix + usage.passage_prefix, str)
