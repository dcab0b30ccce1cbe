"""Answer hooks' events inside an MCP server, whose models and indexes are already loaded.

`sockets.py` describes the messages. A hook that gets no answer works alone, so wherever the server
could not give the same answer, or give it quickly, it declines.
"""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from ecphora.hooks import sockets
from ecphora.hooks.brains import Brains, Loans
from ecphora.hooks.exchange import Exchange, Request
from ecphora.hooks.faults import describe_fault, diverted_warnings, log_fault
from ecphora.hooks.setups import setup_of, store_of
from ecphora.hooks.socket_file import listening_socket
from ecphora.projects import PERSONAL_BRAIN

if TYPE_CHECKING:
    from ecphora import Brain

_WARM_UP_DELAY_SECONDS = 1.0  # the client is still starting, and may only be checking the server
# A client's first hooks run before its own server is up. Another project's server that opened the
# brain for them would only hold a second copy of the index.
_OWN_SERVER_SECONDS = 10.0
_ACCEPT_PAUSE_SECONDS = 0.1
_SAMPLE = "Which port does the staging database use?"

_log = logging.getLogger("ecphora")


class Pool(Protocol):
    """The server's open brains."""

    @property
    def is_sleeping(self) -> bool: ...

    def use_for_hook(self, name: str) -> AbstractContextManager["Brain"]: ...


class Listener:
    """`options` are the server's --store, --embedder and --reader."""

    def __init__(self, pool: Pool, options: Mapping[str, str | None]) -> None:
        self._pool = pool
        self._options = options
        self._is_warm: dict[str, bool] = {}  # by the brain's name; False while it is loading
        self._first_asked: dict[tuple[str, str], float] = {}  # by unopened brain and conversation
        self._store_file: int | None = None
        self._started_at: dict[socket.socket, float] = {}  # of the events that have no reply yet
        self._is_listening = False
        self._stopped = threading.Event()

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Listen during the block, if that is possible. Enter it before any thread is started."""
        with ExitStack() as stack:
            try:
                if sockets.ARE_AVAILABLE and self._read_setup():
                    server = stack.enter_context(listening_socket())
                    stack.callback(self._stopped.set)
                    threading.Thread(target=self._accept, args=[server], daemon=True).start()
                    self._is_listening = True
            except (OSError, RuntimeError) as error:  # a user may have no home folder
                _log.warning("Hooks will be slower, since they can't reach this server: %s", error)
            yield

    def warm_up(self, names: Sequence[str]) -> None:
        """Load these brains and their models in the background. Until then, hooks work alone."""
        # A hook reads the personal brain along with any other, so that comes first.
        wanted = dict.fromkeys([PERSONAL_BRAIN, *names])
        if self._is_listening and (new := [name for name in wanted if name not in self._is_warm]):
            self._is_warm |= dict.fromkeys(new, False)
            self._in_thread(partial(self._warm, new))

    def _read_setup(self) -> bool:
        """False if no hook could share the server's store."""
        brains = Brains.named(self._options, os.environ, str(Path.cwd()))
        self._store = store_of(brains)
        self._setup = setup_of(brains, os.environ)
        self._installation = sockets.installation()
        return self._store != ":memory:"

    def _in_thread(self, work: Callable[[], None]) -> None:
        # Not a daemon: one that is inside a model when Python exits can crash the process.
        if not self._stopped.is_set():
            threading.Thread(target=work, daemon=False).start()

    def _accept(self, server: socket.socket) -> None:
        while not self._stopped.is_set():
            try:
                self._in_thread(partial(self._serve, server.accept()[0]))
            except (OSError, RuntimeError):  # out of descriptors or threads, for now
                time.sleep(_ACCEPT_PAUSE_SECONDS)

    def _serve(self, hook: socket.socket) -> None:
        loans = Loans(self._store, self._pool.use_for_hook)
        with hook:
            try:
                exchange = self._agree(hook, loans)
            except Exception:  # the hook has gone, or will meet the same fault alone and log it
                return
            if exchange is None:
                return
            self._started_at[hook] = time.monotonic()
            try:
                _answer(hook, exchange)
            finally:
                del self._started_at[hook]
        for work in loans.after_reply():
            with _logging_faults(exchange):
                work()

    def _agree(self, hook: socket.socket, loans: Loans) -> Exchange | None:
        """The hook's event, if this server can answer it and the hook has chosen it."""
        if not sockets.is_this_user(hook):
            return None
        hook.settimeout(sockets.ANSWER_SECONDS)
        sockets.send(hook, sockets.HELLO)
        offer = sockets.receive(hook)
        if not isinstance(offer, list) or offer[0] != self._installation:
            return None
        request = Request(*offer[1:])
        exchange = Exchange(request, loans)
        if setup_of(exchange.brains, request.environment) != self._setup or self._has_lost_store():
            return None
        event = exchange.event
        name = event.brain_name if event else PERSONAL_BRAIN
        verdict = self._verdict(name)
        sockets.send(hook, verdict)
        if sockets.receive(hook) != sockets.GO:
            return None
        if event and verdict == sockets.UNOPENED:
            now = time.monotonic()
            first_asked = self._first_asked.setdefault((name, event.conversation), now)
            if now - first_asked >= _OWN_SERVER_SECONDS and event.kind != "start":
                self.warm_up([name])
        return exchange if verdict == sockets.READY else None

    def _verdict(self, name: str) -> str:
        are_warm = [self._is_warm.get(PERSONAL_BRAIN), self._is_warm.get(name)]
        if None in are_warm:
            return sockets.UNOPENED
        overdue = time.monotonic() - sockets.ANSWER_SECONDS
        is_stuck = any(started < overdue for started in list(self._started_at.values()))
        # A sleep holds the brain and the interpreter for seconds at a time.
        is_busy = is_stuck or self._pool.is_sleeping or not all(are_warm)
        return sockets.BUSY if is_busy else sockets.READY

    def _has_lost_store(self) -> bool:
        """Whether the store's file was deleted or replaced: the server still has the old one."""
        return self._store_file is not None and self._store_file != _file_id(self._store)

    def _warm(self, names: list[str]) -> None:
        self._stopped.wait(_WARM_UP_DELAY_SECONDS)
        for name in names:
            if self._stopped.is_set():
                return
            try:
                loans = Loans(self._store, self._pool.use_for_hook)
                with loans.borrow(name, by_meaning=True) as brain:
                    self._store_file = self._store_file or _file_id(self._store)
                    _exercise(brain)
                self._is_warm[name] = True
            except Exception as fault:  # it is tried again when hooks ask for it
                _log.warning("The brain %s is not ready for hooks: %s", name, describe_fault(fault))
                del self._is_warm[name]


def _answer(hook: socket.socket, exchange: Exchange) -> None:
    """Journals and the inbox are written before the reply, so the next event finds them."""
    parts = []
    with _logging_faults(exchange):
        for part in exchange.texts():
            # Sent before the handler marks it as told, in case the server then fails.
            if not _try_to_send(hook, part):
                return
            parts.append(part)
    with _logging_faults(exchange):
        _try_to_send(hook, exchange.reply(parts))


def _try_to_send(hook: socket.socket, message: str | bytes) -> bool:
    """False if the hook has given up, or was killed."""
    with suppress(OSError):
        sockets.send(hook, message)
        return True
    return False


@contextmanager
def _logging_faults(exchange: Exchange) -> Iterator[None]:
    try:
        yield
    except Exception as fault:
        log_fault(exchange.event_name, describe_fault(fault))


def _exercise(brain: "Brain") -> None:
    """Load the index, the models and the modules that events need. It stores nothing."""
    from ecphora.brain import load_models
    from ecphora.context.results import Unasked
    from ecphora.language.secrets import mask_secrets

    # A hook that needs a missing model will say so.
    with diverted_warnings("ecphora", _ignore), diverted_warnings("ecphora.reader", _ignore):
        load_models(brain)
        brain.context(Unasked(episode=_SAMPLE), preview=True)
        brain.context(Unasked(episode=_SAMPLE, prompt=mask_secrets(_SAMPLE)), preview=True)
        brain.suggest(_SAMPLE)


def _ignore(_warning: str) -> None:
    pass


def _file_id(store: str) -> int | None:
    try:
        return Path(store).stat().st_ino
    except OSError:  # it is gone, or is a URL
        return None
