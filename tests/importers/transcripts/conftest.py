import pytest

from ecphora import Brain
from tests.hooks.conftest import converse, home, project  # noqa: F401 (fixtures)


@pytest.fixture
def here(store):
    """The brain of the folder in which the import is run."""
    with Brain(store, "here", embedder=None) as brain:
        yield brain


@pytest.fixture
def said_in(store):
    """The texts of a brain's current memories."""

    def said_in(name, **filters):
        with Brain(store, name, embedder=None) as brain:
            return [memory.text for memory in brain.memories(**filters)]

    return said_in
