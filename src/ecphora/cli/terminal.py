"""`Terminal`, which gives a command the shared options, the brain, and safe ways to print."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import typer

from ecphora.cli import streams
from ecphora.operations.plain_text import escape_controls
from ecphora.projects import brain_for

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

    from ecphora import Brain

ReaderName = Literal["default", "local", "none"]


@dataclass
class Terminal:
    """One run of a command. Results go to standard output, and all else to standard error."""

    store: str | None = None
    named_brain: str | None = None  # the value of --brain, if it was given
    embedder: str = "default"
    named_reader: ReaderName | None = None  # the value of --reader, if it was given
    json: bool = False
    settings: dict[str, Any] | None = None
    resources: ExitStack = field(default_factory=ExitStack)  # closed when the command ends

    @property
    def brain_name(self) -> str:
        """The name from --brain or $ECPHORA_BRAIN, or else the project's or personal brain's."""
        return brain_for(store=self.store) if self.named_brain is None else self.named_brain

    @property
    def reader(self) -> ReaderName:
        return self.named_reader or "default"

    @property
    def local_reader(self) -> ReaderName:
        """The reader of a server. Each answers MCP calls, which must not wait for a download."""
        return "none" if self.reader == "none" else "local"

    @cached_property
    def brain(self) -> "Brain":
        """The brain, opened when it is first needed."""
        from ecphora import Brain

        brain = Brain(
            self.store,
            self.brain_name,
            embedder=self.embedder,
            reader=self.reader,
            settings=self.settings,
        )
        return self.resources.enter_context(brain)

    @cached_property
    def console(self) -> "Console":
        """The rich console. It escapes nothing, so stored text needs `escape_controls` first."""
        return _console(stderr=False)

    def print_text(self, text: str) -> None:
        """Print a result as plain text."""
        print(escape_controls(text), flush=True)

    def draw(self, drawing: "RenderableType") -> None:
        """Print a rich renderable, without the trailing spaces that rich pads its lines with."""
        # An old Windows console sets colours by API calls, which `capture` would lose.
        if self.console.legacy_windows:
            self.console.print(drawing)
            return
        with self.console.capture() as captured:
            self.console.print(drawing)
        print(re.sub(" +$", "", captured.get(), flags=re.MULTILINE), end="", flush=True)

    def report(self, result: Any, text: str) -> None:
        """Print a result: as one line of JSON under --json, and otherwise as the text."""
        if self.json:
            print(streams.json_line(result), flush=True)
        elif text:
            self.print_text(text)

    def note(self, text: str, colour: str | None = None) -> None:
        """Print a remark to standard error, since it is not part of the result."""
        typer.secho(escape_controls(text), file=sys.stderr, fg=colour, dim=colour is None or None)

    def warn(self, text: str) -> None:
        self.note(text, "yellow")

    def note_brain_name(self) -> None:
        """Say which brain is in use, since the default depends on the current folder."""
        if not self.json:
            self.note(f"brain: {self.brain_name}")

    def confirm(self, question: str) -> None:
        """Ask a yes/no question, and abort the command unless the answer is yes."""
        typer.confirm(escape_controls(question), abort=True, err=True, prompt_suffix=" ")

    @contextmanager
    def progress(self, label: str) -> Iterator[Callable[[int, int], None]]:
        """Show a progress bar. Yields a function of (done, total); a total of 0 means unknown.

        The bar appears when that function is first called. Until then, a model download may be
        showing its own bar.
        """
        from rich import progress

        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=_console(stderr=True),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
        )
        task = bar.add_task(escape_controls(label), total=None)
        is_terminal = sys.stderr.isatty()

        def update(done: int, total: int) -> None:
            if is_terminal:
                count = f" {done:,}" if done and not total else ""
                bar.update(
                    task,
                    description=escape_controls(label) + count,
                    completed=done,
                    total=total or None,
                )
                bar.start()

        try:
            yield update
        finally:
            if bar.live.is_started:
                bar.stop()

    @contextmanager
    def busy(self, label: str) -> Iterator[None]:
        """Show a bar with no percentage, for work that can't report its progress."""
        with self.progress(label) as update:
            update(0, 0)
            yield


def _console(*, stderr: bool) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
