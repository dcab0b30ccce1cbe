"""Whatever is changed in a transcript, the import goes on, and the file beside it is read."""

import json
import os
from random import Random

import pytest

from ecphora import Brain
from ecphora.importers import import_into
from tests.importers.transcripts.sessions import (
    MARCH,
    GeminiChat,
    OpencodeDatabase,
    Rollout,
    Session,
    json_lines,
    uuid7,
)

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "40"))
VALUES = [None, True, 0, -1, 1e308, 10**30, "", " ", "\0", "\ud83d", "../..", "x" * 5000, [], {}]
VALUES += [[None], [[]], [{}], {"type": []}, "0001-01-01", "9999-12-31T23:59:59-23:00"]


def changed(value, random):
    """The value with one part of it replaced or removed."""
    if not (isinstance(value, dict | list) and value) or random.random() < 0.1:
        return random.choice(VALUES)
    value = value.copy()
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if random.random() < 0.15:
        del value[key]
    else:
        value[key] = changed(value[key], random)
    return value


def claude_code(folder):
    session = Session(folder).user("Fix <private>it</private>").agent("Let me look.")
    session.tool(toolUseResult={"filePath": "a.py", "structuredPatch": []})
    session.add("attachment", attachment={"type": "queued_command", "prompt": "And test it"})
    session.agent("Done.", requestSessionId="origin", forkedFrom={"sessionId": "origin"})
    return session.user("Thanks", origin={"kind": "human"}).lines


def codex(folder):
    base = {"thread_id": uuid7(MARCH), "end_ordinal_exclusive": 5}
    rollout = Rollout(folder, history_base=base, forked_from_id="a", source="cli")
    rollout.add("event_msg", type="patch_apply_end", success=True, changes={"a.py": {}}).tool()
    return (
        rollout.talk("Fix it", "Done.")
        .add("event_msg", type="thread_rolled_back", num_turns=1)
        .talk("Go", "Ok.")
        .lines
    )


def gemini(folder):
    call = {"name": "replace", "status": "success", "args": {"file_path": "a.py"}}
    chat = GeminiChat(folder).user("Fix it", displayContent="Fix").agent("Hm", toolCalls=[call])
    return [*chat.agent("Done.", thoughts=[{}]).user("Go").lines, {"$rewindTo": "m7"}]


def assert_neighbour_is_read(folder, by_project):
    (folder / "z.md").write_text("The boiler is serviced in May.")
    with Brain(":memory:", embedder=None) as brain:
        import_into(brain, folder, by_project=by_project)
        assert any("boiler" in memory.text for memory in brain.memories())


@pytest.mark.parametrize("make_lines", [claude_code, codex, gemini])
def test_a_damaged_transcript_costs_only_itself(make_lines, project, write):
    for seed in range(ROUNDS):
        random, lines = Random(seed), make_lines(project)
        for _ in range(3):
            position = random.randrange(len(lines))
            lines[position] = changed(lines[position], random)
        content = bytearray(json_lines(map(json.dumps, lines)).encode())
        if seed % 4 == 0:
            content[random.randrange(len(content))] = random.randrange(256)
        assert_neighbour_is_read(write("in/a.jsonl", bytes(content)).parent, seed % 2 == 0)


def test_a_damaged_database_costs_only_itself(project, tmp_path):
    patch, reply = {"type": "patch", "files": ["a.py"]}, {"type": "text", "text": "Done."}
    for seed in range(ROUNDS):
        random, database = Random(seed), OpencodeDatabase(tmp_path / str(seed))
        parts = [changed(part, random) for part in (patch, reply | {"time": {"end": 1.7e12}})]
        database.session(project).say("user", changed(reply, random)).say("assistant", *parts)
        table = random.choice(["session", "message", "part"])
        column = random.choice(database.connection.pragma("table_info", table))[1]
        value = random.choice([None, 0, 1e308, "", "\0", b"\xff", "[]", "x" * 5000])
        database.connection.execute(f"UPDATE {table} SET {column} = ?", [value])
        database.connection.close()
        content = bytearray(database.path.read_bytes())
        for _ in range(seed % 3 * 30):
            content[random.randrange(100, len(content))] = random.randrange(256)
        path = tmp_path / "in" / "a.json"  # so that the folder is not taken for opencode's own
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        assert_neighbour_is_read(path.parent, seed % 2 == 0)
