"""Models are downloaded once and whole, from a hub on loopback."""

import shutil

import onnx
import pytest

from ecphora import Brain, ModelError
from ecphora.core import models
from ecphora.core.models.catalogue import (
    CROSS_ENCODER,
    DEFAULT_MODEL,
    MULTILINGUAL_MODEL,
    PINNED_REVISIONS,
)
from ecphora.core.models.files import downloaded_files, find_model
from ecphora.core.models.graphs import graph_for
from tests.tiny_models import write_json

NAME = "acme/tiny"


def embeds(name):
    models._loaded_models.clear()
    with Brain(":memory:", embedder=name, reader=None) as brain:
        brain.remember("red kettle")
        return brain.health().advice == []


def add_graph(folder, file="onnx/model.onnx", **saving):
    (folder / file).parent.mkdir(exist_ok=True)
    model = onnx.load(graph_for(folder / "model.safetensors"))
    onnx.save(model, folder / file, **saving)


def put_in_cache(home, name, commit, folder, files):
    """As an earlier release, or another program, would have downloaded these files."""
    snapshot = home / "hub" / f"models--{name.replace('/', '--')}" / "snapshots" / commit
    for file in files:
        (snapshot / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / file, snapshot / file)


def test_a_model_is_downloaded_once_with_its_settings_and_its_size(hub, folder, caplog):
    write_json(folder / "1_Pooling/config.json", {"pooling_mode": "cls"})
    (folder / "pytorch_model.bin").touch()
    hub.publish(NAME, folder)
    assert embeds(NAME)
    assert caplog.messages == [f"Downloading the model {NAME} (0 MB). This happens once."]
    wanted = {"config.json", "1_Pooling/config.json", "model.safetensors", "tokenizer.json"}
    assert sorted(hub.downloads) == sorted(wanted)
    hub.requests.clear()
    assert embeds(NAME)
    assert hub.requests == []


@pytest.mark.parametrize("location", ["model.onnx_data", "weights.bin"])
def test_a_graph_comes_with_its_external_weights(hub, folder, location):
    add_graph(folder, save_as_external_data=True, location=location)
    hub.publish(NAME, folder)
    assert embeds(NAME)
    assert hub.downloads.count(f"onnx/{location}") == 1
    assert "model.safetensors" not in hub.downloads


def test_a_pinned_model_ignores_a_newer_revision_and_its_own_graph(hub, folder, new_machine):
    add_graph(folder)
    hub.publish(CROSS_ENCODER, folder)
    hub.publish(CROSS_ENCODER, folder, "b" * 40)
    pinned = PINNED_REVISIONS[CROSS_ENCODER]
    for commit in (pinned, "0" * 40):
        put_in_cache(
            new_machine, CROSS_ENCODER, commit, folder, ["onnx/model.onnx", "tokenizer.json"]
        )
    assert find_model(CROSS_ENCODER).weights.parts[-2:] == (pinned, "model.safetensors")


@pytest.mark.parametrize("file", ["tokenizer.json", "model.safetensors", "config.json"])
def test_a_model_that_lacks_a_file_is_refused_before_any_download(hub, folder, file):
    (folder / file).unlink()
    hub.publish(NAME, folder)
    with pytest.raises(ModelError, match=f"{NAME} has no {file}"):
        find_model(NAME)
    assert hub.downloads == []


def test_an_unknown_architecture_is_refused_before_its_weights_are_fetched(hub, folder):
    write_json(folder / "config.json", {"model_type": "mpnet"})
    hub.publish(NAME, folder)
    with pytest.raises(ModelError, match="mpnet"):
        find_model(NAME)
    assert hub.downloads == ["config.json"]


def test_its_graph_is_fetched_though_another_program_has_its_safetensors(hub, folder, new_machine):
    add_graph(folder)
    write_json(folder / "config.json", {"model_type": "mpnet"})
    files = ["config.json", "model.safetensors", "tokenizer.json"]
    put_in_cache(new_machine, NAME, "a" * 40, folder, files)
    hub.publish(NAME, folder)
    assert embeds(NAME)


def test_a_misspelt_name_says_so(hub):
    with pytest.raises(ModelError, match="no such model"):
        find_model(NAME)


@pytest.mark.parametrize("cut_at", ["onnx/model.onnx", "onnx/weights.bin", "tokenizer.json"])
def test_a_download_that_was_cut_short_goes_on_from_there(hub, folder, cut_at):
    add_graph(folder, save_as_external_data=True, location="weights.bin")
    hub.publish(NAME, folder)
    hub.before_sending = lambda file: 400 if file == cut_at else None
    with pytest.raises(ModelError, match="could not be downloaded"):
        find_model(NAME)
    assert downloaded_files(NAME) is None
    hub.before_sending = lambda file: None
    assert embeds(NAME)
    assert len(hub.downloads) == len(set(hub.downloads))


def test_offline_it_fails_without_waiting_to_retry(hub, monkeypatch):
    hub.stop()
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    with pytest.raises(ModelError, match="could not be downloaded"):
        find_model(NAME)
    assert waits == []


def test_a_cache_that_cannot_be_written_is_named(hub, folder, new_machine):
    new_machine.touch()
    hub.publish(NAME, folder)
    with pytest.raises(ModelError, match=r"could not be downloaded .*huggingface"):
        find_model(NAME)


@pytest.mark.parametrize(
    ("name", "commit", "graph"),
    [
        (DEFAULT_MODEL, PINNED_REVISIONS[DEFAULT_MODEL], "onnx/model_quantized.onnx"),
        (DEFAULT_MODEL, "0" * 40, "onnx/model_quantized.onnx"),
        (NAME, "0" * 40, "onnx/model.onnx"),
    ],
)
def test_what_an_earlier_release_downloaded_needs_no_hub(
    real_models, hub, new_machine, tmp_path, name, commit, graph
):
    source = shutil.copytree(real_models[DEFAULT_MODEL], tmp_path / "source")
    (source / "onnx/model_quantized.onnx").replace(source / graph)
    put_in_cache(new_machine, name, commit, source, [graph, "tokenizer.json"])
    assert embeds(name)
    assert hub.requests == []


def test_the_multilingual_graph_of_an_earlier_release_is_still_found(hub, folder, new_machine):
    add_graph(folder)
    files = ["onnx/model.onnx", "tokenizer.json"]
    put_in_cache(new_machine, MULTILINGUAL_MODEL, "0" * 40, folder, files)
    assert find_model(MULTILINGUAL_MODEL).weights.name == "model.onnx"
    assert hub.requests == []
