from datetime import timedelta

import pytest

from ecphora.importers import import_into
from tests.importers.transcripts.sessions import MARCH, Rollout, json_lines, uuid7

LATER = MARCH + timedelta(days=9)


@pytest.fixture
def codex(tmp_path):
    return tmp_path / "codex"


@pytest.fixture
def texts(brain):
    return lambda **filters: [memory.text for memory in brain.memories(**filters)]


@pytest.mark.parametrize("ordinal", [0, None], ids=["paginated", "legacy"])
def test_a_question_and_its_answer_are_two_memories(brain, said, project, codex, ordinal):
    rollout = Rollout(project, ordinal=ordinal).talk("Why is it slow?", "It has no index.")
    report = import_into(brain, rollout.save(codex))
    assert said() == [("user", "Why is it slow?"), ("assistant", "It has no index.")]
    assert {(memory.episode, memory.source) for memory in brain.memories()} == {
        (f"codex:{rollout.id}", "codex")
    }
    assert report.read + sum(report.left_out.values()) == len(rollout.lines)


def test_remarks_reasoning_summaries_and_the_editors_context_stay_out(brain, texts, project, codex):
    editor = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\n"
    rollout = Rollout(project).say("user", f"{editor}Fix it").say("assistant", "Let me look.")
    rollout.tool().add("response_item", type="reasoning", summary=[{"text": "Hm"}])
    rollout.item("assistant", "Summary so far").add("compacted", message="Summary so far")
    change = {"type": "FileChange", "status": "completed", "changes": {str(project / "a.py"): {}}}
    rollout.add("event_msg", type="item_completed", item=change).say("assistant", "It is fixed.")
    import_into(brain, rollout.save(codex))
    assert texts() == ["Fix it", "It is fixed."]
    assert list(brain.memories())[-1].context == {"branch": "main", "files changed": "a.py"}


def test_a_subagents_rollout_is_left_out(brain, project, codex):
    rollout = Rollout(project, source={"subagent": "review"}).talk("Always use tabs", "I will.")
    report = import_into(brain, rollout.save(codex))
    assert (report.added, report.left_out) == (0, {"transcripts of subagents": 1})


def test_turns_that_were_rolled_back_are_left_out(brain, texts, project, codex):
    rollout = Rollout(project, ordinal=None).talk("Plan a trip", "Where?").talk("Lisburn", "Ok.")
    rollout.add("event_msg", type="thread_rolled_back", num_turns=1).talk("Lisbon", "Booked.")
    import_into(brain, rollout.save(codex))
    assert texts() == ["Plan a trip", "Where?", "Lisbon", "Booked."]


def test_a_rewind_that_started_a_new_file_is_one_conversation(brain, texts, project, codex):
    first = Rollout(project).talk("yes <private>Osprey</private>", "Where?")
    base = {"thread_id": first.id, "end_ordinal_exclusive": first.ordinal}
    first.now = LATER
    first.talk("Lisburn", "Ok.").save(codex)
    second = Rollout(
        project, first.now, base["end_ordinal_exclusive"], id=first.id, history_base=base
    )
    second.talk("Lisbon", "Where?").talk("Porto", "Ok, Osprey.").save(codex, f"_{uuid7(LATER)}")
    import_into(brain, codex)
    assert texts() == ["yes [private]", "Where?", "Lisbon", "Where?", "Porto", "Ok, [private]."]


@pytest.mark.parametrize("has_copies", [False, True])
def test_a_fork_adds_its_own_turns_and_keeps_what_was_private(
    brain, texts, project, codex, has_copies
):
    opening = ("I am <private>Osprey</private>", "Hello.")
    origin = Rollout(project).talk(*opening)
    if has_copies:
        fork = Rollout(project, LATER, None, forked_from_id=origin.id).talk(*opening, began=MARCH)
    else:
        base = {"thread_id": origin.id, "end_ordinal_exclusive": origin.ordinal}
        fork = Rollout(project, LATER, origin.ordinal, forked_from_id=origin.id, history_base=base)
    origin.save(codex)
    fork.talk("Who am I?", "You are Osprey.").save(codex)
    assert import_into(brain, codex).added == 4
    assert texts(episode=f"codex:{fork.id}") == ["Who am I?", "You are [private]."]


def test_a_rollout_from_before_there_were_events(here, said_in, project, write):
    def message(role, text):
        return {"type": "message", "role": role, "content": [{"text": text}]}

    lines = [
        {"id": "first", "timestamp": "2025-08-01T09:00:00Z", "instructions": "Be brief"},
        {"record_type": "state"},
        message("user", f"<environment_context><cwd>{project}</cwd></environment_context>"),
        message("user", "Why is it slow?"),
        message("assistant", "It has no index."),
    ]
    [name] = import_into(here, write("rollout.jsonl", json_lines(lines)), by_project=True).brains
    assert name.startswith("shop-")
    assert said_in(name, until="2025-08-02") == ["Why is it slow?", "It has no index."]
