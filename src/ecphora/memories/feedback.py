"""Record feedback that a memory was used, is confirmed or is wrong."""

from ecphora import checks
from ecphora.core import Draft, Engine
from ecphora.core.results import Memory
from ecphora.errors import InputError
from ecphora.memories.use import record_use, strengthen
from ecphora.memories.versions import merge_chain

_SIGNALS = ("used", "confirmed", "wrong")
_UNNAMED_SOURCE = "unnamed"  # all feedback without a `source` counts as coming from this one source
_MAX_SOURCES = 100  # the most names kept in each of a memory's `confirmed_by` and `doubted_by`


def feedback(engine: Engine, id: str, signal: str, *, source: str | None = None) -> Memory:
    if not isinstance(signal, str) or signal not in _SIGNALS:
        raise InputError(f'The signal must be "used", "confirmed" or "wrong", not {signal!r:.40}.')
    reviewer = checks.optional_label(source, "source") or _UNNAMED_SOURCE

    def plan(draft: Draft) -> Memory:
        draft.entry(id)  # raises if there is no such memory
        # Sleep may have merged this memory into a duplicate. Recall then returns the duplicate, so
        # the feedback must be applied to the duplicate too.
        chain = merge_chain(draft, id)
        if signal == "used":
            for merged_id in chain[:-1]:
                strengthen(draft, merged_id)
            record_use(draft, chain[-1])
        else:
            for copy_id in chain:
                _record_verdict(draft, copy_id, reviewer, agrees=signal == "confirmed")
        return draft.memory(id)

    memory = engine.commit(plan)
    if memory.origin and signal != "used":
        engine.listeners.after_feedback_on_copy(engine, id, signal)
    return memory


def _record_verdict(draft: Draft, id: str, reviewer: str, *, agrees: bool) -> None:
    """Record that `reviewer` confirms or doubts a memory, replacing their earlier verdict.

    A confirmation by the memory's own source or speaker adds no confidence.
    """
    entry, state = draft.entry(id), draft.state(id)
    confirmed_by = [name for name in state.confirmed_by if name != reviewer]
    doubted_by = [name for name in state.doubted_by if name != reviewer]
    if not agrees:
        doubted_by.append(reviewer)
    elif reviewer not in (entry.source, entry.who):
        confirmed_by.append(reviewer)
    draft.change(
        id,
        confirmed_by=tuple(confirmed_by[-_MAX_SOURCES:]),
        doubted_by=tuple(doubted_by[-_MAX_SOURCES:]),
    )
    if agrees:
        strengthen(draft, id)
