"""Run a client against the mock model. This is the first process in namespaces of its own.

It reads {"command", "script"} from standard input, and prints what happened as JSON. Whatever is
still running when it exits is ended by the kernel.
"""

import json
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from mock_model import MockModel

MAX_RUN_SECONDS = 180
MAX_EXIT_SECONDS = 10  # for a server to notice that its client has gone


def main():
    job = json.load(sys.stdin)
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "A network is in reach."
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    model = MockModel(job["script"])
    threading.Thread(target=model.serve_forever, daemon=True).start()
    # Not a pipe, which a process that was left behind would hold open.
    with tempfile.TemporaryFile("w+") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        code = subprocess.call(job["command"], timeout=MAX_RUN_SECONDS, **streams)
        output.seek(0)
        result = {"code": code, "output": output.read(), "requests": model.requests}
    deadline = time.monotonic() + MAX_EXIT_SECONDS
    while other_processes() and time.monotonic() < deadline:
        time.sleep(0.05)
    json.dump({**result, "left_running": other_processes()}, sys.stdout)


def other_processes():
    """Their command lines. A process that has ended has none."""
    commands = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if folder.name != "1" and (command := (folder / "cmdline").read_text()):
                commands.append(command.replace("\0", " "))
    return commands


if __name__ == "__main__":
    main()
