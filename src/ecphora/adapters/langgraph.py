"""A LangGraph store whose items are memories."""

import asyncio
import json
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from itertools import islice
from typing import Any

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
from ecphora.adapters.shelf import Shelf
from ecphora.python_values import from_data, to_storable
from ecphora.settings import MOST_HITS

__all__ = ["EcphoraStore"]

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "$eq": operator.eq,
    "$ne": operator.ne,
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}


class EcphoraStore(BaseStore):
    """`get` returns exactly what was put; `search(query=...)` and `brain.recall` find it."""

    def __init__(self, brain: Brain) -> None:
        self.brain = brain
        self._shelf = Shelf(brain, "langgraph")

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads see the state before the batch's writes."""
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)
        results = [self._read(op) for op in ops]
        writes = {_key(op): op for op in ops if isinstance(op, PutOp)}
        notes = [self._note(op) for op in writes.values() if op.value is not None]
        if notes:
            self.brain.remember_many(notes)
        for key, op in writes.items():
            if op.value is None:
                self._shelf.delete(key)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            memory = self._shelf.get(_key(op))
            return Item(**_fields(memory)) if memory else None
        if isinstance(op, SearchOp):
            found = (pair for pair in self._candidates(op) if _passes(pair[0], op.filter))
            page = islice(found, op.offset, op.offset + op.limit)
            return [SearchItem(**_fields(memory), score=score) for memory, score in page]
        if isinstance(op, ListNamespacesOp):
            return self._namespaces(op)
        return None

    def _note(self, op: PutOp) -> dict[str, Any]:
        if not isinstance(op.value, Mapping):
            raise InputError(f"A store's value must be a dict, not {type(op.value).__name__}.")
        earlier = self._shelf.get(_key(op))
        data = {
            "namespace": op.namespace,
            "key": op.key,
            "value": {name: to_storable(part) for name, part in op.value.items()},
            "created_at": _fields(earlier)["created_at"].isoformat() if earlier else None,
            "is_indexed": op.index is not False,
        }
        if op.index is None:
            lines = list(_lines(op.value))
        else:
            lines = [text for path in op.index or () for text in get_text_at_path(op.value, path)]
        text = "\n".join(lines).strip() or "/".join([*op.namespace, op.key])
        tags = [self._tag(op.namespace[:end]) for end in range(1, len(op.namespace) + 1)]
        return self._shelf.note(_key(op), text, data, tags)

    def _tag(self, prefix: tuple[str, ...]) -> str:
        return self._shelf.label(".".join(prefix))

    def _candidates(self, op: SearchOp) -> Iterator[tuple[Memory, float | None]]:
        """What the query recalls, best first; then the rest, with no score."""
        tags = [self._tag(op.namespace_prefix)]
        ranked = set()
        if op.query and op.query.strip():
            limit = MOST_HITS if op.filter else min(op.offset + op.limit + 100, MOST_HITS)
            for hit in self.brain.recall(op.query, tags=tags, limit=limit).hits:
                if hit.memory.data["is_indexed"]:
                    ranked.add(hit.memory.id)
                    yield hit.memory, hit.score
        for memory in self.brain.memories(tags=tags):
            if memory.id not in ranked:
                yield memory, None

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        every = {tuple(memory.data["namespace"]) for memory in self._shelf.all()}
        conditions = op.match_conditions or ()
        matching = (it for it in every if all(_fits(it, condition) for condition in conditions))
        cut = sorted({namespace[: op.max_depth] for namespace in matching})
        return cut[op.offset : op.offset + op.limit]


def _key(op: GetOp | PutOp) -> str:
    return json.dumps([*op.namespace, op.key], ensure_ascii=False)


def _fields(memory: Memory) -> dict[str, Any]:
    created = memory.data["created_at"]
    return {
        "namespace": tuple(memory.data["namespace"]),
        "key": memory.data["key"],
        "value": _value(memory),
        "created_at": datetime.fromisoformat(created) if created else memory.recorded_at,
        "updated_at": memory.recorded_at,
    }


def _value(memory: Memory) -> dict[str, Any]:
    return {name: from_data(part) for name, part in memory.data["value"].items()}


def _lines(value: object, name: object = None) -> Iterator[str]:
    """A value as text to recall it by: a line for each field."""
    if isinstance(value, Mapping):
        for field, part in value.items():
            yield from _lines(part, field)
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _lines(part, name)
    elif value is not None:
        yield str(value) if name in ("text", "content", "memory") else f"{name}: {value}"


def _passes(memory: Memory, wanted: dict[str, Any] | None) -> bool:
    if not wanted:
        return True
    value = _value(memory)
    return all(_matches(value.get(name), part) for name, part in wanted.items())


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, list | tuple):
        is_same_length = isinstance(value, list | tuple) and len(value) == len(wanted)
        return is_same_length and all(map(_matches, value, wanted))
    if not isinstance(wanted, dict):
        return bool(value == wanted)
    if any(name.startswith("$") for name in wanted):
        return all(_compare(value, name, operand) for name, operand in wanted.items())
    return isinstance(value, dict) and all(
        _matches(value.get(name), wanted[name]) for name in wanted
    )


def _compare(value: Any, name: str, operand: Any) -> bool:
    if name not in _OPERATORS:
        raise InputError(f"There is no filter {name!r}: use one of {', '.join(_OPERATORS)}.")
    try:
        return _OPERATORS[name](value, operand)
    except TypeError:  # the item lacks the field, or holds another kind of value in it
        return False


def _fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    path = condition.path
    if len(namespace) < len(path):
        return False
    start = 0 if condition.match_type == "prefix" else len(namespace) - len(path)
    return all(
        wanted in ("*", label) for wanted, label in zip(path, namespace[start:], strict=False)
    )
