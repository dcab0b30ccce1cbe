"""Each verb, defined once. The command line, MCP and HTTP are all made from `OPERATIONS`.

An operation is a function of a brain whose other parameters are `Annotated[type, help]`. Its
docstring is its help, and the decorator gives its effect and its plain-text rendering. To add a
topic, write a module like `upkeep` and import it here. Nothing in this package loads the engine,
so a server can list its tools before it opens a brain.
"""

from ecphora.operations import (  # noqa: F401
    concepts,
    connecting,
    history,
    learning,
    packs,
    recalling,
    remembering,
    upkeep,
    working,
)
from ecphora.operations.table import OPERATIONS, Done, Operation, Parameter, as_data

__all__ = ["OPERATIONS", "Done", "Operation", "Parameter", "as_data"]
