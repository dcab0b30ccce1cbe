"""`ecphora demo`: a tour that runs real operations on a scratch brain of sample notes."""

import json
import subprocess
import time
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.text import Text

from ecphora.cli.terminal import Terminal
from ecphora.cli.ui import NoBrowser, serve_inspector
from ecphora.cli.views import draw
from ecphora.errors import InputError
from ecphora.operations import OPERATIONS
from ecphora.operations.plain_text import one_line

if TYPE_CHECKING:
    from ecphora import Brain
    from ecphora.server.service import Service


def demo(
    terminal: Terminal,
    question: Annotated[
        list[str] | None,
        typer.Argument(metavar="QUESTION", help="Your own question, in place of the tour."),
    ] = None,
    ui: Annotated[bool, typer.Option("--ui", help="Open it in the inspector instead.")] = False,
    port: Annotated[int, typer.Option(help="The inspector's port; 0 for any that is free.")] = 0,
    no_browser: NoBrowser = False,
) -> None:
    """Take a tour, on a month of a made-up team's notes.

    It works in a scratch brain, and never touches your own store.
    """
    from ecphora.clients.doctor import check_models
    from ecphora.demo import open_demo

    if ui and question:
        raise InputError("With --ui, leave the question out and ask it on the page.")
    check_models(terminal.embedder, terminal.reader)  # so that no scene waits for a download
    with terminal.progress("Reading a month of notes") as progress:
        brain = open_demo(
            embedder=terminal.embedder,
            reader=terminal.local_reader,
            progress=progress,
            with_activity=ui,
        )
        terminal.resources.enter_context(brain)
        # Warm up, so that the first timing shown excludes loading code and models.
        brain.recall("Fernway", rerank=True)
    if ui:
        if not terminal.json:
            terminal.note("Try asking: why did checkout go down?")
        serve_inspector(terminal, _service_for_brain(brain), port=port, browser=not no_browser)
        return
    tour = Tour(terminal, brain)
    if question:
        tour.run("recall", " ".join(question), limit=3, explain=True)
    else:
        tour.show(_welcome_text(brain))
        for scene in SCENES:
            scene(tour)
        _show_next_steps(tour)
    terminal.report(tour.answers, "")


def _service_for_brain(brain: "Brain") -> "Service":
    from ecphora.server.brains import BrainPool
    from ecphora.server.service import Service

    return Service(
        BrainPool(lambda: brain, sleep_after=0), default_brains=[brain.name], allow_erase=True
    )


@dataclass
class Tour:
    """Runs operations on a brain, and shows each as the command that would do the same."""

    terminal: Terminal
    brain: "Brain"
    answers: list[dict[str, Any]] = field(default_factory=list)

    def show(self, renderable: RenderableType = "") -> None:
        if not self.terminal.json:
            self.terminal.draw(renderable)

    def heading(self, title: str) -> None:
        self.show()
        self.show(Rule(Text(title, "bold"), align="left", style="dim"))

    def run(self, name: str, *values: Any, explain: bool = False, **options: Any) -> Any:
        """Run an operation, and show its command line, the time it took and its result."""
        operation = OPERATIONS[name]
        names = [parameter.name for parameter in operation.parameters]
        positional = dict(zip(names, values, strict=False))
        started = time.perf_counter()
        result = operation.run(self.brain, **positional, **options)
        elapsed = time.perf_counter() - started
        view_options = {"explain": True} if explain else {}
        command = _command_line(name, values, options | view_options)
        self.answers.append({"command": command, "result": result})
        prompt = Text.assemble(("$ ", "dim"), (one_line(command), "bold cyan"))
        self.show(prompt.append(f"  {elapsed * 1000:.0f}\N{NO-BREAK SPACE}ms", "dim"))
        for messages in (value for value in values if isinstance(value, list)):
            for message in messages:  # as they would be typed on standard input
                self.show(Padding(Text(json.dumps(message), "cyan"), (0, 0, 0, 2), expand=False))
        self.show(Padding(draw(operation, result, **view_options), (0, 0, 0, 2), expand=False))
        return result


def _command_line(name: str, values: tuple[Any, ...], options: dict[str, Any]) -> str:
    words = ["ecphora", name, *(value for value in values if not isinstance(value, list))]
    for option, value in options.items():
        words += [f"--{option}"] if value is True else [f"--{option}", value]
    # Unlike `shlex.join`, this quotes with double quotes, which Windows shells also understand.
    return subprocess.list2cmdline(map(str, words))


def _welcome_text(brain: "Brain") -> Text:
    return Text.assemble(
        ("Ecphora", "bold"),
        f" has just read {brain.health().memories} notes: a month at Fernway, a made-up plant "
        "shop. They are plain sentences, with no tags. What follows is worked out now, on this "
        "machine, with no language model.",
    )


def _recall_scenes(tour: Tour) -> None:
    tour.heading("It finds what you mean, and shows its reasons")
    tour.run("recall", "how do I recover a backup?", limit=1, explain=True)
    tour.heading("It knows when it doesn't know")
    tour.run("recall", "what is the wifi password?", limit=1)
    tour.heading("It gives an agent what bears on its task, within a budget of tokens")
    tour.run("context", "fix the Stripe webhook", budget=200)


def _connection_scenes(tour: Tour) -> None:
    tour.heading("It follows causes across people and days")
    tour.run("why", "did checkout go down?")
    tour.heading("It sees how things are related")
    tour.run("path", "checkout", "Redis")
    tour.heading("It knows what was said on a day, and what was said about it later")
    tour.run("timeline", "Tuesday")


def _changed_fact_scenes(tour: Tour) -> None:
    tour.heading("A fact that changes replaces the old one, which stays in history")
    tour.run("recall", "where is the staging server?", limit=2, history=True)
    tour.heading("When it can't tell who is right, it keeps both and asks")
    tour.run("conflicts")


def _chat_scenes(tour: Tour) -> None:
    from ecphora.demo import CHATS

    # In a brain of its own, since a profile is of one person and the notes are a team's.
    with tour.brain.sibling("chat") as brain:
        chat = replace(tour, brain=brain)
        chat.heading("In a chat, it hears what is said in passing")
        for episode, (days_ago, messages) in CHATS.items():
            at = (brain.now - timedelta(days=days_ago)).date()
            chat.run("observe", messages, episode=episode, at=at.isoformat())
        chat.heading("A request brings the fact that it would break")
        chat.run("context", "find me a good bakery", budget=100)
        chat.heading("It knows the user, and what may have changed")
        chat.run("profile")
        chat.heading("It knows where the last conversation stopped")
        chat.run("recap")


def _learning_scenes(tour: Tour) -> None:
    error = "EADDRINUSE: port {} is taken by pid {}"
    tour.heading("It learns a lesson: an error is new, one fix fails and another works")
    tour.run("suggest", error.format(3000, 811))
    for action, reward in (("retry", 0), ("make stop", 1)):
        attempt = tour.run("attempt", error.format(3000, 811), action)
        tour.run("finish", attempt.id, reward)
    tour.heading("So when the error comes back with other numbers, it knows what to do")
    tour.run("suggest", error.format(8080, 5127))


def _sleep_scene(tour: Tour) -> None:
    tour.heading("It sleeps on the month, and finds the patterns")
    tour.run("sleep")


SCENES = (
    _recall_scenes,
    _connection_scenes,
    _changed_fact_scenes,
    _chat_scenes,
    _learning_scenes,
    _sleep_scene,
)


def _show_next_steps(tour: Tour) -> None:
    tour.heading("Your turn")
    for purpose, command in (
        ("Ask the team", 'demo "who is on call?"'),
        ("Look inside", "demo --ui"),
        ("Start your own", 'remember "We deploy on Tuesdays."'),
        ("Connect an agent", "install claude-code"),
    ):
        tour.show(Text.assemble(f"  {purpose:<18}", (one_line(f"ecphora {command}"), "cyan")))
