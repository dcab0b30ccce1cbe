"""Small exports of each product, written for these tests."""

from datetime import UTC, datetime

MARCH = datetime(2025, 3, 25, 9, 16, tzinfo=UTC)
NOW = int(MARCH.timestamp())


def wrapped(*parts):
    return "\ue200" + "\ue202".join(parts) + "\ue201"


def node(parent, role, *parts, kind="text", **more):
    content = {"content_type": kind, "parts": parts}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, **more}}


def chatgpt(*replies):
    nodes = {"0": node(None, "user", "Where should we eat?")}
    for number, reply in enumerate(replies, start=1):
        nodes[str(number)] = node(str(number - 1), "assistant", reply)
    return {"id": "one", "create_time": NOW, "current_node": str(len(replies)), "mapping": nodes}


def claude_message(id, parent, sender, text, **more):
    return {"uuid": id, "parent_message_uuid": parent, "sender": sender, "text": text, **more}


def claude(*messages, **more):
    return {"uuid": "u", "created_at": MARCH.isoformat(), "chat_messages": messages, **more}


def telegram_message(id, who, text, **more):
    return {
        "id": id,
        "type": "message",
        "date": f"2025-03-25T10:16:{id:02}",
        "date_unixtime": str(NOW + id),
        "from": who,
        "from_id": {"Ana": "user1", "Bo": "user2", "Cy": "user3"}[who],
        "text": text,
        **more,
    }


def telegram(*messages, **header):
    return {"name": "Ops", "type": "private_group", "id": 77, **header, "messages": messages}


def slack_message(second, user, text, **more):
    return {"type": "message", "user": user, "text": text, "ts": f"{NOW + second}.000200", **more}


SLACK_LISTS = {
    "users.json": [
        {"id": "U01", "name": "ana", "profile": {"real_name": "Ana Ruiz", "title": "Beekeeper"}},
        {"id": "U02", "name": "bo", "profile": {"real_name": ""}},
    ],
    "channels.json": [{"id": "C01", "name": "ops", "members": ["U01", "U02"]}],
}


def mem0(number, text, user="ana", **more):
    return {
        "id": f"{number:08}-0000-4000-8000-000000000000",
        "memory": text,
        "user_id": user,
        "metadata": None,
        "created_at": f"2025-03-25T02:16:{number:02}-07:00",
        "updated_at": None,
        **more,
    }
