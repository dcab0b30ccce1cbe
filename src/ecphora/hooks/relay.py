"""Hand a hook's event to a running MCP server. Like `sockets.py`, it imports nothing slow."""

import _socket
import os
import select
import sys
import time

from ecphora.hooks import sockets

_VARIABLE_PREFIXES = ("CLAUDE_", "CURSOR_", "GEMINI_", "CODEX_", "OPENCODE_", "ECPHORA_")
# These choose the folders of the data, the cache and the models, and a new brain's time zone.
_VARIABLES = ("XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "TZ")
_OFFER_SECONDS = 0.5  # for servers to say whether they will answer; it takes them a millisecond
_INPUT_SECONDS = 1.0
_CHUNK_BYTES = 1 << 16


class Relay:
    """One event's way to a server. If it gets no answer, the hook goes on from what is here."""

    def __init__(self, words: list[str]) -> None:
        self.started_at = time.monotonic()
        self.input = b""  # as much of standard input as has been read
        self.parts: list[str] = []  # what a server found before it failed, and has marked as told
        self._words = words
        self._event_id = f"{time.time_ns():020d}-{os.urandom(8).hex()}"

    def request(self) -> tuple[str, list[str], str, dict[str, str], bytes]:
        """The fields of a `Request`."""
        try:
            folder = os.getcwd()
        except OSError:  # it has been deleted
            folder = ""
        environment = {
            name: os.environ[name]
            for name in os.environ
            if name.startswith(_VARIABLE_PREFIXES) or name in _VARIABLES
        }
        return self._event_id, self._words, folder, environment, self.input

    def exit_if_answered(self) -> None:
        """If a server answers the event, print its reply and end the process."""
        if not sockets.ARE_AVAILABLE or sys.stdin is None or sys.stdin.isatty():
            return
        connections = []
        try:
            connections = sockets.connect_to_all()
            if connections and self._read_input() and (server := self._choose(connections)):
                self._print_answer(server)
        except Exception:
            pass  # whatever went wrong, the hook can still work alone
        finally:
            for connection in connections:
                connection.close()

    def _read_input(self) -> bool:
        """False if the input is slow to end. A lone hook has a deadline for that."""
        deadline = time.monotonic() + _INPUT_SECONDS
        chunks = [b""]
        while is_readable := select.select([0], [], [], _seconds_until(deadline))[0]:
            chunks.append(os.read(0, _CHUNK_BYTES))
            if not chunks[-1] or time.monotonic() > deadline:
                break
        self.input = b"".join(chunks)
        return bool(is_readable) and not chunks[-1]

    def _choose(self, connections: list[_socket.socket]) -> _socket.socket | None:
        """The first server that is ready. If none has the event's brain, one is told to open it."""
        deadline = time.monotonic() + _OFFER_SECONDS
        offer = [sockets.installation(), *self.request()]
        verdicts = {}
        waiting = list(connections)
        # All are heard at once, so that one that is stopped holds up no other.
        while waiting and (heard := select.select(waiting, [], [], _seconds_until(deadline))[0]):
            server = heard[0]
            try:
                server.settimeout(_seconds_until(deadline))
                message = sockets.receive(server)
                if message == sockets.HELLO:
                    sockets.send(server, offer)
                    continue
                if message == sockets.READY:
                    return server
                verdicts[message] = server
            except OSError:
                pass
            waiting.remove(server)
        if sockets.UNOPENED in verdicts and sockets.BUSY not in verdicts:
            sockets.send(verdicts[sockets.UNOPENED], sockets.GO)
        return None

    def _print_answer(self, server: _socket.socket) -> None:
        deadline = time.monotonic() + sockets.ANSWER_SECONDS
        sockets.send(server, sockets.GO)
        while True:
            server.settimeout(_seconds_until(deadline))
            message = sockets.receive(server)
            if isinstance(message, bytes):
                break
            self.parts.append(str(message))
        try:
            sys.stdout.buffer.write(message)
            sys.stdout.buffer.flush()
        finally:
            os._exit(0)


def _seconds_until(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0.0)
