"""Write a document's properties as lines of text: "director: Mira Olsen"."""

from collections.abc import Iterator, Mapping
from typing import Any

from ecphora.importers.notes.blocks import Text
from ecphora.importers.notes.wikilinks import without_wikilinks
from ecphora.language.secrets import mask_data


def properties_text(properties: Mapping[str, Any]) -> Text:
    links: list[str] = []
    values_by_names: dict[tuple[str, ...], list[str]] = {}
    for names, value in _leaves((), properties):
        value = without_wikilinks(value, links)
        for name in names:  # all that is under "passwords" is secret, however it is nested
            value = mask_data({name: value})[name]
        values_by_names.setdefault(names, []).append(value)
    lines = (
        f"{' › '.join(names)}: {', '.join(filter(None, values))}".rstrip()
        for names, values in values_by_names.items()
    )
    return Text("\n".join(lines), tuple(links))


def _leaves(names: tuple[str, ...], value: Any) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each value with the names that lead to it. Objects in a list are numbered."""
    if isinstance(value, Mapping) and value:
        for name, part in value.items():
            yield from _leaves((*names, str(name)), part)
    elif isinstance(value, list | tuple) and value:
        for number, part in enumerate(value, 1):
            yield from _leaves((*names, str(number)) if isinstance(part, Mapping) else names, part)
    elif isinstance(value, bool):
        yield names, str(value).lower()
    elif names:
        yield names, "" if value in (None, [], {}, ()) else str(value).strip()
