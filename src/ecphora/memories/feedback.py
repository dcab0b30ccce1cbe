"""Record feedback that a memory was used, is confirmed or is wrong."""

from ecphora import checks
from ecphora.core import Draft, Engine
from ecphora.core.results import Memory
from ecphora.errors import InputError
from ecphora.memories.use import note_use, strengthen
from ecphora.memories.versions import merge_chain

_SIGNALS = ("used", "confirmed", "wrong")
_UNNAMED = "unnamed"  # all feedback that names no source counts as one
_MAX_SOURCES = 100  # that are kept for a memory, and as many against it


def feedback(engine: Engine, id: str, signal: str, *, source: str | None = None) -> Memory:
    if not isinstance(signal, str) or signal not in _SIGNALS:
        raise InputError(f'The signal must be "used", "confirmed" or "wrong", not {signal!r:.40}.')
    judge = checks.optional_label(source, "source") or _UNNAMED

    def plan(draft: Draft) -> Memory:
        draft.entry(id)  # raises if there is none
        # The id may be of a duplicate that sleep has since merged. Recall returns the copy that it
        # was merged into, so the feedback must reach that one too.
        chain = merge_chain(draft, id)
        if signal == "used":
            for merged in chain[:-1]:
                strengthen(draft, merged)
            note_use(draft, chain[-1])
        else:
            for copy in chain:
                _record_verdict(draft, copy, judge, agrees=signal == "confirmed")
        return draft.memory(id)

    memory = engine.commit(plan)
    if memory.origin and signal != "used":
        engine.listeners.after_feedback_on_copy(engine, id, signal)
    return memory


def _record_verdict(draft: Draft, id: str, judge: str, *, agrees: bool) -> None:
    """Only a source's latest verdict counts. A memory's own source or speaker can't confirm it."""
    entry, state = draft.entry(id), draft.state(id)
    confirmed = [name for name in state.confirmed_by if name != judge]
    doubted = [name for name in state.doubted_by if name != judge]
    if not agrees:
        doubted.append(judge)
    elif judge not in (entry.source, entry.who):
        confirmed.append(judge)
    draft.change(
        id,
        confirmed_by=tuple(confirmed[-_MAX_SOURCES:]),
        doubted_by=tuple(doubted[-_MAX_SOURCES:]),
    )
    if agrees:
        strengthen(draft, id)
