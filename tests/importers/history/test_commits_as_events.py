import os
import subprocess

import pytest

from ecphora.importers import import_into


@pytest.fixture
def commit(tmp_path):
    def commit(message, date):
        git = ["git", "-C", tmp_path, "-c", "user.name=Ana", "-c", "user.email=ana@example.com"]
        dates = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], f"{date}T14:30:00Z")
        for command in (["init"], ["add", "."], ["commit", "--allow-empty", "-m", message]):
            subprocess.run(
                [*git, *command], env=os.environ | dates, check=True, capture_output=True
            )

    return commit


def test_commits_neither_contradict_nor_supersede_each_other(brain, commit, tmp_path):
    messages = [
        "The default port is 8041.",
        "The default port is now 8047.",
        "The default port is 80.",
    ]
    for day, message in enumerate(messages, start=1):
        commit(message, f"2025-03-0{day}")
    import_into(brain, tmp_path)
    assert [memory.text for memory in brain.memories()] == messages
    assert brain.conflicts() == []


def test_a_week_has_what_happened_in_it_and_not_each_document_that_was_touched(
    brain, commit, write, tmp_path
):
    write("guide.md", "# Backups\nThey run nightly, as of today.\n\n# Restores\nAsk the operator.")
    write("standup.md", "---\ndate: 2025-03-05 09:30\n---\nWe froze the schema.")
    write(
        "CHANGES.md", "# 2.0 (2025-03-06)\nAdds search.\n\n# 1.0 (2024-01-10)\nThe first release."
    )
    commit("Write the guide", "2025-03-04")
    import_into(brain, tmp_path)
    week = "2025-03-03 to 2025-03-09"
    timeline = " ".join(memory.text for memory in brain.timeline(week))
    assert all(words in timeline for words in ("Write the guide", "We froze", "Adds search"))
    assert not any(words in timeline for words in ("nightly", "operator", "1.0"))
    assert "operator" not in brain.context(f"what happened from {week}?").text
    assert "operator" in brain.context("how do restores work?").text


def test_rows_with_no_date_are_neither_todays_events_nor_the_last_work(brain, write):
    import_into(brain, write("hosts.csv", "host,port\nalpha,80\nbeta,81\n"))
    assert brain.timeline("today") == []
    assert brain.recap().text == ""
