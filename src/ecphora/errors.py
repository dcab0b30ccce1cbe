"""Every error that a user can cause. Each message says what was wrong and what to do."""


class EcphoraError(Exception):
    """The base of all of Ecphora's errors."""


class InputError(EcphoraError, ValueError):
    """An argument or a file is of the wrong type, unreadable, or past a limit."""


class NotFoundError(EcphoraError, LookupError):
    """Nothing has the given id or name."""


class StoreError(EcphoraError):
    """The store can't be opened, read or written."""


class FormatError(StoreError):
    """A file is not an Ecphora file, or was written by a newer version of Ecphora."""


class ModelError(EcphoraError):
    """The embedder or the enrichment model can't be loaded or reached, or gave a bad answer."""
