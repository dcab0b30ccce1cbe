"""The header: the one record that describes a brain as a whole."""

from ecphora.core.records.base import Stored

# The version of the rules that infer from two texts that one supersedes or contradicts the other.
# Raise it when those rules change enough that their stored links should be checked again:
# admin/upgrade.py does that on opening a brain whose `Header.reader` is lower.
RULES_VERSION = 2


class Header(Stored, frozen=True, kw_only=True):
    """Written with a brain's first commit. A brain in storage format 1 has no header."""

    prefix = "header"
    exported = False

    id: str = "brain"
    zone: str | None = None  # the time zone that a writer last specified, such as "Europe/Lisbon"
    # A `RULES_VERSION`, despite its name: the version of the rules that the brain's inferred links
    # are up to date with.
    reader: int = 1
