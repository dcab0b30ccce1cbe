"""Deliver copies of memories to other brains, keep their trust up to date, and take them back.

On a cluster no commit spans two brains, so a delivery takes several commits, each safe to repeat:

- A `Delivery` is recorded in the registry (an internal brain) before the copy is written, and
  deleted after the copy is gone. So every copy can be found.
- A `Receipt` is written in the recipient's brain in the same commit that adds or removes the copy.
  So a delayed or repeated delivery can't bring the copy back.

The sender does the writing, so sharing adds nothing to the cost of a recipient's recall. To avoid
deadlock, the registry may be read under a brain's lock, but never the other way round.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ecphora import memories
from ecphora.core import Draft, Engine, View
from ecphora.core.records.base import make_id
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.memories.erase import purge, remove
from ecphora.memories.notes import Note
from ecphora.memories.versions import supersede
from ecphora.packs import rosters
from ecphora.packs.records import (
    REGISTRY,
    Delivery,
    Receipt,
    Roster,
    copy_label,
    member_label,
    offers_brain,
    pack_label,
    recipient_label,
    sender_label,
)

if TYPE_CHECKING:
    from ecphora.memories.remember import Prepared

_MAX_VERSIONS = 50
# Deliveries and changes of trust both take this guard (`Draft.guard`), so that a copy can't arrive
# with a trust that is out of date.
_TRUST_GUARD = "weighing copies"


@dataclass(frozen=True)
class Outgoing:
    """A memory, prepared for delivery to other brains."""

    sender: str
    original: str
    note: Note
    supersedes: list[str]  # the ids that copies of its earlier versions would have


def outgoing_of(view: View, id: str) -> Outgoing:
    versions = [id]
    for newer in versions:
        for link in view.links(newer) if len(versions) < _MAX_VERSIONS else ():
            is_older = link.kind == "supersedes" and link.start == newer and not link.until
            if is_older and link.end not in versions:
                versions.append(link.end)
    notes = [_copy_of(view, entry) for entry in view.get_many(Entry, versions).values()]
    return Outgoing(view.name, id, notes[0], [note.id for note in notes[1:]])


def _copy_of(view: View, entry: Entry) -> Note:
    """The note for a recipient's copy of a memory.

    It has no key, episode or pin. With those, a sender could supersede the recipient's own facts,
    add turns to its conversations, or lead its prompts.
    """
    state = view.state(entry.id)
    return Note(
        text=entry.text,
        at=entry.at,
        offset=entry.offset,
        who=entry.who,
        voice="agent" if (voice := voice_of(entry)) == "user" else voice,
        source=entry.source,
        kind=state.kind,
        tags=state.tags,
        context=state.context,
        data=state.data,
        importance=state.importance,
        valence=state.valence,
        labels=(sender_label(view.name),),
        origin=view.name,
    )


def record_delivery(registry: Draft, pack: str, outgoing: Outgoing, recipient: str) -> Delivery:
    """Note a delivery that is about to be made, unless it has been noted before."""
    id = make_id(pack, outgoing.sender, outgoing.original, recipient)
    if known := registry.get(Delivery, id):
        return known
    copy = outgoing.note.id
    delivery = Delivery(
        id=id,
        labels=(
            pack_label(pack),
            sender_label(outgoing.sender),
            recipient_label(recipient),
            copy_label(recipient, copy),
        ),
        pack=pack,
        sender=outgoing.sender,
        original=outgoing.original,
        recipient=recipient,
        copy=copy,
        receipt=os.urandom(8).hex(),
    )
    registry.put(delivery)
    return delivery


class Deliveries:
    """The deliveries to and from one brain. It keeps open the other brains that it touches."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._open_brains = {engine.name: engine}
        self.registry = self.brain(REGISTRY)

    def brain(self, name: str) -> Engine:
        return self._open_brains.get(name) or self._open_brains.setdefault(
            name, self._engine.sibling(name)
        )

    def find(self, label: str, pack: str | None = None) -> list[Delivery]:
        """The deliveries that have a label, in one pack or in any; the oldest first."""
        with self.registry.view() as registry:
            found = registry.find(Delivery, label)
        return [delivery for delivery in reversed(found) if pack in (None, delivery.pack)]

    def deliver(self, outgoing: Outgoing, deliveries: Sequence[Delivery]) -> None:
        """Write the copies that `record_delivery` has noted."""

        def arrive(draft: Draft, delivery: Delivery, item: "Prepared") -> None:
            if draft.get(Receipt, delivery.receipt) is None:
                draft.put(Receipt(id=delivery.receipt))
                draft.guard(_TRUST_GUARD)
                self._set_trust_of(draft, [memories.write(draft, item, rehearse=False)])
            _supersede_older_copies(draft, delivery.copy, outgoing.supersedes)

        # If the original is erased after this check, the erasure finds the recorded deliveries and
        # withdraws them. An earlier erasure may have run before they were recorded.
        with self.brain(outgoing.sender).view() as view:
            is_erased = view.get(Entry, outgoing.original) is None
        if is_erased:
            self.withdraw(deliveries)
            return
        for delivery in deliveries:
            recipient = self.brain(delivery.recipient)
            [item] = memories.prepare(recipient, [outgoing.note])
            recipient.commit(partial(arrive, delivery=delivery, item=item))

    def withdraw(self, deliveries: Sequence[Delivery]) -> None:
        """Erase the copies, but for any that its recipient also holds through another pack."""
        for name in dict.fromkeys(delivery.recipient for delivery in deliveries):
            to_recipient = [delivery for delivery in deliveries if delivery.recipient == name]
            self.brain(name).commit(partial(self._take_back, deliveries=to_recipient))
            self.registry.commit(partial(_delete_deliveries, deliveries=to_recipient))
        for name in dict.fromkeys(delivery.recipient for delivery in deliveries):
            purge(self.brain(name))

    def withdraw_erased(self) -> None:
        """Take back the copies of the memories that this brain no longer has."""
        if sent := self.find(sender_label(self._engine.name)):
            with self._engine.view() as view:
                gone = [each for each in sent if view.index.memories.row(each.original) is None]
            self.withdraw(gone)

    def deliveries_of_member(self, pack: str, member: str) -> list[Delivery]:
        """What must be withdrawn when a member leaves: the copies that it holds, and its offers."""
        offers = self.find(recipient_label(offers_brain(pack)))
        own_offers = [offer for offer in offers if offer.sender == member]
        return self.find(recipient_label(member), pack) + own_offers

    def remove_member(self, pack: str, member: str) -> None:
        self.registry.commit(lambda registry: rosters.remove_from_roster(registry, pack, member))
        self.withdraw(self.deliveries_of_member(pack, member))

    def leave_all_packs(self, name: str) -> None:
        """Before a brain is dropped: take it out of every pack, with all that it ever shared."""
        with self.registry.view() as registry:
            packs = [roster.name for roster in registry.find(Roster, member_label(name))]
        for pack in packs:
            self.remove_member(pack, name)
        self.withdraw(self.find(sender_label(name)) + self.find(recipient_label(name)))

    def apply_feedback(self, copy: str, verdict: str) -> None:
        """Move this brain's trust in whoever shared a memory that was "confirmed" or "wrong"."""

        def plan(registry: Draft) -> list[Delivery]:
            deliveries = registry.find(Delivery, copy_label(self._engine.name, copy))
            for delivery in deliveries:
                rosters.apply_feedback(registry, delivery, verdict)
            return deliveries

        for sender in {delivery.sender for delivery in self.registry.commit(plan)}:
            self.update_trust(self._engine.name, [sender])

    def update_trust(self, member: str, senders: Sequence[str]) -> None:
        """Set the trust of a member's received copies to its present trust in their senders."""

        def plan(draft: Draft) -> None:
            draft.guard(_TRUST_GUARD)
            index = draft.index.memories
            for sender in senders:
                self._set_trust_of(draft, index.ids_of(index.labelled(sender_label(sender))))

        self.brain(member).commit(plan)

    def _set_trust_of(self, draft: Draft, copies: Iterable[str]) -> None:
        """A copy that came through several packs goes by the highest trust."""
        with self.registry.view() as registry:
            for copy in draft.get_many(Entry, copies):
                if deliveries := registry.find(Delivery, copy_label(draft.name, copy)):
                    draft.change(copy, trust=max(_trust(registry, each) for each in deliveries))

    def _take_back(self, draft: Draft, deliveries: Sequence[Delivery]) -> None:
        for delivery in deliveries:
            draft.put(Receipt(id=delivery.receipt, withdrawn=True))
        draft.guard(_TRUST_GUARD)
        for copy in draft.get_many(Entry, (delivery.copy for delivery in deliveries)):
            receipts = [each.receipt for each in self.find(copy_label(draft.name, copy))]
            if all(receipt.withdrawn for receipt in draft.get_many(Receipt, receipts).values()):
                remove(draft, copy)


def _trust(registry: View, delivery: Delivery) -> float:
    return rosters.trust_in(registry, delivery.pack, delivery.recipient, delivery.sender)


def _supersede_older_copies(draft: Draft, copy: str, older: Sequence[str]) -> None:
    """A sender's newer version supersedes the copies of its own earlier ones, and nothing else."""
    if draft.get(Entry, copy):
        for id in draft.get_many(Entry, older):
            if id != copy and draft.status(id) == "current":
                supersede(draft, copy, id, origin="stated", at=draft.now)


def _delete_deliveries(registry: Draft, deliveries: Sequence[Delivery]) -> None:
    for delivery in deliveries:
        stored = registry.get(Delivery, delivery.id)
        # Another receipt means that it was shared again.
        if stored and stored.receipt == delivery.receipt:
            registry.delete(Delivery, delivery.id)
