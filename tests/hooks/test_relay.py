"""Hooks beside a running `ecphora mcp`. Both are real processes."""

import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ecphora
from ecphora import Brain
from ecphora.hooks import sockets
from ecphora.projects import project_brain
from ecphora.settings import data_folder
from tests.hooks.conftest import Conversation
from tests.hooks.test_process import faults
from tests.server.test_stdio import Wire
from tests.servers import until

pytestmark = pytest.mark.skipif(not sockets.ARE_AVAILABLE, reason="needs Unix sockets")

NO_SPACE = "OSError: no space left on device: /tmp/build-41/a.o"
NO_DELAY = "from ecphora.hooks import listener; listener._WARM_UP_DELAY_SECONDS = 0"
AT_ONCE = "listener._OWN_SERVER_SECONDS = 0"
# For a server: when it first looks for a fix for that error, it does something else too.
AT_SUGGEST = """
import os, signal, time
from ecphora import Brain
suggest = Brain.suggest
def interrupted(brain, situation, **options):
    if "no space" in situation:
        Brain.suggest = suggest
        {}
    return suggest(brain, situation, **options)
Brain.suggest = interrupted
"""


class Chat(Conversation):
    """It notes, for each event, whether a server answered."""

    def __init__(self, id, folder, store, *options, **variables):
        super().__init__(id, folder, store, *options)
        self.command[1:1] = ["-X", "importtime"]
        self.variables, self.served = variables, []

    def send(self, name, **fields):
        event, environment = self.event(name, **fields), os.environ | self.variables
        done = subprocess.run(
            self.command, input=event, capture_output=True, cwd=self.folder, env=environment
        )
        lines = done.stderr.decode().splitlines()
        assert done.returncode == 0 and all(line.startswith("import time:") for line in lines)
        self.imported = {line.rpartition("|")[2].strip() for line in lines}
        self.served.append("ecphora.hooks.process" not in self.imported)
        return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]

    def is_served(self):
        self.passes("ls")
        return self.served.pop()

    def once_served(self):
        until(self.is_served, "a server to answer", timeout=120)
        return self


@pytest.fixture(autouse=True)
def long_home(tmp_path, monkeypatch):
    """A home of its own for each test, too long for a socket's address."""
    home = tmp_path / ("home" * 30)
    home.mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path.home() / ".cache"))  # for the models' graphs
    monkeypatch.setenv("HOME", str(home))


@pytest.fixture
def serve(store, project):
    """Start a server, as a client does. `prelude` is Python that it runs first."""

    def start(*options, prelude="", folder=project, store=store, **variables):
        program = f"{NO_DELAY}\n{prelude}\nfrom ecphora.cli import main; main()"
        command = [sys.executable, "-c", program, "mcp", *options]
        process = subprocess.Popen(
            [*command, "--store", store] if store else command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            cwd=folder,
            env={name: value for name, value in (os.environ | variables).items() if value},
            start_new_session=True,
        )
        servers.enter_context(process)
        servers.callback(process.kill)
        wire = Wire(process)
        wire.greet()
        wire.send("tools/list")
        wire.read()
        return wire

    with ExitStack() as servers:
        yield start


@pytest.fixture
def chat(project, store):
    return lambda id="a", *options, **variables: Chat(id, project, store, *options, **variables)


@pytest.fixture
def no_models(monkeypatch):
    monkeypatch.setenv("ECPHORA_EMBEDDER", "none")


def socket_files():
    return sorted(Path(sockets.socket_folder()).iterdir())


def waiting_writes():
    return list(data_folder().glob("inbox/*/*.json"))


def actions(store, name):
    with Brain(store, name, embedder=None) as brain:
        return sorted(attempt.action for attempt in brain.attempts())


def fix_an_error(chat):
    chat.fails("make test", NO_SPACE)
    chat.passes("docker system prune -f")
    chat.passes("make test")


def test_a_week_of_work_gets_the_same_answers_with_and_without_a_server(serve, project, tmp_path):
    def week(store):
        with Brain(store) as personal, personal.sibling(project_brain(project)) as shop:
            personal.remember("I prefer short answers.", who="user", at="2026-01-05")
            shop.remember("The staging database is on port 5544.", at="2026-01-06")
        monday, friday = Chat("monday", project, store), Chat("friday", project, store)
        if store.name == "served.db":
            serve(store=store)
            monday.once_served()
        told = [monday.say("We decided to keep prices in integer cents, never in floats.")]
        told += [monday.say("Which port is the staging database on?") for _ in range(2)]
        fix_an_error(monday)
        told += [friday.start(), friday.fails("make dist", NO_SPACE)]
        told += [friday.fails("cargo build", "error[E0308]: mismatched types") for _ in range(3)]
        told.append(friday.about_to_run("cargo build"))
        without_ids = [re.sub(r"#\w+|\d\d:\d\d", "", text or "") for text in told]
        return without_ids, set(monday.served + friday.served)

    (alone, served_then), (beside, served_now) = map(
        week, (tmp_path / "a.db", tmp_path / "served.db")
    )
    assert (served_then, served_now, faults()) == ({False}, {True}, [])
    assert beside == alone
    for words in ("5544", "integer cents", "short answers", "prune", "failed the last 3 times"):
        assert words in "".join(beside)
    assert not beside[2], "nothing is told twice"


def test_a_relayed_hook_imports_next_to_nothing(no_models, serve, chat):
    serve()
    hook = chat().once_served()
    hook.say("Always squash commits.")
    bare = subprocess.run([*hook.command[:3], "-c", "import runpy"], capture_output=True, text=True)
    added = hook.imported - {line.rpartition("|")[2].strip() for line in bare.stderr.splitlines()}
    assert {name for name in added if "ecphora" not in name} <= {"_socket", "select"}


def test_only_the_user_can_reach_the_socket(no_models, serve, chat):
    serve()
    hook = chat().once_served()
    (path,) = socket_files()
    assert [file.stat().st_mode & 0o777 for file in (path.parent, path)] == [0o700, 0o600]

    path.parent.chmod(0o770)
    assert not hook.is_served()
    serve()
    assert socket_files() == [path], "a server doesn't listen there either"

    path.parent.chmod(0o700)
    path.parent.symlink_to(path.parent.rename(path.parent.with_name("elsewhere")))
    assert not hook.is_served()


@pytest.mark.skipif(sys.platform not in ("linux", "darwin"), reason="it can't tell who a peer is")
def test_neither_side_talks_to_another_user(no_models, serve, chat, monkeypatch):
    server = serve()
    chat().once_served()
    (connection,) = sockets.connect_to_all()
    connection.close()
    server.close()

    # Only root could be two users. So each side in turn is made to think that it is someone else.
    serve(
        prelude="import os, threading\nme = os.geteuid()\n"
        "os.geteuid = lambda: me + (threading.current_thread() != threading.main_thread())"
    )
    (connection,) = sockets.connect_to_all()
    with closing(connection):
        connection.settimeout(30)
        assert connection.recv(100) == b""

    ids = iter([os.geteuid(), os.geteuid() + 1])  # for the folder, and then for the server
    with monkeypatch.context() as patch:
        patch.setattr(os, "geteuid", lambda: next(ids))
        assert sockets.connect_to_all() == []


def test_a_server_answers_only_as_the_hook_itself_would(no_models, serve, chat, project, tmp_path):
    serve()
    chat().once_served()
    other = str(tmp_path / "other")
    shutil.copytree(Path(ecphora.__file__).parent, tmp_path / "copy" / "ecphora")
    strangers = [
        Chat("a", project, tmp_path / "other.db"),
        chat("a", "--embedder", "multilingual"),
        chat("a", "--reader", "none"),
        chat(ECPHORA_EMBEDDER=""),
        chat(ECPHORA_READER="none"),
        chat(ECPHORA_ENRICH_MODEL="small"),
        chat(XDG_DATA_HOME=other),
        chat(XDG_CACHE_HOME=other),
        chat(HF_HUB_CACHE=other),
        chat(PYTHONPATH=str(tmp_path / "copy")),
    ]
    assert [hook.is_served() for hook in strangers] == [False] * len(strangers)
    assert Chat("a", project, "../brain.db", "--embedder=none", ECPHORA_EMBEDDER="").is_served()


def test_a_server_that_was_given_fewer_variables_is_found(
    no_models, serve, chat, tmp_path, monkeypatch
):
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name)
    serve(store=None, TMPDIR="")
    usual = str(data_folder().parent)
    hook = chat(XDG_DATA_HOME=usual, XDG_RUNTIME_DIR=str(tmp_path), TMPDIR=str(tmp_path))
    del hook.command[-2:]  # the default store
    hook.once_served().passes("make")
    assert hook.served == [True]
    assert actions(data_folder() / "ecphora.db", project_brain(hook.folder)) == ["make"]


def test_the_brain_is_the_hooks_and_never_the_servers(no_models, serve, chat, store, project):
    serve(prelude=AT_ONCE, ECPHORA_BRAIN="servers", CLAUDE_PROJECT_DIR="/")
    hooks = {
        project_brain(project): chat(),
        "by-option": chat("a", "--brain", "by-option"),
        "by-variable": chat(ECPHORA_BRAIN="by-variable"),
        "default": chat(CLAUDE_PROJECT_DIR=".."),
    }
    for name, hook in hooks.items():
        hook.once_served().passes(f"make {name}")
        assert (hook.served, actions(store, name)) == ([True], [f"make {name}"])
    assert actions(store, "servers") == []


def test_the_server_that_has_the_brain_open_is_chosen(no_models, serve, chat, store, tmp_path):
    (blog := tmp_path / "blog").joinpath(".git").mkdir(parents=True)
    shop_server, _ = serve(), serve(prelude=AT_ONCE, folder=blog)
    hook = chat().once_served()
    Chat("b", blog, store).once_served()
    assert all(hook.is_served() for _ in range(5))

    shop_server.close()
    assert not hook.is_served(), "the other server had never opened it"
    hook.once_served()


def test_a_new_clients_first_hooks_make_no_other_server_open_its_brain(
    no_models, serve, chat, store, tmp_path
):
    (blog := tmp_path / "blog").joinpath(".git").mkdir(parents=True)
    serve()
    chat().once_served()
    newcomer = Chat("b", blog, store)
    newcomer.start()
    newcomer.about_to_run("ls")
    time.sleep(1)  # long enough to open an empty brain
    assert not newcomer.is_served()


def test_a_store_that_was_away_at_the_start_is_served_when_it_is_back(
    no_models, serve, chat, store
):
    store.mkdir()
    serve(prelude=AT_ONCE)
    time.sleep(1)  # until it has tried
    assert not chat().is_served()
    store.rmdir()
    chat().once_served()


@pytest.mark.parametrize("ending", [None, "SIGTERM", "SIGINT", "SIGHUP"])
def test_a_server_leaves_no_socket_and_no_process(no_models, serve, chat, ending):
    server = serve()
    hook = chat().once_served()
    if ending:
        server.process.send_signal(getattr(signal, ending))
        assert server.process.wait(30) == -getattr(signal, ending)
    else:
        server.close()
    assert socket_files() == []
    with pytest.raises(ProcessLookupError):
        os.killpg(server.process.pid, 0)
    assert not hook.is_served()


@pytest.mark.parametrize("cleaner", ["hook", "server"])
def test_the_socket_of_a_killed_server_is_cleared(no_models, serve, chat, cleaner):
    killed = serve().process
    killed.kill()
    killed.wait()
    (stale,) = socket_files()
    chat().passes("ls") if cleaner == "hook" else serve()
    assert stale not in socket_files()


def test_a_write_is_on_disk_when_the_hook_exits(no_models, serve, chat, store, project):
    never_stores = (
        "import time, ecphora.admin.inbox as i; i._store_write = lambda *_: time.sleep(99)"
    )
    server = serve(prelude=never_stores)
    hook = chat().once_served()
    hook.passes("make")
    server.process.kill()
    assert (hook.served, len(waiting_writes())) == ([True], 1)
    assert actions(store, project_brain(project)) == ["make"]


@pytest.mark.parametrize(
    "mishap",
    [
        "os.kill(os.getpid(), signal.SIGKILL)",
        "os.kill(os.getpid(), signal.SIGSTOP)",
        "time.sleep(9)",
    ],
)
def test_a_server_that_fails_halfway_loses_and_doubles_nothing(
    no_models, serve, chat, store, project, mishap
):
    fix_an_error(chat("monday"))
    server = serve(prelude=AT_SUGGEST.format(mishap))
    hook = chat("friday").once_served()
    assert hook.fails("make dist", NO_SPACE).count("docker system prune") == 1
    assert hook.served == [False] and not hook.is_served()
    if "KILL" not in mishap:
        server.process.send_signal(signal.SIGCONT)
        hook.once_served()
        server.close()
    assert (actions(store, project_brain(project)).count("make dist"), faults()) == (1, [])


def test_what_a_server_found_before_it_died_is_told_once(no_models, serve, chat, shop):
    shop.remember("Backups fail when there is no space left on the device.")
    serve(prelude=AT_SUGGEST.format("os.kill(os.getpid(), signal.SIGKILL)"))
    hook = chat().once_served()
    prompt = f"Why do backups fail?\n{NO_SPACE}"
    assert hook.say(prompt).count("Backups fail") == 1
    assert hook.served == [False]


@pytest.mark.parametrize("prompt", ["yes", "The export runs at night."])
def test_a_prompt_that_a_dying_server_had_queued_is_kept_once(no_models, serve, chat, shop, prompt):
    prelude = """if True:
        import os, ecphora.hooks.exchange
        def respond(event, real=ecphora.hooks.exchange.respond):
            yield from real(event)
            if event.kind == "prompt": os._exit(1)
        ecphora.hooks.exchange.respond = respond
    """
    server = serve(prelude=prelude)
    chat().once_served().say(prompt)
    assert server.process.wait() == 1
    assert ([memory.text for memory in shop.memories(history=True)], waiting_writes()) == (
        [prompt],
        [],
    )


def test_a_stopped_server_does_nothing_later_and_holds_up_no_other(
    no_models, serve, chat, store, project
):
    stopped = serve()
    hook = chat().once_served()
    stopped.process.send_signal(signal.SIGSTOP)
    hook.passes("make one", output="x" * 2_000_000)
    serve()
    hook.once_served().passes("make two", output="x" * 2_000_000)
    stopped.process.send_signal(signal.SIGCONT)
    stopped.close()
    assert hook.served == [False, True]
    assert actions(store, project_brain(project)) == ["make one", "make two"]


def test_hooks_work_alone_while_the_server_loads(serve, chat, tmp_path, monkeypatch):
    slow = "import os, time\nif mark := os.getenv('SLOW'):\n    os.mkdir(mark); time.sleep(999)\n"
    (tmp_path / "slow.py").write_text(f"{slow}def embed(texts): return [[1, 2]] * len(texts)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("ECPHORA_EMBEDDER", "slow:embed")
    server = serve(SLOW=str(tmp_path / "loading"))
    until((tmp_path / "loading").exists, "the server to start loading")
    hook = chat()
    hook.say("From now on, always use pnpm.")
    assert "pnpm" in chat("b").start() and hook.served == [False]
    server.close()


def test_a_locked_store_gives_its_memories_and_gets_the_writes_later(
    no_models, serve, chat, shop, store
):
    shop.remember("The staging database is on port 5544.")
    serve()
    hook = chat().once_served()
    with closing(sqlite3.connect(store)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "5544" in hook.say("Which port is the staging database on?")
        hook.passes("make")
        assert waiting_writes()
    hook.about_to_run("make")
    assert [attempt.action for attempt in shop.attempts()] == ["make"]
    assert (hook.served, waiting_writes(), faults()) == ([True] * 3, [], [])


def test_a_store_that_was_deleted_is_made_anew(no_models, serve, chat, store, project):
    serve()
    hook = chat().once_served()
    for file in store.parent.glob(f"{store.name}*"):
        file.unlink()
    hook.passes("make")
    assert actions(store, project_brain(project)) == ["make"]


def test_many_events_at_once_drop_nothing_and_double_nothing(
    no_models, serve, chat, store, project
):
    server = serve()
    hook = chat().once_served()
    commands = sorted(f"make part{number}" for number in range(24))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda command: chat().passes(command), commands))
    assert hook.is_served()
    server.close()
    assert (actions(store, project_brain(project)), faults()) == (commands, [])


def test_busy_hooks_do_not_put_off_sleep_and_do_not_wait_for_it(
    no_models, serve, chat, shop, tmp_path
):
    mark = tmp_path / "asleep"
    slow_sleep = f"""if True:
        import os, time, ecphora
        def sleep(brain, real=ecphora.Brain.sleep):
            os.mkdir({str(mark)!r})
            while os.path.exists({str(mark)!r}): time.sleep(0.05)
            real(brain)
        ecphora.Brain.sleep = sleep
    """
    serve("--sleep-after", "2", prelude=slow_sleep)
    hook = chat().once_served()
    shop.remember_many(f"Parcel {number} went to depot {number % 7}." for number in range(300))
    until(lambda: hook.about_to_run("make") or mark.exists(), "the sleep")
    assert not hook.is_served()
    mark.rmdir()
    until(shop.last_sleep, "the end of the sleep")
    hook.once_served()


def test_slow_work_runs_after_the_reply_and_its_faults_are_logged(no_models, serve, chat, tmp_path):
    gate = tmp_path / "gate"
    prelude = f"""if True:
        import os, time, ecphora.hooks.exchange
        def work():
            while not os.path.exists({str(gate)!r}): time.sleep(0.05)
            int("Quillon")
        def respond(event):
            if event.kind == "start":
                event.brains.later(work)
                yield "Hello."
                raise KeyError("Quillon")
        ecphora.hooks.exchange.respond = respond
    """
    serve(prelude=prelude)
    assert chat().once_served().start() == "Hello."
    assert [fault["event"] for fault in faults()] == ["SessionStart"]
    gate.touch()
    until(lambda: len(faults()) == 2, "the slow work")
    assert "ValueError in work" in faults()[1]["error"] and "Quillon" not in str(faults())


def test_bad_input_is_logged_once_and_harms_no_server(no_models, serve, chat):
    serve()
    hook = chat().once_served()
    done = subprocess.run(hook.command, input=b'{"hook_event', capture_output=True)
    assert (done.returncode, done.stdout, len(faults())) == (0, b"", 1)
    (connection,) = sockets.connect_to_all()
    with closing(connection):
        connection.sendall(b"\0\0\0\3???")
    assert hook.is_served()


def test_input_that_comes_slowly_is_not_lost(no_models, serve, chat, store, project):
    serve()
    hook = chat().once_served()
    event = hook.event("PostToolUse", tool_name="Bash", tool_input={"command": "make"})
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL, "bufsize": 0}
    with subprocess.Popen(hook.command, **pipes) as process:
        process.stdin.write(event[:20])
        time.sleep(1.5)
        process.stdin.write(event[20:])
    assert actions(store, project_brain(project)) == ["make"]


def test_a_server_downloads_nothing_for_a_hook(hub, serve, chat):
    serve()
    hook = chat().once_served()
    hook.say("Always run the linter before a commit.")
    assert "linter" in chat("b").start()
    assert (hook.served, hub.requests) == ([True], [])
    assert "model" in faults()[0]["error"]


def test_each_conversation_hears_once_of_a_missing_reader(no_reader, serve, chat, shop):
    shop.remember_many(["The linter runs before each commit.", "The linter is slow on Windows."])
    serve()
    for hook in (chat("a").once_served(), chat("b")):
        told = [hook.say("When does the linter run?") or "" for _ in range(2)]
        assert (["`ecphora doctor`" in text for text in told], hook.served) == (
            [True, False],
            [True, True],
        )
    assert (no_reader.requests, faults()) == ([], [])


@given(st.lists(st.text(st.characters()) | st.binary() | st.dictionaries(st.text(), st.text())))
def test_messages_arrive_as_they_were_sent(messages):
    one, other = socket.socketpair()
    with one, other:
        for message in messages:
            sockets.send(one, message)
            assert sockets.receive(other) == message
        one.close()
        with pytest.raises(ConnectionError):
            sockets.receive(other)
