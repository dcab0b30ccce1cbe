import pytest

from ecphora import InputError
from tests.browser import chromium
from tests.importers.documents.samples import SCAN, line, lines, pdf

FILLER = "Restoring a backup is rehearsed each quarter by the whole platform team."
HANDBOOK = f"""<title>Handbook</title><h1>Handbook</h1><h2>Deploys</h2>
<div style="columns: 2; text-align: justify"><p>We do <b>not</b> deploy on Friday, because the first
official workflow is difficult to staff and a well-known fault takes hours to find. {FILLER}</div>
<p>Meet on <s>Monday</s> Tuesday, in a room of 10<sup>2</sup> feet.<p>שלום עולם זה מבחן
<h2>Accounts</h2><table cellpadding=8><thead><tr><th>Service<th>User<th>Password<th>Notes</thead>
<tr><td>Router<td><td>hunter2xyz<td>{FILLER} {FILLER}
{"".join(f"<tr><td>host{n}<td>bo<td>hunter{n}abc<td>None" for n in range(70))}</table>"""


@pytest.fixture(scope="module")
def printed():
    """The handbook as Chromium prints it, with and without tags."""
    with chromium() as browser:
        page = browser.new_page()
        page.set_content(HANDBOOK)
        margin = dict.fromkeys(["top", "bottom", "left", "right"], "2cm")
        options = {"display_header_footer": True, "margin": margin}
        return {tagged: page.pdf(tagged=tagged, **options) for tagged in (True, False)}


@pytest.mark.parametrize("tagged", [True, False])
def test_a_page_that_a_browser_printed_reads_as_it_was_written(read, printed, tagged):
    text = read("handbook.pdf", printed[tagged])
    assert (
        "Handbook › Deploys\nWe do not deploy on Friday, because the first official workflow is "
        f"difficult to staff and a well-known fault takes hours to find. {FILLER}"
    ) in text
    assert "Meet on [struck out: Monday] Tuesday, in a room of 10^2 feet." in text
    assert "שלום עולם זה מבחן" in text
    assert f"| Router |  | [secret] | {FILLER} {FILLER} |" in text
    assert all(f"| host{n} | bo | [secret] | None |" in text for n in range(70))
    assert text.count("about:blank") == 1


def test_without_headings_it_is_read_by_page_and_a_sentence_is_not_cut(brain, read):
    def page(number, *texts):
        return line("Acme Ltd", y=760) + lines(*texts) + line(f"{number}", y=40)

    text = read(
        "report.pdf",
        pdf(
            page(1, FILLER, "Whatever a customer may say on the telephone, the staff must not"),
            page(2, "give refunds in cash.") + line("Keys are at the desk.", y=600),
        ),
    )
    first, second = brain.memories()
    assert "Page 1\n" in first.text
    assert first.text.endswith("the staff must not give refunds in cash.")
    assert "Page 2\nKeys are at the desk." in second.text
    assert text.count("Acme Ltd") == 1


def test_lines_that_differ_by_more_than_the_page_number_are_all_kept(read):
    pages = [line(f"Invoice {1000 + n}", y=760) + line(f"Total {7 * n} euros") for n in (1, 2, 3)]
    text = read("invoices.pdf", pdf(*pages))
    assert all(f"Invoice {1000 + n}" in text and f"Total {7 * n} " in text for n in (1, 2, 3))


def test_a_hyphen_at_the_end_of_a_line_goes_only_if_it_split_a_word(read):
    text = read(
        "paper.pdf",
        pdf(
            lines(
                "The infrastructure is old, and nobody likes our infra-",
                "structure, or how the members re-sign it. They re-",
                "sign each year, with a great deal of needless bureau-",
                "cracy, as the members do for all the other mem-",
                "bers of the club, which has been open from 1990-",
                "1995 and again since then.",
            )
        ),
    )
    for words in ("our infrastructure", "They re-sign", "bureaucracy", "1990-1995"):
        assert words in text


def test_text_on_its_side_is_read(read):
    sideways = "q 0 1 -1 0 792 0 cm " + lines("The lift is out of order", "Use the stairs", y=500)
    assert "The lift is out of order" in read("sign.pdf", pdf(sideways + "Q"))


def test_form_fields_comments_and_marks_are_read_beside_their_text(read):
    annotations = [
        "<</Subtype/Widget/FT/Tx/T(Surname)/V(Dunn)/Rect[150 695 300 712]>>",
        "<</Subtype/Widget/FT/Btn/T(Smoker)/V/Off/AS/Off/Rect[150 645 162 662]>>",
        "<</Subtype/Text/T(Cy)/Contents(Ask first)/Rect[300 595 320 615]>>",
        "<</Subtype/StrikeOut/Rect[70 545 200 562]>>",
    ]
    labels = line("Name") + line("Smokes", y=650) + line("Pets", y=600) + line("No guests", y=550)
    form = "/AcroForm<</Fields[4 0 R 5 0 R]>>"
    page = "/Annots[4 0 R 5 0 R 6 0 R 7 0 R]"
    text = read("form.pdf", pdf(labels, objects=annotations, page=page, catalog=form))
    for words in (
        "Name [Surname: Dunn]",
        "[Smoker: not ticked]",
        "Pets [comment by Cy: Ask first]",
    ):
        assert words in text
    assert "[struck out: No guests]" in text


def test_the_author_and_date_come_from_the_metadata(brain, read):
    read("a.pdf", pdf(line(FILLER), info="/Author(Ana Ruiz)/CreationDate(D:20210325091600+01'00')"))
    (memory,) = brain.memories()
    assert (memory.who, memory.at.isoformat()) == ("Ana Ruiz", "2021-03-25T08:16:00+00:00")


def test_a_scanned_page_is_named_and_the_others_are_read(read):
    assert FILLER in read("mixed.pdf", pdf(line(FILLER), SCAN, ""))
    (skip,) = read.report.skips
    assert skip.place.endswith("mixed.pdf, page 2")
    assert "such as a scan; add text with an OCR program" in skip.reason


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<33><33>]"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (pdf(SCAN), "OCR"),
        (pdf(line(FILLER), trailer=LOCK), "encrypted; save a copy without the password"),
        (pdf(line(FILLER))[:200], "damaged or incomplete"),
    ],
    ids=["scanned", "encrypted", "cut"],
)
def test_what_cannot_be_read_names_the_way_out(read, content, reason):
    with pytest.raises(InputError, match=reason):
        read("a.pdf", content)
