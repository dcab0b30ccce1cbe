"""What the team's agent did besides taking notes, so that the inspector has something to show."""

from ecphora import Brain

# By working day of the month, from 0: the questions whose answers helped.
_ASKED = {
    "how do I restore a backup?": (4, 9, 16),
    "never deploy on a Friday": (4, 9, 14),
    "the auth service uses Redis": (11, 12),
    "Checkout went down": (12, 17),
}
_OVERHEARD = {
    6: "Always run the billing tests with STRIPE_MODE=test, or they charge a real card.",
    11: "The deploy failed with a timeout, and the fix was to give the pods a minute to start.",
    15: "I prefer tabs in the Makefile and spaces everywhere else.",
    18: "Important: never resize the product photos in place, the originals have no backup.",
}
# Each skill's prerequisites, and how it went on each day: well (+), badly (-) or not tried.
_SKILLS = {
    "Write a migration": ((), "-+.+++.+++-+++.+++++"),
    "Review a pull request": ((), "..+.-+..++.+-.++.+.+"),
    "Roll back a release": (("Write a migration", "Restore a backup"), "...........-+...+..."),
}
_LAST_SLEEP = 14


def end_day(brain: Brain, day: int) -> None:
    """Use some memories, overhear some remarks, practise, and once go to sleep."""
    for cue, days in _ASKED.items():
        if day in days:
            for hit in brain.recall(cue, limit=1).hits:
                brain.feedback(hit.memory.id, "used")
    if day in _OVERHEARD:
        brain.capture(_OVERHEARD[day], source="coding agent")
    for name, (prerequisites, record) in _SKILLS.items():
        if record[day] != ".":
            brain.skills.add(name, prerequisites=prerequisites)
            brain.skills.practice(name, record[day] == "+")
    if day == _LAST_SLEEP:
        brain.sleep()
