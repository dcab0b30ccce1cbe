from datetime import UTC, datetime

import pytest

from ecphora import InputError
from ecphora.importers import import_into

CLEAN = 'date,author,text\n2025-03-01,Zoë,"Café opens, at last"\n2025-03-25,Ana,Rent is €900\n'
ROWS = [("Zoë", "Café opens, at last"), ("Ana", "Rent is €900")]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace('"', ""),
        "Team log,,\n\n" + CLEAN.replace("\n", ",,\n\n"),
        "sep=;\nDate;Author;Text\n01.03.2025;Zoë;Café opens, at last\n25.03.2025;Ana;Rent is €900",
        "Created At\tWho\tNote\n3/1/25\tZoë\tCafé opens, at last\n3/25/25\tAna\tRent is €900",
        CLEAN.replace("2025-03-01", "01/03/2025").replace("2025-03-25", "25/03/2025"),
        CLEAN.replace("2025-03-01", "45717").replace("2025-03-25", '"March 25th, 2025"'),
        CLEAN.replace("2025-03-01", "20250301").replace("2025-03-25", "2025年3月25日"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(brain, write, said, content):
    assert import_into(brain, write("log.txt", content)).skipped == 0
    assert said() == ROWS
    assert [memory.at for memory in brain.memories()] == [
        datetime(2025, 3, day, tzinfo=UTC) for day in (1, 25)
    ]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Мы переносим базу данных в пятницу, потому что старый сервер не справляется"),
        ("shift_jis", "金曜日にデータベースを移行します。古いサーバーはもう限界です。"),
    ],
)
def test_older_encodings_of_other_scripts_are_recognised(brain, write, said, encoding, text):
    import_into(brain, write("log.csv", f'text\n"{text}"\n'.encode(encoding)))
    assert said() == [(None, text)]


def test_a_guessed_code_page_is_named_in_a_warning(brain, write, caplog):
    import_into(brain, write("log.csv", CLEAN.encode("cp1252")))
    assert "log.csv was read as cp1252" in caplog.text


def test_a_windows_line_in_a_utf8_file_is_refused_rather_than_garbling_it(brain, write, said):
    path = write("log.csv", CLEAN.encode() + "2025-03-26,Bo,Olé\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"mixes UTF-8 .* --encoding"):
        import_into(brain, path)
    import_into(brain, path, encoding="utf-8")
    assert said() == [*ROWS, ("Bo", "Ol\ufffd")]


def test_an_invalid_byte_far_into_a_file_is_reported(brain, write, said):
    path = write("log.csv", ("text\nFirst" + "\n" * 600_000 + "Café\n").encode("cp1252"))
    [skip] = import_into(brain, path).skips
    assert "0xE9" in skip.reason and "--encoding" in skip.reason
    import_into(brain, path, encoding="cp1252")
    assert said() == [(None, "First"), (None, "Café")]


def test_a_date_that_could_be_either_way_round_is_never_guessed(brain, write):
    path = write("log.csv", "date,time,text\n01/02/2024,2:30 PM,Kickoff")
    with pytest.raises(InputError, match=r"line 2: 01/02/2024 .* --dates dmy"):
        import_into(brain, path)
    import_into(brain, path, dates="dmy")
    assert next(brain.memories()).at == datetime(2024, 2, 1, 14, 30, tzinfo=UTC)


def test_each_bad_row_is_reported_by_its_line(brain, write, said):
    rows = 'date,text\nsoon,One\n,"Two\nlines"\n2025-01-01,\n,"Never closed\n,Swallowed\n'
    report = import_into(brain, write("log.csv", rows))
    assert said() == [(None, "Two\nlines")]
    assert [skip.place[-1] for skip in report.skips] == ["2", "5", "6"]


def test_with_no_column_of_text_the_whole_row_is_remembered(brain, write, said):
    import_into(brain, write("hosts.csv", "host;region\nalpha;Oslo\nbeta;\n"))
    assert said() == [(None, "host: alpha; region: Oslo"), (None, "host: beta")]


def test_every_row_of_a_long_table_arrives_and_progress_is_told(brain, write):
    path = write("notes.csv", "text\n" + "".join(f"Note {number}\n" for number in range(1050)))
    seen = []
    report = import_into(brain, path, progress=lambda so_far: seen.append(so_far.read))
    assert report.added == 1050
    assert seen == [500, 1000, 1050]


def test_a_column_of_passwords_is_masked(brain, write, said):
    import_into(brain, write("logins.csv", "site,password,port\nshop,open sesame,80\n"))
    assert said() == [(None, "site: shop; password: [secret]; port: 80")]


def test_a_time_too_large_to_count_costs_only_its_row(brain, write, said):
    rows = f"date,text\n1:{'9' * 40},Never\n2025-01-01,Kickoff"
    assert "is not a date" in import_into(brain, write("log.csv", rows)).skips[0].reason
    assert said() == [(None, "Kickoff")]


@pytest.mark.parametrize("column", ["password", "Password (prod)"])
def test_a_column_of_passwords_is_masked_whatever_they_look_like(brain, write, column):
    rows = f"host,{column},note\ndb,$unshine,The main database\nweb,<3kitten99,The web server\n"
    import_into(brain, write("hosts.csv", rows))
    import_into(brain, write("hosts.md", f"| Host | {column} |\n|---|---|\n| mail | $unshine |\n"))
    stored = "".join(brain.export())
    assert brain.health().memories == 3
    assert "unshine" not in stored and "kitten" not in stored
