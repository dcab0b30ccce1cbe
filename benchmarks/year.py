"""A simulated year of use: do strength and sleep help recall find the memories that matter?

    python -m benchmarks.year

Each topic gathers five notes over the year, and its question fits them all. One of them is what
the user is after; for a fifth of the topics, that changes in July. Questions follow Zipf's law.
When the wanted note is among ten hits, the user says "used" seven times in ten. Some notes are
said twice. The texts are made up, and nothing in a note's wording shows that it is the wanted one.
"""

import argparse
import random
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import product
from statistics import mean

from ecphora import Brain

SYSTEMS = ["billing", "search", "checkout", "mail", "archive", "payroll", "catalog", "login"]
CHORES = ["deploy", "backup", "restore", "upgrade", "audit", "rollback", "cleanup", "export"]
ADVICE = [
    "drain the queue first",
    "warn the support desk",
    "raise the timeout",
    "pause the scheduler",
    "check the free disk space",
    "use the blue cluster",
    "renew the certificate",
    "clear the cache afterwards",
    "wait for the replica",
    "take a snapshot",
]
NOTES = [
    "For the {topic}, {advice}.",
    "During a {topic} it helps to {advice}.",
    "A tip on the {topic}: {advice}.",
    "People doing the {topic} tend to {advice}.",
]
QUESTIONS = ["How do I do the {topic}?", "What should I know about the {topic}?", "{topic} advice"]

START = datetime(2026, 1, 1, 9, tzinfo=UTC)
DAYS, JULY, LAST_QUARTER = 365, 181, 274
QUESTIONS_A_DAY = 3


@dataclass
class Day:
    notes: list[dict] = field(default_factory=list)
    questions: list[tuple[str, str, bool]] = field(default_factory=list)  # cue, wanted, thanked


def script(seed):
    """The days of a year, and a precise question for each note that was never wanted."""
    chance, days = random.Random(seed), [Day() for _ in range(DAYS)]
    topics = [" ".join(pair) for pair in product(SYSTEMS, CHORES)]
    chance.shuffle(topics)
    wanted, unwanted = {}, []
    for topic in topics:
        written = []
        for advice in chance.sample(ADVICE, 5):
            text = chance.choice(NOTES).format(topic=topic, advice=advice)
            day = chance.randrange(LAST_QUARTER)
            days[day].notes.append({"text": text})
            if chance.random() < 0.3:
                days[chance.randrange(day, DAYS)].notes.append({"text": text, "source": "chat"})
            written.append((day, text, advice))
        wanted[topic] = (written[0], written[1] if chance.random() < 0.2 else written[0])
        unwanted += [(f"{topic}: {advice}?", text) for _, text, advice in written[2:]]
    popularity = [1 / rank for rank in range(1, len(topics) + 1)]
    for number, day in enumerate(days):
        for topic in chance.choices(topics, popularity, k=QUESTIONS_A_DAY):
            since, text, _ = wanted[topic][number >= JULY]
            if since <= number:
                cue = chance.choice(QUESTIONS).format(topic=topic)
                day.questions.append((cue, text, chance.random() < 0.7))
    return days, unwanted


def live(days, unwanted, *, strength, sleep, embedder="default"):
    """The share of wanted notes first and in the first three, and of unwanted ones when named."""
    now, ranks = START, []
    with Brain(":memory:", clock=lambda: now, timezone="UTC", embedder=embedder) as brain:
        for number, day in enumerate(days):
            now = START + timedelta(days=number)
            brain.remember_many(day.notes)
            for cue, text, thanked in day.questions:
                now += timedelta(hours=1)
                found = _recall(brain, cue, strength)
                rank = next((place for place, one in enumerate(found) if one.text == text), 10)
                if strength and thanked and rank < 10:
                    brain.feedback(found[rank].id, "used")
                if number >= LAST_QUARTER:
                    ranks.append(rank)
            if sleep:
                brain.sleep()
        named = [_recall(brain, cue, strength)[0].text == text for cue, text in unwanted]
    return mean(rank == 0 for rank in ranks), mean(rank < 3 for rank in ranks), mean(named)


def _recall(brain, cue, strength):
    hits = brain.recall(cue).hits
    if not strength:
        hits.sort(key=lambda hit: hit.votes.get("strength", 0) - hit.score)
    return [hit.memory for hit in hits]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--years", type=int, default=3, help="each has its own seed")
    scripts = [script(seed) for seed in range(parser.parse_args().years)]
    print("| | Wanted note first | In the first 3 | Unused note first, when named |")
    print("|---|---|---|---|")
    for name, strength, sleep in (
        ("Neither", False, False),
        ("Strength", True, False),
        ("Strength and sleep", True, True),
    ):
        years = [live(*year, strength=strength, sleep=sleep) for year in scripts]
        print(f"| {name} |", *(f"{mean(column):.3f} |" for column in zip(*years, strict=True)))


if __name__ == "__main__":
    main()
