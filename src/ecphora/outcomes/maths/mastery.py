"""The six levels of a skill, after the stages of Dreyfus and Dreyfus (1980)."""

LEVELS = ("Novice", "Apprentice", "Competent", "Proficient", "Expert", "Master")
COMPETENT = 3  # levels are numbered from 1

_PERCENT_NEEDED = (0, 55, 60, 65, 70, 75)  # the success rate that each level requires


def earned_level(practices: int, successes: float, practices_per_level: int) -> int:
    """The level, 1 to 6, that a record of practice earns.

    Each level asks for `practices_per_level` more practices and a higher rate of success.
    """
    return sum(
        practices >= rank * practices_per_level and 100 * successes >= percent * practices - 1e-6
        for rank, percent in enumerate(_PERCENT_NEEDED)
    )
