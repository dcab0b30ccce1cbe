"""A model that follows a script, behind the APIs of Anthropic, OpenAI (Responses) and Gemini.

A step of the script is a text to say, or a tool to call as `[name, arguments]`, or several of those
in one answer as `{"parts": [...]}`. Only a request that offers tools takes a step: the others are a
client's chores, such as finding a title.
"""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

PORT = 8099  # always free, since each run has a network of its own
FILL_CONTEXT = "echo fill the context"  # the answer with this command says that no room is left


class MockModel(ThreadingHTTPServer):
    def __init__(self, script):
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.script = list(script)
        self.requests = []  # those that took a step

    def next_step(self, request):
        if not request.get("tools"):
            return "Noted."
        self.requests.append(request)
        return self.script.pop(0) if self.script else "The script has ended."


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "count" in self.path.lower():
            self._send_json({"input_tokens": 1, "totalTokens": 1})
        elif "/messages" in self.path:
            self._send_events(_anthropic_events(self.server.next_step(request)))
        elif "/responses" in self.path:
            self._send_events(_openai_events(self.server.next_step(request)))
        elif "stream" in self.path:
            self._send_events([_gemini_response(self.server.next_step(request))])
        else:
            self._send_json(_gemini_response(self.server.next_step(request)))

    def do_GET(self):
        self._send_json({"data": [], "models": []})

    def log_message(self, *_):
        pass

    def _send_json(self, value):
        self._send("application/json", json.dumps(value))

    def _send_events(self, events):
        lines = []
        for event in events:
            lines += [f"event: {event['type']}"] if "type" in event else []
            lines += [f"data: {json.dumps(event)}", ""]
        self._send("text/event-stream", "\n".join(lines) + "\n")

    def _send(self, content_type, text):
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.end_headers()
        self.wfile.write(text.encode())


def _anthropic_events(step):
    usage = _usage(step)
    message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": "mock"}
    events = [{"type": "message_start", "message": {**message, "content": [], "usage": usage}}]
    for index, part in enumerate(_parts(step)):
        if isinstance(part, str):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}
        else:
            block = {"type": "tool_use", "id": _new_id("toolu"), "name": part[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part[1])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    ending = {"stop_reason": "end_turn" if isinstance(_parts(step)[-1], str) else "tool_use"}
    return [
        *events,
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai_events(step):
    response = {"id": _new_id("resp"), "usage": _usage(step)}
    items = map(_openai_item, _parts(step))
    return [
        {"type": "response.created", "response": response},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": response},
    ]


def _openai_item(part):
    """A tool's name may be "NAMESPACE.NAME". A text in place of arguments is for a custom tool."""
    if isinstance(part, str):
        content = [{"type": "output_text", "text": part}]
        return {"type": "message", "role": "assistant", "content": content}
    namespace, _, name = part[0].rpartition(".")
    item = {"call_id": _new_id("call"), "name": name, "namespace": namespace or None}
    if isinstance(part[1], str):
        return item | {"type": "custom_tool_call", "input": part[1]}
    return item | {"type": "function_call", "arguments": json.dumps(part[1])}


def _gemini_response(step):
    parts = [
        {"text": part}
        if isinstance(part, str)
        else {"functionCall": {"name": part[0], "args": part[1]}}
        for part in _parts(step)
    ]
    return {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}


def _parts(step):
    return step["parts"] if isinstance(step, dict) else [step]


def _usage(step):
    tokens = 990_000 if FILL_CONTEXT in str(step) else 1
    return {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}


def _new_id(prefix):
    return f"{prefix}_{uuid4().hex}"
