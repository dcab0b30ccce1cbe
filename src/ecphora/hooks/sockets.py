"""The Unix sockets on which MCP servers listen for hooks, and the messages that pass over them.

    server: HELLO
    hook:   [installation, *the fields of a `Request`]
    server: READY, BUSY or UNOPENED. It hangs up if it would not answer as the hook itself would.
    hook:   GO, to one server only. Until then, no server does anything about the event.
    server: each text for the agent as it is found, then the bytes to print

Every hook imports this, so it uses only modules that are built into Python or already loaded.
`socket` and `json` would each take as long as Python's own start.
"""

import _socket
import marshal
import os
import sys

HELLO, GO = "hello", "go"
READY = "ready"  # the event's brain is open here
BUSY = "busy"  # it is open here or soon will be, but the hook is quicker alone for now
UNOPENED = "unopened"  # GO asks the server to open it, for later events

ARE_AVAILABLE = hasattr(_socket, "AF_UNIX") and hasattr(os, "getuid")
# How long a hook waits for its answer. A server takes under a tenth of this, unless it is stuck.
ANSWER_SECONDS = 3.0

_LENGTH_BYTES = 4
_MARSHAL_VERSION = 2  # every Python reads it
_CHUNK_BYTES = 1 << 20


def socket_folder() -> str:
    """It depends only on the home folder: a client may keep XDG_* and TMPDIR from its servers."""
    return os.path.expanduser("~/.cache/ecphora/sockets")


class InSocketFolder:
    """Makes it the current folder for a block, since a socket's path can't exceed about 100 bytes.

    Raises PermissionError unless it is this user's alone. No other thread may be running.
    """

    def __enter__(self) -> None:
        self._previous = os.getcwd()
        folder = os.open(socket_folder(), os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            status = os.fstat(folder)
            if status.st_uid != os.geteuid() or status.st_mode & 0o077:
                raise PermissionError(f"{socket_folder()} is open to other users.")
            os.fchdir(folder)
        finally:
            os.close(folder)

    def __exit__(self, *_: object) -> None:
        os.chdir(self._previous)


def connect_to_all() -> list[_socket.socket]:
    """Connect to this user's servers, and delete the sockets of those that were killed."""
    connections = []
    with InSocketFolder():
        for name in filter(str.isdecimal, os.listdir()):  # each is named by its server's process id
            connection = _socket.socket(_socket.AF_UNIX)
            connection.setblocking(False)  # a stopped server's queue may be full
            error = connection.connect_ex(name)
            if not error and is_this_user(connection):
                connections.append(connection)
                continue
            connection.close()
            if error:
                _delete_if_stale(name)
    return connections


def is_this_user(connection: _socket.socket) -> bool:
    """Whether the other end is this user's. Where the system can't say, the folder's mode does."""
    if sys.platform == "linux":
        credentials = connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    elif sys.platform == "darwin":
        credentials = connection.getsockopt(0, 1, 76)  # SOL_LOCAL, LOCAL_PEERCRED
    else:
        return True
    # The user's id is the second field of both `struct ucred` and `struct xucred`.
    return int.from_bytes(credentials[4:8], sys.byteorder) == os.geteuid()


def installation() -> str:
    """What differs for another copy of Ecphora, after an upgrade, and in another container."""
    code, root = os.stat(__file__), os.stat("/")
    return f"{code.st_dev} {code.st_ino} {code.st_ctime_ns} {root.st_dev} {root.st_ino}"


def send(connection: _socket.socket, message: object) -> None:
    body = marshal.dumps(message, _MARSHAL_VERSION)  # type: ignore[arg-type]
    connection.sendall(len(body).to_bytes(_LENGTH_BYTES) + body)


def receive(connection: _socket.socket) -> object:
    """The next message. Raises an OSError if the other end has hung up, or is too slow."""
    body = _read(connection, int.from_bytes(_read(connection, _LENGTH_BYTES)))
    try:
        return marshal.loads(body)
    except (EOFError, ValueError, TypeError):
        raise ConnectionError("The message is damaged.") from None


def _read(connection: _socket.socket, size: int) -> bytearray:
    received = bytearray()
    while len(received) < size:
        if not (chunk := connection.recv(min(size - len(received), _CHUNK_BYTES))):
            raise ConnectionError("The other end has hung up.")
        received += chunk
    return received


def _delete_if_stale(name: str) -> None:
    """A refusal is no proof: a server also refuses while it starts, or if its queue is full."""
    try:
        try:
            os.kill(int(name), 0)  # signal 0 only asks whether the process exists
        except (ProcessLookupError, PermissionError):  # another user's process has its id now
            os.unlink(name)
    except (OSError, OverflowError):
        pass  # another hook was first
