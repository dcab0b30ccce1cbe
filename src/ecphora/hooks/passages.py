"""Choose the passages of a user's prompt that may be worth remembering in later conversations."""

import re

from ecphora.language.kinds import CODE_BLOCK, may_last

_MAX_PASSAGE_CHARS = 1000
_PARAGRAPHS_AT_EACH_END = 3


def passages_to_capture(prompt: str) -> list[str]:
    """The passages to offer to `capture`, each exactly as it was written.

    `capture` has the last word. A routine prompt is left out here only to save queueing it on disk.
    """
    return list(filter(may_last, _candidate_passages(prompt)))


def _candidate_passages(prompt: str) -> list[str]:
    """A short prompt as one passage, or the first and last few paragraphs of a long one.

    A long prompt is usually a pasted log or file, with the user's own words before or after it.
    """
    if len(prompt) <= _MAX_PASSAGE_CHARS:
        return [prompt]
    paragraphs = re.split(r"\n\s*\n", re.sub(CODE_BLOCK, "\n\n", prompt).strip())
    del paragraphs[_PARAGRAPHS_AT_EACH_END:-_PARAGRAPHS_AT_EACH_END]
    passages = []
    for paragraph in paragraphs:
        lines = paragraph.splitlines()
        is_short = len(paragraph) <= _MAX_PASSAGE_CHARS
        passages += [paragraph] if is_short else [lines[0], lines[-1]]
    return [passage for passage in dict.fromkeys(passages) if len(passage) <= _MAX_PASSAGE_CHARS]
