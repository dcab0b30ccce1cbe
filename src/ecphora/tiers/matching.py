"""Find and score what matches a query in each tier. `retrieval` merges these into one list."""

from typing import Any, NamedTuple

from ecphora import Brain, Graph, Memory
from ecphora.python_values import from_data
from ecphora.tiers.common import Tier, as_text
from ecphora.tiers.episodic import EpisodicMemory
from ecphora.tiers.events import EVENT
from ecphora.tiers.procedural import user_attributes
from ecphora.tiers.scores import is_blank, score_texts, search_events, search_memories
from ecphora.tiers.semantic import find_concept


class ItemRef(NamedTuple):
    """Identifies one item of one tier."""

    tier: Tier
    id: str  # a working item's key, a skill's name, or else a memory's id


Scores = dict[ItemRef, float]  # each from 0 to 1

# An associated item scores 1, minus this for each link between it and the cue. The
# `hierarchical-memory` package uses the same figure.
_PENALTY_PER_LINK = 0.2


def match_working_items(brain: Brain, query: str) -> Scores:
    texts = {
        ItemRef(Tier.WORKING, item.key): f"{item.key}: {as_text(from_data(item.value))}"
        for item in brain.working.items()
    }
    return score_texts(brain, query, texts)


def match_skills(brain: Brain, query: str) -> Scores:
    texts = {}
    for skill in brain.skills:
        attribute_values = map(as_text, user_attributes(skill).values())
        texts[ItemRef(Tier.PROCEDURAL, skill.name)] = ", ".join([skill.name, *attribute_values])
    return score_texts(brain, query, texts)


def match_events(episodic: EpisodicMemory, query: str, limit: int, **filters: Any) -> Scores:
    matches = search_events(episodic.brain, query, limit, episodic.decay_rate, **filters)
    return {ref_to(event): score for event, score in matches}


def match_semantic(brain: Brain, query: str, limit: int) -> Scores:
    """Concepts, and every other kind of memory except events."""
    # Concepts get a search of their own, so that events can't crowd them out of the limit.
    matches = search_memories(brain, query, limit, kind="concept")
    of_any_kind = search_memories(brain, query, limit)
    matches += [match for match in of_any_kind if match.memory.kind not in (EVENT, "concept")]
    return {ref_to(memory): score for memory, score in matches}


def match_associated(brain: Brain, concepts_brain: Brain, cue: str, depth: int) -> Scores:
    """The memories and concepts within `depth` links of a cue, in the graph of `brain`.

    A node that is a name is included only if `concepts_brain` has a concept with that name.
    `concepts_brain` is the same as `brain`, unless the tiers were made separately.
    """
    if is_blank(cue):
        return {}
    graph = brain.graph(cue, depth=depth)
    nodes = {node.id: node for node in graph.nodes}
    scores: Scores = {}
    # The nearest come first, so `setdefault` keeps an item's best score.
    for id, distance in _distances_from_centre(graph).items():
        score = 1 - _PENALTY_PER_LINK * distance
        if nodes[id].kind == "memory":
            if (memory := brain.get(id)) and _is_searchable(memory):
                scores.setdefault(ref_to(memory), score)
        elif concept := find_concept(concepts_brain, nodes[id].text):
            scores.setdefault(ItemRef(Tier.SEMANTIC, concept.id), score)
    return {ref: score for ref, score in scores.items() if score > 0}


def ref_to(memory: Memory) -> ItemRef:
    return ItemRef(Tier.EPISODIC if memory.kind == EVENT else Tier.SEMANTIC, memory.id)


def merge_scores(first: Scores, second: Scores) -> Scores:
    """The items of both. An item that is in both gets its higher score."""
    return {ref: max(first.get(ref, 0), second.get(ref, 0)) for ref in first | second}


def _is_searchable(memory: Memory) -> bool:
    """True for a current memory, and also for a superseded event, since that still happened."""
    return memory.status != "forgotten" if memory.kind == EVENT else memory.status == "current"


def _distances_from_centre(graph: Graph) -> dict[str, int]:
    """By node id, the number of links from the graph's first node, found breadth first.

    No path goes through a date: two things are not associated by happening on the same day.
    """
    passable_ids = {node.id for node in graph.nodes if node.kind != "time"}
    distances = {node.id: 0 for node in graph.nodes[:1]}
    queue = list(distances)
    for id in queue:  # the loop also visits the ids that it appends
        for link in graph.links:
            if id not in (link.start, link.end):
                continue
            neighbour = link.end if link.start == id else link.start
            if neighbour in passable_ids and neighbour not in distances:
                distances[neighbour] = distances[id] + 1
                queue.append(neighbour)
    return distances
