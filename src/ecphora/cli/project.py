"""`ecphora project`: show or change a folder's brain, and whether hooks keep anything there."""

import os
import shlex
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ecphora.cli.terminal import Terminal
from ecphora.errors import InputError
from ecphora.projects.choices import Project, describe, set_capture, use_brain
from ecphora.projects.names import has_brain
from ecphora.settings import default_store


def project(
    terminal: Terminal,
    folder: Annotated[
        Path | None, Argument(help="A folder of the project. Default: the current one.")
    ] = None,
    capture: Annotated[
        Literal["on", "off"] | None, Option(help="Whether hooks store anything from it.")
    ] = None,
    use: Annotated[
        str | None, Option(metavar="BRAIN", help="Make it use this brain from now on.")
    ] = None,
) -> None:
    """Show or set a project's brain, and whether hooks capture.

    With capture off, hooks store nothing from the project, its worktrees or its clones. They still
    give memories.
    """
    path = Path(os.path.expanduser(folder or "."))  # noqa: PTH111 (Path.expanduser can raise)
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
        raise InputError(f"There is no folder at {str(path)!r}. Check the path.")
    path = path.resolve()
    if use is not None:
        use_brain(path, use)
        if has_brain(terminal.store or default_store(), use) is False:
            terminal.warn(f"The brain {use} is new. `ecphora brains` lists the others.")
    if capture:
        set_capture(path, is_on=capture == "on")
    found = describe(path, terminal.store, terminal.named_brain or os.environ.get("ECPHORA_BRAIN"))
    terminal.report(found, _text(found))
    if capture == "on" and not found.capture:
        raise InputError(f"Capture is still off here, because of {found.capture_off_by}.")


def _text(found: Project) -> str:
    capture = f"off, by {found.capture_off_by}: hooks give memories, and store nothing"
    if found.capture:
        capture = "on: hooks store prompts, replies, commands and fixes"
    lines = [
        f"folder   {found.folder}",
        f"brain    {found.brain}",
        f"why      {found.reason}",
        f"capture  {capture}",
    ]
    for name in found.related_brains:
        command = shlex.join(["ecphora", "project", found.folder, "--use", name])
        lines.append(f"If this is the same project as {name}, run: {command}")
    return "\n".join(lines)
