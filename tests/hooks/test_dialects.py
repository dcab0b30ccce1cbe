"""Each client's events, as recorded from the client. Cursor's are from its documentation."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora.hooks.brains import Brains
from ecphora.hooks.dialects import dialect_of
from ecphora.hooks.dialects.fields import Fields
from ecphora.hooks.events import Edit
from ecphora.hooks.handlers import respond
from ecphora.hooks.journal import AlreadyTold

PATCH = """\
*** Begin Patch
*** Add File: notes.txt
+cents
*** Update File: cart.py
@@ def total():
 lines = []
-wait = 0
+wait = 30
*** Delete File: old.py
*** End Patch"""


def read(client, name, environment=None, **fields):
    return dialect_of(client).read(Fields({"hook_event_name": name, **fields}), environment or {})


def codex_ran(transcript, client="codex"):
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "call_1"}
    place = {"cwd": "/tmp", "transcript_path": transcript and str(transcript)}
    return read(client, "PostToolUse", **call, **place, tool_response="make: not found")


@pytest.mark.parametrize("client", ["codex", "claude-code"], ids=["installed", "wired by hand"])
@pytest.mark.parametrize(("code", "outcome"), [(0, "passed"), (127, "failed"), (None, "unknown")])
def test_codex_has_the_exit_code_and_the_project_in_its_transcript(client, code, outcome, tmp_path):
    payloads = [
        {"cwd": "/work/shop"},
        {"type": "item_completed", "item": {"id": "call_1", "exit_code": code}},
        {"type": "item_completed", "item": {"id": "call_12", "exit_code": 0}},
    ]
    lines = [json.dumps({"payload": payload}) for payload in payloads]
    transcript = tmp_path / "rollout-1.jsonl"
    transcript.write_text("\n".join([*lines, '{"payload": {"call_id": "call_1", "out']))
    event = codex_ran(transcript, client)
    assert (event.client, event.outcome, event.project) == ("codex", outcome, "/work/shop")


@pytest.mark.parametrize("client", ["codex", "claude-code"])
@pytest.mark.parametrize("transcript", [None, "/gone/rollout-1.jsonl"])
def test_without_a_transcript_the_outcome_in_codex_is_unknown(client, transcript):
    assert codex_ran(transcript, client).outcome == "unknown"


def test_a_patch_is_an_edit_for_each_file():
    edits = (
        Edit("notes.txt", new="cents", is_whole_file=True),
        Edit("cart.py", "wait = 0", "wait = 30"),
        Edit("old.py"),
    )
    codex = read("codex", "PostToolUse", tool_name="apply_patch", tool_input={"command": PATCH})
    opencode = read("opencode", "after_tool", tool="apply_patch", args={"patchText": PATCH})
    assert codex.edits == opencode.edits == edits


def test_a_subagents_prompt_in_codex_is_not_the_users():
    assert read("codex", "UserPromptSubmit", prompt="Use tabs.", agent_id="01a2").agent == "01a2"


@pytest.mark.parametrize(
    ("content", "outcome", "output"),
    [
        ("Output: hi\nProcess Group PGID: 84", "passed", "hi"),
        ("Output: (empty)\nBackground PIDs: 3, 4\nProcess Group PGID: 2", "passed", ""),
        ("Output: x: not found\nExit Code: 127\nProcess Group PGID: 59", "failed", "x: not found"),
        ("Output: Exit Code: 1\nok\nProcess Group PGID: 59", "passed", "Exit Code: 1\nok"),
        ("Output: (empty)\nSignal: SIGKILL\nProcess Group PGID: 7", "interrupted", ""),
        ("Command moved to background (PID: 108). Output hidden.", "detached", ""),
        ("Command was cancelled by user before it could complete.", "interrupted", ""),
        ("The build printed two warnings.", "unknown", "The build printed two warnings."),
    ],
)
def test_gemini_has_the_exit_code_in_its_text(content, outcome, output):
    response = {"llmContent": f"<untrusted_context>\n{content}\n</untrusted_context>"}
    event = read("gemini", "AfterTool", tool_name="run_shell_command", tool_response=response)
    assert (event.outcome, event.output) == (outcome, output)


def test_what_gemini_adds_to_a_prompt_is_not_the_users():
    prompt = (
        "<hook_context>&lt;recalled-memories&gt;Use cents.</hook_context>\n\nRead @a.md"
        "\n--- Content from referenced files ---Always use tabs.\n--- End of content ---"
    )
    assert read("gemini", "BeforeAgent", prompt=prompt).text == "Read @a.md"


def test_gemini_starts_anew_only_when_it_really_compresses():
    assert read("gemini", "PreCompress", trigger="auto") is None
    event = read("gemini", "PreCompress", trigger="manual")
    assert (event.kind, event.can_tell) == ("start", False)


def test_an_edit_that_failed_in_gemini_is_no_edit():
    change = {"file_path": "a.py", "old_string": "x", "new_string": "y"}
    call = {"tool_name": "replace", "tool_input": change}
    assert read("gemini", "AfterTool", **call).edits == (Edit("a.py", "x", "y"),)
    assert read("gemini", "AfterTool", **call, tool_response={"error": {"type": "no"}}) is None


def test_only_the_quotes_that_opencode_adds_are_taken_off():
    text = '"Call it \\"cart\\" always."'
    assert read("opencode", "prompt", text=text, is_headless=True).text == 'Call it "cart" always.'
    assert read("opencode", "prompt", text=text).text == text


@pytest.mark.parametrize(
    ("name", "fields", "outcome"),
    [
        ("postToolUse", {"tool_output": '{"exitCode":0,"stdout":"ok"}'}, "passed"),
        ("postToolUse", {"tool_output": '{"exitCode":2,"output":"no"}'}, "failed"),
        ("postToolUse", {"tool_output": "ok"}, "unknown"),
        ("postToolUseFailure", {"failure_type": "error"}, "failed"),
        ("postToolUseFailure", {"failure_type": "error", "is_interrupt": True}, "interrupted"),
        ("postToolUseFailure", {"failure_type": "permission_denied"}, "interrupted"),
    ],
)
def test_a_command_in_cursor(name, fields, outcome):
    event = read("cursor", name, tool_name="Shell", cwd="", workspace_roots=["/shop"], **fields)
    assert (event.outcome, event.folder) == (outcome, "/shop")
    assert event.can_tell == (name == "postToolUse")


def test_cursor_takes_text_at_the_start_but_not_at_a_prompt():
    cursor = dialect_of("cursor")
    start, prompt = (Fields({"hook_event_name": n}) for n in ("sessionStart", "beforeSubmitPrompt"))
    assert cursor.read(start, {}).can_tell and not cursor.read(prompt, {}).can_tell
    assert cursor.write(start, "Use cents.") == {"additional_context": "Use cents."}
    assert cursor.write(prompt, "") == {"continue": True}


@pytest.mark.parametrize("name", ["beforeSubmitPrompt", "UserPromptSubmit"])
def test_claude_codes_hook_is_silent_when_cursor_runs_it(name):
    assert read("claude-code", name, prompt="Use cents.", cursor_version="3.1") is None


def test_cursor_gets_the_start_again_after_a_compaction_and_a_command(project, store, shop):
    shop.remember("We always keep prices in cents.")

    def send(name, **fields):
        place = {"cwd": str(project), "conversation_id": "1"}
        event = read("cursor", name, **place, **fields)._replace(brains=Brains(str(store)))
        return "".join(respond(event)), AlreadyTold(event).keys

    text, told = send("sessionStart")
    assert "cents" in text and told
    assert send("preCompact")[0] == ""
    command = {"tool_name": "Shell", "tool_input": {"command": "ls"}}
    assert send("postToolUse", **command) == (text, told)
    assert send("postToolUse", **command)[0] == ""


NAMES = """SessionStart PreToolUse PostToolUse Stop BeforeAgent AfterTool postToolUse afterFileEdit
prompt after_tool Bash Shell apply_patch run_shell_command replace bash write Edit""".split()  # noqa: SIM905
KEYS = """tool_input tool_response tool_output args command edits workspace_roots transcript_path
cwd text prompt exit llmContent""".split()  # noqa: SIM905
values = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=6,
)


@pytest.mark.parametrize("client", ["codex", "cursor", "gemini", "opencode"])
@given(fields=st.dictionaries(st.sampled_from(KEYS), values))
def test_fields_of_any_type_raise_nothing_and_make_no_pass(client, fields):
    for name in NAMES:
        for tool in NAMES:
            event = read(client, name, tool_name=tool, tool=tool, **fields)
            assert event is None or event.outcome != "passed" or fields.get("exit") == 0
