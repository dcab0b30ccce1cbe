"""What using a memory does to it."""

from collections.abc import Sequence

from ecphora.engine import Draft, Engine
from ecphora.engine.view import DAY
from ecphora.rules.strength import after_use

_USES_KEPT = 16


def strengthen(draft: Draft, id: str, weight: float = 1.0) -> None:
    state = draft.state(id)
    elapsed = (draft.now - state.used_at).total_seconds() / DAY
    stability = after_use(state.stability, elapsed, weight)
    uses = (*state.uses, (draft.now, stability))[-_USES_KEPT:]
    draft.change(id, stability=stability, used_at=draft.now, uses=uses)


def delivered(engine: Engine, ids: Sequence[str]) -> None:
    """Note that `context` gave these memories to an agent."""
