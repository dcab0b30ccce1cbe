"""Run enrichment in a background thread, so that a write never waits for the language model.

Each engine has at most one such thread, which ends when there is nothing left to read.
"""

import logging
import threading
import time
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from ecphora.core import Engine
from ecphora.errors import EcphoraError
from ecphora.forks import ProcessLock, in_child
from ecphora.graph.enrichment import enrich

_PAUSE_AFTER_FAILURE_SECONDS = 60.0

_log = logging.getLogger("ecphora")


@dataclass
class _ThreadState:
    has_new_memories: bool = False  # some were written since the thread last started to read
    is_running: bool = False
    paused_until: float = 0.0  # by `time.monotonic`

    @property
    def is_paused(self) -> bool:
        return time.monotonic() < self.paused_until


_states: WeakKeyDictionary[Engine, _ThreadState] = WeakKeyDictionary()
_states_lock = ProcessLock()
in_child(_states.clear)  # a forked child has none of its parent's threads


def enrich_later(engine: Engine) -> None:
    """Have the background thread read the new memories, and return at once.

    Progress is stored in the brain, so if the process exits first, a later process carries on.
    """
    with _states_lock:
        state = _states.setdefault(engine, _ThreadState())
        state.has_new_memories = True
        if state.is_running or state.is_paused:
            return
        state.is_running = True
    threading.Thread(target=_enrich_until_done, args=(engine, state), daemon=True).start()


def _enrich_until_done(engine: Engine, state: _ThreadState) -> None:
    while True:
        with _states_lock:
            if not state.has_new_memories or state.is_paused:
                state.is_running = False
                return
            state.has_new_memories = False
        try:
            enrich(engine)
        except EcphoraError as error:
            state.paused_until = time.monotonic() + _PAUSE_AFTER_FAILURE_SECONDS
            _log.warning("Enrichment is put off, and no memory is lost. %s", error)
