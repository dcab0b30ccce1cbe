"""Fixtures that every test can use. No test touches the user's own home folder."""

import os
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import settings

from ecphora import Brain, ModelError
from ecphora.core.models.catalogue import READING_MODELS
from ecphora.core.models.files import find_model
from ecphora.settings import cache_folder, data_folder

pytest_plugins = ["tests.servers", "tests.mock_hub"]

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


class Clock:
    """A clock that moves only when a test moves it. It starts on Thursday 12 March 2026."""

    def __init__(self, now=datetime(2026, 3, 12, 12, tzinfo=UTC)):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, **time):
        self.now += timedelta(**time)


@pytest.fixture(scope="session", autouse=True)
def scratch_home(tmp_path_factory):
    """A new home for the run, which still shares the downloaded models and their graphs."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", os.environ.get("HF_HOME") or str(caches / "huggingface"))
        for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
            patch.setenv(name, str(home))
        # Windows itself is asked for its folders, whatever the variables above say.
        for name in ("WIN_PD_OVERRIDE_APPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, str(home))
        for name in list(os.environ):
            if name.startswith(("XDG_", "ECPHORA_", "CLAUDE_", "CODEX_", "GEMINI_")):
                patch.delenv(name)
        for folder in (data_folder(), cache_folder()):
            assert folder.is_relative_to(home), f"The tests would write to {folder}."
        download_the_reader()
        yield home


def download_the_reader():
    """Servers and hooks never download it, so their tests would depend on what ran before them."""
    with suppress(ModelError):  # offline, the tests that need no reader can still run
        for name in READING_MODELS:
            find_model(name)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def brain(clock):
    """A brain in memory, with the real model."""
    with Brain(":memory:", clock=clock, timezone="UTC") as brain:
        yield brain


@pytest.fixture
def store(tmp_path):
    """The path for a new SQLite store."""
    return tmp_path / "brain.db"
