"""`brain.skills`: what the agent has practised, and how well it does it."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from ecphora import checks
from ecphora.core import Draft, Engine, View
from ecphora.errors import InputError
from ecphora.outcomes.maths.mastery import LEVELS
from ecphora.outcomes.practice import get_or_start_skill, missing_prerequisites, practice
from ecphora.outcomes.records import StoredSkill, skill_id
from ecphora.outcomes.results import Skill


class Skills:
    """Named skills. A finished attempt counts as practice of the skill named like its action."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add(
        self,
        name: str,
        *,
        prerequisites: Iterable[str] = (),
        attributes: Mapping[str, Any] | None = None,
    ) -> Skill:
        """Create the skill with this `name`, or update it if it exists.

        - `prerequisites`: names of skills that must reach the level "Competent" before this skill's
          level can rise. They need not exist yet.
        - `attributes`: any plain data, merged into the skill's existing attributes.
        """
        name = checks.label(name, "skill's name")
        needed = checks.labels(prerequisites, "prerequisites")
        if not isinstance(attributes, Mapping | None):
            raise InputError(f"The attributes must be a map, not {type(attributes).__name__}.")

        def plan(draft: Draft) -> Skill:
            skill = get_or_start_skill(draft, name, needed)
            merged = {**json.loads(skill.attributes or "{}"), **(attributes or {})}
            skill = replace(skill, attributes=checks.json_data(merged, "attributes"))
            draft.put(skill)
            return _to_public_skill(draft, skill)

        return self._engine.commit(plan)

    def practice(
        self, name: str, success: bool = True, *, performance: float | None = None
    ) -> Skill:
        """Count one practice of the skill with this `name`, adding the skill if it is new.

        - `success`: whether it went well.
        - `performance`: a finer score from 0 to 1, kept in the skill's record.
        """
        name = checks.label(name, "skill's name")
        success = checks.flag(success, "success")
        score = float(success) if performance is None else checks.number(performance, "performance")

        def plan(draft: Draft) -> Skill:
            skill = practice(draft, get_or_start_skill(draft, name), success, score, draft.now)
            draft.put(skill)
            return _to_public_skill(draft, skill)

        return self._engine.commit(plan)

    def get(self, name: str) -> Skill | None:
        """The skill with this `name`, in upper or lower case. None if there is no such skill."""
        id = skill_id(checks.label(name, "skill's name"))
        with self._engine.view() as view:
            skill = view.get(StoredSkill, id)
            return _to_public_skill(view, skill) if skill else None

    def all(self) -> list[Skill]:
        """Every skill, the highest level first."""
        with self._engine.view() as view:
            skills = [_to_public_skill(view, skill) for skill in view.find(StoredSkill)]
        return sorted(skills, key=lambda skill: (-skill.level, -skill.successes, skill.name))

    def __iter__(self) -> Iterator[Skill]:
        return iter(self.all())

    def __len__(self) -> int:
        with self._engine.view() as view:
            return view.index.catalog.count(StoredSkill.prefix)

    def __contains__(self, name: Any) -> bool:
        with suppress(InputError):  # an invalid name gives False rather than an error
            return self.get(name) is not None
        return False


def _to_public_skill(view: View, skill: StoredSkill) -> Skill:
    return Skill(
        id=skill.id,
        name=skill.name,
        level=skill.level,
        mastery=LEVELS[skill.level - 1],
        practices=skill.practices,
        successes=skill.successes,
        success_rate=skill.successes / skill.practices if skill.practices else 0.0,
        prerequisites=skill.prerequisites,
        missing=missing_prerequisites(view, skill),
        attributes=json.loads(skill.attributes or "{}"),
        performances=skill.performances,
        created_at=skill.created_at.astimezone(view.zone),
        practiced_at=skill.practiced_at.astimezone(view.zone) if skill.practiced_at else None,
    )
