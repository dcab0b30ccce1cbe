"""Lend an open brain's index to a hook's event or to an import."""

import logging
from collections.abc import Callable
from typing import TypeVar

from ecphora.core import Engine
from ecphora.core.embedder import BrainEmbedder
from ecphora.core.reader import BrainReader

M = TypeVar("M")


class _SharingEngine(Engine):
    """An engine that shares another's store, index and lock."""

    def __init__(self, lender: Engine) -> None:
        vars(self).update(vars(lender))
        # Enrichment has one thread for each engine, and must not get another with each loan.
        after_remember = lender.listeners.after_remember
        self.listeners = lender.listeners._replace(after_remember=lambda _: after_remember(lender))

    def close(self) -> None:
        """The index stays, since it is the lender's."""


class BorrowedEngine(_SharingEngine):
    """A hook's engine, which sees what a lone hook would see. It never downloads a model.

    Its models remember no earlier failure, so each borrower is warned of a missing one.
    """

    def __init__(self, lender: Engine, *, with_models: bool) -> None:
        super().__init__(lender)
        embedder = lender.embedder.choice if with_models else None
        self.embedder = BrainEmbedder(embedder, may_download=False)
        self.reader = _WarningReader("local" if with_models and lender.reader.choice else None)


class ImportingEngine(_SharingEngine):
    """An import's engine. Its memories and links record their file, so that they can be undone."""

    def __init__(self, lender: Engine, current_file: Callable[[], str]) -> None:
        super().__init__(lender)
        self._current_file = current_file

    def imported_from(self) -> str:
        return self._current_file()


class _WarningReader(BrainReader):
    """Warns whenever a model is missing, where another reader does so once in a process."""

    def _get(self, name: str, kind: Callable[[], M], variant: str = "") -> M | None:
        model = super()._get(name, kind, variant)
        if model is None and (trouble := self.trouble()):
            logging.getLogger("ecphora.reader").warning(trouble)
        return model
