"""What happened in a coding agent's client, in the same terms whichever client it is."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from ecphora.conversations.turns import episode_of
from ecphora.hooks.brains import Brains
from ecphora.projects import brain_for, is_capture_on

if TYPE_CHECKING:
    from ecphora import Brain
    from ecphora.admin.inbox import PendingWrite

Kind = Literal[
    "start",  # a conversation begins, is resumed, or has been compacted
    "subagent",  # a subagent begins
    "prompt",  # the user has sent a message
    "reply",  # the agent has finished its turn
    "before_command",
    "after_command",
    "edit",  # the agent has changed some files
]
Outcome = Literal[
    "passed",
    "failed",
    "unknown",  # the client gave no exit code
    "detached",  # it goes on in the background
    "interrupted",
]


class Edit(NamedTuple):
    path: str
    old: str = ""
    new: str = ""
    is_whole_file: bool = False  # `new` is all of the file


class Event(NamedTuple):
    kind: Kind
    client: str  # as in `ecphora install`
    conversation: str  # the client's id for it
    folder: str  # where the agent is now
    project: str = ""  # where the client was started, if it says so
    agent: str = ""  # the id of the subagent that this happened in, if it did
    text: str = ""  # the prompt, the reply or the command line
    is_resumed: bool = False  # of a start: the agent still has all that it was told
    outcome: Outcome = "unknown"
    output: str = ""  # of a command
    edits: tuple[Edit, ...] = ()
    can_tell: bool = True  # the client passes the hook's text on to the agent
    environment: Mapping[str, str] = os.environ  # the hook's, even if a server handles the event
    brains: Brains = Brains()

    @property
    def episode(self) -> str:
        return episode_of(self.client, self.conversation)

    @property
    def brain_name(self) -> str:
        """The --brain option, or else the brain of the folder that the client started in.

        The MCP server picks its brain by the same folder, so the two agree even after a `cd`.
        """
        folder = self.project or self.folder
        return self.brains.name or brain_for(folder, self.environment, self.brains.store)

    @property
    def has_named_brain(self) -> bool:
        return bool(self.brains.name or self.environment.get("ECPHORA_BRAIN"))

    @property
    def is_captured(self) -> bool:
        """If not, the user has turned capture off, and nothing may be stored."""
        return is_capture_on(self.project or self.folder, self.environment)

    def repo_path(self, path: str = "") -> str:
        """A path (by default the current folder) relative to the root of its git repository.

        The result is the same in every worktree. Outside a repository it is the full path.
        """
        full_path = Path(self.folder, path)
        for folder in (full_path, *full_path.parents):
            if os.path.exists(folder / ".git"):  # noqa: PTH110 (Path.exists can raise)
                return full_path.relative_to(folder).as_posix()
        return full_path.as_posix()

    def open_brain(
        self, *, by_meaning: bool = False, writes: Sequence["PendingWrite"] = ()
    ) -> AbstractContextManager["Brain"]:
        """Open the project's brain, as `Brains.open` does."""
        kept = writes if writes and self.is_captured else ()
        return self.brains.open(self.brain_name, by_meaning=by_meaning, writes=kept)
