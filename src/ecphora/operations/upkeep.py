"""Operations on a brain as a whole, and on its store."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from ecphora.operations.plain import counted, each, fields, flat, message
from ecphora.operations.table import Done, operation
from ecphora.results.memories import Health

if TYPE_CHECKING:
    from ecphora import Brain

UPKEEP = "Look after a brain"


def vitals(health: Health) -> dict[str, object]:
    """The figures of a health report, as people read them."""
    return {
        "brain": health.brain,
        "store": health.store,
        "model": health.model or "none (words only)",
        "memories": f"{health.memories:,}",
        "superseded": f"{health.superseded:,}",
        "forgotten": f"{health.forgotten:,}",
        "conflicts": f"{health.conflicts:,}",
    }


def _health_text(health: Health) -> str:
    advice = [f"- {flat(line)}" for line in health.advice] or ["Nothing needs attention."]
    return "\n".join([fields(vitals(health)), *advice])


@operation(UPKEEP, "read", _health_text)
def health(brain: "Brain") -> Health:
    """Report the brain's size, and what needs attention."""
    return brain.health()


@operation(UPKEEP, "write", message)
def reindex(brain: "Brain", progress: Callable[[int, int], None] | None = None) -> Done:
    """Embed what has no vectors, or move to another embedder.

    It is safe to interrupt, and goes on from where it stopped.
    """
    embedded = brain.reindex(progress=progress)
    return Done(f"Embedded {counted(embedded, 'memory', 'memories')}.", embedded)


@operation(UPKEEP, "read", each(flat, "The store has no brains yet."), whole_store=True)
def brains(brain: "Brain") -> list[str]:
    """List the brains of the store."""
    return brain.brains()


@operation(UPKEEP, "destructive", message, whole_store=True)
def drop(brain: "Brain", name: Annotated[str, "The brain's name."]) -> Done:
    """Destroy a whole brain for good."""
    brain.drop(name)
    return Done(f"Dropped the brain {name}.")
