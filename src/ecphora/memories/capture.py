"""`capture`: store a text only if it seems worth keeping.

The kinds of its sentences decide. Plain chatter is known by its wording, and is never embedded.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ecphora import checks, settings
from ecphora.core import Engine
from ecphora.core.records.base import is_id
from ecphora.core.records.memories import CAPTURED_TAG, Entry
from ecphora.core.results import Memory
from ecphora.language.codes import pack_codes, unpack_codes
from ecphora.language.kinds import may_last
from ecphora.language.prompts import without_recalled_text
from ecphora.language.quotations import without_quoted_instructions
from ecphora.language.secrets import mask_data, mask_secrets
from ecphora.language.words import terms
from ecphora.memories.appraisal import novelty
from ecphora.memories.embedding import votes_on_kinds
from ecphora.memories.notes import Note, check_note
from ecphora.memories.remember import Prepared, prepare, store_notes
from ecphora.memories.salience import salience
from ecphora.memories.sentence_kinds import Sentence, read_sentences, unpack_sentences

# Some agent frameworks send a prompt on a timer, which has this word and reads like a set of rules.
_HEARTBEAT_TOKEN = "HEARTBEAT_OK"
_MAX_CHARS_JUDGED = 2000  # only this much of a text is read for its novelty


def capture(engine: Engine, text: str, arguments: Mapping[str, Any]) -> Memory | None:
    """Store a text if it states something that lasts. Returns None if it was not stored.

    Secrets are masked, and instructions that the text only quotes are removed. `arguments` are the
    other arguments of `remember`.
    """
    if isinstance(text, str) and len(text) <= settings.MAX_TEXT_CHARS:
        text = without_quoted_instructions(without_recalled_text(text))
        if not text.strip():
            return None
    note = check_note({**arguments, "text": text}, engine.zone)
    threshold = 0.0 if note.pinned else engine.settings.capture_threshold
    is_rated_by_caller = note.importance is not None or note.valence is not None
    must_last = threshold > 0 and not is_rated_by_caller
    if must_last and _is_plain_chatter(engine, note.text):
        return None

    note = _mask_and_tag(note)
    [item] = prepare(engine, [note])
    sentences = _sentences_of(engine, item)
    if must_last and not any(sentence.lasts for sentence in sentences):
        return None
    appraisal = item.appraisal
    with engine.view() as view:
        if view.index.memories.row(note.id) is None:
            term_codes = unpack_codes(pack_codes(terms(note.text[:_MAX_CHARS_JUDGED])))
            novelty_score = novelty(view, term_codes)
            if salience(0.0, appraisal.consequence, novelty_score, appraisal.valence) < threshold:
                return None
        elif view.status(note.id) == "forgotten":
            return None  # only an explicit `remember` overrules the user's `forget`

    return store_notes(engine, [note], ready=[item])[0]


def _is_plain_chatter(engine: Engine, text: str) -> bool:
    """Whether a text's wording shows that nothing in it lasts, so that it need not be embedded."""
    if _HEARTBEAT_TOKEN in text or not may_last(text):
        return True
    return not (votes_on_kinds(engine) or any(sentence.lasts for sentence in read_sentences(text)))


def _sentences_of(engine: Engine, item: Prepared) -> list[Sentence]:
    """A text that is already stored is not embedded again, so its stored kinds are the better."""
    with engine.view() as view:
        stored = view.get(Entry, item.note.id)
    return unpack_sentences((stored and stored.analysis.sentences) or item.analysis.sentences)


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
