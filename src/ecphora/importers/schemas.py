"""Turn a database's tables, columns and foreign keys into memories, concepts and links."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.items import Concept, Edition, EditionEnd, Item, Note, Relation


@dataclass
class Column:
    name: str
    type: str
    is_required: bool = False
    comment: str = ""


@dataclass
class ForeignKey:
    columns: list[str]
    target: str


@dataclass
class Table:
    name: str
    columns: list[Column] = field(default_factory=list)
    primary_key: list[str] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    comment: str = ""


def schema_items(source: str, tables: list[Table]) -> Iterator[Item]:
    if not tables:
        raise InputError("it defines no tables")
    outlines = [_outline(table) for table in tables]
    yield Edition(source)
    for table, outline in zip(tables, outlines, strict=True):
        key = f"{source}#{table.name}"
        yield Note(text=_describe(table), source=source, key=key, kind="fact", data=outline)
    yield EditionEnd()
    # Tables get no common parent, and columns carry their table's name: a node that all tables
    # shared would be a shorter path between two of them than their foreign keys.
    for table, outline in zip(tables, outlines, strict=True):
        yield Concept(table.name, attributes={**_traits(table)})
        yield from _relations(outline)


def retractions(old: object, new: object) -> Iterator[Concept | Relation]:
    """Given the data of two versions of a memory, what the old table had and the new one lacks."""
    if not isinstance(old, dict) or "table" not in old:
        return
    kept = new if isinstance(new, dict) and new.get("table") == old["table"] else {}
    gone = {
        part: [name for name in old[part] if name not in kept.get(part, ())]
        for part in ("columns", "references")
    }
    if gone["columns"]:
        yield Concept(old["table"], attributes=dict.fromkeys(gone["columns"]))
    yield from (replace(relation, holds=False) for relation in _relations(old | gone))


def _outline(table: Table) -> dict[str, Any]:
    targets = {key.target for key in table.foreign_keys if key.target.lower() != table.name.lower()}
    columns = [column.name for column in table.columns]
    return {"table": table.name, "columns": columns, "references": sorted(targets)}


def _relations(outline: dict[str, Any]) -> Iterator[Relation]:
    name = outline["table"]
    yield from (Relation(name, f"{name}.{column}", "contains") for column in outline["columns"])
    yield from (Relation(name, target, "requires") for target in outline["references"])


def _describe(table: Table) -> str:
    lines = [f"Table {table.name}" + (f": {table.comment}" if table.comment else "")]
    lines += [f"- {name}: {traits}" for name, traits in _traits(table).items()]
    return "\n".join(lines)


def _traits(table: Table) -> dict[str, str]:
    """What there is to say of each column."""
    primary_key = set(table.primary_key)
    references = defaultdict(list)
    for key in table.foreign_keys:
        for name in key.columns:
            references[name].append(f"references {key.target}")
    described = {}
    for column in table.columns:
        traits = [column.type or "any type"]
        if column.name in primary_key:
            traits.append("primary key")
        elif column.is_required:
            traits.append("not null")
        traits += [*references[column.name], column.comment]
        described[column.name] = ", ".join(filter(None, traits))
    return described
