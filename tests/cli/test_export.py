"""Taking a brain out."""

import csv
import os
from xml.etree import ElementTree

import pytest

from ecphora import Brain, StoreError

TEXT = "Checkout failed because the disk was full \x9b 東京"


@pytest.fixture(autouse=True)
def one_memory(ecphora):
    ecphora("remember", TEXT, "--embedder", "none")


def test_a_file_and_standard_output_hold_the_same_whole_brain(ecphora, tmp_path):
    assert ecphora("export", "brain.jsonl").out == "Exported to brain.jsonl.\n"
    written = (tmp_path / "brain.jsonl").read_text(encoding="utf-8")
    assert ecphora("export").out == written
    with Brain(":memory:", embedder=None) as other:
        other.load(written.splitlines())
        assert [memory.text for memory in other.memories()] == [TEXT]


def test_the_graph_goes_to_graphml_and_neo4j(ecphora, tmp_path):
    ecphora("export", "brain.graphml")
    ecphora("export", "neo", "--format", "neo4j")
    assert "caused_by" in ElementTree.parse(tmp_path / "brain.graphml").getroot().itertext()
    with (tmp_path / "neo" / "links.csv").open(encoding="utf-8", newline="") as links:
        assert "caused_by" in {row[":TYPE"].lower() for row in csv.DictReader(links)}


@pytest.mark.parametrize("format", ["jsonl", "graphml"])
def test_the_store_is_never_overwritten(ecphora, store, format):
    assert ecphora("export", store, "--format", format).code == 1
    assert ecphora("list", "--json").json[0]["text"] == TEXT


def test_a_failed_export_leaves_the_last_one(ecphora, tmp_path, monkeypatch):
    def fail_halfway(brain):
        yield "{}\n"
        raise StoreError("The store went away.")

    (tmp_path / "brain.jsonl").write_text("last night's")
    monkeypatch.setattr(Brain, "export", fail_halfway)
    assert ecphora("export", "brain.jsonl").code == 1
    assert (tmp_path / "brain.jsonl").read_text() == "last night's"
    assert not list(tmp_path.glob(".ecphora-*"))


@pytest.mark.parametrize("words", [["missing/brain.jsonl"], ["."], ["--format", "neo4j"]])
def test_a_place_that_will_not_do_is_named(ecphora, words):
    ran = ecphora("export", *words)
    assert ran.code == 1 and ran.err.splitlines()[-1].startswith("Error: ")


@pytest.mark.skipif(os.name != "posix", reason="it looks at modes")
@pytest.mark.parametrize("format", ["jsonl", "graphml", "neo4j"])
def test_only_its_owner_reads_an_export(ecphora, tmp_path, format):
    ecphora("export", "out", "--format", format)
    files = [path for path in (tmp_path / "out", *tmp_path.glob("out/*")) if path.is_file()]
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}
