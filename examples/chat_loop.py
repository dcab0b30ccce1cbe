"""A chat loop with a memory: `context` before each reply, and `observe` after it.

The model here is a script, so that the example runs anywhere. Put your own in `call_model`.
"""

from datetime import UTC, datetime

from ecphora import Brain

REPLIES = {
    "I live in Leeds. How far is York?": "About 25 minutes by train.",
    "Where's good for lunch? I can't eat gluten.": "Try the Thai stall at the market.",
    "We moved to Bristol! Know a plumber?": "Pipe Pals can come on Monday.",
    "Find me a good bakery": "The Rice Loaf bakes without wheat.",
}
distance, lunch, plumber, bakery = REPLIES

today = datetime(2026, 3, 2, tzinfo=UTC)
brain = Brain(":memory:", clock=lambda: today)


def call_model(messages):
    return REPLIES[messages[-1]["content"]]


def converse(episode, *prompts):
    """Hold one conversation. Returns the memories that the model was given for its last reply."""
    history = []
    for prompt in prompts:
        history.append({"role": "user", "content": prompt})
        memories = brain.context(history, budget=300).text
        reply = call_model([{"role": "system", "content": memories}, *history])
        history.append({"role": "assistant", "content": reply})
        brain.observe(history, episode=episode)  # the turns that it has heard before add nothing
    return memories


converse("trip", distance, lunch)
today = datetime(2026, 6, 8, tzinfo=UTC)
converse("tap", plumber)
today = datetime(2026, 6, 15, tzinfo=UTC)

print("Who is this?", brain.profile(), sep="\n", end="\n\n")
print("Where were we?", brain.recap(), sep="\n", end="\n\n")
print(f"For {bakery!r}, the model is given:", converse("bread", bakery), sep="\n")
