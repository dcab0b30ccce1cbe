"""Tell what the user typed from what a client has added to it."""

import re

# Blocks that the client or Ecphora added to the user's words, such as <system-reminder>.
_INJECTED_BLOCK = re.compile(
    r"<(recalled-memories|system-reminder|task-notification|(?:local-)?command-[a-z]+|bash-[a-z]+"
    r"|ide_\w+|[a-z-]+-hook)\b.*?(?:</\1>|\Z)"
    r"|\A\s*# (?:Context from my IDE setup|Files mentioned by the user):"
    r".*?## My request for Codex:",
    re.DOTALL,
)
# What no person said to the agent: a command to the client ("/compact"), or a timer's keep-alive.
_UNSPOKEN = re.compile(r"/[\w:-]+|(?i:heartbeat)[\W\d]*|(?s:.*\bHEARTBEAT_OK\b.*)|")
# What Gemini CLI adds: the hooks' own text, and the files named with @.
_ADDED_BY_GEMINI = re.compile(
    r"<hook_context>[^<]*</hook_context>|--- Content from referenced files ---.*", re.DOTALL
)
# `opencode run` puts quotes around an argument that has a space, which would read as a quotation.
_QUOTED_ARGUMENT = re.compile(r'"((?>(?:\\"|[^"])*))"')


def spoken_prompt(text: str) -> str:
    """What the user said to the agent, in any client. It is empty if there was nothing."""
    prompt = _INJECTED_BLOCK.sub("", text).strip()
    return "" if _UNSPOKEN.fullmatch(prompt) else prompt


def typed_in_gemini(text: str) -> str:
    return _ADDED_BY_GEMINI.sub("", text).strip()


def typed_after_opencode_run(text: str) -> str:
    if quoted := _QUOTED_ARGUMENT.match(text):
        return quoted[1].replace('\\"', '"') + text[quoted.end() :]
    return text
