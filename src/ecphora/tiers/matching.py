"""Ask the engine what a search finds in each tier. A find is a tier and an id, with a score."""

from typing import Any

from ecphora import Brain, Graph, Memory
from ecphora.python_values import from_data
from ecphora.tiers.common import Tier, as_text
from ecphora.tiers.events import EVENT
from ecphora.tiers.procedural import attributes_of
from ecphora.tiers.scores import fitting, is_blank, recalled
from ecphora.tiers.semantic import concept_named

Place = tuple[Tier, str]  # with a memory's id, an item's key or a skill's name
Found = dict[Place, float]

_LOST_PER_STEP = 0.2  # of an association


def in_working(brain: Brain, query: str) -> Found:
    texts = {
        (Tier.WORKING, item.key): f"{item.key}: {as_text(from_data(item.value))}"
        for item in brain.working.items()
    }
    return fitting(brain, query, texts)


def in_skills(brain: Brain, query: str) -> Found:
    texts = {}
    for skill in brain.skills:
        traits = map(as_text, attributes_of(skill).values())
        texts[Tier.PROCEDURAL, skill.name] = ", ".join([skill.name, *traits])
    return fitting(brain, query, texts)


def in_events(brain: Brain, query: str, most: int, **filters: Any) -> Found:
    hits = recalled(brain, query, most, kind=EVENT, history=True, **filters)
    return {place_of(event): score for event, score in hits}


def in_knowledge(brain: Brain, query: str, most: int) -> Found:
    """Concepts, and every other kind of memory but events."""
    hits = recalled(brain, query, most, kind="concept")
    hits += [hit for hit in recalled(brain, query, most) if hit[0].kind not in (EVENT, "concept")]
    return {place_of(memory): score for memory, score in hits}


def associates(brain: Brain, concepts: Brain, cue: str, depth: int) -> Found:
    """What a brain's graph joins to a cue: its memories, and the concepts that `concepts` holds."""
    if is_blank(cue):
        return {}
    graph = brain.graph(cue, depth=depth)
    nodes = {node.id: node for node in graph.nodes}
    found: Found = {}
    for id, steps in _steps(graph).items():  # the nearest first
        score = 1 - _LOST_PER_STEP * steps
        if nodes[id].kind == "memory":
            if (memory := brain.get(id)) and _is_in_a_tier(memory):
                found.setdefault(place_of(memory), score)
        elif concept := concept_named(concepts, nodes[id].text):
            found.setdefault((Tier.SEMANTIC, concept.id), score)
    return {place: score for place, score in found.items() if score > 0}


def place_of(memory: Memory) -> Place:
    return Tier.EPISODIC if memory.kind == EVENT else Tier.SEMANTIC, memory.id


def best_of(first: Found, second: Found) -> Found:
    return {place: max(first.get(place, 0), second.get(place, 0)) for place in first | second}


def _is_in_a_tier(memory: Memory) -> bool:
    """Later news does not undo an event. Of anything else, only the latest version counts."""
    return memory.status != "forgotten" if memory.kind == EVENT else memory.status == "current"


def _steps(graph: Graph) -> dict[str, int]:
    """How many links lie between the graph's first node and each other, not by way of a date."""
    passable = {node.id for node in graph.nodes if node.kind != "time"}
    steps = {node.id: 0 for node in graph.nodes[:1]}
    reached = list(steps)
    for near in reached:
        for link in graph.links:
            far = {link.start: link.end, link.end: link.start}.get(near)
            if far in passable and far not in steps:
                steps[far] = steps[near] + 1
                reached.append(far)
    return steps
