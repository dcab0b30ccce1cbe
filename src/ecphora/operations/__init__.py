"""Each verb, such as `recall`, defined once for the command line, MCP and HTTP.

An operation is a function that takes a brain, and whose other parameters are `Annotated[type,
help]`. Its docstring is the help that users and agents see. The `@operation` decorator adds it to
`OPERATIONS`, from which the commands, tools and routes are all made.

To add a group of operations, write a module like `upkeep` and import it here. Nothing in this
package imports the engine, so a server can list its tools before it opens a brain.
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
from ecphora.operations.table import OPERATIONS, Done, Operation, Parameter, to_json_data

__all__ = ["OPERATIONS", "Done", "Operation", "Parameter", "to_json_data"]
