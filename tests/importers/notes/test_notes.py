import os
import subprocess
from datetime import UTC, datetime

import pytest

from ecphora import InputError
from ecphora.importers import import_into

RUNBOOK = """\
# Runbook

## Backups
Backups run nightly at 02:00 and go to the Oslo bucket.

```sh
# not a heading
restore --latest
```

Deploys
-------
Deploys need two approvals from the platform team.
"""

RECORD = """\
# 7. Use a managed queue

Date: 1 August 2017

## Context
Our own broker lost messages twice, and nobody has time to tune it.

## Decision
We will move all jobs to a managed queue.

## Consequences
The monthly bill rises.
"""


def texts(brain, **filters):
    return [memory.text for memory in brain.memories(**filters)]


def test_each_section_is_a_memory_with_its_headings_source_and_date(brain, write):
    front = "---\nauthor: Ana\ndate: 2024-05-06\ntags: [ops]\n---\n"
    path = write("runbook.md", front + RUNBOOK)
    import_into(brain, path)
    properties, backups, deploys = brain.memories()
    assert properties.text == "runbook\ntags: ops"
    assert backups.text.startswith("Runbook › Backups\nBackups run")
    assert "# not a heading" in backups.text
    assert deploys.text == "Runbook › Deploys\nDeploys need two approvals from the platform team."
    assert (deploys.source, deploys.who, deploys.tags) == (str(path), "Ana", ("ops",))
    assert deploys.at == datetime(2024, 5, 6, tzinfo=UTC)


def test_an_edit_supersedes_only_the_section_that_changed(brain, write):
    path = write("runbook.md", RUNBOOK)
    os.utime(path, (1e9, 1e9))
    import_into(brain, path)
    assert next(brain.memories()).at.year == 2001
    assert import_into(brain, write("runbook.md", RUNBOOK.replace("\n", "\r\n"))).added == 0

    report = import_into(brain, write("runbook.md", RUNBOOK.replace("02:00", "04:00")))
    assert (report.added, report.superseded) == (1, 1)
    assert "02:00" not in str(texts(brain))
    assert "02:00" in str(texts(brain, history=True))


@pytest.mark.parametrize(
    "edited",
    [
        RUNBOOK.replace("02:00", "04:00"),
        RUNBOOK.replace("Deploys\n--", "Releases\n--"),
        RUNBOOK.replace("# Runbook", "# Handbook"),
        RUNBOOK.partition("Deploys")[0],
        "",
    ],
    ids=["reworded", "renamed", "retitled", "removed", "emptied"],
)
def test_the_brain_follows_a_file_back_and_forth(brain, write, edited):
    for content in (RUNBOOK, edited, edited, RUNBOOK, edited, RUNBOOK):
        import_into(brain, write("runbook.md", content))
        held = texts(brain)
        assert len(held) == content.count("Backups run") + content.count("Deploys need")
        for text in held:
            heading, _, body = text.partition("\n")
            assert body in content
            assert all(f"{name}\n" in content for name in heading.split(" › ")[-2:])


def test_a_section_that_the_user_forgot_stays_forgotten(brain, write):
    import_into(brain, write("runbook.md", RUNBOOK))
    brain.forget(next(brain.memories()).id)
    import_into(brain, write("runbook.md", RUNBOOK))
    assert len(texts(brain)) == 1


def test_plain_text_goes_by_paragraph_and_survives_an_insertion(brain, write):
    notes = "The boiler was serviced in May.\n\nShopping:\n\neggs, flour and a new kettle\n"
    import_into(brain, write("2024-06-01 notes.txt", notes))
    assert (
        texts(brain, until="2024-06-01")[1]
        == "2024-06-01 notes\nShopping:\n\neggs, flour and a new kettle"
    )
    edited = "Call the bank.\n\n" + notes.replace("May", "June")
    report = import_into(brain, write("2024-06-01 notes.txt", edited))
    assert (report.added, report.superseded, len(texts(brain))) == (2, 1, 3)


def test_a_long_section_is_cut_between_paragraphs_and_loses_nothing(brain, write):
    paragraphs = [f"Paragraph {number}. " + "More words. " * 40 for number in range(12)]
    import_into(brain, write("long.md", "# Long\n" + "\n\n".join(paragraphs)))
    assert len(texts(brain)) == 3
    assert all(any(it.strip() in text for text in texts(brain)) for it in paragraphs)


def test_a_decision_record_answers_why(brain, write, clock):
    write("adr/0007.md", RECORD)
    other = RECORD.replace("managed queue", "wiki").replace("broker lost messages", "docs vanished")
    folder = write("adr/0008.md", other).parent
    import_into(brain, folder)
    best = brain.why("why use a managed queue?")[0]
    assert "lost messages twice" in str(best)
    assert "docs vanished" not in str(best)

    before = list(brain.export())
    clock.advance(days=1)
    import_into(brain, folder)
    assert list(brain.export()) == before


def test_a_folder_gives_its_documents_and_reports_the_rest(brain, write):
    outside = write("outside.md", "Private.")
    write("docs/.hidden/a.md", "Hidden.")
    write("docs/node_modules/b.md", "Vendored.")
    write("docs/logo.png", b"\x89PNG")
    write("docs/fake.md", b"\x7fELF\x02\x01\x01\0\0\0")
    folder = write("docs/z.md", "Kept.").parent
    (folder / "link.md").symlink_to(outside)
    report = import_into(brain, folder)
    assert texts(brain) == ["z\nKept."]
    assert report.skipped == 3


def test_a_repository_gives_its_history_and_its_unignored_documents(brain, write):
    write("repo/.gitignore", "scratch.md")
    write("repo/scratch.md", "Ignored.")
    repo = write("repo/README.md", "A shop.").parent
    git = ["git", "-C", repo, "-c", "user.name=Zoë", "-c", "user.email=z@example.com"]
    message = "Start the shop\n\nWe need income.\n\nSigned-off-by: Zoë <z@example.com>"
    for command in (["init"], ["add", "."], ["commit", "-m", message, "--date=2020-02-03T04:05Z"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    import_into(brain, repo)
    commit, readme = brain.memories()
    assert commit.text == "Start the shop\n\nWe need income.\n\nFiles: .gitignore, README.md"
    assert (commit.who, commit.at.year, readme.text) == ("Zoë", 2020, "A shop.")
    again = import_into(brain, repo / ".git")
    assert (again.read, again.added) == (1, 0)


@pytest.mark.parametrize("part", [".", "docs", "docs/shop.md"])
def test_a_document_has_the_date_of_its_last_commit_until_it_is_edited(
    brain, write, commit_all, part
):
    repo = write("repo/docs/shop.md", "A stall.").parents[1]
    commit_all(repo, "2020-02-03T04:05Z")
    write("repo/docs/shop.md", "A shop.\n")
    commit_all(repo, "2021-02-03T04:05Z")
    write("repo/other.md", "A van.")
    commit_all(repo, "2022-02-03T04:05Z")
    (repo / "docs/shop.md").write_bytes(b"A shop.\r\n")
    import_into(brain, repo / part)
    os.utime(write("repo/docs/shop.md", "A market."), (1.7e9, 1.7e9))
    import_into(brain, repo / part)
    years = {memory.text.removeprefix("shop\n"): memory.at.year for memory in brain.timeline()}
    assert (years["A shop."], years["A market."]) == (2021, 2023)


def test_a_programs_samples_and_data_are_not_the_users_past(brain, write, commit_all):
    kept = ["README.md", "docs/plan.txt", "src/NOTES.md"]
    left = ["tests/chat.json", "tests/sample.md", "requirements.txt", "src/demo/notes.txt"]
    for name in kept + left:
        write(f"repo/{name}", '["A sample."]' if name.endswith("json") else f"This is {name}.")
    repo = write("repo/shop.py", "pass").parent
    commit_all(repo, "2020-02-03T04:05Z")
    report = import_into(brain, repo)
    notes = [memory for memory in brain.memories() if not memory.source.startswith("git:")]
    assert {note.text.split("\n")[-1] for note in notes} == {f"This is {name}." for name in kept}
    assert report.skipped == len(left) + 1
    assert import_into(brain, repo / "tests").added == 2


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, {}, "no file or folder"),
        (b"\x7fELF\2\1\1\0\0\0", {}, "not text"),
        (b"PK\x03\x04 cut", {}, "not a zip"),
        (b"SQLite format 3\0 cut", {}, "SQLite can't read"),
        ("Hello", {"format": "yaml"}, "no format"),
        ("Hello", {"format": "git"}, "git can't read"),
        ("Hello", {"encoding": "klingon"}, "no encoding"),
    ],
)
def test_what_cannot_be_imported_says_why(brain, write, tmp_path, content, options, message):
    path = tmp_path / "missing" if content is None else write("file", content)
    with pytest.raises(InputError, match=message):
        import_into(brain, path, **options)
