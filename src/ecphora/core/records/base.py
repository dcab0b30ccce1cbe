"""The base classes of all stored records, and how records are encoded and given ids."""

import importlib
import re
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import msgspec

from ecphora.errors import StoreError


class Stored(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A record. It is kept under the key `prefix/id`, as MessagePack."""

    prefix: ClassVar[str]  # names the type of record, such as "memory" or "link"
    exported: ClassVar[bool] = True  # false for records that an import can compute again

    id: str  # ASCII, at most 40 characters, and never a user's text: see `make_id`
    labels: tuple[str, ...] = ()  # strings to look the record up by, such as "kind:supersedes"
    # The ids of the records that this one was derived from. Erasing any of them erases this too.
    sources: tuple[str, ...] = ()

    @classmethod
    def key_of(cls, id: str) -> str:
        return f"{cls.prefix}/{id}"


class Embedded(Stored, frozen=True, kw_only=True):
    """A record, other than a memory, that `View.nearest` can find by meaning."""

    gist: str = ""  # the text that is embedded
    vector: bytes = b""  # the embedding of `gist`, as int8 values; empty until it is computed
    model: str = ""  # the `Model.tag` of the model that computed `vector`


class Guard(Stored, frozen=True, kw_only=True):
    """An empty record that serves as an optimistic lock: see `Draft.guard`.

    When two writers both read and rewrite the same guard, the second commit fails and is retried.
    """

    prefix = "guard"
    exported = False


R = TypeVar("R", bound=Stored)

encode = msgspec.msgpack.Encoder().encode


def decode(kind: type[R], body: bytes) -> R:
    try:
        record: R = _decoder(kind).decode(body)
    except msgspec.DecodeError as error:
        raise StoreError(
            f"A record in the store is damaged ({error}): restore the store from a backup."
        ) from None
    return record


@cache
def _decoder(kind: type[Stored]) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind)


def make_id(*parts: object) -> str:
    """A hash of the given values, as 16 hex digits. Equal values always give the same id."""
    return blake2b(encode(parts), digest_size=8).hexdigest()


def is_id(text: str) -> bool:
    """Whether a text has the form of an id from `make_id`."""
    return re.fullmatch("[0-9a-f]{16}", text) is not None


@cache
def record_types() -> dict[str, type[Stored]]:
    """Every record class, by prefix: from this package, and from each feature's records.py.

    The modules are found by their file names, because `core` may not import other features.
    """
    root = Path(__file__).parents[2]
    by_prefix = {}
    for file in [*root.glob("core/records/[a-z]*.py"), *root.glob("*/records.py")]:
        module = ".".join(file.relative_to(root.parent).with_suffix("").parts)
        for value in vars(importlib.import_module(module)).values():
            if isinstance(value, type) and issubclass(value, Stored) and hasattr(value, "prefix"):
                by_prefix[value.prefix] = value
    return by_prefix
