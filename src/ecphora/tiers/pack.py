"""`AgentPack`: manage a pack (a group of agents that share memories) for all its members at once.

Each agent is the brain of that name in one store. `brain.packs` acts as a single member, so this
class opens each member's brain and makes the call as that member.
"""

from collections.abc import Iterable
from typing import Any

from ecphora import Brain, checks
from ecphora.errors import InputError
from ecphora.tiers.common import use_or_open_brain


class AgentPack:
    """A group of agents, with the trust that each has in the others.

    - `pack_id`: the pack's name. The pack is created if the store doesn't have it.
    - `members`: the names of agents to add.
    - `brain`: any open brain of the store. By default, a new store in memory.
    """

    def __init__(
        self, pack_id: str, members: Iterable[str] = (), *, brain: Brain | None = None
    ) -> None:
        self.pack_id = checks.label(pack_id, "pack_id")
        names = [checks.brain_name(name) for name in checks.labels(members, "members")]
        self._first_brain = use_or_open_brain(brain)  # the others are opened as its siblings
        self._open_brains = {self._first_brain.name: self._first_brain}
        self._rules: dict[str, Any] = {}  # the strategy and threshold for `packs.create`
        self._known_agents: list[str] = names  # the stored pack may have more members than these
        for name in names:
            self.add_member(name)

    @property
    def members(self) -> set[str]:
        """The members' names, as the store has them."""
        return set(self._member_names())

    @property
    def trust_matrix(self) -> dict[str, dict[str, float]]:
        """`trust_matrix[a][b]` is how far member a trusts member b, from 0 to 1."""
        return {
            name: self._open_brain(name).packs.get(self.pack_id).trust
            for name in self._member_names()
        }

    def add_member(self, agent_id: str) -> None:
        """Add the agent named `agent_id` to the pack."""
        newcomer = self._open_brain(checks.brain_name(agent_id))
        if members := self._member_names():
            self._open_brain(members[0]).packs.invite(self.pack_id, agent_id)
            newcomer.packs.join(self.pack_id)
        else:
            newcomer.packs.create(self.pack_id, **self._rules)
        if agent_id not in self._known_agents:
            self._known_agents = [*self._known_agents, agent_id]

    def set_trust(self, agent1: str, agent2: str, trust: float) -> None:
        """Set how far `agent1` trusts `agent2`. `trust` is from 0 to 1."""
        self._member_brain(agent1).packs.trust(self.pack_id, agent2, trust)

    def get_trust(self, agent1: str, agent2: str) -> float:
        """How far `agent1` trusts `agent2`, from 0 to 1. An agent trusts itself fully."""
        self._check_member(agent2)
        return self._member_brain(agent1).packs.get(self.pack_id).trust.get(agent2, 1.0)

    def _set_rules(self, strategy: str, threshold: float) -> None:
        self._rules = {"strategy": strategy, "threshold": threshold}
        if members := self._member_names():
            # The first member leads the pack, and the leader's `create` updates its rules.
            self._open_brain(members[0]).packs.create(self.pack_id, **self._rules)

    def _check_member(self, agent_id: str) -> None:
        if agent_id not in (members := self._member_names()):
            raise InputError(
                f"{agent_id!r:.60} is not a member of the pack {self.pack_id!r:.60}, "
                f"whose members are: {', '.join(members)}."
            )

    def _member_brain(self, agent_id: str) -> Brain:
        self._check_member(agent_id)
        return self._open_brain(agent_id)

    def _open_brain(self, name: str) -> Brain:
        if name not in self._open_brains:
            self._open_brains[name] = self._first_brain.sibling(name)
        return self._open_brains[name]

    def _member_names(self) -> list[str]:
        """The pack's members. Only a member can read a pack, so try each known agent in turn."""
        for name in self._known_agents:
            for pack in self._open_brain(name).packs.all():
                if pack.name == self.pack_id:
                    return pack.members
        return []
