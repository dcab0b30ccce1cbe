"""What `copy` and `backup` give back."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Copied:
    """A brain that was copied, then read back from the target and found to be the same."""

    brain: str
    memories: int
    records: int
    checksum: str
