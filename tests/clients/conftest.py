import pytest


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home folder for one test."""
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path
