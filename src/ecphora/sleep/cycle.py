"""Run the steps of a sleep over what is new, a stage at a time.

Each stage is a short commit that also moves the mark of progress. So writers get their turns, a
sleep can be killed at any point, and two sleeps at once share the work.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from ecphora import checks
from ecphora.core import Draft, Engine
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.memories import State
from ecphora.memories.embedding import embed_backlog
from ecphora.memories.erase import purge
from ecphora.sleep.frames import learn_attributes
from ecphora.sleep.links import dream, enrich, faded_links, mark_pruned, prune
from ecphora.sleep.merge import merge
from ecphora.sleep.outcomes import count_outcomes
from ecphora.sleep.progress import first_new_row, new_attempts, new_rows, progress
from ecphora.sleep.records import LAST, Report
from ecphora.sleep.recurrence import find_recurrences
from ecphora.sleep.replay import promote, replay
from ecphora.sleep.results import SleepReport
from ecphora.sleep.stage import Stage, Tally

T = TypeVar("T")

# Recurrences are counted before their repeats are merged, and replay chooses what is dreamed of.
STEPS: tuple[Callable[[Stage], None], ...] = (
    find_recurrences,
    learn_attributes,
    merge,
    replay,
    enrich,
    dream,
)

_STAGE = 128  # memories or links
_PATTERNS_KEPT = 100  # in the stored report


@dataclass
class _Night:
    engine: Engine
    dry_run: bool
    tally: Tally = field(default_factory=Tally)

    def stage(self, work: Callable[[Stage], T]) -> T:
        """Do some work and commit it. A dry run does the same work and throws the draft away."""

        def plan(draft: Draft) -> tuple[T, Tally]:
            stage = Stage(draft)
            result = work(stage)
            if self.dry_run:
                draft.batch.puts.clear()
            return result, stage.tally

        result, tally = self.engine.commit(plan)
        self.tally.add(tally)
        return result


def sleep(engine: Engine, *, dry_run: bool) -> SleepReport:
    night = _Night(engine, checks.flag(dry_run, "dry_run"))
    counts = night.tally.counts
    if not dry_run:
        counts["embedded"] = embed_backlog(engine)
    night.stage(promote)
    _review_memories(night)
    _review_attempts(night)
    _prune(night)
    counts["merged"] = len(night.tally.merged)
    patterns = list(night.tally.patterns.values())
    now = engine.now()
    if not dry_run:
        if patterns or counts["promoted"]:
            embed_backlog(engine)
        if counts.total():
            ids = tuple(note.id for note in patterns[-_PATTERNS_KEPT:])
            report = Report(id=LAST, at=now, counts=dict(counts), patterns=ids)
            engine.commit(lambda draft: draft.put(report))
        purge(engine)
    texts = [note.text for note in patterns]
    return SleepReport(at=now.astimezone(engine.zone), dry_run=dry_run, patterns=texts, **counts)


def _review_memories(night: _Night) -> None:
    with night.engine.view() as view:
        # What is written from now on is left for the next sleep, or a busy brain would never wake.
        start, end = first_new_row(view), len(view.index.memories)
    while start < end:
        start = night.stage(partial(_review, start=start, end=end))


def _review(stage: Stage, start: int, end: int) -> int:
    """Run the steps on the next few memories. Returns the row to go on from."""
    draft, memories = stage.draft, stage.draft.index.memories
    start = max(start, first_new_row(draft))  # another sleep may be ahead
    stop = min(start + _STAGE, end, len(memories))
    if start >= stop:
        return end
    rows = new_rows(draft, start, stop)
    stage.entries = draft.entries(rows[memories.status.values[rows] == CURRENT])
    draft.get_many(State, (entry.id for entry in stage.entries))  # in one read
    for step in STEPS:
        step(stage)
    stage.tally.counts["reviewed"] = len(rows)
    revision = int(memories.rows.values["revision"][stop - 1])
    [last] = memories.ids_of([stop - 1])
    draft.put(replace(progress(draft), memory=last, revision=revision, at=draft.now))
    return stop


def _review_attempts(night: _Night) -> None:
    with night.engine.view() as view:
        waiting = new_attempts(view)
    if not waiting:
        return
    night.tally.counts["reviewed"] += len(waiting)
    last = max(attempt.order for attempt in waiting)
    while waiting:
        waiting = night.stage(partial(count_outcomes, waiting=waiting))
    night.stage(lambda stage: stage.draft.put(replace(progress(stage.draft), attempt=last)))


def _prune(night: _Night) -> None:
    with night.engine.view() as view:
        ids = faded_links(view)
    if ids is not None:
        for first in range(0, len(ids), _STAGE):
            night.stage(partial(prune, ids=ids[first : first + _STAGE]))
        night.stage(mark_pruned)
