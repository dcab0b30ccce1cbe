"""After `erase`, neither a text nor its rare words are in any file."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain
from ecphora.language.codes import pack_codes
from ecphora.language.words import search_terms
from tests.faults.actors import open_brain
from tests.servers import Server

SECRET = "Quillon Vraxby hid the zorblat key because Fennimore asked."
RARE = ["Quillon", "Vraxby", "zorblat", "Fennimore"]


def files_with_traces(*folders):
    """Words in any case, and the codes by which an index knows them."""
    words = [word.lower().encode() for word in RARE]
    codes = [pack_codes([term]) for term in search_terms(" ".join(RARE))]
    found = set()
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        content = path.read_bytes()
        if any(word in content.lower() for word in words) or any(code in content for code in codes):
            found.add(path.suffix)
    return found


@pytest.mark.parametrize("kind", ["sqlite", "valkey"])
def test_no_store_file_snapshot_export_or_later_backup_holds_a_trace(kind, tmp_path, monkeypatch):
    for name in ("HOME", "XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    with ExitStack() as stack:
        store, folders = tmp_path / "brain.db", [tmp_path]
        if kind == "valkey":
            server = stack.enter_context(Server(save="3600 1", rdbcompression="no"))
            store, folders = server.url, [tmp_path, server.folder]
        with open_brain(store) as brain:
            secret = brain.remember(SECRET)
            brain.remember_many(f"Filler number {number}" for number in range(500))
            brain.feedback(secret.id, "used")
            brain.sleep()
        if kind == "valkey":
            server.client.save()
        assert files_with_traces(*folders) > {".snapshot"}

        with Brain(store, embedder=None) as brain:
            brain.erase(secret.id)
            (tmp_path / "export.jsonl").write_text("".join(brain.export()), encoding="utf-8")
            brain.backup(tmp_path / "backup.db")
        assert files_with_traces(*folders) == set()


STEPS = ["correct", "repeat", "sleep", "forget and restore", "confirm", "link", "reopen", "other"]


@given(st.lists(st.sampled_from(STEPS), max_size=8))
def test_whatever_befell_a_memory_no_wording_of_it_is_left_in_any_file(steps):
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, scratch)
        folder = Path(scratch)
        brain = open_brain(folder / "brain.db")
        other = brain.remember("The kettle leaks")
        brain.remember(SECRET, at="2026-01-01")

        def current():
            return [memory for memory in brain.memories() if "zorblat" in memory.text]

        for day, step in enumerate(steps, 2):
            memory = current()[-1]
            if step == "correct":
                brain.sleep()  # until then, a repeat on another day is a memory of its own
                brain.correct(current()[-1].id, f"{RARE[day % 2]} hid {day} zorblat keys.")
            elif step == "repeat":
                brain.remember(memory.text, at=f"2026-01-{day:02}")
            elif step == "sleep":
                brain.sleep()
            elif step == "forget and restore":
                brain.restore(brain.forget(memory.id).id)
            elif step == "confirm":
                brain.feedback(memory.id, "confirmed")
            elif step == "link":
                brain.link(other.id, memory.id, "caused_by")
            elif step == "reopen":
                brain.close()
                brain = open_brain(folder / "brain.db")
            else:
                brain.remember(f"Filler number {day}")
        with brain:
            brain.sleep()
            assert files_with_traces(folder)
            brain.erase(*(memory.id for memory in current()))
            assert brain.get(other.id).status == "current"
            assert files_with_traces(folder) == set()
