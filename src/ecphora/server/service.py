"""Run an operation for a caller, if the server offers it and the caller's token allows it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ecphora.operations import OPERATIONS, Operation
from ecphora.projects import PERSONAL
from ecphora.server.arguments import checked
from ecphora.server.brains import Brains
from ecphora.server.tokens import ForbiddenError, Grant
from ecphora.server.training import train_within


class Service:
    """What MCP and HTTP share.

    `home` names the brains for a call that names none: a project's and the personal one, or just
    one. `folders` are those whose files may be read.
    """

    def __init__(
        self,
        brains: Brains,
        *,
        home: Sequence[str] = (PERSONAL,),
        allow_erase: bool = False,
        folders: Sequence[Path] = (),
    ) -> None:
        self.brains = brains
        self.home = tuple(home)
        self.allow_erase = allow_erase
        self.folders = tuple(folders)
        self.operations = {**OPERATIONS, "train": train_within(folders)}

    def home_for(self, grant: Grant) -> list[str]:
        """A token that is not for the server's own brains is at home in the first that it names."""
        covered = [name for name in self.home if grant.covers(name)]
        named = [name for name in grant.brains if not name.endswith("*")]
        return covered or named[:1] or [self.home[0]]

    def run(self, operation: Operation, given: Mapping[str, Any], name: str, grant: Grant) -> Any:
        """The operation's result on the named brain. It blocks, so call it in a thread."""
        if operation.name == "brains":
            return [name for name in self.brains.names() if grant.covers(name)]
        arguments = self.admit(operation, given, name, grant)
        with self.brains.use(name, writes=operation.effect != "read") as brain:
            return operation.run(brain, **arguments)

    def admit(
        self, operation: Operation, given: Mapping[str, Any], name: str, grant: Grant
    ) -> dict[str, Any]:
        """The arguments to run the operation with, or an error that says why it may not run."""
        grant.require(name, write=operation.effect != "read")
        if operation.effect == "destructive" and not self.allow_erase:
            raise ForbiddenError(
                f"{operation.name} is off: use forget, or start the server with --allow-erase."
            )
        arguments = checked(operation, given)
        if operation.name == "drop":
            grant.require(arguments.get("name") or name, write=True)
        elif operation.whole_store and "*" not in grant.brains:
            raise ForbiddenError(f"{operation.name} reaches other brains: use a token for *.")
        if operation.name == "context" and not grant.write:
            arguments["preview"] = True  # or else it would strengthen what it gives
        return arguments
