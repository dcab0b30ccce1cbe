"""Turn a database's tables, columns and foreign keys into memories, concepts and links."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.items import Concept, Item, Note, Relation, SectionsEnd, SectionsStart


@dataclass
class Column:
    name: str
    type: str
    is_required: bool = False  # NOT NULL
    comment: str = ""


@dataclass
class ForeignKey:
    columns: list[str]
    target: str  # the name of the table that the columns refer to


@dataclass
class Table:
    name: str
    columns: list[Column] = field(default_factory=list)
    primary_key: list[str] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    comment: str = ""


def schema_items(source: str, tables: list[Table]) -> Iterator[Item]:
    """For each table: a memory that describes it, a concept, and links to columns and tables."""
    if not tables:
        raise InputError("it defines no tables")
    yield SectionsStart(source)
    for table in tables:
        key = f"{source}#{table.name}"
        data = _memory_data(table)
        yield Note(text=_describe_table(table), source=source, key=key, kind="fact", data=data)
    yield SectionsEnd()
    # `Brain.path` should connect two tables through their foreign keys, and a node shared by all
    # tables would be a shortcut. So tables get no common parent concept, and a column is named
    # "Invoice.id", not "id".
    for table in tables:
        yield Concept(table.name, attributes={**_describe_columns(table)})
        yield from _links(_memory_data(table))


def schema_removals(old_data: object, new_data: object) -> Iterator[Concept | Relation]:
    """Items that remove the columns and foreign keys that a table has lost since the last import.

    The arguments are the `data` of the table's old and new memory; `new_data` is None if the table
    was dropped. For a memory that doesn't describe a table, nothing is yielded.
    """
    if not isinstance(old_data, dict) or "table" not in old_data:
        return
    table_name = old_data["table"]
    kept = new_data if isinstance(new_data, dict) and new_data.get("table") == table_name else {}
    removed = {"table": table_name}
    for part in ("columns", "references"):
        removed[part] = [name for name in old_data[part] if name not in kept.get(part, ())]
    if removed["columns"]:
        # An attribute whose value is None is removed from the concept.
        yield Concept(table_name, attributes=dict.fromkeys(removed["columns"]))
    yield from (replace(link, is_removal=True) for link in _links(removed))


def _memory_data(table: Table) -> dict[str, Any]:
    """The `data` of a table's memory, from which a later import can tell what was removed."""
    targets = {key.target for key in table.foreign_keys if key.target.lower() != table.name.lower()}
    columns = [column.name for column in table.columns]
    return {"table": table.name, "columns": columns, "references": sorted(targets)}


def _links(memory_data: dict[str, Any]) -> Iterator[Relation]:
    name = memory_data["table"]
    for column in memory_data["columns"]:
        yield Relation(name, f"{name}.{column}", "contains")
    for target in memory_data["references"]:
        yield Relation(name, target, "requires")


def _describe_table(table: Table) -> str:
    lines = [f"Table {table.name}" + (f": {table.comment}" if table.comment else "")]
    lines += [f"- {name}: {text}" for name, text in _describe_columns(table).items()]
    return "\n".join(lines)


def _describe_columns(table: Table) -> dict[str, str]:
    """By column name, a description such as "INTEGER, not null, references Customer"."""
    primary_key = set(table.primary_key)
    references = defaultdict(list)
    for key in table.foreign_keys:
        for name in key.columns:
            references[name].append(f"references {key.target}")
    descriptions = {}
    for column in table.columns:
        phrases = [column.type or "any type"]
        if column.name in primary_key:
            phrases.append("primary key")
        elif column.is_required:
            phrases.append("not null")
        phrases += [*references[column.name], column.comment]
        descriptions[column.name] = ", ".join(filter(None, phrases))
    return descriptions
