"""A document is one document wherever its file goes, and stops being current when it is deleted."""

import shutil
import zipfile
from pathlib import Path

import pytest

from ecphora import Brain, InputError
from ecphora.importers import import_into

HEATING = "## Boiler\nThe boiler is set to 60 degrees.\n\n## Pump\nThe pump is oiled each May.\n"
FORMAT_1 = Path(__file__).parent / "format_1"


def bodies(brain):
    return sorted(memory.text.split("\n")[-1] for memory in brain.memories() if memory.key)


def sources(brain):
    return {Path(memory.source) for memory in brain.memories() if memory.key}


def with_word(brain, word):
    return next(memory for memory in brain.memories() if word in memory.text)


@pytest.mark.parametrize("new_name", ["a/house.md", "b/heating.md", "b/house.md"])
@pytest.mark.parametrize("degrees", ["60", "65"])
def test_a_renamed_or_moved_file_is_not_doubled(brain, write, new_name, degrees):
    old = write("a/heating.md", HEATING)
    import_into(brain, old)
    old.unlink()
    new = write(new_name, HEATING.replace("60", degrees))
    import_into(brain, new)
    assert bodies(brain) == [
        f"The boiler is set to {degrees} degrees.",
        "The pump is oiled each May.",
    ]
    assert sources(brain) == {new}
    assert len(brain.history(with_word(brain, "boiler").id).versions) == 2
    assert import_into(brain, new).added == 0

    brain.forget(with_word(brain, "boiler").id)
    assert bodies(brain) == ["The pump is oiled each May."]


def test_a_rename_keeps_what_the_user_pinned_corrected_and_forgot(brain, write):
    path = write("heating.md", HEATING + "## Tank\nThe tank holds 90 litres.")
    import_into(brain, path)
    brain.correct(with_word(brain, "boiler").id, "The boiler is set to 55 degrees.")
    brain.forget(with_word(brain, "pump").id)
    brain.pin(with_word(brain, "tank").id)
    path = path.rename(path.with_name("house.md"))
    for source in (path, path.parent, path):
        import_into(brain, source)
        assert bodies(brain) == ["The boiler is set to 55 degrees.", "The tank holds 90 litres."]
        assert with_word(brain, "tank").pinned


def test_a_new_file_may_take_the_path_that_another_has_left(brain, write):
    path = write("heating.md", HEATING)
    import_into(brain, path)
    import_into(brain, path.rename(path.with_name("house.md")))
    import_into(brain, write("heating.md", "## Boiler\nOrder more oil."))
    assert len(bodies(brain)) == 3
    assert import_into(brain, path.parent).added == 0
    path.with_name("house.md").unlink()
    import_into(brain, path.parent)
    assert bodies(brain) == ["Order more oil."]


def test_a_moved_folder_is_not_doubled_even_by_what_was_rewritten_or_deleted(brain, write):
    for name in ("Tobias", "Nadia", "Bo"):
        write(f"old/{name}/allergies.md", "Allergic to nuts.")
    write("old/plan.md", "Paint the hall.")
    old = write("old/shed.md", "The key is under the pot.").parent
    import_into(brain, old)
    new = old.rename(old.with_name("new"))
    (new / "shed.md").unlink()
    (new / "plan.md").write_text("Sell everything.")
    import_into(brain, new)
    assert bodies(brain) == ["Allergic to nuts."] * 3 + ["Sell everything."]
    assert sources(brain) == set(new.rglob("*.md"))


@pytest.mark.parametrize("remote", [None, "https://example.org/shop.git"])
@pytest.mark.parametrize("command", [("worktree", "add"), ("clone", ".")])
def test_a_worktree_or_a_clone_holds_the_same_documents(
    brain, write, git, commit_all, command, remote
):
    repo = commit_all(write("shop/README.md", "We sell hats.\n\nWe open at nine.").parent)
    if remote:
        git(repo, "remote", "add", "origin", remote)
    other = repo.with_name("shop-2")
    git(repo, *command, other)
    import_into(brain, repo)
    assert import_into(brain, other).added == 0

    (other / "README.md").write_text("The business has closed.")
    import_into(brain, other / "README.md")
    assert bodies(brain) == ["The business has closed."]
    shutil.rmtree(other)
    import_into(brain, repo / "README.md")
    assert bodies(brain) == ["We open at nine.", "We sell hats."]


def test_of_two_checkouts_in_one_folder_the_first_is_read(brain, write, git, commit_all):
    repo = commit_all(write("code/shop/README.md", "We sell hats.").parent)
    git(repo, "worktree", "add", "../shop-2")
    write("code/shop-2/README.md", "We sell caps.")
    report = import_into(brain, repo.parent)
    assert bodies(brain) == ["We sell hats."]
    assert report.left_out["copies of documents that are stored"] == 1


def test_two_repositories_keep_their_own_readme(brain, write, git, commit_all):
    for name in ("shop", "blog", "wiki"):
        repo = commit_all(write(f"{name}/README.md", "Made from the template. " * 20).parent)
        git(repo, "remote", "add", "origin", f"https://example.org/{name}.git")
        import_into(brain, repo)
        if name == "blog":
            shutil.rmtree(repo)
    assert len(bodies(brain)) == 3


@pytest.mark.parametrize("names", [("Tobias.md", "Nadia.md"), ("Tobias/a.md", "Nadia/a.md")])
def test_two_notes_with_the_same_body_stay_two(brain, write, names):
    for name in names:
        import_into(brain, write(name, "Allergic to nuts."))
    assert len(bodies(brain)) == 2


def test_the_next_of_a_series_does_not_replace_one_that_was_thrown_away(brain, write):
    for month in ("06", "07"):
        path = write(f"invoice-{month}.md", f"Invoice for water and power in month {month}.")
        import_into(brain, path)
        path.unlink()
    assert len(bodies(brain)) == 2


def test_a_copy_of_a_long_document_is_counted_and_not_stored(brain, write):
    import_into(brain, write("downloads/lease.md", "The rent is due on the first. " * 20))
    report = import_into(brain, write("papers/lease.md", "The rent is due on the first. " * 20))
    assert (report.added, report.left_out) == (0, {"copies of documents that are stored": 1})


def test_a_new_release_on_top_of_a_changelog_rewrites_no_other(brain, write):
    release = "## {0}.0\n### Fixed\nBug {0} is gone.\n"
    import_into(brain, write("log.md", "".join(map(release.format, [2, 1]))))
    for newest in (3, 4):
        log = "".join(map(release.format, range(newest, 0, -1)))
        report = import_into(brain, write("log.md", log))
        assert (report.added, report.superseded, len(bodies(brain))) == (1, 0, newest)


@pytest.fixture(params=["folder", "zip"])
def import_only(request, brain, tmp_path):
    """Import the same folder, or the same archive, after leaving only the given files in it."""

    def import_only(files):
        place = tmp_path / "notes"
        if request.param == "zip":
            with zipfile.ZipFile(place, "w") as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
        else:
            shutil.rmtree(place, ignore_errors=True)
            place.mkdir()
            for name, content in files.items():
                (place / name).parent.mkdir(exist_ok=True)
                (place / name).write_text(content)
        return import_into(brain, place)

    return import_only


def test_a_deleted_file_stops_being_current_and_comes_back(brain, import_only):
    kept = {"plan.md": "Paint the hall."}
    for _ in range(2):
        import_only({**kept, "house/heating.md": HEATING})
        assert len(bodies(brain)) == 3
        report = import_only(kept)
        assert (report.added, report.superseded) == (0, 2)
        assert [memory.text for memory in brain.memories()] == ["plan\nPaint the hall."]
        assert import_only(kept).added == 0
    assert "60 degrees" in str([memory.text for memory in brain.memories(history=True)])


def test_a_file_that_is_renamed_inside_a_folder_or_archive_is_not_doubled(brain, import_only):
    import_only({"heating.md": HEATING})
    import_only({"house.md": HEATING.replace("60", "65")})
    assert bodies(brain) == ["The boiler is set to 65 degrees.", "The pump is oiled each May."]


@pytest.mark.parametrize("files", [{}, {"plan.md": "Paint.", "heating.md": "\0\0\0\0\0"}])
def test_an_empty_folder_or_an_unreadable_file_retires_nothing(brain, import_only, files):
    import_only({"heating.md": HEATING})
    assert import_only(files).skipped == bool(files)
    assert {"The boiler is set to 60 degrees.", "The pump is oiled each May."} <= {*bodies(brain)}


def test_a_file_that_breaks_off_loses_none_of_its_later_sections(brain, write):
    filler = "".join(f"## {number}\n{'word ' * 300}\n" for number in range(200)).encode()
    import_into(brain, write("long.md", b"## First\nOld.\n" + filler + b"## Last\nKept."))
    report = import_into(brain, write("long.md", b"## First\nNew.\n" + filler + b"\xff"))
    assert report.skipped == 1
    assert {"New.", "Old.", "Kept."}.intersection(bodies(brain)) == {"New.", "Kept."}


def test_a_removal_reaches_no_prompt(write):
    with Brain(":memory:") as brain:
        write("notes/plan.md", "Paint the hall.")
        path = write("notes/heating.md", HEATING)
        import_into(brain, path.parent)
        path.unlink()
        import_into(brain, path.parent)
        cues = ["what was removed from heating.md?", "the boiler", "what happened today?"]
        prompts = [*(brain.context(cue).text for cue in cues), brain.recap().text]
        prompts += [hit.memory.text for hit in brain.recall(cues[0], as_of=brain.now).hits]
        assert "removed" not in str(prompts)
        assert "boiler" not in str(prompts)
        notice = next(brain.memories(history=True, newest_first=True))
        with pytest.raises(InputError, match="only records a removal"):
            brain.correct(notice.id, "It is back.")


def test_an_unchanged_folder_is_imported_again_without_a_write(brain, write, monkeypatch):
    for number in range(20):
        folder = write(f"notes/{number}.md", f"See [[{number + 1}]].").parent
    import_into(brain, folder)
    monkeypatch.setattr(type(brain._engine.store), "write", lambda *_: pytest.fail("It wrote."))
    assert import_into(brain, folder).read == 20


@pytest.mark.parametrize("has_moved", [False, True])
def test_what_format_1_imported_is_not_doubled(brain, tmp_path, current, has_moved):
    """Its own code made the export. A section was then removed, and another forgotten."""
    folder = tmp_path / "notes"
    export = (FORMAT_1 / "brain.jsonl").read_text(encoding="utf-8")
    brain.load(export.replace("/FOLDER", folder.as_posix()).splitlines())
    assert "A part of heating.md was removed." in current()
    folder = shutil.copytree(FORMAT_1 / "notes", tmp_path / "moved" if has_moved else folder)
    import_into(brain, folder)
    assert current() == [
        "Changes › 0.8 (2019-01-25)\nFirst public release.",
        "Changes › 4.0 (2026-07-07) › Fixes\nThe cache no longer grows.",
        "Tobias Wren\nAllergic to shellfish.",
        "heating › House › Boiler\nThe boiler is serviced each May.",
        "heating › House › Roof\nThe roof leaks above the kitchen.",
    ]
    assert import_into(brain, folder).added == 0


def test_two_checkouts_that_format_1_doubled_become_one(brain, write, git, commit_all):
    repo = commit_all(write("shop/README.md", "# Shop\nWe sell hats.").parent)
    git(repo, "worktree", "add", "../other")
    for path in (repo / "README.md", repo.with_name("other") / "README.md"):
        place = {"source": str(path), "episode": str(path), "key": f"{path}#Shop"}
        brain.remember_many([{"text": "Shop\nWe sell hats.", "voice": "document", **place}])
    import_into(brain, repo)
    assert sources(brain) == {repo / "README.md"}
