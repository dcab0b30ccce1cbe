"""The procedural tier: `brain.skills`."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import takewhile
from typing import Any

import ecphora
from ecphora import Brain, checks
from ecphora.errors import InputError
from ecphora.tiers.common import brain_for, has_no_effect, limit_of, packed, unpacked

_SYNERGY = "synergy with "  # and a skill's name: the attribute that holds the boost
_NAMED = "prerequisites named"  # the attribute that holds them all, if some were not skills yet
_DAY = 86_400
_GOOD = 0.5  # the performance from which a practice went well


class MasteryLevel(IntEnum):
    NOVICE = 1
    APPRENTICE = 2
    COMPETENT = 3
    PROFICIENT = 4
    EXPERT = 5
    MASTER = 6


@dataclass
class Skill:
    """A skill as it stands now. Times are in seconds since the epoch."""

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
    """Skills that rise with practice. A given `brain` brings its own practice threshold."""

    def __init__(
        self,
        practice_threshold: int = 10,
        mastery_decay: bool = False,
        *,
        brain: Brain | None = None,
    ) -> None:
        self.mastery_decay = checks.flag(mastery_decay, "mastery_decay")
        if mastery_decay:
            has_no_effect("mastery_decay")
        self.brain = brain_for(brain, {"practice_threshold": practice_threshold})
        self.practice_threshold = self.brain.settings.practice_threshold
        self._skills = self.brain.skills

    def __len__(self) -> int:
        return len(self._skills)

    def __contains__(self, name: object) -> bool:
        return name in self._skills

    def __repr__(self) -> str:
        return f"ProceduralMemory(skills={len(self)})"

    def add_skill(
        self,
        name: str,
        attributes: Mapping[str, Any] | None = None,
        prerequisites: Iterable[str] | None = None,
    ) -> bool:
        """False if it exists. Prerequisites that are skills hold it back until Competent."""
        if name in self:
            return False
        own = checks.label(name, "skill's name").casefold()  # the engine refuses it as a cycle
        named = checks.labels(prerequisites, "prerequisites")
        binding = tuple(other for other in named if other in self or other.casefold() == own)
        stored = packed(attributes, "attributes") | ({} if binding == named else {_NAMED: named})
        self._skills.add(name, attributes=stored, prerequisites=binding)
        return True

    def practice(self, name: str, success: bool = True, performance: float | None = None) -> bool:
        """False if there is no such skill."""
        if (skill := self._find(name)) is None:
            return False
        for other in _prerequisites(skill):
            if other not in skill.prerequisites and other in self:
                with suppress(InputError):  # one that has come to need this skill can't bind it
                    self._skills.add(name, prerequisites=[other])
        is_truth = not isinstance(success, str) and success in (0, 1)  # numpy's too
        self._skills.practice(name, bool(success) if is_truth else success, performance=performance)
        return True

    def get_skill(self, name: str) -> Skill | None:
        skill = self._find(name)
        return _present(skill) if skill else None

    def can_perform(self, name: str) -> bool:
        """Whether the skill exists and all its prerequisites are Competent."""
        if (skill := self._find(name)) is None:
            return False
        levels = (self.get_mastery_level(other) or 0 for other in _prerequisites(skill))
        return all(level >= MasteryLevel.COMPETENT for level in levels)

    def get_mastery_level(self, name: str) -> int | None:
        skill = self._find(name)
        return skill.level if skill else None

    def add_synergy(self, skill1: str, skill2: str, boost: float = 0.1) -> None:
        """Say that each of two skills helps with the other."""
        boost = checks.number(boost, "boost")
        first, second = self._find(skill1), self._find(skill2)
        if first is None or second is None:
            missing = skill2 if first else skill1
            raise InputError(f"There is no skill named {missing!r:.60}: add it first.")
        for skill, partner in ((first, second), (second, first)):
            self._skills.add(skill.name, attributes={_SYNERGY + partner.name: boost})

    def get_synergy_bonus(self, skill: str) -> float:
        """The sum of the boosts from its partners."""
        found = self._find(skill)
        attributes = found.attributes if found else {}
        return float(sum(attributes[name] for name in attributes if name.startswith(_SYNERGY)))

    def get_top_skills(self, limit: int = 10) -> list[Skill]:
        return [_present(skill) for skill in self._skills.all()[: limit_of(limit)]]

    def get_practice_streak(self, name: str) -> int:
        """How many of the latest practices in a row went well, up to 100."""
        skill = self._find(name)
        latest_first = reversed(skill.performances if skill else ())
        return len(list(takewhile(lambda performance: performance >= _GOOD, latest_first)))

    def get_neglected_skills(self, days: float = 7) -> list[Skill]:
        """Those that have not been practised for so many days."""
        since = self.brain.now.timestamp() - checks.number(days, "days", 0, 1e6) * _DAY
        return [skill for skill in map(_present, self._skills) if skill.last_practiced < since]

    def get_stats(self) -> dict[str, Any]:
        skills = self._skills.all()
        levels = [skill.level for skill in skills]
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
        return self._skills.get(name) if name in self else None


def attributes_of(skill: ecphora.Skill) -> dict[str, Any]:
    """Those that the user gave, without the tier's own."""
    given = unpacked(skill.attributes)
    return {name: given[name] for name in given if not name.startswith((_SYNERGY, _NAMED))}


def _prerequisites(skill: ecphora.Skill) -> list[str]:
    return list(dict.fromkeys([*skill.attributes.get(_NAMED, ()), *skill.prerequisites]))


def _present(skill: ecphora.Skill) -> Skill:
    return Skill(
        name=skill.name,
        mastery_level=skill.level,
        practice_count=skill.practices,
        success_count=skill.successes,
        last_practiced=(skill.practiced_at or skill.created_at).timestamp(),
        creation_time=skill.created_at.timestamp(),
        attributes=attributes_of(skill),
        performance_history=list(skill.performances),
        prerequisites=_prerequisites(skill),
    )
