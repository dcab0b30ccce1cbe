"""Operations on a brain as a whole, and on its store."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from ecphora import Health, SleepReport
from ecphora.operations.plain_text import (
    count_text,
    done_text,
    fields_text,
    list_renderer,
    one_line,
)
from ecphora.operations.table import Done, operation
from ecphora.operations.topics import UPKEEP

if TYPE_CHECKING:
    from ecphora import Brain


def health_figures(health: Health) -> dict[str, object]:
    """The figures of a health report, labelled and formatted for display."""
    return {
        "brain": health.brain,
        "store": health.store,
        "model": health.model or "none (words only)",
        "reader": health.reader,
        "memories": f"{health.memories:,}",
        "superseded": f"{health.superseded:,}",
        "forgotten": f"{health.forgotten:,}",
        "conflicts": f"{health.conflicts:,}",
    }


def _health_text(health: Health) -> str:
    advice = [f"- {one_line(line)}" for line in health.advice] or ["Nothing needs attention."]
    return "\n".join([fields_text(health_figures(health)), *advice])


@operation(UPKEEP, "read", _health_text)
def health(brain: "Brain") -> Health:
    """Report the brain's size, and what needs attention."""
    return brain.health()


def _sleep_text(report: SleepReport) -> str:
    counts = {
        "reviewed": report.reviewed,
        "replayed": report.replayed,
        "promoted": report.promoted,
        "merged": report.merged,
        "linked": report.linked,
        "dreamed": report.dreamed,
        "pruned": report.pruned,
        "concepts refined": report.concepts,
        "embedded": report.embedded,
        "read again": report.reread,
    }
    summary = ", ".join(f"{name} {count:,}" for name, count in counts.items() if count)
    lines = ["A dry run: nothing was changed."] if report.dry_run else []
    lines.append(f"{summary.capitalize()}." if summary else "There was nothing new to consolidate.")
    return "\n".join([*lines, *(f"Pattern: {one_line(pattern)}" for pattern in report.patterns)])


@operation(UPKEEP, "write", _sleep_text)
def sleep(
    brain: "Brain", *, dry_run: Annotated[bool, "Only report what it would do."] = False
) -> SleepReport:
    """Consolidate what is new: merge, link and find patterns.

    It destroys no text, and is safe to interrupt and to run beside writers.
    """
    return brain.sleep(dry_run=dry_run)


@operation(UPKEEP, "read")
def last_sleep(brain: "Brain") -> SleepReport | None:
    """Report what the last sleep did."""
    return brain.last_sleep()


@operation(UPKEEP, "write", done_text)
def reindex(brain: "Brain", progress: Callable[[int, int], None] | None = None) -> Done:
    """Bring old memories up to today's reader and embedder.

    It reads again what an earlier version read, and embeds what has no vectors from the embedder.
    It is safe to interrupt, and goes on from where it stopped.
    """
    count = brain.reindex(progress=progress)
    return Done(f"Reindexed {count_text(count, 'memory', 'memories')}.", count)


@operation(
    UPKEEP, "read", list_renderer(one_line, "The store has no brains yet."), whole_store=True
)
def brains(brain: "Brain") -> list[str]:
    """List the brains of the store."""
    return brain.brains()


@operation(UPKEEP, "destructive", done_text, whole_store=True)
def drop(brain: "Brain", name: Annotated[str, "The brain's name."]) -> Done:
    """Destroy a whole brain for good."""
    brain.drop(name)
    return Done(f"Dropped the brain {name}.")
