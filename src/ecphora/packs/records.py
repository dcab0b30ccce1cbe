"""Packs as stored. All but `Receipt` live in the registry. None holds a memory's text."""

from ecphora.core.records.base import Stored, make_id

REGISTRY = ".packs"  # an internal brain, so that one commit can check a roster and note a delivery


class Roster(Stored, frozen=True, kw_only=True):
    """A pack. It bears `known_to` for each brain that is in it or invited."""

    prefix = "pack"

    name: str
    strategy: str
    threshold: float
    members: tuple[str, ...]  # in the order of joining; the first one leads
    invited: tuple[str, ...] = ()


class Trust(Stored, frozen=True, kw_only=True):
    """One member's trust in another. It outlasts them, so leaving and rejoining clears no name."""

    prefix = "trust"

    value: float


class Delivery(Stored, frozen=True, kw_only=True):
    """Noted before a copy is written and deleted after it is gone, so no copy is ever untraced."""

    prefix = "delivery"

    pack: str
    sender: str
    original: str  # a memory's id in the sender's brain
    recipient: str  # a member, or the pack's shelf
    copy: str  # its id in the recipient's brain
    receipt: str  # random
    moved: float = 0.0  # how far the recipient's verdict on it has moved its trust
    verdict: str | None = None


class Receipt(Stored, frozen=True, kw_only=True):
    """In a recipient's brain: a delivery was made or withdrawn, and must not be made again."""

    prefix = "receipt"
    exported = False

    withdrawn: bool = False


def roster_id(pack: str) -> str:
    return make_id(Roster.prefix, pack)


def trust_id(pack: str, member: str, other: str) -> str:
    return make_id(Trust.prefix, pack, member, other)


def shelf_of(pack: str) -> str:
    """The internal brain that holds what members offer on request."""
    return f".offers-{roster_id(pack)}"


def known_to(brain: str) -> str:
    return f"known to:{brain}"


def in_pack(pack: str) -> str:
    return f"pack:{pack}"


def sent_by(brain: str) -> str:
    return f"sent by:{brain}"


def sent_to(brain: str) -> str:
    return f"sent to:{brain}"


def copy_in(brain: str, copy: str) -> str:
    return f"copy:{copy}:{brain}"
