"""`ecphora enrich`. It is no operation, since a server's clients must not choose whom it calls."""

from typing import Annotated

import typer

from ecphora.cli.terminal import Terminal
from ecphora.operations.plain import counted

_URL = "An OpenAI-compatible endpoint, such as http://localhost:11434/v1."


def enrich(
    terminal: Terminal,
    url: Annotated[str, typer.Option(envvar="ECPHORA_ENRICH_URL", help=_URL)],
    model: Annotated[str, typer.Option(envvar="ECPHORA_ENRICH_MODEL", help="The model to ask.")],
    limit: Annotated[int | None, typer.Option(help="The most memories to send.")] = None,
) -> None:
    """Have a language model of your choice add links.

    It is sent the text of each memory that it has not yet read. A key, if the endpoint needs
    one, is read from $ECPHORA_ENRICH_KEY.
    """
    terminal.settings = {"enrich_url": url, "enrich_model": model}
    with terminal.busy("Enriching"):
        added = terminal.brain.enrich(limit=limit)
    terminal.name_brain()
    terminal.report({"links": added}, f"Added {counted(added, 'link')}.")
