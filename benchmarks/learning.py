"""A seeded world in which the best action changes: does an agent that follows `suggest` keep up?

    python -m benchmarks.learning [--rounds N] [--seed N] [--words-only]

Each round brings each of 30 kinds of trouble once, in varied wording. Each kind has the same five
actions, with chances of success of its own. Halfway, its best action swaps with another. Reward is
the chosen actions' chance of success, as a share of the best possible, over the last quarter of
each half. A second world has only coin flips, to count false habits.
"""

import argparse
import random
from collections.abc import Callable
from statistics import fmean

from benchmarks.situations import KINDS, worded
from ecphora import Brain

ACTIONS = ("restart it", "roll back", "change the settings", "wait and retry", "escalate")
CHANCES = (0.9, 0.5, 0.3, 0.2, 0.1)

# An agent is given the kind, its wording and a way to act, which says whether the action worked.
Agent = Callable[[int, str, Callable[[str], bool]], None]


def following(brain: Brain, *, explore: bool) -> Agent:
    def agent(_: int, situation: str, act: Callable[[str], bool]) -> None:
        action = brain.suggest(situation, options=ACTIONS, explore=explore)[0].action
        brain.finish(brain.attempt(situation, action).id, float(act(action)))

    return agent


def at_random(rng: random.Random) -> Agent:
    def agent(_: int, situation: str, act: Callable[[str], bool]) -> None:
        act(rng.choice(ACTIONS))

    return agent


def repeating(rng: random.Random) -> Agent:
    """Repeats an action while it works, else picks at random. It is told the true kind."""
    worked: dict[int, str] = {}

    def agent(kind: int, _: str, act: Callable[[str], bool]) -> None:
        action = worked.pop(kind, None) or rng.choice(ACTIONS)
        if act(action):
            worked[kind] = action

    return agent


def play(agent: Agent, rounds: int, seed: int) -> tuple[float, float]:
    """The share of the best reward at the end of the first half, and of the second."""
    rng = random.Random(seed)
    world = [dict(zip(ACTIONS, rng.sample(CHANCES, len(CHANCES)), strict=True)) for _ in KINDS]
    shares: list[float] = []
    halves = []
    for _ in range(2):
        for kind in (kind for _ in range(rounds // 2) for kind in range(len(KINDS))):

            def act(action: str, chances: dict[str, float] = world[kind]) -> bool:
                shares.append(chances[action] / max(CHANCES))
                return rng.random() < chances[action]

            agent(kind, worded(kind, rng), act)
        halves.append(fmean(shares[-len(KINDS) * (rounds // 8) :]))
        for chances in world:
            best = max(chances, key=chances.__getitem__)
            other = rng.choice([action for action in ACTIONS if action != best])
            chances[best], chances[other] = chances[other], chances[best]
    return halves[0], halves[1]


def false_habits(brain: Brain, seed: int, tries: int = 20) -> float:
    """The share of coin-flip actions that were a habit at any check, one after every fifth try."""
    rng = random.Random(seed)
    habits = set()
    for done in range(1, tries + 1):
        for kind in range(len(KINDS)):
            for action in ACTIONS:
                attempt = brain.attempt(worded(kind, rng), f"{action} ({kind})")
                brain.finish(attempt.id, float(rng.random() < 0.5))
        if done % 5 == 0:
            habits |= {habit.action for habit in brain.habits()}
    return len(habits) / (len(KINDS) * len(ACTIONS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=120)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--words-only", action="store_true")
    arguments = parser.parse_args()
    seed, embedder = arguments.seed, None if arguments.words_only else "default"

    with Brain(":memory:", embedder=embedder, settings={"seed": seed}) as brain:
        agents = {
            "random": at_random(random.Random(seed + 1)),
            "repeat last success": repeating(random.Random(seed + 1)),
            "suggest": following(brain.sibling("greedy"), explore=False),
            "suggest, explore=True": following(brain.sibling("exploring"), explore=True),
        }
        print(f"{'':24}{'before':>8}{'after':>8}")
        for name, agent in agents.items():
            before, after = play(agent, arguments.rounds, seed)
            print(f"{name:24}{before:8.1%}{after:8.1%}", flush=True)
        print(f"Coin flips that became habits: {false_habits(brain, seed):.1%}")


if __name__ == "__main__":
    main()
