import pytest

from ecphora.importers import import_into
from ecphora.projects import project_brain
from tests.importers.transcripts.sessions import ID, GeminiChat


@pytest.fixture
def chat(project):
    return GeminiChat(project)


@pytest.fixture
def read(brain, chat, tmp_path):
    def read():
        import_into(brain, chat.save(tmp_path))
        return [memory.text for memory in brain.memories(episode=f"gemini:{ID}", source="gemini")]

    return read


def test_tools_files_and_ecphoras_own_text_stay_out(chat, read):
    chat.user("<session_context>\nThis is the Gemini CLI.</session_context>")
    told = "<hook_context>&lt;recalled-memories&gt;Recalled</hook_context>\n\n"
    chat.user(f"{told}Read @a.txt", "\n--- Content from referenced files ---", "File body")
    chat.agent("Let me look.", thoughts=[{"subject": "Hm"}]).tool().add("info", "An update is out")
    chat.agent("It is empty.").user("Review this code: ...", displayContent=[{"text": "/review a"}])
    assert read() == ["Read @a.txt", "It is empty.", "/review a"]


def test_a_compression_neither_hides_nor_doubles_a_turn(chat, read):
    chat.user("Plan a trip").agent("Where to?")
    texts = ["A summary", "Got it. Thanks for the additional context!", "Plan a trip", "Where to?"]
    for number, text in enumerate(texts):
        said = {"type": ["user", "gemini"][number % 2], "content": [{"text": text}]}
        chat.lines.append({"id": f"new{number}", "timestamp": chat.now.isoformat()} | said)
    chat.lines.append({"$patch": {"removeIds": ["m1", "m3"]}})
    chat.user("Lisbon")
    assert read() == ["Plan a trip", "Where to?", "Lisbon"]


def test_turns_that_were_rewound_are_left_out(chat, read):
    chat.user("Plan a trip").agent("Where to?").user("Lisburn").agent("Booked.")
    chat.lines.append({"$rewindTo": "m5"})
    chat.user("Lisbon")
    assert read() == ["Plan a trip", "Where to?", "Lisbon"]


def test_a_subagents_chat_is_left_out(chat, read):
    chat.user("Always use tabs").lines[0]["kind"] = "subagent"
    assert read() == []


def test_a_chat_in_the_earlier_layout_is_the_same_conversation(chat, read, brain, write):
    header, *lines = chat.user("Plan a trip").agent("Where to?").lines
    messages = [{"id": "damaged"}, *(line for line in lines if "id" in line)]
    report = import_into(brain, write("session.json", header | {"messages": messages}))
    assert (report.added, report.skipped) == (2, 1)
    assert read() == ["Plan a trip", "Where to?"]


@pytest.mark.parametrize("clue", ["its folder", "its context", "the register", None])
def test_the_project_is_found_from_its_hash(chat, here, project, tmp_path, clue):
    if clue == "its context":
        chat.user(f"<session_context>\n- **Workspace Directories:**\n  - {project}\n")
    elif clue == "the register":
        project_brain(project)
    path = chat.user("Plan a trip").save(tmp_path / "gemini")
    source = tmp_path / "gemini" if clue == "its folder" else path
    [name] = import_into(here, source, by_project=True).brains
    assert name == project_brain(project) if clue else name.startswith("gemini-")
