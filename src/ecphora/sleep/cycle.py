"""Run a sleep: apply each step to the memories and attempts that are new since the last one.

The work is split into stages. Each stage is one short commit, which also records how far the sleep
has got. So other writers never wait long, a sleep can be killed at any point, and two sleeps that
run at once share the work.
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
from ecphora.memories.reread import outdated_ids, reread
from ecphora.sleep.attributes import learn_attributes
from ecphora.sleep.links import dream, faded_link_ids, link_similar, mark_pruned, prune
from ecphora.sleep.merge import merge
from ecphora.sleep.outcomes import summarise_attempts
from ecphora.sleep.progress import first_new_row, new_attempts, new_rows, progress
from ecphora.sleep.records import SINGLETON_ID, Report
from ecphora.sleep.recurrence import find_recurrences
from ecphora.sleep.replay import promote, replay
from ecphora.sleep.results import SleepReport
from ecphora.sleep.stage import Stage, Tally

T = TypeVar("T")

# The order matters. `find_recurrences` must count repeated events before `merge` merges them, and
# `link_similar` and `dream` use the memories that `replay` chose.
STEPS: tuple[Callable[[Stage], None], ...] = (
    find_recurrences,
    learn_attributes,
    merge,
    replay,
    link_similar,
    dream,
)

_STAGE_SIZE = 128  # how many memories, or links to prune, one stage handles
_MAX_REREAD = 2_000  # hand-set, so that a sleep after an upgrade takes only seconds more
_MAX_PATTERNS_IN_REPORT = 100  # limits only the stored report


@dataclass
class _Sleep:
    """One sleep, with the totals of its stages."""

    engine: Engine
    dry_run: bool
    tally: Tally = field(default_factory=Tally)

    def run_stage(self, work: Callable[[Stage], T]) -> T:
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
    this_sleep = _Sleep(engine, checks.flag(dry_run, "dry_run"))
    counts = this_sleep.tally.counts
    outdated = outdated_ids(engine, limit=_MAX_REREAD)
    if dry_run:
        counts["reread"] = len(outdated)
    else:
        counts["reread"] = reread(engine, outdated)
        counts["embedded"] = embed_backlog(engine)
    this_sleep.run_stage(promote)
    _review_memories(this_sleep)
    _review_attempts(this_sleep)
    _prune(this_sleep)
    counts["merged"] = len(this_sleep.tally.merged)
    patterns = list(this_sleep.tally.patterns.values())
    now = engine.now()
    if not dry_run:
        if patterns or counts["promoted"]:
            embed_backlog(engine)
        if counts.total():
            ids = tuple(note.id for note in patterns[-_MAX_PATTERNS_IN_REPORT:])
            report = Report(id=SINGLETON_ID, at=now, counts=dict(counts), patterns=ids)
            engine.commit(lambda draft: draft.put(report))
        purge(engine)
    texts = [note.text for note in patterns]
    return SleepReport(at=now.astimezone(engine.zone), dry_run=dry_run, patterns=texts, **counts)


def _review_memories(this_sleep: _Sleep) -> None:
    with this_sleep.engine.view() as view:
        # Choose the last row in advance, or steady writes could keep a sleep going for ever.
        start, end = first_new_row(view), len(view.index.memories)
    while start < end:
        start = this_sleep.run_stage(partial(_review_next_memories, start=start, end=end))


def _review_next_memories(stage: Stage, start: int, end: int) -> int:
    """Run the steps on the next few memories. Returns the index row to continue from."""
    draft, memories = stage.draft, stage.draft.index.memories
    start = max(start, first_new_row(draft))  # a concurrent sleep may have got further
    stop = min(start + _STAGE_SIZE, end, len(memories))
    if start >= stop:
        return end
    rows = new_rows(draft, start, stop)
    stage.entries = draft.entries(rows[memories.status.values[rows] == CURRENT])
    draft.get_many(State, (entry.id for entry in stage.entries))  # cache all states in one read
    for step in STEPS:
        step(stage)
    stage.tally.counts["reviewed"] = len(rows)
    revision = int(memories.rows.values["revision"][stop - 1])
    [last_id] = memories.ids_of([stop - 1])
    draft.put(replace(progress(draft), memory=last_id, revision=revision, at=draft.now))
    return stop


def _review_attempts(this_sleep: _Sleep) -> None:
    with this_sleep.engine.view() as view:
        waiting = new_attempts(view)
    if not waiting:
        return
    this_sleep.tally.counts["reviewed"] += len(waiting)
    last_order = max(attempt.order for attempt in waiting)
    while waiting:
        waiting = this_sleep.run_stage(partial(summarise_attempts, waiting=waiting))

    def save_progress(stage: Stage) -> None:
        stage.draft.put(replace(progress(stage.draft), attempt=last_order))

    this_sleep.run_stage(save_progress)


def _prune(this_sleep: _Sleep) -> None:
    with this_sleep.engine.view() as view:
        ids = faded_link_ids(view)
    if ids is not None:
        for first in range(0, len(ids), _STAGE_SIZE):
            this_sleep.run_stage(partial(prune, ids=ids[first : first + _STAGE_SIZE]))
        this_sleep.run_stage(mark_pruned)
