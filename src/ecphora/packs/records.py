"""Packs as they are stored. No record here holds a memory's text.

All but `Receipt` live in the registry: an internal brain that the whole store shares, so that one
commit can both check membership and record a delivery.
"""

from ecphora.core.records.base import Stored, make_id

REGISTRY = ".packs"


class Roster(Stored, frozen=True, kw_only=True):
    """A pack and its members. It has a `member_label` for each member and each invitee."""

    prefix = "pack"

    name: str
    strategy: str
    threshold: float
    members: tuple[str, ...]  # in the order of joining; the first one leads
    invited: tuple[str, ...] = ()


class Trust(Stored, frozen=True, kw_only=True):
    """One member's trust in another. It is kept when they leave, so rejoining doesn't reset it."""

    prefix = "trust"

    value: float


class Delivery(Stored, frozen=True, kw_only=True):
    """Where one copy went. It exists for as long as the copy may, so that erasure can find it."""

    prefix = "delivery"

    pack: str
    sender: str
    original: str  # a memory's id in the sender's brain
    recipient: str  # a member, or the pack's `offers_brain`
    copy: str  # its id in the recipient's brain
    receipt: str  # the id of the `Receipt`; random, so sharing again gets a new one
    moved: float = 0.0  # how much the verdict changed the recipient's trust, so it can be undone
    verdict: str | None = None  # the recipient's latest feedback: "confirmed" or "wrong"


class Receipt(Stored, frozen=True, kw_only=True):
    """In a recipient's brain: a delivery was made or withdrawn, and must not be made again."""

    prefix = "receipt"
    exported = False

    withdrawn: bool = False


def roster_id(pack: str) -> str:
    return make_id(Roster.prefix, pack)


def trust_id(pack: str, member: str, other: str) -> str:
    return make_id(Trust.prefix, pack, member, other)


def offers_brain(pack: str) -> str:
    """The internal brain that holds what members offer on request."""
    return f".offers-{roster_id(pack)}"


def member_label(brain: str) -> str:
    return f"known to:{brain}"


def pack_label(pack: str) -> str:
    return f"pack:{pack}"


def sender_label(brain: str) -> str:
    return f"sent by:{brain}"


def recipient_label(brain: str) -> str:
    return f"sent to:{brain}"


def copy_label(brain: str, copy: str) -> str:
    return f"copy:{copy}:{brain}"
