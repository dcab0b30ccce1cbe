"""Which brain a folder belongs to, tried on real git repositories."""

import subprocess

import pytest

from ecphora import Brain
from ecphora.projects import brain_for, branch_of, is_capture_on, project_brain


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    local = ["-c", "protocol.file.allow=always"]
    command = ["git", *identity, *local, *map(str, arguments)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    return folder


def test_two_projects_with_one_name_have_different_brains(tmp_path):
    first = project_brain(repository(tmp_path / "x" / "api"))
    second = project_brain(repository(tmp_path / "y" / "api"))
    assert first.startswith("api-") and second.startswith("api-")
    assert first != second


def test_folders_worktrees_and_links_share_their_project(tmp_path):
    api = repository(tmp_path / "api")
    (api / "src").mkdir()
    git(api, "worktree", "add", tmp_path / "hotfix")
    (tmp_path / "shortcut").symlink_to(api / "src")
    for folder in (api / "src", tmp_path / "hotfix", tmp_path / "shortcut"):
        assert project_brain(folder) == project_brain(api)


def test_the_worktrees_of_a_bare_repository_share_it(tmp_path):
    git(tmp_path, "clone", "--bare", repository(tmp_path / "origin"), "shop.git")
    for name in ("one", "two"):
        git(tmp_path / "shop.git", "worktree", "add", tmp_path / name)
    assert project_brain(tmp_path / "one").startswith("shop-")
    assert project_brain(tmp_path / "one") == project_brain(tmp_path / "two")


def test_a_submodule_is_a_project_of_its_own(tmp_path):
    api = repository(tmp_path / "api")
    git(api, "submodule", "add", repository(tmp_path / "theme"), "theme")
    assert project_brain(api / "theme").startswith("theme-")


def test_outside_a_repository_the_brain_is_the_personal_one(tmp_path):
    assert project_brain(tmp_path) is None
    assert brain_for(tmp_path / "missing") == "default"
    assert brain_for("no\0path") == "default"


def test_dotfiles_at_home_make_no_project(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(repository(tmp_path)))
    assert project_brain(tmp_path / "Documents") is None
    assert project_brain(repository(tmp_path / "api")).startswith("api-")


def test_the_variable_wins_over_the_project(tmp_path, monkeypatch):
    monkeypatch.setenv("ECPHORA_BRAIN", "work")
    assert brain_for(repository(tmp_path)) == "work"


@pytest.mark.parametrize("name", [".config", "my project!", "東京", "...", "x" * 250])
def test_any_folder_gives_a_name_that_a_brain_can_have(tmp_path, name):
    brain_name = project_brain(repository(tmp_path / name))
    assert Brain(":memory:", brain_name, embedder=None).name == brain_name


def test_each_worktree_has_its_branch(tmp_path):
    api = repository(tmp_path / "api")
    git(api, "switch", "-c", "fix/login")
    git(api, "worktree", "add", "-b", "hotfix", tmp_path / "hotfix")
    git(api, "worktree", "add", "--detach", tmp_path / "detached")
    assert branch_of(api / "src") == "fix/login"
    assert branch_of(tmp_path / "hotfix") == "hotfix"
    assert branch_of(tmp_path / "detached") is None
    assert branch_of(tmp_path) is None


def test_the_variable_turns_capture_off(tmp_path):
    assert is_capture_on(tmp_path)
    assert not is_capture_on(tmp_path, {"ECPHORA_CAPTURE": "off"})
