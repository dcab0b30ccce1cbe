"""Ecphora: long-term memory for AI agents.

This package and its subpackages list their names in `__init__.pyi`, and import a name only when it
is first used. A hook starts a new process for every prompt, so needless imports would delay it.
"""


def _read_names() -> None:
    """Replace the two functions below. That takes as long as Python's own start, so it waits."""
    import lazy_loader

    get, list_names, names = lazy_loader.attach_stub(__name__, __file__)
    globals().update(__getattr__=get, __dir__=list_names, __all__=names)


def __getattr__(name: str) -> object:
    _read_names()
    return globals()[name] if name == "__all__" else __getattr__(name)


def __dir__() -> list[str]:
    _read_names()
    return __dir__()
