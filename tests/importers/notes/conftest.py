import subprocess

import pytest

from ecphora.importers import import_into


@pytest.fixture
def git():
    def git(folder, *arguments):
        author = ["-c", "user.name=Zoë", "-c", "user.email=z@example.com"]
        subprocess.run(["git", "-C", folder, *author, *arguments], check=True, capture_output=True)

    return git


@pytest.fixture
def commit_all(git):
    def commit_all(repo, date="2020-02-03T04:05Z"):
        for command in (["init"], ["add", "."], ["commit", "-m", "Save", f"--date={date}"]):
            git(repo, *command)
        return repo

    return commit_all


@pytest.fixture
def current(brain):
    """The texts of the current sections, in alphabetical order."""
    return lambda: sorted(memory.text for memory in brain.memories() if memory.key)


@pytest.fixture
def read(brain, write):
    """Import one file, and give the texts of the brain's memories in order."""

    def read(name, content):
        report = import_into(brain, write(name, content))
        assert not report.skips
        read.left_out = report.left_out
        return [memory.text for memory in brain.memories()]

    return read
