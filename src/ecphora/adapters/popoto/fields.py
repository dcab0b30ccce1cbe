"""Popoto fields that weigh, fade and replay rows by the same rules as a brain's memories.

Each is given the names of the fields that it reads. Popoto saves a row whole, so a stale copy
overwrites a newer one: what changes between saves is therefore kept beside the row, not in it.
"""

from datetime import UTC, datetime
from typing import Any

import popoto
from popoto.models.db_key import DB_key

from ecphora import checks
from ecphora.core.strength import after_use, first_stability, retention
from ecphora.errors import InputError, NotFoundError
from ecphora.memories.salience import replay_priority, salience

_DAY = 86_400.0


class SalienceField(popoto.SortedField):  # type: ignore[misc]
    """How much a row matters, 0 to 1. It is computed on save, and can be filtered and sorted by."""

    field_class_key = DB_key("$EcphoraSalienceF")

    def __init__(
        self,
        *,
        surprise: str | None = None,
        consequence: str | None = None,
        novelty: str | None = None,
        valence: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(type=float, default=0.0, **options)
        self._inputs = (surprise, consequence, novelty, valence)

    def of(self, row: Any) -> float:
        surprise, consequence, novelty, valence = self._inputs
        return salience(
            _read(row, surprise) or 0.0,
            _read(row, consequence) or 0.0,
            _read(row, novelty) or 0.0,
            _read(row, valence, lowest=-1.0) or 0.0,
        )

    @classmethod
    def pre_save_validate(cls, model_instance: Any, field_name: str, **_: Any) -> None:
        setattr(model_instance, field_name, _field(model_instance, field_name).of(model_instance))


class StrengthField(popoto.Field):  # type: ignore[misc]
    """How well a row is remembered. It fades, and spaced uses slow that more than massed ones."""

    field_class_key = DB_key("$EcphoraStrengthF")
    roundtrip_policy = "carry"

    def __init__(self, *, salience: str | None = None) -> None:
        super().__init__(type=float, null=True)
        self._salience = salience

    def of(self, row: Any, *, now: datetime | None = None) -> float:
        """What is left of the row, from 1 down towards 0."""
        stability, used_at = self._state(popoto.get_redis(), row)
        return retention(stability, (_seconds(now) - used_at) / _DAY)

    def use(self, row: Any, *, now: datetime | None = None) -> float:
        """Count a use, safely beside other processes. Returns the new stability, in days."""
        key, moment = self._key(row), _seconds(now)

        def strengthen(pipeline: Any) -> float:
            stability, used_at = self._state(pipeline, row)
            stability = after_use(stability, (moment - used_at) / _DAY)
            pipeline.multi()
            pipeline.set(key, f"{stability} {max(moment, used_at)}", keepttl=True)
            return stability

        return float(popoto.get_redis().transaction(strengthen, key, value_from_callable=True))

    @classmethod
    def pre_save_validate(cls, model_instance: Any, field_name: str, **_: Any) -> None:
        _read(model_instance, _field(model_instance, field_name)._salience)

    @classmethod
    def on_save(cls, model_instance: Any, field_name: str, pipeline: Any = None, **_: Any) -> Any:
        row, field = model_instance, _field(model_instance, field_name)
        key, writer = field._key(row), pipeline or popoto.get_redis()
        state = None
        if row._redis_key not in (None, row.db_key.redis_key):  # it is moving to a new key
            state = popoto.get_redis().get(field._key(row, row._redis_key))
        first = f"{first_stability(_read(row, field._salience) or 0.0)} {_seconds(None)}"
        writer.set(key, state or first, nx=True)
        if row._ttl is not None:
            writer.expire(key, row._ttl)
        elif row._expire_at is not None:
            writer.expireat(key, row._expire_at)
        return pipeline

    @classmethod
    def on_delete(
        cls, model_instance: Any, field_name: str, pipeline: Any = None, **hook: Any
    ) -> Any:
        key = _field(model_instance, field_name)._key(model_instance, hook.get("saved_redis_key"))
        (pipeline or popoto.get_redis()).delete(key)
        return pipeline

    @classmethod
    def export_state(cls, model_instance: Any, field_name: str, *_: Any, **__: Any) -> Any:
        state = popoto.get_redis().get(_field(model_instance, field_name)._key(model_instance))
        return {"state": state.decode()} if state else None

    @classmethod
    def import_state(cls, model_instance: Any, field_name: str, state: Any, **_: Any) -> None:
        key = _field(model_instance, field_name)._key(model_instance)
        popoto.get_redis().set(key, state["state"], keepttl=True)

    def _key(self, row: Any, row_key: str | None = None) -> str:
        prefix = self.get_special_use_field_db_key(row, self.name).redis_key
        return f"{prefix}:{row_key or row.db_key.redis_key}"

    def _state(self, client: Any, row: Any) -> tuple[float, float]:
        state = client.get(self._key(row))
        if state is None:
            raise NotFoundError(f"The row {row.db_key.redis_key} has no strength: save it first.")
        stability, used_at = map(float, state.split())
        return stability, used_at


class ReplayField(popoto.Field):  # type: ignore[misc]
    """A queue of rows, those that teach most first. The row's value is its priority, 0 to 1.

    A row joins the queue when it is first saved, and again whenever its priority changes.
    """

    field_class_key = DB_key("$EcphoraReplayF")

    def __init__(
        self,
        *,
        salience: str | None = None,
        reward: str | None = None,
        novelty: str | None = None,
        gap: str | None = None,
    ) -> None:
        super().__init__(type=float, null=True)
        self._inputs = (salience, reward, novelty, gap)

    def __set_name__(self, model: Any, name: str) -> None:
        self._model = model

    def of(self, row: Any) -> float:
        weight, reward, novelty, gap = (_read(row, name) for name in self._inputs)
        return replay_priority(weight or 0.0, reward, novelty or 0.0, gap or 0.0)

    def peek(self, count: int = 10) -> list[Any]:
        """The rows at the head of the queue, left in it."""
        last = checks.count(count, "count") - 1
        return self._rows(popoto.get_redis().zrevrange(self._queue(), 0, last))

    def take(self, count: int = 10) -> list[Any]:
        """Remove and return the rows at the head of the queue. No two callers get the same one."""
        popped = popoto.get_redis().zpopmax(self._queue(), checks.count(count, "count"))
        return self._rows([key for key, _ in popped])

    @classmethod
    def pre_save_validate(cls, model_instance: Any, field_name: str, **_: Any) -> None:
        setattr(model_instance, field_name, _field(model_instance, field_name).of(model_instance))

    @classmethod
    def on_save(
        cls,
        model_instance: Any,
        field_name: str,
        field_value: float,
        pipeline: Any = None,
        **_: Any,
    ) -> Any:
        key = model_instance.db_key.redis_key
        saved = type(model_instance).load_fields(key, field_name)  # the save is still only queued
        if saved.get(field_name) != field_value:
            queue = _field(model_instance, field_name)._queue()
            (pipeline or popoto.get_redis()).zadd(queue, {key: field_value})
        return pipeline

    @classmethod
    def on_delete(
        cls, model_instance: Any, field_name: str, pipeline: Any = None, **hook: Any
    ) -> Any:
        key = hook.get("saved_redis_key") or model_instance.db_key.redis_key
        (pipeline or popoto.get_redis()).zrem(_field(model_instance, field_name)._queue(), key)
        return pipeline

    def _queue(self) -> str:
        return str(self.get_special_use_field_db_key(self._model, self.name).redis_key)

    def _rows(self, keys: list[bytes]) -> list[Any]:
        return list(self._model.query.get_many([key.decode() for key in keys], skip_none=True))


def _field(row: Any, name: str) -> Any:
    return row._meta.fields[name]


def _read(row: Any, name: str | None, lowest: float = 0.0) -> float | None:
    """The checked value of an input. A salience is computed afresh, whatever the fields' order."""
    if name is None:
        return None
    if not hasattr(row, name):
        raise InputError(f"{type(row).__name__} has no field {name!r}: check its name.")
    field = row._meta.fields.get(name)
    value = field.of(row) if isinstance(field, SalienceField) else getattr(row, name)
    return None if value is None else checks.number(value, f"field {name}", lowest)


def _seconds(now: datetime | None) -> float:
    return (datetime.now(UTC) if now is None else checks.moment(now, "now", UTC)).timestamp()
