import pytest

from ecphora.tiers import HierarchicalMemory


@pytest.fixture
def memory(clock):
    """Four tiers in memory, with the real model."""
    with HierarchicalMemory(clock=clock) as memory:
        yield memory
