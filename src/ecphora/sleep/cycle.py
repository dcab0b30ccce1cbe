"""Run the steps of a sleep over what is new, a stage at a time.

Each stage is a short commit that also records how far the sleep has got. So other writers are not
held up, a sleep can be killed at any point, and two sleeps at once share the work.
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
from ecphora.sleep.attributes import learn_attributes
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

# The order matters: repeats must be counted before they are merged, and dreams start from the
# memories that were replayed.
STEPS: tuple[Callable[[Stage], None], ...] = (
    find_recurrences,
    learn_attributes,
    merge,
    replay,
    enrich,
    dream,
)

_STAGE_SIZE = 128  # memories or links
_PATTERNS_KEPT = 100  # in the stored report


@dataclass
class _Run:
    """One sleep, with the totals of its stages."""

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
    run = _Run(engine, checks.flag(dry_run, "dry_run"))
    counts = run.tally.counts
    if not dry_run:
        counts["embedded"] = embed_backlog(engine)
    run.stage(promote)
    _review_memories(run)
    _review_attempts(run)
    _prune(run)
    counts["merged"] = len(run.tally.merged)
    patterns = list(run.tally.patterns.values())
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


def _review_memories(run: _Run) -> None:
    with run.engine.view() as view:
        # Stop at the present last row. Otherwise steady writes could keep a sleep going for ever.
        start, end = first_new_row(view), len(view.index.memories)
    while start < end:
        start = run.stage(partial(_review, start=start, end=end))


def _review(stage: Stage, start: int, end: int) -> int:
    """Run the steps on the next few memories. Returns the row to go on from."""
    draft, memories = stage.draft, stage.draft.index.memories
    start = max(start, first_new_row(draft))  # another sleep may be ahead
    stop = min(start + _STAGE_SIZE, end, len(memories))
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


def _review_attempts(run: _Run) -> None:
    with run.engine.view() as view:
        waiting = new_attempts(view)
    if not waiting:
        return
    run.tally.counts["reviewed"] += len(waiting)
    last = max(attempt.order for attempt in waiting)
    while waiting:
        waiting = run.stage(partial(count_outcomes, waiting=waiting))
    run.stage(lambda stage: stage.draft.put(replace(progress(stage.draft), attempt=last)))


def _prune(run: _Run) -> None:
    with run.engine.view() as view:
        ids = faded_links(view)
    if ids is not None:
        for first in range(0, len(ids), _STAGE_SIZE):
            run.stage(partial(prune, ids=ids[first : first + _STAGE_SIZE]))
        run.stage(mark_pruned)
