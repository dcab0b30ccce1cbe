"""Popoto fields that give rows a salience, a strength and a replay priority, as memories have.

Popoto is an ORM for Redis, and a row is one instance of a Popoto model. Each field here takes the
names of the model's other fields that it reads, as in `SalienceField(valence="feeling")`.

Popoto saves all of a row's fields at once, so saving a stale copy overwrites newer values. State
that changes between saves (a row's strength, the replay queue) therefore has separate Redis keys.

The class methods (`pre_save_validate`, `on_save` and so on) are hooks that Popoto calls.
"""

from datetime import UTC, datetime
from typing import Any, NamedTuple

import popoto
from popoto.models.db_key import DB_key

from ecphora import checks
from ecphora.core.strength import after_use, first_stability, retention
from ecphora.errors import InputError, NotFoundError
from ecphora.memories.salience import replay_priority, salience

_DAY_SECONDS = 86_400.0


class _Strength(NamedTuple):
    """The state behind a `StrengthField`. Redis holds it as two numbers with a space between."""

    stability: float  # in days; the higher it is, the slower the row fades
    used_at: float  # the last use, in seconds since the epoch

    def __str__(self) -> str:
        return f"{self.stability} {self.used_at}"

    def days_unused(self, timestamp: float) -> float:
        return (timestamp - self.used_at) / _DAY_SECONDS


class SalienceField(popoto.SortedField):  # type: ignore[misc]
    """How much a row matters, 0 to 1. It is computed on save, and can be filtered and sorted by.

    Each of these names the field that holds the value, and counts as 0 if it is left out:

    - `surprise`: how unexpected the row's event was, from 0 to 1.
    - `consequence`: how much depends on it, from 0 to 1.
    - `novelty`: how new it is, from 0 to 1.
    - `valence`: from -1 (bad) to 1 (good).

    Other `options` go to `popoto.SortedField`.
    """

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
        self._input_names = (surprise, consequence, novelty, valence)

    def of(self, row: Any) -> float:
        """The salience of a `row`, from its fields' present values, saved or not."""
        surprise, consequence, novelty, valence = self._input_names
        return salience(
            _read_input(row, surprise) or 0.0,
            _read_input(row, consequence) or 0.0,
            _read_input(row, novelty) or 0.0,
            _read_input(row, valence, lowest=-1.0) or 0.0,
        )

    @classmethod
    def pre_save_validate(cls, model_instance: Any, field_name: str, **_: Any) -> None:
        setattr(
            model_instance, field_name, _field_named(model_instance, field_name).of(model_instance)
        )


class StrengthField(popoto.Field):  # type: ignore[misc]
    """How well a row is remembered. It fades with time, and each use slows the fading.

    Uses that are days apart help more than the same number in quick succession.

    - `salience`: the name of a field from 0 to 1. The higher its value, the slower a new row fades.
    """

    field_class_key = DB_key("$EcphoraStrengthF")
    roundtrip_policy = "carry"  # Popoto's export and import are to include this field's state

    def __init__(self, *, salience: str | None = None) -> None:
        super().__init__(type=float, null=True)
        self._salience_name = salience

    def of(self, row: Any, *, now: datetime | None = None) -> float:
        """The strength of a saved `row`, from 1 down towards 0, at present or at `now`."""
        state = self._load_state(popoto.get_redis(), row)
        return retention(state.stability, state.days_unused(_timestamp(now)))

    def use(self, row: Any, *, now: datetime | None = None) -> float:
        """Count a use of a saved `row`, at present or at `now`. No concurrent use is lost.

        Returns the row's new stability, in days: its strength halves in three times that long.
        """
        key, timestamp = self._state_key(row), _timestamp(now)

        def strengthen(pipeline: Any) -> float:
            state = self._load_state(pipeline, row)
            stability = after_use(state.stability, state.days_unused(timestamp))
            pipeline.multi()
            pipeline.set(
                key, str(_Strength(stability, max(timestamp, state.used_at))), keepttl=True
            )
            return stability

        return float(popoto.get_redis().transaction(strengthen, key, value_from_callable=True))

    @classmethod
    def pre_save_validate(cls, model_instance: Any, field_name: str, **_: Any) -> None:
        # Raises before the save if the salience field is missing or out of range.
        _read_input(model_instance, _field_named(model_instance, field_name)._salience_name)

    @classmethod
    def on_save(cls, model_instance: Any, field_name: str, pipeline: Any = None, **_: Any) -> Any:
        row, field = model_instance, _field_named(model_instance, field_name)
        key, writer = field._state_key(row), pipeline or popoto.get_redis()
        moved_state = None
        if row._redis_key not in (None, row.db_key.redis_key):  # the row's key is changing
            moved_state = popoto.get_redis().get(field._state_key(row, row._redis_key))
        stability = first_stability(_read_input(row, field._salience_name) or 0.0)
        initial_state = str(_Strength(stability, _timestamp(None)))
        writer.set(key, moved_state or initial_state, nx=True)  # nx: only the first save sets it
        # The state expires when the row does.
        if row._ttl is not None:
            writer.expire(key, row._ttl)
        elif row._expire_at is not None:
            writer.expireat(key, row._expire_at)
        return pipeline

    @classmethod
    def on_delete(
        cls, model_instance: Any, field_name: str, pipeline: Any = None, **hook: Any
    ) -> Any:
        key = _field_named(model_instance, field_name)._state_key(
            model_instance, hook.get("saved_redis_key")
        )
        (pipeline or popoto.get_redis()).delete(key)
        return pipeline

    @classmethod
    def export_state(cls, model_instance: Any, field_name: str, *_: Any, **__: Any) -> Any:
        state = popoto.get_redis().get(
            _field_named(model_instance, field_name)._state_key(model_instance)
        )
        return {"state": state.decode()} if state else None

    @classmethod
    def import_state(cls, model_instance: Any, field_name: str, state: Any, **_: Any) -> None:
        key = _field_named(model_instance, field_name)._state_key(model_instance)
        popoto.get_redis().set(key, state["state"], keepttl=True)

    def _state_key(self, row: Any, row_key: str | None = None) -> str:
        prefix = self.get_special_use_field_db_key(row, self.name).redis_key
        return f"{prefix}:{row_key or row.db_key.redis_key}"

    def _load_state(self, client: Any, row: Any) -> _Strength:
        state = client.get(self._state_key(row))
        if state is None:
            raise NotFoundError(f"The row {row.db_key.redis_key} has no strength: save it first.")
        return _Strength(*map(float, state.split()))


class ReplayField(popoto.Field):  # type: ignore[misc]
    """A queue of rows to review, ordered by how much there is to learn from each.

    The field's value is the row's priority, from 0 to 1. A row joins the queue when it is first
    saved, and again whenever its priority changes. Each argument names a field from 0 to 1:

    - `salience`: how much the row matters.
    - `reward`: how well things went. A clear failure raises the priority as a clear success does.
    - `novelty`: how new the row is.
    - `gap`: how uncertain you still are about the row's subject.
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
        self._input_names = (salience, reward, novelty, gap)

    def __set_name__(self, model: Any, name: str) -> None:
        self._model = model

    def of(self, row: Any) -> float:
        """The priority of a `row`, from its fields' present values, saved or not."""
        row_salience, reward, novelty, gap = (_read_input(row, name) for name in self._input_names)
        return replay_priority(row_salience or 0.0, reward, novelty or 0.0, gap or 0.0)

    def peek(self, count: int = 10) -> list[Any]:
        """The `count` rows of highest priority. They stay in the queue."""
        last = checks.count(count, "count") - 1
        return self._load_rows(popoto.get_redis().zrevrange(self._queue_key(), 0, last))

    def take(self, count: int = 10) -> list[Any]:
        """Remove and return the `count` rows of highest priority. No row goes to two callers."""
        popped = popoto.get_redis().zpopmax(self._queue_key(), checks.count(count, "count"))
        return self._load_rows([key for key, _ in popped])

    @classmethod
    def pre_save_validate(cls, model_instance: Any, field_name: str, **_: Any) -> None:
        setattr(
            model_instance, field_name, _field_named(model_instance, field_name).of(model_instance)
        )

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
        # This save's writes haven't run yet, so Redis still has the previous priority.
        previous = type(model_instance).load_fields(key, field_name)
        if previous.get(field_name) != field_value:
            queue = _field_named(model_instance, field_name)._queue_key()
            (pipeline or popoto.get_redis()).zadd(queue, {key: field_value})
        return pipeline

    @classmethod
    def on_delete(
        cls, model_instance: Any, field_name: str, pipeline: Any = None, **hook: Any
    ) -> Any:
        key = hook.get("saved_redis_key") or model_instance.db_key.redis_key
        (pipeline or popoto.get_redis()).zrem(
            _field_named(model_instance, field_name)._queue_key(), key
        )
        return pipeline

    def _queue_key(self) -> str:
        return str(self.get_special_use_field_db_key(self._model, self.name).redis_key)

    def _load_rows(self, keys: list[bytes]) -> list[Any]:
        return list(self._model.query.get_many([key.decode() for key in keys], skip_none=True))


def _field_named(row: Any, name: str) -> Any:
    return row._meta.fields[name]


def _read_input(row: Any, name: str | None, lowest: float = 0.0) -> float | None:
    """The value of the row's field `name`, checked to be from `lowest` to 1; None if it has none.

    A `SalienceField` is recomputed, since Popoto may not have run its hook yet during this save.
    """
    if name is None:
        return None
    if not hasattr(row, name):
        raise InputError(f"{type(row).__name__} has no field {name!r}: check its name.")
    field = row._meta.fields.get(name)
    value = field.of(row) if isinstance(field, SalienceField) else getattr(row, name)
    return None if value is None else checks.number(value, f"field {name}", lowest)


def _timestamp(now: datetime | None) -> float:
    return (datetime.now(UTC) if now is None else checks.moment(now, "now", UTC)).timestamp()
