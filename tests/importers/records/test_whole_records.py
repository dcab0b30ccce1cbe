import csv
import io
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecphora import Brain, InputError
from ecphora.importers import import_into

ALLERGIES = [
    {"Name": "Cy Dunn", "Notes": "allergic to peanuts"},
    {"Name": "Di Ross", "Notes": "allergic to shellfish"},
]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def texts(brain):
    return [memory.text for memory in brain.memories()]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.json", ALLERGIES), ("a.csv", as_csv([ALLERGIES[0], *map(dict.values, ALLERGIES)]))],
)
def test_a_row_is_found_by_its_name_and_shown_with_it(write, name, content):
    with Brain(":memory:") as brain:
        import_into(brain, write(name, content))
        for person, allergy in (("Cy", "peanuts"), ("Di Ross", "shellfish")):
            question = f"what is {person} allergic to?"
            assert allergy in brain.recall(question).hits[0].memory.text
        assert "Cy Dunn | Notes: allergic to peanuts" in brain.context("cy's allergy?").text


def test_a_small_budget_does_not_cut_a_record_to_its_title(brain, write):
    fields = {"title": "Crash on empty config", "body": "It stops. " * 12, "assignee": "tess"}
    import_into(brain, write("issues.json", [fields, {"title": "Typo", "body": "See step 3."}]))
    assert "assignee: tess" in brain.context("who has the config crash?", budget=150).text


def test_a_field_far_into_a_wide_row_is_shown_with_the_rows_name(brain, write):
    row = {"name": "Falcon", **{f"reading {number}": number * 7 for number in range(200)}}
    import_into(brain, write("boats.json", [{**row, "harbour": "Tromsø"}]))
    [line] = [line for line in brain.context("which harbour?").text.split("\n") if "Tromsø" in line]
    assert "Falcon" in line


def test_rows_that_differ_in_any_cell_are_two_memories(brain, write):
    rows = "Date,Description,Amount\n2025-03-25,Coffee,3.50\n25/03/2025,Coffee,4.20\n"
    import_into(brain, write("bank.csv", rows))
    assert texts(brain) == [
        f"Date: 2025-03-25; Description: Coffee; Amount: {amount}" for amount in ("3.50", "4.20")
    ]
    assert next(brain.memories()).data == {"Amount": "3.50"}


def test_the_same_payment_twice_is_kept_twice_and_not_a_third_time(brain, write):
    path = write("bank.csv", "Date,Payee,Amount\n" + "2025-03-25,Kiosk,3.50\n" * 2)
    assert [import_into(brain, path).added for _ in range(2)] == [2, 0]
    brain.sleep()
    assert len(texts(brain)) == 2


def test_one_row_never_supersedes_or_contradicts_another(brain, write):
    rows = "text,host\nThe port is 8041.,alpha\nThe port is now 8047.,beta\n"
    import_into(brain, write("hosts.csv", rows))
    assert (len(texts(brain)), brain.conflicts()) == (2, [])


@pytest.mark.parametrize("role", ["developer", "system", "tool"])
def test_a_role_is_a_job_unless_it_is_in_a_chat(brain, write, said, role):
    people = [
        {"name": "Ana", "role": role, "notes": "Owns billing"},
        {"name": "Bo", "role": "user"},
    ]
    import_into(brain, write("team.json", people))
    assert said() == [(None, f"Ana\nrole: {role}; notes: Owns billing"), (None, "Bo\nrole: user")]


def test_what_a_chat_holds_besides_speech_is_counted(brain, write, said):
    picture = [{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": "x"}]
    messages = [
        {"role": "developer", "name": "rules", "content": "Be brief"},
        {"role": "user", "content": picture},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "42"},
    ]
    report = import_into(brain, write("chat.json", messages))
    assert said() == [("user", "Look")]
    assert report.left_out == {
        "system and tool messages": 2,
        "tool calls, images and other parts of messages": 2,
    }


def test_every_row_of_a_jira_export_is_found_by_its_summary(brain, write):
    rows = (
        "Summary,Issue key,Created,Description,Comment,Comment\n"
        "Login fails on Safari,SHOP-1,25/Mar/25 9:16 AM,,Seen twice,Not on iOS\n"
        "Coupons stack,SHOP-2,02/Apr/25 1:05 PM,A double click applies both,,\n"
    )
    assert import_into(brain, write("Jira.csv", rows)).skipped == 0
    login, coupons = (brain.recall(cue).hits[0].memory for cue in ("safari login", "coupons"))
    assert login.at == datetime(2025, 3, 25, 9, 16, tzinfo=UTC)
    assert login.text.endswith("Comment: Seen twice; Comment 2: Not on iOS")
    assert "SHOP-2" in coupons.text and "double click" in coupons.text


@pytest.mark.parametrize(
    "rows",
    [
        [["2025-03-25", "Coffee", "3.50"], ["2025-03-26", "Tea", "2.80"]],
        [["Cy Dunn", "allergic to peanuts"], ["Di Ross", "allergic to shellfish"]],
        [["Oscar Lind", "peanuts"], ["Maya Roy", "sesame"], ["Finn Gale", "dairy"]],
        [["Ana", "ana@example.com"], ["Bo", "bo@example.com"]],
        [["Ana", "yes"], ["Bo", "no"], ["Cy", "yes"]],
        [["Water the plants on Sunday"], ["Call the plumber"]],
        [["Rent", "900"]],
    ],
)
def test_a_table_with_no_header_keeps_every_row(brain, write, rows):
    import_into(brain, write("home.csv", as_csv(rows)))
    assert texts(brain) == ["; ".join([*row, "in: home"]) for row in rows]


def test_a_first_row_that_may_be_a_header_is_reported_and_can_be_overruled(brain, write):
    path = write("diets.csv", "Ana,Vegan\nBo,Halal\n")
    [reason] = import_into(brain, path, dry_run=True).left_out
    assert "--no-header" in reason
    import_into(brain, path, header=False)
    assert texts(brain) == ["Ana; Vegan; in: diets", "Bo; Halal; in: diets"]


def test_a_header_may_have_groups_above_it_and_units_below(brain, write):
    rows = "What,,Size\nName,Notes,Weight\n,,kg\nRex,bites,31\n"
    import_into(brain, write("dogs.csv", rows))
    assert texts(brain) == ["Rex\nNotes: bites; Weight (kg): 31"]


def test_years_can_name_columns(brain, write):
    import_into(brain, write("sales.csv", "Shop,2024,2025\nOslo,310,420\n"))
    assert texts(brain) == ["Shop: Oslo; 2024: 310; 2025: 420"]


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        ("Day,Notes\nMonday,Bins go out", "Bins go out\nDay: Monday"),
        ("Job,Time\nBackup,31000", "Job: Backup; Time: 31000"),
        ("From,To,Fare\nLisbon,Madrid,80", "From: Lisbon; To: Madrid; Fare: 80"),
        ("Date,Time,Shift\n2025-03-01,9:00-17:00,Bo", "Time: 9:00-17:00; Shift: Bo"),
    ],
)
def test_a_column_that_only_sounds_like_a_time_or_a_speaker_is_a_field(brain, write, rows, text):
    import_into(brain, write("a.csv", rows))
    [memory] = brain.memories()
    assert memory.text.endswith(text) and memory.who is None


def test_lines_above_the_header_are_counted_or_kept(brain, write):
    rows = "Statement\nAccount,DE12 3456\n\nDate,Description,Amount\n2025-03-25,Tea,3\n"
    import_into(brain, write("bank.csv", rows))
    assert texts(brain)[0] == "Account; DE12 3456; in: Statement"
    report = import_into(brain, write("log.csv", "Team log\ndate,text\n2025-03-25,We launch\n"))
    assert report.left_out == {"title lines above a table's header": 1}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (
            [{"name": "Ana", "pets": [{"name": "Rex", "age": 3}, {"name": "Tom"}], "vip": False}],
            ["Ana\npets: (name: Rex; age: 3), (name: Tom); vip: false"],
        ),
        ({"ana": {"desk": 4}, "bo": {"desk": 7}}, ["ana\ndesk: 4", "bo\ndesk: 7"]),
        (
            {"name": "Kitchen", "cards": [{"name": "Tiles"}, {"name": "Sink"}]},
            ["Kitchen", "Tiles\nin: Kitchen › cards", "Sink\nin: Kitchen › cards"],
        ),
        ({"notes": ["Buy milk", "Call Bo"]}, ["Buy milk", "Call Bo"]),
        ([["Oslo", 4], ["Rome", 18]], ["Oslo, 4", "Rome, 18"]),
    ],
)
def test_a_nested_object_is_whole_and_a_collection_is_its_members(brain, write, value, expected):
    import_into(brain, write("a.json", value))
    assert texts(brain) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", {"db": {"password": {"prod": "swordfish"}}, "web": {"port": 80}}),
        ("a.json", {"host": "db", "passwords": [{"a": "swordfish"}, {"b": "swordfish"}]}),
        ("a.json", [{"name": "password", "value": "swordfish"}]),
        ("a.csv", "Setting,Value\nport,80\npassword,swordfish"),
    ],
)
def test_a_secret_is_masked_however_its_name_is_given(brain, write, name, content):
    import_into(brain, write(name, content))
    stored = "".join(brain.export())
    assert "[secret]" in stored and "swordfish" not in stored


def test_json_nested_past_the_limit_costs_that_value_alone(brain, write):
    deep = '{"a": ' * 200 + "1" + "}" * 200
    report = import_into(brain, write("a.json", f'[{deep}, "Buy milk"]'))
    assert texts(brain) == ["Buy milk"]
    assert "nested more than 50 deep" in report.skips[0].reason


def test_rows_that_were_stored_without_their_fields_are_not_doubled(brain, write):
    path = write("a.csv", "Name,Notes\nCy,likes tea\nDi,likes rum\nEd,likes gin\n")
    bare = [{"text": f"likes {drink}", "source": str(path)} for drink in ("tea", "rum", "gin")]
    _, rum, gin = brain.remember_many([{**note, "voice": "document"} for note in bare])
    brain.forget(rum.id)
    brain.correct(gin.id, "Ed likes tonic")
    for _ in range(2):
        import_into(brain, path)
        assert texts(brain) == ["Ed likes tonic", "Cy\nNotes: likes tea"]


_NAMES = """
    text content notes title name role who from date time created_at id session_id channel tags
    source url password value messages data items parts amount city
"""
_names = st.sampled_from(_NAMES.split())
# Each "@" becomes a value that occurs nowhere else in the file.
_cells = st.sampled_from(["@", "@", "@", "", "@, @", '"@"\n@', "user", "system", "2025-03-25", "7"])
_values = st.recursive(
    _cells | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_names, inner, max_size=4),
    max_leaves=12,
)
_records = st.lists(st.dictionaries(_names, _values, max_size=5), min_size=1, max_size=4)
_files = (
    st.tuples(st.lists(_names, max_size=5), st.lists(st.lists(_cells, max_size=5), max_size=5)).map(
        lambda table: ("csv", as_csv([table[0], *table[1]]))
    )
    | _records.map(lambda records: ("json", json.dumps(records)))
    | _records.map(lambda records: ("json", json.dumps(records[0])))
    | _records.map(lambda records: ("json", "\n".join(map(json.dumps, records))))
)


@settings(max_examples=300)
@given(_files)
def test_every_value_is_in_a_memory_masked_or_reported(file):
    format, template = file
    values = [f"zebra{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(template.count("@"))]
    content = template.replace("%", "%%").replace("@", "%s") % tuple(values)
    with Brain(":memory:", embedder=None) as brain:
        try:
            report = import_into(brain, io.BytesIO(content.encode()), format=format)
        except InputError as error:
            assert "Nothing could be imported" in str(error)
            return
        stored = " ".join(f"{one.text} {one.who} {one.episode}" for one in brain.memories())
        missing = [value for value in values if value not in stored]
        reasons = report.left_out.keys() - {"empty values", "exact repeats of an earlier row"}
        assert not missing or report.skipped or reasons or "[secret]" in stored
        assert import_into(brain, io.BytesIO(content.encode()), format=format).added == 0


@given(st.lists(_names, min_size=1, max_size=6, unique=True), st.integers(1, 4), st.booleans())
def test_a_sound_table_loses_nothing_but_its_secrets(names, row_count, is_json):
    names = [*names, "size"]
    rows = [
        [f"{name.replace('_', '')}zebra{'abcd'[row]}" for name in names] for row in range(row_count)
    ]
    records = [dict(zip(names, row, strict=True)) for row in rows]
    content = json.dumps(records) if is_json else as_csv([names, *rows])
    with Brain(":memory:", embedder=None) as brain:
        stream = io.BytesIO(content.encode())
        report = import_into(brain, stream, format="json" if is_json else "csv", header=True)
        assert (report.skipped, report.left_out) == (0, {})
        for record, memory in zip(records, brain.memories(), strict=True):
            for name, value in record.items():
                is_kept = value in f"{memory.text} {memory.who} {memory.episode}"
                assert is_kept != (name == "password") or "[secret]" in memory.text


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.csv",
            "Name,Phone\nAna,111\n\nLogins\nSite,Password\nbank,swordfish\n",
            ["Ana\nPhone: 111", "Site: bank; Password: [secret]; in: Logins"],
        ),
        (
            "a.csv",
            "Name,Team\nAna,Ops\nBo,Ops\n\nCy,Sales\nDi,Sales\n",
            ["Ana\nTeam: Ops", "Bo\nTeam: Ops", "Cy\nTeam: Sales", "Di\nTeam: Sales"],
        ),
        (
            "a.csv",
            ",Q1,,Q2\nRegion,Plan,Sold,Plan,Sold\nOslo,1,2,3,4\nRome,5,6,7,8\n",
            [
                "Region: Oslo; Q1 Plan: 1; Q1 Sold: 2; Q2 Plan: 3; Q2 Sold: 4",
                "Region: Rome; Q1 Plan: 5; Q1 Sold: 6; Q2 Plan: 7; Q2 Sold: 8",
            ],
        ),
        ("a.csv", "Not coming,\nName,Side\nAna,Bride\n", ["Ana\nSide: Bride; in: Not coming"]),
        ("a.csv", "Ana,n/a\nBo,40\nCy,31\n", ["Ana; n/a; in: a", "Bo; 40; in: a", "Cy; 31; in: a"]),
        (
            "a.csv",
            "Date,Task,Time\n2025-05-04,Invoicing,1:30\n",
            ["Date: 2025-05-04; Task: Invoicing; Time: 1:30"],
        ),
        (
            "a.csv",
            "Title,Author,Notes\nDune,Herbert,Dull\n",
            ["Dune\nAuthor: Herbert; Notes: Dull"],
        ),
        (
            "a.tsv",
            'Name\tSize\nTV\t"Big\nRod\t5" wide\n',
            ['TV\nSize: "Big', 'Rod\nSize: 5" wide'],
        ),
        (
            "a.csv",
            "Password,Blue!Horse77\nCheck-in,3pm",
            ["Password; [secret]; in: a", "Check-in; 3pm; in: a"],
        ),
        (
            "a.md",
            "| Password | Blue!Horse77 |\n|---|---|\n| Check-in | 3pm |",
            ["a\n| Password | [secret] |\n|---|---|\n| Check-in | 3pm |"],
        ),
        ("a.json", [{"text": ["Do ", {"type": "bold", "text": "not"}, " go"]}], ["Do not go"]),
        ("a.json", '[{"version": 3.10}]', ["version: 3.10"]),
        (
            "a.json",
            [["Site", "Password"], ["bank", "swordfish"]],
            ["Site: bank; Password: [secret]"],
        ),
        (
            "a.json",
            {"columns": ["city", "kg"], "data": [["Oslo", 4]]},
            ["columns: city, kg", "city: Oslo; kg: 4"],
        ),
        (
            "a.json",
            {"list": "Banned vendors", "items": [{"name": "Acme"}]},
            ["list: Banned vendors", "Acme\nin: Banned vendors"],
        ),
    ],
)
def test_each_value_keeps_what_it_is_a_value_of(brain, write, name, content, expected):
    import_into(brain, write(name, content))
    assert texts(brain) == expected
