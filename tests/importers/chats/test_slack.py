import shutil

import pytest

from ecphora.importers import import_into
from tests.importers.chats.samples import SLACK_LISTS
from tests.importers.chats.samples import slack_message as message


@pytest.fixture
def export(write):
    """Write a workspace's export, with a list of messages for each day from 25 March."""

    def export(*days):
        for number, messages in enumerate(days):
            write(f"export/ops/2025-03-{25 + number}.json", messages)
        for name, records in SLACK_LISTS.items():
            path = write(f"export/{name}", records)
        return path.parent

    return export


def test_a_folder_or_its_zip_gives_names_and_no_notices(brain, export, said):
    joined = message(0, "U02", "<@U02> has joined the channel", subtype="channel_join")
    folder = export([joined, message(1, "U01", "Welcome, <@U02>"), message(2, "U02", "Thanks")])
    report = import_into(brain, shutil.make_archive(folder, "zip", folder))
    assert said() == [("Ana Ruiz", "Welcome, @bo"), ("bo", "Thanks")]
    assert (report.formats, report.skips) == ({"bookkeeping": 2, "slack": 1}, [])
    assert report.left_out["notices, such as who joined a chat"] == 1
    assert import_into(brain, folder).added == 0


SPANS = [{"type": "text", "text": "Ask "}, {"type": "user", "user_id": "U02"}]
RICH_TEXT = {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": SPANS}]}
SECTION = {"type": "section", "text": {"text": "Deployed"}, "fields": [{"text": "v2 &amp; v3"}]}


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"text": "<!here> see <#C01> and <#C09|old>"}, "@here see #ops and #old"),
        ({"text": "if a &lt; b &amp;&amp; c, type &amp;lt;"}, "if a < b && c, type &lt;"),
        ({"text": "<https://a.example?x=1&amp;y|Plan>"}, "Plan (https://a.example?x=1&y)"),
        ({"text": "<https://a.example> <mailto:a@b.c|a@b.c>"}, "https://a.example a@b.c"),
        ({"text": "Ask <@U02>", "blocks": [RICH_TEXT]}, "Ask @bo"),
        ({"blocks": [RICH_TEXT]}, "Ask @bo"),
        ({"text": "Deployed", "blocks": [SECTION]}, "Deployed\nv2 & v3"),
        (
            {"attachments": [{"title": "Alert", "fields": [{"title": "Disk", "value": "full"}]}]},
            "> Alert\n> Disk: full",
        ),
        ({"files": [{"name": "plan.pdf", "title": "plan.pdf"}]}, "File: plan.pdf"),
    ],
)
def test_a_message_reads_as_it_was_shown(brain, export, said, fields, text):
    import_into(brain, export([{**message(0, "U01", ""), **fields}]))
    assert said() == [("Ana Ruiz", text)]


def test_a_thread_is_an_episode_that_opens_with_what_it_answers(brain, export):
    question = message(0, "U01", "Shall we deploy?")
    import_into(brain, export([question]))
    thread = {"thread_ts": question["ts"]}
    next_day = [
        message(86_400, "U02", "No", **thread),
        message(86_401, "U02", "Lunch?"),
        message(86_402, "U01", "Fine", **thread),
    ]
    assert import_into(brain, export([{**question, **thread}], next_day)).added == 3
    replies = brain.memories(episode=f"slack:ops/{question['ts']}")
    assert [one.text for one in replies] == ["> Ana Ruiz: “Shall we deploy?”\n\nNo", "Fine"]


def test_one_days_file_has_the_names_that_its_messages_carry(brain, write, said):
    day = [
        message(0, "U02", "Hello <@U01>"),
        message(1, "U01", "Hi", user_profile={"real_name": "Ana Ruiz"}),
        message(2, None, "Deployed", subtype="bot_message", bot_id="B01", username="CI"),
    ]
    import_into(brain, write("2025-03-25.json", day))
    assert said() == [("U02", "Hello @Ana Ruiz"), ("Ana Ruiz", "Hi"), ("CI", "Deployed")]


def test_a_damaged_list_of_users_costs_only_the_names(brain, export, write, said):
    folder = export([message(0, "U01", "Hello")])
    write("export/users.json", b"\xff\x00\x01[{")
    import_into(brain, folder)
    assert said() == [("U01", "Hello")]
