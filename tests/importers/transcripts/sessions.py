"""Write transcripts as Claude Code does. tests/clients/real has those of the real clients."""

import json
import re
from datetime import UTC, datetime, timedelta
from uuid import UUID

MARCH = datetime(2025, 3, 1, 9, tzinfo=UTC)
ID = str(UUID(int=1))


def json_lines(lines):
    return "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)


def folder_name(folder):
    return re.sub("[^A-Za-z0-9]", "-", str(folder))


class Session:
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
        path = home / "projects" / folder_name(self.folder) / f"{self.id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json_lines(self.lines))
        return path
