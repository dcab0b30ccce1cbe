"""The causes and relations that a memory's text states, stored as ranges of its characters."""

import msgspec

Range = tuple[int, int]  # (start, end), for `text[start:end]`

# Prefixes of the labels by which memories and stored links are found. Each is followed by a key
# word of one clause: "The build failed because of a typo" gets labels such as "effect:build" and
# "cause:typo". `RELATED` is for the words on either side of a relation.
EFFECT, CAUSE, RELATED = "effect:", "cause:", "related:"
EXPLAINS = "explains"  # the label of every memory that has a `StatedCause`


class StatedCause(msgspec.Struct, frozen=True, array_like=True):
    """A cause and its effect: the stored form of `ecphora.language.causes.Cause`."""

    kind: str  # such as "caused_by", "leads_to" or "prevents"; `Cause` lists them all
    cause: Range | None  # None if the cause is in another turn of the conversation
    effect: Range | None  # None if the effect is in another turn of the conversation


class StatedRelation(msgspec.Struct, frozen=True, array_like=True):
    """A relation, read as "start, kind, end": "cluster", "contains", "three nodes"."""

    kind: str
    start: Range
    end: Range


class Structure(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All the causes and relations in one text."""

    causes: tuple[StatedCause, ...] = ()
    relations: tuple[StatedRelation, ...] = ()
