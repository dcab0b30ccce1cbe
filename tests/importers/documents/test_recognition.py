import gzip
import json

import pytest

from ecphora import InputError
from ecphora.importers import import_into
from tests.importers.documents.samples import docx, line, mail, paragraph, pdf, zipped

FACT = "The café shuts at six"
DOCUMENTS = {
    "page.html": f"<!-- saved -->\n<!DOCTYPE html><html><script>go()</script><p>{FACT}</p></html>",
    "fragment.html": f"<div class='a'>\n{FACT},\nas <em>ever</em>\n</div>",
    "unopened.html": f"Hello,<br>\n{FACT}.<br>\n<b>Ana</b>",
    "note.rtf": r"{\rtf1\ansi The caf\'e9 shuts at six}",
    "message.eml": bytes(mail(FACT)),
    "paper.pdf": pdf(line(FACT)),
    "letter.docx": docx(paragraph(FACT)),
}
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


@pytest.mark.parametrize("name", ["file", "file.txt", "file.doc"])
@pytest.mark.parametrize("kind", DOCUMENTS)
def test_markup_is_never_stored_whatever_the_file_is_called(read, kind, name):
    content = DOCUMENTS[kind]
    if (kind, name) == ("letter.docx", "file.doc"):
        name = "file.zip"
    text = read(name, content)
    assert FACT in text
    assert [mark for mark in ("</", "<br", "go()", "\\", "=C3", "MIME") if mark in text] == []


def test_documents_are_found_in_folders_and_archives(brain, write, tmp_path):
    for name, content in DOCUMENTS.items():
        write(f"all/{name}", content.replace("six", name) if isinstance(content, str) else content)
    write("all/more.zip", zipped({"a.docx": docx(paragraph("Zipped"))}))
    write("all/b.html.gz", gzip.compress(b"<p>Packed</p>"))
    write("all/old.doc", COMPOUND_FILE)
    report = import_into(brain, tmp_path / "all")
    assert report.formats == {"html": 4, "rtf": 1, "mail": 1, "pdf": 1, "docx": 2}
    assert [skip.reason for skip in report.skips] == [
        "Word's old format (.doc) is not read; save it as .docx or PDF"
    ]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.xls", COMPOUND_FILE, "save it as .xlsx"),
        ("a.docx", COMPOUND_FILE, "encrypted; save a copy without the password"),
        ("a.msg", COMPOUND_FILE, "save the mail as .eml"),
        ("a", zipped({"[Content_Types].xml": "", "ppt/a.xml": ""}), "slides are not read; export"),
        ("a.odt", zipped({"mimetype": "", "content.xml": ""}), "save it as .docx"),
        ("a.md", '<?xml version="1.0"?><a>b</a>', "XML and SVG are not read"),
        ("a", '<svg viewBox="0 0 1 1"><path d="M0 0"/></svg>', "XML and SVG are not read"),
        ("a.txt", "<feed>\n<entry>One</entry>\n</feed>\n", "XML and SVG are not read"),
        ("a", "% Thesis\n\\documentclass{book}", "LaTeX and PostScript are not read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_refused_with_the_way_out(read, name, content, reason):
    with pytest.raises(InputError, match=reason):
        read(name, content)


def test_mime_with_no_sender_is_decoded(read):
    part = "Content-Transfer-Encoding: quoted-printable\n\nCaf=C3=A9"
    assert "Café" in read(
        "a.txt", f"Content-Type: multipart/mixed; boundary=x\n\n--x\n{part}\n--x--"
    )


def test_xml_can_be_stored_as_it_is_on_request(read):
    assert "Be brief" in read("prompt", "<rules><one>Be brief</one></rules>", format="text")


@pytest.mark.parametrize("name", ["note.md", "note.txt", "note"])
@pytest.mark.parametrize(
    ("note", "words"),
    [
        ('<p align="center"><img src="a.png"></p>\n\n# Shop\n\nRun `make`.\n', "Run `make`."),
        (
            "From: Ana\nSubject: the boiler\n\nIt needs a new valve.\n",
            "From: Ana\nSubject: the boiler",
        ),
        ("From Monday we start at 9:30 sharp.\nTo: all\n", "From Monday we start"),
        ("Replace <br> with <p></p> in the footer.\n", "in the footer."),
        ('<p align="center">Shop</p>\n\nOne\nTwo\n\nThree\n\n<p>Bye</p>\n', "One\nTwo"),
        ("<ana> are we live?\n<bo> yes\n", "are we live?"),
        ("Close each `<div>` with `</div>`.\n", "`<div>` with `</div>`"),
    ],
)
def test_a_note_that_only_looks_like_markup_is_read_as_a_note(read, name, note, words):
    assert words in read(name, note)
    assert not {"html", "mail"} & set(read.report.formats)


def test_records_that_hold_html_stay_records(read):
    read("posts.json", json.dumps([{"text": "<p>Hello</p>", "who": "Ana"}]))
    read("posts.csv", "who,text\nAna,<p>Hello</p>\nBo,<p>Bye</p>\n")
    assert "html" not in read.report.formats


@pytest.mark.parametrize("name", ["page.html", "note.rtf", "message.eml"])
def test_the_raw_markup_that_format_1_stored_is_superseded(brain, write, name):
    path = write(name, DOCUMENTS[name])
    raw = {"text": path.read_text("utf-8"), "key": f"{path}#0123456789ab", "voice": "document"}
    (old,) = brain.remember_many([{**raw, "source": str(path), "episode": str(path)}])
    import_into(brain, path)
    assert brain.get(old.id).status == "superseded"
    assert sum(FACT in memory.text for memory in brain.memories()) == 1
