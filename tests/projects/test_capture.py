"""The switch that stops hooks from storing anything holds wherever the project goes."""

import shutil

import pytest

from ecphora.projects import is_capture_on
from ecphora.projects.choices import set_capture
from ecphora.projects.marks import folder_token
from ecphora.projects.register import register_path
from tests.repositories import clone, git, repository


@pytest.fixture
def secret(tmp_path, remote):
    set_capture(clone(remote, tmp_path / "secret"), is_on=False)
    return tmp_path / "secret"


def test_it_holds_in_subfolders_worktrees_and_submodules(tmp_path, secret):
    git(secret, "worktree", "add", tmp_path / "hotfix")
    git(secret, "submodule", "add", repository(tmp_path / "theme"), "theme")
    for folder in (secret, secret / "src", tmp_path / "hotfix", secret / "theme"):
        assert not is_capture_on(folder)
    assert is_capture_on(tmp_path) and is_capture_on(tmp_path / "theme")


def test_it_holds_after_a_move_even_in_a_worktree_left_behind(tmp_path, secret, move):
    git(secret, "worktree", "add", tmp_path / "hotfix")
    assert not is_capture_on(move(secret, tmp_path / "moved"))
    assert not is_capture_on(tmp_path / "hotfix")


def test_it_holds_in_a_fresh_clone_until_it_is_turned_on(tmp_path, remote, secret):
    fresh = clone(remote, tmp_path / "fresh")
    assert not is_capture_on(fresh)
    set_capture(fresh, is_on=True)
    assert is_capture_on(fresh) and is_capture_on(secret)


def test_it_holds_for_the_old_and_the_new_address(tmp_path, remote, secret):
    git(secret, "remote", "set-url", "origin", "git@example.com:acme/new")
    assert not is_capture_on(clone(remote, tmp_path / "new", url="https://example.com/acme/new"))
    assert not is_capture_on(clone(remote, tmp_path / "old"))


def test_it_holds_in_a_copy_and_when_the_history_is_started_again(tmp_path, secret):
    copy = shutil.copytree(secret, tmp_path / "copy")
    git(copy, "remote", "remove", "origin")
    assert not is_capture_on(copy)
    shutil.rmtree(secret / ".git")
    assert not is_capture_on(repository(secret))


def test_a_folder_outside_git_covers_all_within_it(tmp_path):
    client = tmp_path / "client"
    git(repository(client / "api"), "worktree", "add", tmp_path / "hotfix")
    set_capture(client, is_on=False)
    assert not any(map(is_capture_on, [client, client / "api", tmp_path / "hotfix"]))
    assert is_capture_on(tmp_path)
    set_capture(repository(client), is_on=True)
    assert is_capture_on(client / "api")


def test_a_folder_outside_git_can_be_renamed(tmp_path):
    (tmp_path / "diary").mkdir()
    set_capture(tmp_path / "diary", is_on=False)
    if folder_token(tmp_path / "diary") is None:
        pytest.skip("This file system has no extended attributes.")
    assert not is_capture_on((tmp_path / "diary").rename(tmp_path / "journal"))


@pytest.mark.parametrize("value", ["off", "OFF", "0", "of"])
def test_the_variable_turns_it_off_everywhere(tmp_path, value):
    assert is_capture_on(tmp_path, {"ECPHORA_CAPTURE": "on"})
    assert not is_capture_on(tmp_path, {"ECPHORA_CAPTURE": value})


def test_neither_the_variable_nor_a_damaged_register_turns_it_on(secret):
    assert not is_capture_on(secret, {"ECPHORA_CAPTURE": "on"})
    register_path().write_text("")
    assert not is_capture_on(secret)
