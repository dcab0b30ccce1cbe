"""What all records share: an id, labels to be found by, and the memories they came from."""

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

    prefix: ClassVar[str]
    exported: ClassVar[bool] = True  # false for what an import makes again

    id: str  # ASCII, at most 40 characters, and never a user's text: see `make_id`
    labels: tuple[str, ...] = ()  # `View.find` looks records up by these
    sources: tuple[str, ...] = ()  # ids: erasing any of them erases this record too

    @classmethod
    def key_of(cls, id: str) -> str:
        return f"{cls.prefix}/{id}"


class Embedded(Stored, frozen=True, kw_only=True):
    """A record that `View.nearest` can find by the meaning of its gist."""

    gist: str = ""
    vector: bytes = b""  # int8; empty until a model has seen the gist
    model: str = ""  # the `Model.tag` of the vector


class Guard(Stored, frozen=True, kw_only=True):
    """An empty record that writers rewrite, so that two who race on one thing take turns."""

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
    """Sixteen hex digits that stand for the given plain values."""
    return blake2b(encode(parts), digest_size=8).hexdigest()


def is_id(text: str) -> bool:
    """Whether a text looks like one that `make_id` gives."""
    return re.fullmatch("[0-9a-f]{16}", text) is not None


@cache
def record_types() -> dict[str, type[Stored]]:
    """Every kind of record, by prefix: those of this package, and of each feature's records.py."""
    root = Path(__file__).parents[2]
    found = {}
    for file in [*root.glob("core/records/[a-z]*.py"), *root.glob("*/records.py")]:
        module = ".".join(file.relative_to(root.parent).with_suffix("").parts)
        for value in vars(importlib.import_module(module)).values():
            if isinstance(value, type) and issubclass(value, Stored) and hasattr(value, "prefix"):
                found[value.prefix] = value
    return found
