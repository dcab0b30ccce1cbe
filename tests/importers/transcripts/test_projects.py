"""Which brain a conversation goes to."""

import json
import shutil
import subprocess
import sys

import pytest

from ecphora import InputError
from ecphora.importers import import_into
from ecphora.projects import project_brain
from ecphora.projects.choices import set_capture
from ecphora.server.training import train_within
from tests.importers.transcripts.sessions import GeminiChat, Rollout, Session


@pytest.fixture
def repository(tmp_path):
    def make(name):
        subprocess.run(["git", "init", "--quiet", tmp_path / name], check=True)
        return tmp_path / name

    return make


@pytest.fixture
def claude(tmp_path):
    return tmp_path / "claude"


@pytest.fixture
def chat(claude):
    """Hold a conversation of one prompt in a folder."""
    return lambda folder, prompt: Session(folder, prompt.replace(" ", "")).user(prompt).save(claude)


@pytest.fixture
def ecphora(store):
    def run(folder, *arguments):
        command = [sys.executable, "-m", "ecphora", *arguments, "--embedder", "none", "--store"]
        return subprocess.check_output([*command, store], cwd=folder, text=True)

    return run


def test_the_command_puts_each_conversation_in_its_projects_brain(
    repository, chat, claude, ecphora, said_in, tmp_path
):
    shop, blog = repository("shop"), repository("blog")
    chat(shop, "Fix the cart")
    chat(blog / "drafts that were deleted", "Fix the feed")
    chat(tmp_path, "Plan a trip")
    output = ecphora(shop, "import", claude / "projects")
    assert "3 added" in output and f"1 to the brain {project_brain(blog)}" in output
    assert said_in(project_brain(shop)) == ["Fix the cart"]
    assert said_in(project_brain(blog)) == ["Fix the feed"]
    assert said_in("default") == ["Plan a trip"]


@pytest.mark.parametrize("is_option", [True, False])
def test_a_brain_that_is_named_gets_everything(
    repository, chat, claude, ecphora, monkeypatch, is_option
):
    shop = repository("shop")
    chat(shop, "I prefer short answers.")
    chat(repository("blog"), "Fix the feed")
    if not is_option:
        monkeypatch.setenv("ECPHORA_BRAIN", "all")
    output = ecphora(shop, "import", claude, "--json", *["--brain", "all"] * is_option)
    assert json.loads(output)["brains"] == {"all": 2}


def test_python_and_the_server_write_only_to_the_callers_brain(repository, chat, claude, here):
    shop = repository("shop")
    import_into(here, chat(shop, "I prefer short answers."))
    assert not (shop / ".git" / "ecphora").exists()
    chat(repository("blog"), "Fix the feed")
    train_within([claude]).function(here, str(claude))
    assert (here.brains(), here.health().memories) == (["here"], 2)


def test_more_projects_than_are_kept_open_all_get_their_own(repository, chat, claude, here):
    for number in range(7):
        chat(repository(f"shop{number}"), f"I prefer short answers. Fix cart {number}")
    report = import_into(here, claude, by_project=True)
    assert (report.added, report.brains["default"], len(report.brains)) == (14, 7, 8)


@pytest.mark.parametrize("is_moved", [True, False])
def test_a_known_repository_keeps_its_brain_when_moved_or_deleted(
    repository, chat, claude, here, is_moved
):
    shop = repository("shop")
    name = project_brain(shop)
    chat(shop / "src", "Fix the cart")
    if is_moved:
        project_brain(shop.rename(shop.with_name("store")))
    else:
        shutil.rmtree(shop)
    assert import_into(here, claude, by_project=True).brains == {name: 1}


def test_unknown_folders_that_are_gone_get_a_brain_each(
    repository, chat, claude, here, tmp_path, monkeypatch
):
    monkeypatch.chdir(repository("current"))
    chat(tmp_path / "shop", "Fix the cart")
    chat(tmp_path / "old" / "shop", "Fix the coupon")
    chat(r"C:\Users\Ana\blog", "Fix the feed")
    brains = import_into(here, claude, by_project=True).brains
    assert sorted(name[:5] for name in brains) == ["blog-", "shop-", "shop-"]
    assert project_brain(repository("shop")) in brains  # once it is cloned there again


def test_a_deleted_folder_whose_conversation_hooks_took_as_personal(chat, here, converse, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    converse("Planatrip", folder=scratch).say("Plan a trip")
    scratch.rmdir()
    assert import_into(here, chat(scratch, "Plan a trip"), by_project=True).added == 0


@pytest.mark.parametrize("by_project", [True, False])
@pytest.mark.parametrize("fate", ["stays", "is deleted", "is moved"])
def test_nothing_comes_from_a_project_whose_capture_is_off(
    repository, chat, claude, here, by_project, fate
):
    secret = repository("secret")
    set_capture(secret, is_on=False)
    chat(secret / "src", "I prefer short answers. Plan the merger")
    chat(repository("blog"), "Fix the feed")
    if fate == "is deleted":
        shutil.rmtree(secret)
    elif fate == "is moved":
        project_brain(secret.rename(secret.with_name("hidden")))
    report = import_into(here, claude, by_project=by_project)
    assert (report.added, report.left_out) == (
        1,
        {"conversations and notes from where capture is off": 1},
    )


def test_a_folder_that_may_have_been_its_worktree_needs_a_named_brain(repository, chat, here):
    secret = repository("secret")
    set_capture(secret, is_on=False)
    path = chat(secret.with_name("secret-branch"), "Plan the merger")
    with pytest.raises(InputError, match="give --brain"):
        import_into(here, path, by_project=True)
    assert import_into(here, path).added == 1


@pytest.mark.parametrize("how", [[], ["--erase"]])
def test_an_undo_reaches_each_projects_brain_and_a_new_import_reverses_it(
    repository, chat, claude, ecphora, said_in, how
):
    shop, blog = repository("shop"), repository("blog")
    chat(shop, "Fix the cart")
    chat(blog, "Fix the feed")
    assert f"1 to the brain {project_brain(blog)}" in ecphora(shop, "import", "--dry-run", claude)
    assert "2 added" in ecphora(shop, "import", claude)
    assert "2 memories" in ecphora(shop, "import", "--undo", "--dry-run", "claude-code:")
    assert "2 memories" in ecphora(shop, "import", "--undo", *how, claude)
    assert said_in(project_brain(shop)) == said_in(project_brain(blog)) == []
    assert "2 added" in ecphora(shop, "import", claude)
    assert said_in(project_brain(blog)) == ["Fix the feed"]


def test_a_conversation_that_is_resumed_in_another_project_goes_on_there(
    repository, here, said_in, tmp_path
):
    shop, blog = repository("shop"), repository("blog")
    rollout = Rollout(shop).talk("Fix the cart", "Done.").add("turn_context", cwd=str(blog))
    import_into(here, rollout.talk("Fix the feed", "Fixed.").save(tmp_path), by_project=True)
    assert said_in(project_brain(shop)) == ["Fix the cart", "Done."]
    assert said_in(project_brain(blog)) == ["Fix the feed", "Fixed."]


def test_a_folder_whose_capture_is_off_is_known_by_its_hash(here, tmp_path):
    (diary := tmp_path / "diary").mkdir()
    set_capture(diary, is_on=False)
    assert import_into(here, GeminiChat(diary).user("Dear diary").save(tmp_path)).added == 0


def test_the_variable_that_turns_capture_off_holds_for_any_folder(chat, here, monkeypatch):
    monkeypatch.setenv("ECPHORA_CAPTURE", "off")
    assert import_into(here, chat("", "Plan the merger")).added == 0


def test_a_folder_whose_name_was_cut_in_an_emoji_has_a_brain(chat, here):
    assert import_into(here, chat("/gone/\ud83d", "Fix the cart"), by_project=True).added == 1
