import shutil

import pytest

from tests.repositories import repository


@pytest.fixture(autouse=True)
def own_register(tmp_path, monkeypatch):
    for name in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "data"))


@pytest.fixture
def remote(tmp_path):
    return repository(tmp_path / "server" / "shop")


@pytest.fixture(params=["renamed", "to another file system"])
def move(request):
    """Between file systems, `mv` copies with the files' times, and then deletes."""

    def move(source, target):
        if request.param == "renamed":
            return source.rename(target)
        shutil.copytree(source, target, symlinks=True)
        shutil.rmtree(source)
        return target

    return move
