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
from ecphora.outcomes.practice import missing_prerequisites, practice, skill_named
from ecphora.outcomes.records import StoredSkill, skill_id
from ecphora.outcomes.results import Skill


class Skills:
    """Named skills. A finished attempt is practice at the skill that its action names."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add(
        self,
        name: str,
        *,
        prerequisites: Iterable[str] = (),
        attributes: Mapping[str, Any] | None = None,
    ) -> Skill:
        """Add the skill with this `name`, or add to it.

        - `prerequisites`: names of skills that must be Competent before this one can rise. They
          need not exist yet.
        - `attributes`: any plain data, merged into what it has.
        """
        name = checks.label(name, "skill's name")
        needed = checks.labels(prerequisites, "prerequisites")
        if not isinstance(attributes, Mapping | None):
            raise InputError(f"The attributes must be a map, not {type(attributes).__name__}.")

        def plan(draft: Draft) -> Skill:
            skill = skill_named(draft, name, needed)
            merged = {**json.loads(skill.attributes or "{}"), **(attributes or {})}
            skill = replace(skill, attributes=checks.json_data(merged, "attributes"))
            draft.put(skill)
            return _present(draft, skill)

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
            skill = practice(draft, skill_named(draft, name), success, score, draft.now)
            draft.put(skill)
            return _present(draft, skill)

        return self._engine.commit(plan)

    def get(self, name: str) -> Skill | None:
        """The skill with this `name`, whatever its case."""
        id = skill_id(checks.label(name, "skill's name"))
        with self._engine.view() as view:
            skill = view.get(StoredSkill, id)
            return _present(view, skill) if skill else None

    def all(self) -> list[Skill]:
        """Every skill, the most mastered first."""
        with self._engine.view() as view:
            skills = [_present(view, skill) for skill in view.find(StoredSkill)]
        return sorted(skills, key=lambda skill: (-skill.level, -skill.successes, skill.name))

    def __iter__(self) -> Iterator[Skill]:
        return iter(self.all())

    def __len__(self) -> int:
        with self._engine.view() as view:
            return view.index.catalog.count(StoredSkill.prefix)

    def __contains__(self, name: Any) -> bool:
        with suppress(InputError):  # a value that is no valid name is simply not there
            return self.get(name) is not None
        return False


def _present(view: View, skill: StoredSkill) -> Skill:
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
