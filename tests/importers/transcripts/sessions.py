"""Write transcripts as the clients do. tests/clients/real has those of the real clients."""

import json
import re
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from uuid import UUID

import apsw

MARCH = datetime(2025, 3, 1, 9, tzinfo=UTC)
ID = str(UUID(int=1))


def json_lines(lines):
    return "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)


def folder_name(folder):
    return re.sub("[^A-Za-z0-9]", "-", str(folder))


class Session:
    """One of Claude Code's."""

    def __init__(self, folder, id=ID, start=MARCH):
        self.folder, self.id, self.now = str(folder), id, start
        self.lines, self.parent = [], None

    def add(self, type, **fields):
        self.now += timedelta(seconds=1)
        uuid = f"{self.id}-{len(self.lines)}"
        place = {"uuid": uuid, "parentUuid": self.parent, "isSidechain": False}
        setting = {"sessionId": self.id, "cwd": self.folder, "gitBranch": "main"}
        self.lines.append(place | setting | {"type": type, "timestamp": str(self.now)} | fields)
        self.parent = uuid
        return self

    def user(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def agent(self, content, **fields):
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        return self.add("assistant", message={"role": "assistant", "content": blocks}, **fields)

    def tool(self, output="done", **fields):
        self.agent([{"type": "tool_use", "name": "Bash", "input": {}}])
        return self.user([{"type": "tool_result", "content": output}], **fields)

    def talk(self, *texts):
        """Prompts and replies, in turn."""
        for position, text in enumerate(texts):
            (self.agent if position % 2 else self.user)(text)
        return self

    def save(self, home):
        return _save(home / "projects" / folder_name(self.folder) / f"{self.id}.jsonl", self.lines)


def uuid7(at):
    """An id as Codex makes them, which starts with its time."""
    return str(UUID(int=int(at.timestamp() * 1000) << 80 | 7 << 76 | 2 << 62))


class Rollout:
    """With `ordinal=None`, it is in Codex's legacy layout."""

    def __init__(self, folder, start=MARCH, ordinal=0, **session):
        self.now, self.start, self.ordinal, self.lines = start, start, ordinal, []
        self.id = session.setdefault("id", uuid7(start))
        instructions = {"base_instructions": {"text": "You are a coding agent"}}
        self.add("session_meta", cwd=str(folder), git={"branch": "main"}, **instructions, **session)
        self.item("developer", "<recalled-memories>Recalled</recalled-memories>")
        self.item("user", "# AGENTS.md instructions for /shop\n\nBe brief")

    def add(self, kind, **payload):
        self.now += timedelta(seconds=1)
        self.lines.append({"timestamp": self.now.isoformat(), "type": kind, "payload": payload})
        if self.ordinal is not None:
            self.lines[-1]["ordinal"], self.ordinal = self.ordinal, self.ordinal + 1
        return self

    def item(self, role, text):
        return self.add("response_item", type="message", role=role, content=[{"text": text}])

    def say(self, role, text):
        kind = "user" if role == "user" else "agent"
        if self.ordinal is None:
            self.add("event_msg", type=f"{kind}_message", message=text)
        else:
            item = {"type": f"{kind.title()}Message", "content": [{"text": text}]}
            self.add("event_msg", type="item_completed", item=item)
        return self.item(role, text)

    def tool(self):
        self.add("response_item", type="function_call", name="exec_command")
        return self.add("response_item", type="function_call_output", output="done")

    def talk(self, prompt, reply, began=None):
        self.add("event_msg", type="task_started", turn_id=uuid7(began or self.now))
        self.add("turn_context", summary="auto").say("user", prompt).say("assistant", reply)
        return self.add("event_msg", type="task_complete", last_agent_message=reply)

    def save(self, home, suffix=""):
        name = f"{self.start:%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S}-{self.id}{suffix}.jsonl"
        return _save(home / "sessions" / name, self.lines)


class GeminiChat:
    def __init__(self, folder, kind="main"):
        self.now, self.folder = MARCH, str(folder)
        project_hash = sha256(self.folder.encode()).hexdigest()
        self.lines = [{"sessionId": ID, "projectHash": project_hash, "kind": kind}]

    def add(self, type, content, **fields):
        self.now += timedelta(seconds=1)
        message = {"id": f"m{len(self.lines)}", "timestamp": self.now.isoformat(), "type": type}
        self.lines += [message | {"content": content} | fields, {"$set": {"lastUpdated": "now"}}]
        return self

    def user(self, *texts, **fields):
        return self.add("user", [{"text": text} for text in texts], **fields)

    def agent(self, text, **fields):
        return self.add("gemini", text, model="gemini", **fields)

    def tool(self):
        """The agent's last message is written again, with the call."""
        call = {"name": "run_shell_command", "description": "This tool executes a command"}
        self.lines.append(self.lines[-2] | {"toolCalls": [call]})
        return self.add("user", [{"functionResponse": {"response": {"output": "done"}}}])

    def save(self, home):
        path = _save(home / "tmp/shop/chats/session-2025-03-01T09-00-00000000.jsonl", self.lines)
        (home / "tmp/shop/.project_root").write_text(self.folder)
        return path


class OpencodeDatabase:
    """It stays open, as while opencode runs, so its writes are only in its log."""

    def __init__(self, home):
        home.mkdir(parents=True, exist_ok=True)
        self.path, self.now, self.rows = home / "opencode.db", MARCH, 0
        self.connection = apsw.Connection(str(self.path))
        self.connection.pragma("journal_mode", "wal")
        self.connection.execute("""
            CREATE TABLE session (id, parent_id, directory, time_created, permission, revert);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, data);
            CREATE TABLE credential (value);
            INSERT INTO credential VALUES ('hunter2');
        """)

    def insert(self, table, *values):
        self.rows += 1
        id = f"{table}{self.rows:04}"
        marks = ", ?" * len(values)
        self.connection.execute(f"INSERT INTO {table} VALUES (?{marks})", [id, *values])
        return id

    def tick(self):
        self.now += timedelta(seconds=1)
        return int(self.now.timestamp() * 1000)

    def session(self, folder, parent=None, permission=None):
        self.id = self.insert("session", parent, str(folder), self.tick(), permission, None)
        return self

    def say(self, role, *parts, **fields):
        self.last = self.insert(
            "message", self.id, self.tick(), json.dumps({"role": role} | fields)
        )
        for part in parts:
            part = {"type": "text", "text": part} if isinstance(part, str) else part
            self.insert("part", self.last, json.dumps(part))
        return self


def _save(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json_lines(lines))
    return path
