"""A skill rises with practice, but not before its prerequisites are Competent."""

from ecphora.tiers import HierarchicalMemory

skills = HierarchicalMemory().procedural
skills.add_skill("chopping")
skills.add_skill("stir-frying", attributes={"heat": "high"}, prerequisites=["chopping"])


def train(name: str, sessions: int) -> None:
    for session in range(sessions):
        skills.practice(name, success=session % 5 > 0)
    skill = skills.get_skill(name)
    print(f"{name}: {skill.mastery_name}, {skill.success_rate:.0%} of {skill.practice_count}")


train("stir-frying", 20)
train("chopping", 20)
train("stir-frying", 20)
