"""A file that is damaged, huge or made to do harm costs that file alone."""

import json
import os
import random
import subprocess
import sys
import zlib
from contextlib import suppress

import pytest

from ecphora import InputError
from ecphora.importers import import_into
from ecphora.importers.documents import worker
from tests.importers.documents.samples import (
    docx,
    line,
    mail,
    mbox,
    paragraph,
    pdf,
    stream,
    xlsx,
    zipped,
)

IMPORT = """
import json, resource, sys
from ecphora import Brain
from ecphora.importers import import_into
brain = Brain(":memory:", embedder=None)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + int(sys.argv[2]),) * 2)
report = import_into(brain, sys.argv[1])
reasons = {skip.place.rpartition("/")[2]: skip.reason for skip in report.skips}
print(json.dumps([reasons, [memory.text for memory in brain.memories()]]))
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps memory")


def import_under_cap(path, megabytes, **environment):
    """The reasons for skips by file, and the memories' texts."""
    command = [sys.executable, "-c", IMPORT, path, str(megabytes * 10**6)]
    ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def inflating(chunk, times):
    """Compressed data that unpacks to a chunk many times over. It lacks its end."""
    packer = zlib.compressobj()
    first = packer.compress(chunk) + packer.flush(zlib.Z_FULL_FLUSH)
    return first + (packer.compress(chunk) + packer.flush(zlib.Z_FULL_FLUSH)) * (times - 1)


def docx_that_claims(size):
    data = bytearray(zipped({"word/document.xml": " " * 60_000_000}))
    entry = data.rindex(b"PK\1\2")
    data[entry + 24 : entry + 28] = size.to_bytes(4, "little")
    return bytes(data)


@linux_only
def test_files_past_a_limit_are_refused_under_a_cap_on_memory(write, tmp_path):
    form = "/Type/XObject/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X 4 0 R>>>>"
    nested_mail = "".join(
        f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(9999)
    )
    files = {
        "big.docx": (docx_that_claims(4_000_000_000), "unpacks to over 50 MB"),
        "big.xlsx": (docx_that_claims(4_000_000_000), "unpacks to over 50 MB"),
        "lying.docx": (docx_that_claims(1000), "damaged"),
        "deep.docx": (docx("<w:p>" * 100_000 + "</w:p>" * 100_000), "nested over 500 deep"),
        "big.pdf": (pdf(inflating(b" " * 10**6, 4000)), "1 GB of memory"),
        "loop.pdf": (
            pdf("/X Do", resources="/XObject<</X 4 0 R>>", objects=[stream("/X Do", form)]),
            "no text",
        ),
        "long.pdf": (pdf(*[""] * 5001), "over 5,000 pages"),
        "deep.html": ("<ul><li>" * 100_000, "nested over 500 deep"),
        "spans.html": ("<span>" * 100_000, "nested over 500 deep"),
        "deep.rtf": ("{\\rtf1" + "{" * 100_000, "nested over 500 deep"),
        "deep.eml, message 1": (f"From: a@example.com\n{nested_mail}", "nested over 500 deep"),
        "huge.rtf": ("{\\rtf1 ", "over 100 MB"),
    }
    for name, (content, _) in files.items():
        write(f"in/{name.partition(',')[0]}", content)
    os.truncate(tmp_path / "in" / "huge.rtf", 3 * 10**9)
    write("in/z.pdf", pdf(line("The last file is still read.")))
    reasons, texts = import_under_cap(tmp_path / "in", megabytes=900)
    assert {
        name: reasons.get(name)
        for name, (_, why) in files.items()
        if why not in reasons.get(name, "")
    } == {}
    assert "The last file is still read." in texts[-1]


@linux_only
def test_a_mailbox_that_is_larger_than_the_memory_is_streamed(tmp_path):
    message = mail("The photo is attached.", id="NUMBER")
    message.add_attachment(bytes(750_000), "image", "png")
    data = mbox(message)
    with (tmp_path / "all.mbox").open("wb") as file:
        file.writelines(data.replace(b"NUMBER", b"%d" % number) for number in range(100))
    reasons, texts = import_under_cap(tmp_path / "all.mbox", megabytes=80)
    assert (reasons, len(texts)) == ({}, 100)


@linux_only
def test_without_the_extra_the_refusal_names_it(write, tmp_path):
    write(
        "site/sitecustomize.py",
        "import sys\nsys.modules.update(pypdfium2=None, selectolax=None, openpyxl=None)",
    )
    write("in/a.pdf", pdf(line("Unread")))
    write("in/b.html", "<p>Unread</p>")
    write("in/c.mbox", mbox(mail("<p>Unread</p>", subtype="html"), mail("Plain mail", id="2")))
    write("in/d.docx", docx(paragraph("Word")))
    write("in/e.xlsx", xlsx({"Sheet": [["Unread"]]}))
    without = {"PYTHONPATH": str(tmp_path / "site")}
    reasons, texts = import_under_cap(tmp_path / "in", 900, **without)
    assert list(reasons) == ["a.pdf", "b.html", "c.mbox, message 1", "e.xlsx"]
    assert all("pip install 'ecphora[documents]'" in reason for reason in reasons.values())
    assert [text.split()[-1] for text in texts] == ["mail", "Word"]
    with pytest.raises(AssertionError, match=r"InputError: .* pip install 'ecphora\[documents\]'"):
        import_under_cap(tmp_path / "in" / "a.pdf", 900, **without)


def test_a_parser_that_runs_too_long_is_stopped_and_the_next_file_is_read(read, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(worker, "_MAX_SECONDS", 0.01)
        with pytest.raises(InputError, match="took over the limit"):
            read("slow.rtf", "{\\rtf1 " + "{\\b word}" * 1_000_000 + "}")
    assert "Quick" in read("quick.rtf", "{\\rtf1 Quick}")


def test_one_worker_serves_many_files_and_is_replaced_if_it_dies(read):
    read("a.rtf", "{\\rtf1 First}")
    process = worker._idle_workers[-1]
    read("b.rtf", "{\\rtf1 Second}")
    assert worker._idle_workers[-1] is process
    process.kill()
    process.wait()
    assert "Third" in read("c.rtf", "{\\rtf1 Third}")


def samples():
    message = mail("Hi\n\nOn 25/03/2025, Bo wrote:\n> Café?", Subject="Été", References="<0@a>")
    message.add_alternative("<p>Hi</p><blockquote>Café?</blockquote>", subtype="html")
    message.add_attachment(b"a,b\n1,2", "text", "csv", filename="é.csv")
    table = "<w:tbl><w:tr><w:tc>{0}</w:tc><w:tc>{0}</w:tc></w:tr></w:tbl>".format(paragraph("A"))
    return {
        "a.pdf": pdf(line("Title", size=20) + line("A", y=650) + line("B", 200, 650), line("C")),
        "a.docx": docx(paragraph("Text"), table, styles="<w:style/>"),
        "a.xlsx": xlsx({"Sheet": [["Name", "Age"], ["Ana", 31]]}),
        "a.rtf": rb"{\rtf1\ansicpg1252{\info{\title T}}\uc1\u233?\'e9\par\intbl a\cell b\cell\row}",
        "a.html": b"<title>T</title><style>p{display:none}</style><ol start=2><li>a</ol><table>"
        b"<tr><th colspan=2>a<tr><td rowspan=2>b<td><input value=c></table>",
        "a.mbox": mbox(message, mail("Bye", id="2")).replace(message.get_boundary().encode(), b"B"),
    }


@pytest.mark.parametrize("name", samples())
def test_a_mutated_file_raises_nothing_else_and_spares_its_neighbour(brain, write, name):
    """Set FUZZ_ROUNDS for a longer run."""
    chance, sample = random.Random(0), samples()[name]
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 60))):
        data = bytearray(sample)
        for _ in range(chance.randint(1, 5)):
            at, other = chance.randrange(len(data)), chance.randrange(len(data))
            data[at : at + chance.randint(0, 4)] = chance.choice(
                [chance.randbytes(2), data[other : other + 20], b"9"]
            )
        with suppress(InputError):
            import_into(brain, write(f"in/{name}", bytes(data)))
    import_into(brain, write("in/z.rtf", "{\\rtf1 The neighbour}").parent)
    assert any("The neighbour" in memory.text for memory in brain.memories())
