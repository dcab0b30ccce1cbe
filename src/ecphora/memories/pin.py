"""`pin`: keep a memory from fading."""

from ecphora import checks
from ecphora.core import Draft, Engine
from ecphora.core.results import Memory


def pin(engine: Engine, id: str, pinned: bool) -> Memory:
    pinned = checks.flag(pinned, "pinned")

    def plan(draft: Draft) -> Memory:
        draft.change(id, pinned=pinned)
        return draft.memory(id)

    return engine.commit(plan)
