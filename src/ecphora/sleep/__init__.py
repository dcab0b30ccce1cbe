"""Consolidation: the slow learning that follows fast remembering (McClelland et al., 1995).

`cycle` runs the steps, a `stage` at a time, from the mark that `progress` keeps. The other modules
are the steps. None of them destroys a text.
"""

from ecphora.engine import Engine
from ecphora.results.sleep import SleepReport


def sleep(engine: Engine, *, dry_run: bool = False) -> SleepReport:
    from ecphora.sleep.cycle import run  # `health` asks if sleep is due, and needs none of this

    return run(engine, dry_run=dry_run)
