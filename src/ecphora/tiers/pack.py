"""`AgentPack`: a pack, seen from above. Each agent is the brain of that name in the store."""

from collections.abc import Iterable
from typing import Any

from ecphora import Brain, checks
from ecphora.errors import InputError
from ecphora.tiers.common import brain_for


class AgentPack:
    """A pack, which is created if the store of `brain` lacks it. It speaks for every member."""

    def __init__(
        self, pack_id: str, members: Iterable[str] = (), *, brain: Brain | None = None
    ) -> None:
        self.pack_id = checks.label(pack_id, "pack_id")
        names = [checks.brain_name(name) for name in checks.labels(members, "members")]
        self._home = brain_for(brain)
        self._brains = {self._home.name: self._home}
        self._rules: dict[str, Any] = {}
        self._named: list[str] = names
        for name in names:
            self.add_member(name)

    @property
    def members(self) -> set[str]:
        return set(self._roll())

    @property
    def trust_matrix(self) -> dict[str, dict[str, float]]:
        """How far each member trusts each other one."""
        return {name: self._open(name).packs.get(self.pack_id).trust for name in self._roll()}

    def add_member(self, agent_id: str) -> None:
        newcomer = self._open(checks.brain_name(agent_id))
        if roll := self._roll():
            self._open(roll[0]).packs.invite(self.pack_id, agent_id)
            newcomer.packs.join(self.pack_id)
        else:
            newcomer.packs.create(self.pack_id, **self._rules)
        self._named = [*dict.fromkeys([*self._named, agent_id])]

    def set_trust(self, agent1: str, agent2: str, trust: float) -> None:
        """Set how far `agent1` trusts `agent2`."""
        self._brain_of(agent1).packs.trust(self.pack_id, agent2, trust)

    def get_trust(self, agent1: str, agent2: str) -> float:
        self._brain_of(agent2)
        return self._brain_of(agent1).packs.get(self.pack_id).trust.get(agent2, 1.0)

    def _set_rules(self, strategy: str, threshold: float) -> None:
        self._rules = {"strategy": strategy, "threshold": threshold}
        for leader in self._roll()[:1]:
            self._open(leader).packs.create(self.pack_id, **self._rules)

    def _brain_of(self, agent_id: str) -> Brain:
        if agent_id not in (roll := self._roll()):
            raise InputError(
                f"{agent_id!r:.60} is not a member of the pack {self.pack_id!r:.60}, "
                f"whose members are: {', '.join(roll)}."
            )
        return self._open(agent_id)

    def _open(self, name: str) -> Brain:
        if name not in self._brains:
            self._brains[name] = self._home.sibling(name)
        return self._brains[name]

    def _roll(self) -> list[str]:
        """The members, as the first of the named agents who is in the pack sees them."""
        packs = (pack for name in self._named for pack in self._open(name).packs.all())
        return next((pack.members for pack in packs if pack.name == self.pack_id), [])
