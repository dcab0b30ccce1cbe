"""A project keeps its brain through moves and clones, and unrelated ones stay apart."""

import hashlib
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ecphora import Brain, FormatError
from ecphora.projects import brain_for, project_brain
from ecphora.projects.choices import describe, use_brain
from ecphora.projects.register import register_path
from ecphora.settings import data_folder
from tests.repositories import clone, git, repository

URL = "https://example.com/acme/shop.git"
NEW_URL = "https://example.com/acme/store.git"


def copy(source, target):
    """As `cp -r` does, without the files' times."""
    return shutil.copytree(source, target, copy_function=shutil.copy)


def old_brain(folder, store):
    """Make the brain that release 0.1 would have made for a repository."""
    digits = hashlib.sha256(os.fsencode(os.path.normcase(folder / ".git"))).hexdigest()[:6]
    with Brain(store, f"{folder.name}-{digits}", embedder=None) as brain:
        brain.remember("We keep prices in cents.")
        return brain.name


@pytest.mark.parametrize("has", ["nothing", "commits", "a remote"])
def test_a_moved_project_keeps_its_brain(tmp_path, remote, move, has):
    shop = tmp_path / "shop"
    if has == "nothing":
        git(tmp_path, "init", "shop")
    else:
        repository(shop) if has == "commits" else clone(remote, shop)
    brain = project_brain(shop)
    moved = move(shop, tmp_path / "moved")
    assert project_brain(repository(shop)) != brain  # a new one in its place is seen first
    assert project_brain(moved) == brain
    assert git(moved, "status", "--porcelain", "--ignored") == ""


def test_a_new_repository_does_not_get_the_brain_of_a_deleted_one(tmp_path):
    brains = set()
    for _ in range(3):
        brains.add(project_brain(repository(tmp_path / "shop")))
        shutil.rmtree(tmp_path / "shop")
    assert len(brains) == 3


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:acme/shop.git",
        "example.com:/acme/shop",
        "ssh://git@Example.COM:2222/acme/shop",
        "git://example.com/acme/shop.git/",
        "https://ana:hunter2@example.com:443/acme/shop/",
        "https://example.com/acme/shop.git?token=hunter2",
    ],
)
def test_a_fresh_clone_finds_the_brain(tmp_path, remote, url):
    brain = project_brain(clone(remote, tmp_path / "first", url=URL))
    assert project_brain(clone(remote, tmp_path / "second", "--depth=1", url=url)) == brain
    assert "hunter2" not in register_path().read_text()


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/ana/shop",
        "https://example.org/acme/shop",
        "https://example.com:8443/acme/shop",
    ],
)
def test_a_fork_or_a_template_s_child_is_another_project(tmp_path, remote, url):
    brain = project_brain(clone(remote, tmp_path / "first", url=URL))
    fork = clone(remote, tmp_path / "fork", url=url)
    git(fork, "remote", "add", "upstream", URL)
    assert project_brain(fork) != brain
    assert project_brain(clone(remote, tmp_path / "again", url=url)) == project_brain(fork)


@pytest.mark.parametrize("name", ["origin", "example"])
def test_a_remote_that_is_added_later_leads_to_the_brain(tmp_path, name):
    shop = repository(tmp_path / "shop")
    brain = project_brain(shop)
    git(shop, "remote", "add", name, URL)
    assert project_brain(clone(shop, tmp_path / "fresh", url=URL)) == brain == project_brain(shop)


def test_a_renamed_remote_keeps_its_brain(tmp_path, remote):
    first, second = (clone(remote, tmp_path / name, url=URL) for name in ("first", "second"))
    brain = project_brain(first)
    assert project_brain(second) == brain
    git(second, "remote", "set-url", "origin", NEW_URL)
    assert describe(second, None, None).related_brains == [brain]  # so far, like a template's child
    git(first, "remote", "set-url", "origin", NEW_URL)
    third = clone(remote, tmp_path / "third", url=NEW_URL)
    assert [project_brain(folder) for folder in (third, second, first)] == [brain] * 3


def test_the_only_clone_that_is_left_keeps_the_brain_through_a_rename(tmp_path, remote):
    brain = project_brain(clone(remote, tmp_path / "first", url=URL))
    shutil.rmtree(tmp_path / "first")
    second = clone(remote, tmp_path / "second", url=URL)
    assert project_brain(second) == brain
    git(second, "remote", "set-url", "origin", NEW_URL)
    assert project_brain(second) == brain
    assert project_brain(clone(remote, tmp_path / "third", url=NEW_URL)) == brain
    assert project_brain(clone(remote, tmp_path / "other", url=URL)) != brain


@pytest.mark.parametrize("change", ["set-url", "remove", "rename"])
@pytest.mark.parametrize("is_seen_before", [True, False])
def test_clones_of_a_template_part_when_they_leave_it(tmp_path, remote, change, is_seen_before):
    projects = [clone(remote, tmp_path / name) for name in ("blog", "wiki", "docs")]
    if is_seen_before:
        assert len(set(map(project_brain, projects))) == 1
    for folder in projects:
        new = {"set-url": [f"https://example.com/{folder.name}"], "rename": ["template"]}
        git(folder, "remote", change, "origin", *new.get(change, []))
    projects.append(clone(remote, tmp_path / "next"))
    assert len(set(map(project_brain, reversed(projects)))) == 4


@pytest.mark.parametrize("copy", [copy, shutil.copytree])
def test_copies_of_a_template_are_projects_of_their_own(tmp_path, remote, copy):
    template = clone(remote, tmp_path / "template")
    brain = project_brain(template)
    blog, wiki = (copy(template, tmp_path / name) for name in ("blog", "wiki"))
    assert len({project_brain(blog), project_brain(wiki), brain}) == 3
    assert project_brain(template) == brain


def test_a_copy_is_not_taken_for_the_move_of_its_template(tmp_path):
    template = repository(tmp_path / "template")
    brain = project_brain(template)
    blog = copy(template, tmp_path / "blog")
    moved = template.rename(tmp_path / "moved")
    assert project_brain(blog) != brain == project_brain(moved)


def test_an_original_takes_its_brain_back_from_an_exact_copy(tmp_path):
    template = repository(tmp_path / "template")
    brain = project_brain(template)
    blog = shutil.copytree(template, tmp_path / "blog")
    moved = template.rename(tmp_path / "moved")
    project_brain(blog)
    assert project_brain(moved) == brain != project_brain(blog)


def test_an_archive_cannot_claim_a_remote(tmp_path, remote):
    brain = project_brain(clone(remote, tmp_path / "shop", url=URL))
    download = repository(tmp_path / "download")
    git(download, "remote", "add", "origin", URL)
    os.utime(download / ".git" / "config", (1_700_000_000, 1_700_000_000))
    archive = shutil.make_archive(tmp_path / "archive", "tar", download)
    subprocess.run(["tar", "-xf", archive, "-C", download], check=True)
    assert project_brain(download) != brain
    assert describe(download, None, None).related_brains == [brain]
    assert describe(tmp_path / "shop", None, None).related_brains == []


def test_a_read_only_repository_keeps_its_brain_unmarked(tmp_path):
    shop = repository(tmp_path / "shop")
    (shop / ".git").chmod(0o555)
    brain = project_brain(shop)
    moved = shop.rename(tmp_path / "moved")
    assert project_brain(repository(shop)) != brain == project_brain(moved)
    assert not (moved / ".git" / "ecphora").exists()
    (moved / ".git").chmod(0o755)
    assert project_brain(moved) == brain


def test_an_old_brain_is_kept_through_moves_and_clones(tmp_path, remote, store, move):
    shop = clone(remote, tmp_path / "shop")
    brain = old_brain(shop, store)
    assert project_brain(shop) == brain
    assert project_brain(move(shop, tmp_path / "moved")) == brain
    assert project_brain(clone(remote, tmp_path / "fresh"), store) == brain


@pytest.mark.parametrize("is_asked_without_the_store_first", [True, False])
def test_two_old_clones_keep_a_brain_each(
    tmp_path, remote, store, is_asked_without_the_store_first
):
    clones = [clone(remote, tmp_path / name) for name in ("first", "second")]
    brains = [old_brain(folder, store) for folder in clones]
    if is_asked_without_the_store_first:
        list(map(project_brain, clones))
    assert [brain_for(folder, {"ECPHORA_STORE": str(store)}) for folder in clones] == brains
    assert project_brain(clones[1].rename(tmp_path / "moved")) == brains[1]


def test_a_store_that_cannot_be_read_is_searched_later(tmp_path, remote, store, monkeypatch):
    first, second = (clone(remote, tmp_path / name) for name in ("first", "second"))
    monkeypatch.setattr("ecphora.projects.names._RETRY_SECONDS", 0)
    store.write_text("Not a database, for now.")
    assert project_brain(first, store) == project_brain(second, store)
    store.unlink()
    assert old_brain(second, store) == project_brain(second, store)


def test_a_chosen_brain_is_for_one_checkout_and_lasts(tmp_path, remote, move):
    first, second = (clone(remote, tmp_path / name) for name in ("first", "second"))
    brain = project_brain(first)
    project_brain(second)
    use_brain(first, "work")
    assert project_brain(move(first, tmp_path / "moved")) == "work"
    assert project_brain(second) == brain
    assert project_brain(clone(remote, tmp_path / "fresh")) == "work"


def test_processes_that_start_together_agree(tmp_path, remote):
    clones = [clone(remote, tmp_path / name) for name in ("first", "second")]
    others = [repository(tmp_path / name) for name in ("blog", "wiki")]
    script = "import sys, ecphora.projects as p; print(p.brain_for(sys.argv[1]))"

    def ask(folder):
        return subprocess.check_output([sys.executable, "-c", script, folder], text=True).strip()

    folders = [*clones, *others] * 2
    with ThreadPoolExecutor(len(folders)) as pool:
        answers = list(pool.map(ask, folders))
    assert answers == list(map(project_brain, folders))
    assert len(set(answers)) == 3


def test_the_usual_case_is_light_and_writes_nothing(tmp_path, remote):
    project_brain(clone(remote, tmp_path / "first"))
    project_brain(clone(remote, tmp_path / "second"))
    written_at = register_path().stat().st_mtime_ns
    script = "import sys, ecphora.projects as p; p.brain_for(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "second")
    assert not {b"subprocess", b"filelock", b"ecphora.core"} & set(modules.split())
    assert register_path().stat().st_mtime_ns == written_at


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_the_records_are_private(tmp_path):
    project_brain(repository(tmp_path / "shop"))
    for path in (data_folder(), *data_folder().iterdir(), tmp_path / "shop/.git/ecphora"):
        assert path.stat().st_mode & 0o077 == 0


def test_without_a_data_folder_the_path_names_the_brain(tmp_path, store):
    (tmp_path / "data").write_text("A file is in the way.")
    shop = repository(tmp_path / "shop")
    assert project_brain(shop) == project_brain(shop) == old_brain(shop, store)


@pytest.mark.parametrize(
    ("content", "message"), [("{", "damaged"), (json.dumps({"format": 2}), "newer version")]
)
def test_an_unreadable_register_is_reported_and_kept(tmp_path, content, message):
    project_brain(repository(tmp_path / "shop"))
    register_path().write_text(content)
    with pytest.raises(FormatError, match=message):
        project_brain(tmp_path / "shop")
    assert register_path().read_text() == content


@pytest.mark.parametrize("seed", range(8))
def test_any_moves_clones_and_copies_keep_projects_whole_and_apart(tmp_path, remote, seed):
    """Paths are reused, and a folder may be renamed several times before it is seen again."""
    chance = random.Random(seed)
    paths = [tmp_path / name for name in "abcdef"]
    projects, urls, brains, numbers = {}, {}, {}, itertools.count()

    def look(path):
        brain = project_brain(path)
        assert brains.setdefault(projects[path], brain) == brain
        assert len(set(brains.values())) == len(brains)

    for _ in range(40):
        free = chance.choice([path for path in paths if path not in projects] or [None])
        used = chance.choice(list(projects) or [None])
        steps = ["init", "clone", "rename", "move", "copy", "publish", "delete"]
        step = "init" if not used else chance.choice(steps) if free else "delete"
        if step == "init":
            projects[repository(free)] = next(numbers)
        elif step == "clone" and urls:
            project = chance.choice(list(urls))
            projects[clone(remote, free, url=urls[project])] = project
        elif step == "rename":
            projects[used.rename(free)] = projects.pop(used)
            continue
        elif step == "move":
            projects[shutil.copytree(used, free)] = projects.pop(used)
            shutil.rmtree(used)
        elif step == "copy":
            projects[copy(used, free)] = next(numbers)
            git(free, "config", "remote.origin.url", f"https://example.com/{projects[free]}")
        elif step == "publish" and projects[used] not in urls:
            urls[projects[used]] = f"git@example.com:acme/{projects[used]}.git"
            git(used, "config", "remote.origin.url", urls[projects[used]])
            look(used)
        elif step == "delete":
            shutil.rmtree(used)
            del projects[used]
        if free in projects:
            look(free)
    for path in projects:
        look(path)
