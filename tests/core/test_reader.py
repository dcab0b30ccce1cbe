"""The reader comes once, at the first call that needs it. Until then, the rules answer."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ecphora import Brain, InputError
from ecphora.core import reader
from ecphora.core.models.catalogue import CROSS_ENCODER, EXTRACTOR, READER_MEGABYTES
from ecphora.core.models.files import find_model
from ecphora.core.reader import BrainReader
from tests.tiny_models import write_model

NOTE, QUESTION = "The build failed because the disk was full.", "Why did the build fail?"


@pytest.fixture
def tiny_reader(no_reader, tmp_path, monkeypatch):
    """The hub has small stand-ins for the two models, which load but can't answer."""
    # The adapters fit only the real models.
    monkeypatch.setattr("ecphora.core.models.extractor.WHY_ADAPTER", None)
    monkeypatch.setattr("ecphora.core.reader.HELP_ADAPTER", None)
    for name, head in ((CROSS_ENCODER, "bert score"), (EXTRACTOR, "answers")):
        write_model(tmp_path / head, head=head)
        no_reader.publish(name, tmp_path / head)
    return no_reader


def warnings(caplog):
    return [record.message for record in caplog.records if record.name == "ecphora.reader"]


def test_writing_recalling_and_health_load_nothing_of_the_reader():
    story = f"""
import sys
from ecphora import Brain
with Brain(":memory:") as brain:
    brain.remember({NOTE!r})
    assert brain.recall({QUESTION!r}).hits and brain.health().reader == "ready"
print(*sys.modules)
"""
    modules = set(subprocess.check_output([sys.executable, "-c", story], text=True).split())
    own = {f"ecphora.core.models.{name}" for name in ("cross_encoder", "extractor", "convert")}
    assert "onnxruntime" in modules
    assert not modules & {"onnx", "huggingface_hub", *own}


def test_the_size_that_is_announced_is_true(real_models):
    folders = [real_models[name] for name in (CROSS_ENCODER, EXTRACTOR)]
    size = sum((folder / "model.safetensors").stat().st_size for folder in folders)
    assert round(size / 1e6) == READER_MEGABYTES


def test_a_local_reader_leaves_it_to_rules_and_says_so_once(no_reader, caplog):
    for _ in range(2):
        with Brain(":memory:", reader="local") as brain:
            brain.remember(NOTE)
            assert "disk was full" in brain.why(QUESTION)[0].steps[-1].text
            health = brain.health()
    assert no_reader.requests == []
    assert (health.reader, health.advice) == ("missing", warnings(caplog))
    assert "`ecphora doctor`" in health.advice[0]


def test_health_and_writes_download_nothing(no_reader):
    with Brain(":memory:") as brain:
        brain.remember(NOTE)
        brain.recall("the build")
        assert brain.health().reader == "missing"
    assert no_reader.requests == []


def test_a_local_reader_is_used_as_soon_as_another_process_has_downloaded_it(tiny_reader):
    local = BrainReader("local")
    assert local.extractor() is None
    find_model(EXTRACTOR)
    assert local.extractor()


def test_a_hub_that_is_down_is_asked_once_for_both_models_and_again_later(
    tiny_reader, caplog, monkeypatch
):
    models, published = BrainReader("default"), tiny_reader.revisions
    tiny_reader.revisions = {}
    assert [models.cross_encoder(), models.extractor(), models.cross_encoder()] == [None] * 3
    assert len([path for path in tiny_reader.requests if "/api/models" in path]) == 1
    assert warnings(caplog) == [models.trouble()]
    assert "could not be downloaded" in models.trouble()

    tiny_reader.revisions = published
    monkeypatch.setattr(reader._Failure, "is_recent", False)
    assert models.cross_encoder() and models.extractor()
    assert models.trouble() is None


def test_a_damaged_download_is_named(tiny_reader):
    find_model(CROSS_ENCODER)
    weights = find_model(EXTRACTOR).weights.resolve()
    weights.write_bytes(b"half")
    models = BrainReader("default")
    assert models.extractor() is None
    assert str(weights) in models.trouble()
    weights.unlink()
    assert models.extractor()


@pytest.mark.parametrize("verb", ["why", "context"])
def test_a_download_holds_up_no_other_thread(no_reader, verb):
    has_started, may_end, was_waited_for = threading.Event(), threading.Event(), []

    def hang_and_then_fail(file):
        has_started.set()
        was_waited_for.append(not may_end.wait(30))
        return 400

    no_reader.before_sending = hang_and_then_fail
    with Brain(":memory:") as brain, ThreadPoolExecutor() as pool:
        brain.remember(NOTE)
        brain.remember("The build failed again on Monday.")
        first_answer = pool.submit(getattr(brain, verb), QUESTION)
        assert has_started.wait(30)
        brain.remember("The disk is now larger.")
        assert brain.why(QUESTION)
        assert brain.health().reader == "missing"
        may_end.set()
        assert first_answer.result()
    assert was_waited_for == [False]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_the_child_of_a_fork_does_not_wait_for_its_parents_download(tiny_reader):
    story = """
import os, threading
from ecphora.core.models import extractor, hub
from ecphora.core.reader import BrainReader

extractor.WHY_ADAPTER = None
download, is_downloading = hub.download, threading.Event()
hub.download = lambda *_: (is_downloading.set(), threading.Event().wait())
threading.Thread(target=BrainReader("default").extractor, daemon=True).start()
is_downloading.wait()
if not os.fork():
    hub.download = download
    os._exit(0 if BrainReader("default").extractor() else 1)
os._exit(os.wait()[1] and 1)
"""
    subprocess.run([sys.executable, "-c", story], check=True, timeout=120)


@pytest.mark.parametrize(
    ("choice", "variable", "used"),
    [
        ("default", "", "default"),
        ("default", "local", "local"),
        ("default", "none", None),
        ("local", "default", "local"),
        ("local", "none", None),
        (None, "default", None),
    ],
)
def test_the_variable_only_holds_a_reader_back(monkeypatch, choice, variable, used):
    monkeypatch.setenv("ECPHORA_READER", variable)
    assert BrainReader(choice).choice == used


def test_a_reader_that_is_off_is_not_missed(no_reader, caplog):
    for options in ({"reader": None}, {"embedder": None}):
        with Brain(":memory:", **options) as brain:
            brain.remember(NOTE)
            assert brain.why(QUESTION)
            assert brain.health().reader == "off"
    assert (no_reader.requests, warnings(caplog)) == ([], [])


def test_a_wrong_choice_is_refused(monkeypatch):
    with pytest.raises(InputError, match="The reader must be"):
        Brain(":memory:", reader="large")
    monkeypatch.setenv("ECPHORA_READER", "off")
    with pytest.raises(InputError, match="ECPHORA_READER must be"):
        Brain(":memory:")
