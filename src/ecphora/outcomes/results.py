"""The public results of the outcome verbs: attempts, forecasts, suggestions, habits, skills."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """What to expect, based on past attempts in similar situations."""

    success: float  # the chance of success; 0.5 with no evidence
    interval: tuple[float, float]  # the 95% interval for that chance
    steps: float  # the expected number of steps
    evidence: int  # how many finished attempts the forecast is based on
    closeness: float  # of the most similar of those attempts: 1 for the same text, 0 if none


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One try at an action. The fields from `finished_at` on are empty until it is finished."""

    id: str
    situation: str
    action: str
    context: dict[str, str]
    expected: float | None  # the reward that the caller expected, if given
    forecast: Forecast  # made when the attempt started
    started_at: datetime
    finished_at: datetime | None
    reward: float | None
    steps: tuple[str, ...]
    outcome: str | None
    surprise: float | None  # how far the reward was from the expected or forecast one


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    """An action or a next step, and how it has gone before."""

    action: str
    score: float  # what the list is ranked by
    forecast: Forecast
    habit: bool
    warning: str | None
    # The outcome of each failure in this situation since the action last worked, oldest first.
    failures: tuple[str, ...]
    # The steps of the most similar attempt in which the action worked. If a next step is being
    # suggested, they start at that step.
    steps: tuple[str, ...]
    outcome: str | None  # the outcome of that same attempt
    attempts: tuple[str, ...]  # the ids of the few past attempts that count most


@dataclass(frozen=True, kw_only=True)
class Habit:
    """An action that has proved reliable in a kind of situation, or a routine of steps."""

    kind: Literal["action", "routine"]
    action: str  # a routine is named by its steps, as in "build → test → ship"
    situation: str  # the latest situation in which the habit worked
    steps: tuple[str, ...]
    attempts: int
    success_rate: float


@dataclass(frozen=True, kw_only=True)
class Skill:
    """A skill as it stands now."""

    id: str
    name: str
    level: int  # 1 to 6
    mastery: str  # "Novice" to "Master"
    practices: int
    successes: int
    success_rate: float
    prerequisites: tuple[str, ...]
    missing: tuple[str, ...]  # the prerequisites that are not yet Competent
    attributes: dict[str, Any]
    performances: tuple[float, ...]  # the scores of the latest 100 practices, oldest first
    created_at: datetime
    practiced_at: datetime | None
