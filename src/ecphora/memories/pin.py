"""`pin`: keep a memory from fading."""

from ecphora import checks
from ecphora.core import Engine
from ecphora.core.results import Memory


def pin(engine: Engine, id: str, pinned: bool) -> Memory:
    pinned = checks.flag(pinned, "pinned")
    engine.commit(lambda draft: draft.change(id, pinned=pinned))
    with engine.view() as view:
        return view.memory(id)
