import pytest

from ecphora import InputError
from ecphora.importers import import_into
from tests.importers.documents.samples import docx, paragraph, run

STYLES = (
    '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'
    '<w:style w:styleId="Sub"><w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>'
    '<w:style w:styleId="Mine"><w:basedOn w:val="Sub"/></w:style>'
    '<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
    '<w:style w:styleId="Contents"><w:name w:val="toc 1"/></w:style>'
)


def styled(style, text):
    return paragraph(text, properties=f'<w:pStyle w:val="{style}"/>')


def test_a_document_is_read_by_heading_and_an_edit_supersedes_its_section(brain, read):
    def handbook(days):
        return docx(
            styled("Contents", "Backups 1"),
            styled("berschrift1", "Backups"),
            paragraph("They run nightly."),
            styled("Mine", "Retention"),
            paragraph(f"We keep them {days} days."),
            styles=STYLES,
        )

    assert "Backups › Retention\nWe keep them 30 days." in read("handbook.docx", handbook(30))
    assert read.report.left_out == {"menus and tables of contents": 1}
    assert "30 days" not in read("handbook.docx", handbook(90))
    assert (read.report.added, read.report.superseded) == (1, 1)


def test_tracked_changes_are_accepted_and_struck_words_are_marked(read):
    deleted = "<w:del><w:r><w:delText>always</w:delText></w:r></w:del>"
    text = read(
        "rules.docx",
        docx(
            paragraph(
                *("We ", deleted, f"<w:ins>{run('never')}</w:ins>", " deploy on "),
                *(run("Mon", '<w:rStyle w:val="Old"/>'), run("day", "<w:strike/>")),
                *(run(" Friday", '<w:strike w:val="0"/>'), run("unseen", "<w:vanish/>")),
                f"<w:moveFrom>{run('moved')}</w:moveFrom>",
            ),
            styles=STYLES,
        ),
    )
    assert text.endswith("We never deploy on [struck out: Monday] Friday")
    assert read.report.left_out == {"tracked deletions": 2, "hidden parts of documents": 1}


def test_text_outside_the_body_is_kept_once(read):
    box = f"<w:txbxContent>{paragraph('The gate code changed.')}</w:txbxContent>"
    text = read(
        "rota.docx",
        docx(
            paragraph(
                "Bo is on call",
                '<w:r><w:footnoteReference w:id="2"/><w:commentReference w:id="2"/></w:r>',
                f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice>"
                f"<mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>",
                f'<w:hyperlink r:id="link">{run(" by the rota")}</w:hyperlink>',
            ),
            footnotes=f'<w:footnote w:id="2">{paragraph("Not in May.")}</w:footnote>',
            comments=f'<w:comment w:id="2" w:author="Cy">{paragraph("Still?")}</w:comment>',
            header=paragraph("Draft for the board"),
        ),
    )
    assert (
        "Bo is on call [footnote: Not in May.] [comment by Cy: Still?] by the rota "
        "(https://wiki.example/rota)"
    ) in text
    assert text.count("The gate code changed.") == text.count("Draft for the board") == 1


def test_clauses_get_the_numbers_that_word_shows(read):
    def level(depth, style, label):
        settings = f'<w:numFmt w:val="{style}"/><w:lvlText w:val="{label}"/>'
        return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'

    def item(depth, text):
        numbering = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>'
        return paragraph(text, properties=numbering)

    levels = level(0, "decimal", "%1.") + level(1, "lowerLetter", "%1(%2)")
    numbering = (
        f'<w:abstractNum w:abstractNumId="7">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>'
    )
    items = [item(0, "Rent"), item(1, "due"), item(1, "late"), item(0, "Pets"), item(1, "none")]
    text = read("lease.docx", docx(*items, numbering=numbering))
    assert "1. Rent\n  1(a) due\n  1(b) late\n2. Pets\n  2(a) none" in text


def test_a_table_keeps_its_columns_across_merged_cells(read):
    def row(*cells):
        contents = (one if one.startswith("<") else paragraph(one) for one in cells)
        return "<w:tr>" + "".join(f"<w:tc>{one}</w:tc>" for one in contents) + "</w:tr>"

    rows = [
        row("Site", "User", "Password"),
        row("Router", "ana", "hunter2xyz"),
        row("<w:tcPr><w:vMerge/></w:tcPr>", "bo", "tr0ub4dor"),
        row(f'<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>{paragraph("Guest")}', "s3cretpw1"),
    ]
    text = read("logins.docx", docx(f"<w:tbl>{''.join(rows)}</w:tbl>"))
    assert "| Router | bo | [secret] |\n| Guest | Guest | [secret] |" in text


def test_form_fields_and_equations_are_read(read):
    ticked = "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>"
    box = f"<w:r><w:fldChar>{ticked}</w:fldChar></w:r>"
    control = f"<w:sdt><w:sdtContent>{run('Ana, ')}</w:sdtContent></w:sdt>"
    half = f"<m:oMath><m:f><m:num>{run('1')}</m:num><m:den>{run('2')}</m:den></m:f></m:oMath>"
    assert "☒ Vegan: Ana, (1)/(2)" in read("form", docx(paragraph(box, "Vegan: ", control, half)))


@pytest.mark.parametrize(
    ("title", "author", "year", "who", "is_titled"),
    [
        ("Lease of flat 4", "Ana Ruiz", 2021, "Ana Ruiz", True),
        ("Microsoft Word - old.doc", "Microsoft Office User", 2021, None, False),
        ("Last year's invoice", "admin", 1601, None, False),
    ],
)
def test_metadata_is_used_only_where_it_is_believable(
    brain, read, title, author, year, who, is_titled
):
    core = (
        f"<dc:title>{title}</dc:title><dc:creator>{author}</dc:creator>"
        f"<dcterms:modified>{year}-03-25T09:16:00Z</dcterms:modified>"
    )
    body = [paragraph("This is the lease of flat 4."), paragraph("The rent is due monthly.")]
    read("a.docx", docx(*body, core=core))
    *_, rent = brain.memories()
    assert (rent.who, title in rent.text, rent.at.year == year) == (who, is_titled, year == 2021)


def test_an_entity_never_brings_in_another_file(brain, write):
    entity = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{write("private.txt", "payroll").as_uri()}">]>'
    with pytest.raises(InputError, match="declares XML entities"):
        import_into(brain, write("a.docx", docx(paragraph("&x;"), prologue=entity)))
