"""List the brains in a store, and permanently delete a whole brain."""

from ecphora import checks, packs
from ecphora.admin import inbox
from ecphora.core import Engine
from ecphora.core.follower import snapshots_of
from ecphora.errors import NotFoundError
from ecphora.memories.erase import clear_journals


def brains(engine: Engine) -> list[str]:
    """The names of the brains, except internal ones, whose names start with a dot."""
    return [name for name in engine.store.brains() if not name.startswith(".")]


def drop(engine: Engine, name: str) -> None:
    name, store = checks.brain_name(name), engine.store
    if name not in store.brains():
        raise NotFoundError(f"There is no brain named {name!r} in {store.location}.")
    packs.Deliveries(engine).leave_all_packs(name)
    store.drop(name)
    if snapshots := snapshots_of(store, name):
        snapshots.clear()
    clear_journals(store, name)
    store.purge(name)
    inbox.discard(store.location, name)
