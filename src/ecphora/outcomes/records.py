"""Attempts, situations and skills, as they are stored."""

from datetime import datetime

from ecphora.core.records.base import Embedded, Stored, make_id

FINISHED = "finished"  # the label that every finished attempt has
_MIN_SUCCESS_REWARD = 0.5  # a reward of at least this counts as a success


class Situation(Embedded, frozen=True, kw_only=True):
    """One record for all the situations that have the same shape.

    A shape is a text with its paths, numbers and ids masked, as in "Timeout after # s". `labels`
    holds the shape's search terms. `sources` holds the id of one attempt with this shape, so that
    the record can be erased along with the last such attempt.
    """

    prefix = "situation"

    codes: tuple[str, ...] = ()  # the error codes in the text, such as "KeyError"


class StoredAttempt(Stored, frozen=True, kw_only=True):
    """An attempt. It gets its labels when it finishes, so until then no forecast finds it."""

    prefix = "attempt"

    situation: str
    shape: str  # the id of its `Situation`
    action: str
    context: dict[str, str] = {}
    started_at: datetime
    expected: float | None = None  # the reward that the caller expected, if given

    # The fields of the `Forecast` that was made at the start.
    success: float
    interval: tuple[float, float]
    expected_steps: float = 0.0
    evidence: int = 0
    closeness: float = 0.0

    finished_at: datetime | None = None
    turn: int = 0  # the change feed's position at the finish; breaks ties in `finished_at`
    reward: float = 0.0
    steps: tuple[str, ...] = ()
    outcome: str | None = None
    surprise: float = 0.0

    @property
    def order(self) -> tuple[datetime, int]:
        """A sort key: when the attempt finished (or else started), then `turn`."""
        return self.finished_at or self.started_at, self.turn

    @property
    def succeeded(self) -> bool:
        return self.reward >= _MIN_SUCCESS_REWARD


class StoredSkill(Stored, frozen=True, kw_only=True):
    """A skill and its record of practice."""

    prefix = "skill"

    name: str
    created_at: datetime
    attributes: str | None = None  # JSON
    prerequisites: tuple[str, ...] = ()  # names of skills, which need not exist yet
    level: int = 1
    practices: int = 0
    successes: int = 0
    practiced_at: datetime | None = None
    performances: tuple[float, ...] = ()  # the scores of the latest practices, from 0 to 1


def skill_id(name: str) -> str:
    """The id of the skill with this name. Case and spacing are ignored."""
    return make_id("skill", name.casefold().split())
