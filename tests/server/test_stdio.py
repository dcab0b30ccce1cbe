"""The server as a process: what it writes, what it waits for, and when it ends."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from ecphora import Brain
from tests.servers import until

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}
NOISY = """
import os
os.write(1, b"loading\\n")
print("loaded")

def embed(texts):
    os.write(1, b"embedding")
    print("embedded")
    return [[len(text), 1.0, 2.0] for text in texts]
"""
ENDLESS = "import pathlib, time\npathlib.Path('loading').touch()\ntime.sleep(3600)\n"
WRITER = """
import sys
from ecphora import Brain

with Brain(sys.argv[1], embedder=None) as brain:
    print(flush=True)
    for number in range(100):
        brain.remember(f"Writer {sys.argv[2]} made note {number}.")
"""


class Wire:
    """JSON-RPC by hand, so that a stray line is seen and not skipped."""

    def __init__(self, process):
        self.process = process
        self.sent = 0

    def send(self, method, **params):
        self.sent += 1
        number = {} if method.startswith("notifications/") else {"id": self.sent}
        message = {"jsonrpc": "2.0", "method": method, "params": params, **number}
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def call(self, tool, **arguments):
        self.send("tools/call", name=tool, arguments=arguments)

    def read(self):
        return json.loads(self.process.stdout.readline())["result"]

    def greet(self):
        self.send("initialize", **HELLO)
        assert self.read()["serverInfo"]["name"] == "ecphora"
        self.send("notifications/initialized")

    def close(self):
        """Close the connection, and give what else the server wrote before it ended."""
        rest, _ = self.process.communicate(timeout=60)
        assert self.process.returncode == 0
        return rest


@pytest.fixture
def start(store, tmp_path):
    @contextmanager
    def start(*options, python=(), **popen):
        command = [sys.executable, *python, "-m", "ecphora", "mcp", "--store", store, *options]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen(command, cwd=tmp_path, **pipes, **popen) as process:
            try:
                yield Wire(process)
            finally:
                process.kill()

    return start


def test_an_embedder_that_prints_cannot_spoil_the_protocol(start, tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY)
    narrow = {**os.environ, "PYTHONIOENCODING": "cp1252", "PYTHONUNBUFFERED": ""}
    with start("--embedder", "noisy:embed", env=narrow) as wire:
        wire.greet()
        wire.call("remember", text="naïve ✓ 東京")
        assert "naïve ✓ 東京" in wire.read()["content"][0]["text"]
        assert wire.close() == ""


def test_a_missing_reader_is_not_downloaded_and_the_agent_is_told_once(no_reader, start):
    with start() as wire:
        wire.greet()
        wire.call("remember", text="The build failed because the disk was full.")
        wire.read()
        replies = []
        for tool in ("why", "why", "recall", "context"):
            wire.call(tool, cue="Why did the build fail?")
            replies.append(wire.read()["content"][0]["text"])
    assert all("disk was full" in reply for reply in replies)
    assert ["`ecphora doctor`" in reply for reply in replies] == [True, False, False, False]
    assert no_reader.requests == []


def test_half_an_emoji_loses_only_itself(start):
    with start("--embedder", "none") as wire:
        wire.greet()
        wire.call("remember", text="on the roof \ud83c")
        assert "on the roof \ufffd" in wire.read()["content"][0]["text"]


def test_neither_the_tool_list_nor_the_end_waits_for_a_slow_model(start, tmp_path):
    (tmp_path / "endless.py").write_text(ENDLESS)
    with start("--embedder", "endless:embed") as wire:
        wire.greet()
        wire.call("remember", text="This call never ends.")
        until((tmp_path / "loading").exists, "the model to start loading")
        wire.send("tools/list")
        assert len(wire.read()["tools"]) == 11
        wire.close()


def test_the_handshake_loads_no_engine_and_opens_no_store(start, store, tmp_path):
    log = tmp_path / "imports.txt"
    with log.open("w") as errors, start(python=["-X", "importtime"], stderr=errors) as wire:
        wire.greet()
        wire.send("tools/list")
        wire.read()
        wire.close()
    imported = {line.split("|")[-1].strip() for line in log.read_text().splitlines()}
    assert "mcp" in imported
    assert not imported & {"numpy", "apsw", "onnxruntime", "fastapi", "ecphora.brain"}
    assert not store.exists()


@pytest.mark.skipif(os.name != "posix", reason="it looks at process groups")
def test_ten_connections_leave_no_process(start):
    with ExitStack() as stack:
        options = {"start_new_session": True}
        wires = [stack.enter_context(start("--embedder", "none", **options)) for _ in range(10)]
        for wire in wires:
            wire.greet()
        wires[0].call("recall", cue="anything")
        wires[0].read()
        for wire in wires:
            wire.close()
            with pytest.raises(ProcessLookupError):
                os.killpg(wire.process.pid, 0)


def test_nothing_is_lost_among_writers_pipelined_calls_and_sleep(start, store):
    with start("--embedder", "none", "--tools", "all") as wire, ExitStack() as stack:
        wire.greet()
        commands = [[sys.executable, "-c", WRITER, store, name] for name in "ABCD"]
        writers = [
            stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            for command in commands
        ]
        for writer in writers:
            writer.stdout.readline()
        for number in range(20):
            wire.call("remember", text=f"The agent made note {number}.")
            if number % 10 == 5:
                wire.call("sleep")
        assert [reply for _ in range(22) if (reply := wire.read()).get("isError")] == []
        assert [writer.wait() for writer in writers] == [0] * 4
    with Brain(store, embedder=None) as brain:
        texts = {memory.text for memory in brain.memories(history=True)}
    assert sum(" made note " in text for text in texts) == 420


def test_the_project_comes_from_the_clients_variable(start, store, tmp_path):
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    environment = {**os.environ, "CLAUDE_PROJECT_DIR": str(tmp_path / "shop")}
    with start("--embedder", "none", env=environment) as wire:
        wire.greet()
        wire.call("remember", text="The shop sells kettles.")
        wire.read()
    with Brain(store, embedder=None) as brain:
        assert [name.rpartition("-")[0] for name in brain.brains()] == ["shop"]
