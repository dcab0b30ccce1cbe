"""`ecphora enrich`: have a language model add links between memories.

This is deliberately not in `ecphora.operations`. It would then be a tool and a route, and any
client of a server could make the server send memories to a URL of the client's choice.
"""

from typing import Annotated

import typer

from ecphora.cli.terminal import Terminal
from ecphora.operations.plain_text import count_text

_URL_HELP = "An OpenAI-compatible endpoint, such as http://localhost:11434/v1."


def enrich(
    terminal: Terminal,
    url: Annotated[str, typer.Option(envvar="ECPHORA_ENRICH_URL", help=_URL_HELP)],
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
    terminal.note_brain_name()
    terminal.report({"links": added}, f"Added {count_text(added, 'link')}.")
