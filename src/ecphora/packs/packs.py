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
from ecphora.memories.forget import all_forms
from ecphora.packs.courier import Courier, book, parcel_of
from ecphora.packs.records import (
    Delivery,
    Roster,
    copy_in,
    known_to,
    roster_id,
    sent_by,
    sent_to,
    shelf_of,
)
from ecphora.packs.results import Pack, Share, Strategy
from ecphora.packs.rosters import is_trusted, put_roster, roster_of, set_trust, trust_in
from ecphora.recall.recall import weighed_recall
from ecphora.recall.results import Recall

Names = str | Iterable[str]


class Packs:
    """Every call acts as this brain alone, and nothing reaches a brain that has not joined.

    A call that was cut short by a crash is completed by making it again.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._me = engine.name
        self._courier = Courier(engine)
        self._registry = self._courier.registry

    # Membership

    def create(
        self, pack: str, *, invite: Names = (), strategy: str = "trust", threshold: float = 0.5
    ) -> Pack:
        """Start a pack that this brain leads. If it leads one of that name, set it up anew.

        The strategy is "broadcast" (to all), "selective" (to those named), "trust" (to those whose
        trust in the sender is at the threshold or above) or "request" (members `search`).
        """
        pack, guests = _pack_name(pack), _brain_names(invite, "invite")
        chosen, threshold = _strategy(strategy), checks.number(threshold, "threshold")
        new = Roster(
            id=roster_id(pack), name=pack, strategy=chosen, threshold=threshold, members=(self._me,)
        )

        def plan(registry: Draft) -> Roster:
            known = registry.get(Roster, new.id) or new
            if known.members[0] != self._me:
                raise InputError(f"There is a pack named {pack!r:.60} already: pick another name.")
            invited = known.invited + guests
            return put_roster(registry, replace(new, members=known.members, invited=invited))

        self._settle_in()
        members = self._registry.commit(plan).members
        for member in members if len(members) > 1 else ():
            self._courier.reweigh(member, members)  # trust that never moved follows the threshold
        return self.get(pack)

    def invite(self, pack: str, brains: Names) -> Pack:
        """Let other brains join. They need not exist yet."""
        pack, guests = _pack_name(pack), _brain_names(brains, "brains")

        def plan(registry: Draft) -> None:
            roster = roster_of(registry, pack, self._me)
            put_roster(registry, replace(roster, invited=roster.invited + guests))

        self._registry.commit(plan)
        return self.get(pack)

    def join(self, pack: str) -> Pack:
        """Accept an invitation."""
        pack = _pack_name(pack)

        def plan(registry: Draft) -> None:
            roster = self._known(registry, pack)
            if self._me not in roster.members:
                put_roster(registry, replace(roster, members=(*roster.members, self._me)))

        self.get(pack)
        self._settle_in()
        self._registry.commit(plan)
        return self.get(pack)

    def leave(self, pack: str) -> None:
        """Leave, or decline an invitation. It gives up what it received, and its offers end."""
        pack = _pack_name(pack)
        if not self._courier.belongings(pack, self._me):  # else an earlier call was cut short
            self.get(pack)
        self._courier.dismiss(pack, self._me)

    def expel(self, pack: str, member: str) -> Pack:
        """As the pack's leader, make another brain leave, or take back its invitation."""
        known, member = self.get(pack), self._other(member)
        if known.members[0] != self._me:
            raise InputError(
                f"Only {known.members[0]!r}, which leads the pack, can expel a member."
            )
        is_listed = member in known.members + known.invited
        if not (is_listed or self._courier.belongings(known.name, member)):
            raise InputError(f"{member!r} is not a member of the pack {known.name!r:.60}.")
        self._courier.dismiss(known.name, member)
        return self.get(pack)

    def get(self, pack: str) -> Pack:
        """A pack that this brain is in, or is invited to."""
        with self._registry.view() as registry:
            return self._present(registry, self._known(registry, _pack_name(pack)))

    def all(self) -> list[Pack]:
        """The packs that this brain is in, or is invited to, by name."""
        with self._registry.view() as registry:
            rosters = registry.find(Roster, known_to(self._me))
            packs = [self._present(registry, roster) for roster in rosters]
        return sorted(packs, key=lambda pack: pack.name)

    def trust(self, pack: str, member: str, trust: float) -> Pack:
        """Set this brain's trust in another member, from 0 to 1. `feedback` moves it from there."""
        pack, member, trust = _pack_name(pack), self._other(member), checks.number(trust, "trust")

        def plan(registry: Draft) -> None:
            roster_of(registry, pack, self._me, member)
            set_trust(registry, pack, self._me, member, trust)

        self._registry.commit(plan)
        self._courier.reweigh(self._me, [member])
        return self.get(pack)

    # Sharing

    def share(self, pack: str, id: str, *, to: Names = (), strategy: str | None = None) -> Share:
        """Share one of this brain's own memories. Nobody receives it twice.

        `to` narrows who gets it. `strategy` stands in for the pack's, for this memory.
        """
        pack, named = _pack_name(pack), [self._other(name) for name in _brain_names(to, "to")]
        chosen = None if strategy is None else _strategy(strategy)
        with self._engine.view() as view:
            _check_shareable(view.memory(id))
            parcel = parcel_of(view, id)

        def plan(registry: Draft) -> list[Delivery]:
            roster = roster_of(registry, pack, self._me, *named)
            audience = self._audience(registry, roster, chosen or roster.strategy, named)
            return [book(registry, pack, parcel, recipient) for recipient in audience]

        deliveries = self._registry.commit(plan)
        self._courier.deliver(parcel, deliveries)
        return _share(pack, id, deliveries)

    def withdraw(self, pack: str, id: str) -> int:
        """Erase a memory's copies in a pack, and keep the original. Returns how many there were."""
        pack = _pack_name(pack)
        forms = self._engine.commit(lambda draft: all_forms(draft, id))  # it writes nothing
        sent = self._courier.deliveries(sent_by(self._me), pack)
        if not (copies := [delivery for delivery in sent if delivery.original in forms]):
            self._check_member(pack)
        self._courier.withdraw(copies)
        return len(copies)

    def shared(self, pack: str) -> list[Share]:
        """What this brain has shared, the oldest first."""
        pack = self._check_member(pack)
        by_memory: dict[str, list[Delivery]] = {}
        for delivery in self._courier.deliveries(sent_by(self._me), pack):
            by_memory.setdefault(delivery.original, []).append(delivery)
        return [_share(pack, id, deliveries) for id, deliveries in by_memory.items()]

    def received(self, pack: str) -> list[Memory]:
        """What came to this brain through a pack and is not forgotten, in order of arrival."""
        deliveries = self._courier.deliveries(sent_to(self._me), self._check_member(pack))
        with self._engine.view() as view:
            copies = view.memories(dict.fromkeys(delivery.copy for delivery in deliveries))
        return [memory for memory in copies if memory.status != "forgotten"]

    def search(self, pack: str, cue: str, *, limit: int = 10) -> Recall:
        """Recall among what the members whom this brain trusts have offered. It copies nothing."""
        pack, cue, limit = _pack_name(pack), checks.cue(cue), checks.count(limit, "limit")
        with self._registry.view() as registry:
            trusted = self._trusted(registry, roster_of(registry, pack, self._me))
        shelf = self._courier.brain(shelf_of(pack))
        found, _ = weighed_recall(shelf, cue, limit=limit, filters=_SentBy(senders=trusted))
        return found

    def take(self, pack: str, id: str) -> Memory:
        """Receive an offer, by the id that `search` gave it."""
        pack, id = self._check_member(pack), checks.label(id, "offer's id")
        missing = NotFoundError(f"The pack {pack!r:.60} has no offer {id!r:.40} for this brain.")
        if not (offers := self._courier.deliveries(copy_in(shelf_of(pack), id))):
            raise missing
        offer = offers[0]
        with self._courier.brain(offer.sender).view() as view:
            if view.index.memories.row(offer.original) is None:
                raise missing
            parcel = parcel_of(view, offer.original)

        def plan(registry: Draft) -> Delivery:
            trusted = self._trusted(registry, roster_of(registry, pack, self._me))
            if offer.sender not in trusted or registry.get(Delivery, offer.id) is None:
                raise missing
            return book(registry, pack, parcel, self._me)

        self._courier.deliver(parcel, [self._registry.commit(plan)])
        with self._engine.view() as view:
            return view.memory(id)

    def _audience(
        self, registry: View, roster: Roster, strategy: str, named: list[str]
    ) -> list[str]:
        if strategy == "request":
            if named:
                raise InputError("An offer is open to the whole pack: name no recipients.")
            return [shelf_of(roster.name)]
        if strategy == "selective" and not named:
            raise InputError("Selective sharing needs recipients: name them with `to`.")
        others = named or [member for member in roster.members if member != self._me]
        if strategy == "trust":
            return [other for other in others if is_trusted(registry, roster, other, self._me)]
        return others

    def _trusted(self, registry: View, roster: Roster) -> tuple[str, ...]:
        others = (member for member in roster.members if member != self._me)
        return tuple(other for other in others if is_trusted(registry, roster, self._me, other))

    def _settle_in(self) -> None:
        """Make the brain exist, with its own embedder, before a sender's can become its model."""
        self._engine.embed_to_store([])
        self._engine.commit(lambda draft: draft.guard("packs"))

    def _known(self, registry: View, pack: str) -> Roster:
        roster = roster_of(registry, pack)
        return roster if self._me in roster.invited else roster_of(registry, pack, self._me)

    def _check_member(self, pack: str) -> str:
        with self._registry.view() as registry:
            return roster_of(registry, _pack_name(pack), self._me).name

    def _other(self, member: str) -> str:
        if checks.brain_name(member) == self._me:
            raise InputError(f"{member!r} is this brain: name another member.")
        return member

    def _present(self, registry: View, roster: Roster) -> Pack:
        others = [member for member in roster.members if member != self._me]
        return Pack(
            name=roster.name,
            strategy=_strategy(roster.strategy),
            threshold=roster.threshold,
            members=list(roster.members),
            invited=list(roster.invited),
            trust={other: trust_in(registry, roster.name, self._me, other) for other in others},
        )


@dataclass(frozen=True, kw_only=True)
class _SentBy(Filters):
    senders: tuple[str, ...]

    def allowed(self, index: Index) -> Array:
        theirs = np.zeros(len(index.memories), dtype=np.bool_)
        for sender in self.senders:
            theirs[index.memories.labelled(sent_by(sender))] = True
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
    members = sorted(name for name in reached if name != shelf_of(pack))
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
