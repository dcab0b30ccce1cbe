"""Packs as they are stored. No record here contains a memory's text.

A `Receipt` is stored in the recipient's brain. The other records are stored in the registry, an
internal brain that the whole store shares. So one commit can check membership and record a
delivery.
"""

from ecphora.core.records.base import Stored, make_id

REGISTRY = ".packs"  # the name of that internal brain


class Roster(Stored, frozen=True, kw_only=True):
    """A pack and its members. It has a `member_label` for each member and each invitee."""

    prefix = "pack"

    name: str
    strategy: str
    threshold: float  # the trust that counts as enough, and that members start with
    members: tuple[str, ...]  # in the order of joining; the first is the leader
    invited: tuple[str, ...] = ()


class Trust(Stored, frozen=True, kw_only=True):
    """One member's trust in another. It outlasts membership, so rejoining doesn't reset it."""

    prefix = "trust"

    value: float


class Delivery(Stored, frozen=True, kw_only=True):
    """Where one copy was sent. It is kept until the copy is gone, so erasure can find the copy."""

    prefix = "delivery"

    pack: str
    sender: str
    original: str  # a memory's id in the sender's brain
    recipient: str  # a member, or the pack's `offers_brain`
    copy: str  # the copy's id in the recipient's brain
    receipt: str  # the id of the `Receipt`; random, so that sharing again gets a new id
    moved: float = 0.0  # how much `verdict` changed the recipient's trust; kept to undo that change
    verdict: str | None = None  # the recipient's latest feedback: "confirmed" or "wrong"


class Receipt(Stored, frozen=True, kw_only=True):
    """Marks a delivery as made or withdrawn, so that it is not made again."""

    prefix = "receipt"
    exported = False

    withdrawn: bool = False


def roster_id(pack: str) -> str:
    return make_id(Roster.prefix, pack)


def trust_id(pack: str, member: str, other: str) -> str:
    return make_id(Trust.prefix, pack, member, other)


def offers_brain(pack: str) -> str:
    """The name of the internal brain that stores a pack's offers.

    An offer is a memory shared with the "request" strategy: it waits there for members to take it.
    """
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
