"""The real clients: how each is pointed at the mock model, and what it calls its tools.

A client runs with an emptied environment, a scratch home, a dummy key and no network but loopback.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from ecphora import Brain
from tests.clients.real.mock_model import PORT
from tests.servers import find_program, skip_outside_ci

HERE = Path(__file__).parent
PACKAGES = Path(os.environ.get("TEST_CLIENTS") or HERE) / "node_modules"
MODEL_URL = f"http://127.0.0.1:{PORT}"
DUMMY_KEY = "not-a-key"
# Only root can make namespaces, so anyone else first becomes root in a user namespace.
UNSHARE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
if hasattr(os, "geteuid") and os.geteuid() != 0:
    UNSHARE.append("--map-root-user")


class Program(NamedTuple):
    name: str  # as in `ecphora install`
    file: str  # a pattern for the program's path among the packages
    arguments: list[str]  # the prompt follows them. They allow commands and edits, and no MCP tool.
    environment: dict[str, str]
    settings: dict[str, str]  # the user's own files, before Ecphora is installed
    shell_tool: tuple[str, str]  # its name, and that of its argument
    write_tool: tuple[str, str] | None  # the same; None if files are written with a patch
    recall_tool: str
    home: str  # where it keeps its transcripts, within the user's home
    resumption: list[str]  # further arguments, to go on with the last conversation

    def find(self):
        """The shortest path is the plain build, without "-musl" or "-baseline"."""
        paths = sorted(map(str, PACKAGES.glob(self.file)), key=len)
        return paths[0] if paths else skip_outside_ci(f"{self.name} is not in {PACKAGES}")

    def resumed(self):
        end = -1 if self.arguments[-1] == "-p" else len(self.arguments)  # "-p" takes the prompt
        arguments = [*self.arguments[:end], *self.resumption, *self.arguments[end:]]
        return self._replace(arguments=arguments)

    def shell(self, command):
        """The step of a script that runs a command."""
        tool, argument = self.shell_tool
        return [tool, {argument: command}]

    def write(self, path, content):
        if self.write_tool is None:
            patch = f"*** Begin Patch\n*** Add File: {path}\n+{content}\n*** End Patch"
            return self.shell(f"apply_patch <<'EOF'\n{patch}\nEOF")
        tool, argument = self.write_tool
        return [tool, {argument: str(path), "content": content}]


CLAUDE_CODE = Program(
    "claude-code",
    "@anthropic-ai/claude-code-linux-*/claude",
    ["--allowedTools", "Bash,Write,Edit", "--permission-mode", "default", "-p"],
    {
        "ANTHROPIC_BASE_URL": MODEL_URL,
        "ANTHROPIC_API_KEY": DUMMY_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    },
    {},
    ("Bash", "command"),
    ("Write", "file_path"),
    "mcp__ecphora__recall",
    ".claude",
    ["--continue"],
)
CODEX = Program(
    "codex",
    "@openai/codex-linux-*/vendor/*/bin/codex",
    ["exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"],
    {"MOCK_KEY": DUMMY_KEY},
    {
        ".codex/config.toml": f"""\
model = "mock"
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "{MODEL_URL}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""
    },
    ("exec_command", "cmd"),
    None,
    "mcp__ecphora.recall",
    ".codex",
    ["resume", "--last"],
)
GEMINI = Program(
    "gemini",
    ".bin/gemini",
    ["-m", "gemini-2.5-flash", "--allowed-tools", "run_shell_command,write_file,replace", "-p"],
    {"GOOGLE_GEMINI_BASE_URL": MODEL_URL, "GEMINI_API_KEY": DUMMY_KEY},
    {
        ".gemini/settings.json": json.dumps(
            {
                "security": {
                    "auth": {"selectedType": "gemini-api-key"},
                    "folderTrust": {"enabled": False},
                },
                "privacy": {"usageStatisticsEnabled": False},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            }
        )
    },
    ("run_shell_command", "command"),
    ("write_file", "file_path"),
    "mcp_ecphora_recall",
    ".gemini",
    ["--resume", "latest"],
)
OPENCODE = Program(
    "opencode",
    "opencode-linux-*/bin/opencode",
    ["run"],
    {
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "npm_config_offline": "true",  # or it tries for a minute to fetch a package for plugins
    },
    {
        ".config/opencode/opencode.json": json.dumps(
            {
                "model": "anthropic/claude-sonnet-4-5",
                "provider": {
                    "anthropic": {"options": {"baseURL": f"{MODEL_URL}/v1", "apiKey": DUMMY_KEY}}
                },
            }
        )
    },
    ("bash", "command"),
    ("write", "filePath"),
    "ecphora_recall",
    "data/opencode",
    ["--continue"],
)
PROGRAMS = [CLAUDE_CODE, CODEX, GEMINI, OPENCODE]


class Machine:
    """A user's scratch home, with one git repository in it."""

    def __init__(self, folder):
        find_program("unshare")
        if subprocess.call([*UNSHARE, "true"]) != 0:
            skip_outside_ci("this system doesn't let `unshare` make namespaces")
        self.home, self.project = folder / "my home", folder / "my home" / "shop"
        self.project.mkdir(parents=True)
        (folder / "tmp").mkdir()
        tool_folders = [Path(find_program(name)).parent for name in ("node", "git")]
        self.environment = {
            "PATH": os.pathsep.join([*map(str, tool_folders), "/usr/bin:/bin:/usr/sbin:/sbin"]),
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            # Not the default, so a server that isn't given this variable opens another store.
            "XDG_DATA_HOME": str(self.home / "data"),
            "HF_HOME": os.environ["HF_HOME"],
            "HF_HUB_OFFLINE": "1",
        }
        self.run("git", "init", "--quiet", "--initial-branch", "main")

    def run(self, *command, **options):
        options = {"cwd": self.project, "env": self.environment} | options
        done = subprocess.run(
            [*UNSHARE, *command], capture_output=True, text=True, check=False, **options
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def ecphora(self, *arguments):
        return self.run(sys.executable, "-m", "ecphora", *arguments)

    def install(self, program, reader="none"):
        """Give the client its settings for the mock, then connect it as a user would."""
        program.find()
        for path, text in program.settings.items():
            (self.home / path).parent.mkdir(parents=True, exist_ok=True)
            (self.home / path).write_text(text)
        report = json.loads(self.ecphora("install", program.name, "--reader", reader, "--json"))
        self.installed_files = [Path(change["file"]) for change in report["changes"]]

    def break_installed_commands(self):
        """As if the environment that held Ecphora had been deleted."""
        for file in self.installed_files:
            file.write_text(file.read_text().replace(sys.prefix, "/gone"))
        assert any("/gone" in file.read_text() for file in self.installed_files)

    def import_home(self, program):
        """Import all of a client's folder. Returns the turns, in an empty store of their own.

        It also checks that the hooks' store has them already, and that nothing else comes in.
        """
        source = ["import", self.home / program.home, "--embedder", "none", "--json"]
        report = json.loads(self.ecphora(*source))
        assert (report["added"], report["skips"]) == (0, [])
        store = Path(tempfile.mkdtemp(dir=self.environment["TMPDIR"]), "imported.db")
        [name] = json.loads(self.ecphora(*source, "--store", store))["brains"]
        assert name.startswith("shop-")
        with Brain(store, name, embedder=None) as brain:
            return list(brain.memories())

    def hook_faults(self):
        return "".join(log.read_text() for log in self.home.rglob("hook-faults.jsonl"))

    def converse(self, program, prompt, *script):
        """Hold one conversation. Returns the requests that the model got, one for each step."""
        job = {"command": [program.find(), *program.arguments, prompt], "script": script}
        inside = [sys.executable, HERE / "isolated.py"]
        environment = self.environment | program.environment
        result = json.loads(self.run(*inside, input=json.dumps(job), env=environment))
        assert result["code"] == 0, result["output"]
        assert len(result["requests"]) == len(script), result["output"]
        assert result["left_running"] == []
        return result["requests"]
