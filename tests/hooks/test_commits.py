"""New commits come in by themselves, once a repository has been imported."""

import shutil
import subprocess

import pytest

from ecphora import Brain
from ecphora.hooks.brains import Brains
from ecphora.hooks.commits import import_new_commits
from ecphora.hooks.events import Event
from ecphora.importers import import_into
from ecphora.projects.choices import set_capture
from ecphora.settings import commits_folder
from tests.repositories import clone, git, repository

LONG_AGO = "2020-01-01T12:00:00Z"
LATER = "2090-01-01T12:00:00Z"  # and all in one second, as a script would make them


def commit(folder, message, date=LATER):
    (folder / message).write_text(message)
    git(folder, "add", message)
    git(folder, "commit", "-m", message, date=date)


def subjects(brain):
    return [memory.text.splitlines()[0] for memory in brain.memories(kind="event")]


def memory_of(brain, subject):
    return next(memory for memory in brain.memories() if memory.text.startswith(subject))


@pytest.fixture
def project(tmp_path):
    git(tmp_path, "init", "shop")
    git(tmp_path / "shop", "remote", "add", "origin", "git@example.com:acme/shop")
    for message in ("Add carts", "Add prices"):
        commit(tmp_path / "shop", message, LONG_AGO)
    return tmp_path / "shop"


@pytest.fixture
def hook(project, store):
    def hook(folder=project, name=None):
        brains = Brains(str(store), name)
        import_new_commits(Event("reply", "claude-code", "monday", str(folder), brains=brains))

    return hook


@pytest.fixture(params=["by this version", "by a release that kept no ledger"])
def imported(request, shop, project):
    import_into(shop, project, format="git")
    if request.param != "by this version":
        shutil.rmtree(commits_folder(shop.name))
    return shop


def test_a_conversation_s_start_brings_new_commits_in(imported, project, converse):
    commit(project, "Round refunds to whole cents")
    set_capture(project, is_on=False)
    converse("monday").start()
    assert len(subjects(imported)) == 2
    set_capture(project, is_on=True)
    converse("tuesday", real=True).start()
    assert subjects(imported) == ["Add carts", "Add prices", "Round refunds to whole cents"]
    assert imported.health().unembedded == 0


def test_nothing_comes_until_the_history_is_imported(shop, project, hook):
    hook()
    assert subjects(shop) == []
    import_into(shop, project, format="git")
    commit(project, "Add taxes")
    hook()
    assert subjects(shop)[-1] == "Add taxes"


def test_another_repository_s_history_does_not_count(imported, hook, tmp_path):
    hook(repository(tmp_path / "blog"), imported.name)
    assert len(subjects(imported)) == 2


@pytest.mark.parametrize("is_imported", [True, False])
def test_with_nothing_to_do_no_git_runs_and_no_brain_opens(
    shop, project, hook, monkeypatch, is_imported
):
    if is_imported:
        import_into(shop, project, format="git")
    hook()
    git(project, "pack-refs", "--all") if is_imported else commit(project, "Add taxes")
    used = []
    monkeypatch.setattr(subprocess, "Popen", lambda *args, **_: used.append(args))
    monkeypatch.setattr(Brain, "__init__", lambda *args, **_: used.append(args))
    hook()
    assert used == []


def test_it_goes_on_after_a_move_in_a_clone_and_in_a_worktree(imported, project, hook, tmp_path):
    moved = project.rename(tmp_path / "moved")
    commit(moved, "Add taxes")
    hook(moved)
    commit(moved, "Add coupons")
    hook(clone(moved, tmp_path / "fresh", "--depth=1", url="https://example.com/acme/shop"))
    git(moved, "worktree", "add", tmp_path / "hotfix")
    commit(tmp_path / "hotfix", "Mend totals")
    hook(tmp_path / "hotfix")
    assert subjects(imported)[2:] == ["Add taxes", "Add coupons", "Mend totals"]


def test_a_pull_brings_commits_that_are_older_than_the_import(imported, project, hook, tmp_path):
    colleague = clone(project, tmp_path / "colleague")
    commit(colleague, "Add taxes", "2021-01-01T12:00:00Z")
    git(project, "pull", colleague, "main", date=LATER)
    hook()
    assert subjects(imported)[2:] == ["Add taxes"]


@pytest.mark.parametrize("verb", ["erase", "forget"])
@pytest.mark.parametrize(
    ("gone", "kept"), [("Add carts", "Add prices"), ("Add prices", "Add carts")]
)
def test_a_removed_commit_stays_away_even_when_rebased(imported, project, hook, verb, gone, kept):
    getattr(imported, verb)(memory_of(imported, gone).id)
    commit(project, "Add taxes")
    hook()
    git(project, "rebase", "--root", "--force-rebase", date=LATER)
    hook()
    assert subjects(imported) == [kept, "Add taxes"]


def test_an_amended_commit_has_one_memory_which_can_be_erased(imported, project, hook):
    for message in ("Add taxes", "Add cupons"):
        commit(project, message)
    hook()
    for message in ("Add coupons", "Add vouchers"):
        git(project, "commit", "--amend", "-m", message)
        hook()
        assert subjects(imported)[2:] == ["Add taxes", message]
    imported.erase(memory_of(imported, "Add vouchers").id)
    git(project, "commit", "--amend", "-m", "Add gift cards")
    hook()
    assert subjects(imported)[2:] == ["Add taxes"]


def test_branches_rebases_and_cherry_picks_make_no_copies(imported, project, hook):
    git(project, "switch", "-c", "taxes")
    commit(project, "Add taxes")
    hook()
    git(project, "switch", "main")
    commit(project, "Add coupons")
    hook()
    for step in ("cherry-pick -x taxes", "reset --hard HEAD~", "rebase main taxes", "switch main"):
        git(project, *step.split())
        hook()
    git(project, "merge", "--no-ff", "--no-edit", "taxes")
    hook()
    assert subjects(imported)[2:] == ["Add taxes", "Add coupons"]
    assert len(list(imported.memories(history=True))) == 4


def test_a_huge_pull_is_finished_next_time(imported, project, hook, monkeypatch):
    monkeypatch.setattr("ecphora.hooks.commits._MAX_SECONDS", 0)
    monkeypatch.setattr("ecphora.importers.history.new_commits._BATCH_COMMITS", 2)
    for message in ("Add taxes", "Add coupons", "Add refunds"):
        commit(project, message)
    hook()
    assert subjects(imported)[2:] == ["Add taxes", "Add coupons"]
    hook()
    assert subjects(imported)[4:] == ["Add refunds"]


def test_a_dropped_brain_gets_no_more_commits(imported, project, hook, store):
    hook()
    with Brain(store, embedder=None) as personal:
        personal.drop(imported.name)
        commit(project, "Add taxes")
        hook()
        assert imported.name not in personal.brains()
