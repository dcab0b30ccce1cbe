"""When clones share a brain.

A fresh clone follows the oldest checkout of its remote, and uses that one's brain for as long as
both have the same remote. A URL may change because the repository was renamed, or because a
template's clone is becoming a project, and nothing on disk says which. So the older checkout keeps
the brain and the other takes its own, until their remotes agree again.

If the older one is gone, its follower becomes its heir, and keeps the brain under any remote. That
is undone if the older one turns out to have been moved.
"""

from dataclasses import replace
from pathlib import Path

from ecphora.projects.marks import new_token, traits_of
from ecphora.projects.register import Checkout, Register
from ecphora.projects.remotes import remote_of


def brain_of(register: Register, checkout: Checkout) -> str:
    while checkout.follows and is_sharing(register, checkout):
        checkout = register.checkouts[checkout.follows]
    return checkout.brain


def is_sharing(register: Register, checkout: Checkout) -> bool:
    if checkout.follows is None:
        return False
    leader = _leader(register, checkout.follows, checkout)
    has_same_remote = checkout.remote is not None and leader.remote == checkout.remote
    return has_same_remote or leader.heir == checkout.id


def _leader(register: Register, followed_id: str, follower: Checkout) -> Checkout:
    """The checkout that is followed, or the heir that stands in for it."""
    leader = register.checkouts[followed_id]
    while leader.heir and leader.heir != follower.id:
        leader = register.checkouts[leader.heir]
    return leader


def is_in_place(checkout: Checkout) -> bool:
    """Whether the repository is still where it was last seen."""
    if not checkout.path:
        return False
    traits = traits_of(Path(checkout.path))
    has_token = checkout.token is not None and traits.token == checkout.token
    return has_token or traits.stamp in checkout.stamps


def checkouts_of(register: Register, remote: str | None) -> list[Checkout]:
    """Those that have this remote, oldest first."""
    checkouts = register.checkouts.values()
    return [other for other in checkouts if remote and other.remote == remote and not other.heir]


def refresh_remotes(register: Register) -> None:
    """Notice the remotes that were added or changed while Ecphora was not looking."""
    for checkout in filter(is_in_place, register.checkouts.values()):
        set_remote(register, checkout, remote_of(Path(checkout.path)))


def set_remote(register: Register, checkout: Checkout, remote: str | None) -> None:
    checkout.heir = None  # it is not gone after all
    if remote != checkout.remote and checkout.follows and is_sharing(register, checkout):
        leader = _leader(register, checkout.follows, checkout)
        clones = checkouts_of(register, checkout.remote)
        elders = [leader, *clones[: clones.index(checkout)]] if clones else [leader]
        if not any(map(is_in_place, elders)):
            leader.heir = checkout.id
    checkout.remote = remote


def choose_brain(register: Register, checkout: Checkout, name: str) -> None:
    """Give one checkout another brain. The clones that share its present one keep that."""
    # An entry with no folder takes its place, which also keeps the old name from being given out.
    stand_in = replace(checkout, id=new_token(), path="", token=None, stamps=[])
    for other in register.checkouts.values():
        other.follows = stand_in.id if other.follows == checkout.id else other.follows
        other.heir = stand_in.id if other.heir == checkout.id else other.heir
    register.checkouts[stand_in.id] = stand_in
    checkout.brain, checkout.basis, checkout.follows = name, "chosen", None
    clones = checkouts_of(register, checkout.remote)
    if not any(is_in_place(clone) for clone in clones if clone is not checkout):
        register.checkouts = {checkout.id: checkout} | register.checkouts  # for later clones
