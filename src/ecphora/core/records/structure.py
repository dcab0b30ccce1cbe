"""The causes and relations that a text states, as ranges of its characters."""

import msgspec

Range = tuple[int, int]

# A memory or a stored link bears one of these before each key word of its clauses.
EFFECT, CAUSE, RELATED = "effect:", "cause:", "related:"
EXPLAINS = "explains"  # the label of every memory that gives a cause


class StatedCause(msgspec.Struct, frozen=True, array_like=True):
    """See `ecphora.language.causes.Cause`."""

    kind: str
    cause: Range | None
    effect: Range | None


class StatedRelation(msgspec.Struct, frozen=True, array_like=True):
    kind: str
    start: Range
    end: Range


class Structure(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    causes: tuple[StatedCause, ...] = ()
    relations: tuple[StatedRelation, ...] = ()
