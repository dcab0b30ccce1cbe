import pytest


@pytest.mark.parametrize(
    "text",
    [
        "Deploy on ~~Friday~~ Monday.",
        "- [ ] Pay the rent\n- [x] Call Ana",
        "See [the plan](https://example.org/plan) and [that][1].\n\n[1]: https://example.org/that",
        "It is safe.[^a]\n\n[^a]: Not for children.",
        "![The north wall, cracked](wall.png)",
        "It returns List<String> or Map<K, V>, and <your name> goes in a <table> element.",
        "<String>\nis a type",
        "1. One\n\n   ```sh\n   # no heading\n\n   run <!-- it --> [[x]]\n   ```",
        "> # Quoted\n> and no heading of this note",
        "    # indented code\n    a[[0]] <b>x</b>",
        "| a | b |\n|---|---|\n| 1 | 2 |",
        "Run `<b>[[x]]</b>` if [[ -f x ]] holds.",
    ],
)
def test_text_is_kept_as_it_is_written(brain, read, text):
    assert read("Plan.md", f"# Plan\n{text}\n") == [f"Plan\n{text}"]
    assert not read.left_out
    assert next(brain.memories()).data is None  # it has no links


def test_html_gives_its_text_and_not_its_markup(read):
    page = """# Shop
<p align="center">
  <a href="https://example.org"><img alt="A red cart" src="logo.png"></a>
</p>
<style>p { color: red }</style>
<details><summary>Fish &amp; chips</summary>

Do <b>not </b>deploy on <del>Monday</del> Friday.<br>Ever. ![Chart](data:image/png;base64,AAAA)

</details>
"""
    assert read("Shop.md", page) == [
        "Shop\nA red cart (logo.png)  (https://example.org)\nFish & chips\n\n"
        "Do not deploy on ~~Monday~~ Friday. Ever. ![Chart](image)"
    ]
    assert read.left_out == {"scripts and styles": 1, "images embedded in notes": 1}


def test_a_column_of_passwords_is_masked_in_an_html_table(read):
    table = (
        "<table><tr><th>User</th>\n<th>Password</th></tr>\n<tr><td>bo</td><td>hunter22</td></tr>"
    )
    assert read("Logins.md", table) == ["Logins\n| User | Password |\n|---|\n| bo | [secret] |"]


def test_comments_are_left_out_and_counted(read):
    code = "```html\n<!-- kept -->\n```"
    text = f"<!-- Generated. -->\n\n# A\n<!--\n# Hint\n\nFill in.\n--> Text.\n{code}\nSo<!-- x -->."
    assert read("A.md", f"{text}\n# B\n<!-- never closed\n# C\nMore.") == [
        f"A\nText.\n{code}\nSo.",
        "A › B\n<!-- never closed",
        "A › C\nMore.",
    ]
    assert read.left_out == {"comments in notes": 3}


def test_a_rule_below_a_paragraph_does_not_make_it_a_heading(read):
    assert read("Log.txt", "It rained all day,\nso we stayed in.\n---\nThe next day was dry.") == [
        "Log\nIt rained all day,\nso we stayed in.",
        "Log\nThe next day was dry.",
    ]


def test_headings_with_nothing_under_them_share_a_memory(read):
    assert read("Trip.md", "# Trip\n## Lisbon\n### Tram 28\n## Porto\n") == [
        "Trip\nLisbon › Tram 28\nPorto"
    ]


def test_a_note_of_one_heading_is_a_memory(read):
    assert read("Rule.md", "# Never deploy on Friday") == ["Rule\nNever deploy on Friday"]


def test_a_line_that_looks_like_a_date_and_is_none_is_kept(read):
    assert read("Db.md", "Decided: to use Postgres") == ["Db\nDecided: to use Postgres"]


def test_a_text_with_page_breaks_is_read(read):
    assert read("Terms.txt", "Page one.\n\f\nPage two.") == ["Terms\nPage one.", "Terms\nPage two."]


def test_an_empty_note_is_counted(read):
    assert read("Untitled.md", "\n") == []
    assert read.left_out == {"notes with no text": 1}


def test_each_release_of_a_changelog_has_its_date(brain, read):
    log = (
        "## [2.0] - 2024-03-01\n### Fixed\nA.\n## 1.1 (March 3, 2020)\nB.\n## 1.0\n2019-01-25\n\nC."
    )
    read("CHANGELOG.md", log)
    days = [f"{memory.at:%Y-%m-%d}" for memory in brain.memories()]
    assert days == ["2024-03-01", "2020-03-03", "2019-01-25"]


def test_a_long_file_reads_the_same_wherever_its_windows_end(read):
    section = "## Part {0}\n<!-- a\n\n# hint\n-->\nText {0}.\n\n```\n# code\n\nx = {0}\n```\n\n"
    texts = read("Long.md", "".join(map(section.format, range(1500))))
    assert texts == [
        f"Long › Part {number}\nText {number}.\n\n```\n# code\n\nx = {number}\n```"
        for number in range(1500)
    ]


def test_code_that_is_longer_than_a_window_stays_code(read):
    code = "".join(f"# comment {number}\n" for number in range(6000))
    *parts, after = read("Script.md", f"# Script\n```\n{code}```\n# After\nDone.")
    assert all(part.startswith("Script\n") for part in parts)
    assert sum(part.count("# comment") for part in parts) == 6000
    assert after == "Script › After\nDone."


def test_each_part_of_a_huge_table_has_its_header(read):
    header = "| User | Password |\n|---|---|\n"
    parts = read("Logins.md", header + "".join(f"| u{n} | hunter{n} |\n" for n in range(4000)))
    assert all(part.startswith(f"Logins\n{header}") and "hunter" not in part for part in parts)
    assert sum(part.count("[secret]") for part in parts) == 4000
