"""`capture`: store a text only if it seems worth keeping, such as a prompt that a hook saw.

The decision is made by rules alone, so a rejected text is never embedded.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ecphora import checks, memories, settings
from ecphora.core import Engine
from ecphora.core.records.base import is_id
from ecphora.core.records.memories import CAPTURED_TAG
from ecphora.core.results import Memory
from ecphora.language.codes import pack_codes, unpack_codes
from ecphora.language.consequence import DECISION, consequence, has_question_or_request
from ecphora.language.quotations import without_quoted_instructions
from ecphora.language.secrets import mask_data, mask_secrets
from ecphora.language.words import terms
from ecphora.memories.appraisal import appraise, novelty
from ecphora.memories.notes import Note, check_note
from ecphora.memories.salience import salience

# Matches output of `context` that has come back as input: a <recalled-memories> block, a block that
# was cut short, or one line from a block, such as "- [... id 0123456789abcdef] ...". Capturing that
# output would store its memories a second time.
_RECALLED_TEXT = re.compile(
    r"<recalled-memories\b.*?(?:</recalled-memories>|\Z)|</recalled-memories>"
    r"|^[ >]*- \[[^\]\n]{0,300}\bid [0-9a-f]{16}\b[^\n]*",
    re.DOTALL | re.MULTILINE,
)
# Matches a keep-alive message, which may follow a timestamp: "2025-01-01T10:00Z heartbeat".
_HEARTBEAT = re.compile(r"[\W\dTZ]{0,40}(?:heart-?beat|keep-?alive|ping|pong)\b", re.IGNORECASE)
_PLEASANTRY = re.compile(r"\W*(?:hi|hey|hello|good|great|thanks?|perfect|nice)\b", re.IGNORECASE)
# A text with fewer distinct terms is chatter, unless it states a rule, a decision or a fact.
_MIN_TERMS = 6
_MAX_CHARS_JUDGED = 2000  # only this much of a text is read for its novelty and its term count


def capture(engine: Engine, text: str, arguments: Mapping[str, Any]) -> Memory | None:
    """Store a text if it is salient enough. Returns None if it was not stored.

    Secrets are masked, and instructions that the text only quotes are removed. `arguments` are the
    other arguments of `remember`.
    """
    if isinstance(text, str) and len(text) <= settings.MAX_TEXT_CHARS:
        text = _RECALLED_TEXT.sub("", text).strip() if _RECALLED_TEXT.search(text) else text
        text = without_quoted_instructions(text)
        if not text.strip():
            return None
    note = check_note({**arguments, "text": text}, engine.zone)
    threshold = 0.0 if note.pinned else engine.settings.capture_threshold
    is_rated_by_caller = note.importance is not None or note.valence is not None
    if threshold and not is_rated_by_caller and _is_chatter(note.text):
        return None
    note = _mask_and_tag(note)
    appraisal = appraise(note)
    with engine.view() as view:
        if view.index.memories.row(note.id) is None:
            term_codes = unpack_codes(pack_codes(terms(note.text[:_MAX_CHARS_JUDGED])))
            novelty_score = novelty(view, term_codes)
            if salience(0.0, appraisal.consequence, novelty_score, appraisal.valence) < threshold:
                return None
        elif view.status(note.id) == "forgotten":
            return None  # only an explicit `remember` overrules the user's `forget`

    return memories.store_notes(engine, [note])[0]


def _is_chatter(text: str) -> bool:
    """Whether a text is an acknowledgement, a heartbeat, a question or a request.

    Chatter is dropped even if it is emotional, as in "Perfect, thanks so much!".
    """
    if "HEARTBEAT_OK" in text:
        return True
    consequence_score = consequence(text)
    if consequence_score < DECISION and _HEARTBEAT.match(text):
        return True
    is_trivial = _PLEASANTRY.match(text) or len(set(terms(text[:_MAX_CHARS_JUDGED]))) < _MIN_TERMS
    return not consequence_score and bool(is_trivial or has_question_or_request(text))


def _mask_and_tag(note: Note) -> Note:
    """The note with the secrets in its fields masked, and with the tag "captured"."""
    return replace(
        note,
        text=mask_secrets(note.text),
        because=tuple(cause if is_id(cause) else mask_secrets(cause) for cause in note.because),
        source=note.source and mask_secrets(note.source),
        context=mask_data(note.context),
        data=note.data and checks.json_data(mask_data(json.loads(note.data))),
        tags=tuple(dict.fromkeys((*note.tags, CAPTURED_TAG))),
    )
