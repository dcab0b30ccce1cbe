"""Ask an OpenAI-compatible chat endpoint for JSON. Only graph/enrichment.py uses this."""

import http.client
import json
import os
import re
import time
from contextlib import closing
from urllib.parse import urlsplit

from ecphora.errors import InputError, ModelError

TIMEOUT = 60.0  # seconds
_MAX_REPLY_BYTES = 1_000_000
_MAX_ERROR_CHARS = 200  # how much of the endpoint's error message is quoted
_BAD_REQUEST_STATUSES = (400, 413, 422)  # the endpoint works, but refused this request
# The reasoning that some models write before their answer: "<think>Let me see.</think>". Some
# servers leave out the opening tag. If there is no closing tag, the whole text is reasoning.
_REASONING = re.compile(r".*</(?:think|thinking|reasoning)>|\s*<think.*", re.DOTALL)


class UnusableAnswerError(ModelError):
    """The endpoint refused the request or gave no JSON. Another text may still succeed."""


def ask(url: str, model: str, instructions: str, text: str) -> object:
    """Send `text` to the model, and return the JSON in its answer. No JSON is a `ModelError`."""
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
    status, reply = _post(url, json.dumps({"model": model, "messages": messages}).encode())
    if status != 200:
        error_type = UnusableAnswerError if status in _BAD_REQUEST_STATUSES else ModelError
        raise error_type(
            f"The enrichment endpoint answered with status {status}{_error_detail(reply)}: check "
            "enrich_url, enrich_model and $ECPHORA_ENRICH_KEY."
        )
    content = _content(reply)
    if reasoning := _REASONING.match(content):
        content = content[reasoning.end() :]
    # Models often put their JSON in a code fence or a sentence, so start at the first bracket.
    bracket_positions = [content.index(bracket) for bracket in "{[" if bracket in content]
    try:
        start = min(bracket_positions)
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


def _error_detail(reply: bytes) -> str:
    """The endpoint's error message in brackets, with the API key masked in case it is echoed."""
    message = " ".join(reply.decode(errors="replace").split())
    if key := _api_key():
        message = message.replace(key, "***")
    return f" ({message[:_MAX_ERROR_CHARS]})" if message else ""


def _api_key() -> str:
    return os.environ.get("ECPHORA_ENRICH_KEY", "").strip()


def _post(url: str, body: bytes) -> tuple[int, bytes]:
    """POST to the chat endpoint, and return the status and the body of the reply.

    Redirects are not followed, so the text and the API key go only to the host that the user set.
    """
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https"):
        raise InputError("The setting enrich_url must be a URL such as http://localhost:11434/v1.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    headers = {"Content-Type": "application/json"}
    if key := _api_key():
        headers["Authorization"] = f"Bearer {key}"
    is_https = parts.scheme == "https"
    connection_type = http.client.HTTPSConnection if is_https else http.client.HTTPConnection
    deadline = time.monotonic() + TIMEOUT
    try:
        with closing(connection_type(host, port, timeout=TIMEOUT)) as connection:
            connection.request("POST", f"{path}?{parts.query}".rstrip("?"), body, headers)
            response, reply = connection.getresponse(), b""
            while len(reply) < _MAX_REPLY_BYTES and (chunk := response.read1(65536)):
                if time.monotonic() > deadline:
                    raise TimeoutError
                reply += chunk
            return response.status, reply
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise ModelError(
            f"The enrichment endpoint at {host} did not answer ({type(error).__name__}): "
            "check that it is running."
        ) from None
