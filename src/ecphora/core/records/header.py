"""The header: the one record that describes a brain as a whole."""

from ecphora.core.records.base import Stored

# The version of everything that reads a stored text: its analysis, its estimated salience, and the
# guess that it changes an older fact. Raise it when any of those would come out differently.
# `reindex` and `sleep` then read older memories again: see memories/reread.py.
READER_VERSION = 8
FORMAT_1_READER = 1  # its guesses hid true facts, so admin/upgrade.py judges them on opening


class Header(Stored, frozen=True, kw_only=True):
    """Written with a brain's first commit. A brain in storage format 1 has no header."""

    prefix = "header"
    exported = False

    id: str = "brain"
    zone: str | None = None  # the time zone that a writer last specified, such as "Europe/Lisbon"
    reader: int = FORMAT_1_READER  # the `READER_VERSION` that created the brain, or upgraded it
