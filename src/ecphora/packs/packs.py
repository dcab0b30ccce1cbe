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
from ecphora.memories.forget import with_copies_and_wordings
from ecphora.packs.deliveries import Deliveries, outgoing_of, record_delivery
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
from ecphora.packs.rosters import is_trusted, put_roster, roster_of, set_trust, trust_in
from ecphora.recall.recall import recall_with_relevance
from ecphora.recall.results import Recall

Names = str | Iterable[str]


class Packs:
    """Every call acts as this brain alone, and nothing reaches a brain that has not joined.

    A call that was cut short by a crash is completed by making it again.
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
        """Start a pack that this brain leads. If it already leads that `pack`, change its rules.

        - `invite`: the names of brains that may join.
        - `strategy`: who receives what is shared. "broadcast": all members. "selective": those that
          are named. "trust": those who trust the sender enough. "request": nobody, until they
          `search` and `take`.
        - `threshold`: from 0 to 1, the trust that is enough. Members start with this much.
        """
        pack, invitees = _pack_name(pack), _brain_names(invite, "invite")
        chosen, threshold = _strategy(strategy), checks.number(threshold, "threshold")
        new = Roster(
            id=roster_id(pack),
            name=pack,
            strategy=chosen,
            threshold=threshold,
            members=(self._own_name,),
        )

        def plan(registry: Draft) -> Roster:
            known = registry.get(Roster, new.id) or new
            if known.members[0] != self._own_name:
                raise InputError(f"There is a pack named {pack!r:.60} already: pick another name.")
            invited = known.invited + invitees
            return put_roster(registry, replace(new, members=known.members, invited=invited))

        self._create_brain()
        members = self._registry.commit(plan).members
        for member in members if len(members) > 1 else ():
            # Trust that was never set or moved equals the threshold, which may just have changed.
            self._deliveries.update_trust(member, members)
        return self.get(pack)

    def invite(self, pack: str, brains: Names) -> Pack:
        """Let the named `brains` join a `pack`. They need not exist yet."""
        pack, invitees = _pack_name(pack), _brain_names(brains, "brains")

        def plan(registry: Draft) -> None:
            roster = roster_of(registry, pack, self._own_name)
            put_roster(registry, replace(roster, invited=roster.invited + invitees))

        self._registry.commit(plan)
        return self.get(pack)

    def join(self, pack: str) -> Pack:
        """Accept an invitation to a `pack`."""
        pack = _pack_name(pack)

        def plan(registry: Draft) -> None:
            roster = self._member_or_invitee(registry, pack)
            if self._own_name not in roster.members:
                put_roster(registry, replace(roster, members=(*roster.members, self._own_name)))

        self.get(pack)
        self._create_brain()
        self._registry.commit(plan)
        return self.get(pack)

    def leave(self, pack: str) -> None:
        """Leave a `pack`, or decline its invitation. Received copies go, and own offers end."""
        pack = _pack_name(pack)
        # An interrupted `leave` ends the membership but leaves copies behind. Then go on and finish
        # it; otherwise, check that this brain is in the pack.
        if not self._deliveries.deliveries_of_member(pack, self._own_name):
            self.get(pack)
        self._deliveries.remove_member(pack, self._own_name)

    def expel(self, pack: str, member: str) -> Pack:
        """As the leader of a `pack`, make a `member` leave, or take back its invitation."""
        known, member = self.get(pack), self._check_other_name(member)
        if known.members[0] != self._own_name:
            raise InputError(
                f"Only {known.members[0]!r}, which leads the pack, can expel a member."
            )
        is_listed = member in known.members + known.invited
        if not (is_listed or self._deliveries.deliveries_of_member(known.name, member)):
            raise InputError(f"{member!r} is not a member of the pack {known.name!r:.60}.")
        self._deliveries.remove_member(known.name, member)
        return self.get(pack)

    def get(self, pack: str) -> Pack:
        """A `pack` that this brain is in, or is invited to."""
        with self._registry.view() as registry:
            return self._present(registry, self._member_or_invitee(registry, _pack_name(pack)))

    def all(self) -> list[Pack]:
        """The packs that this brain is in, or is invited to, by name."""
        with self._registry.view() as registry:
            rosters = registry.find(Roster, member_label(self._own_name))
            packs = [self._present(registry, roster) for roster in rosters]
        return sorted(packs, key=lambda pack: pack.name)

    def trust(self, pack: str, member: str, trust: float) -> Pack:
        """Set this brain's `trust`, from 0 to 1, in a `member` of a `pack`.

        Feedback on that member's memories moves it from there.
        """
        pack, member, trust = (
            _pack_name(pack),
            self._check_other_name(member),
            checks.number(trust, "trust"),
        )

        def plan(registry: Draft) -> None:
            roster_of(registry, pack, self._own_name, member)
            set_trust(registry, pack, self._own_name, member, trust)

        self._registry.commit(plan)
        self._deliveries.update_trust(self._own_name, [member])
        return self.get(pack)

    # Sharing

    def share(self, pack: str, id: str, *, to: Names = (), strategy: str | None = None) -> Share:
        """Share this brain's own memory with this `id` in a `pack`. Nobody receives it twice.

        - `to`: only these members.
        - `strategy`: in place of the pack's, for this memory.
        """
        pack, named = (
            _pack_name(pack),
            [self._check_other_name(name) for name in _brain_names(to, "to")],
        )
        chosen = None if strategy is None else _strategy(strategy)
        with self._engine.view() as view:
            _check_shareable(view.memory(id))
            outgoing = outgoing_of(view, id)

        def plan(registry: Draft) -> list[Delivery]:
            roster = roster_of(registry, pack, self._own_name, *named)
            recipients = self._recipients(registry, roster, chosen or roster.strategy, named)
            return [
                record_delivery(registry, pack, outgoing, recipient) for recipient in recipients
            ]

        deliveries = self._registry.commit(plan)
        self._deliveries.deliver(outgoing, deliveries)
        return _share(pack, id, deliveries)

    def withdraw(self, pack: str, id: str) -> int:
        """Erase the copies in a `pack` of the memory with this `id`. Returns how many.

        The original is kept.
        """
        pack = _pack_name(pack)
        # A commit only because the lookup needs a draft. Nothing is written.
        versions = self._engine.commit(lambda draft: with_copies_and_wordings(draft, id))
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
        return [_share(pack, id, deliveries) for id, deliveries in by_memory.items()]

    def received(self, pack: str) -> list[Memory]:
        """What came through a `pack` and is not forgotten, in order of arrival."""
        deliveries = self._deliveries.find(
            recipient_label(self._own_name), self._check_member(pack)
        )
        with self._engine.view() as view:
            copies = view.memories(dict.fromkeys(delivery.copy for delivery in deliveries))
        return [memory for memory in copies if memory.status != "forgotten"]

    def search(self, pack: str, cue: str, *, limit: int = 10) -> Recall:
        """Recall among the offers in a `pack` of the members whom this brain trusts.

        It gives up to `limit` hits for the `cue`, and copies nothing.
        """
        pack, cue, limit = _pack_name(pack), checks.cue(cue), checks.count(limit, "limit")
        with self._registry.view() as registry:
            trusted = self._trusted(registry, roster_of(registry, pack, self._own_name))
        offers = self._deliveries.brain(offers_brain(pack))
        found, _ = recall_with_relevance(offers, cue, limit=limit, filters=_SentBy(senders=trusted))
        return found

    def take(self, pack: str, id: str) -> Memory:
        """Receive an offer in a `pack`, by the `id` that `search` gave it."""
        pack, id = self._check_member(pack), checks.label(id, "offer's id")
        missing = NotFoundError(f"The pack {pack!r:.60} has no offer {id!r:.40} for this brain.")
        if not (offers := self._deliveries.find(copy_label(offers_brain(pack), id))):
            raise missing
        offer = offers[0]
        with self._deliveries.brain(offer.sender).view() as view:
            if view.index.memories.row(offer.original) is None:
                raise missing
            outgoing = outgoing_of(view, offer.original)

        def plan(registry: Draft) -> Delivery:
            trusted = self._trusted(registry, roster_of(registry, pack, self._own_name))
            if offer.sender not in trusted or registry.get(Delivery, offer.id) is None:
                raise missing
            return record_delivery(registry, pack, outgoing, self._own_name)

        self._deliveries.deliver(outgoing, [self._registry.commit(plan)])
        with self._engine.view() as view:
            return view.memory(id)

    def _recipients(
        self, registry: View, roster: Roster, strategy: str, named: list[str]
    ) -> list[str]:
        if strategy == "request":
            if named:
                raise InputError("An offer is open to the whole pack: name no recipients.")
            return [offers_brain(roster.name)]
        if strategy == "selective" and not named:
            raise InputError("Selective sharing needs recipients: name them with `to`.")
        others = named or [member for member in roster.members if member != self._own_name]
        if strategy == "trust":
            return [
                other for other in others if is_trusted(registry, roster, other, self._own_name)
            ]
        return others

    def _trusted(self, registry: View, roster: Roster) -> tuple[str, ...]:
        others = (member for member in roster.members if member != self._own_name)
        return tuple(
            other for other in others if is_trusted(registry, roster, self._own_name, other)
        )

    def _create_brain(self) -> None:
        """Make sure that this brain exists in the store, with its own embedder as its model.

        Otherwise the first delivery would create it, with the sender's embedder.
        """
        self._engine.embed_to_store([])
        self._engine.commit(lambda draft: draft.guard("packs"))

    def _member_or_invitee(self, registry: View, pack: str) -> Roster:
        roster = roster_of(registry, pack)
        return (
            roster
            if self._own_name in roster.invited
            else roster_of(registry, pack, self._own_name)
        )

    def _check_member(self, pack: str) -> str:
        with self._registry.view() as registry:
            return roster_of(registry, _pack_name(pack), self._own_name).name

    def _check_other_name(self, member: str) -> str:
        if checks.brain_name(member) == self._own_name:
            raise InputError(f"{member!r} is this brain: name another member.")
        return member

    def _present(self, registry: View, roster: Roster) -> Pack:
        others = [member for member in roster.members if member != self._own_name]
        return Pack(
            name=roster.name,
            strategy=_strategy(roster.strategy),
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
        theirs = np.zeros(len(index.memories), dtype=np.bool_)
        for sender in self.senders:
            theirs[index.memories.labelled(sender_label(sender))] = True
        return np.asarray(super().allowed(index) & theirs)


def _check_shareable(memory: Memory) -> None:
    if memory.origin:
        raise InputError(
            f"The memory {memory.id} came from {memory.origin!r}, who alone shares it."
        )
    if memory.status != "current":
        raise InputError(f"The memory {memory.id} is {memory.status}: share a current one.")


def _share(pack: str, id: str, deliveries: list[Delivery]) -> Share:
    reached = [delivery.recipient for delivery in deliveries]
    members = sorted(name for name in reached if name != offers_brain(pack))
    return Share(id=id, pack=pack, recipients=members, offered=len(members) < len(reached))


def _pack_name(pack: object) -> str:
    return checks.label(pack, "pack's name")


def _brain_names(names: object, argument: str) -> tuple[str, ...]:
    return tuple(map(checks.brain_name, checks.labels(names, f"{argument} argument")))


def _strategy(name: object) -> Strategy:
    if not isinstance(name, str) or name not in get_args(Strategy):
        choice = ", ".join(get_args(Strategy))
        raise InputError(f"There is no strategy {name!r:.60}: use one of {choice}.")
    return cast(Strategy, name)
