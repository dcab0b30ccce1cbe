"""`tend`: one pass of the background worker, which runs sleep on each brain that is due for it."""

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

_RECHECK_SECONDS = 3600.0


def tend(engine: Engine, *, lease: float) -> Iterator[Tended]:
    """Check each brain in the store once. `lease` is the duration of a `Lease`, in seconds."""
    return _tend_all(engine, checks.number(lease, "lease", 1, SECONDS_PER_DAY))


def _tend_all(engine: Engine, lease_seconds: float) -> Iterator[Tended]:
    names = brains(engine)
    random.SystemRandom().shuffle(names)  # so that several workers don't compete for the same brain
    for name in names:
        # This is outside the `try`, so that a failure of the whole store ends the pass.
        lease = Lease(engine.store, name, lease_seconds)
        try:
            with closing(engine.sibling(name)) as brain:
                report = _sleep_if_due(brain, lease)
        except EcphoraError as error:
            yield Tended(brain=name, error=str(error))
        else:
            if report is not None:
                yield Tended(brain=name, report=report)


def _sleep_if_due(brain: Engine, lease: Lease) -> SleepReport | None:
    now, last_visit = brain.now().timestamp(), lease.visit
    changes = brain.store.changes(brain.name, last_visit.cursor, limit=1)
    has_changed = changes.cursor != last_visit.cursor
    # Most brains are idle, and loading their indexes would be wasted work. But an unchanged brain
    # can become due just because time passes, up to a day after its last change. So it is checked
    # hourly during that day.
    may_be_due_by_time = (
        last_visit.at < last_visit.changed_at + SECONDS_PER_DAY
        and now >= last_visit.at + _RECHECK_SECONDS
    )
    if not (has_changed or may_be_due_by_time) or not lease.take():
        return None
    with lease.keep_renewed():
        with brain.view() as view:
            cursor, due = view.index.cursor, is_due(view)
        report = sleep(brain, dry_run=False) if due else None
        lease.visit = Visit(cursor, now, now if has_changed else last_visit.changed_at)
    return report
