"""A server's socket file, which lasts no longer than the server."""

import os
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ecphora.hooks import sockets


@contextmanager
def listening_socket() -> Iterator[socket.socket]:
    """Listen during the block. Enter it in the main thread, before any other has started."""
    path = Path(sockets.socket_folder(), str(os.getpid()))
    server = _listen_at(path)

    def delete_and_die(number: int, _: object) -> None:
        _delete(path)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    # Clients end a server by a signal as often as by closing its input.
    fatal = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    numbers = [number for number in fatal if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, delete_and_die)
    try:
        yield server
    finally:
        _delete(path)
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _listen_at(path: Path) -> socket.socket:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for connection in sockets.connect_to_all():  # which clears the sockets of killed servers
        connection.close()
    server = socket.socket(socket.AF_UNIX)
    with sockets.InSocketFolder():
        path.unlink(missing_ok=True)  # a killed server may have had this process's id
        server.bind(path.name)
    path.chmod(0o600)
    server.listen()
    return server


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
