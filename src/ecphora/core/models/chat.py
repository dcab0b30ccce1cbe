"""Ask an OpenAI-compatible chat endpoint for JSON. Only enrichment uses this."""

import http.client
import json
import os
import re
import time
from contextlib import closing
from urllib.parse import urlsplit

from ecphora.errors import InputError, ModelError

TIMEOUT = 60.0  # seconds
_LONGEST_REPLY = 1_000_000  # bytes
_LONGEST_REASON = 200  # characters of the endpoint's own account of an error
_BAD_REQUEST = (400, 413, 422)
# A reasoning model thinks aloud first. Some servers leave out the opening tag.
_THOUGHTS = re.compile(r".*</(?:think|thinking|reasoning)>|\s*<think.*", re.DOTALL)


class UnusableAnswerError(ModelError):
    """The endpoint answered, but not with JSON. The cause may be the text, or the set-up."""


def ask(url: str, model: str, instructions: str, text: str) -> object:
    """The JSON in the model's answer. It is a `ModelError` if there is none."""
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
    status, reply = _post(url, json.dumps({"model": model, "messages": messages}).encode())
    if status != 200:
        kind = UnusableAnswerError if status in _BAD_REQUEST else ModelError
        raise kind(
            f"The enrichment endpoint answered with status {status}{_reason(reply)}: check "
            "enrich_url, enrich_model and $ECPHORA_ENRICH_KEY."
        )
    content = _content(reply)
    if thoughts := _THOUGHTS.match(content):
        content = content[thoughts.end() :]
    try:  # models like to wrap their JSON in a fence or a sentence
        start = min(place for mark in "{[" if (place := content.find(mark)) >= 0)
        return json.JSONDecoder().raw_decode(content, start)[0]
    except (ValueError, RecursionError):
        raise UnusableAnswerError(
            f"The enrichment endpoint's model, {model}, gave no JSON: choose another enrich_model."
        ) from None


def _content(reply: bytes) -> str:
    """The text of a chat completion, which may come as a list of parts."""
    try:
        content = json.loads(reply)["choices"][0]["message"]["content"] or ""
        if isinstance(content, str):
            return content
        return "".join(part["text"] for part in content if part.get("type", "text") == "text")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ModelError(
            "The enrichment endpoint gave no chat completion: check enrich_url."
        ) from None


def _reason(reply: bytes) -> str:
    """What the endpoint says is wrong, in brackets, without the key that it may repeat."""
    said = " ".join(reply.decode(errors="replace").split())
    if key := _key():
        said = said.replace(key, "***")
    return f" ({said[:_LONGEST_REASON]})" if said else ""


def _key() -> str:
    return os.environ.get("ECPHORA_ENRICH_KEY", "").strip()


def _post(url: str, body: bytes) -> tuple[int, bytes]:
    """No redirect is followed, so the text and the key go only where the user said."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https"):
        raise InputError("The setting enrich_url must be a URL such as http://localhost:11434/v1.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    headers = {"Content-Type": "application/json"}
    if key := _key():
        headers["Authorization"] = f"Bearer {key}"
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    deadline = time.monotonic() + TIMEOUT
    try:
        with closing(kind(host, port, timeout=TIMEOUT)) as connection:
            connection.request("POST", f"{path}?{parts.query}".rstrip("?"), body, headers)
            response, reply = connection.getresponse(), b""
            while len(reply) < _LONGEST_REPLY and (piece := response.read1(65536)):
                if time.monotonic() > deadline:
                    raise TimeoutError
                reply += piece
            return response.status, reply
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise ModelError(
            f"The enrichment endpoint at {host} did not answer ({type(error).__name__}): "
            "check that it is running."
        ) from None
