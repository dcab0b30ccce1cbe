"""Any text is read without an error, and the brain follows any sequence of changes to a folder."""

import os
import re
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from ecphora import Brain
from ecphora.importers import import_into, undo_import

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "60"))
seeded = settings(max_examples=EXAMPLES, derandomize=True, deadline=None, database=None)

# Markup that hides no word, and then markup that may.
PLAIN = [
    *("\n", "\n", "\n\n", "\n\n", " ", "   ", "\t", "\r", "\f", "\u2028", "\ufeff", "é", "界"),
    *("# ", "## ", "- ", "1. ", "#. ", "> ", "| ", ": ", "::", "\\", "*", "~~", "`", "``", "_"),
    *("\n---\n", "\n=====\n", "\n~~~~~\n", "\n```\n", "\n+++\n", "\n+---+---+\n", "\n=== ===\n"),
    *("[[", "]]", "|", "#", "[^1]", "[1]: ", ">>> ", "-a ", "\n.. note:: ", "\n.. [1] ", "&", '"'),
]
HIDING = ["<!--", "-->", "<div ", "<script>", "</script>", "<a href=", "</a>", ">", ".. ", "__ "]
HIDING += [".. _", ".. |a| ", ":ref:`", "Date: ", "1/2/", "2024-01-02", "&#0;", "{", "[", "= "]
SUFFIXES = st.sampled_from([".md", ".rst", ".txt"])


def text_after_import(name, content):
    with tempfile.TemporaryDirectory() as folder, Brain(":memory:", embedder=None) as brain:
        Path(folder, name).write_text(content, encoding="utf-8")
        Path(folder, "z.md").write_text("A good neighbour.")
        import_into(brain, folder, format="text")
        assert import_into(brain, folder, format="text").added == 0
        text = "\n".join(memory.text for memory in brain.memories())
    assert "A good neighbour." in text
    return text


@seeded
@given(st.lists(st.sampled_from([*PLAIN, *HIDING, "word"]), min_size=5, max_size=60), SUFFIXES)
def test_no_text_costs_its_neighbour(parts, suffix):
    text_after_import(f"a{suffix}", "".join(parts))


@seeded
@given(st.lists(st.sampled_from([*PLAIN, *[None] * 15]), min_size=5, max_size=60), SUFFIXES)
def test_no_word_is_lost(parts, suffix):
    content = "".join(part or f"w{number}x" for number, part in enumerate(parts))
    words = set(re.findall(r"w\d+x", content))
    assert words == set(re.findall(r"w\d+x", text_after_import(f"a{suffix}", content)))


SECTIONS = st.tuples(
    st.sampled_from(["", "# A\n", "# B\n", "## A\n"]),
    st.sampled_from(["The pump is old.", "The pump is very old.", "See [[Bo]] about it.", "Rain."]),
)
FOLDERS = st.dictionaries(
    st.sampled_from(["a.md", "b.md", "sub/a.md"]), st.lists(SECTIONS, max_size=4), min_size=1
)


@seeded
@given(st.lists(st.tuples(FOLDERS, st.sampled_from([False, False, True])), min_size=2, max_size=5))
def test_after_any_changes_the_brain_holds_what_a_new_one_would(states):
    def held(brain):
        return sorted((memory.source, memory.text) for memory in brain.memories())

    with tempfile.TemporaryDirectory() as folder, Brain(":memory:", embedder=None) as brain:
        Path(folder, "sub").mkdir()
        for files, is_undone_first in states:
            if is_undone_first:
                undo_import(brain, folder)
            for path in list(Path(folder).rglob("*.md")):
                path.unlink()
            for name, sections in files.items():
                Path(folder, name).write_text("\n\n".join(map("".join, sections)))
            import_into(brain, folder)
            with Brain(":memory:", embedder=None) as new:
                import_into(new, folder)
                assert held(brain) == held(new)
