"""Apply `ProceduralMemory.mastery_decay`: an idle skill loses levels, and practice regains them.

The brain stores the level that a skill has earned, which never falls. The tier shows that level
less the lost levels, of which there are two sorts:

- one for each full 30 days since the skill was last practised;
- those that were lost before that practice and are not yet regained. Each success regains one.

A practice resets the idle time, so the second sort can't be computed later and has to be stored.
The skill's `RECOVERY_ATTRIBUTE` is the total number of successes at which all those levels are
regained.
"""

from datetime import datetime, timedelta

from ecphora import Skill

RECOVERY_ATTRIBUTE = "successes at which mastery is regained"

_IDLE_TIME_PER_LEVEL = timedelta(days=30)  # hand-set; docs/tiers.md states it
_LOWEST_LEVEL = 1


def decayed_level(skill: Skill, now: datetime) -> int:
    """The skill's earned level less its lost levels, but at least 1."""
    last_practiced = skill.practiced_at or skill.created_at
    # Timestamps, since subtracting local times ignores a change to or from summer time.
    idle_seconds = max(now.timestamp() - last_practiced.timestamp(), 0)
    lost_while_idle = int(idle_seconds // _IDLE_TIME_PER_LEVEL.total_seconds())
    lost_earlier = max(int(skill.attributes.get(RECOVERY_ATTRIBUTE, 0)) - skill.successes, 0)
    return max(skill.level - lost_while_idle - lost_earlier, _LOWEST_LEVEL)


def levels_still_lost(before: Skill, after: Skill, now: datetime, *, may_rise: bool) -> int:
    """How far below its earned level a skill is after a practice.

    `before` and `after` are the skill just before and just after the practice. `may_rise` is false
    if a prerequisite is below Competent, in which case the skill keeps its previous level.
    """
    level_before = decayed_level(before, now)
    if not may_rise:
        return after.level - level_before
    regained = after.successes - before.successes
    return max(before.level - level_before - regained, 0)
