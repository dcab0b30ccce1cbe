"""A graph is built once, and again only when it has to be."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from ecphora import Brain
from ecphora.core.models import convert
from ecphora.core.models.graphs import graph_for
from ecphora.settings import cache_folder
from tests.tiny_models import write_model

BUILDER = """
import pathlib, sys, time
from ecphora.core.models import convert, graphs

def build_slowly(*arguments, build=convert.build_graph):
    print("built")
    time.sleep(0.3)  # so that the others arrive meanwhile
    return build(*arguments)

convert.build_graph = build_slowly
print(flush=True)
sys.stdin.read()
print(graphs.graph_for(pathlib.Path(sys.argv[1])))
"""


@pytest.fixture
def weights(folder):
    return folder / "model.safetensors"


def test_a_graph_is_not_built_twice_even_in_another_home(weights, tmp_path, monkeypatch):
    graph = graph_for(weights)
    monkeypatch.delattr(convert, "build_graph")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "other"))
    assert graph_for(weights) == graph


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda whole: whole[:-9], lambda whole: whole[:9000] + b"ab" + whole[9002:]],
    ids=["emptied", "cut short", "overwritten"],
)
def test_a_damaged_graph_is_built_again(weights, damage):
    graph = graph_for(weights)
    whole = graph.read_bytes()
    graph.write_bytes(damage(whole))
    assert graph_for(weights).read_bytes() == whole


def test_new_weights_or_settings_replace_the_old_graph(folder, weights):
    first = graph_for(weights).read_bytes()
    write_model(folder, seed=1)
    os.utime(weights, (1, 1))  # a coarse clock may not have moved
    second = graph_for(weights).read_bytes()
    config = folder / "config.json"
    config.write_text(config.read_text().replace('"bert"', '"roberta"'))
    graph = graph_for(weights)
    assert len({first, second, graph.read_bytes()}) == 3
    assert list(graph.parent.glob("*.onnx")) == [graph]


# A file stands in a folder's way in the next two, since root can write to a read-only folder.
def test_beside_downloads_that_are_read_only_the_users_cache_is_used(weights, new_machine):
    new_machine.touch()
    assert graph_for(weights).is_relative_to(cache_folder())


def test_with_nowhere_to_write_the_model_still_runs(folder, new_machine, caplog):
    new_machine.touch()
    cache_folder().parent.mkdir(parents=True, exist_ok=True)
    cache_folder().touch()
    with Brain(":memory:", embedder=folder, reader=None) as brain:
        brain.remember("red kettle")
        assert (brain.health().unembedded, brain.health().advice) == (0, [])
    assert "each process builds its own graph" in caplog.text


def test_of_processes_that_start_together_one_builds(weights):
    command = [sys.executable, "-c", BUILDER, weights]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen(command, **pipes) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.close()
    lines = [line for process in processes for line in process.stdout.read().splitlines()]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert sorted(lines) == sorted(["built", *[str(graph_for(weights))] * 3])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_the_child_of_a_fork_gets_the_graph_that_its_parent_was_building(weights, monkeypatch):
    is_building, build = threading.Event(), convert.build_graph

    def build_slowly(*arguments):
        is_building.set()
        threading.Event().wait(0.2)
        return build(*arguments)

    monkeypatch.setattr(convert, "build_graph", build_slowly)
    thread = threading.Thread(target=graph_for, args=(weights,))
    thread.start()
    is_building.wait()
    if not (child := os.fork()):
        try:
            signal.alarm(60)
            convert.build_graph = None
            os._exit(0 if graph_for(weights).is_file() else 1)
        finally:
            os._exit(1)
    thread.join()
    assert os.waitpid(child, 0)[1] == 0
