import zipfile
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain, InputError
from ecphora.importers import import_into

LRM = "\u200e"


def times(brain):
    return [memory.at.replace(tzinfo=None, second=0) for memory in brain.memories()]


@pytest.mark.parametrize(
    "stamp",
    [
        "25/03/2025, 21:16 - ",
        "\ufeff3/25/25, 9:16\u202fPM - ",
        "25/3/25, 9:16\xa0p.\xa0m. - ",
        "25/3/2025 9:16 de la noche - ",
        "25.03.25, 21:16 - ",
        "25-03-2025 21:16 - ",
        "25/03/25 21.16 - ",
        "25.3.2025 klo 21.16 - ",
        "25.03.25 г., 21:16 ч. - ",
        "2025-03-25 21 h 16 - ",
        "2025. 03. 25. 21:16 - ",
        "2025/3/25 晚上9:16 - ",
        "2025. 3. 25. 오후 9:16 - ",
        "2025년 3월 25일 오후 9:16 - ",
        "25.03.2025 ÖS 9:16 - ",
        "\u200f٢٥\u200f/٣\u200f/٢٠٢٥، ٩:١٦ م - ",
        "२५/३/२५, ९:१६ pm - ",
        "25/3/68 21:16 น. - ",
        "[25/03/2025, 21:16:05] ",
        "\u200e[3/25/25, 9:16:05\u202fPM] ",
        "[25.03.25, 9:16:05 nachm.] ",
        "[25/03/2025 à 21:16:05] ",
        "[2025/3/25 下午9:16:05] ",
    ],
)
def test_each_phone_and_locale_gives_the_speaker_and_the_time(brain, write, said, stamp):
    import_into(brain, write("export.txt", f"{stamp}Ana: I moved to Madrid\r\n"))
    assert said() == [("Ana", "I moved to Madrid")]
    assert times(brain) == [datetime(2025, 3, 25, 21, 16)]


@given(
    st.lists(st.integers(0, 60 * 24 * 40), max_size=5),
    st.sampled_from(["%d/%m/%y, %I:%M %p - ", "%m/%d/%Y, %H:%M - ", "[%Y-%m-%d, %I:%M:%S %p] "]),
)
def test_a_date_is_read_rightly_or_not_at_all(tmp_path_factory, gaps, stamp):
    moments = [datetime(2024, 1, 2) + timedelta(minutes=sum(gaps[:end])) for end in range(6)]
    path = tmp_path_factory.mktemp("chat") / "chat.txt"
    path.write_text("".join(f"{moment.strftime(stamp)}Ana: ok\n" for moment in moments))
    with Brain(":memory:", embedder=None) as brain:
        if all(moment.day <= 12 for moment in moments):
            import_into(brain, path, dates="dmy" if stamp.startswith("%d") else "mdy")
        else:
            import_into(brain, path)
        assert times(brain) == moments


def chat(*dates):
    return "".join(f"{date}, 09:16 - Ana: Message {number}\n" for number, date in enumerate(dates))


@pytest.mark.parametrize(
    ("dates", "first"),
    [
        (["01/02/2025", "25/02/2025"], datetime(2025, 2, 1)),
        (["01/02/2025", "01/25/2025"], datetime(2025, 1, 2)),
        (["11/02/2025", "01/03/2025"], datetime(2025, 2, 11)),  # or time would run backwards
        (["02/11/2025", "03/01/2025"], datetime(2025, 2, 11)),
        (["25/03/14", "25/03/15"], datetime(2025, 3, 14)),
    ],
)
def test_the_whole_file_settles_the_order_of_day_and_month(brain, write, dates, first):
    import_into(brain, write("chat.txt", chat(*dates)))
    assert times(brain)[0].date() == first.date()


def test_dates_that_could_be_either_are_refused_once(brain, write):
    path = write("chat.txt", chat("01/02/2025", "02/02/2025", "03/02/2025"))
    with pytest.raises(InputError, match=r"01/02/2025 could have .* --dates mdy$"):
        import_into(brain, path)
    import_into(brain, path, dates="mdy")
    assert [moment.month for moment in times(brain)] == [1, 2, 3]


@pytest.mark.parametrize(
    ("stamp", "cause"), [("۱۴۰۴/۱/۵, ۹:۱۶", "Gregorian"), ("25/03/2025, 9:16 yh", "24-hour")]
)
def test_another_calendar_or_an_unknown_pm_is_refused(brain, write, stamp, cause):
    with pytest.raises(InputError, match=cause):
        import_into(brain, write("chat.txt", f"{stamp} - Ana: Hello"))


def test_androids_own_words_are_counted_in_any_language(brain, write, said):
    lines = [
        "Los mensajes están cifrados de extremo a extremo.",
        'Bo cambió el asunto de "Casa" a "Casa: obras"',
        "Ana: The plan:\n\n26/03/2025 10:00 - dentist\n26/03/2025, 12:00 lunch - with Bo",
        "Bo: <Multimedia omitido>",
        "Bo: IMG-20250325-WA0001.jpg (archivo adjunto)\nThe new roof",
        "Bo: Quote.pdf (archivo adjunto)",
        "\u202a+34 600 000 000\u202c: Do not sign <Se editó este mensaje.>",
        "Ana: This message was deleted",
        "Ana: <div>",
        "Ana: Sign it <Ana María Ruiz>",
        "Ana: Start with Dear <Your name>",
    ]
    text = "".join(f"25/03/2025, 09:16 - {line}\n" for line in lines)
    report = import_into(brain, write("Chat de WhatsApp con Casa.txt", text))
    assert said() == [
        ("Ana", lines[2].removeprefix("Ana: ")),
        ("Bo", "The new roof"),
        ("Bo", "Quote.pdf (archivo adjunto)"),
        ("+34 600 000 000", "Do not sign"),
        ("Ana", "<div>"),
        ("Ana", "Sign it <Ana María Ruiz>"),
        ("Ana", "Start with Dear <Your name>"),
    ]
    assert (sum(report.left_out.values()), report.skipped) == (6, 0)


def test_an_iphones_zip_gives_what_people_wrote(brain, tmp_path, said):
    lines = [
        f"[@] Haus: {LRM}Nachrichten sind Ende-zu-Ende-verschlüsselt.",
        f"[@] Bo: {LRM}Ana hat Bo hinzugefügt.",
        f"{LRM}[@] Bo: {LRM}<Anhang: 00000003-PHOTO-2025-03-25-09-16-05.jpg>",
        f"{LRM}[@] Bo: The roof {LRM}Bild weggelassen",
        f"{LRM}[@] Bo: {LRM}<Anhang: 00000004-Quote.pdf>",
        f"[@] ~\u202fCy: Ask @\u2068Ana\u2069 {LRM}<Diese Nachricht wurde bearbeitet.>",
        f"[@] Ana: {LRM}Diese Nachricht wurde gelöscht.",
        f"[@] Ana: {LRM}Standort: https://maps.example/?q=1,2",
        f"[@] Ana: {LRM}UMFRAGE:\nWhen?\n{LRM}OPTION: May (2 Stimmen)",
    ]
    path = tmp_path / "WhatsApp Chat - Haus.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_chat.txt", "\r\n".join(lines).replace("[@]", "[25.03.25, 09:16:05]"))
        archive.writestr("00000003-PHOTO-2025-03-25-09-16-05.jpg", b"\xff\xd8")
    import_into(brain, path)
    assert said() == [
        ("Bo", "The roof"),
        ("Bo", "File: Quote.pdf"),
        ("Cy", "Ask @Ana"),
        ("Ana", "Standort: https://maps.example/?q=1,2"),
        ("Ana", "UMFRAGE:\nWhen?\nOPTION: May (2 Stimmen)"),
    ]
    assert next(brain.memories()).source.endswith("/WhatsApp Chat - Haus")


@pytest.mark.parametrize("later", [range(2, 4), range(9), range(3, 12)])
def test_a_later_export_adds_only_what_is_new_even_without_its_start(brain, write, later):
    def export(name, minutes):
        lines = (f"25/03/2025, 09:{minute:02} - Ana: Point {minute}\n" for minute in minutes)
        return write(name, "".join(lines))

    import_into(brain, export("phone/_chat.txt", range(4)))
    assert import_into(brain, export("Downloads/chat (1).txt", later)).added == later[-1] - 3
    assert len({memory.episode for memory in brain.memories()}) == 1


def test_two_chats_that_open_with_one_greeting_stay_apart(brain, write):
    for name in ("Bo", "Cy"):
        text = f"31/12/2024, 23:59 - Ana: Happy new year!\n31/12/2024, 23:59 - {name}: And you\n"
        folder = write(f"chats/{name}/_chat.txt", text).parent.parent
    assert import_into(brain, folder).added == 4
    assert len({memory.episode for memory in brain.memories()}) == 2
    assert import_into(brain, folder).added == 0


def test_a_damaged_stamp_costs_its_message(brain, write):
    report = import_into(brain, write("chat.txt", chat("25/03/2025", "45/03/2025", "26/03/2025")))
    assert (report.added, [skip.place[-6:] for skip in report.skips]) == (2, ["line 2"])


@pytest.mark.parametrize(
    "text",
    [
        "[2025-03-25 09:16:05] production.ERROR: Disk full\n",
        "2025-03-25 09:16:05 - app - INFO - started: yes\n",
        "25/03/2025 09:16 - Saw the dentist\n26/03/2025 10:00 - Note: buy floss\n",
    ],
)
def test_a_log_or_a_diary_is_not_a_chat(brain, write, text):
    assert "whatsapp" not in import_into(brain, write("notes.txt", text)).formats
