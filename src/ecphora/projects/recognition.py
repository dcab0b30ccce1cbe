"""Tell whether a git folder is a known checkout, one that has moved, a copy, or a new one."""

from pathlib import Path

from ecphora.errors import FormatError, StoreError
from ecphora.projects import capture, sharing
from ecphora.projects.marks import Traits, mark_repository, new_token, traits_of
from ecphora.projects.names import new_brain_name
from ecphora.projects.register import Checkout, Register, changing_register, read_register
from ecphora.projects.remotes import is_unpacked, remote_of

_MAX_STAMPS = 8  # some file systems number their inodes anew at each mount


def look_up(git_folder: Path) -> tuple[Register, Checkout]:
    """The checkout at a git folder. The register is locked and written only if there is news."""
    register = read_register()
    traits = traits_of(git_folder)
    checkout = _recognise(register, traits)
    if checkout and _is_up_to_date(checkout, traits):
        return register, checkout
    try:
        with changing_register() as changed:
            return changed, enter(changed, git_folder)
    except FormatError:
        raise
    except StoreError:  # as with a read-only home folder; the same answer is worked out each time
        return register, enter(register, git_folder, may_mark=False)


def enter(register: Register, git_folder: Path, *, may_mark: bool = True) -> Checkout:
    """Find or add the git folder's entry, and bring it up to date."""
    traits = traits_of(git_folder)
    known = _recognise(register, traits)
    checkouts = register.checkouts.values()
    original = next((other for other in checkouts if _has_token(other, traits)), None)
    # A token that is new to this register stays: a container with its own may be using it.
    if may_mark and (traits.token is None or (original and not known)):
        mark_repository(git_folder)
        traits = traits_of(git_folder)
    checkout = known or _add(register, git_folder, original)
    checkout.path, checkout.token = traits.path, traits.token
    checkout.device, checkout.inode = traits.device, traits.inode
    checkout.written_at = traits.written_at
    if traits.stamp in checkout.stamps:
        # With an earlier stamp, the original is back, and what was taken for its move was a copy.
        del checkout.stamps[checkout.stamps.index(traits.stamp) + 1 :]
    elif traits.stamp:
        checkout.stamps = [*checkout.stamps, traits.stamp][-_MAX_STAMPS:]
    checkout.heir = None
    sharing.refresh_remotes(register)
    capture.spread(register)
    return checkout


def _is_up_to_date(checkout: Checkout, traits: Traits) -> bool:
    return (
        (checkout.path, checkout.token, checkout.heir) == (traits.path, traits.token, None)
        and (traits.stamp is None or checkout.stamps[-1:] == [traits.stamp])
        and checkout.remote == remote_of(Path(traits.path))
    )


def _recognise(register: Register, traits: Traits) -> Checkout | None:
    """The entry that fits a git folder, by the strongest evidence."""
    for fits in (_has_stamp, _is_changed_in_place, _is_moved_by_copying):
        for checkout in register.checkouts.values():
            if fits(checkout, traits):
                return checkout
    return None


def _has_token(checkout: Checkout, traits: Traits) -> bool:
    return traits.token is not None and checkout.token == traits.token


def _has_stamp(checkout: Checkout, traits: Traits) -> bool:
    return traits.stamp in checkout.stamps


def _is_changed_in_place(checkout: Checkout, traits: Traits) -> bool:
    """As after `chmod -R`, or a restore from a backup. A `cp -r` onto the old path is not."""
    if (checkout.path, checkout.token) != (traits.path, traits.token):
        return False
    if traits.token is None:
        return checkout.written_at == traits.written_at
    return checkout.inode == traits.inode or traits.written_at <= checkout.written_at


def _is_moved_by_copying(checkout: Checkout, traits: Traits) -> bool:
    """A move to another file system is a copy whose original is then deleted.

    A `cp -r` within one file system is not taken for a move. Its original may be a template that
    has since been moved or deleted.
    """
    is_like_mv = traits.device != checkout.device or traits.written_at <= checkout.written_at
    return _has_token(checkout, traits) and is_like_mv and not sharing.is_in_place(checkout)


def _add(register: Register, git_folder: Path, original: Checkout | None) -> Checkout:
    sharing.refresh_remotes(register)
    others = list(register.checkouts.values())
    name = new_brain_name(git_folder, taken={other.brain for other in others})
    checkout = Checkout(new_token(), name, remote=remote_of(git_folder))
    if original:
        checkout.basis, checkout.copy_of = "copy", original.id
    elif clones := sharing.checkouts_of(register, checkout.remote):
        if is_unpacked(git_folder):
            checkout.basis = "unpacked"
        else:
            checkout.follows = clones[0].id
    register.checkouts[checkout.id] = checkout
    # After `cp -r`, or `rm -rf .git && git init`, the files are as private as they were.
    for other in others:
        if other is original or other.path == str(git_folder):
            capture.inherit(register, checkout, other)
    return checkout
