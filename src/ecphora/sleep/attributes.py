"""The sleep step that gives a concept the features that most of its instances share.

An instance is a child concept, or a memory that has the concept as a tag, mentions it or is about
it. A child concept's features are its attributes. A memory's features are its context, and the
strings, numbers and booleans in its data.

The shared features are stored as `LearnedAttributes`. `brain.concepts.place` uses them to find the
concept that best fits a new set of features (after Hawkins et al., 2019).
"""

import json
from collections import Counter
from typing import Any

from ecphora.concepts.records import (
    CONCEPT_LABEL,
    LearnedAttributes,
    concept_key,
    learned_attributes_id,
)
from ecphora.core import Draft, View
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.memories import Entry
from ecphora.language.codes import code, phrase_code
from ecphora.sleep.progress import PATTERN
from ecphora.sleep.stage import Stage

Features = dict[str, str | int | float | bool]


_MAX_INSTANCES = 50  # the newest are read: this many by parent, by tag, by mention and by subject
_MIN_INSTANCES_SHARING = 3
_MAX_NAMES_PER_MEMORY = 32


def learn_attributes(stage: Stage) -> None:
    draft = stage.draft
    if not draft.labelled(CONCEPT_LABEL, 1):
        return
    spellings: dict[str, set[str]] = {}  # the ways that a name was written, by its `concept_key`
    for entry in stage.entries:
        for name in _concept_names(draft, entry):
            spellings.setdefault(concept_key(name), set()).add(name)
    for key, names in spellings.items():
        for concept in draft.labelled(f"key:{key}", 1):
            names.add(_data(draft, concept).get("name", key))
            instances = _instances(draft, key, names)
            stage.tally.counts["concepts"] += _update_learned_attributes(draft, key, instances)


def _concept_names(view: View, entry: Entry) -> list[str]:
    """The names of the concepts whose learned attributes this entry could change."""
    if CONCEPT_LABEL in entry.labels:
        return [name for field in ("name", "parent") if (name := _data(view, entry).get(field))]
    if not _features(view, entry):
        return []
    analysis = entry.analysis
    return [*view.state(entry.id).tags, *analysis.subjects, *analysis.names[:_MAX_NAMES_PER_MEMORY]]


def _instances(view: View, key: str, names: set[str]) -> dict[str, Features]:
    """The features of each current instance of a concept, by the instance's id."""
    memories = view.index.memories
    rows = set(memories.labels.latest(code(f"parent:{key}"), _MAX_INSTANCES))
    for name in names:
        rows.update(memories.labels.latest(code(f"tag:{name}"), _MAX_INSTANCES))
        rows.update(memories.names.latest(phrase_code(name), _MAX_INSTANCES))
        rows.update(memories.subjects.latest(phrase_code(name), _MAX_INSTANCES))
    entries = view.entries(row for row in sorted(rows) if memories.status.values[row] == CURRENT)
    return {
        entry.id: features
        for entry in entries
        if CONCEPT_LABEL not in entry.labels or f"parent:{key}" in entry.labels
        if entry.state.kind != PATTERN and (features := _features(view, entry))
    }


def _update_learned_attributes(draft: Draft, key: str, instances: dict[str, Features]) -> bool:
    """Store the features that two in three instances share. Returns whether they changed."""
    counts = Counter(feature for features in instances.values() for feature in features.items())
    needed = max(_MIN_INSTANCES_SHARING, 2 * len(instances) / 3)
    shared = dict(feature for feature, count in counts.items() if count >= needed)
    previous = draft.get(LearnedAttributes, learned_attributes_id(key))
    if shared:
        draft.put(
            LearnedAttributes(
                id=learned_attributes_id(key),
                attributes=json.dumps(shared),
                sources=tuple(instances),
            )
        )
    elif previous:
        draft.delete(LearnedAttributes, previous.id)
    return shared != (json.loads(previous.attributes) if previous else {})


def _features(view: View, entry: Entry) -> Features:
    data = _data(view, entry)
    fields = data.get("attributes", {}) if CONCEPT_LABEL in entry.labels else data
    scalars = {
        name: value for name, value in fields.items() if isinstance(value, str | int | float)
    }
    return {**view.state(entry.id).context, **scalars}


def _data(view: View, entry: Entry) -> dict[str, Any]:
    data = json.loads(view.state(entry.id).data or "{}")
    return data if isinstance(data, dict) else {}
