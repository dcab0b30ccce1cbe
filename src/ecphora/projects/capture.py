"""Where the user has turned capture off.

The register holds a set of keys, each for a checkout, a remote, a brain or a folder. The switch is
for privacy, so it spreads on weaker evidence than a brain does.
"""

from pathlib import Path

from ecphora.projects.marks import folder_token, mark_folder
from ecphora.projects.register import Checkout, Register
from ecphora.projects.sharing import brain_of


def is_off(register: Register, checkout: Checkout) -> bool:
    return f"checkout:{checkout.id}" in register.capture_off


def was_off_at(register: Register, git_folder: Path) -> bool:
    """Whether a checkout with capture off has ever been at this path."""
    return f"git folder:{git_folder}" in register.capture_off


def is_folder_off(register: Register, folder: Path) -> bool:
    return not register.capture_off.isdisjoint(_folder_keys(folder))


def folders_off(register: Register) -> list[str]:
    """The folders outside git for which it was turned off, by their paths at the time."""
    return [key[len("folder:") :] for key in register.capture_off if key.startswith("folder:")]


def switch(register: Register, checkout: Checkout, *, is_on: bool) -> None:
    """Set the switch of a checkout, and of all that share a remote or a brain with it."""
    keys = _with_related(register, _keys(register, checkout))
    register.capture_off = register.capture_off - keys if is_on else register.capture_off | keys


def switch_folder(register: Register, folder: Path, *, is_on: bool) -> None:
    if is_on:
        register.capture_off -= _folder_keys(folder)
    else:
        mark_folder(folder)
        register.capture_off |= _folder_keys(folder)


def inherit(register: Register, checkout: Checkout, earlier: Checkout) -> None:
    if is_off(register, earlier):
        register.capture_off.add(f"checkout:{checkout.id}")


def spread(register: Register) -> None:
    """Extend the switch to new clones and new remotes."""
    register.capture_off = _with_related(register, register.capture_off)


def _with_related(register: Register, keys: set[str]) -> set[str]:
    """The keys, and those of every checkout that is connected to one of them."""
    keys, unrelated = set(keys), dict(register.checkouts)
    while related := [one for one in unrelated.values() if keys & _keys(register, one)]:
        for checkout in related:
            keys |= {*_keys(register, checkout), f"git folder:{checkout.path}"}
            del unrelated[checkout.id]
    return keys


def _keys(register: Register, checkout: Checkout) -> set[str]:
    keys = {f"checkout:{checkout.id}", f"brain:{brain_of(register, checkout)}"}
    return keys | {f"remote:{checkout.remote}"} if checkout.remote else keys


def _folder_keys(folder: Path) -> set[str]:
    token = folder_token(folder)
    return {f"folder:{folder}", f"folder token:{token}"} if token else {f"folder:{folder}"}
