"""`Hippocampus` and `Amygdala`: key-value stores whose values are memories that recall can find."""

from pathlib import Path
from typing import Any, ClassVar, Self

from ecphora import Brain, Memory, checks
from ecphora.python_values import from_data, to_data
from ecphora.regions import legacy_database
from ecphora.regions.common import FilePath, choose_brain, key_for

# A memory's text, which recall searches, is cut to this. Its data holds the whole value.
_MAX_TEXT_CHARS = 20_000


class _KeyValueRegion:
    """What the two regions share: opening a brain, and keeping a value as a memory with a key."""

    _DEFAULT_FILE: ClassVar[str]
    _LEGACY_TABLE: ClassVar[str]  # where a legacy database has this region's rows
    _LEGACY_COLUMNS: ClassVar[str]
    _KEY_PREFIX: ClassVar[str]  # keeps the two regions' keys apart in one brain

    def __init__(
        self, db_file: FilePath | Brain | None = None, *, brain: Brain | None = None
    ) -> None:
        """Open the region.

        - `db_file`: the path of a store, or an open brain. It can also be a database of the
          original classes, whose rows are then copied into `brain`, or into FILE.ecphora.
        - `brain`: an open brain to keep the values in.
        """
        brain = choose_brain(db_file, brain)
        file = None if isinstance(db_file, Brain) else db_file
        if file is None and brain is None:
            file = self._DEFAULT_FILE
        legacy_rows = None
        if file:
            path = Path(file).expanduser()
            legacy_rows = legacy_database.read_rows(path, self._LEGACY_TABLE, self._LEGACY_COLUMNS)
        self._owns_brain = brain is None
        self.brain = brain or Brain(file if legacy_rows is None else f"{file}.ecphora")
        if legacy_rows:
            legacy_database.import_rows(
                self.brain, self._LEGACY_TABLE, legacy_rows, self._remember_arguments
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the brain, unless the caller passed it in."""
        if self._owns_brain:
            self.brain.close()

    def _remember_arguments(self, key: Any, value: Any, sentiment: Any = None) -> dict[str, Any]:
        key, value = _number_as_text(key), _number_as_text(value)
        text = f"{key}: {value}"[:_MAX_TEXT_CHARS]
        # A legacy row's sentiment was never checked, so it can be out of range or not a number.
        valence = min(max(sentiment, -1), 1) if isinstance(sentiment, float) else None
        return {
            "text": text.encode(errors="replace").decode(),  # a brain refuses lone surrogates
            "key": key_for(key, self._KEY_PREFIX),
            "data": {"value": to_data(value), "sentiment": to_data(sentiment)},
            "valence": valence,
        }

    def _memory_with(self, key: Any) -> Memory | None:
        return self.brain.get(key=key_for(_number_as_text(key), self._KEY_PREFIX))


class Hippocampus(_KeyValueRegion):
    """Facts by key. A new value supersedes the old one, which stays in history."""

    _DEFAULT_FILE = "data/hippocampus.db"
    _LEGACY_TABLE = "declarative_memory"
    _LEGACY_COLUMNS = "key, value"
    _KEY_PREFIX = ""

    def store(self, key: Any, value: Any) -> str:
        """Keep a `value` under a `key`. A number is kept as text. Returns a confirmation."""
        self.brain.remember(**self._remember_arguments(key, value))
        return f"Stored in hippocampus: {key} -> {value}"

    def retrieve(self, key: Any) -> Any:
        """The value under a `key`, or the text "No memory found"."""
        if (memory := self._memory_with(key)) is None:
            return "No memory found"
        value, _ = _value_and_sentiment(memory)
        return value


class Amygdala(_KeyValueRegion):
    """Values by key, each with a sentiment from -1 to 1 that is the memory's valence."""

    _DEFAULT_FILE = "data/amygdala.db"
    _LEGACY_TABLE = "emotional_memory"
    _LEGACY_COLUMNS = "key, value, sentiment"
    _KEY_PREFIX = "emotion:"

    def store(self, key: Any, value: Any, sentiment: float) -> str:
        """Keep a `value` under a `key`, with a `sentiment` from -1 (bad) to 1 (good).

        Returns a confirmation.
        """
        checked_sentiment = checks.number(sentiment, "sentiment", -1)
        self.brain.remember(**self._remember_arguments(key, value, checked_sentiment))
        return f"Stored emotional memory: {key} -> {value} (Sentiment: {sentiment})"

    def retrieve(self, key: Any) -> tuple[Any, Any] | str:
        """The value and the sentiment under a `key`, or the text "No emotional memory found"."""
        memory = self._memory_with(key)
        return _value_and_sentiment(memory) if memory else "No emotional memory found"


def _value_and_sentiment(memory: Memory) -> tuple[Any, Any]:
    data = memory.data
    if isinstance(data, dict) and data.keys() == {"value", "sentiment"}:
        return from_data(data["value"]), from_data(data["sentiment"])
    # No region wrote this memory: it came from a call such as `brain.remember(text, key=...)`.
    return memory.text, memory.valence


def _number_as_text(value: Any) -> Any:
    """Turn 7 into "7" and True into "1", as the TEXT columns of a legacy database did."""
    if isinstance(value, bool):
        return str(int(value))
    return str(value) if isinstance(value, int | float | str) else value
