import gzip
import io
import json
import subprocess
import sys
import zipfile

import pytest

from ecphora.importers import import_into

CAPPED_IMPORT = """
import json, resource, sys
from ecphora import Brain
from ecphora.importers import import_into

with Brain(":memory:", embedder=None) as brain:
    brain.remember("Loads all that a write needs")
    with open("/proc/self/statm") as sizes:
        used = int(sizes.read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + 400_000_000,) * 2)
    report = import_into(brain, sys.argv[1])
    skips = {skip.place: skip.reason for skip in report.skips}
    print(json.dumps([skips, [memory.text for memory in brain.memories()]]))
"""


def zipped(content, method=zipfile.ZIP_DEFLATED, names=("a.txt",)):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name in names:
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is set as Linux does it")
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_costs_that_file_alone(write):
    block = gzip.compress(b"a" * 10_000_000)
    hostile = {
        "bomb.txt.gz": (block * 50, "unpacks to over 200 times"),
        "bomb.zip": (zipped(b"a" * 60_000_000), "unpacks to over 200 times"),
        "inner.zip": (zipped(block * 500, names=["a.txt.gz"]), "unpacks to over 200 times"),
        "bzip2.zip": (zipped("Hello", zipfile.ZIP_BZIP2), "another method than Deflate"),
        "deep.txt.gz": (gzip.compress(gzip.compress(gzip.compress(block))), "over 3 deep"),
        "line.csv": (b"text\n" + b"a" * 9_000_000, "over 8,000,000 characters"),
        "wide.csv": (b"date,text\n" + b"a," * 1_000_000, "over 20,000 cells"),
        "deep.json": (b"[" * 1_000_000, "nested too deep"),
        "lists.json": (b'[{"a": [' + b"[]," * 15_000_000 + b"[]]}]", "lists and objects"),
        "lines.jsonl": (b'{"a": ""}\n[' + b"[]," * 15_000_000 + b"[]]", "lists and objects"),
    }
    for name, (content, _) in hostile.items():
        write(f"in/{name}", content)
    folder = write("in/zebra.json", ["Zebras sleep standing"]).parent
    output = subprocess.check_output([sys.executable, "-c", CAPPED_IMPORT, folder])
    skips, texts = json.loads(output)
    for name, (_, reason) in hostile.items():
        assert any(reason in skips[place] for place in skips if f"{folder}/{name}" in place), name
    assert texts[-1] == "Zebras sleep standing"


def test_the_members_of_an_archive_share_one_allowance(brain, write):
    blank = "[" + " " * 20_000_000 + '"Hello"]'
    report = import_into(brain, write("a.zip", zipped(blank, names=[f"{n}.json" for n in "abcd"])))
    assert (report.read, report.skipped) == (2, 2)


def test_a_fault_in_a_reader_costs_that_file_alone(brain, write, monkeypatch):
    monkeypatch.setattr("ecphora.importers.damage.UNFORESEEN_ERRORS", (Exception,))
    monkeypatch.setattr("ecphora.importers.records.tables.detect_layout", lambda file: [][0])
    write("in/a.csv", "text\nHello")
    report = import_into(brain, write("in/b.json", ["Buy milk"]).parent)
    assert report.added == 1 and "IndexError" in report.skips[0].reason
