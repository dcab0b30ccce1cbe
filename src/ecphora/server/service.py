"""Run an operation for a caller, if the server offers it and the caller's token allows it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ecphora.operations import OPERATIONS, Operation
from ecphora.projects import PERSONAL_BRAIN
from ecphora.server.arguments import validate_arguments
from ecphora.server.brains import BrainPool
from ecphora.server.tokens import ForbiddenError, Grant
from ecphora.server.training import train_within


class Service:
    """Checks permissions and runs operations, for both MCP and HTTP.

    `default_brains` are used when a call names no brain. They are the project's brain and the
    personal one, or else a single brain. `folders` are the folders that the `train` operation may
    read from. With `lacks_project`, an MCP client is asked which project it has open.
    """

    def __init__(
        self,
        brains: BrainPool,
        *,
        default_brains: Sequence[str] = (PERSONAL_BRAIN,),
        lacks_project: bool = False,
        allow_erase: bool = False,
        folders: Sequence[Path] = (),
    ) -> None:
        self.brains = brains
        self.default_brains = tuple(default_brains)
        self.lacks_project = lacks_project
        self.allow_erase = allow_erase
        self.folders = tuple(folders)
        self.operations = {**OPERATIONS, "train": train_within(folders)}

    def default_brains_for(self, grant: Grant) -> list[str]:
        """The default brains that the token allows, or else the first brain that the token lists.

        A token may list only patterns, such as `team-*`, that match no default brain. Then the
        server's first default is returned, and `authorize` refuses the call.
        """
        covered = [name for name in self.default_brains if grant.covers(name)]
        named = [name for name in grant.brains if not name.endswith("*")]
        return covered or named[:1] or [self.default_brains[0]]

    def run(
        self, operation: Operation, raw_arguments: Mapping[str, Any], name: str, grant: Grant
    ) -> Any:
        """The operation's result on the named brain. It blocks, so call it in a thread."""
        if operation.name == "brains":
            return [name for name in self.brains.names() if grant.covers(name)]
        arguments = self.authorize(operation, raw_arguments, name, grant)
        with self.brains.use(name, writes=operation.effect != "read") as brain:
            return operation.run(brain, **arguments)

    def authorize(
        self, operation: Operation, raw_arguments: Mapping[str, Any], name: str, grant: Grant
    ) -> dict[str, Any]:
        """Check that the caller may run the operation, and return its validated arguments."""
        grant.require(name, write=operation.effect != "read")
        if operation.effect == "destructive" and not self.allow_erase:
            raise ForbiddenError(
                f"{operation.name} is off: use forget, or start the server with --allow-erase."
            )
        arguments = validate_arguments(operation, raw_arguments)
        if operation.name == "drop":
            grant.require(arguments.get("name") or name, write=True)
        elif operation.whole_store and "*" not in grant.brains:
            raise ForbiddenError(f"{operation.name} reaches other brains: use a token for *.")
        if operation.name == "context" and not grant.write:
            arguments["preview"] = True  # otherwise it would strengthen memories, which is a write
        return arguments
