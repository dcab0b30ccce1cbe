"""Conversations in the real clients, set up by `ecphora install`: what reaches the model?

Every conversation also checks that the client exits well, and that it leaves no process. The
transcripts that they leave are then imported.
"""

import json

import pytest

from tests.clients.real.mock_model import FILL_CONTEXT
from tests.clients.real.programs import CLAUDE_CODE, CODEX, OPENCODE, PROGRAMS, Machine

RULE = "We always keep prices in cents, never in floats."
CAUSE = "The root cause is that the coupon is applied twice, in cart.py and again in invoice.py."
# The check fails until there is a file named "ready".
CHECK = "test -e ready || { echo 'OSError: the ledger volume is not mounted' >&2; exit 3; }"


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    (machine.project / "check.sh").write_text(CHECK)
    return machine


def text_of(request):
    return json.dumps(request)


def imported(machine, program):
    return [turn.text for turn in machine.import_home(program)]


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_the_next_conversation_knows_the_rule_the_cause_and_the_fix(machine, program):
    machine.install(program, reader="default")
    machine.ecphora("remember", "The staging server is called Heron.", "--brain", "default")
    check = program.shell("sh check.sh")
    monday = machine.converse(
        program,
        f"{RULE} Find out why the totals are wrong. <private>My badge is Osprey.</private>",
        {"parts": ["Let me run the check.", check]},
        program.write(machine.project / "ready", "mounted"),
        check,
        CAUSE,
    )
    assert "fixed before" not in text_of(monday)

    (machine.project / "ready").unlink()
    recall = [program.recall_tool, {"cue": "staging server"}]
    remember = [program.recall_tool.replace("recall", "remember"), {"text": "Egret is down."}]
    tuesday = machine.converse(program, "Go on.", check, recall, remember, "Ok.")
    first, after_failure, after_recall, _ = tuesday
    assert "prices in cents" in text_of(first)
    assert "coupon is applied twice" in text_of(first)
    assert "Osprey" not in text_of(after_recall)
    assert "fixed before by: write ready" in text_of(after_failure)
    # The tool is there from the first request, needs no permission, and opens the hooks' store.
    assert "Where a cut reply goes on" in text_of(first["tools"])
    assert text_of(after_recall).count("Heron") > text_of(after_failure).count("Heron")

    stored = machine.ecphora("export")
    assert "hook_context" not in stored and "recalled-memories" not in stored
    # A tool that writes is left to the client's own default, and two of them ask first.
    assert ("Egret" in stored) == (program in (CODEX, OPENCODE))
    assert machine.hook_faults() == ""

    turns = sorted(machine.import_home(program), key=lambda turn: turn.at)
    prompt = f"{RULE} Find out why the totals are wrong. [private]"
    assert [turn.text for turn in turns] == [prompt, CAUSE, "Go on.", "Ok."]
    assert turns[1].context["files changed"] == "ready"


def test_work_begun_in_claude_code_is_resumed_in_codex(machine):
    machine.run("git", "switch", "--quiet", "--create", "fix-coupons")
    machine.install(CLAUDE_CODE)
    machine.install(CODEX)
    edit = CLAUDE_CODE.write(machine.project / "totals.py", "pass")
    reply = f"{CAUSE} Next, remove the second call."
    machine.converse(CLAUDE_CODE, "Find out why the totals are wrong.", edit, reply)

    [request] = machine.converse(CODEX, "Continue what we were doing.", "Done.")
    for words in (CAUSE, "remove the second call", "branch: fix-coupons", "totals.py"):
        assert words in text_of(request)


@pytest.mark.parametrize(
    ("program", "tool", "arguments"),
    [
        (CLAUDE_CODE, "Agent", {"subagent_type": "general-purpose", "run_in_background": False}),
        (OPENCODE, "task", {"subagent_type": "general"}),
    ],
    ids=["claude-code", "opencode"],
)
def test_a_subagent_gets_the_rules_and_makes_none(machine, program, tool, arguments):
    machine.install(program)
    task = {"description": "Look", "prompt": "We always indent with tabs. Read the cart."}
    script = [[tool, task | arguments], "The cart is empty.", "Done."]
    _, subagents, _ = machine.converse(program, f"{RULE} Have the cart read.", *script)
    assert "Read the cart." in text_of(subagents)
    assert "prices in cents" in text_of(subagents)
    assert "tabs" not in machine.ecphora("export")
    assert imported(machine, program) == [f"{RULE} Have the cart read.", "Done."]


@pytest.mark.parametrize("program", [CODEX, OPENCODE], ids=lambda program: program.name)
def test_the_rules_come_back_after_compaction(machine, program):
    machine.install(program)
    before, after = machine.converse(program, RULE, program.shell(FILL_CONTEXT), "Done.")
    assert "<recalled-memories" not in text_of(before)
    assert "prices in cents" in text_of(after).partition("<recalled-memories")[2][:500]
    assert imported(machine, program) == [RULE, "Done."]


def test_without_its_transcript_codex_has_no_outcome_and_so_no_pass(machine):
    machine.install(CODEX)
    ephemeral = CODEX._replace(arguments=[*CODEX.arguments, "--ephemeral"])
    script = [CODEX.shell("pnpm-x build"), CODEX.shell("sh -c 'exit 3'"), "It is missing."]
    machine.converse(ephemeral, "Build the shop.", *script)
    records = map(json.loads, machine.ecphora("export").splitlines())
    attempts = {record["action"]: record["reward"] for record in records if "action" in record}
    assert attempts == {"pnpm-x build": 0}  # its output shows that it failed


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_a_client_works_on_when_ecphora_is_gone_and_an_import_fills_the_gap(machine, program):
    machine.install(program)
    machine.break_installed_commands()
    _, after = machine.converse(program, "Add it up.", program.shell("expr 1200 + 34"), "Done.")
    assert "1234" in text_of(after)

    machine.ecphora("import", machine.home / program.home)
    machine.install(program)
    [request] = machine.converse(program.resumed(), "Find the cause.", CAUSE)
    assert "1234" in text_of(request)
    assert imported(machine, program) == ["Add it up.", "Done.", "Find the cause.", CAUSE]
