import pytest

CHANGELOG = """\
.. _changes:

=======
Changes
=======

4.0 (2026-07-07)
----------------

Fixes
~~~~~

- The cache no longer grows.

.. _old:

0.8 (2019-01-25)
----------------

Skips a level
^^^^^^^^^^^^^

First public release.

Version 0.7
-----------

Released 3 February 2018

Fixes
~~~~~

A typo.
"""


@pytest.mark.parametrize("name", ["CHANGES.rst", "CHANGES.txt"])
def test_a_changelog_gives_a_memory_a_section_each_with_its_date(brain, read, name):
    read(name, CHANGELOG)
    assert [(f"{memory.at:%Y-%m-%d}", memory.text) for memory in brain.memories()] == [
        ("2026-07-07", "Changes › 4.0 (2026-07-07) › Fixes\n- The cache no longer grows."),
        ("2019-01-25", "Changes › 0.8 (2019-01-25) › Skips a level\nFirst public release."),
        ("2018-02-03", "Changes › Version 0.7\nReleased 3 February 2018"),
        ("2018-02-03", "Changes › Version 0.7 › Fixes\nA typo."),
    ]
    assert read.left_out == {"labels in reStructuredText": 2}


def test_every_release_of_a_long_changelog_keeps_its_heading(read):
    release = "{0}.0\n------\n\nFixes\n~~~~~\n\nBug {0} is gone.\n\n"
    texts = read("News.rst", "News\n====\n\n" + "".join(map(release.format, range(400))))
    assert texts == [f"News › {number}.0 › Fixes\nBug {number} is gone." for number in range(400)]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("Call :py:func:`~shop.pay` (:issue:`12`).", "Call shop.pay (issue 12)."),
        ("See :ref:`the guide <setup>`, ``a <b>``.", "See the guide (setup), `a <b>`."),
        ("`Docs <https://example.org>`_ say *no*.", "Docs (https://example.org) say *no*."),
        (".. _Docs: https://example.org", "Docs: https://example.org"),
        (".. warning:: Do not\n   deploy.", "warning: Do not\ndeploy."),
        (
            ".. note::\n\n   .. deprecated:: 2.0\n      Use :class:`B`.",
            "note:\ndeprecated: 2.0\nUse B.",
        ),
        (".. code-block:: python\n\n   if a:\n       b()", "```python\nif a:\n    b()\n```"),
        (".. |name| replace:: Ecphora", "|name| replace: Ecphora"),
        (".. raw:: html\n\n   <p>Hello</p>", "Hello"),
        ("Safe [1]_.\n\n.. [1] Not for cats.", "Safe [1]_.\n\n[1] Not for cats."),
        ("(b) Two\n(c) Three", "b. Two\nc. Three"),
        (":Owner: Ana", "Owner: Ana"),
        ("Port\n    8080", "Port\n8080"),
        (
            "==== ========\nUser Password\n==== ========\nbo   hunter22\n==== ========",
            "| User | Password |\n| --- | --- |\n| bo | [secret] |",
        ),
        ("+---+\n| a broken table |\n+---+", "+---+\n| a broken table |\n+---+"),
    ],
)
def test_markup_gives_its_text(read, written, text):
    assert read("Guide.rst", f"Guide\n=====\n\n{written}\n") == [f"Guide\n{text}"]


def test_a_comment_is_counted(read):
    assert read("Guide.rst", ".. check this\n   later\n\nIt works.") == ["Guide\nIt works."]
    assert read.left_out == {"comments in notes": 1}


def test_nothing_is_included_or_printed(read, write, capfd):
    other = write("other.txt", "Not to be read.")
    directives = [
        f".. include:: {other}",
        f".. raw:: text\n   :file: {other}",
        f".. csv-table::\n   :url: {other.as_uri()}",
        f".. |x| include:: {other}",
        f"- .. INCLUDE :: {other}",
        "Too short\n=====\n\n*never closed",
    ]
    text = "\n".join(read("Guide.rst", "\n\n".join(directives)))
    assert text.count("other.txt") == 5
    assert "Not to be read" not in text
    assert capfd.readouterr() == ("", "")


def test_nesting_that_is_too_deep_for_docutils_is_kept_as_text(read):
    assert read("Deep.rst", "- " * 2000 + "bottom")[0].endswith("- bottom")
