import json
import os
import subprocess
import sys

import pytest

from ecphora import Brain
from ecphora.hooks.brains import Brains
from ecphora.hooks.dialects import claude_code
from ecphora.hooks.dialects.fields import read_fields
from ecphora.hooks.handlers import respond
from ecphora.projects import project_brain


class Conversation:
    """Plays the client's part. Each method sends events and returns what the agent is told."""

    def __init__(self, id, folder, store, *options, real=False):
        self.id, self.folder, self.store, self.real = id, folder, store, real
        self.command = [sys.executable, "-m", "ecphora", "hook", "--store", str(store), *options]

    def event(self, name, **fields):
        event = {"session_id": self.id, "cwd": str(self.folder), "hook_event_name": name}
        return json.dumps(event | fields, ensure_ascii=False).encode()

    def send(self, name, **fields):
        event = self.event(name, **fields)
        if not self.real:
            read = claude_code.read(read_fields(event), os.environ)
            return "\n".join(respond(read._replace(brains=Brains(str(self.store)))))
        done = subprocess.run(self.command, input=event, capture_output=True, check=True)
        assert done.stderr == b""
        if not done.stdout:
            return ""
        reply = json.loads(done.stdout)
        assert list(reply) == ["hookSpecificOutput"]
        assert reply["hookSpecificOutput"]["hookEventName"] == name
        return reply["hookSpecificOutput"]["additionalContext"]

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def say(self, prompt):
        return self.send("UserPromptSubmit", prompt=prompt)

    def replies(self, text):
        return self.send("Stop", last_assistant_message=text)

    def about_to_run(self, command):
        return self.send("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def passes(self, command, output="", **options):
        response = {"stdout": output, "stderr": "", "interrupted": False}
        call = {"tool_name": "Bash", "tool_input": {"command": command, **options}}
        return self.send("PostToolUse", **call, tool_response=response)

    def fails(self, command, output, **fields):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self.send("PostToolUseFailure", **call, error=f"Exit code 1\n{output}", **fields)

    def edits(self, path, old, new):
        edit = {"file_path": str(self.folder / path), "old_string": old, "new_string": new}
        return self.send("PostToolUse", tool_name="Edit", tool_input=edit, tool_response={})

    def writes(self, path, content):
        file = {"file_path": str(self.folder / path), "content": content}
        return self.send("PostToolUse", tool_name="Write", tool_input=file, tool_response={})


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has its own log of faults. Conversations differ by their store."""
    for name in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "data"))


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    return tmp_path / "shop"


@pytest.fixture
def converse(project, store):
    def begin(id, *options, folder=project, real=False):
        return Conversation(id, folder, store, *options, real=real)

    return begin


@pytest.fixture
def shop(project, store):
    """The project's brain, as the server would open it."""
    with Brain(store, project_brain(project)) as brain:
        yield brain
