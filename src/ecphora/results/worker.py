"""What a worker reports."""

from dataclasses import dataclass

from ecphora.results.sleep import SleepReport


@dataclass(frozen=True, kw_only=True)
class Tended:
    """A brain that was slept, or that could not be."""

    brain: str
    report: SleepReport | None = None
    error: str | None = None
