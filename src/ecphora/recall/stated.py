"""The links that a user stated, in full. `graph` gives a neighbourhood, and so has to cut."""

from ecphora import checks
from ecphora.engine import Engine
from ecphora.engine.view import shown_link
from ecphora.records.links import NAME
from ecphora.results.memories import Link


def links(engine: Engine, start: object, kind: object) -> list[Link]:
    name = " ".join(checks.label(start, "start of the links").split())
    wanted = checks.optional_label(kind, "kind")
    with engine.view() as view:
        end = NAME + name if view.index.memories.row(name) is None else name
        return [
            shown_link(link)
            for link in sorted(view.links(end), key=lambda link: link.at)
            if link.origin == "stated" and link.start.casefold() == end.casefold()
            if wanted in (None, link.kind)
        ]
