"""Carry copies of memories to other brains, weigh them by trust, and take them back.

On a cluster no commit spans two brains. So each step here is a commit to one brain that is harmless
to repeat: a `Delivery` in the registry stands for as long as its copy may exist, and a `Receipt`
goes in the same commit as the copy's arrival or removal, which shuts out a late or second arrival.

The sender does the writing, so a recipient's recall costs nothing more. A brain's lock may be held
while the registry is read, never the other way round.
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
    copy_in,
    in_pack,
    known_to,
    sent_by,
    sent_to,
    shelf_of,
)

if TYPE_CHECKING:
    from ecphora.memories.remember import Prepared

_MOST_VERSIONS = 50
_WEIGHING = "weighing copies"  # a guard, so that a copy can't arrive with a trust that has moved


@dataclass(frozen=True)
class Parcel:
    """A memory that is ready to travel."""

    sender: str
    original: str
    note: Note
    outdates: list[str]  # the ids that copies of its earlier versions have


def parcel_of(view: View, id: str) -> Parcel:
    versions = [id]
    for newer in versions:
        for link in view.links(newer) if len(versions) < _MOST_VERSIONS else ():
            is_older = link.kind == "supersedes" and link.start == newer and not link.until
            if is_older and link.end not in versions:
                versions.append(link.end)
    notes = [_copy_of(view, entry) for entry in view.get_many(Entry, versions).values()]
    return Parcel(view.name, id, notes[0], [note.id for note in notes[1:]])


def _copy_of(view: View, entry: Entry) -> Note:
    """A key, an episode or a pin would give the sender a hold on the recipient's own memories."""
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
        labels=(sent_by(view.name),),
        origin=view.name,
    )


def book(registry: Draft, pack: str, parcel: Parcel, recipient: str) -> Delivery:
    """Note a delivery that is about to be made, unless it has been noted before."""
    id = make_id(pack, parcel.sender, parcel.original, recipient)
    if known := registry.get(Delivery, id):
        return known
    copy = parcel.note.id
    delivery = Delivery(
        id=id,
        labels=(
            in_pack(pack),
            sent_by(parcel.sender),
            sent_to(recipient),
            copy_in(recipient, copy),
        ),
        pack=pack,
        sender=parcel.sender,
        original=parcel.original,
        recipient=recipient,
        copy=copy,
        receipt=os.urandom(8).hex(),
    )
    registry.put(delivery)
    return delivery


class Courier:
    """Works for one brain, and keeps open the others that it has visited."""

    def __init__(self, engine: Engine) -> None:
        self._home = engine
        self._visited = {engine.name: engine}
        self.registry = self.brain(REGISTRY)

    def brain(self, name: str) -> Engine:
        return self._visited.get(name) or self._visited.setdefault(name, self._home.sibling(name))

    def deliveries(self, label: str, pack: str | None = None) -> list[Delivery]:
        """Those that bear a label, the oldest first."""
        with self.registry.view() as registry:
            found = registry.find(Delivery, label)
        return [delivery for delivery in reversed(found) if pack in (None, delivery.pack)]

    def deliver(self, parcel: Parcel, deliveries: Sequence[Delivery]) -> None:
        """Write the copies that `book` has noted."""

        def arrive(draft: Draft, delivery: Delivery, item: "Prepared") -> None:
            if draft.get(Receipt, delivery.receipt) is None:
                draft.put(Receipt(id=delivery.receipt))
                draft.guard(_WEIGHING)
                self._weigh(draft, [memories.write(draft, item, rehearse=False)])
            _outdate(draft, delivery.copy, parcel.outdates)

        # An erasure after this look finds the deliveries. One before it may have missed them.
        with self.brain(parcel.sender).view() as view:
            is_erased = view.get(Entry, parcel.original) is None
        if is_erased:
            self.withdraw(deliveries)
            return
        for delivery in deliveries:
            recipient = self.brain(delivery.recipient)
            [item] = memories.prepare(recipient, [parcel.note])
            recipient.commit(partial(arrive, delivery=delivery, item=item))

    def withdraw(self, deliveries: Sequence[Delivery]) -> None:
        """Erase the copies, but for any that its recipient also holds through another pack."""
        for name in dict.fromkeys(delivery.recipient for delivery in deliveries):
            theirs = [delivery for delivery in deliveries if delivery.recipient == name]
            self.brain(name).commit(partial(self._take_back, deliveries=theirs))
            self.registry.commit(partial(_close, deliveries=theirs))
        for name in dict.fromkeys(delivery.recipient for delivery in deliveries):
            purge(self.brain(name))

    def withdraw_erased(self) -> None:
        """Take back the copies of the memories that this brain no longer has."""
        if sent := self.deliveries(sent_by(self._home.name)):
            with self._home.view() as view:
                gone = [each for each in sent if view.index.memories.row(each.original) is None]
            self.withdraw(gone)

    def belongings(self, pack: str, member: str) -> list[Delivery]:
        """What goes when a member does: the copies that it holds, and its offers."""
        offers = self.deliveries(sent_to(shelf_of(pack)))
        own = [offer for offer in offers if offer.sender == member]
        return self.deliveries(sent_to(member), pack) + own

    def dismiss(self, pack: str, member: str) -> None:
        self.registry.commit(lambda registry: rosters.strike_off(registry, pack, member))
        self.withdraw(self.belongings(pack, member))

    def retire(self, name: str) -> None:
        """Before a brain is dropped: take it out of every pack, with all that it ever shared."""
        with self.registry.view() as registry:
            packs = [roster.name for roster in registry.find(Roster, known_to(name))]
        for pack in packs:
            self.dismiss(pack, name)
        self.withdraw(self.deliveries(sent_by(name)) + self.deliveries(sent_to(name)))

    def judge(self, copy: str, verdict: str) -> None:
        """Move this brain's trust in whoever shared a memory that was "confirmed" or "wrong"."""

        def plan(registry: Draft) -> list[Delivery]:
            deliveries = registry.find(Delivery, copy_in(self._home.name, copy))
            for delivery in deliveries:
                rosters.judge(registry, delivery, verdict)
            return deliveries

        for sender in {delivery.sender for delivery in self.registry.commit(plan)}:
            self.reweigh(self._home.name, [sender])

    def reweigh(self, member: str, senders: Sequence[str]) -> None:
        """Bring the copies that a member holds into line with its trust in their senders."""

        def plan(draft: Draft) -> None:
            draft.guard(_WEIGHING)
            index = draft.index.memories
            for sender in senders:
                self._weigh(draft, index.ids_of(index.labelled(sent_by(sender))))

        self.brain(member).commit(plan)

    def _weigh(self, draft: Draft, copies: Iterable[str]) -> None:
        """A copy that came through several packs goes by the highest trust."""
        with self.registry.view() as registry:
            for copy in draft.get_many(Entry, copies):
                if deliveries := registry.find(Delivery, copy_in(draft.name, copy)):
                    draft.change(copy, trust=max(_trust(registry, each) for each in deliveries))

    def _take_back(self, draft: Draft, deliveries: Sequence[Delivery]) -> None:
        for delivery in deliveries:
            draft.put(Receipt(id=delivery.receipt, withdrawn=True))
        draft.guard(_WEIGHING)
        for copy in draft.get_many(Entry, (delivery.copy for delivery in deliveries)):
            claims = [each.receipt for each in self.deliveries(copy_in(draft.name, copy))]
            if all(receipt.withdrawn for receipt in draft.get_many(Receipt, claims).values()):
                remove(draft, copy)


def _trust(registry: View, delivery: Delivery) -> float:
    return rosters.trust_in(registry, delivery.pack, delivery.recipient, delivery.sender)


def _outdate(draft: Draft, copy: str, older: Sequence[str]) -> None:
    """A sender's newer version supersedes the copies of its own earlier ones, and nothing else."""
    if draft.get(Entry, copy):
        for id in draft.get_many(Entry, older):
            if id != copy and draft.status(id) == "current":
                supersede(draft, copy, id, origin="stated", at=draft.now)


def _close(registry: Draft, deliveries: Sequence[Delivery]) -> None:
    for delivery in deliveries:
        stored = registry.get(Delivery, delivery.id)
        if stored and stored.receipt == delivery.receipt:  # else it has been shared anew
            registry.delete(Delivery, delivery.id)
