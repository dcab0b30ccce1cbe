"""What a brain keeps about itself."""

from ecphora.core.records.base import Stored

# It rises when guesses that earlier versions stored are to be judged again.
READER = 2


class Header(Stored, frozen=True, kw_only=True):
    """Written with a brain's first commit. A brain of format 1 has none."""

    prefix = "header"
    exported = False

    id: str = "brain"
    zone: str | None = None  # the time zone that it was last written to with, if one was given
    reader: int = 1  # the `READER` that all its guesses have been judged by
