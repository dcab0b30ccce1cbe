"""Which brain a folder belongs to, tried on real git repositories."""

import pytest

from ecphora import Brain
from ecphora.projects import brain_for, branch_of, project_brain
from tests.repositories import git, repository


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


def test_a_worktree_that_is_moved_by_hand_stays_in_its_project(tmp_path):
    api = repository(tmp_path / "api")
    git(api, "worktree", "add", tmp_path / "hotfix")
    assert project_brain((tmp_path / "hotfix").rename(tmp_path / "fix")) == project_brain(api)


def test_a_submodule_keeps_its_brain_when_the_project_moves(tmp_path, move):
    api = repository(tmp_path / "api")
    git(api, "submodule", "add", repository(tmp_path / "theme"), "theme")
    brain = project_brain(api / "theme")
    assert project_brain(move(api, tmp_path / "moved") / "theme") == brain


def test_a_separate_git_folder_is_followed(tmp_path):
    git(tmp_path, "init", "--separate-git-dir", tmp_path / "kept.git", "api")
    assert project_brain(tmp_path / "api").startswith("kept-")


@pytest.mark.parametrize("target", [".git", ".git/worktrees/hotfix", ".git/modules/theme"])
@pytest.mark.parametrize("pointer", ["file", "link", "commondir"])
def test_a_download_cannot_point_at_another_project(tmp_path, pointer, target):
    api = repository(tmp_path / "api")
    git(api, "worktree", "add", tmp_path / "hotfix")
    git(api, "submodule", "add", repository(tmp_path / "theme"), "theme")
    brains = [project_brain(api), project_brain(api / "theme")]
    dot_git = tmp_path / "download" / ".git"
    dot_git.parent.mkdir()
    if pointer == "file":
        dot_git.write_text(f"gitdir: {api / target}")
    elif pointer == "link":
        dot_git.symlink_to(api / target)
    else:
        dot_git.mkdir()
        (dot_git / "commondir").write_text(str(api / target))
    brain = project_brain(dot_git.parent)
    assert brain.startswith("download-") and project_brain(dot_git.parent) == brain
    assert [project_brain(api), project_brain(api / "theme")] == brains


def test_the_mark_is_not_written_through_a_link(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Mine")
    download = repository(tmp_path / "download")
    (download / ".git" / "ecphora").symlink_to(notes)
    project_brain(download)
    assert notes.read_text() == "Mine"
