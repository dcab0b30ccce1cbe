"""Ask an OpenAI-compatible chat endpoint for JSON. Only enrichment uses this."""

import http.client
import json
import os
import time
from contextlib import closing
from urllib.parse import urlsplit

from ecphora.errors import InputError, ModelError

TIMEOUT = 60.0  # seconds
_LONGEST_REPLY = 1_000_000  # bytes
_TEXT_REFUSED = (400, 413, 422)  # asking again would not help


def ask(url: str, model: str, instructions: str, text: str) -> object:
    """The JSON in the model's answer, or None. It is a `ModelError` if no answer comes."""
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
    status, reply = _post(url, json.dumps({"model": model, "messages": messages}).encode())
    if status in _TEXT_REFUSED:
        return None
    if status != 200:
        raise ModelError(
            f"The enrichment endpoint answered with status {status}: check enrich_url, "
            "enrich_model and $ECPHORA_ENRICH_KEY."
        )
    try:
        content = json.loads(reply)["choices"][0]["message"]["content"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ModelError(
            "The enrichment endpoint gave no chat completion: check enrich_url."
        ) from None
    try:  # models like to wrap their JSON in a fence or a sentence
        start = min(place for mark in "{[" if (place := content.find(mark)) >= 0)
        return json.JSONDecoder().raw_decode(content, start)[0]
    except (ValueError, AttributeError, RecursionError):
        return None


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
    if key := os.environ.get("ECPHORA_ENRICH_KEY", "").strip():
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
