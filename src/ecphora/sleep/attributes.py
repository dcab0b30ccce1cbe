"""Give a concept the features that most of its instances share.

They are stored as a `LearnedAttributes`, against which `concepts.place` matches a new case (after
Hawkins et al., 2019). An instance is a child of the concept, or a memory that is tagged with it,
names it or is about it. Its features are a child's attributes, or a memory's context and the plain
fields of its data.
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


_MAX_INSTANCES = 50  # the latest, for each way of finding them
_MIN_AGREEING = 3
_MAX_NAMES = 32


def learn_attributes(stage: Stage) -> None:
    draft = stage.draft
    if not draft.labelled(CONCEPT_LABEL, 1):
        return
    spellings: dict[str, set[str]] = {}  # by the key that a concept of that name would have
    for entry in stage.entries:
        for name in _names(draft, entry):
            spellings.setdefault(concept_key(name), set()).add(name)
    for key, names in spellings.items():
        for concept in draft.labelled(f"key:{key}", 1):
            names.add(_data(draft, concept).get("name", key))
            stage.tally.counts["concepts"] += _update_frame(
                draft, key, _instances(draft, key, names)
            )


def _names(view: View, entry: Entry) -> list[str]:
    """The names of the concepts that a memory may have something to teach about."""
    if CONCEPT_LABEL in entry.labels:
        return [name for end in ("name", "parent") if (name := _data(view, entry).get(end))]
    if not _features(view, entry):
        return []
    analysis = entry.analysis
    return [*view.state(entry.id).tags, *analysis.subjects, *analysis.names[:_MAX_NAMES]]


def _instances(view: View, key: str, names: set[str]) -> dict[str, Features]:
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


def _update_frame(draft: Draft, key: str, instances: dict[str, Features]) -> bool:
    """Store the features that two in three instances share. Returns whether they changed."""
    counts = Counter(pair for features in instances.values() for pair in features.items())
    needed = max(_MIN_AGREEING, 2 * len(instances) / 3)
    shared = dict(pair for pair, count in counts.items() if count >= needed)
    before = draft.get(LearnedAttributes, learned_attributes_id(key))
    if shared:
        draft.put(
            LearnedAttributes(
                id=learned_attributes_id(key),
                attributes=json.dumps(shared),
                sources=tuple(instances),
            )
        )
    elif before:
        draft.delete(LearnedAttributes, before.id)
    return shared != (json.loads(before.attributes) if before else {})


def _features(view: View, entry: Entry) -> Features:
    data = _data(view, entry)
    fields = data.get("attributes", {}) if CONCEPT_LABEL in entry.labels else data
    plain = {name: value for name, value in fields.items() if isinstance(value, str | int | float)}
    return {**view.state(entry.id).context, **plain}


def _data(view: View, entry: Entry) -> dict[str, Any]:
    data = json.loads(view.state(entry.id).data or "{}")
    return data if isinstance(data, dict) else {}
