"""Who is in a pack and how far they trust each other, read and written in the registry."""

from msgspec.structs import replace

from ecphora.core import Draft, View
from ecphora.errors import InputError, NotFoundError
from ecphora.packs.records import (
    Delivery,
    Roster,
    Trust,
    member_label,
    pack_label,
    roster_id,
    trust_id,
)
from ecphora.packs.trust import after_verdict


def require_roster(registry: View, pack: str, *members: str) -> Roster:
    """A pack's roster. Raises an error if there is no such pack, or it lacks one of `members`."""
    roster = registry.get(Roster, roster_id(pack))
    if roster is None:
        raise NotFoundError(f"There is no pack named {pack!r:.60}: create it first.")
    for name in members:
        if name not in roster.members:
            remedy = "join it" if name in roster.invited else "be invited, and then join it"
            raise InputError(
                f"{name!r} is not a member of the pack {pack!r:.60}: it must {remedy}."
            )
    return roster


def put_roster(registry: Draft, roster: Roster) -> Roster:
    """Store a roster. If no members are left, delete it and the pack's trust records instead."""
    invited = tuple(name for name in dict.fromkeys(roster.invited) if name not in roster.members)
    labels = tuple(map(member_label, roster.members + invited))
    roster = replace(roster, invited=invited, labels=labels)
    if roster.members:
        registry.put(roster)
    else:
        registry.delete(Roster, roster.id)
        for trust in registry.find(Trust, pack_label(roster.name)):
            registry.delete(Trust, trust.id)
    return roster


def remove_from_roster(registry: Draft, pack: str, name: str) -> None:
    """End a brain's membership or its invitation, if it has either."""
    if roster := registry.get(Roster, roster_id(pack)):
        members = tuple(member for member in roster.members if member != name)
        invited = tuple(invitee for invitee in roster.invited if invitee != name)
        put_roster(registry, replace(roster, members=members, invited=invited))


def trust_in(registry: View, pack: str, member: str, other: str) -> float:
    """How far `member` trusts `other`. It starts at the pack's threshold."""
    if trust := registry.get(Trust, trust_id(pack, member, other)):
        return trust.value
    roster = registry.get(Roster, roster_id(pack))
    return roster.threshold if roster else 0.0


def is_trusted(registry: View, roster: Roster, member: str, other: str) -> bool:
    return trust_in(registry, roster.name, member, other) >= roster.threshold


def set_trust(registry: Draft, pack: str, member: str, other: str, value: float) -> None:
    # Rounded, so that undoing a change gives exactly the old value. Floating-point error could
    # leave it just under the threshold.
    value = round(min(max(value, 0.0), 1.0), 12)
    registry.put(Trust(id=trust_id(pack, member, other), labels=(pack_label(pack),), value=value))


def apply_feedback(registry: Draft, delivery: Delivery, verdict: str) -> None:
    """Change the recipient's trust in the sender.

    Only the latest verdict on a copy counts, so the effect of an earlier verdict is undone first.
    """
    if verdict != delivery.verdict:
        pack, recipient, sender = delivery.pack, delivery.recipient, delivery.sender
        before = min(max(trust_in(registry, pack, recipient, sender) - delivery.moved, 0.0), 1.0)
        after = after_verdict(before, confirmed=verdict == "confirmed")
        set_trust(registry, pack, recipient, sender, after)
        registry.put(replace(delivery, verdict=verdict, moved=after - before))
