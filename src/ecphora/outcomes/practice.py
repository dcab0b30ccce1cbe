"""Count practice toward a skill, and keep prerequisites free of cycles."""

from datetime import datetime

from msgspec.structs import replace

from ecphora.core import View
from ecphora.errors import InputError
from ecphora.outcomes.maths.mastery import COMPETENT, earned_level
from ecphora.outcomes.precedents import oldest_first
from ecphora.outcomes.records import StoredAttempt, StoredSkill, skill_id

_PERFORMANCES_KEPT = 100


def get_or_start_skill(view: View, name: str, prerequisites: tuple[str, ...] = ()) -> StoredSkill:
    """The skill with this name, with these prerequisites added. The caller stores it.

    If the skill is new, past attempts at an action of the same name count as its first practice.
    """
    _refuse_cycle(view, name, prerequisites)
    id = skill_id(name)
    if skill := view.get(StoredSkill, id):
        return replace(skill, prerequisites=_distinct(skill.prerequisites + prerequisites))
    skill = StoredSkill(
        id=id, name=name, created_at=view.now, prerequisites=_distinct(prerequisites)
    )
    for attempt in oldest_first(view.find(StoredAttempt, id)):
        skill = practice(view, skill, attempt.succeeded, attempt.reward, attempt.order[0])
    return skill


def practice(
    view: View, skill: StoredSkill, success: bool, performance: float, at: datetime
) -> StoredSkill:
    """The skill after one more practice.

    Its level never falls, and cannot rise while a prerequisite is missing.
    """
    practices, successes = skill.practices + 1, skill.successes + success
    earned = earned_level(practices, successes, view.settings.practice_threshold)
    return replace(
        skill,
        level=skill.level if missing_prerequisites(view, skill) else max(skill.level, earned),
        practices=practices,
        successes=successes,
        practiced_at=at,
        performances=(*skill.performances, performance)[-_PERFORMANCES_KEPT:],
    )


def missing_prerequisites(view: View, skill: StoredSkill) -> tuple[str, ...]:
    """The names of the prerequisites that have not yet reached the level "Competent"."""
    stored = view.get_many(StoredSkill, map(skill_id, skill.prerequisites))
    competent_ids = {id for id, prerequisite in stored.items() if prerequisite.level >= COMPETENT}
    return tuple(name for name in skill.prerequisites if skill_id(name) not in competent_ids)


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple({skill_id(name): name for name in names}.values())


def _refuse_cycle(view: View, name: str, prerequisites: tuple[str, ...]) -> None:
    """Raise an error if these prerequisites would make the skill depend on itself."""
    chains = [[name, prerequisite] for prerequisite in prerequisites]
    seen = set()
    for chain in chains:  # a breadth-first search: the list grows during the loop
        id = skill_id(chain[-1])
        if id == skill_id(name):
            raise InputError(
                f"The prerequisites would form a cycle ({' needs '.join(chain)}): leave one out."
            )
        if id not in seen and (skill := view.get(StoredSkill, id)):
            seen.add(id)
            chains += [[*chain, next_name] for next_name in skill.prerequisites]
