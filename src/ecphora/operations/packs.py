"""Operations on packs: groups of brains that share memories.

Each operation acts as the brain that it is run on. None takes the acting member as an argument, so
a caller can't act in another member's name.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from ecphora import Memory, Pack, Recall, Share
from ecphora.operations import arguments
from ecphora.operations.plain_text import (
    confirmation_renderer,
    count_text,
    done_text,
    list_renderer,
    memory_line,
    one_line,
)
from ecphora.operations.table import Done, operation
from ecphora.operations.topics import SHARING
from ecphora.packs.results import Strategy

if TYPE_CHECKING:
    from ecphora import Brain


Name = Annotated[str, "The pack's name."]
Member = Annotated[str, "The name of the other member's brain."]


def _pack_text(pack: Pack) -> str:
    members = [
        f"{name} (trust {pack.trust[name]:.2f})" if name in pack.trust else name
        for name in pack.members
    ]
    invited = f"; invited: {', '.join(pack.invited)}" if pack.invited else ""
    rules = f"{pack.strategy}, threshold {pack.threshold:g}"
    return one_line(f"{pack.name} [{rules}]: {', '.join(members)}{invited}", 10_000)


def _share_text(share: Share) -> str:
    recipients = [*share.recipients, *(["whoever asks"] if share.offered else [])]
    if not recipients:
        return f"{share.id} reached no one: no other member has joined, or none trusts this brain."
    return one_line(f"{share.id} is shared with {', '.join(recipients)}.")


def _offers_text(recall: Recall) -> str:
    lines = [memory_line(hit.memory, hit.passage) for hit in recall.hits]
    caveat = ["These may be beside the point:"] if lines and recall.verdict == "unknown" else []
    return "\n".join(caveat + lines) or "No offer matches."


@operation(SHARING, "write", _pack_text, command="packs create")
def create(
    brain: "Brain",
    pack: Name,
    *,
    invite: Annotated[Sequence[str], "Brains that may join."] = (),
    strategy: Annotated[Strategy, "Who receives what is shared."] = "trust",
    threshold: Annotated[float, "The trust that members start with, and need."] = 0.5,
) -> Pack:
    """Start a pack, or set up anew one that this brain leads."""
    return brain.packs.create(pack, invite=invite, strategy=strategy, threshold=threshold)


@operation(SHARING, "write", _pack_text, command="packs invite")
def invite(brain: "Brain", pack: Name, member: Member) -> Pack:
    """Let another brain join."""
    return brain.packs.invite(pack, member)


@operation(SHARING, "write", _pack_text, command="packs join")
def join(brain: "Brain", pack: Name) -> Pack:
    """Accept an invitation."""
    return brain.packs.join(pack)


@operation(SHARING, "write", done_text, command="packs leave")
def leave(brain: "Brain", pack: Name) -> Done:
    """Leave a pack, giving up what was received through it."""
    brain.packs.leave(pack)
    return Done(f"Left the pack {one_line(pack)}.")


@operation(SHARING, "write", _pack_text, command="packs expel")
def expel(brain: "Brain", pack: Name, member: Member) -> Pack:
    """As the pack's leader, make a member leave."""
    return brain.packs.expel(pack, member)


@operation(
    SHARING, "read", list_renderer(_pack_text, "No packs or invitations."), command="packs list"
)
def list_packs(brain: "Brain") -> list[Pack]:
    """List this brain's packs and invitations."""
    return brain.packs.all()


@operation(SHARING, "write", _pack_text, command="packs trust")
def trust(
    brain: "Brain", pack: Name, member: Member, trust: Annotated[float, "From 0 to 1."]
) -> Pack:
    """Set this brain's trust in another member."""
    return brain.packs.trust(pack, member, trust)


# There is no `strategy` argument: with one, a member could bypass the pack's trust threshold.
@operation(SHARING, "write", _share_text, command="packs share")
def share(
    brain: "Brain",
    pack: Name,
    id: arguments.Id,
    *,
    to: Annotated[Sequence[str], "Only these members."] = (),
    offer: Annotated[bool, "Send nothing, and let members search for it."] = False,
) -> Share:
    """Share a memory with a pack."""
    return brain.packs.share(pack, id, to=to, strategy="request" if offer else None)


@operation(SHARING, "write", done_text, command="packs withdraw")
def withdraw(brain: "Brain", pack: Name, id: arguments.Id) -> Done:
    """Take back a memory's copies, and keep the original."""
    count = brain.packs.withdraw(pack, id)
    return Done(f"Took back {count_text(count, 'copy', 'copies')}.", count)


@operation(
    SHARING, "read", list_renderer(_share_text, "Nothing is shared."), command="packs shared"
)
def shared(brain: "Brain", pack: Name) -> list[Share]:
    """List what this brain has shared."""
    return brain.packs.shared(pack)


@operation(
    SHARING, "read", list_renderer(memory_line, "Nothing has come."), command="packs received"
)
def received(brain: "Brain", pack: Name) -> list[Memory]:
    """List what this brain has received."""
    return brain.packs.received(pack)


@operation(SHARING, "read", _offers_text, command="packs search")
def search(
    brain: "Brain", pack: Name, cue: arguments.Cue, *, limit: arguments.Limit = 10
) -> Recall:
    """Search what other members have offered."""
    return brain.packs.search(pack, cue, limit=limit)


@operation(SHARING, "write", confirmation_renderer("Took"), command="packs take")
def take(brain: "Brain", pack: Name, id: Annotated[str, "The id that a search gave."]) -> Memory:
    """Receive an offer into this brain."""
    return brain.packs.take(pack, id)
