"""Choose the passages of a user's prompt that are worth remembering in later conversations."""

import re

from ecphora.language.consequence import CODE_BLOCK, consequence, has_question_or_request
from ecphora.language.sentences import sentences

_MAX_PASSAGE_CHARS = 1000
_PARAGRAPHS_AT_EACH_END = 3


# An instruction that only makes sense in this conversation. Either it points at something on the
# screen ("no, don't change that"), or it is temporary ("skip the tests for now").
_TEMPORARY_INSTRUCTION = re.compile(
    r"""\W*+(?>(?:(?:no|nope|wrong|actually|ok|okay|please|just|and|but)\b\W*+)*)(?:
      (?:(?:don't|do\ not|stop)\ \w+|not|make|do|put|call|change|move|leave)
      \ (?:it|that|this|them|those|these)\b
    | (?:don't|do\ not|stop|avoid|keep|leave|skip)\b
      .*\b(?:for\ (?:now|the\ moment)|this\ time|this\ once|right\ now|yet\W*$)
    )""",
    re.VERBOSE,
)
# Wording that introduces steps, as in "Always release like this: ...". The requests that follow are
# then part of a lasting rule, so they are kept.
_INTRODUCES_STEPS = re.compile(
    r":\s*\n|\b(?:steps|as follows|like (?:this|so))\b|[.\n]\s*then\b", re.I
)


def passages_to_capture(prompt: str) -> list[str]:
    """The passages to offer to `capture`, each exactly as it was written."""
    return [
        kept for passage in _candidate_passages(prompt) if (kept := _without_current_task(passage))
    ]


def _candidate_passages(prompt: str) -> list[str]:
    """A short prompt as one passage, or the first and last few paragraphs of a long one.

    A long prompt is usually a pasted log or file, with the user's own words before or after it.
    """
    if len(prompt) <= _MAX_PASSAGE_CHARS:
        return [prompt]
    paragraphs = re.split(r"\n\s*\n", CODE_BLOCK.sub("\n\n", prompt).strip())
    del paragraphs[_PARAGRAPHS_AT_EACH_END:-_PARAGRAPHS_AT_EACH_END]
    passages = []
    for paragraph in paragraphs:
        lines = paragraph.splitlines()
        is_short = len(paragraph) <= _MAX_PASSAGE_CHARS
        passages += [paragraph] if is_short else [lines[0], lines[-1]]
    return [passage for passage in dict.fromkeys(passages) if len(passage) <= _MAX_PASSAGE_CHARS]


def _without_current_task(passage: str) -> str:
    """The passage without the requests at its start and end, or "" if nothing lasting is left.

    "Fix the login page. Always use pnpm." becomes "Always use pnpm.". A stored request could make a
    later agent do that task again.
    """
    spans = [
        (start, end)
        for start, end in sentences(passage)
        if not _is_only_for_now(passage[start:end])
    ]
    # `consequence` is above 0 for a text that states something lasting, such as a rule or decision.
    if not spans or not consequence(passage):
        return ""
    (start, _), (_, end) = spans[0], spans[-1]
    part = passage[start:] if _INTRODUCES_STEPS.search(passage, start) else passage[start:end]
    return part if consequence(part) else ""


def _is_only_for_now(sentence: str) -> bool:
    if _TEMPORARY_INSTRUCTION.match(sentence.lower().replace("’", "'")):
        return True
    return has_question_or_request(sentence) and not consequence(sentence)
