"""Operations on concepts: kinds of thing, with attributes that their children inherit."""

from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

from ecphora import Concept, checks
from ecphora.errors import NotFoundError
from ecphora.operations import arguments
from ecphora.operations.plain_text import (
    done_text,
    fields_text,
    list_renderer,
    one_line,
    value_text,
)
from ecphora.operations.table import Done, operation
from ecphora.operations.topics import CONNECTIONS

if TYPE_CHECKING:
    from ecphora import Brain


Name = Annotated[str, "The concept's name."]


@dataclass(frozen=True, kw_only=True)
class Family:
    """A name among its relatives. `concept` is None if only links and memories speak of it."""

    name: str
    concept: Concept | None
    attributes: dict[str, Any]  # inherited ones too
    ancestors: list[str]
    children: list[str]
    related: list[str]


def _attributes_text(attributes: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value_text(value)}" for name, value in attributes.items())


def _concept_text(concept: Concept) -> str:
    parent = f", a kind of {concept.parent}" if concept.parent else ""
    attributes = f": {_attributes_text(concept.attributes)}" if concept.attributes else ""
    return one_line(f"{concept.name}{parent}{attributes}")


@operation(CONNECTIONS, "write", _concept_text, command="concepts add")
def add(
    brain: "Brain",
    name: Name,
    *,
    parent: Annotated[str | None, "What it is a kind of."] = None,
    attributes: Annotated[dict[str, Any] | None, "Names and values, such as legs=4."] = None,
    description: Annotated[str | None, "What it is, in a sentence or two."] = None,
) -> Concept:
    """Add a concept, or add to one."""
    return brain.concepts.add(name, parent=parent, attributes=attributes, description=description)


def _family_text(family: Family) -> str:
    return fields_text(
        {
            "name": family.name,
            "description": family.concept.description if family.concept else None,
            "a kind of": ", ".join(family.ancestors),
            "kinds of it": ", ".join(family.children),
            "related": ", ".join(family.related),
            "attributes": _attributes_text(family.attributes),
        }
    )


@operation(CONNECTIONS, "read", _family_text, command="concepts show")
def show(brain: "Brain", name: Name) -> Family:
    """Show a concept with its relatives and inherited attributes."""
    concepts = brain.concepts
    concept = concepts.get(name)
    family = Family(
        name=concept.name if concept else name,
        concept=concept,
        attributes=concepts.attributes(name),
        ancestors=concepts.ancestors(name),
        children=concepts.children(name),
        related=concepts.related(name),
    )
    if not (concept or family.ancestors or family.children or family.related):
        raise NotFoundError(
            f"There is no concept named {name!r:.60}: list the concepts to find it."
        )
    return family


@operation(
    CONNECTIONS, "read", list_renderer(_concept_text, "No concepts yet."), command="concepts list"
)
def list_concepts(brain: "Brain", *, limit: arguments.Limit = 100) -> list[Concept]:
    """List the concepts."""
    return list(islice(brain.concepts, checks.count(limit, "limit")))


@operation(CONNECTIONS, "write", done_text, command="concepts remove")
def remove(brain: "Brain", name: Name) -> Done:
    """Forget a concept."""
    brain.concepts.remove(name)
    return Done(f"Forgot the concept {one_line(name)}.")
