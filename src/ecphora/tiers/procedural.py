"""The procedural tier, which wraps `brain.skills`.

`ecphora.Skill` is a skill as the brain gives it. `Skill` here is the tier's own result class.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import takewhile
from typing import Any

import ecphora
from ecphora import Brain, checks
from ecphora.errors import InputError
from ecphora.tiers.common import check_limit, decode_values, encode_values, use_or_open_brain
from ecphora.tiers.mastery_decay import RECOVERY_ATTRIBUTE, decayed_level, levels_still_lost

# The tier stores some of its own state in a skill's attributes, and hides those from the user.
# The boost from a partner skill is in an attribute such as "synergy with testing".
_SYNERGY_PREFIX = "synergy with "
# The attribute that lists all prerequisites. It is set only if some did not exist as skills yet.
_ALL_PREREQUISITES = "prerequisites named"
_HIDDEN_ATTRIBUTE_PREFIXES = (_SYNERGY_PREFIX, _ALL_PREREQUISITES, RECOVERY_ATTRIBUTE)

_DAY_SECONDS = 86_400
_MIN_GOOD_PERFORMANCE = 0.5


class MasteryLevel(IntEnum):
    NOVICE = 1
    APPRENTICE = 2
    COMPETENT = 3
    PROFICIENT = 4
    EXPERT = 5
    MASTER = 6


@dataclass
class Skill:
    """A snapshot of a skill. Times are in seconds since the epoch."""

    name: str
    mastery_level: int = 1
    practice_count: int = 0
    success_count: int = 0
    last_practiced: float = 0.0
    creation_time: float = 0.0
    attributes: dict[str, Any] = field(default_factory=dict)
    performance_history: list[float] = field(default_factory=list)
    prerequisites: list[str] = field(default_factory=list)

    @property
    def success_rate(self) -> float:
        return self.success_count / self.practice_count if self.practice_count else 0.0

    @property
    def mastery_name(self) -> str:
        return MasteryLevel(self.mastery_level).name.title()


class ProceduralMemory:
    """Skills, whose mastery level rises with successful practice.

    - `practice_threshold`: the number of practices from one level to the next.
    - `mastery_decay`: a skill loses a level for every 30 days without practice, and regains one
      with each successful practice.
    - `brain`: an open brain to keep the skills in, whose settings then give the practice threshold.
      By default, a new one in memory.
    """

    def __init__(
        self,
        practice_threshold: int = 10,
        mastery_decay: bool = False,
        *,
        brain: Brain | None = None,
    ) -> None:
        self.mastery_decay = mastery_decay
        self.brain = use_or_open_brain(brain, {"practice_threshold": practice_threshold})
        self.practice_threshold = self.brain.settings.practice_threshold
        self._skills = self.brain.skills

    def __len__(self) -> int:
        return len(self._skills)

    def __contains__(self, name: object) -> bool:
        return name in self._skills

    def __repr__(self) -> str:
        return f"ProceduralMemory(skills={len(self)})"

    @property
    def mastery_decay(self) -> bool:
        """Whether idle skills lose levels. It can be changed at any time."""
        return self._mastery_decay

    @mastery_decay.setter
    def mastery_decay(self, is_on: bool) -> None:
        self._mastery_decay = checks.flag(is_on, "mastery_decay")

    def add_skill(
        self,
        name: str,
        attributes: Mapping[str, Any] | None = None,
        prerequisites: Iterable[str] | None = None,
    ) -> bool:
        """Add a skill. Returns False, and changes nothing, if it exists.

        - `name`: what the skill is called. Case makes no difference.
        - `attributes`: any names and values to keep with it.
        - `prerequisites`: the skills that must be Competent before this one can rise. A name that
          is not a skill yet holds nothing back until it is added.
        """
        if name in self:
            return False
        folded_name = checks.label(name, "skill's name").casefold()
        all_prerequisites = checks.labels(prerequisites, "prerequisites")
        # A prerequisite that doesn't exist would stop the skill from rising, so the brain is given
        # only those that exist. A skill that requires itself is passed on, so that the brain raises
        # an error.
        enforced = tuple(
            prerequisite
            for prerequisite in all_prerequisites
            if prerequisite in self or prerequisite.casefold() == folded_name
        )
        stored_attributes = encode_values(attributes, "attributes")
        if enforced != all_prerequisites:
            stored_attributes[_ALL_PREREQUISITES] = all_prerequisites
        self._skills.add(name, attributes=stored_attributes, prerequisites=enforced)
        return True

    def practice(self, name: str, success: bool = True, performance: float | None = None) -> bool:
        """Count one practice of the skill with this `name`. Returns False if there is none.

        - `success`: whether the practice went well.
        - `performance`: from 0 to 1, how well. By default 1 for a success and 0 for a failure.
        """
        if (before := self._find(name)) is None:
            return False
        self._enforce_new_prerequisites(before)
        # 0, 1 and numpy's booleans become a bool. Anything else is left for the brain to refuse.
        if not isinstance(success, str) and success in (0, 1):
            success = bool(success)
        after = self._skills.practice(name, success, performance=performance)
        if self.mastery_decay:
            self._store_lost_levels(before, after)
        return True

    def get_skill(self, name: str) -> Skill | None:
        """The skill with this `name`, or None."""
        skill = self._find(name)
        return self._to_result(skill) if skill else None

    def can_perform(self, name: str) -> bool:
        """Whether there is a skill with this `name`, and all its prerequisites are Competent."""
        skill = self._find(name)
        return skill is not None and self._are_competent(_all_prerequisites(skill))

    def get_mastery_level(self, name: str) -> int | None:
        """The level, from 1 to 6, of the skill with this `name`; or None if there is none."""
        skill = self._find(name)
        return self._level_of(skill) if skill else None

    def add_synergy(self, skill1: str, skill2: str, boost: float = 0.1) -> None:
        """Record that the skills named `skill1` and `skill2` help each other.

        `boost`, from 0 to 1, is added to the `get_synergy_bonus` of both.
        """
        boost = checks.number(boost, "boost")
        first, second = self._find(skill1), self._find(skill2)
        if first is None or second is None:
            missing = skill2 if first else skill1
            raise InputError(f"There is no skill named {missing!r:.60}: add it first.")
        for skill, partner in ((first, second), (second, first)):
            self._skills.add(skill.name, attributes={_SYNERGY_PREFIX + partner.name: boost})

    def get_synergy_bonus(self, skill: str) -> float:
        """The sum of the boosts that `add_synergy` gave the skill named `skill`."""
        stored = self._find(skill)
        attributes = stored.attributes if stored else {}
        boosts = [value for name, value in attributes.items() if name.startswith(_SYNERGY_PREFIX)]
        return float(sum(boosts))

    def get_top_skills(self, limit: int = 10) -> list[Skill]:
        """The `limit` skills with the highest mastery. Of equals, the most successes come first."""
        return self._most_mastered_first()[: check_limit(limit)]

    def get_practice_streak(self, name: str) -> int:
        """How many of the latest practices of the skill `name` went well in a row, up to 100."""
        skill = self._find(name)
        latest_first = reversed(skill.performances if skill else ())
        streak = takewhile(lambda performance: performance >= _MIN_GOOD_PERFORMANCE, latest_first)
        return len(list(streak))

    def get_neglected_skills(self, days: float = 7) -> list[Skill]:
        """The skills that have not been practised in the last so many `days`."""
        cutoff = self.brain.now.timestamp() - checks.number(days, "days", 0, 1e6) * _DAY_SECONDS
        return [skill for skill in self._most_mastered_first() if skill.last_practiced < cutoff]

    def get_stats(self) -> dict[str, Any]:
        """Totals of skills, practices and successes, and the number of skills at each level."""
        skills = self._skills.all()
        levels = [self._level_of(skill) for skill in skills]
        practices = sum(skill.practices for skill in skills)
        successes = sum(skill.successes for skill in skills)
        return {
            "total_skills": len(skills),
            "total_practice": practices,
            "total_success": successes,
            "overall_success_rate": successes / practices if practices else 0.0,
            "mastery_distribution": {level.value: levels.count(level) for level in MasteryLevel},
            "mastered_skills": levels.count(MasteryLevel.MASTER),
            "expert_skills": levels.count(MasteryLevel.EXPERT),
        }

    def _find(self, name: str) -> ecphora.Skill | None:
        """Like `brain.skills.get`, but an invalid name, such as "", gives None and no error."""
        return self._skills.get(name) if name in self else None

    def _level_of(self, skill: ecphora.Skill) -> int:
        return decayed_level(skill, self.brain.now) if self.mastery_decay else skill.level

    def _are_competent(self, names: Iterable[str]) -> bool:
        levels = (self.get_mastery_level(name) or 0 for name in names)
        return all(level >= MasteryLevel.COMPETENT for level in levels)

    def _enforce_new_prerequisites(self, skill: ecphora.Skill) -> None:
        """Tell the brain of the prerequisites that have become skills since `add_skill`."""
        for prerequisite in _all_prerequisites(skill):
            if prerequisite not in skill.prerequisites and prerequisite in self:
                # The brain refuses a prerequisite that itself requires this skill: that is a cycle.
                with suppress(InputError):
                    self._skills.add(skill.name, prerequisites=[prerequisite])

    def _store_lost_levels(self, before: ecphora.Skill, after: ecphora.Skill) -> None:
        """After a practice, store how many more successes will regain the skill's earned level."""
        may_rise = self._are_competent(after.prerequisites)
        if lost := levels_still_lost(before, after, self.brain.now, may_rise=may_rise):
            self._skills.add(after.name, attributes={RECOVERY_ATTRIBUTE: after.successes + lost})

    def _most_mastered_first(self) -> list[Skill]:
        skills = [self._to_result(skill) for skill in self._skills]
        return sorted(
            skills, key=lambda skill: (-skill.mastery_level, -skill.success_count, skill.name)
        )

    def _to_result(self, skill: ecphora.Skill) -> Skill:
        return Skill(
            name=skill.name,
            mastery_level=self._level_of(skill),
            practice_count=skill.practices,
            success_count=skill.successes,
            last_practiced=(skill.practiced_at or skill.created_at).timestamp(),
            creation_time=skill.created_at.timestamp(),
            attributes=user_attributes(skill),
            performance_history=list(skill.performances),
            prerequisites=_all_prerequisites(skill),
        )


def user_attributes(skill: ecphora.Skill) -> dict[str, Any]:
    """A skill's attributes, without those in which the tier keeps its own state."""
    return {
        name: value
        for name, value in decode_values(skill.attributes).items()
        if not name.startswith(_HIDDEN_ATTRIBUTE_PREFIXES)
    }


def _all_prerequisites(skill: ecphora.Skill) -> list[str]:
    """The prerequisites that the brain enforces, and also those that are not skills yet."""
    names = [*skill.attributes.get(_ALL_PREREQUISITES, ()), *skill.prerequisites]
    return list(dict.fromkeys(names))
