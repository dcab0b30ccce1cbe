from ecphora.importers import import_into
from tests.importers.chats.samples import MARCH, claude, claude_message

ROOT = "00000000-0000-4000-8000-000000000000"


def test_a_claude_export_gives_speech_and_attachments(brain, write, said):
    blocks = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Looks fine."}]
    attachment = {"file_name": "plan.txt", "extracted_content": "Ship in May"}
    messages = [
        {"sender": "human", "text": "Check this \ud83d", "attachments": [attachment]},
        {"text": "Who says this?"},
        {"text": "Or this?", "sender": {}},
        {"sender": "assistant", "text": "Hm Looks fine.", "content": blocks, "created_at": None},
    ]
    export = [{"uuid": "u", "created_at": "2025-03-25T09:16:00Z", "chat_messages": messages}]
    report = import_into(brain, write("conversations.json", export))
    assert said() == [
        ("user", "Check this ?"),
        ("user", "plan.txt\nShip in May"),
        ("assistant", "Looks fine."),
    ]
    assert {memory.at for memory in brain.memories()} == {MARCH}
    assert "'sender' is missing" in report.skips[0].reason


EDITED = [
    claude_message("a", ROOT, "human", "Book Lisburn"),
    claude_message("b", "a", "assistant", "Lisburn is booked."),
    claude_message("c", ROOT, "human", "Book Lisbon"),
    claude_message("d", "c", "assistant", "For when?"),
    claude_message("e", "d", "human", "April"),
    claude_message("f", "d", "human", "May"),
]


def test_only_the_latest_edit_of_a_message_comes_in(brain, write, said):
    report = import_into(brain, write("conversations.json", [claude(*EDITED)]))
    assert said() == [("user", "Book Lisbon"), ("assistant", "For when?"), ("user", "May")]
    assert list(report.left_out.values()) == [3]


def test_the_branch_that_the_export_names_is_the_one_kept(brain, write, said):
    import_into(brain, write("a.json", [claude(*EDITED, current_leaf_message_uuid="b")]))
    assert said() == [("user", "Book Lisburn"), ("assistant", "Lisburn is booked.")]


def test_an_empty_reply_is_counted(brain, write):
    export = [claude(EDITED[0], claude_message("b", "a", "assistant", ""))]
    assert import_into(brain, write("a.json", export)).left_out == {"empty messages": 1}


def test_a_missing_parent_does_not_hide_the_start(brain, write):
    after_gap = claude_message("z", "missing", "human", "Thanks")
    assert import_into(brain, write("a.json", [claude(*EDITED[:2], after_gap)])).added == 3


def test_an_artifact_comes_in_as_it_was_left_unless_it_is_markup(brain, write, said):
    def call(**fields):
        return {"type": "tool_use", "name": "artifacts", "input": fields}

    blocks = [
        call(id="plan", type="text/markdown", title="Plan", content="Ship in May"),
        call(id="plan", command="update", old_str="May", new_str="June"),
        call(id="page", type="text/html", title="Page", content="<p>Hello</p>"),
    ]
    reply = claude_message("d", "c", "assistant", "", content=blocks)
    report = import_into(brain, write("a.json", [claude(EDITED[2], reply)]))
    assert said()[1:] == [("assistant", "Plan\nShip in June")]
    assert report.left_out == {"tool calls and results": 1}


def test_memories_are_an_agents_notes_which_a_later_export_brings_up_to_date(brain, write, said):
    def export(job):
        text = f"**Work context**\n\nAna is a {job}.\n\n**History**\n\n*Recent*\nShe keeps bees."
        memory = {"conversations_memory": text, "project_memories": {"p": "Hives are blue."}}
        return write(f"{job}/memories.json", [{**memory, "account_uuid": "me"}])

    import_into(brain, export("nurse"))
    assert import_into(brain, export("nurse")).added == 0
    assert import_into(brain, export("doctor")).superseded == 1
    assert {text for _, text in said()} == {
        "Work context\nAna is a doctor.",
        "History › Recent\nShe keeps bees.",
        "Hives are blue.",
    }
    assert {memory.voice for memory in brain.memories()} == {"agent"}


def test_a_project_gives_documents_and_the_account_nothing(brain, write, said):
    project = {
        "uuid": "p",
        "name": "Apiary",
        "description": "The hives",
        "prompt_template": "Always answer in French",
        "docs": [{"filename": "feeding.md", "content": "Feed them in March"}],
    }
    account = {"uuid": "me", "full_name": "Ana", "email_address": "", "verified_phone_number": None}
    write("export/users.json", [account])
    path = write("export/projects.json", [project, {**project, "is_starter_project": True}])
    report = import_into(brain, path.parent)
    assert [text for _, text in said()] == [
        "Apiary\nThe hives",
        "Apiary › Instructions\nAlways answer in French",
        "Apiary › feeding.md\nFeed them in March",
    ]
    assert report.left_out == {"sample projects": 1, "records of an account's settings": 1}
    assert "French" not in brain.profile().text
