"""Write a graph as GraphML, or as the CSV files that `neo4j-admin database import` reads."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO
from xml.sax.saxutils import escape

from ecphora import Graph, Link
from ecphora.errors import InputError
from ecphora.private_files import private_file

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_KEYS = {"node": ("text", "type"), "edge": ("kind", "weight", "origin", "evidence", "quote")}


def write_graphml(graph: Graph, path: str | os.PathLike[str]) -> None:
    """A file for Gephi, yEd, Cytoscape or NetworkX."""
    ids = _ids(graph)
    with _written(Path(path)) as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for owner, names in _KEYS.items():
            file.writelines(_key(name, owner) for name in names)
        file.write('<graph edgedefault="directed">\n')
        for node in graph.nodes:
            data = _data(text=node.text, type=node.kind)
            file.write(f'<node id="{ids[node.id]}">{data}</node>\n')
        for link in graph.links:
            data = _data(**{name: getattr(link, name) for name in _KEYS["edge"]})
            file.write(f'<edge source="{ids[link.start]}" target="{ids[link.end]}">{data}</edge>\n')
        file.write("</graph>\n</graphml>\n")


def write_neo4j(graph: Graph, folder: str | os.PathLike[str]) -> None:
    """nodes.csv and links.csv in a folder, which is made if need be."""
    ids = _ids(graph)
    _write_csv(
        Path(folder) / "nodes.csv",
        ["id:ID", "text", ":LABEL"],
        ([ids[node.id], _cell(node.text), node.kind.title()] for node in graph.nodes),
    )
    _write_csv(
        Path(folder) / "links.csv",
        [":START_ID", ":END_ID", ":TYPE", "weight:float", "origin", "evidence", "quote"],
        (_link_row(link, ids) for link in graph.links),
    )


def _ids(graph: Graph) -> dict[str, str]:
    """Memories and times keep their ids. Any other is free text, so it gets a number."""
    return {
        node.id: node.id if node.kind in ("memory", "time") else f"n{place}"
        for place, node in enumerate(graph.nodes)
    }


def _link_row(link: Link, ids: dict[str, str]) -> list[object]:
    ends = ids[link.start], ids[link.end]
    quote = _cell(link.quote or "")
    return [*ends, link.kind.upper(), link.weight, link.origin, link.evidence, quote]


def _key(name: str, owner: str) -> str:
    kind = "double" if name == "weight" else "string"
    return f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'


def _data(**values: object) -> str:
    return "".join(
        f'<data key="{key}">{escape(_NOT_IN_XML.sub(" ", str(value)))}</data>'
        for key, value in values.items()
        if value is not None
    )


def _cell(text: str) -> str:
    """Text on one line, as Neo4j expects by default, that no spreadsheet takes for a formula."""
    line = " ".join(text.replace("\x00", " ").split())
    return f"'{line}" if line.startswith(("=", "+", "-", "@")) else line


def _write_csv(path: Path, header: list[str], rows: Iterable[list[object]]) -> None:
    with _written(path) as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)


@contextmanager
def _written(path: Path) -> Iterator[TextIO]:
    try:
        with private_file(path) as file:
            text = io.TextIOWrapper(file, encoding="utf-8", newline="")
            yield text
            text.detach()
    except OSError as error:
        raise InputError(
            f"{path} can't be written ({error.strerror}): choose another place."
        ) from None
