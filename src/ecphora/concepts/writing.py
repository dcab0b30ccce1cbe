"""Add, update and remove concepts. Each version of a concept is written as one memory."""

from functools import partial

from ecphora import checks
from ecphora.concepts.hierarchy import (
    Attributes,
    Definition,
    ancestors,
    definition_of,
    id_of,
)
from ecphora.concepts.records import (
    CONCEPT_LABEL,
    LearnedAttributes,
    concept_key,
    learned_attributes_id,
)
from ecphora.concepts.vectors import Vector, store_vector
from ecphora.core import Draft, Engine
from ecphora.core.results import Voice
from ecphora.errors import InputError
from ecphora.memories.notes import Note
from ecphora.memories.remember import Prepared, prepare, write


def add_concept(
    engine: Engine,
    name: str,
    *,
    parent: str | None,
    description: str | None,
    attributes: Attributes,
    vector: Vector | None,
) -> str:
    """Merge the arguments into the stored concept, if any. Returns the id of its memory.

    Embedding the text is slow, so it is done before the commit. If another writer changes the
    concept in between, the merge starts again from that writer's version.
    """
    voice: Voice | None = "document" if engine.imported_from() else None
    while True:
        with engine.view() as view:
            previous_id = id_of(view, name)
            previous = definition_of(view, previous_id) if previous_id else {}
        definition: Definition = {"name": name, "attributes": {}, **previous}
        if parent:
            definition["parent"] = parent
        if description:
            definition["description"] = description
        merged = definition["attributes"] | attributes
        definition["attributes"] = {key: merged[key] for key in merged if merged[key] is not None}
        [prepared] = prepare(engine, [_to_note(definition, voice)])
        if id := engine.commit(partial(_write, prepared, definition, previous_id, vector)):
            return id


def remove_concept(draft: Draft, name: str) -> None:
    """Forget every version of a concept, and delete the attributes that sleep learned for it."""
    key, memories = concept_key(name), draft.index.memories
    for id in memories.ids_of(memories.labelled(f"key:{key}")):
        draft.change(id, forgotten=True)
    if learned := draft.get(LearnedAttributes, learned_attributes_id(key)):
        draft.delete(LearnedAttributes, learned.id)


def text_of(definition: Definition) -> str:
    """The text by which a concept is recalled, such as "dog is a kind of animal.\\nlegs: 4"."""
    name, parent = definition["name"], definition.get("parent")
    lines = [f"{name} is a kind of {parent}." if parent else name, definition.get("description")]
    lines += [f"{key}: {value}" for key, value in definition["attributes"].items()]
    return "\n".join(filter(None, lines))


def _write(
    prepared: Prepared,
    definition: Definition,
    previous_id: str | None,
    vector: Vector | None,
    draft: Draft,
) -> str | None:
    """Write a concept and return its id. Returns None if it has changed since `previous_id`."""
    name, parent = definition["name"], definition.get("parent")
    # Without this guard, two concurrent writers could make two concepts each other's parent.
    draft.guard(CONCEPT_LABEL)
    if id_of(draft, name) != previous_id:
        return None
    new_ancestors = [parent, *ancestors(draft, parent)] if parent else []
    if concept_key(name) in map(concept_key, new_ancestors):
        raise InputError(f"{parent!r} can't be the parent of {name!r}: it is a kind of {name!r}.")
    id = prepared.note.id
    if id != previous_id:  # an unchanged definition has the same id
        write(draft, prepared)
    if vector is not None:
        store_vector(draft, id, vector)
    return id


def _to_note(definition: Definition, voice: Voice | None) -> Note:
    parent = definition.get("parent")
    return Note(
        text=checks.text(text_of(definition), "concept"),
        key=concept_key(definition["name"]),
        kind="concept",
        voice=voice,
        data=checks.json_data(definition),
        labels=(CONCEPT_LABEL, f"parent:{concept_key(parent)}") if parent else (CONCEPT_LABEL,),
    )
