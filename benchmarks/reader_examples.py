"""Turn the model-written scenarios in why_sets/training/ into examples for fit_reader.py.

The scenarios go into one brain, and each question is paired with the evidence that `why` would
show the reader for it. So the reader also learns to refuse what a search wrongly brings.
"""

import random
from typing import NamedTuple

from benchmarks.corpora import NOW
from benchmarks.why import SETS, read_lines, scenario_memories
from ecphora import Brain
from ecphora.core.records.memories import Entry
from ecphora.graph.evidence import evidence_around
from ecphora.graph.questions import parse_question
from ecphora.graph.rewording import question_about, reworded
from ecphora.graph.statements import Clause
from ecphora.recall import best_passages

# Examples with no answer are plentiful, so only these shares of them are kept.
SECOND_HIT_SHARE = 0.2
TRAIL_END_SHARE = 0.25
EFFECT_AS_CUE_SHARE = 0.1  # of links that are also asked about in their own words


class Example(NamedTuple):
    question: str
    words: list[str]
    cause: list[int]  # the positions of its words; none if the evidence has no answer
    effect: list[int]


class Link(NamedTuple):
    effect: Clause | None
    cause: Clause


def examples(names):
    scenarios = [line for name in names for line in read_lines(SETS / "training" / f"{name}.jsonl")]
    chance = random.Random(0)
    with Brain(":memory:", clock=lambda: NOW, timezone="UTC", reader=None) as brain:
        stored = [
            brain.remember_many(scenario_memories(scenario, str(number)))
            for number, scenario in enumerate(scenarios)
        ]
        for scenario, memories in zip(scenarios, stored, strict=True):
            with brain._engine.view() as view:
                entries = [view.get(Entry, memory.id) for memory in memories]
            for question, links, also_read in questions(scenario, entries, chance):
                yield from examples_for(brain, question, links, also_read, chance)


def questions(scenario, entries, chance):
    """Each question, the links that answer it, and a memory that it must be asked of."""
    links = [
        Link(clause(link["effect"], entries), clause(link["cause"], entries))
        for link in scenario["links"]
    ]
    for number, (link, labels) in enumerate(zip(links, scenario["links"], strict=True)):
        same_effect = [other for other in links if link.effect and other.effect == link.effect]
        for ask in labels["asks"]:
            yield ask, [link, *same_effect], None
        if link.effect and chance.random() < EFFECT_AS_CUE_SHARE:
            yield question_about(link.effect), [link, *same_effect], None
        deeper = [
            other
            for other, other_labels in zip(links, scenario["links"], strict=True)
            if other_labels.get("explains") == number
        ]
        if deeper or (link.effect and chance.random() < TRAIL_END_SHARE):
            yield question_about(link.cause), deeper, link.cause.entry
    for ask in scenario["no_cause"]:
        yield ask, [], None


def clause(span, entries):
    holders = (entry for entry in entries if span and span in entry.text)
    return next((Clause(span, entry, entry.text.index(span)) for entry in holders), None)


def examples_for(brain, question, links, also_read, chance):
    event = parse_question(question, NOW).event
    hits = best_passages(brain._engine, event, 3)
    if also_read:  # a later step always finds its own memory, and must judge the best of the others
        hits = [hit for hit in hits if hit.id != also_read.id]
    hits = hits[: 2 if chance.random() < SECOND_HIT_SHARE else 1]
    with brain._engine.view() as view:
        entries = [view.entry(hit.id) for hit in hits] + [also_read] * bool(also_read)
        shown = [evidence_around(view, entry, 0, event) for entry in entries]
        if links and not any(evidence.positions_of(links[0].cause) for evidence in shown):
            shown.append(evidence_around(view, links[0].cause.entry, 0, event))
    for evidence in {evidence.text: evidence for evidence in shown}.values():
        link = next((link for link in links if evidence.positions_of(link.cause)), None)
        cause = evidence.positions_of(link.cause) if link else []
        effect = evidence.positions_of(link.effect) if link and link.effect else []
        yield Example(*reworded(question, evidence), cause, effect)
