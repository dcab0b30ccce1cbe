"""How a hook reaches the brains that its command line names: alone, or in a server."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from ecphora.hooks.faults import diverted_warnings, log_fault
from ecphora.settings import digest

if TYPE_CHECKING:
    from ecphora import Brain
    from ecphora.admin.inbox import PendingWrite

_MAX_LOCK_WAIT_SECONDS = 1.0  # the agent is waiting, and a write can be stored later
_NO_MODEL_MESSAGE = "A model could not be used, so the hook worked by words: run `ecphora doctor`."


class Loans:
    """The brains that a server lends to one event, and the work that waits for its reply."""

    def __init__(self, store: str, use: Callable[[str], AbstractContextManager["Brain"]]) -> None:
        self.store = store
        self.is_replied = False
        self.unclosed: dict[str, ExitStack] = {}  # by the brain's name; closing stores its writes
        self.later: list[Callable[[], object]] = []
        self._use = use

    @contextmanager
    def borrow(self, name: str, by_meaning: bool) -> Iterator["Brain"]:
        from ecphora.brain import borrow

        with self._use(name) as lender, borrow(lender, with_models=by_meaning) as brain:
            yield brain

    def after_reply(self) -> Iterator[Callable[[], object]]:
        """The work that has waited, in the order in which to do it."""
        self.is_replied = True
        yield from (stack.close for stack in self.unclosed.values())
        yield from self.later


class Brains(NamedTuple):
    store: str | None = None
    name: str | None = None  # of the one brain to use, whatever the project
    embedder: str = "default"
    reader: str = "default"
    # If a server fails halfway, the hook handles the event again, and must make the same writes.
    event_id: str = ""  # the time in nanoseconds, then a random part
    loans: Loans | None = None  # None in a hook that works alone

    @classmethod
    def named(
        cls, options: Mapping[str, str | None], environment: Mapping[str, str], folder: str
    ) -> "Brains":
        """What some options and variables name, in terms that mean the same in any process."""
        store = options.get("store") or environment.get("ECPHORA_STORE") or None
        if store and store != ":memory:" and "://" not in store:
            store = os.path.join(folder, os.path.expanduser(store))
        embedder = options.get("embedder") or "default"
        if embedder == "default":
            embedder = environment.get("ECPHORA_EMBEDDER") or "default"
        model_folder = os.path.join(folder, os.path.expanduser(embedder))
        if embedder not in ("default", "multilingual", "none") and os.path.isdir(model_folder):
            embedder = os.path.realpath(model_folder)
        has_reader = "none" not in (options.get("reader"), environment.get("ECPHORA_READER"))
        return cls(store, options.get("brain"), embedder, "default" if has_reader else "none")

    @property
    def event_time(self) -> datetime:
        """The time for a write to give as its own. It is the same if the event is handled again."""
        nanoseconds = self.event_id.partition("-")[0] or time.time_ns()
        return datetime.fromtimestamp(int(nanoseconds) / 1e9, UTC)

    @contextmanager
    def open(
        self, name: str, *, by_meaning: bool = False, writes: Sequence["PendingWrite"] = ()
    ) -> Iterator["Brain"]:
        """Open a brain. The embedding model is used only if `by_meaning` is set.

        `writes` are first saved to the brain's inbox on disk, so they survive a crash or a locked
        store. They are stored when the block ends (in a server, once the reply is sent), or else
        when the brain is next opened.
        """
        from ecphora.admin import inbox

        loans = self.loans
        if loans and not loans.is_replied and name in loans.unclosed:
            loans.unclosed.pop(name).close()
        self._name_by_event(writes)
        with ExitStack() as stack:
            stack.enter_context(_raising_errors_of(writes))
            store = loans.store if loans else self.store
            stack.enter_context(inbox.queued(store, name, writes))
            stack.enter_context(diverted_warnings("ecphora", _log_missing_model))
            yield stack.enter_context(self._open(name, by_meaning))
            if loans and not loans.is_replied and all(write.is_on_disk for write in writes):
                loans.unclosed.setdefault(name, ExitStack()).push(stack.pop_all())

    def later(self, work: Callable[[], object]) -> None:
        """Do slow work that gives the agent nothing, and that may be lost if the process ends.

        `work` opens its own brain, since a server runs it after the hook has ended.
        """
        if self.loans:
            self.loans.later.append(work)
        else:
            work()

    def _open(self, name: str, by_meaning: bool) -> AbstractContextManager["Brain"]:
        if self.loans:
            return self.loans.borrow(name, by_meaning)
        from ecphora import Brain

        embedder = self.embedder if by_meaning else None
        reader: Any = None if self.reader == "none" else "local"
        settings = {"lock_patience": _MAX_LOCK_WAIT_SECONDS}
        return Brain(self.store, name, embedder=embedder, reader=reader, settings=settings)

    def _name_by_event(self, writes: Sequence["PendingWrite"]) -> None:
        if not self.event_id:
            return
        moment = self.event_id.partition("-")[0]
        for position, write in enumerate(writes):
            id = digest(self.event_id, write.verb, json.dumps(write.arguments))[:16]
            write.file_stem = f"{moment}-{position:04d}-{id}"


@contextmanager
def _raising_errors_of(writes: Sequence["PendingWrite"]) -> Iterator[None]:
    yield
    for error in (write.error for write in writes):
        # A locked store is not worth logging: the write stays in the inbox until it is free.
        if error and "is locked" not in str(error):
            raise error


def _log_missing_model(_warning: str) -> None:
    # A fixed message, because the warning may quote the text that the model was given.
    log_fault("loading a model", _NO_MODEL_MESSAGE)
