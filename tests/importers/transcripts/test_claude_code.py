import gzip
import io
from datetime import timedelta

import pytest

from ecphora.importers import import_into
from tests.importers.transcripts.sessions import MARCH, Session, json_lines


@pytest.fixture
def session(project):
    return Session(project)


@pytest.fixture
def read(brain, tmp_path):
    """Import sessions. Gives the brain's texts, and the last report."""

    def read(*sessions):
        reports = [import_into(brain, session.save(tmp_path)) for session in sessions]
        return [memory.text for memory in brain.memories()], reports[-1]

    return read


def test_only_prompts_and_final_replies_come_in_and_the_rest_is_counted(session, read):
    session.lines.append({"type": "summary", "summary": "Tabs", "leafUuid": "x"})
    session.add("attachment", attachment={"type": "hook_additional_context", "content": "Recalled"})
    session.user("<system-reminder>Be brief</system-reminder>Use tabs here")
    session.agent([{"type": "thinking", "thinking": "Hm"}]).agent("Let me look.").tool("Recalled")
    session.user("Read the cart", isSidechain=True)
    session.user("Summary so far", isCompactSummary=True).agent("Tabs it is.")
    session.user("<command-name>/model</command-name><command-args>opus</command-args>")
    session.user("[Request interrupted by user]")
    session.user("The build has ended", origin={"kind": "task-notification"})
    session.user([{"type": "image", "source": {}}, {"type": "text", "text": "And this?"}])
    session.add("a-new-kind", content="Mode changed")
    texts, report = read(session)
    assert texts == ["Use tabs here", "Tabs it is.", "And this?"]
    assert (report.read, report.added, report.skips) == (3, 3, [])
    assert report.left_out == {
        "records of a client's bookkeeping": 2,
        "texts that a client added": 6,
        "passages of reasoning": 1,
        "remarks between tool calls": 1,
        "tool calls and results": 2,
        "records of subagents": 1,
        "images and attached files": 1,
    }


def test_a_turn_has_its_time_its_voice_and_the_work_that_it_reports(session, read, brain, project):
    edit = {"filePath": str(project / "src" / "cart.py"), "structuredPatch": []}
    read(session.user("Fix the cart").tool(toolUseResult=edit).agent("It is fixed."))
    prompt, reply = brain.memories(episode=f"claude-code:{session.id}", source="claude-code")
    assert (prompt.voice, prompt.at) == ("user", MARCH + timedelta(seconds=1))
    assert (reply.voice, reply.at) == ("agent", MARCH + timedelta(seconds=4))
    assert reply.context == {"branch": "main", "files changed": "src/cart.py"}


@pytest.mark.parametrize("is_recorded_twice", [False, True])
def test_a_prompt_typed_in_mid_turn_is_kept_once(session, read, is_recorded_twice):
    typed = "Leave the tests alone"
    session.user("Fix the cart").tool()
    session.lines.append({"type": "queue-operation", "sessionId": session.id, "content": typed})
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": typed}
    session.add("attachment", attachment=queued)
    session.add("attachment", attachment=queued | {"commandMode": "task-notification"})
    if is_recorded_twice:
        session.user(typed)
    assert read(session.agent("Done."))[0] == ["Fix the cart", typed, "Done."]


def test_a_command_with_words_for_the_agent_is_a_prompt(session, read):
    command = "<command-message>review</command-message>\n<command-name>/review</command-name>\n"
    session.user(f"{command}<command-args>the cart</command-args>").user("Review:", isMeta=True)
    assert read(session.user(command))[0] == ["/review the cart"]


def test_of_an_edited_prompt_the_branch_that_was_kept_comes_in(session, read):
    fork = session.talk("Plan a trip", "Where to?").parent
    session.talk("Book Lisburn", "Booked Lisburn.", "And a car", "Booked a car.")
    session.parent = fork
    texts, report = read(session.talk("Book Lisbon", "Booked Lisbon."))
    assert texts == ["Plan a trip", "Where to?", "Book Lisbon", "Booked Lisbon."]
    assert report.left_out == {"turns that were rewound": 4}


def test_a_session_that_is_open_in_two_terminals_keeps_both(session, read):
    fork = session.talk("Plan a trip", "Where to?").parent
    first_terminal = session.talk("Book Lisbon", "Booked.").parent
    session.parent = fork
    session.talk("Find a car", "Found.")
    session.parent = first_terminal
    assert len(read(session.talk("And a hotel", "Done."))[0]) == 8


@pytest.mark.parametrize("parent", [None, "a line that was lost"])
def test_a_break_in_the_chain_of_lines_loses_nothing(session, read, parent):
    session.talk("Plan a trip", "Where to?").parent = parent
    assert len(read(session.talk("Book Lisbon", "Booked."))[0]) == 4


@pytest.mark.parametrize("order", [1, -1])
def test_a_fork_does_not_double_the_turns_that_it_copied(session, read, project, order):
    session.talk("Plan a trip", "Where to?")
    fork = Session(project, "fork", session.now)
    fork.lines = [line | {"sessionId": "fork"} for line in session.lines]
    fork.lines[-1]["requestSessionId"] = session.id
    texts, _ = read(*[session, fork.talk("Book Lisbon", "Booked.")][::order])
    assert texts == ["Plan a trip", "Where to?", "Book Lisbon", "Booked."]


def test_a_fork_keeps_the_private_words_of_its_origin(session, brain, project, tmp_path):
    session.talk("<private>Osprey</private> is my badge", "Hello, Osprey.").save(tmp_path)
    fork = Session(project, "fork", session.now)  # it starts at a compaction, after the prompt
    fork.lines = [session.lines[-1] | {"sessionId": "fork", "requestSessionId": session.id}]
    import_into(brain, fork.talk("Which badge?", "It is Osprey.").save(tmp_path))
    texts = [memory.text for memory in brain.memories()]
    assert texts == ["Hello, [private].", "Which badge?", "It is [private]."]


def test_a_damaged_line_costs_that_line(session, read):
    session.user("Use tabs").lines.extend(['{"type": "user", "mess', {"type": "user"}, [1]])
    texts, report = read(session.user("When?", timestamp="soon").agent("Tabs it is."))
    assert texts == ["Use tabs", "Tabs it is."]
    assert [skip.place[-1] for skip in report.skips] == ["2", "3", "4", "5"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_transcript_may_come_as_a_stream(session, brain, read, pack):
    content = json_lines(session.talk("Use tabs", "Tabs it is.").lines).encode()
    assert import_into(brain, io.BytesIO(pack(content))).added == 2
    assert read(session)[1].added == 0


def test_a_log_of_events_with_session_ids_is_no_transcript(brain, write):
    events = [{"type": "click", "sessionId": "7", "note": f"Opened page {n}"} for n in (1, 2)]
    report = import_into(brain, write("events.jsonl", json_lines(events)))
    assert (report.formats, report.added) == ({"json": 1}, 2)
