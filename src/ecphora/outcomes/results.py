"""Attempts, and what is learned from them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """What to expect, going by attempts in like situations."""

    success: float  # the chance of it; 0.5 with no evidence
    interval: tuple[float, float]  # 95%
    steps: float
    evidence: int  # how many finished attempts it rests on
    closeness: float  # of the nearest of them: 1 for the same text, 0 if there is none


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One try at an action. The fields from `finished_at` on are empty until it is finished."""

    id: str
    situation: str
    action: str
    context: dict[str, str]
    expected: float | None
    forecast: Forecast  # as it stood at the start
    started_at: datetime
    finished_at: datetime | None
    reward: float | None
    steps: tuple[str, ...]
    outcome: str | None
    surprise: float | None


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    """An action or a next step, and how it has gone before."""

    action: str
    score: float  # what the list is ranked by
    forecast: Forecast
    habit: bool
    warning: str | None
    failures: tuple[str, ...]  # the outcomes of its tries here since it last worked, oldest first
    steps: tuple[str, ...]  # of its closest success; for a next step, those that followed it
    outcome: str | None  # of that success
    attempts: tuple[str, ...]  # the ids of the few that count most


@dataclass(frozen=True, kw_only=True)
class Habit:
    """An action that has proved reliable in a kind of situation, or a routine of steps."""

    kind: Literal["action", "routine"]
    action: str  # a routine is named by its steps, as in "build → test → ship"
    situation: str  # the latest in which it worked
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
    performances: tuple[float, ...]  # the latest 100, oldest first
    created_at: datetime
    practiced_at: datetime | None
