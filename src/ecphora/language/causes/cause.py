"""The result of reading a text for causes."""

from typing import NamedTuple

from ecphora.language.grammar import Range


class Cause(NamedTuple):
    """A cause and its effect, as ranges of the text.

    One side is None if it is in a neighbouring turn of the conversation. "Because the rent doubled"
    has no effect of its own, since it answers the turn before.

    `kind` is one of:
        caused_by    the effect was said first: "it failed because the disk was full"
        leads_to     the cause was said first: "the disk was full, so it failed"
        enables      the cause makes the effect possible
        prevents     the cause stops the effect from happening
        resolved_by  the effect is a problem, and the cause is its fix
        ruled_out    the text denies this cause: "the outage was not caused by DNS"
        asked        the text asks why, and the next turn may give the cause

    The first five are kinds of link in the graph. The last two are not.
    """

    kind: str
    cause: Range | None
    effect: Range | None
