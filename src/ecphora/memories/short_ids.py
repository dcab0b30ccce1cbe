"""The first digits of a memory's id, which a prompt shows and every verb takes in its place."""

import re
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ecphora.core import Engine, View
from ecphora.core.indexes.memories import ERASED
from ecphora.errors import InputError, NotFoundError
from ecphora.memories.notes import Note

T = TypeVar("T")

_ID_DIGITS = 16
_MIN_DIGITS = 6
# Beyond those that it takes to count the memories. Another memory then has the same short id once
# in 65,536 times at most.
_SPARE_DIGITS = 4
_SHORT_ID = re.compile(r"#?([0-9a-f]{6,16})")


def short_id(view: View, id: str) -> str:
    return id[: _digits_shown(view)]


def full_id(engine: Engine, given: T) -> T | str:
    """The id that a short id stands for. Anything else, such as a name, is returned as it is."""
    match = _SHORT_ID.fullmatch(given) if isinstance(given, str) else None
    if match is None:
        return given
    if len(digits := match[1]) == _ID_DIGITS:
        return digits
    with engine.view() as view:
        # One digit fewer is taken, since the brain may have grown after the id was shown.
        if len(digits) < _digits_shown(view) - 1:
            return given
        memories = view.index.memories
        dropped_bits = np.uint64(4 * (_ID_DIGITS - len(digits)))
        starts_so = memories.rows.values["id"].view(np.uint64) >> dropped_bits == int(digits, 16)
        ids = memories.ids_of(np.flatnonzero(starts_so & (memories.status.values < ERASED)))
    if len(ids) > 1:
        raise InputError(f"The id {digits} is short for {' and '.join(ids)}: give one in full.")
    return ids[0] if ids else given


def with_full_ids(engine: Engine, note: Note) -> Note:
    if not (note.replaces or note.because):
        return note
    causes = tuple(full_id(engine, cause) for cause in note.because)
    for cause in causes:
        if cause.startswith("#") and _SHORT_ID.fullmatch(cause):
            raise NotFoundError(
                f"There is no memory with the id {cause} in the brain {engine.name}."
            )
    return replace(note, replaces=full_id(engine, note.replaces), because=causes)


def _digits_shown(view: View) -> int:
    return max(_MIN_DIGITS, len(f"{len(view.index.memories):x}") + _SPARE_DIGITS)
