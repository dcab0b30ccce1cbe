"""Who may do what over HTTP. A token is limited to named brains, and to reading or writing."""

import hashlib
import json
import secrets
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ecphora import checks
from ecphora.errors import EcphoraError, InputError, NotFoundError
from ecphora.private_files import private_file
from ecphora.settings import data_folder


class ForbiddenError(EcphoraError):
    """The caller may not do this."""


@dataclass(frozen=True)
class Grant:
    """What a token allows. A brain name that ends in * is a prefix: "team-*" covers "team-a"."""

    brains: tuple[str, ...]
    write: bool = False

    def covers(self, brain: str) -> bool:
        return any(
            brain.startswith(name[:-1]) if name.endswith("*") else brain == name
            for name in self.brains
        )

    def require(self, brain: str, *, write: bool = False) -> None:
        """Raise a ForbiddenError unless the token may read the brain, or write to it."""
        if not self.covers(brain):
            names = ", ".join(self.brains)
            raise ForbiddenError(f"This token is not for {brain!r:.60}: use {names:.200}.")
        if write and not self.write:
            raise ForbiddenError("This token can only read: use one that was made with --write.")


FULL_ACCESS = Grant(("*",), write=True)


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    sha256: str
    brains: tuple[str, ...]
    write: bool = False


class Tokens:
    """A file of named tokens. It holds only their hashes, and is read again when it changes."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser()
        self._file_version: tuple[int, int, int] | None = None  # inode, mtime and size when read
        self._grant_by_hash: dict[str, Grant] = {}

    def grant_of(self, token: str) -> Grant | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        version = (status.st_ino, status.st_mtime_ns, status.st_size)
        if version != self._file_version:
            entries = self._read().values()
            self._grant_by_hash = {
                entry.sha256: Grant(entry.brains, entry.write) for entry in entries
            }
            self._file_version = version
        return self._grant_by_hash.get(_hash(token))

    def listing(self) -> dict[str, Grant]:
        return {name: Grant(entry.brains, entry.write) for name, entry in self._read().items()}

    def add(self, name: str, grant: Grant) -> str:
        """Make a token and return it. Only its hash is saved, so it can't be shown again."""
        entries = self._read()
        if checks.label(name, "token's name") in entries:
            raise InputError(f"There is already a token {name!r}: revoke it, or use another name.")
        if not grant.brains:
            raise InputError("A token must be for at least one brain: name it after the token.")
        token = _new_token()
        brains = tuple(map(checks.brain_name, grant.brains))
        self._write(entries | {name: _Entry(_hash(token), brains, grant.write)})
        return token

    def revoke(self, name: str) -> None:
        entries = self._read()
        if entries.pop(name, None) is None:
            raise NotFoundError(f"There is no token {name!r:.60}: `ecphora token` lists them.")
        self._write(entries)

    def _read(self) -> dict[str, _Entry]:
        try:
            entries = msgspec.convert(json.loads(self.path.read_bytes()), dict[str, _Entry])
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, msgspec.ValidationError) as error:
            raise InputError(f"The tokens in {self.path} can't be read: {error}.") from None
        return {name: entry for name, entry in entries.items() if entry.brains}

    def _write(self, entries: dict[str, _Entry]) -> None:
        try:
            with private_file(self.path) as file:
                file.write(msgspec.json.format(msgspec.json.encode(entries)) + b"\n")
        except OSError as error:
            raise InputError(f"{self.path} can't be written: {error.strerror}.") from None


class OwnerToken:
    """The user's own token, for a server with no file of tokens. It is made on first use."""

    def __init__(self) -> None:
        self.path = data_folder() / "token"
        try:
            if not self.path.exists():
                with private_file(self.path, overwrite=False) as file:
                    file.write(f"{_new_token()}\n".encode())
            self.path.chmod(0o600)
            self.text = self.path.read_text("utf-8-sig", errors="replace").strip()
        except OSError as error:
            raise InputError(
                f"The token in {self.path} can't be made or read ({error.strerror}): allow writing "
                "there, or name a file of tokens with --tokens."
            ) from None
        if not self.text:
            raise InputError(f"{self.path} is empty: delete it, and a new token will be made.")

    def grant_of(self, token: str) -> Grant | None:
        return FULL_ACCESS if secrets.compare_digest(_hash(token), _hash(self.text)) else None


TokenCheck = Tokens | OwnerToken | None  # None means that no token is required


def _new_token() -> str:
    return f"ecphora_{secrets.token_urlsafe(32)}"


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
