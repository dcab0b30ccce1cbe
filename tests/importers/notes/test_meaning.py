"""What a part of a note means can depend on the parts around it."""

import pytest

from ecphora.importers import import_into


def bodies(brain):
    return [memory.text.partition("\n")[2] for memory in brain.memories()]


@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.rst"])
def test_a_private_part_is_masked_across_paragraphs_and_headings(brain, write, name):
    note = "Hello there, all of you.\n\n<private>\nI have lupus.\n\nDebts\n=====\n\nI owe 40k.\n"
    import_into(brain, write(name, f"{note}</private>\n\nLunch is at one."))
    stored = "".join(brain.export())
    assert not any(word in stored for word in ("lupus", "Debts", "40k"))
    assert "[private]" in stored and "Lunch" in stored


def test_a_private_tag_that_is_never_closed_is_text(brain, write):
    import_into(brain, write("a.md", "Mark a method <private> in the diagram.\n\n# Lunch\nAt one."))
    assert bodies(brain) == ["Mark a method <private> in the diagram.", "At one."]


def test_a_list_stays_with_the_line_that_introduces_it(brain, write):
    never, safe = "Never give the dog any of these:\n\n- grapes\n\n- onions", "Safe:\n\n- carrots"
    import_into(brain, write("a.md", f"{never}\n\n{safe}"))
    assert bodies(brain) == [never, safe]


def test_a_label_stays_with_its_value(brain, write):
    import_into(brain, write("a.txt", "Allergies\n\nAna:\n\npeanuts\n\nBo:\n\nfish"))
    assert bodies(brain) == ["Allergies\n\nAna:\n\npeanuts", "Bo:\n\nfish"]


def test_a_power_is_not_run_into_its_number(brain, write):
    import_into(brain, write("a.md", "Take 10<sup>3</sup> mg."))
    assert bodies(brain) == ["Take 10^3 mg."]


@pytest.mark.parametrize(
    "note",
    [
        "password:: blue-Otter-42",
        "## Wifi password\nblue-Otter-42",
        "The prod password is:\n\n```\nblue-Otter-42\n```",
        "- Password\n  - blue-Otter-42",
    ],
)
def test_a_password_is_masked_below_its_label(brain, write, note):
    import_into(brain, write("a.md", note))
    assert "Otter" not in "".join(brain.export())


def test_one_sections_date_is_not_its_siblings(brain, write):
    log = "## Unreleased\n- Drop it\n## 2.1\nDate: 2023-04-05\n\n- Mend it\n## 1.0\n- Begin"
    import_into(brain, write("log.md", log))
    assert [memory.at.year == 2023 for memory in brain.memories()] == [False, True, False]


def test_a_property_that_is_no_date_does_not_hide_the_date(brain, write):
    import_into(brain, write("a.md", "---\nat: Cafe Nero\ndate: 2024-02-03\n---\nWe met."))
    assert {memory.at.year for memory in brain.memories()} == {2024}


def test_notes_of_one_name_are_told_apart_by_their_folders(brain, write):
    write("in/Ana/diet.md", "Allergic to nuts")
    import_into(brain, write("in/Bo/diet.md", "Allergic to fish").parents[1])
    [hit, *_] = brain.recall("what is Bo allergic to?").hits
    assert hit.memory.text == "Bo › diet\nAllergic to fish"
