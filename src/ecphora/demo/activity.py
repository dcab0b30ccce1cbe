"""Simulated use of the demo brain, so that the pages of `ecphora ui` have something to show.

A day is a number from 0 to 19, which counts the working days of the demo's four weeks.
"""

from ecphora import Brain

# Each cue, and the days on which it is recalled and its best hit is marked as used.
_RECALL_DAYS_BY_CUE = {
    "how do I restore a backup?": (4, 9, 16),
    "never deploy on a Friday": (4, 9, 14),
    "the auth service uses Redis": (11, 12),
    "Checkout went down": (12, 17),
}
# The remark that is passed to `Brain.capture` on each of these days.
_REMARKS_BY_DAY = {
    6: "Always run the billing tests with STRIPE_MODE=test, or they charge a real card.",
    11: "The deploy failed with a timeout, and the fix was to give the pods a minute to start.",
    15: "I prefer tabs in the Makefile and spaces everywhere else.",
    18: "Important: never resize the product photos in place, the originals have no backup.",
}
# Each skill's prerequisites, and a character for each day: success (+), failure (-), not tried (.).
_SKILLS = {
    "Write a migration": ((), "-+.+++.+++-+++.+++++"),
    "Review a pull request": ((), "..+.-+..++.+-.++.+.+"),
    "Roll back a release": (("Write a migration", "Restore a backup"), "...........-+...+..."),
}
_SLEEP_DAY = 14


def simulate_activity(brain: Brain, day: int) -> None:
    """Do the recalls, captures, skill practice and sleep that are listed above for one day."""
    for cue, days in _RECALL_DAYS_BY_CUE.items():
        if day in days:
            for hit in brain.recall(cue, limit=1).hits:
                brain.feedback(hit.memory.id, "used")
    if day in _REMARKS_BY_DAY:
        brain.capture(_REMARKS_BY_DAY[day], source="coding agent")
    for name, (prerequisites, results) in _SKILLS.items():
        if results[day] != ".":
            brain.skills.add(name, prerequisites=prerequisites)
            brain.skills.practice(name, results[day] == "+")
    if day == _SLEEP_DAY:
        brain.sleep()
