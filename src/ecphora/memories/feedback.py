"""Take a user's word that a memory was used, is right or is wrong."""

from ecphora import checks
from ecphora.core import Draft, Engine
from ecphora.core.results import Memory
from ecphora.errors import InputError
from ecphora.memories.use import strengthen, used
from ecphora.memories.versions import copies

_SIGNALS = ("used", "confirmed", "wrong")
_UNNAMED = "unnamed"  # all feedback that names no source counts as one
_MOST_SOURCES = 100  # on each side


def feedback(engine: Engine, id: str, signal: str, *, source: str | None = None) -> Memory:
    if not isinstance(signal, str) or signal not in _SIGNALS:
        raise InputError(f'The signal must be "used", "confirmed" or "wrong", not {signal!r:.40}.')
    witness = checks.optional_label(source, "source") or _UNNAMED

    def plan(draft: Draft) -> Memory:
        draft.entry(id)  # raises if there is none
        # An id may date from before a merge, and it is the copy that was kept that gets recalled.
        line = copies(draft, id)
        if signal == "used":
            for merged in line[:-1]:
                strengthen(draft, merged)
            used(draft, line[-1])
        else:
            for copy in line:
                _testify(draft, copy, witness, agrees=signal == "confirmed")
        return draft.memory(id)

    memory = engine.commit(plan)
    if memory.origin and signal != "used":
        engine.listeners.after_feedback_on_copy(engine, id, signal)
    return memory


def _testify(draft: Draft, id: str, witness: str, *, agrees: bool) -> None:
    """Each source has one voice, its latest. The memory's own source has already spoken for it."""
    entry, state = draft.entry(id), draft.state(id)
    confirmed = [name for name in state.confirmed_by if name != witness]
    doubted = [name for name in state.doubted_by if name != witness]
    if not agrees:
        doubted.append(witness)
    elif witness not in (entry.source, entry.who):
        confirmed.append(witness)
    draft.change(
        id,
        confirmed_by=tuple(confirmed[-_MOST_SOURCES:]),
        doubted_by=tuple(doubted[-_MOST_SOURCES:]),
    )
    if agrees:
        strengthen(draft, id)
