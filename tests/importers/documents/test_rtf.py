import pytest

START = r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset128 M;}}"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"Caf\'e9 \{open\} {\f1 \'e4\'e0} {\f2 \'93\'fa\'96\'7b}", "Café {open} да 日本"),
        (r"\u8364?5 \u-10179\'3f\u-8704\'3f {\uc0\u322 }ad", "€5 😀 ład"),
        ("Łódź 😀 in UTF-8", "Łódź 😀 in UTF-8"),
        (r"We {\deleted always}{\revised never} go{\v unseen}", "We never go"),
        (r"On \strike Monday\strike0  Friday", "On [struck out: Monday] Friday"),
        (r"Daily{\super\chftn}{\*\footnote\pard Not in May.\par}", "Daily [footnote: Not in May.]"),
        (r"Go{\*\atnauthor Cy}{\*\annotation Sure?}", "Go [comment by Cy: Sure?]"),
        (r"A{\shp{\*\shpinst{\sp{\sn x}}{\shptxt Gate}}{\shprslt Gate}}", "A [text box: Gate]"),
        (r"A{\pict\bin3 }}}}{\*\unknown junk} B", "A B"),
        (r"{\listtext 1.\tab}Stop\par{\listtext 2.\tab}Go\par", "1. Stop\n2. Go"),
        (
            r'{\field{\*\fldinst HYPERLINK "https://a.example"}{\fldrslt Wiki}}',
            "Wiki (https://a.example)",
        ),
        (r"{\stylesheet{\s0 Normal;}{\s1 heading 1;}}\s1 Pets\par\pard None.", "Pets\nNone."),
        (
            r"\intbl User\cell Password\cell\row\intbl bo\cell hunter2xyz\cell\row\pard",
            "| User | Password |\n|---|---|\n| bo | [secret] |",
        ),
    ],
)
def test_rich_text_is_read_as_it_is_shown(read, body, expected):
    assert read("note.doc", START + body + "}").endswith(expected)


def test_a_file_that_is_cut_short_is_read_that_far_and_reported(read):
    assert "The rent is due" in read("note.rtf", START + r"The rent is due {\b on")
    assert [skip.reason for skip in read.report.skips] == ["the file is cut short"]
