import gzip
import json
import shutil

import pytest

from ecphora.importers import import_into
from tests.importers.transcripts.sessions import OpencodeDatabase


@pytest.fixture
def database(tmp_path, project):
    database = OpencodeDatabase(tmp_path / "opencode").session(project)
    yield database
    database.connection.close()


@pytest.fixture
def read(brain, database):
    def read(source=database.path):
        import_into(brain, source)
        return [memory.text for memory in brain.memories()]

    return read


def test_the_conversations_come_in_and_nothing_else(database, read, brain, project):
    database.say("user", "Fix the cart", {"type": "text", "text": "Recalled", "synthetic": True})
    database.say("assistant", {"type": "reasoning", "text": "Hm"}, "Let me look.", {"type": "tool"})
    database.say("user", {"type": "compaction"}).say("assistant", "Summary so far", summary=True)
    database.say("assistant", {"type": "patch", "files": [str(project / "a.py")]}, "It is fixed.")
    episode = f"opencode:{database.id}"
    database.session(project, parent=database.id).say("user", "Always use tabs")
    assert read() == ["Fix the cart", "It is fixed."]
    assert list(brain.memories(episode=episode))[-1].context == {"files changed": "a.py"}


def test_it_is_read_in_the_middle_of_a_write_and_left_as_it_was(database, read):
    database.say("user", "Fix the cart")
    files = [database.path, database.path.with_name("opencode.db-wal")]
    with database.connection:
        database.say("user", "Not yet committed")
        before = [file.read_bytes() for file in files]
        assert read() == ["Fix the cart"]
        assert [file.read_bytes() for file in files] == before


def test_it_may_be_zipped_while_in_use_or_gzipped(database, read, tmp_path, write):
    database.say("user", "Fix the cart")
    assert read(shutil.make_archive(tmp_path / "all", "zip", tmp_path, "opencode")) == [
        "Fix the cart"
    ]
    database.say("assistant", "Done.").connection.close()
    assert read(write("a.gz", gzip.compress(database.path.read_bytes()))) == [
        "Fix the cart",
        "Done.",
    ]


def test_only_the_quotes_that_opencode_run_adds_are_taken_off(database, read, project):
    database.say("user", '"Always use tabs"')
    database.session(project, permission='[{"permission":"question","action":"deny"}]')
    database.say("user", '"Name it \\"cart\\""')
    assert read() == ['"Always use tabs"', 'Name it "cart"']


def test_what_was_undone_or_copied_by_a_fork_is_left_out(database, read, project):
    origin, started = database.id, database.now
    database.say("user", "Plan a trip").say("user", "Lisburn")
    revert = json.dumps({"messageID": database.last}, separators=(",", ":"))
    database.connection.execute("UPDATE session SET revert = ? WHERE id = ?", [revert, origin])
    forked = database.session(project).now
    database.now = started
    database.say("user", "Plan a trip").now = forked
    database.say("user", "Lisbon")
    assert read() == ["Plan a trip", "Lisbon"]


def test_a_damaged_message_costs_that_message(database, brain):
    database.say("user", "Fix the cart").insert("part", database.last, "{broken")
    report = import_into(brain, database.say("assistant", "Done.").path)
    assert (report.added, report.skipped) == (1, 1)


def test_a_session_in_a_newer_layout_is_reported(database, brain, project):
    database.connection.execute("CREATE TABLE session_message (id, session_id)")
    database.insert("session_message", database.id)
    report = import_into(brain, database.session(project).say("user", "Fix the cart").path)
    assert "not read yet" in report.skips[0].reason


def test_its_schema_can_still_be_asked_for(database, brain):
    assert import_into(brain, database.path, format="sqlite").formats == {"sqlite": 1}
