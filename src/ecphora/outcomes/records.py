"""Attempts, the shapes of their situations, and skills, as they are stored."""

from datetime import datetime

from ecphora.core.records.base import Embedded, Stored, make_id

FINISHED = "finished"
SUCCESS = 0.5  # a reward of at least this counts as a success


class Situation(Embedded, frozen=True, kw_only=True):
    """The shape of a situation: its text with paths, numbers and ids masked. One record a shape.

    Its labels are its terms. Its source is one attempt that has this shape.
    """

    prefix = "situation"

    codes: tuple[str, ...] = ()  # error codes in it, such as "KeyError"


class StoredAttempt(Stored, frozen=True, kw_only=True):
    """An attempt. It gets its labels when it finishes, so until then no forecast finds it."""

    prefix = "attempt"

    situation: str
    shape: str  # the id of its `Situation`
    action: str
    context: dict[str, str] = {}
    started_at: datetime
    expected: float | None = None

    # The forecast that was made at the start.
    success: float
    interval: tuple[float, float]
    expected_steps: float = 0.0
    evidence: int = 0
    closeness: float = 0.0

    finished_at: datetime | None = None
    turn: int = 0  # orders attempts that finished at the same instant
    reward: float = 0.0
    steps: tuple[str, ...] = ()
    outcome: str | None = None
    surprise: float = 0.0

    @property
    def order(self) -> tuple[datetime, int]:
        return self.finished_at or self.started_at, self.turn

    @property
    def succeeded(self) -> bool:
        return self.reward >= SUCCESS


class StoredSkill(Stored, frozen=True, kw_only=True):
    """A skill and its record of practice."""

    prefix = "skill"

    name: str
    created_at: datetime
    attributes: str | None = None  # JSON
    prerequisites: tuple[str, ...] = ()  # names, which need not be skills yet
    level: int = 1
    practices: int = 0
    successes: int = 0
    practiced_at: datetime | None = None
    performances: tuple[float, ...] = ()  # the latest few


def skill_id(name: str) -> str:
    """Case and spacing make no difference to a skill's name."""
    return make_id("skill", name.casefold().split())
