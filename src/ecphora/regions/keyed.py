"""`Hippocampus` and `Amygdala`: values by key. Each is a memory, and so can also be recalled."""

from hashlib import sha256
from pathlib import Path
from typing import Any, ClassVar, Self

from ecphora import Brain, Memory, checks
from ecphora.python_values import from_data, to_data
from ecphora.regions.common import File, brain_among, key_for
from ecphora.regions.tables import old_rows

_LONGEST_SHOWN = 20_000  # characters of a value that recall searches


class _Keyed:
    _DEFAULT_FILE: ClassVar[str]
    _TABLE: ClassVar[str]
    _COLUMNS: ClassVar[str]
    _PREFIX: ClassVar[str]

    def __init__(self, db_file: File | Brain | None = None, *, brain: Brain | None = None) -> None:
        """An old database is left as it is. Its rows go into `brain`, or a store beside it."""
        brain = brain_among(db_file, brain)
        file = None if isinstance(db_file, Brain) else db_file
        if file is None and brain is None:
            file = self._DEFAULT_FILE
        rows = old_rows(Path(file).expanduser(), self._TABLE, self._COLUMNS) if file else None
        self._owns_brain = brain is None
        self.brain = brain or Brain(file if rows is None else f"{file}.ecphora")
        if rows:
            self._take_in(rows)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the brain, unless it was given."""
        if self._owns_brain:
            self.brain.close()

    def _item(self, key: Any, value: Any, sentiment: Any = None) -> dict[str, Any]:
        key, value = _as_column(key), _as_column(value)
        is_number = isinstance(sentiment, float)
        return {
            "text": f"{key}: {value}"[:_LONGEST_SHOWN].encode(errors="replace").decode(),
            "key": key_for(key, self._PREFIX),
            "data": {"value": to_data(value), "sentiment": to_data(sentiment)},
            "valence": min(max(sentiment, -1), 1) if is_number else None,  # old rows had no bounds
        }

    def _find(self, key: Any) -> tuple[Any, Any] | None:
        memory = self.brain.get(key=key_for(_as_column(key), self._PREFIX))
        return _row(memory) if memory else None

    def _take_in(self, rows: list[tuple[Any, ...]]) -> None:
        """Each row comes in once, so that it can't undo a later change or an erasure.

        The digests of those that came are kept on sixteen pages, since one item has a size limit.
        """
        ledger = self.brain.working
        pages: dict[str, dict[str, tuple[Any, ...]]] = {}
        for row in rows:
            digest = sha256(repr(row).encode()).hexdigest()[:16]
            pages.setdefault(f"rows of {self._TABLE} {digest[0]}", {})[digest] = row
        for name, page in pages.items():
            taken = set(ledger.get(name, "").split())
            if new := [row for digest, row in page.items() if digest not in taken]:
                self.brain.remember_many([self._item(*row) for row in new], rehearse=False)
                known = " ".join(sorted(taken | page.keys()))
                ledger.put(name, known, kind="bookkeeping", pinned=True)


def _row(memory: Memory) -> tuple[Any, Any]:
    """The value and sentiment. A memory that another door wrote has its text and valence."""
    data = memory.data
    if isinstance(data, dict) and data.keys() == {"value", "sentiment"}:
        return from_data(data["value"]), from_data(data["sentiment"])
    return memory.text, memory.valence


def _as_column(value: Any) -> Any:
    """A number as a column of text keeps it."""
    if isinstance(value, bool):
        return str(int(value))
    return str(value) if isinstance(value, int | float | str) else value


class Hippocampus(_Keyed):
    """Facts by key. A new value supersedes the old one, which stays in history."""

    _DEFAULT_FILE = "data/hippocampus.db"
    _TABLE = "declarative_memory"
    _COLUMNS = "key, value"
    _PREFIX = ""

    def store(self, key: Any, value: Any) -> str:
        self.brain.remember(**self._item(key, value))
        return f"Stored in hippocampus: {key} -> {value}"

    def retrieve(self, key: Any) -> Any:
        row = self._find(key)
        return row[0] if row else "No memory found"


class Amygdala(_Keyed):
    """Values by key, each with a sentiment from -1 to 1 that is the memory's valence."""

    _DEFAULT_FILE = "data/amygdala.db"
    _TABLE = "emotional_memory"
    _COLUMNS = "key, value, sentiment"
    _PREFIX = "emotion:"

    def store(self, key: Any, value: Any, sentiment: float) -> str:
        self.brain.remember(**self._item(key, value, checks.number(sentiment, "sentiment", -1)))
        return f"Stored emotional memory: {key} -> {value} (Sentiment: {sentiment})"

    def retrieve(self, key: Any) -> tuple[Any, Any] | str:
        return self._find(key) or "No emotional memory found"
