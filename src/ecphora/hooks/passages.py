"""Choose the parts of a prompt that could matter in another conversation."""

import re

from ecphora.language.sentences import sentences
from ecphora.language.stakes import asks, consequence

_LONGEST_KEPT = 1000  # characters
_PARAGRAPHS_AT_EACH_END = 3

_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
# It points at something on the screen, or it holds only while the task lasts.
_OF_THE_MOMENT = re.compile(
    r"""\W*+(?>(?:(?:no|nope|wrong|actually|ok|okay|please|just|and|but)\b\W*+)*)(?:
      (?:(?:don't|do\ not|stop)\ \w+|not|make|do|put|call|change|move|leave)
      \ (?:it|that|this|them|those|these)\b
    | (?:don't|do\ not|stop|avoid|keep|leave|skip)\b
      .*\b(?:for\ (?:now|the\ moment)|this\ time|this\ once|right\ now|yet\W*$)
    )""",
    re.VERBOSE,
)
# The requests that follow are part of what is laid down.
_HAS_STEPS = re.compile(r":\s*\n|\b(?:steps|as follows|like (?:this|so))\b|[.\n]\s*then\b", re.I)


def worth_keeping(prompt: str) -> list[str]:
    """The passages to offer to `capture`, each exactly as it was written."""
    return [kept for passage in _passages(prompt) if (kept := _lasting_part(passage))]


def _passages(prompt: str) -> list[str]:
    """A short prompt whole. Of a long one, the paragraphs around what was pasted into it."""
    if len(prompt) <= _LONGEST_KEPT:
        return [prompt]
    paragraphs = re.split(r"\n\s*\n", _FENCED.sub("\n\n", prompt).strip())
    del paragraphs[_PARAGRAPHS_AT_EACH_END:-_PARAGRAPHS_AT_EACH_END]
    passages = []
    for paragraph in paragraphs:
        lines = paragraph.splitlines()
        passages += [paragraph] if len(paragraph) <= _LONGEST_KEPT else [lines[0], lines[-1]]
    return [passage for passage in dict.fromkeys(passages) if len(passage) <= _LONGEST_KEPT]


def _lasting_part(passage: str) -> str:
    """A passage without the day's task at either end, which a later agent might take up again."""
    lasting = [span for span in sentences(passage) if not _is_passing(passage[slice(*span)])]
    if not lasting or not consequence(passage):
        return ""
    start, end = lasting[0][0], lasting[-1][1]
    part = passage[start:] if _HAS_STEPS.search(passage, start) else passage[start:end]
    return part if consequence(part) else ""


def _is_passing(sentence: str) -> bool:
    if _OF_THE_MOMENT.match(sentence.lower().replace("’", "'")):
        return True
    return asks(sentence) and not consequence(sentence)
