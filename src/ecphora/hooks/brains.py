"""How a hook reaches the brains that its command line names."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from ecphora.hooks.faults import log_fault

if TYPE_CHECKING:
    from ecphora import Brain
    from ecphora.admin.inbox import PendingWrite

_MAX_LOCK_WAIT_SECONDS = 1.0  # the agent is waiting, and a write can be stored later
_NO_MODEL_MESSAGE = "A model could not be used, so the hook worked by words: run `ecphora doctor`."


class Brains(NamedTuple):
    store: str | None = None
    name: str | None = None  # of the one brain to use, whatever the project
    embedder: str = "default"
    reader: str = "default"

    @contextmanager
    def open(
        self, name: str, *, by_meaning: bool = False, writes: Sequence["PendingWrite"] = ()
    ) -> Iterator["Brain"]:
        """Open a brain. The embedding model is loaded only if `by_meaning` is set.

        `writes` are first saved to the brain's inbox on disk, so they survive a crash or a locked
        store. They are stored when the block ends, or else by the next process to open the brain.
        """
        from ecphora.admin import inbox

        with inbox.queued(self.store, name, writes), _warnings_to_fault_log():
            from ecphora import Brain

            embedder = self.embedder if by_meaning else None
            reader: Any = None if self.reader == "none" else "local"
            settings = {"lock_patience": _MAX_LOCK_WAIT_SECONDS}
            with Brain(
                self.store, name, embedder=embedder, reader=reader, settings=settings
            ) as brain:
                yield brain
        for error in (write.error for write in writes):
            # A locked store is not worth logging: the write stays in the inbox until it is free.
            if error and "is locked" not in str(error):
                raise error

    def later(self, work: Callable[[], object]) -> None:
        """Do slow work that gives the agent nothing, and that may be lost if the process ends.

        `work` opens its own brain, since it may run in another thread after the hook has ended.
        """
        work()


@contextmanager
def _warnings_to_fault_log() -> Iterator[None]:
    """Send the engine's warnings, such as for a missing model, to the fault log, not stderr."""
    import logging

    def log_instead_of_printing(record: logging.LogRecord) -> bool:
        # A fixed message, because the warning may quote the text that the model was given.
        log_fault("loading a model", _NO_MODEL_MESSAGE)
        return False

    logging.getLogger("ecphora").addFilter(log_instead_of_printing)
    try:
        yield
    finally:
        logging.getLogger("ecphora").removeFilter(log_instead_of_printing)
