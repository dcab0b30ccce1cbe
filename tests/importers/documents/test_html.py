import socket

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecphora import InputError
from ecphora.importers.documents import html
from ecphora.importers.notes.blocks import Heading, Text
from ecphora.language.grammar import word_set
from tests.importers.documents.samples import mail

PAGE = """<!doctype html><title>Runbook</title><meta name="author" content="Ana Ruiz">
<meta property="article:published_time" content="2025-03-25T09:16:00Z">
<style>.old {text-decoration: line-through} .ad, .tab {display: none} .tab.on {display: block}
@media print {.screen {display: none}}</style><script>alert("script")</script>
<nav><a href="/">Home</a></nav>
<h1>Backups</h1><p class="screen">Caf&eacute; data is <b>not</b> kept<!-- a comment -->.
<p hidden>unseen<p style="display: none">unseen<p class="ad">unseen<p class="tab on">Kept a week.
<h1>Deploys</h1><p>On <span class="old">Friday</span> Monday."""


def test_a_page_is_read_by_heading_as_a_browser_shows_it(brain, read):
    read("page.html", PAGE)
    backups, deploys = brain.memories()
    assert backups.text.endswith("Runbook › Backups\nCafé data is not kept.\n\nKept a week.")
    assert deploys.text.endswith("Runbook › Deploys\nOn [struck out: Friday] Monday.")
    assert (backups.who, backups.at.year, backups.voice) == ("Ana Ruiz", 2025, "document")
    assert read.report.left_out == {
        "scripts and styles": 2,
        "menus and tables of contents": 1,
        "HTML comments": 1,
        "hidden parts of documents": 3,
    }


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<del><p>Go now. Tell Bo.</p></del>", "[struck out: Go now.] [struck out: Tell Bo.]"),
        (
            "<p>10<sup>2</sup> m, the 1<sup>st</sup> o&#xFB03;ce ro&shy;ta",
            "10^2 m, the 1st office rota",
        ),
        (
            "<p>Never:<ol start=4><li>stop<ul><li>twice</ul><li>go</ol>",
            "Never:\n4. stop\n  - twice\n5. go",
        ),
        ("<table><tr><td>Ana<td>y<td>y<tr><td>Bo<td>n<td>y<tr><td>Cy</table>", "| Bo | n | y |"),
        ("<p>Ask <bo@example.com> first", "Ask <bo@example.com> first"),
        ("<pre>if x:\n    go()</pre>", "if x:\n    go()"),
        ("<p>See <a href='https://wiki.example/a'>this</a>", "See this (https://wiki.example/a)"),
        ("<p>Nuts<input type=checkbox>Milk<input type=checkbox checked>", "Nuts [ ] Milk [x]"),
        ("<p>Size<select><option>S<option selected>M</select><input value=Ana>", "Size M Ana"),
        ("<p><img alt='The rack' src=a.png>is full", "[image: The rack] is full"),
        ("<script src='a.js'/><p>After an empty tag</p>", "After an empty tag"),
        ("<p>Before.</p></body></html><p>After the end.", "After the end."),
        ("<table><tr><td><h2>News</h2><p>Laid out<td>in a table</table>", "News\nLaid out"),
    ],
)
def test_what_formatting_means_is_kept(read, markup, expected):
    assert expected in read("page.html", markup)


def test_each_value_of_a_table_stays_under_its_column(read):
    rows = "".join(f"<tr><td>user{n}<td>hunter{n}xyz" for n in range(400))
    text = read(
        "logins.html",
        "<table><tr><th colspan=3>Logins<tr><th rowspan=2>Site<th colspan=2>Admin"
        f"<tr><th>Name<th>Password<tr><td rowspan=401>a|b<td>bo<td>tr0ub4dor{rows}</table>",
    )
    assert (
        "| Site | Admin Name | Admin Password |\n|---|---|---|\n| a\\|b | bo | [secret] |" in text
    )
    assert "| a\\|b | user399 | [secret] |" in text
    assert "hunter" not in text


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("iso-8859-2", "iso-8859-2"), ("iso-8859-2", "utf-8"), ("utf-8", "utf-16"), ("no", "utf-8")],
)
def test_a_page_is_decoded_as_it_says_unless_it_was_saved_again(read, label, encoding):
    page = f'<html><meta charset="{label}"><p>Łódź is far</p>'
    assert "Łódź is far" in read("page", page.encode(encoding))


def test_a_web_archive_is_read_as_its_page(read):
    archive = mail(PAGE, subtype="html", sender="<Saved by Blink>")
    archive.add_related(b"GIF89a", "image", "gif")
    assert "Runbook › Backups\nCafé data" in read("page.mht", bytes(archive))


def test_a_page_that_only_scripts_draw_is_refused(read):
    with pytest.raises(InputError, match="no text; if scripts draw the page, print it to PDF"):
        read("app.html", "<html><div id=app></div><script>draw()</script>")


def test_nothing_is_fetched(read, write):
    private = write("private.txt", "payroll").as_uri()
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        text = read(
            "page.xhtml",
            f'<?xml version="1.0"?><!DOCTYPE html SYSTEM "{url}"><html><link rel="stylesheet" '
            f'href="{url}"/><iframe src="{private}"></iframe><img src="{url}"/><p>Hello</p></html>',
        )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert "Hello" in text
    assert "payroll" not in text


TAGS = sorted(
    word_set("p div b s h2 ul ol li table tr td th caption pre a blockquote dd br label tfoot")
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["", "/"]), st.sampled_from(TAGS)), max_size=25))
def test_no_word_is_lost_however_the_tags_are_nested(tags):
    page = "".join(f"<{slash}{tag}>word{index}." for index, (slash, tag) in enumerate(tags))
    blocks = html.parse(page.encode()).blocks
    text = " ".join(block.text for block in blocks if isinstance(block, Heading | Text))
    assert [index for index in range(len(tags)) if f"word{index}." not in text] == []
