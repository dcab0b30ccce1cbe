"""Deliver copies of memories to other brains, keep their trust up to date, and withdraw them.

The registry is an internal brain that the whole store shares. It records each pack's members, their
trust in each other, and every delivery.

On a clustered store, one commit cannot write to two brains. So a delivery takes several commits,
each of which is safe to repeat after a crash:

- A `Delivery` is recorded in the registry before the copy is written, and is deleted only after the
  copy is gone. So every copy can be found.
- A `Receipt` is written in the recipient's brain, in the same commit that adds or removes the copy.
  A delivery that finds its receipt adds no copy, so a late or repeated delivery cannot bring back a
  copy that was withdrawn.

The sender writes the copy, so sharing adds nothing to the cost of a recipient's recall.

Lock order, to avoid deadlock: code that has a member's brain locked may read the registry, but code
that has the registry locked must never read a member's brain.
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
from ecphora.memories.erase import delete_with_derived, purge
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

_MAX_VERSIONS = 50  # stop looking for earlier versions of a memory after this many
# Deliveries and changes of trust both take this guard (`Draft.guard`), so that a copy can't arrive
# with a trust that is out of date.
_TRUST_GUARD = "weighing copies"


@dataclass(frozen=True)
class Outgoing:
    """A memory, prepared for delivery to other brains."""

    sender: str
    original: str  # the memory's id in the sender's brain
    note: Note  # what each recipient will store
    supersedes: list[str]  # the ids that copies of the memory's earlier versions would have


def prepare_outgoing(view: View, id: str) -> Outgoing:
    versions = [id]
    for newer in versions:  # the list grows during the loop
        for link in view.links(newer) if len(versions) < _MAX_VERSIONS else ():
            leads_to_older = link.kind == "supersedes" and link.start == newer and not link.until
            if leads_to_older and link.end not in versions:
                versions.append(link.end)
    notes = [_note_for_copy(view, entry) for entry in view.get_many(Entry, versions).values()]
    return Outgoing(view.name, id, notes[0], [note.id for note in notes[1:]])


def _note_for_copy(view: View, entry: Entry) -> Note:
    """The note for a recipient's copy of a memory.

    The key, the episode and the pin are left out. With them, a sender could supersede the
    recipient's own facts, add turns to its conversations, or put text at the top of its prompts.
    The voice "user" becomes "agent", so a copy never passes for the words of the recipient's user.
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
    """Record a delivery that is about to be made. If it is already recorded, return that."""
    id = make_id(pack, outgoing.sender, outgoing.original, recipient)
    if existing := registry.get(Delivery, id):
        return existing
    copy_id = outgoing.note.id
    delivery = Delivery(
        id=id,
        labels=(
            pack_label(pack),
            sender_label(outgoing.sender),
            recipient_label(recipient),
            copy_label(recipient, copy_id),
        ),
        pack=pack,
        sender=outgoing.sender,
        original=outgoing.original,
        recipient=recipient,
        copy=copy_id,
        receipt=os.urandom(8).hex(),
    )
    registry.put(delivery)
    return delivery


class Deliveries:
    """The deliveries to and from one brain. Other brains are opened as needed and kept open."""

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
            newest_first = registry.find(Delivery, label)
        return [delivery for delivery in reversed(newest_first) if pack in (None, delivery.pack)]

    def deliver(self, outgoing: Outgoing, deliveries: Sequence[Delivery]) -> None:
        """Write the copies into the recipients' brains. Call `record_delivery` for each first."""

        def write_copy(draft: Draft, delivery: Delivery, prepared: "Prepared") -> None:
            if draft.get(Receipt, delivery.receipt) is None:
                draft.put(Receipt(id=delivery.receipt))
                draft.guard(_TRUST_GUARD)
                self._refresh_copy_trust(draft, [memories.write(draft, prepared, rehearse=False)])
            _supersede_older_copies(draft, delivery.copy, outgoing.supersedes)

        # Check that the original still exists, so that no copy outlives an erased memory. An
        # erasure withdraws only the deliveries that are recorded by then, so one that ran just
        # before these were recorded has missed them. One that runs after this check will find them.
        with self.brain(outgoing.sender).view() as view:
            is_erased = view.get(Entry, outgoing.original) is None
        if is_erased:
            self.withdraw(deliveries)
            return
        for delivery in deliveries:
            recipient = self.brain(delivery.recipient)
            [prepared] = memories.prepare(recipient, [outgoing.note])
            recipient.commit(partial(write_copy, delivery=delivery, prepared=prepared))

    def withdraw(self, deliveries: Sequence[Delivery]) -> None:
        """Erase the delivered copies, and delete the records of their delivery.

        A copy is kept if its recipient also received it through another pack, and that delivery has
        not been withdrawn.
        """
        for recipient in dict.fromkeys(delivery.recipient for delivery in deliveries):
            to_recipient = [delivery for delivery in deliveries if delivery.recipient == recipient]
            self.brain(recipient).commit(partial(self._remove_copies, deliveries=to_recipient))
            self.registry.commit(partial(_delete_deliveries, deliveries=to_recipient))
        for recipient in dict.fromkeys(delivery.recipient for delivery in deliveries):
            purge(self.brain(recipient))

    def withdraw_erased(self) -> None:
        """Withdraw the copies of every memory that this brain shared and has since erased."""
        if sent := self.find(sender_label(self._engine.name)):
            with self._engine.view() as view:
                row_of = view.index.memories.row
                erased = [delivery for delivery in sent if row_of(delivery.original) is None]
            self.withdraw(erased)

    def to_withdraw_on_leaving(self, pack: str, member: str) -> list[Delivery]:
        """The deliveries that a member received in a pack, and the offers that it made there.

        Copies that the member sent to other members are not included: they stay when it leaves.
        """
        offers = self.find(recipient_label(offers_brain(pack)))
        own_offers = [offer for offer in offers if offer.sender == member]
        return self.find(recipient_label(member), pack) + own_offers

    def remove_member(self, pack: str, member: str) -> None:
        self.registry.commit(lambda registry: rosters.remove_from_roster(registry, pack, member))
        self.withdraw(self.to_withdraw_on_leaving(pack, member))

    def leave_all_packs(self, name: str) -> None:
        """Remove a brain from every pack, and withdraw all that it sent or received.

        This is called before the brain is dropped.
        """
        with self.registry.view() as registry:
            packs = [roster.name for roster in registry.find(Roster, member_label(name))]
        for pack in packs:
            self.remove_member(pack, name)
        self.withdraw(self.find(sender_label(name)) + self.find(recipient_label(name)))

    def apply_feedback(self, copy_id: str, verdict: str) -> None:
        """Adjust this brain's trust in a copy's sender. `verdict` is "confirmed" or "wrong"."""

        def plan(registry: Draft) -> list[Delivery]:
            deliveries = registry.find(Delivery, copy_label(self._engine.name, copy_id))
            for delivery in deliveries:
                rosters.apply_feedback(registry, delivery, verdict)
            return deliveries

        for sender in {delivery.sender for delivery in self.registry.commit(plan)}:
            self.update_trust(self._engine.name, [sender])

    def update_trust(self, member: str, senders: Sequence[str]) -> None:
        """Bring the trust stored on a member's copies into line with its trust in their senders."""

        def plan(draft: Draft) -> None:
            draft.guard(_TRUST_GUARD)
            index = draft.index.memories
            for sender in senders:
                self._refresh_copy_trust(draft, index.ids_of(index.labelled(sender_label(sender))))

        self.brain(member).commit(plan)

    def _refresh_copy_trust(self, draft: Draft, copy_ids: Iterable[str]) -> None:
        """Store on each copy the recipient's trust in its sender.

        Trust is kept per pack. A copy that came through several packs gets the highest value.
        """
        with self.registry.view() as registry:
            for copy_id in draft.get_many(Entry, copy_ids):
                if deliveries := registry.find(Delivery, copy_label(draft.name, copy_id)):
                    draft.change(
                        copy_id,
                        trust=max(_trust_in_sender(registry, delivery) for delivery in deliveries),
                    )

    def _remove_copies(self, draft: Draft, deliveries: Sequence[Delivery]) -> None:
        """Mark the receipts as withdrawn, and remove each copy whose receipts are all withdrawn."""
        for delivery in deliveries:
            draft.put(Receipt(id=delivery.receipt, withdrawn=True))
        draft.guard(_TRUST_GUARD)
        for copy_id in draft.get_many(Entry, (delivery.copy for delivery in deliveries)):
            receipt_ids = [other.receipt for other in self.find(copy_label(draft.name, copy_id))]
            if all(receipt.withdrawn for receipt in draft.get_many(Receipt, receipt_ids).values()):
                delete_with_derived(draft, copy_id)


def _trust_in_sender(registry: View, delivery: Delivery) -> float:
    return rosters.trust_in(registry, delivery.pack, delivery.recipient, delivery.sender)


def _supersede_older_copies(draft: Draft, copy_id: str, older_ids: Sequence[str]) -> None:
    """Let a new copy supersede the copies of earlier versions of the same memory."""
    if draft.get(Entry, copy_id):
        for id in draft.get_many(Entry, older_ids):
            if id != copy_id and draft.status(id) == "current":
                supersede(draft, copy_id, id, origin="stated", at=draft.now)


def _delete_deliveries(registry: Draft, deliveries: Sequence[Delivery]) -> None:
    for delivery in deliveries:
        stored = registry.get(Delivery, delivery.id)
        # A different receipt id means that the memory was shared again meanwhile. That newer
        # delivery must stay.
        if stored and stored.receipt == delivery.receipt:
            registry.delete(Delivery, delivery.id)
