"""What a command has to work with: the shared options, the brain, and safe ways to print."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import typer

from ecphora.cli import streams
from ecphora.operations.plain import inert
from ecphora.projects import brain_for

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

    from ecphora import Brain


@dataclass
class Terminal:
    """One run of a command. Results go to standard output, and all else to standard error."""

    store: str | None = None
    named_brain: str | None = None  # as --brain gave it
    embedder: str = "default"
    json: bool = False
    settings: dict[str, Any] | None = None
    resources: ExitStack = field(default_factory=ExitStack)  # closed when the command ends

    @property
    def brain_name(self) -> str:
        """--brain, $ECPHORA_BRAIN, the project's brain, or the personal one."""
        return brain_for() if self.named_brain is None else self.named_brain

    @cached_property
    def brain(self) -> "Brain":
        """The brain, opened when it is first needed."""
        from ecphora import Brain

        opened = Brain(self.store, self.brain_name, embedder=self.embedder, settings=self.settings)
        return self.resources.enter_context(opened)

    @cached_property
    def console(self) -> "Console":
        """For drawing. It reads no markup; pass stored text through `inert` or `flat` first."""
        return _console(stderr=False)

    def say(self, text: str) -> None:
        """Print a result as plain text."""
        print(inert(text), flush=True)

    def draw(self, drawing: "RenderableType") -> None:
        """Print what rich draws, without the spaces that pad its lines."""
        if self.console.legacy_windows:  # its colours are calls, which captured text can't carry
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
            self.say(text)

    def note(self, text: str, colour: str | None = None) -> None:
        """Print a remark that is no part of the result."""
        typer.secho(inert(text), file=sys.stderr, fg=colour, dim=colour is None or None)

    def warn(self, text: str) -> None:
        self.note(text, "yellow")

    def name_brain(self) -> None:
        """Say which brain is in use, since it depends on the folder."""
        if not self.json:
            self.note(f"brain: {self.brain_name}")

    def confirm(self, question: str) -> None:
        """Ask a person before going on."""
        typer.confirm(inert(question), abort=True, err=True, prompt_suffix=" ")

    @contextmanager
    def progress(self, label: str) -> Iterator[Callable[[int, int], None]]:
        """A function of (done, total) that moves a bar. A total of 0 is one not yet known.

        The bar appears at the first call, so that it doesn't cross that of a model's download.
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
        task = bar.add_task(inert(label), total=None)
        is_watched = sys.stderr.isatty()

        def move(done: int, total: int) -> None:
            if is_watched:
                count = f" {done:,}" if done and not total else ""
                bar.update(
                    task, description=inert(label) + count, completed=done, total=total or None
                )
                bar.start()

        try:
            yield move
        finally:
            if bar.live.is_started:
                bar.stop()

    @contextmanager
    def busy(self, label: str) -> Iterator[None]:
        """Show that work goes on, where it can't say how far it has come."""
        with self.progress(label) as move:
            move(0, 0)
            yield


def _console(*, stderr: bool) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
