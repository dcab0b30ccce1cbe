import io

import pytest

from ecphora import Brain
from ecphora.importers import import_into

FILM = '---\ndirector: "[[Mira Olsen]]"\nyear: 1999\n---\n'


def test_a_note_answers_for_the_person_that_it_is_named_for(write):
    write("people/Tobias Wren.md", "Allergic to shellfish")
    folder = write("people/Nadia Kell.md", "Allergic to walnuts").parent
    with Brain(":memory:") as brain:
        import_into(brain, folder)
        for name, food in (("Tobias", "shellfish"), ("Nadia", "walnuts")):
            assert food in brain.recall(f"What is {name} allergic to?").hits[0].memory.text
        assert "Tobias Wren | Allergic to shellfish" in brain.context("Tobias's allergy?").text


@pytest.mark.parametrize(
    ("name", "opening", "heading"),
    [
        ("Tobias Wren.md", "# Health", "Tobias Wren › Health"),
        ("tobias-wren.md", "# Tobias Wren", "Tobias Wren"),
        ("tobias_wren.txt", "", "tobias wren"),
        ("Dr. Wren.md", "---\ntitle: Toby\n---", "Dr. Wren › Toby"),
        ("Tobias Wren/README.md", "", "Tobias Wren"),
        ("Tobias Wren/index.md", "# Health", "Tobias Wren › Health"),
        ("0001-use-rds.md", "# 1. Use RDS for orders", "1. Use RDS for orders"),
        ("0001-use-rds.md", "# Decision", "0001 use rds › Decision"),
        ("Tobias Wren 1f0c2a9be3d44c1fa7e05b6d8c9e0f12.md", "# Tobias Wren", "Tobias Wren"),
        ("2025-03-25.md", "## Lunch", "2025-03-25 › Lunch"),
    ],
)
def test_a_file_name_is_a_title_and_is_not_said_twice(read, name, opening, heading):
    assert read(name, f"{opening}\nNo shellfish.") == [f"{heading}\nNo shellfish."]


def test_standard_input_has_no_title(brain, current):
    import_into(brain, io.BytesIO(b"No shellfish."))
    assert current() == ["No shellfish."]


@pytest.mark.parametrize(
    "content",
    [
        FILM,
        "---\ndirector: [[Mira Olsen]]\nyear: 1999\n---",
        '+++\ndirector = "[[Mira Olsen]]"\nyear = 1999\n+++\n',
    ],
)
def test_a_note_of_only_properties_is_a_memory_with_links(brain, read, content):
    assert read("Nightfall.md", content) == ["Nightfall\ndirector: Mira Olsen\nyear: 1999"]
    assert brain.recall("director").hits
    assert brain.path("Nightfall", "Mira Olsen").score > 0.7  # by two stated links


def test_no_property_is_lost_and_secrets_are_masked_by_their_names(brain, read):
    lines = [
        "role: developer",
        "db: {host: oslo, password: tulip}",
        "passwords: [tulip, daisy]",
        "pet: cat",
        "pet: dog",
        "kids: [{name: Al, age: 3}]",
        "note: see ticket #12",
    ]
    assert read("Ana.md", "---\n" + "\n".join(lines) + "\n---\n") == [
        "Ana\nrole: developer\ndb › host: oslo\ndb › password: [secret]\n"
        "passwords: [secret], [secret]\npet: cat, dog\nkids › 1 › name: Al\nkids › 1 › age: 3\n"
        "note: see ticket\ncomments: #12"
    ]
    assert next(brain.memories()).who is None


def test_toml_gives_the_title_author_and_date(brain, read):
    front = '+++\ntitle = "Boiler"\nauthor = "Ana"\ndate = 2024-05-06\n+++\n'
    assert read("boiler.md", front + "It is new.")[-1] == "Boiler\nIt is new."
    assert {(memory.who, memory.at.day) for memory in brain.memories()} == {("Ana", 6)}


@pytest.mark.parametrize(
    "block",
    [
        "l0: &l0 []\n" + "".join(f"l{n + 1}: &l{n + 1} [*l{n}, *l{n}]\n" for n in range(60)),
        "".join(f"row{number}: {'[' * 50}{']' * 50}\n" for number in range(200)),
        "title: a: b\nowner: Ana\n",
    ],
    ids=["aliases", "huge", "invalid"],
)
def test_front_matter_that_cannot_be_read_is_text(read, block):
    texts = read("note.md", f"---\n{block}---\nBackups run nightly.")
    assert all(line in "\n".join(texts) for line in [*block.splitlines(), "Backups run nightly."])


@pytest.mark.parametrize(
    ("link", "text", "target"),
    [
        ("[[Mira Olsen]]", "Mira Olsen", "Mira Olsen"),
        ("[[Mira Olsen|her]]", "her (Mira Olsen)", "Mira Olsen"),
        ("[[Mira Olsen\\|her]]", "her (Mira Olsen)", "Mira Olsen"),
        ("[[people/Mira Olsen.md#Films]]", "people/Mira Olsen › Films", "Mira Olsen"),
        ("![[poster.png|300]]", "poster.png", "poster.png"),
    ],
)
def test_a_link_reads_as_text_and_is_a_link(brain, read, link, text, target):
    assert read("Film.md", f"See {link}.") == [f"Film\nSee {text}."]
    assert [link.end for link in brain.links(next(brain.memories()).id)] == [target]


def test_a_path_follows_links_from_note_to_note_until_one_is_deleted(brain, write):
    write("vault/Nightfall.md", FILM)
    write("vault/Mira Olsen.md", "She trained at [[Lodz School]].")
    vault = write("vault/Lodz School.md", "## Place\nIt stands in [[Poland]].").parent
    import_into(brain, vault)
    steps = [step.text for step in brain.path("Nightfall", "Poland").steps]
    assert steps[::2] == ["Nightfall", "Mira Olsen", "Lodz School", "Poland"]

    def linked():
        return {link.end for link in brain.graph("Mira Olsen").links if link.kind == "related_to"}

    assert "Lodz School" in linked()
    write("vault/Mira Olsen.md", "She trained at Lodz School.")
    import_into(brain, vault)
    assert "Lodz School" not in linked()


def test_a_private_link_is_not_kept(brain, read):
    read("Diary.md", "I met <private>[[Mira Olsen]]</private> and [[Bo]].")
    assert "Mira" not in "".join(brain.export())


def test_a_link_that_looks_like_a_memorys_id_costs_only_itself(brain, write, current):
    report = import_into(brain, write("Log.md", "See [[0123456789abcdef]] and [[Bo]]."))
    assert (len(current()), report.skipped, report.links) == (1, 1, 2)
