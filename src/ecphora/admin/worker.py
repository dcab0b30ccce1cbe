"""One round of a worker: sleep each brain of a store that is due, and that nobody else has."""

import random
from collections.abc import Iterator
from contextlib import closing

from ecphora import checks
from ecphora.admin.brains import brains
from ecphora.admin.leases import Lease, Visit
from ecphora.admin.results import Tended
from ecphora.core import Engine
from ecphora.core.view import SECONDS_PER_DAY
from ecphora.errors import EcphoraError
from ecphora.sleep.cycle import sleep
from ecphora.sleep.progress import is_due
from ecphora.sleep.results import SleepReport

_HOUR = 3600.0


def tend(engine: Engine, *, lease: float) -> Iterator[Tended]:
    return _round(engine, checks.number(lease, "lease", 1, SECONDS_PER_DAY))


def _round(engine: Engine, seconds: float) -> Iterator[Tended]:
    names = brains(engine)
    random.SystemRandom().shuffle(names)  # so that several workers don't compete for the same brain
    for name in names:
        lease = Lease(engine.store, name, seconds)  # if the store itself fails, the round ends
        try:
            with closing(engine.sibling(name)) as brain:
                report = _visit(brain, lease)
        except EcphoraError as error:
            yield Tended(brain=name, error=str(error))
        else:
            if report is not None:
                yield Tended(brain=name, report=report)


def _visit(brain: Engine, lease: Lease) -> SleepReport | None:
    now, last = brain.now().timestamp(), lease.visit
    has_changed = brain.store.changes(brain.name, last.cursor, limit=1).cursor != last.cursor
    # Most brains are idle, and are not opened. An unchanged brain can still become due as time
    # passes, but only within a day of its last change, so it is checked hourly until then.
    may_be_due_by_time = last.at < last.changed_at + SECONDS_PER_DAY and now >= last.at + _HOUR
    if not (has_changed or may_be_due_by_time) or not lease.take():
        return None
    with lease.kept():
        with brain.view() as view:
            cursor, due = view.index.cursor, is_due(view)
        report = sleep(brain, dry_run=False) if due else None
        lease.visit = Visit(cursor, now, now if has_changed else last.changed_at)
    return report
