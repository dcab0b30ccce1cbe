"""`brain.packs`: named groups of brains in one store that share memories."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast, get_args

import numpy as np
from msgspec.structs import replace

from ecphora import checks
from ecphora.core import Draft, Engine, View
from ecphora.core.indexes.arrays import Array
from ecphora.core.indexes.index import Index
from ecphora.core.results import Memory
from ecphora.errors import InputError, NotFoundError
from ecphora.memories.filters import Filters
from ecphora.memories.forget import ids_of_copies_and_wordings
from ecphora.memories.short_ids import full_id
from ecphora.packs.deliveries import Deliveries, prepare_outgoing, record_delivery
from ecphora.packs.records import (
    Delivery,
    Roster,
    copy_label,
    member_label,
    offers_brain,
    recipient_label,
    roster_id,
    sender_label,
)
from ecphora.packs.results import Pack, Share, Strategy
from ecphora.packs.rosters import is_trusted, put_roster, require_roster, set_trust, trust_in
from ecphora.recall.recall import recall_with_relevance
from ecphora.recall.results import Recall

Names = str | Iterable[str]


class Packs:
    """Share memories with other brains in the same store.

    Every method acts on behalf of this brain only, and a brain receives nothing from a pack until
    it has joined. If a crash interrupts a call, repeat the call to complete it.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._own_name = engine.name
        self._deliveries = Deliveries(engine)
        self._registry = self._deliveries.registry

    # Membership

    def create(
        self, pack: str, *, invite: Names = (), strategy: str = "trust", threshold: float = 0.5
    ) -> Pack:
        """Create a `pack` with this brain as its leader, or update one that it already leads.

        - `invite`: the names of brains that may join.
        - `strategy`: who receives a shared memory. "broadcast": all members. "selective": the
          members named in `share`. "trust": the members who trust the sender enough. "request":
          nobody at first; the memory becomes an offer, which members can `search` for and `take`.
        - `threshold`: the trust, from 0 to 1, that counts as enough. Members start with this much
          trust in each other.
        """
        pack, invitees = _check_pack_name(pack), _check_brain_names(invite, "invite")
        checked_strategy, threshold = (
            _check_strategy(strategy),
            checks.number(threshold, "threshold"),
        )
        new = Roster(
            id=roster_id(pack),
            name=pack,
            strategy=checked_strategy,
            threshold=threshold,
            members=(self._own_name,),
        )

        def plan(registry: Draft) -> Roster:
            existing = registry.get(Roster, new.id) or new
            if existing.members[0] != self._own_name:
                raise InputError(f"There is a pack named {pack!r:.60} already: pick another name.")
            invited = existing.invited + invitees
            return put_roster(registry, replace(new, members=existing.members, invited=invited))

        self._ensure_brain_exists()
        members = self._registry.commit(plan).members
        for member in members if len(members) > 1 else ():
            # Trust that was never set defaults to the threshold, which may just have changed.
            self._deliveries.update_trust(member, members)
        return self.get(pack)

    def invite(self, pack: str, brains: Names) -> Pack:
        """Let the named `brains` join a `pack`. They need not exist yet."""
        pack, invitees = _check_pack_name(pack), _check_brain_names(brains, "brains")

        def plan(registry: Draft) -> None:
            roster = require_roster(registry, pack, self._own_name)
            put_roster(registry, replace(roster, invited=roster.invited + invitees))

        self._registry.commit(plan)
        return self.get(pack)

    def join(self, pack: str) -> Pack:
        """Accept an invitation to a `pack`."""
        pack = _check_pack_name(pack)

        def plan(registry: Draft) -> None:
            roster = self._roster_if_member_or_invitee(registry, pack)
            if self._own_name not in roster.members:
                put_roster(registry, replace(roster, members=(*roster.members, self._own_name)))

        self.get(pack)  # raises if this brain is not invited, before anything is created
        self._ensure_brain_exists()
        self._registry.commit(plan)
        return self.get(pack)

    def leave(self, pack: str) -> None:
        """Leave a `pack`, or decline its invitation.

        The copies that this brain received through the pack are erased, and its offers are
        withdrawn.
        """
        pack = _check_pack_name(pack)
        # `get` raises if this brain is not in the pack. Skip that check while deliveries remain: an
        # interrupted `leave` may have ended the membership without erasing the copies.
        if not self._deliveries.to_withdraw_on_leaving(pack, self._own_name):
            self.get(pack)
        self._deliveries.remove_member(pack, self._own_name)

    def expel(self, pack: str, member: str) -> Pack:
        """As the leader of a `pack`, make a `member` leave, or take back its invitation."""
        current, member = self.get(pack), self._check_other_name(member)
        if current.members[0] != self._own_name:
            raise InputError(
                f"Only {current.members[0]!r}, which leads the pack, can expel a member."
            )
        is_listed = member in current.members + current.invited
        if not (is_listed or self._deliveries.to_withdraw_on_leaving(current.name, member)):
            raise InputError(f"{member!r} is not a member of the pack {current.name!r:.60}.")
        self._deliveries.remove_member(current.name, member)
        return self.get(pack)

    def get(self, pack: str) -> Pack:
        """A `pack` that this brain is in, or is invited to."""
        with self._registry.view() as registry:
            return self._to_public_pack(
                registry, self._roster_if_member_or_invitee(registry, _check_pack_name(pack))
            )

    def all(self) -> list[Pack]:
        """The packs that this brain is in, or is invited to, sorted by name."""
        with self._registry.view() as registry:
            rosters = registry.find(Roster, member_label(self._own_name))
            packs = [self._to_public_pack(registry, roster) for roster in rosters]
        return sorted(packs, key=lambda pack: pack.name)

    def trust(self, pack: str, member: str, trust: float) -> Pack:
        """Set this brain's `trust`, from 0 to 1, in a `member` of a `pack`.

        Later feedback on that member's memories raises or lowers it.
        """
        pack, member = _check_pack_name(pack), self._check_other_name(member)
        trust = checks.number(trust, "trust")

        def plan(registry: Draft) -> None:
            require_roster(registry, pack, self._own_name, member)
            set_trust(registry, pack, self._own_name, member, trust)

        self._registry.commit(plan)
        self._deliveries.update_trust(self._own_name, [member])
        return self.get(pack)

    # Sharing

    def share(self, pack: str, id: str, *, to: Names = (), strategy: str | None = None) -> Share:
        """Share this brain's own memory with this `id` in a `pack`. Nobody receives it twice.

        - `to`: send it only to these members.
        - `strategy`: overrides the pack's strategy for this memory.
        """
        pack = _check_pack_name(pack)
        requested = [self._check_other_name(name) for name in _check_brain_names(to, "to")]
        override = None if strategy is None else _check_strategy(strategy)
        id = full_id(self._engine, id)
        with self._engine.view() as view:
            _check_shareable(view.memory(id))
            outgoing = prepare_outgoing(view, id)

        def plan(registry: Draft) -> list[Delivery]:
            roster = require_roster(registry, pack, self._own_name, *requested)
            recipients = self._recipients(registry, roster, override or roster.strategy, requested)
            return [
                record_delivery(registry, pack, outgoing, recipient) for recipient in recipients
            ]

        deliveries = self._registry.commit(plan)
        self._deliveries.deliver(outgoing, deliveries)
        return _to_public_share(pack, id, deliveries)

    def withdraw(self, pack: str, id: str) -> int:
        """Erase the copies of the memory with this `id` that were shared in a `pack`.

        The original is kept. Returns the number of copies withdrawn.
        """
        pack = _check_pack_name(pack)
        id = full_id(self._engine, id)
        # Copies of the memory's duplicates and earlier wordings are withdrawn too. Finding those
        # needs a `Draft`, which only `commit` provides. Nothing is written.
        versions = self._engine.commit(lambda draft: ids_of_copies_and_wordings(draft, id))
        sent = self._deliveries.find(sender_label(self._own_name), pack)
        if not (copies := [delivery for delivery in sent if delivery.original in versions]):
            self._check_member(pack)
        self._deliveries.withdraw(copies)
        return len(copies)

    def shared(self, pack: str) -> list[Share]:
        """What this brain has shared in a `pack`, the oldest first."""
        pack = self._check_member(pack)
        by_memory: dict[str, list[Delivery]] = {}
        for delivery in self._deliveries.find(sender_label(self._own_name), pack):
            by_memory.setdefault(delivery.original, []).append(delivery)
        return [_to_public_share(pack, id, deliveries) for id, deliveries in by_memory.items()]

    def received(self, pack: str) -> list[Memory]:
        """The memories received through a `pack`, oldest first. Forgotten ones are left out."""
        deliveries = self._deliveries.find(
            recipient_label(self._own_name), self._check_member(pack)
        )
        with self._engine.view() as view:
            copies = view.memories(dict.fromkeys(delivery.copy for delivery in deliveries))
        return [memory for memory in copies if memory.status != "forgotten"]

    def search(self, pack: str, cue: str, *, limit: int = 10) -> Recall:
        """Search the offers in a `pack`: the memories shared with the "request" strategy.

        Returns up to `limit` hits for the `cue`, only from members that this brain trusts. Nothing
        is copied until `take` is called.
        """
        pack, cue, limit = _check_pack_name(pack), checks.cue(cue), checks.count(limit, "limit")
        with self._registry.view() as registry:
            trusted = self._trusted_members(
                registry, require_roster(registry, pack, self._own_name)
            )
        offers = self._deliveries.brain(offers_brain(pack))
        filters = _SentBy(senders=trusted)
        return recall_with_relevance(offers, cue, limit=limit, filters=filters).recall

    def take(self, pack: str, id: str) -> Memory:
        """Copy an offer from a `pack` into this brain. `id` is that of a hit from `search`."""
        pack, id = self._check_member(pack), checks.label(id, "offer's id")
        not_found = NotFoundError(f"The pack {pack!r:.60} has no offer {id!r:.40} for this brain.")
        if not (offers := self._deliveries.find(copy_label(offers_brain(pack), id))):
            raise not_found
        offer = offers[0]
        with self._deliveries.brain(offer.sender).view() as view:
            if view.index.memories.row(offer.original) is None:
                raise not_found
            outgoing = prepare_outgoing(view, offer.original)

        def plan(registry: Draft) -> Delivery:
            trusted = self._trusted_members(
                registry, require_roster(registry, pack, self._own_name)
            )
            if offer.sender not in trusted or registry.get(Delivery, offer.id) is None:
                raise not_found
            return record_delivery(registry, pack, outgoing, self._own_name)

        self._deliveries.deliver(outgoing, [self._registry.commit(plan)])
        with self._engine.view() as view:
            return view.memory(id)

    def _recipients(
        self, registry: View, roster: Roster, strategy: str, requested: list[str]
    ) -> list[str]:
        if strategy == "request":
            if requested:
                raise InputError("An offer is open to the whole pack: name no recipients.")
            return [offers_brain(roster.name)]
        if strategy == "selective" and not requested:
            raise InputError("Selective sharing needs recipients: name them with `to`.")
        others = requested or [member for member in roster.members if member != self._own_name]
        if strategy == "trust":
            return [
                other for other in others if is_trusted(registry, roster, other, self._own_name)
            ]
        return others

    def _trusted_members(self, registry: View, roster: Roster) -> tuple[str, ...]:
        others = (member for member in roster.members if member != self._own_name)
        return tuple(
            other for other in others if is_trusted(registry, roster, self._own_name, other)
        )

    def _ensure_brain_exists(self) -> None:
        """Create this brain in the store if it is new, and record its embedder as its model.

        Otherwise the first delivery to it would create it, with the sender's embedder.
        """
        self._engine.embed_to_store([])
        self._engine.commit(lambda draft: draft.guard("packs"))

    def _roster_if_member_or_invitee(self, registry: View, pack: str) -> Roster:
        roster = require_roster(registry, pack)
        if self._own_name in roster.invited:
            return roster
        return require_roster(registry, pack, self._own_name)

    def _check_member(self, pack: str) -> str:
        """Raise an error unless this brain is a member. Returns the pack's validated name."""
        with self._registry.view() as registry:
            return require_roster(registry, _check_pack_name(pack), self._own_name).name

    def _check_other_name(self, member: str) -> str:
        if checks.brain_name(member) == self._own_name:
            raise InputError(f"{member!r} is this brain: name another member.")
        return member

    def _to_public_pack(self, registry: View, roster: Roster) -> Pack:
        others = [member for member in roster.members if member != self._own_name]
        return Pack(
            name=roster.name,
            strategy=_check_strategy(roster.strategy),
            threshold=roster.threshold,
            members=list(roster.members),
            invited=list(roster.invited),
            trust={
                other: trust_in(registry, roster.name, self._own_name, other) for other in others
            },
        )


@dataclass(frozen=True, kw_only=True)
class _SentBy(Filters):
    """A filter that passes only the offers of these senders."""

    senders: tuple[str, ...]

    def allowed(self, index: Index) -> Array:
        is_from_sender = np.zeros(len(index.memories), dtype=np.bool_)
        for sender in self.senders:
            is_from_sender[index.memories.labelled(sender_label(sender))] = True
        return np.asarray(super().allowed(index) & is_from_sender)


def _check_shareable(memory: Memory) -> None:
    if memory.origin:
        raise InputError(
            f"The memory {memory.id} came from {memory.origin!r}, who alone shares it."
        )
    if memory.status != "current":
        raise InputError(f"The memory {memory.id} is {memory.status}: share a current one.")


def _to_public_share(pack: str, id: str, deliveries: list[Delivery]) -> Share:
    destinations = [delivery.recipient for delivery in deliveries]
    members = sorted(name for name in destinations if name != offers_brain(pack))
    return Share(id=id, pack=pack, recipients=members, offered=len(members) < len(destinations))


def _check_pack_name(pack: object) -> str:
    return checks.label(pack, "pack's name")


def _check_brain_names(names: object, argument: str) -> tuple[str, ...]:
    return tuple(map(checks.brain_name, checks.labels(names, f"{argument} argument")))


def _check_strategy(name: object) -> Strategy:
    if not isinstance(name, str) or name not in get_args(Strategy):
        choices = ", ".join(get_args(Strategy))
        raise InputError(f"There is no strategy {name!r:.60}: use one of {choices}.")
    return cast(Strategy, name)
