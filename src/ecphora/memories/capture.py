"""`capture`: decide whether a text that nobody asked to keep is worth keeping.

The decision uses rules alone, so a text that is refused costs no call to the model.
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

# Text that `context` put in a prompt and that has come back: a whole block, a block that was cut
# short, or one line quoted from a block. Capturing it would store memories twice.
_OWN_CONTEXT = re.compile(
    r"<recalled-memories\b.*?(?:</recalled-memories>|\Z)|</recalled-memories>"
    r"|^[ >]*- \[[^\]\n]{0,300}\bid [0-9a-f]{16}\b[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_HEARTBEAT = re.compile(r"[\W\dTZ]{0,40}(?:heart-?beat|keep-?alive|ping|pong)\b", re.IGNORECASE)
_PLEASANTRY = re.compile(r"\W*(?:hi|hey|hello|good|great|thanks?|perfect|nice)\b", re.IGNORECASE)
# A shorter text is chatter unless it states a rule, a decision or a fact.
_MIN_TERMS = 6
_CHARS_READ = 2000  # from the start of a text, to judge its novelty and length


def capture(engine: Engine, text: str, arguments: Mapping[str, Any]) -> Memory | None:
    """Keep a text, without its secrets and what it only quotes, if it is salient enough."""
    if isinstance(text, str) and len(text) <= settings.MAX_TEXT_CHARS:
        text = _OWN_CONTEXT.sub("", text).strip() if _OWN_CONTEXT.search(text) else text
        text = without_quoted_instructions(text)
        if not text.strip():
            return None
    note = check_note({**arguments, "text": text}, engine.zone)
    threshold = 0.0 if note.pinned else engine.settings.capture_threshold
    if threshold and note.importance is None and note.valence is None and _is_chatter(note.text):
        return None
    note = _masked(note)
    appraisal = appraise(note)
    with engine.view() as view:
        if view.index.memories.row(note.id) is None:
            novelty_score = novelty(view, unpack_codes(pack_codes(terms(note.text[:_CHARS_READ]))))
            if salience(0.0, appraisal.consequence, novelty_score, appraisal.valence) < threshold:
                return None
        elif view.status(note.id) == "forgotten":
            return None  # only an explicit `remember` overrules the user's `forget`

    return memories.store_notes(engine, [note])[0]


def _is_chatter(text: str) -> bool:
    """Whether a text is an acknowledgement, a heartbeat, a question or a request.

    These are dropped however emotional they are, as in "Perfect, thanks so much!".
    """
    if "HEARTBEAT_OK" in text:
        return True
    consequence_score = consequence(text)
    if consequence_score < DECISION and _HEARTBEAT.match(text):
        return True
    is_trivial = _PLEASANTRY.match(text) or len(set(terms(text[:_CHARS_READ]))) < _MIN_TERMS
    return not consequence_score and bool(is_trivial or has_question_or_request(text))


def _masked(note: Note) -> Note:
    return replace(
        note,
        text=mask_secrets(note.text),
        because=tuple(cause if is_id(cause) else mask_secrets(cause) for cause in note.because),
        source=note.source and mask_secrets(note.source),
        context=mask_data(note.context),
        data=note.data and checks.json_data(mask_data(json.loads(note.data))),
        tags=tuple(dict.fromkeys((*note.tags, CAPTURED_TAG))),
    )
