import json

import pytest

from ecphora import Brain
from ecphora.importers import damage


@pytest.fixture(autouse=True)
def unforeseen_errors_are_raised(monkeypatch):
    monkeypatch.setattr(damage, "UNFORESEEN_ERRORS", ())


@pytest.fixture
def brain(clock):
    """By words alone: what is read doesn't depend on the model."""
    with Brain(":memory:", clock=clock, timezone="UTC", embedder=None) as brain:
        yield brain


@pytest.fixture
def write(tmp_path):
    """Save text, bytes or JSON data as a file."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def said(brain):
    """Who said what in the brain's current memories."""
    return lambda: [(memory.who, memory.text) for memory in brain.memories()]
