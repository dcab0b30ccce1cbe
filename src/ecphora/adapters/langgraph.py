"""A LangGraph store whose items are memories."""

import asyncio
import json
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from itertools import accumulate, dropwhile, islice
from typing import Any, NamedTuple

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    validate_op_namespace,
)
from langgraph.store.base.embed import get_text_at_path

from ecphora import Brain, InputError, Memory
from ecphora.adapters.keyed_memories import KeyedMemories
from ecphora.adapters.searchable import as_quotation, searchable_text
from ecphora.language.secrets import mask_data
from ecphora.python_values import from_data, to_storable
from ecphora.settings import MAX_HITS

__all__ = ["EcphoraStore"]

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "$eq": operator.eq,
    "$ne": operator.ne,
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}
# Fields with these names are indexed by value alone. Other fields are indexed as "name: value".
_TEXT_FIELDS = ("text", "content", "memory")
# A search recalls this many more hits than its page needs, because items that were stored with
# `index=False` are then dropped from the hits.
_EXTRA_HITS = 100
_CONTEXT_BUDGET = 2000  # in tokens. It is the same for every page of a search, so that they agree.
_OTHERS_ROLES = ("assistant", "ai", "system", "developer", "tool", "function")


class _Candidate(NamedTuple):
    memory: Memory
    score: float | None  # None if the query didn't recall the memory


class EcphoraStore(BaseStore):
    """A LangGraph `BaseStore` that keeps its items in `brain`.

    `get` returns exactly what was put, and `search(query=...)` and `brain.recall` can find it.
    """

    def __init__(self, brain: Brain) -> None:
        self.brain = brain
        self._memories = KeyedMemories(brain, "langgraph")

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Run `ops`, LangGraph's get, put, search and list operations, and give each one's result.

        As in LangGraph's own stores, the reads see the state before the batch's writes.
        """
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)
        results = [self._read(op) for op in ops]
        last_puts = {_key_of(op): op for op in ops if isinstance(op, PutOp)}
        writes = [self._remember_arguments(op) for op in last_puts.values() if op.value is not None]
        if writes:
            self.brain.remember_many(writes)
        for key, op in last_puts.items():
            if op.value is None:  # LangGraph's way to ask for a delete
                self._memories.delete(key)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """Run `ops` as `batch` does, in a worker thread."""
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            memory = self._memories.get(_key_of(op))
            return Item(**_item_fields(memory)) if memory else None
        if isinstance(op, SearchOp):
            return self._search(op)
        if isinstance(op, ListNamespacesOp):
            return self._list_namespaces(op)
        return None

    def _remember_arguments(self, op: PutOp) -> dict[str, Any]:
        if not isinstance(op.value, Mapping):
            raise InputError(f"A store's value must be a dict, not {type(op.value).__name__}.")
        previous = self._memories.get(_key_of(op))
        data = {
            "namespace": op.namespace,
            "key": op.key,
            "value": {name: to_storable(part) for name, part in op.value.items()},
            # None in an item's first version: there, `recorded_at` is the creation time.
            "created_at": _item_fields(previous)["created_at"].isoformat() if previous else None,
            "is_indexed": op.index is not False,
        }
        masked = mask_data(dict(op.value))  # first, since a field's name may show it to be a secret
        if op.index is None:
            lines = list(_text_lines(masked))
        else:
            lines = [text for path in op.index or () for text in get_text_at_path(masked, path)]
        words = searchable_text("\n".join(lines)).strip()
        # A memory's text can't be empty, so an item with nothing to index gets its path.
        text = words or "/".join([*op.namespace, op.key])
        # Tag the item with every prefix of its namespace, since a search can ask for any prefix.
        prefixes = [op.namespace[:length] for length in range(1, len(op.namespace) + 1)]
        tags = [self._namespace_tag(prefix) for prefix in prefixes]
        arguments = self._memories.remember_arguments(_key_of(op), text, data, tags)
        if words and not _holds_others_message(op.value):
            return arguments
        # An agent's words in an episode are in no profile, and without the user's, in no recap.
        episode = self._memories.label("(not the user's)")
        text = as_quotation(words) or text
        return arguments | {"text": text, "voice": "agent", "episode": episode}

    def _namespace_tag(self, prefix: tuple[str, ...]) -> str:
        return self._memories.label(".".join(prefix))

    def _search(self, op: SearchOp) -> list[SearchItem]:
        matching = (
            candidate
            for candidate in self._candidates(op)
            if _passes_filter(candidate.memory, op.filter)
        )
        page = islice(matching, op.offset, op.offset + op.limit)
        return [SearchItem(**_item_fields(memory), score=score) for memory, score in page]

    def _candidates(self, op: SearchOp) -> Iterator[_Candidate]:
        """Yield the namespace's items: first the query's hits, best first, and then the rest."""
        tags = [self._namespace_tag(op.namespace_prefix)]
        recalled_ids = set()
        if op.query and op.query.strip():
            # A filter may reject any number of hits, so with a filter, recall as many as possible.
            limit = MAX_HITS if op.filter else min(op.offset + op.limit + _EXTRA_HITS, MAX_HITS)
            for candidate in self._recalled(op.query, tags, limit):
                if candidate.memory.data["is_indexed"]:
                    recalled_ids.add(candidate.memory.id)
                    yield candidate
        for memory in self.brain.memories(tags=tags):
            if memory.id not in recalled_ids:
                yield _Candidate(memory, None)

    def _recalled(self, query: str, tags: list[str], limit: int) -> list[_Candidate]:
        """What `context` would give, then recall's other hits. A change stays beside its fact."""
        recall = self.brain.recall(query, tags=tags, limit=limit)
        given = self.brain.context(query, tags=tags, budget=_CONTEXT_BUDGET, preview=True)
        recalled = [hit.memory for hit in recall.hits]
        # Without a match, as for an indirect request, the context's own order is the better one.
        matches = [] if recall.verdict == "unknown" else recalled
        foremost = [one for memory in matches for one in _with_sequel(memory, given.memories)]
        ranked = list({one.id: one for one in foremost + given.memories + recalled}.values())
        # A likely change goes first, so that no page ends with the stale fact alone.
        for earlier_id, later_id in given.changes.items():
            earlier, later = (_place_of(id, ranked) for id in (earlier_id, later_id))
            if earlier is not None and later is not None and earlier < later:
                ranked.insert(earlier, ranked.pop(later))
        # An item that moved up takes the score of those that it passed, so that scores never rise.
        scores = {hit.memory.id: hit.score for hit in recall.hits}
        lowest = min(scores.values(), default=0.0)
        lifted = accumulate((scores.get(memory.id, lowest) for memory in reversed(ranked)), max)
        return list(map(_Candidate, ranked, reversed(list(lifted))))

    def _list_namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        namespaces = {tuple(memory.data["namespace"]) for memory in self._memories.all()}
        conditions = op.match_conditions or ()
        matching = {
            namespace[: op.max_depth]
            for namespace in namespaces
            if all(_namespace_matches(namespace, condition) for condition in conditions)
        }
        return sorted(matching)[op.offset : op.offset + op.limit]


def _key_of(op: GetOp | PutOp) -> str:
    return json.dumps([*op.namespace, op.key], ensure_ascii=False)


def _item_fields(memory: Memory) -> dict[str, Any]:
    """The arguments for LangGraph's `Item` or `SearchItem`."""
    created_at = memory.data["created_at"]
    return {
        "namespace": tuple(memory.data["namespace"]),
        "key": memory.data["key"],
        "value": _value_of(memory),
        "created_at": datetime.fromisoformat(created_at) if created_at else memory.recorded_at,
        "updated_at": memory.recorded_at,
    }


def _value_of(memory: Memory) -> dict[str, Any]:
    return {name: from_data(part) for name, part in memory.data["value"].items()}


def _text_lines(value: object, field_name: object = None) -> Iterator[str]:
    """Yield a value's searchable text: one line for each field, including nested fields."""
    if isinstance(value, Mapping):
        for name, part in value.items():
            yield from _text_lines(part, name)
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _text_lines(part, field_name)
    elif value is not None:
        yield str(value) if field_name in _TEXT_FIELDS else f"{field_name}: {value}"


def _with_sequel(memory: Memory, given: list[Memory]) -> Iterator[Memory]:
    """A memory of a context and the later ones that follow it, which is where its changes stand."""
    latest = memory
    for one in dropwhile(lambda one: one.id != memory.id, given):
        if one.at < latest.at:
            return
        yield (latest := one)


def _place_of(id: str, memories: list[Memory]) -> int | None:
    places = (place for place, memory in enumerate(memories) if memory.id == id)
    return next(places, None)


def _holds_others_message(value: object) -> bool:
    """Whether a value is or holds a chat message that is not the user's."""
    if isinstance(value, Mapping):
        if "content" in value and (value.get("role") or value.get("type")) in _OTHERS_ROLES:
            return True
        value = list(value.values())
    return isinstance(value, list | tuple) and any(map(_holds_others_message, value))


def _passes_filter(memory: Memory, conditions: dict[str, Any] | None) -> bool:
    """Whether an item meets a search's filter, such as {"since": {"$gt": 2020}}."""
    if not conditions:
        return True
    value = _value_of(memory)
    return all(_value_matches(value.get(name), part) for name, part in conditions.items())


def _value_matches(value: Any, condition: Any) -> bool:
    """A condition is a value to equal, a dict of operators, or a list or dict of conditions."""
    if isinstance(condition, list | tuple):
        is_same_length = isinstance(value, list | tuple) and len(value) == len(condition)
        return is_same_length and all(map(_value_matches, value, condition))
    if not isinstance(condition, dict):
        return bool(value == condition)
    if any(name.startswith("$") for name in condition):
        return all(_apply_operator(value, name, operand) for name, operand in condition.items())
    if not isinstance(value, dict):
        return False
    return all(_value_matches(value.get(name), part) for name, part in condition.items())


def _apply_operator(value: Any, name: str, operand: Any) -> bool:
    if name not in _OPERATORS:
        raise InputError(f"There is no filter {name!r}: use one of {', '.join(_OPERATORS)}.")
    try:
        return _OPERATORS[name](value, operand)
    except TypeError:  # the item lacks the field, or holds another type of value in it
        return False


def _namespace_matches(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    """Whether a namespace starts or ends with the condition's path, in which "*" is any label."""
    path = condition.path
    if len(namespace) < len(path):
        return False
    start = 0 if condition.match_type == "prefix" else len(namespace) - len(path)
    pairs = zip(path, namespace[start:], strict=False)
    return all(pattern in ("*", label) for pattern, label in pairs)
