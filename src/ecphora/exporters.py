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

# The characters that XML 1.0 forbids, even when they are escaped.
_INVALID_XML_CHAR = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# The attributes that a GraphML node and edge can have.
_GRAPHML_ATTRIBUTES = {
    "node": ("text", "type"),
    "edge": ("kind", "weight", "origin", "evidence", "quote"),
}


def write_graphml(graph: Graph, path: str | os.PathLike[str]) -> None:
    """Write a GraphML file, for Gephi, yEd, Cytoscape or NetworkX.

    - `graph`: what `Brain.graph` returned.
    - `path`: the file to write.
    """
    ids = _exported_ids(graph)
    with _open_for_writing(Path(path)) as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for element, names in _GRAPHML_ATTRIBUTES.items():
            file.writelines(_key_element(name, element) for name in names)
        file.write('<graph edgedefault="directed">\n')
        for node in graph.nodes:
            data = _data_elements(text=node.text, type=node.kind)
            file.write(f'<node id="{ids[node.id]}">{data}</node>\n')
        for link in graph.links:
            data = _data_elements(
                **{name: getattr(link, name) for name in _GRAPHML_ATTRIBUTES["edge"]}
            )
            file.write(f'<edge source="{ids[link.start]}" target="{ids[link.end]}">{data}</edge>\n')
        file.write("</graph>\n</graphml>\n")


def write_neo4j(graph: Graph, folder: str | os.PathLike[str]) -> None:
    """Write nodes.csv and links.csv, for `neo4j-admin database import`.

    - `graph`: what `Brain.graph` returned.
    - `folder`: where to write them. It is created if it is missing.
    """
    ids = _exported_ids(graph)
    _write_csv(
        Path(folder) / "nodes.csv",
        ["id:ID", "text", ":LABEL"],
        ([ids[node.id], _csv_cell(node.text), node.kind.title()] for node in graph.nodes),
    )
    _write_csv(
        Path(folder) / "links.csv",
        [":START_ID", ":END_ID", ":TYPE", "weight:float", "origin", "evidence", "quote"],
        (_link_row(link, ids) for link in graph.links),
    )


def _exported_ids(graph: Graph) -> dict[str, str]:
    """Map each node's id in the graph to the id that is written to the file.

    A node of kind "memory" or "time" keeps its id. Any other id, such as a person's name, can
    contain any character, so it is replaced by a number: "n0", "n1", etc.
    """
    return {
        node.id: node.id if node.kind in ("memory", "time") else f"n{index}"
        for index, node in enumerate(graph.nodes)
    }


def _link_row(link: Link, ids: dict[str, str]) -> list[object]:
    ends = ids[link.start], ids[link.end]
    quote = _csv_cell(link.quote or "")
    return [*ends, link.kind.upper(), link.weight, link.origin, link.evidence, quote]


def _key_element(name: str, element: str) -> str:
    """The <key> element with which GraphML declares an attribute of a "node" or an "edge"."""
    value_type = "double" if name == "weight" else "string"
    return f'<key id="{name}" for="{element}" attr.name="{name}" attr.type="{value_type}"/>\n'


def _data_elements(**values: object) -> str:
    return "".join(
        f'<data key="{key}">{escape(_INVALID_XML_CHAR.sub(" ", str(value)))}</data>'
        for key, value in values.items()
        if value is not None
    )


def _csv_cell(text: str) -> str:
    """Text on one line, since by default Neo4j rejects a line break in a field.

    An apostrophe is put before text such as "=1+2", which a spreadsheet would run as a formula.
    """
    line = " ".join(text.replace("\x00", " ").split())
    return f"'{line}" if line.startswith(("=", "+", "-", "@")) else line


def _write_csv(path: Path, header: list[str], rows: Iterable[list[object]]) -> None:
    with _open_for_writing(path) as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)


@contextmanager
def _open_for_writing(path: Path) -> Iterator[TextIO]:
    """Open a UTF-8 file that only the user can read. A failure to write is an InputError."""
    try:
        with private_file(path) as file:
            text = io.TextIOWrapper(file, encoding="utf-8", newline="")
            yield text
            text.detach()  # flushes the text, and leaves closing the file to `private_file`
    except OSError as error:
        raise InputError(
            f"{path} can't be written ({error.strerror}): choose another place."
        ) from None
